"""Activations, arithmetic with broadcasting, casts and batch norm."""

import numpy as np
import pytest
from onnx import TensorProto

from bench.builder import Builder, random_inputs
from tests.harness import check

# operator, opset, attributes
UNARY = [
    ("Relu", 7, {}),
    ("Relu", 14, {}),
    ("Sigmoid", 7, {}),
    ("Sigmoid", 13, {}),
    ("Tanh", 7, {}),
    ("Tanh", 13, {}),
    ("HardSigmoid", 7, {}),
    ("HardSigmoid", 22, {"alpha": 0.3, "beta": 0.4}),
    ("HardSwish", 14, {}),
    ("HardSwish", 22, {}),
    ("Swish", 24, {}),
    ("Swish", 24, {"alpha": 1.7}),
    ("LeakyRelu", 7, {}),
    ("LeakyRelu", 16, {"alpha": 1.5}),
    ("Clip", 7, {"min": -0.5, "max": 2.0}),
    ("Clip", 7, {"max": 1.0}),
    ("Identity", 7, {}),
    ("Identity", 21, {}),
    ("Dropout", 7, {"ratio": 0.3}),
    ("Dropout", 22, {}),
]
ACTIVATIONS = ["Relu", "Relu6", "Sigmoid", "Silu", "Tanh", "HardSigmoid", "HardSwish", "LeakyRelu"]
BINARY = ["Add", "Sub", "Mul", "Div"]
BROADCASTS = [
    ([], []),
    ([127], []),
    ([1], [2, 3, 17]),
    ([2, 9, 5, 7], [2, 9, 5, 7]),
    ([2, 9, 5, 7], [9, 1, 1]),
    ([2, 16, 1, 1], [2, 16, 4, 4]),
    ([2, 9, 5, 7], [7]),
    ([15, 1], [1, 17]),
    ([2, 1, 3, 1, 4, 1], [1, 3, 1, 2, 1, 5]),
    ([0, 8], [1, 8]),
]


@pytest.mark.parametrize(("kind", "opset", "attributes"), UNARY, ids=str)
def test_unary(kind, opset, attributes, dtype):
    net = Builder(dtype, opset)
    model = net.model(net.op(kind, net.input([2, 7, 9]), **attributes))
    check(model, {"x0": random_inputs(model)["x0"] * 3})


@pytest.mark.parametrize("size", [0, 1, 7, 8, 9, 15, 16, 17, 127, 128, 129, 1023, 1025])
def test_sizes(size, dtype):
    net = Builder(dtype)
    check(net.model(net.op("Sigmoid", net.input([size]))))


@pytest.mark.parametrize(
    ("low", "high"), [(None, None), (-0.5, None), (None, 0.25), (-1, 1), (1, -1)]
)
def test_clip_bounds_as_inputs(low, high, dtype):
    net = Builder(dtype, 13)
    bounds = ["" if bound is None else net.constant(bound) for bound in (low, high)]
    check(net.model(net.op("Clip", net.input([3, 11]), *bounds)))


def test_dropout_with_its_optional_inputs(dtype):
    net = Builder(dtype, 13)
    ratio, training = net.constant(0.5, np.float32), net.constant(False, np.bool_)
    check(net.model(net.op("Dropout", net.input([3, 11]), ratio, training)))


@pytest.mark.parametrize("kind", ACTIVATIONS)
def test_activations_across_the_range_of_fp16(kind, dtype):
    net = Builder(dtype)
    magnitudes = np.geomspace(1e-3, 6e4, 32)
    model = net.model(net.activation(net.input([64]), kind))
    check(model, {"x0": np.concatenate([magnitudes, -magnitudes]).astype(dtype)})


@pytest.mark.smoke
@pytest.mark.parametrize("opset", [7, 14])
@pytest.mark.parametrize("kind", BINARY)
def test_binary(kind, opset, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.op(kind, net.input([2, 3, 17]), net.input([3, 1]))))


@pytest.mark.parametrize(("left", "right"), BROADCASTS, ids=str)
@pytest.mark.parametrize("constant", ["neither", "left", "right"])
def test_broadcast(left, right, constant, dtype):
    net = Builder(dtype)
    a = net.weights(left) if constant == "left" else net.input(left)
    b = net.weights(right) if constant == "right" else net.input(right)
    check(net.model(net.op("Sub", a, b)))


def test_one_value_as_both_operands(dtype):
    net = Builder(dtype)
    x = net.input([5, 9])
    check(net.model(net.op("Mul", x, x)))


@pytest.mark.parametrize("opset", [7, 13, 21])
def test_cast(opset, dtype):
    other, code = {
        np.float32: (np.float16, TensorProto.FLOAT16),
        np.float16: (np.float32, TensorProto.FLOAT),
    }[dtype]
    net = Builder(dtype, opset)
    y = net.op("Cast", net.input([3, 43]), to=code)
    check(net.model(y, types={y: other}))


def test_fp16_network_with_fp32_input_and_output():
    net = Builder(np.float16)
    x = net.op("Cast", net.input([2, 3, 9, 9], np.float32), to=TensorProto.FLOAT16)
    y = net.op("Relu", net.conv(x, 9, 3))
    # Added in fp16, this would miss fp32's tolerance.
    wide = net.op("Cast", net.input([2, 9, 9, 9]), to=TensorProto.FLOAT)
    total = net.op("Add", wide, net.input([9, 1, 1], np.float32))
    check(net.model(y, total, types={total: np.float32}))


@pytest.mark.parametrize("opset", [7, 9, 15])
@pytest.mark.parametrize("shape", [[3, 7], [2, 9, 15], [2, 17, 3, 5], [1, 3, 2, 3, 4]], ids=str)
def test_batch_norm(shape, opset, dtype):
    net = Builder(dtype, opset)
    check(net.model(net.batch_norm(net.input(shape), epsilon=0.1)))
