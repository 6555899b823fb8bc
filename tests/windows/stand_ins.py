"""Puts sharing/shared_handles.cpp in the place of vulkan-1.dll."""

import pytest

from tests.windows.wine import BUILD

STAND_IN = BUILD / "tests/shared_handles.dll"


@pytest.fixture
def shared_handles(wine):
    """Gives the variables that a program then needs."""
    with wine.system_files({"vulkan-1.dll": STAND_IN}):
        yield {"REAL_LOADER": "winevulkan.dll", "EXPORTER": "vulkan-1.dll"}
