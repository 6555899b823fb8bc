"""The devices that answer a request. The library chooses and orders them."""

import contextlib
import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from onnxruntime_ep_vulkite._library import VulkiteError, call, check

Power = Literal["high-performance", "low"]  # in the order of vulkite_power_preference
Kind = Literal[
    "cpu", "discrete", "integrated", "other", "software", "npu"
]  # of vulkite_device_kind
DIRECTML = 2  # of vulkite_device_api


@dataclass(frozen=True)
class Device:
    id: str
    """The same in every process and after a reboot. It is also a request for this device."""
    name: str
    driver: str
    kind: Kind
    memory_bytes: int


@dataclass(frozen=True)
class DeviceList:
    devices: tuple[Device, ...]
    """Best first, and never empty."""
    skipped: tuple[str, ...]
    """A sentence for each device or driver that was left out, with the cause."""


def read_device(handle: int) -> Device:
    return Device(
        id=call("device_id", handle),
        name=call("device_name", handle),
        driver=call("device_driver", handle),
        kind=get_args(Kind)[call("device_get_kind", handle) - 1],
        memory_bytes=call("device_memory_bytes", handle),
    )


@contextlib.contextmanager
def selected(request: str, power: Power) -> Iterator[tuple[list[int], list[str]]]:
    """The devices' handles, and what was left out."""
    powers = get_args(Power)
    if power not in powers:
        raise ValueError(f"power is {power!r}; expected one of {powers}")
    found = ctypes.c_void_p()
    check(call("device_list_select", request.encode(), powers.index(power), ctypes.byref(found)))
    try:
        devices = range(call("device_list_count", found))
        skipped = range(call("device_list_skipped_count", found))
        yield (
            [call("device_list_get", found, index) for index in devices],
            [call("device_list_skipped", found, index) for index in skipped],
        )
    finally:
        call("device_list_release", found)


def list_devices(request: str = "auto", *, power: Power = "high-performance") -> DeviceList:
    """Lists the devices that answer `request`, or raises VulkiteError if none does.

    A request is "auto" (all, with the CPU last), "gpu", "npu", "cpu", a device's id, or a part of
    its name. With `power="low"`, integrated GPUs come before discrete ones.
    """
    with selected(request, power) as (handles, skipped):
        return DeviceList(tuple(map(read_device, handles)), tuple(skipped))


def open_first(request: str, power: Power) -> tuple[Device, str]:
    """The first device that the provider opens, and why any was passed over."""
    with selected(request, power) as (handles, skipped):
        for handle in handles:
            if call("device_get_api", handle) == DIRECTML:
                name = call("device_name", handle)
                skipped.append(f"'{name}' needs DirectML, which only the C API and command drive")
                continue
            try:
                check(call("device_open", handle))
                return read_device(handle), "; ".join(skipped)
            except VulkiteError as error:
                skipped.append(str(error))
        raise VulkiteError("; ".join(skipped))
