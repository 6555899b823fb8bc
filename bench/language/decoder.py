"""Decoders with seeded random weights, in the form that GenAI's model builder writes."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

MICROSOFT = "com.microsoft"
LARGE_BYTES = 1024  # a constant of this size goes to the data file
# Of codes drawn evenly. They leave out 0, so that their mean is the usual zero point.
CODE_SPREAD = 4.32


@dataclass(frozen=True)
class Decoder:
    layers: int = 2
    width: int = 64
    hidden: int = 160
    heads: int = 4
    kv_heads: int = 2
    depth: int = 16
    vocabulary: int = 96
    context: int = 512
    quantized: bool = True  # to 4 bits, in blocks of 32
    tied: bool = True
    biased: bool = True
    pruned: bool = False  # only the last token has logits
    joined_gate: bool = True  # older builders give the gate a product of its own
    gate: Literal["Sigmoid", "Gelu"] = "Sigmoid"
    head_norms: bool = False
    window: int = -1  # of the first layer, and every second one after it
    evicts: bool = False
    softcap: float = 0.0
    short_context: int = 0  # beyond which another table of rotations is used
    repeats_layers: bool = False  # stores one layer's weights under the names of all

    def cache_names(self) -> list[tuple[str, str]]:
        places = [f"{layer}.{kind}" for layer in range(self.layers) for kind in ("key", "value")]
        return [(f"past_key_values.{place}", f"present.{place}") for place in places]

    def cache_shape(self, batch: int, rows: int) -> list[int]:
        return [batch, self.kv_heads, rows, self.depth]

    def save(self, folder: Path, dtype: DTypeLike) -> Path:
        """Makes a folder that GenAI can load. Its floats have the same values in either type."""
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "model.data").open("wb") as data:
            onnx.save(_Writer(self, np.dtype(dtype), data).model(), folder / "model.onnx")
        (folder / "genai_config.json").write_text(json.dumps(self._genai_config()))
        return folder

    def _genai_config(self) -> dict[str, Any]:
        decoder: dict[str, Any] = {
            "filename": "model.onnx",
            "session_options": {"provider_options": []},
            "head_size": self.depth,
            "hidden_size": self.width,
            "num_attention_heads": self.heads,
            "num_key_value_heads": self.kv_heads,
            "num_hidden_layers": self.layers,
        }
        if self.evicts:
            decoder["sliding_window"] = {
                "window_size": self.window,
                "slide_key_value_cache": False,
                "slide_inputs": False,
                "layers": list(range(0, self.layers, 2)),
            }
        model = {"type": "llama", "context_length": self.context, "vocab_size": self.vocabulary}
        tokens = {"bos_token_id": 1, "eos_token_id": 0, "pad_token_id": 0}
        search = {"max_length": self.context, "past_present_share_buffer": True}
        return {"model": {**model, **tokens, "decoder": decoder}, "search": search}


class _Writer:
    def __init__(self, decoder: Decoder, dtype: np.dtype[Any], data: Any) -> None:
        self.decoder, self.dtype, self.data = decoder, dtype, data
        self.element = helper.np_dtype_to_tensor_dtype(dtype)
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, onnx.TensorProto] = {}
        self.scope = ""

    def model(self) -> onnx.ModelProto:
        decoder = self.decoder
        self.lengths = self.read_mask()
        self.tables = self.rotations()
        head = self.matrix("head", decoder.vocabulary, decoder.width)
        residual = self.embed(head)
        x = self.op("SimplifiedLayerNormalization", residual, self.gain("first"), axis=-1)
        for layer in range(decoder.layers):
            self.scope = f"layer{layer}."
            x, residual = self.add_and_norm("attention", residual, self.attention(layer, x))
            x, residual = self.add_and_norm("feed", residual, self.feed_forward(x))
        self.scope = ""
        self.product(self.last_token(x) if decoder.pruned else x, head, decoder.vocabulary)
        self.nodes[-1].output[0] = "logits"

        declare, int64 = helper.make_tensor_value_info, onnx.TensorProto.INT64
        inputs = [
            declare("input_ids", int64, ["batch", "tokens"]),
            declare("attention_mask", int64, ["batch", "total"]),
        ]
        tokens: int | str = 1 if decoder.pruned else "tokens"
        outputs = [declare("logits", self.element, ["batch", tokens, decoder.vocabulary])]
        for names in decoder.cache_names():
            for values, name in zip((inputs, outputs), names, strict=True):
                shape: list[int | str] = ["batch", decoder.kv_heads, name, decoder.depth]
                values.append(declare(name, self.element, shape))
        graph = helper.make_graph(
            self.nodes, "decoder", inputs, outputs, [*self.constants.values()]
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self.scope}{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def further_outputs(self, *names: str) -> tuple[str, ...]:
        self.nodes[-1].output.extend(names)
        return names

    def integers(self, values: int | list[int], dtype: DTypeLike = np.int64) -> str:
        name = f"{np.dtype(dtype)}{values}"
        self.constants[name] = numpy_helper.from_array(np.array(values, dtype), name)
        return name

    def constant(self, role: str, make: Callable[[], NDArray[Any]]) -> str:
        tensor = onnx.TensorProto()
        if self.decoder.repeats_layers and f"layer0.{role}" in self.constants:
            tensor.CopyFrom(self.constants[f"layer0.{role}"])
        else:
            tensor = self.store(make())
        tensor.name = self.scope + role
        self.constants[tensor.name] = tensor
        return tensor.name

    def store(self, array: NDArray[Any]) -> onnx.TensorProto:
        if array.dtype.kind == "f":
            array = array.astype(np.float16, copy=False).astype(self.dtype, copy=False)
        if array.nbytes < LARGE_BYTES:
            return numpy_helper.from_array(array)
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = onnx.TensorProto(data_type=element, dims=array.shape)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        place = {"location": "model.data", "offset": self.data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.data.write(array.tobytes() + bytes(-array.nbytes % 64))
        return tensor

    def draw(self, choices: NDArray[Any], *shape: int) -> NDArray[Any]:
        """Takes at most 256 choices. A large array repeats itself, at a prime distance."""
        some = self.random.integers(len(choices), size=min(math.prod(shape), 1_000_003))
        return np.resize(choices[some], shape)

    def reals(self, role: str, low: float, high: float, *shape: int) -> str:
        choices = np.linspace(low, high, 256, dtype=np.float16)
        return self.constant(role, lambda: self.draw(choices, *shape))

    def gain(self, role: str, width: int | None = None) -> str:
        return self.reals(f"{role}.gain", 0.5, 1.5, width or self.decoder.width)

    def matrix(self, role: str, columns: int, depth: int) -> list[str]:
        spread = depth**-0.5
        if not self.decoder.quantized:
            return [self.reals(role, -1.73 * spread, 1.73 * spread, depth, columns)]
        pairs = np.array([a + 16 * b for a in range(1, 16) for b in range(1, 16)], np.uint8)
        scale = spread / CODE_SPREAD
        return [
            self.constant(role, lambda: self.draw(pairs, columns, depth // 32, 16)),
            self.reals(f"{role}.scales", 0.5 * scale, 1.5 * scale, columns, depth // 32),
        ]

    def product(self, x: str, matrix: list[str], columns: int) -> str:
        if not self.decoder.quantized:
            return self.op("MatMul", x, *matrix)
        depth = 32 * self.constants[matrix[0]].dims[1]
        sizes = {"K": depth, "N": columns, "bits": 4, "block_size": 32}
        return self.op("MatMulNBits", x, *matrix, domain=MICROSOFT, **sizes)

    def project(self, role: str, x: str, columns: int, depth: int | None = None) -> str:
        return self.product(x, self.matrix(role, columns, depth or self.decoder.width), columns)

    def embed(self, head: list[str]) -> str:
        rows, width = self.decoder.vocabulary, self.decoder.width
        if not self.decoder.tied:
            return self.op("Gather", self.reals("table", -1, 1, rows, width), "input_ids")
        if not self.decoder.quantized:
            return self.op("Gather", self.op("Transpose", head[0]), "input_ids")
        table = self.op("Reshape", head[0], self.integers([rows, width // 2]))
        operands = (table, "input_ids", head[1])
        return self.op("GatherBlockQuantized", *operands, domain=MICROSOFT, bits=4, block_size=32)

    def read_mask(self) -> list[str]:
        counts = self.op("ReduceSum", "attention_mask", self.integers([1]), keepdims=0)
        self.total = self.op("Gather", self.op("Shape", "attention_mask"), self.integers(1))
        lengths = (self.op("Sub", counts, self.integers([1])), self.total)
        return [self.op("Cast", length, to=onnx.TensorProto.INT32) for length in lengths]

    def rotations(self) -> list[str]:
        decoder = self.decoder
        rates = 10_000.0 ** -np.linspace(0, 1, decoder.depth // 2, endpoint=False)
        angles = np.outer(np.arange(decoder.context), rates)
        if not decoder.short_context:
            cosines = self.constant("cosines", lambda: np.cos(angles))
            return [cosines, self.constant("sines", lambda: np.sin(angles))]

        def branch(name: str, some: NDArray[Any]) -> onnx.GraphProto:
            nodes, outputs = [], []
            for wave in (np.cos, np.sin):
                table = numpy_helper.from_array(wave(some).astype(np.float16).astype(self.dtype))
                output = f"{name}.{wave.__name__}"
                nodes.append(helper.make_node("Constant", [], [output], value=table))
                outputs.append(helper.make_tensor_value_info(output, self.element, some.shape))
            return helper.make_graph(nodes, name, [], outputs)

        is_long = self.op("Greater", self.total, self.integers(decoder.short_context))
        long, short = branch("long", angles / 2), branch("short", angles[: decoder.short_context])
        cosines = self.op("If", is_long, then_branch=long, else_branch=short)
        return [cosines, *self.further_outputs("sines")]

    def norm_heads(self, role: str, x: str, heads: int) -> str:
        depth = self.decoder.depth
        rows = self.op("Reshape", x, self.integers([0, -1, depth]))
        rows = self.op("SimplifiedLayerNormalization", rows, self.gain(role, depth), axis=-1)
        return self.op("Reshape", rows, self.integers([0, -1, heads * depth]))

    def attention(self, layer: int, x: str) -> str:
        decoder = self.decoder
        widths = [decoder.heads * decoder.depth] + 2 * [decoder.kv_heads * decoder.depth]
        packed = self.project("qkv", x, sum(widths))
        if decoder.biased:
            packed = self.op("Add", packed, self.reals("qkv.bias", -0.5, 0.5, sum(widths)))
        heads = [packed, "", ""]
        if decoder.head_norms:
            queries = self.op("Split", packed, self.integers(widths), axis=-1)
            keys, values = self.further_outputs(f"{queries}.keys", f"{queries}.values")
            queries = self.norm_heads("queries", queries, decoder.heads)
            heads = [queries, self.norm_heads("keys", keys, decoder.kv_heads), values]
        pasts, presents = zip(*decoder.cache_names()[2 * layer : 2 * layer + 2], strict=True)
        is_local = layer % 2 == 0
        y = self.op(
            "GroupQueryAttention",
            *(*heads, *pasts, *self.lengths, *self.tables),
            domain=MICROSOFT,
            num_heads=decoder.heads,
            kv_num_heads=decoder.kv_heads,
            do_rotary=1,
            softcap=decoder.softcap,
            local_window_size=decoder.window if is_local else -1,
            **({"sliding_window_cache": 1} if decoder.evicts and is_local else {}),
        )
        self.further_outputs(*presents)
        return self.project("out", y, decoder.width, widths[0])

    def feed_forward(self, x: str) -> str:
        decoder = self.decoder
        if decoder.joined_gate:
            both = self.project("gate_up", x, 2 * decoder.hidden)
            gate = self.op("Split", both, axis=-1, num_outputs=2)
            (up,) = self.further_outputs(f"{gate}.up")
        else:
            gate, up = (self.project(role, x, decoder.hidden) for role in ("gate", "up"))
        if decoder.gate == "Gelu":
            gate = self.op("Gelu", gate, approximate="tanh")
        else:
            gate = self.op("Mul", gate, self.op("Sigmoid", gate))
        return self.project("down", self.op("Mul", gate, up), decoder.width, decoder.hidden)

    def add_and_norm(self, role: str, residual: str, x: str) -> tuple[str, str]:
        kind = "SkipSimplifiedLayerNormalization"
        y = self.op(kind, residual, x, self.gain(role), domain=MICROSOFT, epsilon=1e-6)
        return y, self.further_outputs("", "", f"{y}.sum")[2]

    def last_token(self, x: str) -> str:
        def ones(like: str) -> str:
            length = self.op("Shape", like, start=1, end=2)
            return self.op("Expand", self.integers([1], np.int32), length)

        mask = self.op("Cast", "attention_mask", to=onnx.TensorProto.INT32)
        numbered = self.op("Mul", mask, self.op("CumSum", ones(mask), self.integers(0)))
        end = self.op("ReduceMax", numbered, self.integers([1]))
        end = self.op("Min", end, self.op("ReduceSum", ones(x), self.integers([0])))
        index = self.op("Sub", end, self.integers(1, np.int32))
        index = self.op("Max", index, self.integers(0, np.int32))
        index = self.op("Unsqueeze", index, self.integers([2]))
        index = self.op("Expand", index, self.integers([1, 1, self.decoder.width]))
        return self.op("GatherElements", x, index, axis=1)
