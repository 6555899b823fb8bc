"""Operators that move or relabel elements, and arithmetic on shapes."""

import pytest

from bench.builder import Builder, random_inputs
from tests.harness import assert_runs, check, open_session


@pytest.fixture(params=["input", "conv"])
def source(request):
    """Makes a [2, 9, 1, 6] value: in ONNX's layout, or in the one that convolutions work in."""
    if request.param == "input":
        return lambda net: net.input([2, 9, 1, 6])
    return lambda net: net.conv(net.input([2, 3, 1, 6]), 9)


@pytest.mark.parametrize(("opset", "axis"), [(7, 0), (9, 1), (13, -1), (21, 2), (21, 4)])
def test_flatten(opset, axis, source, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op("Flatten", source(net), axis=axis)))


@pytest.mark.parametrize(
    ("opset", "shape"), [(7, [-1]), (13, [0, -1]), (14, [0, 3, 3, 0]), (21, [2, 6, 1, 9])], ids=str
)
def test_reshape(opset, shape, source, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op("Reshape", source(net), net.integers(shape))))


def test_reshape_that_allows_zero(dtype):
    net = Builder(dtype)
    check(net.model(net.op("Reshape", net.input([0, 3, 4]), net.integers([3, 4, 0]), allowzero=1)))


@pytest.mark.parametrize("opset", [11, 13])
@pytest.mark.parametrize(("kind", "axes"), [("Squeeze", [-2]), ("Unsqueeze", [-1, 1])], ids=str)
def test_squeeze_and_unsqueeze(kind, axes, opset, source, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.with_axes(kind, source(net), axes)))


@pytest.mark.parametrize("opset", [7, 21])
def test_squeeze_without_axes(opset, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op("Squeeze", net.input([1, 7, 1, 3]))))


@pytest.mark.parametrize(
    "perm", [None, [0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2], [1, 0, 3, 2]], ids=str
)
def test_transpose(perm, source, dtype):
    net = Builder(dtype, 7)
    check(net.model(net.op("Transpose", source(net), perm=perm)))


@pytest.mark.parametrize(
    ("shape", "perm"),
    [([127, 33], [1, 0]), ([2, 3, 2, 5, 3, 2], [4, 0, 5, 2, 1, 3]), ([0, 3, 5], [2, 0, 1])],
    ids=str,
)
def test_transpose_ranks(shape, perm, dtype):
    net = Builder(dtype, 21)
    check(net.model(net.op("Transpose", net.input(shape), perm=perm)))


def test_channel_shuffle(dtype):
    net = Builder(dtype)
    x = net.op("Reshape", net.conv(net.input([2, 3, 5, 5]), 18), net.integers([2, 2, 9, 5, 5]))
    x = net.op("Transpose", x, perm=[0, 2, 1, 3, 4])
    check(net.model(net.depthwise(net.op("Reshape", x, net.integers([2, 18, 5, 5])))))


@pytest.mark.parametrize(
    "pads",
    [[0] * 8, [0, 0, 1, 2, 0, 0, 3, 0], [1, 3, 0, 0, 0, 5, 0, 1], [0, -2, 1, -1, 0, 0, 0, -2]],
    ids=["none", "spatial", "batch_and_channels", "negative"],
)
def test_pad(pads, source, dtype):
    net = Builder(dtype, 11)
    check(net.model(net.op("Pad", source(net), net.integers(pads), net.constant(1.5))))


def test_pad_with_attributes(dtype):
    net = Builder(dtype, 7)
    check(net.model(net.op("Pad", net.input([3, 7]), pads=[1, 0, 2, 9], value=-2.0)))


def test_pad_with_axes(source, dtype):
    net = Builder(dtype, 18)
    pads, axes = net.integers([1, 2, 3, 0]), net.integers([-1, 1])
    check(net.model(net.op("Pad", source(net), pads, "", axes)))


def test_pad_of_an_empty_tensor(dtype):
    net = Builder(dtype)
    check(net.model(net.op("Pad", net.input([0, 3]), net.integers([1, 0, 1, 0]), net.constant(2))))


def batch_by_gather(net, x):
    return net.with_axes("Unsqueeze", net.op("Gather", net.op("Shape", x), net.integers(0)), [0])


def batch_by_negative_index(net, x):
    return net.op("Gather", net.op("Shape", x), net.integers([-4]))


def batch_by_slice(net, x):
    shape = net.op("Shape", x)
    if net.opset < 10:
        first = net.op("Slice", shape, starts=[0], ends=[-3])
    else:
        first = net.op("Slice", shape, *(net.integers([n]) for n in (0, -(2**63), 0, -1)))
    return net.with_axes("Unsqueeze", net.with_axes("Squeeze", first, [0]), [0])


def batch_by_range_of_shape(net, x):
    return net.op("Shape", x, start=-9, end=1)


@pytest.mark.parametrize(
    ("batch_of", "opset"),
    [
        (batch_by_gather, 7),
        (batch_by_gather, 17),
        (batch_by_negative_index, 11),
        (batch_by_slice, 9),
        (batch_by_slice, 13),
        (batch_by_range_of_shape, 15),
    ],
)
def test_reshape_to_a_computed_shape(batch_of, opset, dtype):
    net = Builder(dtype, opset)
    x = net.conv(net.input(["batch", 3, "height", 4]), 9, 3)
    shape = net.op("Concat", batch_of(net, x), net.integers([-1, 3]), axis=0)
    model = net.model(net.op("Reshape", x, shape))
    session = open_session(model)
    for batch, height in [(1, 5), (3, 2)]:
        assert_runs(session, model, random_inputs(model, batch=batch, height=height))


@pytest.mark.smoke
def test_reshape_to_the_shape_of_another_input(dtype):
    net = Builder(dtype)
    model = net.model(net.op("Reshape", net.input([24]), net.op("Shape", net.input(["a", "b"]))))
    session = open_session(model)
    for a, b in [(4, 6), (2, 12)]:
        assert_runs(session, model, random_inputs(model, a=a, b=b))
