"""NaN, infinity, sums beyond fp16's range, and grids beyond Vulkan's guaranteed limits."""

import numpy as np
import pytest
from onnx import TensorProto

from bench.builder import Builder, random_inputs
from bench.networks import inverted_residual
from tests.harness import assert_close, assert_runs, check, open_session, reference

SPECIAL = [np.nan, np.inf, -np.inf, 0, 1, -2]


@pytest.mark.parametrize(
    "kind", ["Relu", "Relu6", "LeakyRelu", "Sigmoid", "Tanh", "HardSigmoid", "Identity"]
)
def test_special_values_through_activations(kind, dtype):
    net = Builder(dtype)
    check(net.model(net.activation(net.input([6]), kind)), {"x0": np.array(SPECIAL, dtype)})


@pytest.mark.parametrize("kind", ["Add", "Sub", "Mul", "Div"])
def test_special_values_through_arithmetic(kind, dtype):
    net = Builder(dtype)
    values = np.array(SPECIAL, dtype)
    model = net.model(net.op(kind, net.input([6, 1]), net.input([6])))
    check(model, {"x0": values[:, None], "x1": values})


LAYERS = {
    "pointwise": lambda net, x: net.conv(x, 7),
    "3x3": lambda net, x: net.conv(x, 7, 3),
    "grouped": lambda net, x: net.conv(x, 6, 3, group=3),
    "depthwise": lambda net, x: net.depthwise(x),
    "block": lambda net, x: inverted_residual(net, x, 20, 9, activation="Silu"),
    "clipped_block": lambda net, x: inverted_residual(net, x, 20, 9),
    "average": lambda net, x: net.op("AveragePool", x, kernel_shape=[2, 2]),
    "global_average": lambda net, x: net.op("GlobalAveragePool", x),
    "matmul": lambda net, x: net.op("MatMul", x, net.weights([7, 5])),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_nan_reaches_only_what_depends_on_it(layer, tier):
    """Padding that is multiplied by zero, rather than left out, would spread it further."""
    dtype, options = tier
    net = Builder(dtype)
    model = net.model(LAYERS[layer](net, net.input([2, 9, 6, 7])))
    inputs = random_inputs(model)
    inputs["x0"][0, 0, 0, 0] = inputs["x0"][1, 8, 3, 6] = np.nan
    check(model, inputs, **options)


@pytest.mark.parametrize("hidden", [12, 24])
def test_infinity_makes_no_nan_from_padded_channels(hidden, tier):
    dtype, options = tier
    net = Builder(dtype)
    model = net.model(inverted_residual(net, net.input([1, 8, 6, 6]), hidden, 16))
    inputs = random_inputs(model)
    inputs["x0"][0, 0, 0, 0] = np.inf
    for rank in (0, 8, 64):
        check(model, inputs, variant_rank=rank, **options)


def test_batch_norm_is_not_rounded_before_its_shift():
    net = Builder(np.float16)
    x = net.op("Add", net.input([1, 2, 4]), net.input([1, 2, 4]))
    parameters = (net.constant([value] * 2) for value in (1, 0, 300, 0.1))
    inputs = {"x0": np.full([1, 2, 4], 299, np.float16), "x1": np.full([1, 2, 4], 2, np.float16)}
    check(net.model(net.op("BatchNormalization", x, *parameters)), inputs)


def test_cast_back_to_fp16_rounds():
    net = Builder(np.float16)
    wide = net.op("Cast", net.input([3]), to=TensorProto.FLOAT)
    wide = net.op("Mul", wide, net.constant(1000, np.float32))
    y = net.op("Cast", net.op("Cast", wide, to=TensorProto.FLOAT16), to=TensorProto.FLOAT)
    check(net.model(y, types={y: np.float32}), {"x0": np.array([1, 2.5, 100], np.float16)})


def test_tiny_scale_of_one_channel_keeps_its_digits():
    net = Builder(np.float16)
    x = net.op("MatMul", net.input([8, 64]), net.weights([64, 2], 0.05))
    x = net.op("Relu", net.op("Mul", x, net.constant([1, 1e-6])))
    model = net.model(net.op("Mul", x, net.constant([1e-3, 1000])))
    check(model, {"x0": random_inputs(model)["x0"] * 2000})


def test_nan_of_one_run_is_not_left_for_the_next(tier):
    dtype, options = tier
    net = Builder(dtype)
    x = net.op("MaxPool", net.conv(net.input([1, 3, 9, 9]), 13, 3), kernel_shape=[2, 2])
    model = net.model(net.conv(net.conv(net.conv(x, 24), 5, 3), 7))
    session, inputs = open_session(model, **options), random_inputs(model)
    session.run(None, {"x0": np.full_like(inputs["x0"], np.nan)})
    assert_close(session.run(None, inputs), reference(model, inputs))


def test_division_makes_no_nan_from_padded_channels(tier):
    dtype, options = tier
    net = Builder(dtype)
    x = net.input([1, 3, 5, 5])
    left, right = (net.op("Mul", y, y) for y in (net.conv(x, 9), net.conv(x, 9)))
    divisor = net.op("Add", right, net.constant(np.ones([9, 1, 1])))
    check(net.model(net.conv(net.op("Div", left, divisor), 5)), **options)


MEANS = {
    "global": lambda net, x: net.op("GlobalAveragePool", x),
    "window": lambda net, x: net.op("AveragePool", x, kernel_shape=[5, 5]),
    "reduce": lambda net, x: net.with_axes("ReduceMean", x, [2, 3]),
}


@pytest.mark.parametrize("mean", MEANS)
def test_mean_whose_sum_overflows_fp16(mean):
    net = Builder(np.float16)
    model = net.model(MEANS[mean](net, net.input([1, 9, 16, 16])))
    check(model, {"x0": random_inputs(model)["x0"] * 1000 + 30000})


@pytest.mark.parametrize("matrix", [0, 1])
@pytest.mark.parametrize("depthwise", [False, True], ids=["dense", "depthwise"])
def test_conv_whose_partial_sums_overflow_fp16(depthwise, matrix):
    net = Builder(np.float16)
    signs = np.where(np.arange(9 if depthwise else 64 * 9) <= (4 if depthwise else 288), 1, -1)
    weights = np.tile(signs, 64).reshape(64, -1, 3, 3)
    x = net.input([1, 64, 6, 6])
    model = net.model(net.op("Conv", x, net.constant(weights), group=64 if depthwise else 1))
    inputs = {"x0": np.full([1, 64, 6, 6], 2**14, np.float16)}
    expected = np.full([1, 64, 4, 4], 2**14 * signs.sum(), np.float16)
    assert_close(open_session(model, cooperative_matrix=matrix).run(None, inputs), [expected])


def test_long_sum_keeps_small_terms():
    net = Builder(np.float16)
    model = net.model(net.op("GlobalAveragePool", net.input([1, 2, 300, 300])))
    check(model, {"x0": random_inputs(model)["x0"] + 1})


# Vulkan promises only 65,535 workgroups along an axis.
LARGE = {
    "elements": ([65_537 * 257], lambda net, x: net.op("Relu", x)),
    "broadcast": ([65_537, 257], lambda net, x: net.op("Add", x, net.weights([257]))),
    "transpose": ([65_537, 257], lambda net, x: net.op("Transpose", x)),
    "softmax_rows": ([70_000, 3], lambda net, x: net.op("Softmax", x)),
    "pooled_images": ([70_000, 2, 1, 2], lambda net, x: net.op("GlobalAveragePool", x)),
    "conv_images": ([70_000, 2, 1, 2], lambda net, x: net.conv(x, 3)),
    "conv_pixels": ([1, 1, 2100, 2100], lambda net, x: net.conv(x, 2)),
    "block_images": ([66_000, 2, 1, 1], lambda net, x: inverted_residual(net, x, 8, 2)),
}


@pytest.mark.parametrize("case", LARGE)
def test_more_workgroups_than_one_axis_holds(case):
    shape, build = LARGE[case]
    net = Builder(np.float16)
    model = net.model(build(net, net.input(shape)))
    inputs = random_inputs(model)
    (actual,), (expected,) = open_session(model).run(None, inputs), reference(model, inputs)
    # A missing last workgroup would be lost in the norm of the whole.
    assert_close([actual, actual.ravel()[-64:]], [expected, expected.ravel()[-64:]])


def test_weights_beyond_the_smallest_buffer_limit():
    """Vulkan promises a kernel only 128 MiB of a buffer."""
    net = Builder()
    table = net.random.random([33_000, 1024], np.float32) - 0.5
    rows = net.op("Gather", net.constant(table), net.input([1, 4], np.int64))
    model = net.model(net.op("MatMul", rows, net.constant(table.T)))
    check(model, {"x0": np.array([[0, 32_767, 32_768, -1]])})


@pytest.mark.parametrize("transposed", [0, 1])
def test_gemm_beyond_the_smallest_buffer_limit(transposed):
    net = Builder()
    table = net.random.random([1024, 33_000], np.float32) - 0.5
    operands = [net.input([2, 1024]), net.constant(table.T if transposed else table)]
    operands += [net.weights([33_000])] * transposed
    y = net.op("Gemm", *operands, transB=transposed)
    check(net.model(net.op("Reshape", y, net.integers([1, 2, 33_000]))))


def square_of_sums(net):
    """[n, n] from n elements: 16 GiB below, and no device lets a kernel bind more than 4."""
    x = net.input(["n", 1])
    return net.op("Add", x, net.op("Transpose", x))


def test_activation_beyond_the_buffer_limit_is_refused():
    net = Builder()
    model = net.model(net.op("ReduceMax", square_of_sums(net)))
    session = open_session(model)
    with pytest.raises(Exception, match=rf"Add_1': a tensor takes {2**34} bytes, and this device"):
        session.run(None, random_inputs(model, n=2**16))
    assert_runs(session, model, random_inputs(model, n=5))


def test_tensor_that_is_only_measured_may_have_any_size():
    net = Builder()
    shape = net.op("Shape", square_of_sums(net))
    model = net.model(shape, types={shape: np.int64})
    (sizes,) = open_session(model).run(None, random_inputs(model, n=2**16))
    assert list(sizes) == [2**16] * 2
