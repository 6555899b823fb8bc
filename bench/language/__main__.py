"""Times language models on vulkite, beside Transformers compiled with a static cache."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bench import provider
from bench.language import measure
from bench.language.decoder import Decoder
from bench.table import megabytes, table

COMMON = Decoder(context=33_000, pruned=True, repeats_layers=True)


def shaped(*sizes: int, **others: Any) -> Decoder:
    names = ("layers", "width", "hidden", "heads", "kv_heads", "depth", "vocabulary")
    others.update(zip(names, sizes, strict=True))
    return replace(COMMON, **others)


QWEN = shaped(24, 896, 4864, 14, 2, 64, 151_936)
SHAPES = {
    "0.5b": QWEN,
    "0.5b-fp16": replace(QWEN, quantized=False),
    "360m": shaped(32, 960, 2560, 15, 5, 64, 49_152, biased=False),
    "7b": shaped(28, 3584, 18_944, 28, 4, 128, 152_064),
    "tiny": COMMON,
}


@dataclass(frozen=True)
class Lengths:
    context: int = 128
    steps: int = 120
    long_context: int = 8192
    prompt: int = 2048
    long_prompt: int = 32_768
    checked: int = 300


TINY_LENGTHS = Lengths(context=8, steps=4, long_context=40, prompt=24, long_prompt=48, checked=30)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.language", description=__doc__)
    shapes = [name for name in SHAPES if name != "tiny"]
    parser.add_argument(
        "--shape", nargs="+", choices=SHAPES, default=shapes, help="the peer has the first"
    )
    parser.add_argument("--no-peer", action="store_true", help="needs no PyTorch")
    parser.add_argument("--bandwidth", type=float, default=3350, help="of the memory, in GB/s")
    parser.add_argument(
        "--ranks", nargs="+", type=int, help="only profiles, with each of these as variant_rank"
    )
    return parser.parse_args()


def start_peer(decoder: Decoder, lengths: Lengths) -> subprocess.Popen[str]:
    job = json.dumps({"decoder": asdict(decoder), **asdict(lengths)})
    command = [sys.executable, "-m", "bench.language.peer", job]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=provider.ROOT)


def time_peer(peer: subprocess.Popen[str]) -> dict[str, Any]:
    output, _ = peer.communicate("\n")
    if peer.returncode != 0:
        sys.exit("bench.language: Transformers failed; --no-peer runs without it")
    return dict(json.loads(output.splitlines()[-1]))


def print_profiles(decoder: Decoder, folder: Path, lengths: Lengths, rank: int = 0) -> int:
    """Returns the size of the weights."""
    options = {"variant_rank": rank}
    short = measure.profile(decoder, folder, lengths.context, options)
    print(f"\nA token after {lengths.context}:\n{measure.describe(short[-1])}")
    long = measure.profile(decoder, folder, lengths.long_context, options)
    print(f"\nA token after {lengths.long_context}:\n{measure.describe(long[-1])}")
    print(f"\nThe first slice of that prompt:\n{measure.describe(long[0])}")
    weights = int(long[0]["weights_bytes"])
    needed = weights + measure.cache_bytes(decoder, lengths.long_context)
    held = max(plan["device_bytes"] for plan in long)
    print(
        f"\nMemory then: {megabytes(held)} MB, {held / needed - 1:+.0%} over the"
        f" {megabytes(needed)} MB of weights and cache",
        flush=True,
    )
    return weights


def time_routes(
    decoder: Decoder, folder: Path, lengths: Lengths, *, thorough: bool
) -> dict[str, dict[str, float]]:
    timings = {}
    for route, start in measure.open_routes(decoder, folder).items():
        timings[route] = {
            "token": measure.token_ms(start, decoder, lengths.context, lengths.steps),
            "far_token": measure.token_ms(start, decoder, lengths.long_context, lengths.steps),
            "prompt": measure.prompt_ms(start, decoder, lengths.prompt, measure.PROMPT_REPEATS),
        }
        if thorough:
            timings[route]["long"] = measure.prompt_ms(start, decoder, lengths.long_prompt, 1)
    return timings


def row_of(ms: dict[str, float], peer: dict[str, Any], floor_ms: float) -> list[str]:
    def beside(key: str) -> str:
        return f" ({peer[f'{key}_ms'] / ms[key]:.2f}x)" if peer else ""

    return [
        f"{1000 / ms['token']:.0f}{beside('token')}",
        f"{floor_ms / ms['token']:.0%}",
        f"{1000 / ms['far_token']:.0f} ({ms['token'] / ms['far_token']:.2f}x)",
        f"{ms['prompt']:.1f}{beside('prompt')}",
        f"{ms['long']:.0f}" if "long" in ms else "",
    ]


def main() -> None:
    arguments = parse()
    first = SHAPES[arguments.shape[0]]
    lengths = TINY_LENGTHS if arguments.shape == ["tiny"] else Lengths()
    process = None if arguments.no_peer or arguments.ranks else start_peer(first, lengths)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            name: SHAPES[name].save(Path(scratch) / name, np.float16) for name in arguments.shape
        }
        for name, folder in folders.items():
            for rank in arguments.ranks or []:
                print(f"\n## {name}, rank {rank}")
                print_profiles(SHAPES[name], folder, lengths, rank)
        if arguments.ranks:
            return
        errors = {
            name: measure.check(SHAPES[name], folders[name], lengths.checked) for name in folders
        }
        peer = time_peer(process) if process else {}
        for name, folder in folders.items():
            print(f"\n## {name}")
            decoder = SHAPES[name]
            floor_ms = print_profiles(decoder, folder, lengths) / arguments.bandwidth / 1e6
            rival = peer if replace(decoder, quantized=first.quantized) == first else {}
            for route, ms in time_routes(
                decoder, folder, lengths, thorough=decoder is first
            ).items():
                rows.append([name, route, *row_of(ms, rival, floor_ms), f"{errors[name]:.1e}"])

    header = [
        *("Shape", "Route", f"Tokens/s at {lengths.context}", "Of bandwidth"),
        *(f"At {lengths.long_context}", f"ms for {lengths.prompt}", f"For {lengths.long_prompt}"),
        "Error",
    ]
    print(f"\n{provider.device_name()}\n\n{table(header, rows)}")
    if peer:
        print(
            f"\nTransformers in fp16 on {peer['device']}: {1000 / peer['token_ms']:.0f} tokens/s,"
            f" and {peer['prompt_ms']:.1f} ms for a prompt of {lengths.prompt}"
        )


if __name__ == "__main__":
    main()
