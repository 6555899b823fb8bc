"""Times and profiles a model on vulkite, through stock ONNX Runtime."""

import multiprocessing
import tempfile
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime as ort
from numpy.typing import NDArray

from bench import provider
from bench.builder import Tensors
from bench.timing import median_ms


@dataclass(frozen=True)
class Measurement:
    device_ms: float  # tensors on the device, waiting after each run
    host_ms: float  # from a NumPy array to a NumPy array
    output: NDArray[Any]  # the first output, as the runs timed on the device left it


def new_process() -> ProcessPoolExecutor:
    """Spawned, because a GPU driver does not survive a fork."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def time_on_device(session: ort.InferenceSession, inputs: Tensors) -> tuple[float, NDArray[Any]]:
    outputs = [provider.allocate(array.shape, array.dtype) for array in session.run(None, inputs)]
    uploaded = {name: provider.upload(array) for name, array in inputs.items()}
    binding = provider.bind(session, uploaded, outputs)
    # vulkite returns from a run only when the outputs are complete.
    return median_ms(partial(session.run_with_iobinding, binding)), provider.download(outputs[0])


def measure(model: bytes | Path, inputs: Tensors, options: Mapping[str, object]) -> Measurement:
    session = provider.open_session(model, options)
    device_ms, output = time_on_device(session, inputs)
    return Measurement(device_ms, median_ms(partial(session.run, None, inputs)), output)


def profile(
    model: bytes | Path, inputs: Tensors, options: Mapping[str, object]
) -> list[provider.Plan]:
    """In a session of its own, because timing each dispatch slows the whole."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile.jsonl"
        time_on_device(provider.open_session(model, {**options, "profile_file": path}), inputs)
        return provider.read_profile(path)
