"""Puts sharing/shared_handles.cpp in the place of vulkan-1.dll."""

import pytest

from tests.windows.wine import BUILD

STAND_IN = BUILD / "tests/shared_handles.dll"


@pytest.fixture
def shared_handles(wine):
    """Gives the variables that a program then needs."""
    # Wine's DXGI has another LUID for the device, and so would list it a second time.
    files = {"vulkan-1.dll": STAND_IN, "dxcore.dll": BUILD / "tests/dxcore_double.dll"}
    with wine.system_files(files):
        yield {
            "REAL_LOADER": "winevulkan.dll",
            "EXPORTER": "vulkan-1.dll",
            "DOUBLE_ADAPTERS": "graphics lavapipe",
        }
