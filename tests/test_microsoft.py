"""The transformer operators of the domain com.microsoft."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs, retyped
from tests.harness import assert_close, check, check_dispatches, open_session, run_on_cpu

BATCH, LENGTH, WIDTH, HEADS, DEPTH = 2, 5, 16, 2, 8
TOKENS = [BATCH, LENGTH, WIDTH]


def check_node(net, kind, *operands, outputs=("y",), given=None, types=None, **attributes):
    """In fp32 and then fp16, for which the CPU provider's fp32 is the reference."""
    net.op(kind, *operands, **{"domain": "com.microsoft", **attributes})
    net.nodes[-1].output[:] = outputs
    model = net.model(*filter(None, outputs), types=types)
    inputs = random_inputs(model) | (given or {})
    check(model, inputs)

    def halved(array):
        return array.astype(np.float16) if array.dtype == np.float32 else array

    actual = open_session(retyped(model, np.float16)).run(
        None, {name: halved(array) for name, array in inputs.items()}
    )
    assert_close(actual, [halved(array) for array in run_on_cpu(model, inputs)])


@pytest.mark.parametrize(
    ("kind", "biased"),
    [("Gelu", 0), ("BiasGelu", 1), ("FastGelu", 0), ("FastGelu", 1), ("QuickGelu", 0)],
)
def test_gelu(kind, biased):
    net = Builder()
    check_node(net, kind, net.input(TOKENS), *[net.weights([WIDTH])] * biased)


@pytest.mark.parametrize(
    ("kind", "lists"),
    [("SkipLayerNormalization", count) for count in (1, 2, 3)]
    + [("SkipSimplifiedLayerNormalization", count) for count in (1, 2)],
)
@pytest.mark.parametrize("outputs", [["y"], ["y", "", "", "sum"]], ids=["alone", "with_sum"])
@pytest.mark.parametrize("skip", [TOKENS, TOKENS[1:]], ids=["whole", "shared"])
def test_skip_norm(kind, lists, outputs, skip):
    net = Builder()
    parameters = [net.weights([WIDTH]) for _ in range(lists)]
    check_node(net, kind, net.input(TOKENS), net.input(skip), *parameters, outputs=outputs)


@pytest.mark.parametrize("kind", ["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"])
def test_skip_norm_after_a_product_is_two_dispatches(kind):
    net = Builder()
    x = net.input(TOKENS)
    lists = [net.weights([WIDTH]) for _ in range(2 if "Simplified" in kind else 3)]
    product = net.op("MatMul", x, net.weights([WIDTH, WIDTH]))
    dispatches = check_dispatches(
        net.model(net.op(kind, x, product, *lists, domain="com.microsoft"))
    )
    assert [dispatch["kernel"] for dispatch in dispatches] == ["conv_matrix", "layer_norm"]


def test_simplified_layer_norm():
    net = Builder()
    x = net.input(TOKENS)
    check_node(net, "SimplifiedLayerNormalization", x, net.weights([WIDTH]), domain="", epsilon=0.1)


@pytest.mark.parametrize("whole", [False, True], ids=["required", "optional"])
def test_embed_layer_norm(whole):
    net, random = Builder(), np.random.default_rng(0)
    given = {}

    def ids(count):
        name = net.input(TOKENS[:2], np.int32)
        given[name] = random.integers(count, size=TOKENS[:2], dtype=np.int32)
        return name

    operands = [ids(11), ids(2) if whole else "", net.weights([11, WIDTH]), net.weights([7, WIDTH])]
    operands += [net.weights([2, WIDTH]) if whole else "", *(net.weights([WIDTH]) for _ in "ab")]
    operands += [ids(2), ids(7)] if whole else []
    outputs = ["y", "lengths", "sum"] if whole else ["y", "lengths"]
    types = {"lengths": np.int32}
    check_node(net, "EmbedLayerNormalization", *operands, outputs=outputs, given=given, types=types)


def masks(keys):
    random = np.random.default_rng(0)
    return {
        "none": None,
        "ends": [keys - 2, keys],
        "ends_and_starts": [keys - 1, 3, 2, 0],
        "ends_and_offsets": [keys - 2, keys, 0, LENGTH, 2 * LENGTH, 0, keys - 2, 2 * keys - 2],
        "by_key": [[0, 0] + [1] * (keys - 2), [1] * (keys - 1) + [0]],
        "by_query": random.integers(2, size=[BATCH, LENGTH, keys])
        | np.eye(LENGTH, keys, dtype=int),
    }


def add_mask(net, form, keys):
    if form == "none":
        return "", {}
    mask = np.array(masks(keys)[form], np.int32)
    name = net.input(mask.shape, np.int32)
    return name, {name: mask}


@pytest.mark.parametrize("form", masks(LENGTH))
@pytest.mark.parametrize("unidirectional", [0, 1])
@pytest.mark.parametrize("past", [0, 3])
def test_attention(form, unidirectional, past):
    net = Builder()
    mask, given = add_mask(net, form, past + LENGTH)
    operands = [net.input(TOKENS), net.weights([WIDTH, 48], 0.25), net.weights([48]), mask]
    operands += [net.input([2, BATCH, HEADS, past, DEPTH])] if past else []
    settings = {"num_heads": HEADS, "unidirectional": unidirectional}
    outputs = ["y", "present"] if past else ["y"]
    check_node(net, "Attention", *operands, outputs=outputs, given=given, **settings)


def test_attention_with_a_bias_a_scale_and_wider_values():
    net = Builder()
    operands = [net.input(TOKENS), net.weights([WIDTH, 44], 0.25), net.weights([44]), "", ""]
    operands.append(net.input([1, HEADS, LENGTH, LENGTH]))
    check_node(net, "Attention", *operands, num_heads=2, scale=0.2, qkv_hidden_sizes=[12, 12, 20])


@pytest.mark.parametrize("form", ["none", "ends", "ends_and_offsets", "by_key", "by_query"])
@pytest.mark.parametrize("unidirectional", [0, 1])
@pytest.mark.parametrize("past", [0, 3])
def test_multi_head_attention(form, unidirectional, past):
    net = Builder()
    mask, given = add_mask(net, form, past + LENGTH)
    operands = [*(net.input(TOKENS) for _ in "qkv"), net.weights([48]), mask]
    operands.append(net.input([BATCH, 1, LENGTH, past + LENGTH]))
    operands += [net.input([BATCH, HEADS, past, DEPTH]) for _ in "kv" if past]
    settings = {"num_heads": HEADS, "unidirectional": unidirectional}
    outputs = ["y", "keys", "values"] if past else ["y"]
    check_node(net, "MultiHeadAttention", *operands, outputs=outputs, given=given, **settings)


@pytest.mark.parametrize("shape", [[BATCH, 9, WIDTH], [BATCH, HEADS, 9, DEPTH]], ids=str)
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_cross_attention(shape, unidirectional):
    net = Builder()
    operands = [net.input(TOKENS), net.input(shape), net.input(shape), net.weights([48])]
    check_node(net, "MultiHeadAttention", *operands, num_heads=HEADS, unidirectional=unidirectional)


def test_skip_norm_whose_sum_overflows_fp16():
    net = Builder(np.float16)
    operands = net.input(TOKENS), net.input(TOKENS), net.weights([WIDTH])
    model = net.model(net.op("SkipLayerNormalization", *operands, domain="com.microsoft"))
    inputs = random_inputs(model)
    inputs["x0"][0, 0, 0] = inputs["x1"][0, 0, 0] = 40_000
    check(model, inputs)
