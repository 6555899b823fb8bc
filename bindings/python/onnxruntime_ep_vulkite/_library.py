"""The native library, and the functions of vulkite.h that this package calls."""

import ctypes
import functools
import sys
from ctypes import c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).absolute().parent
LIBRARY = FOLDER / ("bin/vulkite.dll" if sys.platform == "win32" else "lib/libvulkite.so")

# The result's type, then the parameters'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "library_path": (c_char_p,),
    "error_message": (c_char_p, c_void_p),
    "error_release": (None, c_void_p),
    "device_list_select": (c_void_p, c_char_p, c_int32, c_void_p),
    "device_list_release": (None, c_void_p),
    "device_list_count": (c_size_t, c_void_p),
    "device_list_get": (c_void_p, c_void_p, c_size_t),
    "device_list_skipped_count": (c_size_t, c_void_p),
    "device_list_skipped": (c_char_p, c_void_p, c_size_t),
    "device_open": (c_void_p, c_void_p),
    "device_id": (c_char_p, c_void_p),
    "device_name": (c_char_p, c_void_p),
    "device_driver": (c_char_p, c_void_p),
    "device_get_api": (c_int32, c_void_p),
    "device_get_kind": (c_int32, c_void_p),
    "device_memory_bytes": (c_uint64, c_void_p),
}


class VulkiteError(RuntimeError):
    """No device answers a request, or none opens. The message gives the causes."""


def get_library_path() -> str:
    """The file to pass to register_execution_provider_library()."""
    # On Windows, ONNX Runtime takes only a path that the code page can spell.
    return str(call("library_path") if sys.platform == "win32" else LIBRARY)


def get_ep_name() -> str:
    """The provider's name in ONNX Runtime."""
    return "VulkiteExecutionProvider"


def get_ep_names() -> list[str]:
    """The names of all providers in the library."""
    return [get_ep_name()]


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(LIBRARY))


def call(name: str, *arguments: object) -> Any:
    """Calls vulkite_<name>. Text comes back decoded."""
    result = ctypes.CFUNCTYPE(*SIGNATURES[name])((f"vulkite_{name}", library()))(*arguments)
    return result.decode(errors="replace") if isinstance(result, bytes) else result


def check(error: int | None) -> None:
    if error:
        message = call("error_message", error)
        call("error_release", error)
        raise VulkiteError(message)
