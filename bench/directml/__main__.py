"""Times runs on DirectML under Wine, through vulkite and through bare ONNX Runtime."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx

from bench.arguments import positive
from bench.builder import Builder
from bench.networks import build_network
from bench.table import table
from tests.windows.wine import BUILD, Wine, x_display
from tools.install import install
from tools.layout import DEPS

# Each of vulkite's cases, with its title and the bare one that does the same.
CASES = {
    "device": ("run, device tensors", "bare_device"),
    "fenced": ("submit and wait", "bare_device"),
    "host": ("run, host tensors", "bare_host"),
}


def one_node() -> onnx.ModelProto:
    net = Builder()
    return net.model(net.op("Neg", net.input([1, 256])))


def rows_of(model: str, report: str) -> list[list[str]]:
    """What is added is the median over rounds, with its 95% interval from the order statistics."""
    seconds = {name: np.array(runs, float) for name, *runs in map(str.split, report.splitlines())}
    rows = []
    for case, (title, bare) in CASES.items():
        base = float(np.median(seconds[bare]))
        added = seconds[case] - seconds[bare]
        reach = min(0.5, 0.98 / np.sqrt(added.size))
        low, middle, high = np.quantile(added, [0.5 - reach, 0.5, 0.5 + reach])
        share = f"{middle / base:+.2%} ({low / base:+.2%} to {high / base:+.2%})"
        rows.append([model, title, f"{base * 1000:.3f}", f"{middle * 1000:+.3f}", share])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser("./dev overhead directml", description=__doc__)
    parser.add_argument("--size", type=positive, default=64, help="of MobileNetV2's image")
    parser.add_argument("--rounds", type=positive, default=100)
    arguments = parser.parse_args()
    models = {
        "MobileNetV2": (build_network("mobilenet_v2", size=arguments.size), arguments.rounds),
        "one node": (one_node(), 10 * arguments.rounds),
    }
    install(["windows-directml"])
    rows = []
    with tempfile.TemporaryDirectory() as name, x_display() as display:
        folder = Path(name)
        for library in (DEPS / "windows-directml/Lib/site-packages/onnxruntime/capi").glob("*.dll"):
            shutil.copy(library, folder)
        for program in ("vulkite.dll", "directml_overhead.exe"):
            shutil.copy(BUILD / "bin" / program, folder)
        wine = Wine(folder / "prefix", display)
        try:
            for title, (model, rounds) in models.items():
                onnx.save(model, folder / "model.onnx")
                process = wine.run(folder / "directml_overhead.exe", folder / "model.onnx", rounds)
                rows += rows_of(title, process.stdout)
        finally:
            wine.close()
    print(table(["Model", "Call", "Bare, ms", "Added, ms", "Added (95% interval)"], rows))


if __name__ == "__main__":
    main()
