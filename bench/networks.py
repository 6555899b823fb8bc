"""Image classifiers with random weights, node for node as exporters write them. Needs no PyTorch.

Batch norms are already folded, as in an export. The gains keep the activations near 1 and the
logits dependent on the image: otherwise any result would agree with any other.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
from numpy.typing import DTypeLike

from bench.builder import Builder

CLASSES = 1000

# What a convolution must gain to make up for the activation after it.
GAINS = {None: 1.0, "Relu": 1.41, "Relu6": 1.41, "Silu": 1.55, "HardSwish": 1.55}
RESIDUAL_GAIN = 0.5

# expansion, channels, repeats, stride, kernel
MOBILENET_V2_STAGES = [
    (1, 16, 1, 1, 3),
    (6, 24, 2, 2, 3),
    (6, 32, 3, 2, 3),
    (6, 64, 4, 2, 3),
    (6, 96, 3, 1, 3),
    (6, 160, 3, 2, 3),
    (6, 320, 1, 1, 3),
]
EFFICIENTNET_B0_STAGES = [
    (1, 16, 1, 1, 3),
    (6, 24, 2, 2, 3),
    (6, 40, 2, 2, 5),
    (6, 80, 3, 2, 3),
    (6, 112, 3, 1, 5),
    (6, 192, 4, 2, 5),
    (6, 320, 1, 1, 3),
]
# hidden channels, channels, kernel, stride, activation, squeezed channels
MOBILENET_V3_SMALL_BLOCKS = [
    (16, 16, 3, 2, "Relu", 8),
    (72, 24, 3, 2, "Relu", 0),
    (88, 24, 3, 1, "Relu", 0),
    (96, 40, 5, 2, "HardSwish", 24),
    (240, 40, 5, 1, "HardSwish", 64),
    (240, 40, 5, 1, "HardSwish", 64),
    (120, 48, 5, 1, "HardSwish", 32),
    (144, 48, 5, 1, "HardSwish", 40),
    (288, 96, 5, 2, "HardSwish", 72),
    (576, 96, 5, 1, "HardSwish", 144),
    (576, 96, 5, 1, "HardSwish", 144),
]


def layer(
    net: Builder, x: str, channels: int, kernel: int, activation: str, stride: int = 1
) -> str:
    y = net.conv(x, channels, kernel, stride=stride, gain=GAINS[activation])
    return net.activation(y, activation)


def squeeze_excite(net: Builder, x: str, squeezed: int, *, hard: bool = False) -> str:
    """MobileNetV3 has the hard form, EfficientNet the smooth one."""
    summary = layer(net, net.op("GlobalAveragePool", x), squeezed, 1, "Relu" if hard else "Silu")
    logits = net.conv(summary, net.channels[x])
    gate = net.op("HardSigmoid", logits, alpha=1 / 6) if hard else net.op("Sigmoid", logits)
    return net.op("Mul", gate, x)


def inverted_residual(
    net: Builder,
    x: str,
    hidden: int,
    channels: int,
    *,
    kernel: int = 3,
    stride: int = 1,
    activation: str = "Relu6",
    squeezed: int = 0,
) -> str:
    y = x if hidden == net.channels[x] else layer(net, x, hidden, 1, activation)
    y = net.activation(net.depthwise(y, kernel, stride=stride, gain=GAINS[activation]), activation)
    gain = 1.0
    if squeezed:
        y = squeeze_excite(net, y, squeezed, hard=activation != "Silu")
        gain = 2.0  # the gates are about a half
    if stride == 1 and channels == net.channels[x]:
        return net.op("Add", x, net.conv(y, channels, gain=gain * RESIDUAL_GAIN))
    return net.conv(y, channels, gain=gain)


def pooled(net: Builder, x: str) -> str:
    return net.op("Flatten", net.op("GlobalAveragePool", x), axis=1)


def staged_network(
    net: Builder, x: str, stages: list[tuple[int, int, int, int, int]], activation: str
) -> str:
    x = layer(net, x, 32, 3, activation, stride=2)
    for expansion, channels, repeats, stride, kernel in stages:
        for repeat in range(repeats):
            x = inverted_residual(
                net,
                x,
                expansion * net.channels[x],
                channels,
                kernel=kernel,
                stride=1 if repeat else stride,
                activation=activation,
                squeezed=net.channels[x] // 4 if activation == "Silu" else 0,
            )
    return net.dense(pooled(net, layer(net, x, 1280, 1, activation)), CLASSES)


def mobilenet_v3_small(net: Builder, x: str) -> str:
    x = layer(net, x, 16, 3, "HardSwish", stride=2)
    for hidden, channels, kernel, stride, activation, squeezed in MOBILENET_V3_SMALL_BLOCKS:
        x = inverted_residual(
            net,
            x,
            hidden,
            channels,
            kernel=kernel,
            stride=stride,
            activation=activation,
            squeezed=squeezed,
        )
    x = pooled(net, layer(net, x, 576, 1, "HardSwish"))
    return net.dense(net.activation(net.dense(x, 1024), "HardSwish"), CLASSES)


def residual_block(net: Builder, x: str, width: int, stride: int, *, bottleneck: bool) -> str:
    if bottleneck:
        y = layer(net, layer(net, x, width, 1, "Relu"), width, 3, "Relu", stride)
        y = net.conv(y, 4 * width, gain=RESIDUAL_GAIN)
    else:
        y = net.conv(layer(net, x, width, 3, "Relu", stride), width, 3, gain=RESIDUAL_GAIN)
    if stride != 1 or net.channels[y] != net.channels[x]:
        x = net.conv(x, net.channels[y], stride=stride)
    return net.op("Relu", net.op("Add", y, x))


def resnet(net: Builder, x: str, depths: list[int], *, bottleneck: bool) -> str:
    x = layer(net, x, 64, 7, "Relu", stride=2)
    x = net.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(depths):
        for block in range(depth):
            stride = 2 if stage and not block else 1
            x = residual_block(net, x, 64 << stage, stride, bottleneck=bottleneck)
    return net.dense(pooled(net, x), CLASSES)


def keras_mobilenet(net: Builder, image: str) -> str:
    """A MobileNetV2 as tf2onnx writes one: NHWC input, Pad nodes, SAME padding, unfolded norms."""

    def finish(y: str) -> str:
        return net.activation(net.batch_norm(y, epsilon=1e-3), "Relu6")

    conv = partial(net.conv, bias=False, auto_pad="SAME_UPPER", gain=GAINS["Relu6"])
    x = net.op("Sub", net.op("Mul", image, net.constant(0.75)), net.constant([0.1, 0.2, 0.3]))
    x = net.op("Transpose", x, perm=[0, 3, 1, 2])
    net.channels[x] = 3
    x = finish(conv(x, 32, 3, stride=2))
    for expansion, channels, repeats, stride, kernel in MOBILENET_V2_STAGES:
        for repeat in range(min(repeats, 2)):
            hidden = expansion * net.channels[x]
            y = x if expansion == 1 else finish(conv(x, hidden))
            if stride == 2 and not repeat:
                y = net.op("Pad", y, net.integers([0, 0, 0, 0, 0, 0, 1, 1]))
                y = conv(y, hidden, kernel, group=hidden, stride=2, auto_pad="VALID")
            else:
                y = conv(y, hidden, kernel, group=hidden)
            y = net.batch_norm(conv(finish(y), channels, gain=RESIDUAL_GAIN if repeat else 1.0))
            x = net.op("Add", x, y) if repeat else y
    x = net.op("Transpose", finish(conv(x, 1280)), perm=[0, 2, 3, 1])
    x = net.with_axes("ReduceMean", x, [1, 2], keepdims=0)
    x = net.op("MatMul", x, net.weights([1280, CLASSES], 1 / math.sqrt(1280)))
    return net.op("Softmax", net.op("Add", x, net.weights([CLASSES], 0.1)))


NETWORKS: dict[str, Callable[[Builder, str], str]] = {
    "mobilenet_v2": partial(staged_network, stages=MOBILENET_V2_STAGES, activation="Relu6"),
    "mobilenet_v3_small": mobilenet_v3_small,
    "resnet18": partial(resnet, depths=[2, 2, 2, 2], bottleneck=False),
    "resnet50": partial(resnet, depths=[3, 4, 6, 3], bottleneck=True),
    "efficientnet_b0": partial(staged_network, stages=EFFICIENTNET_B0_STAGES, activation="Silu"),
    "keras_mobilenet": keras_mobilenet,
}


def build_network(
    name: str, dtype: DTypeLike = np.float32, batch: int | str = 1, size: int | str = 224
) -> onnx.ModelProto:
    """A string for `batch` or `size` makes that axis symbolic, under that name."""
    net = Builder(dtype)
    shape = [batch, size, size, 3] if name == "keras_mobilenet" else [batch, 3, size, size]
    return net.model(NETWORKS[name](net, net.input(shape)))
