"""Quantised models: their rounding, and the work on their weights that a run is spared."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import check, check_dispatches, open_session, profiled_plans


def dequantized(net, shape, scales, element=np.int8, **attributes):
    values, zeros = (
        net.constant(net.random.integers(99, size=s), element) for s in (shape, scales)
    )
    scale = net.constant(net.random.uniform(0.01, 0.02, scales))
    return net.op("DequantizeLinear", values, scale, zeros, **attributes)


# The shape of the scales, and the attributes, for weights of [100, 48].
GRANULARITIES = {
    "tensor": ([], {}),
    "column": ([48], {}),
    "row": ([100], {"axis": -2}),
    "blocks_of_rows": ([7, 48], {"axis": 0, "block_size": 16}),
    "blocks_of_columns": ([100, 3], {"axis": 1, "block_size": 20}),
}


@pytest.mark.parametrize("case", GRANULARITIES)
def test_constant_weights_are_dequantised_once(case, dtype):
    scales, attributes = GRANULARITIES[case]
    net = Builder(dtype, opset=21)
    weights = dequantized(net, [100, 48], scales, np.uint8, **attributes)
    y = net.op("Gemm", net.input([3, 100]), weights)
    dispatches = check_dispatches(net.model(y))
    assert "conv_matrix" in {dispatch["kernel"] for dispatch in dispatches}
    assert not any(dispatch["kernel"].startswith("map") for dispatch in dispatches)


def test_quantised_convolution():
    net = Builder(opset=21)
    rounding = net.constant(1 / 32), net.constant(3, np.int8)
    x = net.op("QuantizeLinear", net.input([1, 3, 6, 6]), *rounding)
    x = net.op("DequantizeLinear", x, *rounding)
    bias = net.constant(np.arange(8) - 70_000, np.int32)
    bias = net.op("DequantizeLinear", bias, net.constant(1e-5))
    y = net.op("Conv", x, dequantized(net, [8, 3, 3, 3], [8], axis=0), bias)
    kernels = [dispatch["kernel"] for dispatch in check_dispatches(net.model(y))]
    assert kernels == ["map_real", "map_any", "conv_matrix", "elementwise"]


@pytest.mark.parametrize("zero_points", [[], [40]], ids=["one", "by_column"])
def test_integer_product_makes_no_copy_of_its_weights(zero_points):
    net = Builder()
    weights, zeros = (
        net.constant(net.random.integers(256, size=shape), np.uint8)
        for shape in ([24, 40], zero_points)
    )
    x = net.input([3, 24], np.uint8)
    y = net.op("MatMulInteger", x, weights, net.constant(7, np.uint8), zeros)
    inputs = {x: net.random.integers(256, size=[3, 24], dtype=np.uint8)}
    (plan,) = profiled_plans(net.model(y, types={y: np.int32}), [inputs])
    assert plan["arena_bytes"] < 24 * 40


def test_weights_that_are_shared_and_also_an_output():
    net = Builder(opset=21)
    x, weights = net.input([2, 16]), dequantized(net, [16, 16], [16])
    model = net.model(net.op("MatMul", net.op("MatMul", x, weights), weights), weights)
    assert [each["kernel"] for each in check_dispatches(model)].count("conv_matrix") == 2


def test_scales_that_do_not_suit_constant_weights():
    net = Builder(opset=21)
    model = net.model(net.op("MatMul", net.input([2, 16]), dequantized(net, [16, 8], [5])))
    with pytest.raises(Exception, match=r"has the shape \[5\], not \[8\]"):
        open_session(model).run(None, random_inputs(model))


@pytest.mark.parametrize("element", [np.int8, np.uint8, np.int16])
def test_quantising_what_is_out_of_range(element):
    net = Builder(opset=21)
    x = net.input([8])
    y = net.op("QuantizeLinear", x, net.constant(0.5), net.constant(3, element))
    values = [np.nan, np.inf, -np.inf, 1e30, -1e30, 0.25, 0.75, -1.25]
    check(net.model(y, types={y: element}), {x: np.array(values, np.float32)})
