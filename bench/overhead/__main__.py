"""Times a one-node model from C, C# and Python, and a large run against plain copies."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

from bench import provider, timing
from bench.arguments import positive
from bench.measure import time_on_device
from bench.overhead.programs import PROGRAMS
from bench.table import table
from tools.toolchains import DOTNET_APP_VARIABLES

MODEL = '<ir_version: 8, opset_import: ["": 17]> one (float[n] x) => (float[n] y) { y = Neg(x) }'
SMALL_COUNT = 256
MEMORIES = ["ordinary", "pinned"]


def time_program(language: str, model: Path, large_count: int) -> dict[str, float]:
    """The median seconds of each of its cases."""
    stopwatch = [timing.WARM_UP_SECONDS, timing.MEASURED_SECONDS, timing.FEWEST_RUNS]
    command = map(str, [PROGRAMS[language], model, *stopwatch, SMALL_COUNT, large_count])
    # Without tiers the warm-up is enough for .NET's compiler too.
    variables = {**DOTNET_APP_VARIABLES, "DOTNET_TieredCompilation": "0", **os.environ}
    lines = subprocess.check_output(list(command), env=variables, text=True).splitlines()
    return {name: statistics.median(map(float, runs)) for name, *runs in map(str.split, lines)}


def time_python(model: Path) -> dict[str, float]:
    values = np.arange(1, SMALL_COUNT + 1, dtype=np.float32)
    milliseconds, output = time_on_device(provider.open_session(model), {"x": values})
    if not np.array_equal(output, -values):
        sys.exit("overhead: an output is wrong")
    return {"small": milliseconds / 1000}


def describe(seconds: dict[str, dict[str, float]], megabytes: int) -> str:
    small = [[language, f"{cases['small'] * 1e6:.1f}"] for language, cases in seconds.items()]
    large = seconds["C"]
    # The bus at its best: the quicker kind of memory, each way.
    floor = sum(min(large[f"{memory}_{way}"] for memory in MEMORIES) for way in ("up", "down"))
    rows = [
        [
            memory,
            *(f"{megabytes / 1000 / large[f'{memory}_{way}']:.1f}" for way in ("up", "down")),
            f"{large[f'{memory}_run'] * 1000:.2f}",
            f"{floor / large[f'{memory}_run']:.0%}",
        ]
        for memory in MEMORIES
    ]
    node_ms = large["device"] * 1000
    header = ["Host memory", "Copy up, GB/s", "Copy down, GB/s", "Run, ms", "Of the best copies"]
    return "\n\n".join(
        [
            f"One node on device tensors, on {provider.device_name()}:",
            table(["Caller", "Run, µs"], small),
            f"Host to host, {megabytes} MB each way. The node alone takes {node_ms:.2f} ms:",
            table(header, rows),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser("./dev overhead", description=__doc__)
    parser.add_argument("--megabytes", type=positive, default=100, help="of the large tensor")
    parser.add_argument("--no-csharp", action="store_true", help="where .NET cannot run")
    parser.add_argument("--json", action="store_true", help="print the median seconds as JSON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.onnx"
        onnx.save(onnx.parser.parse_model(MODEL), model)
        seconds = {
            language: time_program(language, model, arguments.megabytes * 10**6 // 4)
            for language in (["C"] if arguments.no_csharp else PROGRAMS)
        }
        seconds["Python"] = time_python(model)
    print(json.dumps(seconds) if arguments.json else describe(seconds, arguments.megabytes))


if __name__ == "__main__":
    main()
