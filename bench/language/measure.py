"""What the benchmark measures of one decoder on vulkite."""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import provider
from bench.accuracy import TOLERANCES, relative_error
from bench.language.decoder import Decoder
from bench.language.routes import BoundChat, Chat, GenAiChat, open_genai
from bench.table import table

CHECKED_PROMPT, CHECKED_STEPS = 24, 2
CHECKED_LAYERS = 4  # the CPU would take minutes over a large model, and the layers are alike
PROFILED_STEPS = 16
PROMPT_REPEATS = 5

StartChat = Callable[[int], Chat]


def prompt_of(decoder: Decoder, length: int) -> list[int]:
    return [
        int(token) for token in np.random.default_rng(0).integers(1, decoder.vocabulary, length)
    ]


def open_routes(decoder: Decoder, folder: Path) -> dict[str, StartChat]:
    model, session = open_genai(folder), provider.open_session(folder / "model.onnx")
    return {
        "GenAI": lambda capacity: GenAiChat(model, capacity),
        "IO binding": lambda capacity: BoundChat(session, decoder, capacity),
    }


def check(decoder: Decoder, folder: Path, long_context: int) -> float:
    """The worst error of the logits against the CPU provider's in fp32. Raises if it is too large.

    After a short prompt and after a long one, it takes a few tokens one at a time.
    """
    shallow = replace(decoder, layers=min(decoder.layers, CHECKED_LAYERS))
    reference = open_genai(shallow.save(folder / "reference", np.float32), name=None)
    routes = open_routes(shallow, shallow.save(folder / "checked", np.float16))
    worst = 0.0
    for length in (CHECKED_PROMPT, long_context):
        tokens, capacity = prompt_of(decoder, length + CHECKED_STEPS), length + CHECKED_STEPS + 1
        chats = [GenAiChat(reference, capacity), *(start(capacity) for start in routes.values())]
        for piece in [tokens[:length], *([token] for token in tokens[length:])]:
            for chat in chats:
                chat.append(piece)
            expected, *actual = (chat.logits() for chat in chats)
            worst = float(np.max([worst, *(relative_error(each, expected) for each in actual)]))
    if not worst <= TOLERANCES["float16"]:
        raise RuntimeError(f"the logits differ from the CPU provider's by {worst:.1e}")
    return worst


def token_ms(start: StartChat, decoder: Decoder, context: int, steps: int) -> float:
    """The mean of `steps` tokens after `context`, sampling included. A first pass warms up."""
    for _ in range(2):
        chat = start(context + steps + 2)
        chat.append(prompt_of(decoder, context))
        chat.generate()
        began = time.perf_counter()
        for _ in range(steps):
            chat.generate()
        seconds = time.perf_counter() - began
    return 1000 * seconds / steps


def prompt_ms(start: StartChat, decoder: Decoder, length: int, repeats: int) -> float:
    """Until the logits of the first new token are on the host."""
    tokens, taken = prompt_of(decoder, length), []
    for _ in range(1 + repeats):
        chat = start(length + 1)
        began = time.perf_counter()
        chat.append(tokens)
        chat.logits()
        taken.append(time.perf_counter() - began)
        del chat
    return 1000 * statistics.median(taken[1:])


def profile(
    decoder: Decoder, folder: Path, context: int, options: Mapping[str, object]
) -> list[provider.Plan]:
    """Through GenAI: the plans of a prompt, and last that of a token after it."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "profile.jsonl"
        model = open_genai(folder, {**options, "profile_file": path})
        chat = GenAiChat(model, context + PROFILED_STEPS + 1)
        chat.append(prompt_of(decoder, context))
        for _ in range(PROFILED_STEPS):
            chat.generate()
        del chat, model
        plans = provider.read_profile(path)
    return sorted(
        plans, key=lambda plan: (plan["input_shapes"][-3][1] == 1, plan["input_shapes"][-1])
    )


def cache_bytes(decoder: Decoder, rows: int) -> int:
    return 2 * len(decoder.cache_names()) * int(np.prod(decoder.cache_shape(1, rows)))


def describe(plan: provider.Plan) -> str:
    """Dispatches that are alike share a row."""
    groups = defaultdict(list)
    for each in plan["dispatches"]:
        key = (each["kernel"], each["variant"], each["workgroups"], each["workload"]["flops"])
        groups[key].append(each["microseconds"])
    rows = [
        [*key[:3], f"{key[3] / 1e6:.1f}", len(times), f"{statistics.median(times):.1f}"]
        for key, times in groups.items()
    ]
    total = sum(map(sum, groups.values()))
    return (
        f"{table(['Kernel', 'Variant', 'Workgroups', 'MFLOP', 'Count', 'us each'], rows)}\n"
        f"{len(plan['dispatches'])} dispatches, {plan['barriers']} barriers, "
        f"{total:.0f} us when timed one by one"
    )
