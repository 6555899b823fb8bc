"""Seconds from the start of a process to its first result, with and without cached pipelines."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort

from bench import provider
from bench.builder import Tensors

WARM_STARTS = 3

# Off for warm starts too, so that those owe their speed to vulkite's cache alone.
NO_DRIVER_CACHES = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}


def cold_and_warm(
    command: Sequence[str | Path], variables: Mapping[str, str], result_time: Callable[[str], float]
) -> dict[str, float]:
    """`result_time` takes what the command printed, and says when its result was ready."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        environment = {**variables, **os.environ, **NO_DRIVER_CACHES, "VULKITE_CACHE_DIR": cache}
        for _ in range(1 + WARM_STARTS):
            start = time.monotonic()
            output = subprocess.check_output(command, env=environment, cwd=provider.ROOT, text=True)
            seconds.append(result_time(output) - start)
    return {"cold_s": seconds[0], "warm_s": statistics.median(seconds[1:])}


def measure_startup(model: bytes, inputs: Tensors) -> dict[str, dict[str, float]]:
    """Call it before this process opens the GPU: a driver that is in use starts sooner."""
    ((name, image),) = inputs.items()
    onnxruntime = next(Path(ort.__file__).parent.glob("capi/libonnxruntime.so*"))
    with tempfile.TemporaryDirectory() as folder:
        model_path, image_path = Path(folder, "model.onnx"), Path(folder, "image.npy")
        model_path.write_bytes(model)
        np.save(image_path, image)
        python = [
            sys.executable,
            "-m",
            "bench.first_result",
            str(model_path),
            name,
            str(image_path),
        ]
        command = [str(provider.BUILD / "bin" / "vulkite"), "run", str(model_path)]
        command += ["--input", f"{name}={image_path}", "--output-dir", folder, "--device", "gpu"]
        return {
            "Python": cold_and_warm(python, {}, lambda output: float(output.split()[-1])),
            "vulkite run, to its exit": cold_and_warm(
                command, {"VULKITE_ONNXRUNTIME": str(onnxruntime)}, lambda _: time.monotonic()
            ),
        }
