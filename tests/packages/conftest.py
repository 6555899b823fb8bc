"""Makes the packages, once for all of pytest's workers, and copies them out of the checkout."""

import fcntl
import os
import shutil

import pytest

from tests.packages.clean_room import furnish
from tests.validation import run_child
from tools.layout import PACKAGES, ROOT


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) gives a folder that make(folder) has filled, in this worker or another."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder_made_by(name, make):
        folder, done = shared / name, shared / f"{name}.done"
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return folder_made_by


@pytest.fixture(scope="session")
def packages(once):
    def make(folder):
        run_child([ROOT / "dev", "package"])
        shutil.copytree(PACKAGES, folder, dirs_exist_ok=True)

    return once("moved päckages", make)


@pytest.fixture(autouse=True)
def furnished_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()
