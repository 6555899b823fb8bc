"""Transformer layers with random weights, node for node as exporters spell them out."""

import math

import numpy as np
import onnx
from numpy.typing import DTypeLike

from bench.builder import Builder

VOCABULARY = 100
MAX_LENGTH = 512


def linear(net: Builder, x: str, inputs: int, outputs: int) -> str:
    product = net.op("MatMul", x, net.weights([inputs, outputs], inputs**-0.5))
    return net.op("Add", net.weights([outputs], 0.1), product)


def attention(
    net: Builder,
    queries: str,
    transposed_keys: str,
    values: str,
    bias: str | None = None,
    *,
    zeroing: bool = False,
) -> str:
    scores = net.op("Div", net.op("MatMul", queries, transposed_keys), net.constant(4))
    shares = net.op("Softmax", net.op("Add", scores, bias) if bias else scores)
    if zeroing:
        shares = net.op("Where", net.op("IsNaN", shares), net.constant(0), shares)
    return net.op("MatMul", shares, values)


def layer_norm(net: Builder, x: str, width: int, *, shift: bool = True) -> str:
    centred = net.op("Sub", x, net.with_axes("ReduceMean", x, [-1]))
    variance = net.with_axes("ReduceMean", net.op("Pow", centred, net.constant(2)), [-1])
    deviation = net.op("Sqrt", net.op("Add", variance, net.constant(1e-5)))
    y = net.op("Mul", net.op("Div", centred, deviation), net.weights([width]))
    return net.op("Add", y, net.weights([width])) if shift else y


def gelu(net: Builder, x: str, form: str = "half_last") -> str:
    if form == "tanh":
        cube = net.op("Mul", net.op("Pow", x, net.constant(3)), net.constant(0.044715))
        gate = net.op("Mul", net.op("Add", x, cube), net.constant(math.sqrt(2 / math.pi)))
    else:
        gate = net.op("Div", x, net.constant(math.sqrt(2)))
    gate = net.op("Add", net.op("Tanh" if form == "tanh" else "Erf", gate), net.constant(1))
    if form == "half_last":
        return net.op("Mul", net.op("Mul", x, gate), net.constant(0.5))
    return net.op("Mul", net.op("Mul", x, net.constant(0.5)), gate)


def size_of(net: Builder, x: str, axis: int) -> str:
    """As a list of one."""
    size = net.op("Gather", net.op("Shape", x), net.integers(axis))
    return net.with_axes("Unsqueeze", size, [0])


def with_last_axes(net: Builder, x: str, *sizes: int) -> str:
    """`x.view(x.size()[:2] + sizes)`, as PyTorch traces it."""
    parts = [size_of(net, x, 0), size_of(net, x, 1), *(net.integers([size]) for size in sizes)]
    return net.op("Reshape", x, net.op("Concat", *parts, axis=0))


def encoder_layer(
    net: Builder, x: str, bias: str, width: int, heads: int, gelu_form: str = "half_last"
) -> str:
    def split(perm: list[int]) -> str:
        y = with_last_axes(net, linear(net, x, width, width), heads, width // heads)
        return net.op("Transpose", y, perm=perm)

    y = attention(net, split([0, 2, 1, 3]), split([0, 2, 3, 1]), split([0, 2, 1, 3]), bias)
    y = with_last_axes(net, net.op("Transpose", y, perm=[0, 2, 1, 3]), width)
    x = layer_norm(net, net.op("Add", linear(net, y, width, width), x), width)
    y = linear(net, gelu(net, linear(net, x, width, 4 * width), gelu_form), 4 * width, width)
    return layer_norm(net, net.op("Add", y, x), width)


def bert(dtype: DTypeLike, layers: int, width: int, heads: int) -> onnx.ModelProto:
    """Takes ids, a mask and segments, each of [batch, length]."""
    net = Builder(dtype, opset=14)
    ids, mask, segments = (net.input(["batch", "length"], np.int64) for _ in range(3))
    first = net.integers([0])
    positions = net.op("Slice", net.integers(range(MAX_LENGTH)), first, size_of(net, ids, 1))
    x = net.op("Gather", net.weights([VOCABULARY, width]), ids)
    x = net.op("Add", x, net.op("Gather", net.weights([2, width]), segments))
    x = net.op("Add", x, net.op("Gather", net.weights([MAX_LENGTH, width]), positions))
    x = layer_norm(net, x, width)
    element = onnx.helper.np_dtype_to_tensor_dtype(net.dtype)
    kept = net.op("Cast", net.with_axes("Unsqueeze", mask, [1, 2]), to=element)
    bias = net.op("Mul", net.op("Sub", net.constant(1), kept), net.constant(-10_000))
    for _ in range(layers):
        x = encoder_layer(net, x, bias, width, heads)
    return net.model(x)
