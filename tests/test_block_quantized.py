"""MatMulNBits and GatherBlockQuantized, alone and fused with their neighbours."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest

from bench.builder import Builder, random_inputs, retyped
from tests.harness import assert_close, open_session, profiled_plans, run_on_cpu

MICROSOFT = "com.microsoft"


@dataclass(frozen=True)
class Weights:
    columns: int = 40
    depth: int = 96
    bits: int = 4
    block: int = 32
    zero_points: str | None = None  # "packed" or "real"
    biased: bool = False

    def times(self, net, x):
        def codes(*shape):
            return net.constant(net.random.integers(0, 256, shape, np.uint8), np.uint8)

        def halves(low, high, *shape):
            return net.constant(net.random.uniform(low, high, shape).astype(np.float16))

        blocks = -(-self.depth // self.block)
        scale = 2.0**-self.bits * self.depth**-0.5
        operands = [
            codes(self.columns, blocks, self.block * self.bits // 8),
            halves(scale, 4 * scale, self.columns, blocks),
            "",
            "",
            halves(-1, 1, self.columns) if self.biased else "",
        ]
        if self.zero_points == "packed":
            operands[2] = codes(self.columns, -(-blocks * self.bits // 8))
        elif self.zero_points == "real":
            operands[2] = halves(0, 2**self.bits - 1, self.columns, blocks)
        sizes = {"K": self.depth, "N": self.columns, "bits": self.bits, "block_size": self.block}
        return net.op("MatMulNBits", x, *operands, domain=MICROSOFT, **sizes)


def check_tokens(model, tier, counts, **options):
    """The reference is the CPU provider's fp32."""
    dtype, tier_options = tier
    session = open_session(retyped(model, dtype), **tier_options, **options)
    for tokens in counts:
        inputs = random_inputs(retyped(model, dtype), tokens=tokens)
        expected = run_on_cpu(model, {name: x.astype(np.float32) for name, x in inputs.items()})
        assert_close(session.run(None, inputs), [y.astype(dtype) for y in expected])


def product_model(weights):
    net = Builder()
    return net.model(weights.times(net, net.input([1, "tokens", weights.depth])))


FORMS = [
    Weights(),
    Weights(bits=2, block=16, zero_points="packed", depth=80, columns=7),
    Weights(bits=2, block=64, depth=128, biased=True),
    Weights(bits=2, block=32, zero_points="real"),
    Weights(block=16, zero_points="real", depth=45, biased=True, columns=33),
    Weights(block=128, zero_points="packed", depth=300),
    Weights(bits=8, block=16, depth=48, biased=True, columns=1),
    Weights(bits=8, block=256, zero_points="packed", depth=520),
]


@pytest.mark.parametrize("index", range(len(FORMS)))
def test_every_form_of_weights(index):
    tier = (np.float16 if index % 2 else np.float32, {})
    check_tokens(product_model(FORMS[index]), tier, [0, 1, 3, 37])


def test_each_tier_of_prompts(tier):
    check_tokens(product_model(Weights(columns=70, zero_points="packed")), tier, [5, 33])


@pytest.mark.parametrize("rank", [2, 3])
def test_other_tilings(rank):
    weights = Weights(columns=70, depth=560, block=16, biased=True)
    check_tokens(product_model(weights), (np.float16, {}), [1, 70], variant_rank=rank)


def test_weights_too_large_to_bind():
    """Vulkan promises 128 MiB a binding. The same bytes also serve as a table."""
    net, rows, width = Builder(), 66_000, 2048
    y = Weights(columns=rows, depth=width, bits=8, block=128).times(net, net.input([1, width]))
    codes, scales = net.nodes[0].input[1:3]
    table = net.op("Reshape", codes, net.integers([rows, width]))
    ids = net.input([4], np.int64)
    looked_up = net.op("GatherBlockQuantized", table, ids, scales, domain=MICROSOFT, bits=8)
    model = net.model(y, looked_up)
    inputs = random_inputs(model) | {ids: np.array([0, 65_535, 65_536, -1])}
    assert_close(open_session(model).run(None, inputs), run_on_cpu(model, inputs))


@pytest.mark.parametrize("hidden", [32, 30], ids=["regular", "odd"])
def test_a_block_is_two_dispatches(hidden):
    net = Builder(opset=21)
    x = net.input([1, "tokens", 96])
    normed = net.op("SimplifiedLayerNormalization", x, net.weights([96]), axis=-1)
    gate, up = (Weights(columns=hidden, biased=True).times(net, normed) for _ in range(2))
    down = Weights(columns=96, depth=hidden).times(net, net.op("Mul", up, net.op("Gelu", gate)))
    down = net.op("Add", net.weights([96]), down)
    y = net.op("SkipSimplifiedLayerNormalization", x, down, net.weights([96]), domain=MICROSOFT)
    net.nodes[-1].output.extend(["", "", "sum"])
    model = net.model(y, "sum")
    token, _ = sorted(
        profiled_plans(model, [random_inputs(model, tokens=tokens) for tokens in (1, 9)]),
        key=lambda plan: plan["input_shapes"],
    )
    assert [each["kernel"] for each in token["dispatches"]].count("project_token") == 2
    assert sum(each["kernel"] == "layer_norm" for each in token["dispatches"]) == 1


def test_a_residual_may_outgrow_fp16():
    net = Builder()
    x, residual = net.input([1, 1, 96]), net.input([1, 1, 40])
    product = Weights().times(net, x)
    kind = "SkipSimplifiedLayerNormalization"
    model = net.model(net.op(kind, residual, product, net.weights([40]), domain=MICROSOFT))
    inputs = {x: random_inputs(model)[x] * 4096, residual: np.full([1, 1, 40], 65_504, np.float32)}
    actual = open_session(retyped(model, np.float16)).run(
        None, {name: array.astype(np.float16) for name, array in inputs.items()}
    )
    assert_close(actual, [run_on_cpu(model, inputs)[0].astype(np.float16)])


def test_weights_of_the_wrong_size_are_refused():
    net = Builder()
    operands = [net.input([1, 32]), net.input([4, 1, 8], np.uint8), net.weights([4, 1])]
    model = net.model(net.op("MatMulNBits", *operands, domain=MICROSOFT, K=32, N=4, block_size=32))
    inputs = {"x0": np.ones([1, 32], np.float32), "x1": np.ones([4, 1, 8], np.uint8)}
    with pytest.raises(Exception, match="it has 32 bytes of weights, not 64"):
        open_session(model).run(None, inputs)


def check_gather(net, operands, dtype, **attributes):
    indices = net.input([2, 3], np.int64)
    y = net.op(
        "GatherBlockQuantized", operands[0], indices, *operands[1:], domain=MICROSOFT, **attributes
    )
    model = retyped(net.model(y), dtype)
    inputs = {indices: np.array([[0, 4, -1], [-5, 2, 2**40]])}
    assert_close(open_session(model).run(None, inputs), run_on_cpu(model, inputs))


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zero_points", [False, True])
def test_gather_from_bytes(bits, zero_points, dtype):
    net = Builder()
    table, zeros = (
        net.random.integers(0, 256, [5, size]) for size in (6 * bits, -(-3 * bits // 8))
    )
    operands = [net.constant(table, np.uint8), net.weights([5, 3])]
    operands += [net.constant(zeros, np.uint8)] * zero_points
    check_gather(net, operands, dtype, bits=bits, block_size=16)


@pytest.mark.parametrize("kind", [ml_dtypes.int4, ml_dtypes.uint4])
@pytest.mark.parametrize("zero_points", [False, True])
@pytest.mark.parametrize(("gather_axis", "quantize_axis"), [(0, 1), (2, 1), (1, 1), (0, -1)])
def test_gather_from_nibbles(kind, zero_points, gather_axis, quantize_axis):
    net = Builder(opset=21)
    shape = [5, 35, 7]
    blocks = shape.copy()
    blocks[quantize_axis] = -(-shape[quantize_axis] // 16)
    table, zeros = (net.random.integers(0, 16, size).astype(kind) for size in (shape, blocks))
    operands = [net.constant(table, kind), net.weights(blocks)]
    operands += [net.constant(zeros, kind)] * zero_points
    axes = {"gather_axis": gather_axis, "quantize_axis": quantize_axis}
    check_gather(net, operands, np.float32, block_size=16, **axes)
