"""Small models that several test files share."""

import json
from dataclasses import dataclass

import numpy as np

from bench.builder import Builder
from bench.language.decoder import Decoder
from bench.networks import inverted_residual, layer, pooled, squeeze_excite


@dataclass(frozen=True)
class Block:
    """An inverted residual, in every form that the fusion has to tell apart."""

    shape: tuple = (1, 16, 14, 14)
    hidden: int | None = 96  # None: no expansion
    channels: int = 16
    expand_kernel: int = 1
    expand_stride: int = 1
    kernel: int = 3
    stride: int = 1
    pads: tuple | None = None
    dilation: int = 1
    activation: str | None = "Relu6"
    bias: bool = True
    squeezed: int = 0
    residual: bool = False
    last_activation: str | None = None
    also_output: str | None = None  # "expanded", "filtered" or "projected"

    def model(self, dtype):
        net = Builder(dtype)
        x = y = net.input(self.shape)
        # A gain of 3 takes some values past ReLU6's upper bound.
        common = {"bias": self.bias, "gain": 3.0}
        if self.hidden:
            y = net.conv(y, self.hidden, self.expand_kernel, stride=self.expand_stride, **common)
            y = net.activation(y, self.activation)
        stages = {"expanded": y}
        pads = self.pads or [self.kernel // 2 * self.dilation] * 4
        y = net.depthwise(
            y, self.kernel, stride=self.stride, pads=pads, dilations=[self.dilation] * 2, **common
        )
        y = stages["filtered"] = net.activation(y, self.activation)
        if self.squeezed:
            y = squeeze_excite(net, y, self.squeezed, hard=self.activation != "Silu")
        y = stages["projected"] = net.conv(y, self.channels, bias=self.bias)
        if self.residual:
            y = net.op("Add", x, y)
        y = net.activation(y, self.last_activation)
        extra = stages.get(self.also_output, y)
        return net.model(y) if extra in (x, y) else net.model(y, extra)


def small_classifier(dtype=np.float32):
    """A few layers of each kind, with the symbolic axes `batch` and `size`."""
    net = Builder(dtype)
    x = layer(net, net.input(["batch", 3, "size", "size"]), 16, 3, "Relu6", stride=2)
    x = layer(net, inverted_residual(net, x, 48, 16), 33, 1, "Relu")
    return net.model(net.dense(pooled(net, x), 10))


def save_chat_model(folder, *, end="<end>"):
    """A tiny decoder whose tokens are ASCII's printable characters, with a chat template.

    The token `end` ends a reply. With None, nothing does.
    """
    Decoder(context=2400, tied=False).save(folder, np.float32)
    letters = ["<end>", "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}", *map(chr, range(33, 127))]
    vocabulary = {letter: index for index, letter in enumerate(letters)}
    turns = "{% for m in messages %}{{ m['role'] }}:{{ m['content'] }}|{% endfor %}"
    files = {
        "tokenizer.json": {
            "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
            "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
            "decoder": {"type": "ByteLevel"},
        },
        "tokenizer_config.json": {
            "tokenizer_class": "GPT2Tokenizer",
            "chat_template": turns + "assistant:",
            **dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<end>"),
        },
    }
    config = files["genai_config.json"] = json.loads((folder / "genai_config.json").read_text())
    config["model"]["eos_token_id"] = vocabulary.get(end, 0)
    config["search"]["min_length"] = 0 if end else 2400
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder
