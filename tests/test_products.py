"""Gemm and MatMul with constant weights, and of two tensors on matrix units."""

import functools

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import assert_runs, check, check_dispatches, open_session

# rows, depth, columns
SIZES = [
    (1, 1, 1),
    (1, 1280, 1000),
    (7, 9, 8),
    (8, 16, 17),
    (15, 17, 16),
    (17, 127, 15),
    (33, 7, 129),
    (129, 64, 65),
    (0, 8, 9),
]


@pytest.mark.parametrize(("rows", "depth", "columns"), SIZES)
def test_gemm_sizes(rows, depth, columns, tier):
    dtype, options = tier
    net = Builder(dtype)
    check(net.model(net.dense(net.input([rows, depth]), columns)), **options)


@pytest.mark.smoke
@pytest.mark.parametrize("transpose_a", [0, 1])
@pytest.mark.parametrize("transpose_b", [0, 1])
def test_gemm_attributes(transpose_a, transpose_b, tier):
    dtype, options = tier
    net = Builder(dtype, 7)
    a = net.input([19, 5] if transpose_a else [5, 19])
    b = net.weights([11, 19] if transpose_b else [19, 11])
    attributes = {"transA": transpose_a, "transB": transpose_b, "alpha": 0.5, "beta": -2.0}
    check(net.model(net.op("Gemm", a, b, net.weights([11]), **attributes)), **options)


@pytest.mark.parametrize("addend", [None, [], [1], [1, 11], [5, 1], [5, 11]], ids=str)
def test_gemm_addends(addend, dtype):
    net = Builder(dtype, 13)
    c = [] if addend is None else [net.weights(addend)]
    check(net.model(net.op("Gemm", net.input([5, 19]), net.weights([19, 11]), *c, beta=3.0)))


@pytest.mark.parametrize("shape", [[17], [9, 17], [2, 7, 17], [2, 1, 3, 17], [0, 3, 17]], ids=str)
def test_matmul(shape, tier):
    dtype, options = tier
    net = Builder(dtype, 13 if len(shape) % 2 else 7)
    check(net.model(net.op("MatMul", net.input(shape), net.weights([17, 15]))), **options)


def test_matmul_over_the_width_of_a_feature_map(dtype):
    net = Builder(dtype)
    x = net.conv(net.input([2, 3, 5, 9]), 7, 3)
    check(net.model(net.op("MatMul", x, net.weights([9, 4]))))


def test_matmul_with_symbolic_leading_axes(dtype):
    net = Builder(dtype)
    y = net.op("MatMul", net.input(["batch", "length", 17]), net.weights([17, 15]))
    model = net.model(net.op("Add", y, net.weights([15])))
    session = open_session(model)
    for batch, length in [(2, 3), (3, 2), (1, 0)]:
        assert_runs(session, model, random_inputs(model, batch=batch, length=length))


def test_perceptron(tier):
    dtype, options = tier
    net = Builder(dtype)
    x = net.op("Sigmoid", net.dense(net.input([9, 21]), 35))
    check(net.model(net.dense(net.op("Add", x, net.dense(x, 35)), 10)), **options)


# The shapes of the two, and the order in which the second's axes are then taken.
PAIRS = {
    "one_row": ([1, 8], [8, 8], [0, 1]),
    "ragged_tiles": ([2, 67, 72], [2, 72, 136], [0, 1, 2]),
    "by_columns": ([2, 67, 72], [2, 136, 72], [0, 2, 1]),
    "broadcast": ([3, 1, 5, 16], [2, 16, 24], [0, 1, 2]),
    "unaligned": ([3, 5, 16], [16, 8, 3], [2, 0, 1]),
}


@pytest.mark.parametrize("case", PAIRS)
def test_two_half_tensors_on_matrix_units(case):
    left, right, order = PAIRS[case]
    net = Builder(np.float16)
    a, b = net.input(left), net.op("Reshape", net.input(right), net.integers(right))
    model = net.model(net.op("MatMul", a, net.op("Transpose", b, perm=order)))
    dispatches = check_dispatches(model)
    if has_matrix_units():
        assert dispatches[-1]["kernel"] == "matmul"
        assert dispatches[-1]["matrix_units"]
        assert len(dispatches) == (2 if case == "unaligned" else 1)


@functools.cache
def has_matrix_units():
    net = Builder(np.float16)
    dispatches = check_dispatches(net.model(net.dense(net.input([8, 8]), 8)))
    return any(dispatch["matrix_units"] for dispatch in dispatches)


def test_two_half_tensors_whose_product_is_scaled_before_it_is_rounded():
    net = Builder(np.float16)
    model = net.model(net.op("Gemm", net.input([16, 9]), net.input([16, 8]), transA=1, alpha=1e-4))
    check(model, {name: x * 300 for name, x in random_inputs(model).items()})
