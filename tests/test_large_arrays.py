"""The paths of the general kernels that only large arrays and long axes reach."""

import numpy as np
import pytest

from bench.builder import Builder
from tests.harness import check, check_dispatches

SHAPE = [2, 264, 1000]  # just enough for a thread to take several elements


def chosen(net):
    a, b = net.input(SHAPE), net.input([264, 1])
    return net.op("Where", net.op("Less", a, b), a, net.op("Sin", b))


def widened(net):
    integers = net.op("Cast", net.op("Mul", net.input(SHAPE), net.constant(64)), to=7)
    product = net.op("Mul", integers, net.integers(np.arange(1000) << 33))
    return net.op("Transpose", product, perm=[0, 2, 1])


def joined(net):
    return net.op("Concat", net.input([2, 264, 997]), net.input([2, 264, 3]), axis=2)


def gathered(net):
    return net.op("Gather", net.input(SHAPE), net.integers(net.random.permutation(1000)), axis=2)


def resized(net):
    sizes = net.integers([1, *SHAPE])
    return net.op("Resize", net.input([1, 2, 100, 333]), "", "", sizes, mode="linear")


def pooled(net):
    return net.op("LpPool", net.input(SHAPE), kernel_shape=[3], pads=[1, 1])


@pytest.mark.parametrize("build", [chosen, widened, joined, gathered, resized, pooled])
def test_runs_of_elements(build, dtype):
    net = Builder(dtype)
    y = build(net)
    check(net.model(y, types={y: np.int64} if build is widened else None))


@pytest.mark.parametrize("kind", ["Elu", "Mish"])
def test_activation_rounds_to_fp16_in_its_own_dispatch(kind):
    net = Builder(np.float16, opset=18)
    assert len(check_dispatches(net.model(net.op(kind, net.input(SHAPE))))) == 1


def with_many_equals(shape, dtype):
    values = np.random.default_rng(0).integers(-2000, 2000, shape)
    return (values << 32 if dtype == np.int64 else values).astype(dtype)


@pytest.mark.parametrize("shape", [[2, 70_001], [300, 5]], ids=str)
@pytest.mark.parametrize(("kind", "last"), [("ArgMax", 0), ("ArgMin", 1)])
def test_index_of_extreme_passes_over_nans_but_for_a_first(kind, last, shape):
    x = with_many_equals(shape, np.float32)
    x[0, 0] = x[:, 3] = np.nan
    net = Builder()
    y = net.op(kind, net.input(shape), axis=1, select_last_index=last)
    check(net.model(y, types={y: np.int64}), {"x0": x})


@pytest.mark.parametrize("element", [np.float32, np.int64])
@pytest.mark.parametrize(("k", "largest"), [(5, 1), (32, 0), (33, 1)])
def test_top_k_of_a_long_axis_keeps_equals_in_order(k, largest, element):
    x = with_many_equals([20_011, 3], element)
    net = Builder(element)
    y = net.op("TopK", net.input(x.shape), net.integers([k]), axis=0, largest=largest)
    net.nodes[-1].output.append("indices")
    check(net.model(y, "indices", types={"indices": np.int64}), {"x0": x})
