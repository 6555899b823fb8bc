"""The two ways to generate on vulkite: stock GenAI, and plain ONNX Runtime with IO binding."""

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnxruntime as ort
import onnxruntime_genai as og
from numpy.typing import NDArray

from bench import provider
from bench.language.decoder import Decoder

GENAI_NAME = "VulkiteGenAIExecutionProvider"


class Chat(Protocol):
    def append(self, tokens: Sequence[int]) -> None: ...

    def logits(self) -> NDArray[Any]:
        """For the token after those so far."""

    def generate(self) -> None:
        """Appends the likeliest token."""


@functools.cache
def register_with_genai(name: str) -> None:
    og.register_execution_provider_library(name, str(provider.LIBRARY))


def open_genai(
    folder: Path,
    options: Mapping[str, object] | None = None,
    *,
    name: str | None = GENAI_NAME,
    settings: Mapping[str, object] | None = None,
) -> og.Model:
    """Fails unless vulkite takes every node. With no name, the model runs on the CPU."""
    config = og.Config(str(folder))
    config.clear_providers()
    settings = dict(settings or {})
    if name:
        register_with_genai(name)
        config.append_provider(name)
        for key, value in (options or {}).items():
            config.set_provider_option(name, key, str(value))
        settings["session.disable_cpu_ep_fallback"] = "1"
    config.overlay(json.dumps({"model": {"decoder": {"session_options": settings}}}))
    return og.Model(config)


def start_generator(model: og.Model, **search: Any) -> og.Generator:
    parameters = og.GeneratorParams(model)
    parameters.set_search_options(**search)
    return og.Generator(model, parameters)


class GenAiChat:
    def __init__(self, model: og.Model, capacity: int) -> None:
        # The least length keeps random weights from ending the text.
        self.generator = start_generator(model, max_length=capacity, min_length=capacity)

    def append(self, tokens: Sequence[int]) -> None:
        self.generator.append_tokens(np.asarray(tokens, np.int32))

    def logits(self) -> NDArray[Any]:
        return np.array(self.generator.get_logits()).ravel()

    def generate(self) -> None:
        self.generator.generate_next_token()


class BoundChat:
    """Each cache is one tensor on the device, bound as both the past and the present."""

    def __init__(self, session: ort.InferenceSession, decoder: Decoder, capacity: int) -> None:
        self.session, self.decoder, self.length = session, decoder, 0
        self.dtype = np.float16 if "16" in session.get_outputs()[0].type else np.float32
        self.mask = np.ones((1, capacity), np.int64)
        self.output = np.empty((1, 0, decoder.vocabulary), self.dtype)
        self.binding = session.io_binding()
        self.caches = []
        for index, (past, present) in enumerate(decoder.cache_names()):
            rows = decoder.window if decoder.evicts and index // 2 % 2 == 0 else capacity
            self.caches.append(provider.allocate(decoder.cache_shape(1, rows), self.dtype))
            self.binding.bind_ortvalue_input(past, self.caches[-1])
            self.binding.bind_ortvalue_output(present, self.caches[-1])

    def append(self, tokens: Sequence[int]) -> None:
        self.length += len(tokens)
        self.binding.bind_cpu_input("input_ids", np.array([tokens], np.int64))
        self.binding.bind_cpu_input("attention_mask", self.mask[:, : self.length])
        rows = 1 if self.decoder.pruned else len(tokens)
        if rows != self.output.shape[1]:
            self.output = np.empty((1, rows, self.decoder.vocabulary), self.dtype)
            self.binding.bind_ortvalue_output(
                "logits", ort.OrtValue.ortvalue_from_numpy(self.output)
            )
        self.session.run_with_iobinding(self.binding)

    def logits(self) -> NDArray[Any]:
        return np.array(self.output[0, -1])

    def generate(self) -> None:
        row = self.output[0, -1]
        # NumPy is slow to compare halves. Those above zero are in the order of their bits.
        best = row.view(f"i{row.itemsize}").argmax()
        self.append([int(best if row[best] > 0 else row.argmax())])
