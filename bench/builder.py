"""Writes ONNX graphs with seeded random weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

Shape = Sequence[int | str]
Tensors = dict[str, NDArray[Any]]

TYPES: dict[str, type[np.floating[Any]]] = {"fp32": np.float32, "fp16": np.float16}


class Builder:
    """Values are names. A node is named after its output, as in `Conv_3`."""

    def __init__(self, dtype: DTypeLike = np.float32, opset: int = 17) -> None:
        self.dtype = np.dtype(dtype)
        self.opset = opset
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        # The size of axis 1, which an operator is taken to keep unless told otherwise.
        self.channels: dict[str, int] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, shape: Shape, dtype: DTypeLike | None = None) -> str:
        name = f"x{len(self._inputs)}"
        self._inputs.append(self._declare(name, dtype, shape))
        if len(shape) > 1 and isinstance(shape[1], int):
            self.channels[name] = shape[1]
        return name

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> str:
        name = f"constant_{len(self._constants)}"
        array = np.asarray(values, self.dtype if dtype is None else dtype)
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def integers(self, values: ArrayLike) -> str:
        return self.constant(values, np.int64)

    def weights(self, shape: Sequence[int], spread: float = 1.0) -> str:
        return self.constant(self.random.standard_normal(shape, np.float32) * spread)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        self.channels[name] = max((self.channels.get(value, 0) for value in inputs), default=0)
        return name

    def conv(
        self,
        x: str,
        channels: int,
        kernel: int | Sequence[int] = 1,
        *,
        stride: int | None = None,
        group: int = 1,
        bias: bool = True,
        gain: float = 1.0,
        **attributes: Any,
    ) -> str:
        """Scales the signal by about `gain`. Pads by half the kernel unless told otherwise."""
        window = [kernel, kernel] if isinstance(kernel, int) else list(kernel)
        if "auto_pad" not in attributes:
            attributes.setdefault("pads", [size // 2 for size in window] * 2)
        if stride is not None:
            attributes["strides"] = [stride] * len(window)
        shape = [channels, self.channels[x] // group, *window]
        inputs = [x, self.weights(shape, gain / math.sqrt(math.prod(shape[1:])))]
        if bias:
            inputs.append(self.weights([channels], 0.1))
        y = self.op("Conv", *inputs, kernel_shape=window, group=group, **attributes)
        self.channels[y] = channels
        return y

    def depthwise(self, x: str, kernel: int = 3, **attributes: Any) -> str:
        return self.conv(x, self.channels[x], kernel, group=self.channels[x], **attributes)

    def dense(self, x: str, features: int) -> str:
        weights = self.weights([features, self.channels[x]], self.channels[x] ** -0.5)
        y = self.op("Gemm", x, weights, self.weights([features], 0.1), transB=1)
        self.channels[y] = features
        return y

    def batch_norm(self, x: str, **attributes: Any) -> str:
        shape = [self.channels[x]]
        scale, variance = (self.constant(self.random.uniform(0.7, 1.3, shape)) for _ in range(2))
        shift, mean = (self.weights(shape, 0.1) for _ in range(2))
        return self.op("BatchNormalization", x, scale, shift, mean, variance, **attributes)

    def activation(self, x: str, kind: str | None) -> str:
        """`kind` is an operator, or one of the forms that exporters spell out."""
        match kind:
            case None:
                return x
            case "Relu6" if self.opset < 11:
                return self.op("Clip", x, min=0.0, max=6.0)
            case "Relu6":
                return self.op("Clip", x, self.constant(0), self.constant(6))
            case "Silu":
                return self.op("Mul", x, self.op("Sigmoid", x))
            case "HardSwish" if self.opset < 14:
                return self.op("Mul", x, self.op("HardSigmoid", x, alpha=1 / 6))
            case _:
                return self.op(kind, x)

    def with_axes(self, kind: str, x: str, axes: Sequence[int], **attributes: Any) -> str:
        """Passes `axes` as the opset wants it: it began as an attribute and became an input."""
        if self.opset >= (18 if kind.startswith("Reduce") else 13):
            return self.op(kind, x, self.integers(axes), **attributes)
        return self.op(kind, x, axes=axes, **attributes)

    def model(self, *outputs: str, types: dict[str, DTypeLike] | None = None) -> onnx.ModelProto:
        """`types` names the outputs that are not of the builder's type."""
        declared = [self._declare(name, (types or {}).get(name), None) for name in outputs]
        graph = helper.make_graph(self.nodes, "graph", self._inputs, declared, self._constants)
        opsets = [helper.make_opsetid("", self.opset)]
        # Before IR version 4 every constant must also be an input.
        version = max(4, helper.find_min_ir_version_for(opsets))
        domains = {node.domain for node in self.nodes} - {""}
        opsets += [helper.make_opsetid(domain, 1) for domain in domains]
        return helper.make_model(graph, opset_imports=opsets, ir_version=version)

    def _declare(
        self, name: str, dtype: DTypeLike | None, shape: Shape | None
    ) -> onnx.ValueInfoProto:
        element = helper.np_dtype_to_tensor_dtype(self.dtype if dtype is None else np.dtype(dtype))
        return helper.make_tensor_value_info(name, element, shape)


def random_inputs(model: onnx.ModelProto, seed: int = 1, **sizes: int) -> Tensors:
    """Normal noise for each input. `sizes` sets symbolic axes by name; the others are 1."""
    random = np.random.default_rng(seed)
    constants = {constant.name for constant in model.graph.initializer}
    inputs = {}
    for value in model.graph.input:
        if value.name not in constants:
            tensor = value.type.tensor_type
            shape = [
                axis.dim_value if axis.HasField("dim_value") else sizes.get(axis.dim_param, 1)
                for axis in tensor.shape.dim
            ]
            dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            inputs[value.name] = random.standard_normal(shape, np.float32).astype(dtype)
    return inputs


def retyped(model: onnx.ModelProto, dtype: DTypeLike) -> onnx.ModelProto:
    """A copy with every floating-point value in `dtype`. For models without Cast nodes."""
    floats = (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16)
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    graph = copy.graph
    for value in [*graph.input, *graph.output, *graph.value_info]:
        if value.type.tensor_type.elem_type in floats:
            value.type.tensor_type.elem_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    in_nodes = [attribute.t for node in graph.node for attribute in node.attribute]
    for tensor in [*graph.initializer, *in_nodes]:
        if tensor.data_type in floats:
            values = numpy_helper.to_array(tensor).astype(dtype)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return copy
