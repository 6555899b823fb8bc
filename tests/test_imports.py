"""An app's own memory and semaphores. The cases are in cpp/imports.cpp."""

from pathlib import Path

import pytest

from bench import provider
from tests.command import save_model
from tests.command import scratch_folder as scratch_folder
from tests.validation import run_child


def with_shared_semaphores():
    """Variables that give a software device what it lacks. A GPU runs as it is."""
    if provider.device().ep_metadata["kind"] != "software":
        return {}
    maps = Path("/proc/self/maps").read_text().splitlines()
    loader = next(line for line in maps if "/libvulkan.so" in line).split(maxsplit=5)[5]
    stand_in = provider.BUILD / "tests/shared_semaphores/libvulkan.so.1"
    Path("stand_in.so").symlink_to(stand_in)  # LD_PRELOAD splits at spaces
    return {"REAL_LOADER": loader, "LD_PRELOAD": "./stand_in.so"}


@pytest.mark.smoke
@pytest.mark.parametrize("route", ["HostApi", "Importer"])
def test_an_app_shares_its_memory_and_a_semaphore(route):
    save_model("(float[n] x) => (float[n] y) { y = Neg(x) }")
    process = run_child(
        [provider.BUILD / "tests/cpp_imports", f"--gtest_filter={route}.*"],
        environment=with_shared_semaphores() | {"MALLOC_PERTURB_": 165},
    )
    assert f"[       OK ] {route}." in process.stdout
