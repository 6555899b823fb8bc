"""Operators that stand for each family of docs/operators.md, on tensors of about n x n elements."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bench.builder import Builder

DEPTH = 16  # of a head, and the least n


class Case(NamedTuple):
    family: str
    name: str
    build: Callable[[Builder, int], str]
    flops: Callable[[int], int] = lambda _: 0  # only where they may outlast the memory traffic


def on_square(family: str, kind: str, operands: int = 1, **attributes: object) -> Case:
    def build(net: Builder, n: int) -> str:
        return net.op(kind, *(net.input([n, n]) for _ in range(operands)), **attributes)

    return Case(family, kind, build)


def image(net: Builder, n: int) -> str:
    return net.input([1, 64, n // 8, n // 8])


def where(net: Builder, n: int) -> str:
    a, b = net.input([n, n]), net.input([n, n])
    return net.op("Where", net.op("Less", a, b), a, b)


def gather(net: Builder, n: int) -> str:
    return net.op("Gather", net.input([n, n]), net.integers(net.random.permutation(n)))


def scatter(net: Builder, n: int) -> str:
    rows = net.integers(net.random.permutation(n)[: n // 2, None])
    return net.op("ScatterND", net.input([n, n]), rows, net.input([n // 2, n]))


def top_k(net: Builder, n: int) -> str:
    values = net.op("TopK", net.input([n, n]), net.integers([8]))
    net.nodes[-1].output.append("indices")
    return values


def counting(net: Builder, n: int) -> str:
    return net.op("Range", *(net.constant(value, np.int32) for value in (0, n * n, 1)))


def rounding(net: Builder, n: int) -> str:
    parameters = net.constant(1 / 32), net.constant(0, np.int8)
    steps = net.op("QuantizeLinear", net.input([n, n]), *parameters)
    return net.op("DequantizeLinear", steps, *parameters)


def integer_product(net: Builder, n: int) -> str:
    weights = net.constant(net.random.integers(-64, 64, [n, n]), np.int8)
    return net.op("MatMulInteger", net.input([n, n], np.int8), weights)


def transposed_conv(net: Builder, n: int) -> str:
    return net.op("ConvTranspose", image(net, n), net.weights([64, 8, 2, 2], 0.1), strides=[2, 2])


def resize(net: Builder, n: int) -> str:
    sizes = net.integers([1, 64, n // 8, n // 8])
    return net.op("Resize", image(net, n // 2), "", "", sizes, mode="linear")


def attention(net: Builder, n: int) -> str:
    return net.op("Attention", *(net.input([1, 4, n, DEPTH]) for _ in "qkv"))


def lstm(net: Builder, n: int) -> str:
    weights = [net.weights([1, n, n // 4], n**-0.5) for _ in "wr"]
    return net.op("LSTM", net.input([16, n // 4, n // 4]), *weights, hidden_size=n // 4)


def skip_norm(net: Builder, n: int) -> str:
    operands = net.input([1, n, n]), net.input([1, n, n]), net.weights([n]), net.weights([n])
    return net.op("SkipLayerNormalization", *operands, domain="com.microsoft")


def cube(n: int) -> int:
    return 2 * n**3


CASES = [
    on_square("Activations", "Gelu"),
    on_square("Activations", "Elu"),
    on_square("Arithmetic", "Add", 2),
    on_square("Arithmetic", "Sin"),
    Case(
        "Convolution", "Conv", lambda net, n: net.conv(image(net, n), 64, 3), lambda n: 1152 * n**2
    ),
    Case("Convolution", "ConvTranspose", transposed_conv, lambda n: 64 * n**2),
    Case("Generators", "Range", counting),
    Case("Indices", "Gather", gather),
    Case("Indices", "ScatterND", scatter),
    Case("Logic and types", "Less, Where", where),
    on_square("Normalisation", "Softmax"),
    Case(
        "Normalisation",
        "LayerNormalization",
        lambda net, n: net.op("LayerNormalization", net.input([n, n]), net.weights([n])),
    ),
    Case("Pools", "MaxPool", lambda net, n: net.op("MaxPool", image(net, n), kernel_shape=[2, 2])),
    Case("Products", "Gemm by weights", lambda net, n: net.dense(net.input([n, n]), n), cube),
    on_square("Products", "MatMul", 2)._replace(flops=cube),
    Case("Quantised", "QuantizeLinear, DequantizeLinear", rounding),
    Case("Quantised", "MatMulInteger", integer_product, cube),
    Case(
        "Reductions", "ReduceSum", lambda net, n: net.with_axes("ReduceSum", net.input([n, n]), [1])
    ),
    on_square("Reductions", "ArgMax", axis=1),
    Case(
        "Reductions", "CumSum", lambda net, n: net.op("CumSum", net.input([n, n]), net.integers(1))
    ),
    Case("Sampling", "Resize", resize),
    Case("Selection", "TopK", top_k),
    Case("Sequences", "Attention", attention, lambda n: 16 * DEPTH * n**2),
    Case("Sequences", "LSTM", lstm, lambda n: 4 * n**3),
    on_square("Shapes", "Transpose"),
    Case("Signals", "DFT", lambda net, n: net.op("DFT", net.input([n // 2, n, 2]))),
    on_square("Slices", "Concat", 2, axis=1),
    Case("com.microsoft", "SkipLayerNormalization", skip_norm),
]
