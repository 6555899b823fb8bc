"""The CMake package, moved from where it was installed, with the C and C++ examples."""

import shutil
from pathlib import Path

import pytest

from tests.command import ONNXRUNTIME
from tests.packages.clean_room import (
    assert_classifies,
    assert_command_runs_on_vulkite,
    assert_has_notices,
    build_with_cmake,
)
from tools.layout import ROOT


@pytest.fixture
def tree(packages):
    """With ONNX Runtime beside the library."""
    copy = shutil.copytree(packages / "vulkite", Path.cwd() / "öpt/vulkite 1")
    (copy / "lib/libonnxruntime.so.1").symlink_to(ONNXRUNTIME)
    return copy


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_example_finds_the_package_and_classifies(tree, language):
    assert_classifies(build_with_cmake(f"examples/{language}", tree) / "classify")


def test_command_runs_a_model(tree):
    assert_command_runs_on_vulkite(tree / "bin/vulkite")


def test_no_file_names_the_checkout(packages):
    files = [path for path in (packages / "vulkite").rglob("*") if path.is_file()]
    assert [file.name for file in files if bytes(ROOT) + b"/" in file.read_bytes()] == []


def test_carries_the_licences(packages):
    documents = packages / "vulkite/share/doc/vulkite"
    assert (documents / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert_has_notices((documents / "THIRD-PARTY-NOTICES.txt").read_text())
