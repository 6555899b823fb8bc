"""vulkite: ONNX models on any GPU with a Vulkan driver, as a provider of ONNX Runtime.

Only create_session() and get_ep_device() need the onnxruntime module.
"""

from onnxruntime_ep_vulkite._devices import Device, DeviceList, Power, list_devices
from onnxruntime_ep_vulkite._library import (
    VulkiteError,
    get_ep_name,
    get_ep_names,
    get_library_path,
)
from onnxruntime_ep_vulkite._session import FallbackWarning, create_session, get_ep_device

__all__ = [
    "Device",
    "DeviceList",
    "FallbackWarning",
    "Power",
    "VulkiteError",
    "create_session",
    "get_ep_device",
    "get_ep_name",
    "get_ep_names",
    "get_library_path",
    "list_devices",
]
