"""Pools, ReduceMean and Softmax."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import check

SQUARE = {"kernel_shape": [3, 3], "strides": [2, 2]}
# input shape, opset, attributes
WINDOWS = {
    "defaults": ([2, 7, 5, 6], 7, {"kernel_shape": [2, 2]}),
    "resnet": ([2, 16, 15, 16], 12, SQUARE | {"pads": [1] * 4}),
    "asymmetric_pads": ([1, 9, 8, 7], 11, SQUARE | {"pads": [0, 2, 1, 0]}),
    "oblong": ([1, 17, 9, 9], 22, {"kernel_shape": [1, 4], "strides": [3, 1]}),
    "ceil": ([1, 8, 8, 10], 10, SQUARE | {"ceil_mode": 1}),
    "ceil_padded": ([1, 3, 6, 8], 19, SQUARE | {"ceil_mode": 1, "pads": [1] * 4}),
    "ceil_drops_a_window_that_starts_in_the_padding": (
        [1, 3, 5, 5],
        22,
        {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [1] * 4, "ceil_mode": 1},
    ),
    "same_upper": ([1, 5, 8, 9], 11, SQUARE | {"auto_pad": "SAME_UPPER"}),
    "same_lower": ([1, 5, 8, 9], 11, SQUARE | {"auto_pad": "SAME_LOWER"}),
    "valid": ([1, 5, 8, 9], 11, SQUARE | {"auto_pad": "VALID"}),
    "dilated": ([1, 15, 11, 12], 19, SQUARE | {"dilations": [2, 3], "pads": [1] * 4}),
    "whole_image": ([2, 127, 7, 7], 17, {"kernel_shape": [7, 7]}),
    "1d": ([2, 9, 17], 17, {"kernel_shape": [3], "strides": [2], "pads": [1, 0]}),
    "empty_batch": ([0, 8, 5, 5], 17, SQUARE),
}
POOLS = {
    "max": ("MaxPool", {}),
    "average": ("AveragePool", {}),
    "average_with_padding": ("AveragePool", {"count_include_pad": 1}),
}


@pytest.mark.parametrize("case", WINDOWS)
@pytest.mark.parametrize("pool", POOLS)
def test_pool(pool, case, dtype):
    kind, own = POOLS[pool]
    shape, opset, attributes = WINDOWS[case]
    net = Builder(dtype, opset)
    check(net.model(net.op(kind, net.input(shape), **own, **attributes)))


@pytest.mark.smoke
def test_padding_never_wins_a_max_pool(dtype):
    net = Builder(dtype)
    model = net.model(net.op("MaxPool", net.input([1, 9, 5, 5]), pads=[1] * 4, **SQUARE))
    check(model, {"x0": random_inputs(model)["x0"] - 10})


@pytest.mark.parametrize("kind", ["GlobalAveragePool", "GlobalMaxPool"])
@pytest.mark.parametrize(
    "shape",
    [[1, 1, 1, 1], [2, 17, 7, 7], [1, 8, 33, 31], [3, 9, 127], [2, 7, 2, 3, 4], [0, 8, 3, 3]],
    ids=str,
)
def test_global_pool(kind, shape, dtype):
    net = Builder(dtype, 22 if len(shape) % 2 else 7)
    check(net.model(net.op(kind, net.input(shape))))


@pytest.mark.parametrize("axes", [[0], [1], [-1], [2, 3], [-1, -2], [1, 2], [0, 1, 2, 3]], ids=str)
@pytest.mark.parametrize(("opset", "keep"), [(11, 1), (18, 0)])
def test_reduce_mean(axes, opset, keep, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.with_axes("ReduceMean", net.input([2, 9, 7, 17]), axes, keepdims=keep)))


@pytest.mark.parametrize(
    ("opset", "attributes"), [(7, {}), (18, {}), (18, {"noop_with_empty_axes": 1})], ids=str
)
def test_reduce_mean_without_axes(opset, attributes, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op("ReduceMean", net.input([3, 5, 9]), **attributes)))


@pytest.mark.parametrize("axes", [[1], [2, 3], [3]], ids=str)
def test_reduce_mean_of_a_feature_map(axes, dtype):
    net = Builder(dtype)
    x = net.op("Sigmoid", net.conv(net.input([2, 3, 5, 6]), 9))
    check(net.model(net.with_axes("ReduceMean", x, axes)))


# Before opset 13, Softmax takes all the axes from `axis` on as one row, and `axis` defaults to 1.
@pytest.mark.parametrize("opset", [11, 13])
@pytest.mark.parametrize("attributes", [{}, {"axis": 0}, {"axis": 1}, {"axis": -2}], ids=str)
def test_softmax_axes(opset, attributes, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op("Softmax", net.input([2, 7, 3, 5]), **attributes)))


@pytest.mark.parametrize(
    "shape", [[3, 1], [1, 9], [17, 127], [2, 1000], [1, 5003], [0, 9]], ids=str
)
def test_softmax_sizes(shape, dtype):
    net = Builder(dtype, 7)
    check(net.model(net.op("Softmax", net.input(shape))))


def test_softmax_over_the_channels_of_a_feature_map(dtype):
    net = Builder(dtype)
    check(net.model(net.op("Softmax", net.conv(net.input([2, 3, 5, 6]), 9), axis=1)))


def test_softmax_of_large_and_masked_logits(dtype):
    net = Builder(dtype)
    logits = [[6e4, 6e4, -6e4], [-6e4, -6e4, -6e4], [100, 101, 99], [-np.inf, 1, 2]]
    check(net.model(net.op("Softmax", net.input([4, 3]))), {"x0": np.array(logits, dtype)})


@pytest.mark.parametrize("kind", ["MaxPool", "AveragePool"])
@pytest.mark.parametrize("ceil_mode", [0, 1])
@pytest.mark.parametrize(("size", "kernel"), [(2, 3), (1, 2)])
def test_pool_of_an_input_smaller_than_its_window(kind, ceil_mode, size, kernel):
    net = Builder()
    window = {"kernel_shape": [kernel] * 2, "strides": [2, 2], "ceil_mode": ceil_mode}
    model = net.model(net.op(kind, net.input([1, 3, "size", "size"]), **window))
    check(model, random_inputs(model, size=size))


def test_average_of_a_window_that_is_all_padding():
    net = Builder(opset=19)
    window = {"kernel_shape": [2], "dilations": [3], "pads": [1, 1]}
    pooled = net.op("AveragePool", net.input([1, 1, 2]), **window)
    check(net.model(net.op("Sigmoid", pooled)))
