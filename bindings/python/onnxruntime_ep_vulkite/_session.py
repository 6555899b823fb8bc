"""Ordinary sessions of ONNX Runtime on a chosen device."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING

from onnxruntime_ep_vulkite._devices import Device, Power, open_first
from onnxruntime_ep_vulkite._library import VulkiteError, get_ep_name, get_library_path

# Imported late: a user of GenAI or of the command need not have it, nor wait for it.
if TYPE_CHECKING:
    import onnxruntime

REGISTERING = threading.Lock()


class FallbackWarning(UserWarning):
    """A device or driver was passed over. The message gives the causes."""


def get_ep_device(device: Device) -> onnxruntime.OrtEpDevice:
    """ONNX Runtime's object for a GPU. Registers the library, unless the app has done so."""
    import onnxruntime

    def listed() -> list[onnxruntime.OrtEpDevice]:
        return [each for each in onnxruntime.get_ep_devices() if each.ep_name == get_ep_name()]

    if device.kind == "cpu":
        raise ValueError("device is the CPU; expected a GPU")
    with REGISTERING:
        if not listed():
            onnxruntime.register_execution_provider_library(get_ep_name(), get_library_path())
    for each in listed():
        if each.ep_metadata["id"] == device.id:
            return each
    raise VulkiteError(f"ONNX Runtime does not list the device '{device.name}'")


def create_session(
    model: str | os.PathLike[str] | bytes,
    device: str = "auto",
    *,
    power: Power = "high-performance",
    strict: bool = False,
    options: onnxruntime.SessionOptions | None = None,
    provider_options: Mapping[str, str] | None = None,
) -> onnxruntime.InferenceSession:
    """Opens a model on the first device of `list_devices(device, power=power)` that opens.

    Only "auto" may take the CPU unasked, and it then warns with a FallbackWarning. ONNX Runtime
    logs a warning if the GPU leaves nodes to the CPU. With `strict`, both are errors.

    The provider is added to `options`, so each session needs its own.
    """
    import onnxruntime

    options = options or onnxruntime.SessionOptions()
    if options.has_providers():
        raise ValueError("options has a provider already; each session needs its own options")
    chosen, causes = open_first(device, power)
    if causes and strict and chosen.kind == "cpu":
        raise VulkiteError(f"the session is strict, and there is no usable Vulkan GPU: {causes}")
    if causes:
        warnings.warn(f"vulkite is using {chosen.name}: {causes}", FallbackWarning, stacklevel=2)
    if chosen.kind == "cpu":
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    if strict:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices([get_ep_device(chosen)], dict(provider_options or {}))
    # Left on, Python's wrapper answers a provider's error by trying again on the CPU.
    return onnxruntime.InferenceSession(model, options, enable_fallback=False)
