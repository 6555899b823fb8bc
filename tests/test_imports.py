"""An app's own memory and semaphores. The cases are in cpp/imports.cpp."""

import pytest

from bench import provider
from tests.command import save_model
from tests.command import scratch_folder as scratch_folder
from tests.stand_ins import with_shared_semaphores
from tests.validation import run_child


@pytest.mark.smoke
@pytest.mark.parametrize("route", ["HostApi", "Importer"])
def test_an_app_shares_its_memory_and_a_semaphore(route):
    save_model("(float[n] x) => (float[n] y) { y = Neg(x) }")
    process = run_child(
        [provider.BUILD / "tests/cpp_imports", f"--gtest_filter={route}.*"],
        environment=with_shared_semaphores()
        | {"MALLOC_PERTURB_": 165, "LIBVULKITE": provider.LIBRARY},
    )
    assert f"[       OK ] {route}." in process.stdout
