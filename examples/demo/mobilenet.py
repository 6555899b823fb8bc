"""Writes timm's MobileNetV2 as an ONNX model, from its weights alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

# Each stage's number of blocks, and the stride of its first. Channel counts come from the weights.
STAGES = [(1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1)]
BATCH_NORM_EPSILON = 1e-5
CENTRE_CROP = 0.875  # the part of a photograph that timm evaluates these weights on


class Network:
    """Collects nodes and constants. A node and its output are named after timm's layer."""

    def __init__(self, weights: Weights, dtype: DTypeLike) -> None:
        self.weights = weights
        self.dtype = dtype
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.relu6_bounds = [self.constant("zero", np.array(0)), self.constant("six", np.array(6))]

    def constant(self, name: str, values: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(values.astype(self.dtype), name))
        return name

    def node(self, operator: str, name: str, inputs: list[str], **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def conv(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        """Folds the batch norm in before rounding: some variances are too small for fp16."""
        gamma, beta, mean, variance = (
            self.weights[f"{norm}.{part}"].astype(np.float64)
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gamma / np.sqrt(variance + BATCH_NORM_EPSILON)
        kernel = self.weights[f"{name}.weight"] * scale.reshape(-1, 1, 1, 1)
        channels, group_channels, size, _ = kernel.shape
        weight = self.constant(f"{name}.weight", kernel)
        bias = self.constant(f"{name}.bias", beta - mean * scale)
        return self.node(
            "Conv",
            name,
            [x, weight, bias],
            group=channels if group_channels == 1 else 1,
            pads=[size // 2] * 4,
            strides=[stride] * 2,
        )

    def conv_relu6(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        y = self.conv(x, name, norm, stride)
        return self.node("Clip", f"{name}.relu6", [y, *self.relu6_bounds])

    def inverted_residual(self, x: str, name: str, stride: int) -> str:
        x = self.conv_relu6(x, f"{name}.conv_pw", f"{name}.bn1")
        x = self.conv_relu6(x, f"{name}.conv_dw", f"{name}.bn2", stride)
        return self.conv(x, f"{name}.conv_pwl", f"{name}.bn3")


def build_mobilenet_v2(weights: Weights, dtype: DTypeLike = np.float32) -> onnx.ModelProto:
    """`image` is [batch, 3, 224, 224], normalised as for ImageNet; `logits` is [batch, 1000]."""
    net = Network(weights, dtype)
    x = net.conv_relu6("image", "conv_stem", "bn1", stride=2)
    # The first stage's one block does not expand its input.
    x = net.conv_relu6(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1")
    x = net.conv(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    for stage, (blocks, stride) in enumerate(STAGES[1:], start=1):
        x = net.inverted_residual(x, f"blocks.{stage}.0", stride)
        for block in range(1, blocks):
            name = f"blocks.{stage}.{block}"
            x = net.node("Add", f"{name}.add", [x, net.inverted_residual(x, name, stride=1)])
    x = net.conv_relu6(x, "conv_head", "bn2")
    x = net.node("Flatten", "flatten", [net.node("GlobalAveragePool", "pool", [x])])
    dense = [net.constant(name, weights[name]) for name in ("classifier.weight", "classifier.bias")]
    net.node("Gemm", "logits", [x, *dense], transB=1)

    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    image = helper.make_tensor_value_info("image", element, ["batch", 3, 224, 224])
    logits = helper.make_tensor_value_info("logits", element, ["batch", 1000])
    graph = helper.make_graph(net.nodes, "mobilenet_v2", [image], [logits], net.constants)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
