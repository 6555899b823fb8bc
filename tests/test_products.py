"""Gemm and MatMul with constant weights."""

import pytest

from bench.builder import Builder, random_inputs
from tests.harness import assert_runs, check, open_session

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
