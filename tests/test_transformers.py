"""Attention, layer norms, GELU and linear layers as exporters spell them, and how they fuse."""

import json

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from bench.layers import attention, gelu, layer_norm, linear
from tests.harness import check, check_dispatches, in_new_process, profiled_plans


def kernels(model, **options):
    return [dispatch["kernel"] for dispatch in check_dispatches(model, **options)]


def heads_model(dtype, batch, queries, keys, depth, value_depth, bias=None, **options):
    net = Builder(dtype)
    shapes = [queries, depth], [depth, keys], [keys, value_depth]
    operands = [net.input([*batch, *shape]) for shape in shapes]
    return net.model(attention(net, *operands, bias and net.input(bias), **options))


def encoder(dtype, shape=("batch", "length"), form="half_last"):
    """One layer of a BERT that is 32 wide, with two heads."""
    net = Builder(dtype, opset=14)
    x, mask = net.input([*shape, 32]), net.input([shape[0], 1, 1, shape[1]])

    def heads(perm):
        split = net.op("Reshape", linear(net, x, 32, 32), net.integers([0, 0, 2, 16]))
        return net.op("Transpose", split, perm=perm)

    y = attention(net, heads([0, 2, 1, 3]), heads([0, 2, 3, 1]), heads([0, 2, 1, 3]), mask)
    y = net.op("Reshape", net.op("Transpose", y, perm=[0, 2, 1, 3]), net.integers([0, 0, 32]))
    x = layer_norm(net, net.op("Add", linear(net, y, 32, 32), x), 32)
    y = linear(net, gelu(net, linear(net, x, 32, 64), form), 64, 32)
    return net.model(layer_norm(net, net.op("Add", y, x), 32))


ENCODER_KERNELS = sorted(["attention", *["conv_matrix"] * 6, *["layer_norm"] * 2])


@pytest.mark.parametrize("form", ["half_first", "half_last", "tanh"])
@pytest.mark.parametrize("shape", [("batch", "length"), (2, 19)], ids=["open", "fixed"])
@pytest.mark.parametrize("optimize", [False, True])
def test_a_layer_is_nine_dispatches(form, shape, optimize, dtype):
    model = encoder(dtype, shape, form)
    (plan,) = profiled_plans(model, [random_inputs(model, batch=2, length=19)], optimize=optimize)
    assert sorted(dispatch["kernel"] for dispatch in plan["dispatches"]) == ENCODER_KERNELS


def print_pipelines_compiled():
    model = encoder(np.float16)
    plans = profiled_plans(model, [random_inputs(model, length=n) for n in (17, 18, 25, 32)])
    print(json.dumps({p["input_shapes"][0][-2]: p["pipelines_compiled"] for p in plans}))


def test_a_new_length_compiles_nothing(tmp_path):
    process = in_new_process(print_pipelines_compiled, VULKITE_CACHE_DIR=tmp_path)
    first, *later = sorted(json.loads(process.stdout).values(), reverse=True)
    assert first > 0
    assert later == [0, 0, 0]


# Batch axes, queries, keys, the two depths, and the shape of a bias.
HEADS = {
    "one_of_each": ([], 1, 1, 8, 8, None),
    "several_blocks_of_keys": ([2, 3], 17, 300, 24, 40, [2, 1, 1, 300]),
    "full_tiles": ([2], 32, 128, 64, 64, [32, 128]),
    "three_batch_axes": ([2, 2, 3], 15, 33, 8, 8, [3, 15, 1]),
    "many_rows": ([20, 16], 33, 5, 8, 8, None),
}


@pytest.mark.parametrize("case", HEADS)
def test_fused_attention(case, tier):
    dtype, options = tier
    assert "attention" in kernels(heads_model(dtype, *HEADS[case]), **options)


UNFUSED = {
    "odd_depth": ([2], 5, 7, 6, 8, [7]),
    "deep": ([], 2, 3, 4096, 8, None),
    "four_batch_axes": ([2, 1, 2, 2], 3, 4, 8, 8, None),
    "bias_with_more_axes": ([], 3, 4, 8, 8, [2, 3, 4]),
}


@pytest.mark.parametrize("case", UNFUSED)
def test_attention_that_the_kernel_leaves(case):
    assert "attention" not in kernels(heads_model(np.float32, *UNFUSED[case], zeroing=True))


@pytest.mark.parametrize("zeroing", [False, True])
@pytest.mark.parametrize("depth", [8, 6], ids=["fused", "spelled_out"])
def test_rows_that_are_masked_or_nan(zeroing, depth, tier):
    dtype, options = tier
    model = heads_model(dtype, [], 6, 200, depth, 8, [6, 200], zeroing=zeroing)
    inputs = random_inputs(model)
    bias = inputs["x3"]
    bias[0], bias[1, :150], bias[2, 3:], bias[3] = -np.inf, -np.inf, -np.inf, bias[3] - 100
    inputs["x0"][4, 0] = np.nan
    check(model, inputs, **options)


def masked_model(dtype, steps, depth=8):
    """x3 is the mask."""
    net = Builder(dtype)
    queries, keys, values = (net.input([2, *s]) for s in ([5, depth], [depth, 150], [150, 8]))
    mask = net.input([5, 150], np.bool_)
    y = net.op("Mul", net.op("MatMul", queries, keys), net.constant(0.5))
    for step in steps:
        if step == "keep":
            y = net.op("Where", mask, y, net.constant(-100))
        elif step == "hide":
            y = net.op("Where", net.op("Expand", mask, net.op("Shape", y)), net.constant(-100), y)
        else:
            y = net.op("Add", y, net.input([2, 1, 150]))
    return net.model(net.op("MatMul", net.op("Softmax", y), values))


@pytest.mark.parametrize("steps", ["keep", "hide", "keep bias", "bias hide"])
@pytest.mark.parametrize("depth", [8, 6], ids=["fused", "spelled_out"])
def test_attention_masked_by_where(steps, depth, dtype):
    """A row that is all hidden, and a hidden NaN, are where a fill differs from a bias."""
    model = masked_model(dtype, steps.split(), depth)
    inputs = random_inputs(model)
    kept = np.random.default_rng(0).random([5, 150]) < 0.5
    kept[0] = kept[:, 7] = False
    inputs["x1"][:, :, 7] = np.nan
    inputs["x3"] = kept if "keep" in steps else ~kept
    (plan,) = profiled_plans(model, [inputs])
    used = {dispatch["kernel"] for dispatch in plan["dispatches"]}
    assert ("attention" in used, "matmul" in used) == (depth == 8, depth != 8)


def test_attention_stores_no_scores():
    model = heads_model(np.float32, [], 1000, 1000, 8, 8)
    (plan,) = profiled_plans(model, [random_inputs(model)])
    assert plan["arena_bytes"] < 1000 * 1000


def test_shares_that_are_also_an_output():
    net = Builder()
    y = attention(net, net.input([3, 8]), net.input([8, 5]), net.input([5, 8]))
    check(net.model(y, net.nodes[-1].input[0]))


def test_softmax_over_queries_is_not_attention():
    net = Builder()
    shares = net.op("Softmax", net.op("MatMul", net.input([8, 8]), net.input([8, 8])), axis=0)
    assert "attention" not in kernels(net.model(net.op("MatMul", shares, net.input([8, 8]))))


@pytest.mark.parametrize("width", [4, 68, 768, 4100])
@pytest.mark.parametrize("shift", [False, True])
def test_layer_norm(width, shift, dtype):
    net = Builder(dtype, opset=18)
    model = net.model(layer_norm(net, net.input([3, 7, width]), width, shift=shift))
    assert kernels(model) == ["layer_norm"]


@pytest.mark.parametrize("width", [5, 20_000])
def test_layer_norm_of_rows_that_the_kernel_leaves(width):
    net = Builder()
    assert "layer_norm" not in kernels(net.model(layer_norm(net, net.input([2, width]), width)))


def test_layer_norm_whose_mean_dwarfs_its_spread():
    net = Builder()
    model = net.model(layer_norm(net, net.input([3, 64]), 64))
    check(model, {"x0": np.round(random_inputs(model)["x0"] * 4) + 10_000})


def test_layer_norm_whose_gain_widens_its_rows():
    net = Builder()
    check(net.model(layer_norm(net, net.input([3, "width"]), 8)))


def test_rms_norm(dtype):
    net = Builder(dtype)
    x = net.input([5, 24])
    power = net.with_axes("ReduceMean", net.op("Pow", x, net.constant(2)), [1])
    factor = net.op("Reciprocal", net.op("Sqrt", net.op("Add", power, net.constant(0.1))))
    model = net.model(net.op("Mul", net.weights([24]), net.op("Mul", x, factor)))
    assert kernels(model) == ["layer_norm"]


def test_norm_over_another_axis_is_not_a_layer_norm():
    net = Builder()
    model = net.model(layer_norm(net, net.input([8, 8]), 8))
    model.graph.node[0].attribute[0].ints[:] = [0]
    check(model)


def test_a_gate_with_another_constant_is_not_gelu():
    net = Builder()
    x = net.input([40])
    gate = net.op("Add", net.op("Erf", net.op("Div", x, net.constant(1.4))), net.constant(1))
    check(net.model(net.op("Mul", net.op("Mul", x, net.constant(0.5)), gate)))


@pytest.mark.parametrize(("rows", "other"), [(5, 5), (5, 1), (1, 5)])
def test_residual_whose_shape_is_known_late(rows, other, dtype):
    net = Builder(dtype)
    y = net.op("Sub", net.input([2, "other", 16]), linear(net, net.input([2, "rows", 8]), 8, 16))
    model = net.model(net.op("Relu", y))
    (plan,) = profiled_plans(model, [random_inputs(model, rows=rows, other=other)])
    assert len(plan["dispatches"]) == (1 if rows == other else 2)


def test_constant_along_the_tokens_is_not_a_bias():
    net = Builder()
    check(net.model(net.op("Add", linear(net, net.input([2, 8, 8]), 8, 8), net.weights([8, 1]))))
