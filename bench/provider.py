"""vulkite as a user of stock ONNX Runtime sees it: sessions, device tensors and profiles."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import DTypeLike, NDArray

NAME = "VulkiteExecutionProvider"
ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("VULKITE_BUILD_DIR", ROOT / "build")).resolve()
LIBRARY = BUILD / "lib" / "libvulkite.so"

MEMORY_SLACK_BYTES = 64_000_000

# One line of `profile_file`.
Plan = dict[str, Any]


@functools.cache
def devices() -> list[ort.OrtEpDevice]:
    """Registers the library on the first call."""
    ort.register_execution_provider_library(NAME, str(LIBRARY))
    return [device for device in ort.get_ep_devices() if device.ep_name == NAME]


def device() -> ort.OrtEpDevice:
    if not devices():
        raise RuntimeError("vulkite lists no device; VULKITE_ALLOW_SOFTWARE=1 admits lavapipe")
    return devices()[0]


def device_name() -> str:
    return str(device().ep_metadata["name"])


def open_session(
    model: bytes | Path,
    options: Mapping[str, object] | None = None,
    *,
    cpu_fallback: bool = False,
    settings: ort.SessionOptions | None = None,
) -> ort.InferenceSession:
    """Fails unless vulkite takes every node, or `cpu_fallback` is set."""
    settings = settings or ort.SessionOptions()
    if not cpu_fallback:
        settings.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    texts = {key: str(value) for key, value in (options or {}).items()}
    settings.add_provider_for_devices([device()], texts)
    # Left on, Python's wrapper answers a provider's error by trying again on the CPU.
    return ort.InferenceSession(model, settings, enable_fallback=False)


def memory_place() -> tuple[str, int, int]:
    memory = device().memory_info(ort.OrtDeviceMemoryType.DEFAULT)
    return "gpu", memory.device_id, memory.device_vendor_id


def allocate(shape: Sequence[int], dtype: DTypeLike) -> ort.OrtValue:
    return ort.OrtValue.ortvalue_from_shape_and_type(shape, np.dtype(dtype), *memory_place())


def upload(array: NDArray[Any]) -> ort.OrtValue:
    return ort.OrtValue.ortvalue_from_numpy(array, *memory_place())


def download(value: ort.OrtValue) -> NDArray[Any]:
    return np.array(value.numpy())


def bind(
    session: ort.InferenceSession,
    inputs: Mapping[str, ort.OrtValue],
    outputs: Sequence[ort.OrtValue],
) -> ort.IOBinding:
    binding = session.io_binding()
    for name, value in inputs.items():
        binding.bind_ortvalue_input(name, value)
    for output, value in zip(session.get_outputs(), outputs, strict=True):
        binding.bind_ortvalue_output(output.name, value)
    return binding


def read_profile(path: Path) -> list[Plan]:
    """Complete once the session that writes it is closed."""
    return [json.loads(line) for line in path.read_text().splitlines()]


def memory_bound_bytes(plan: Plan) -> int:
    """What a process that runs only this plan may hold on the device."""
    return int(plan["weights_bytes"] + 2 * plan["peak_live_bytes"] + MEMORY_SLACK_BYTES)
