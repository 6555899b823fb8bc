"""The Vulkan engine imports an app's D3D12 buffer and fence. The app is sharing/sharing.cpp."""

import re

import pytest

from tests.packages.clean_room import furnish
from tests.windows.stand_ins import shared_handles as shared_handles
from tests.windows.wine import BUILD, VALIDATED

# The run did not start early, did signal, and negated 1 to 64 into the floats after the 128th.
PLAYED = " ".join(["false", "true", "128", *map(str, range(-1, -65, -1)), "193"])
INVALID, UNSUPPORTED = 1, 3


@pytest.fixture
def sharing(wine, app, monkeypatch):
    monkeypatch.chdir(app)
    furnish()
    (app / "sharing.exe").symlink_to(BUILD / "tests/sharing.exe")
    return lambda route, **options: wine.run(app / "sharing.exe", route, **options).stdout


def test_the_host_api_takes_each_type_of_handle(sharing, shared_handles):
    assert sharing("api", **shared_handles, **VALIDATED).splitlines() == ["true", *[PLAYED] * 3]


def test_onnxruntimes_importer_takes_a_buffer_and_a_fence(sharing, shared_handles):
    assert sharing("importer", **shared_handles).splitlines() == ["true", PLAYED]


def test_wrong_handles_are_named(sharing, shared_handles):
    elsewhere = "share it from the adapter whose LUID is 000000020000beef"
    expected = [
        f"{INVALID} the handle .* is not memory of this device.*{elsewhere}",
        f"{INVALID} the handle .* is not a timeline semaphore of this device.*{elsewhere}",
        f"{INVALID} the handle 32752 is not open in this process",
        f"{INVALID} the handle -1 is not open in this process",
        f"{UNSUPPORTED} .* cannot import memory from a shared D3D12 fence",
        f"{UNSUPPORTED} .* cannot import memory from a file descriptor",
        f"{INVALID} memory_type is not one that .*",
    ]
    for pattern, line in zip(
        expected, sharing("refusals", **shared_handles).splitlines(), strict=True
    ):
        assert re.fullmatch(pattern, line)


def test_a_driver_without_the_extensions_says_so(sharing):
    memory, fence, *_ = sharing("refusals").splitlines()
    assert memory.endswith("cannot import memory from a shared D3D12 resource")
    assert fence.endswith("cannot import a timeline semaphore from a shared D3D12 fence")
