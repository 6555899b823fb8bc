"""The wheel in Windows' Python with stock ONNX Runtime, and the NuGet package in Windows' .NET."""

import contextlib
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.command import NO_DRIVER
from tests.harness import assert_close, reference
from tests.models import small_classifier
from tests.packages.clean_room import assert_has_notices
from tests.packages.conftest import furnished_folder as furnished_folder
from tests.packages.test_nuget import CHECKS
from tests.packages.test_nuget import checks as checks
from tests.packages.test_wheel import PRELUDE, PROFILED_RUN, RAN_ON_VULKITE
from tests.windows.stand_ins import shared_handles as shared_handles
from tests.windows.wine import BUILD, OVERRIDES, VALIDATED
from tools.install import install
from tools.layout import DEPS


@pytest.fixture
def wheel(packages):
    (file,) = packages.glob("onnxruntime_ep_vulkite-*-py3-none-win_amd64.whl")
    return file


@pytest.fixture
def python(wine, wheel, tmp_path):
    install(["windows-python"])
    site = tmp_path / "sïte 包"
    with zipfile.ZipFile(wheel) as files:
        files.extractall(site)
    # NumPy needs more of the C runtime than Wine's has, and the module platform more of WMI.
    variables = {"PYTHONPATH": site, "WINEDLLOVERRIDES": f"{OVERRIDES};ucrtbase=n,b;wbemprox=d"}

    def run(code, *arguments, **options):
        Path("script.py").write_text(code)
        program = DEPS / "windows-python/python.exe"
        return wine.run(program, "script.py", *arguments, **variables, **options)

    return run


def test_stock_onnxruntime_registers_the_provider_and_agrees_with_the_cpu(python):
    model = small_classifier()
    onnx.save(model, "model.onnx")
    inputs = {"x0": np.random.default_rng(0).standard_normal((2, 3, 32, 32), np.float32)}
    np.savez("inputs.npz", **inputs)
    code = """
ort.register_execution_provider_library(vulkite.get_ep_name(), vulkite.get_library_path())
session = vulkite.create_session("model.onnx", strict=True)
np.save("y.npy", session.run(None, dict(np.load("inputs.npz")))[0])
"""
    assert python(PRELUDE + code + PROFILED_RUN, **VALIDATED).stdout == RAN_ON_VULKITE
    assert_close([np.load("y.npy")], reference(model, inputs))


def test_the_wheels_command_finds_pythons_onnxruntime_and_gives_its_status(python):
    code = "from onnxruntime_ep_vulkite._command import main; main()"
    arguments = ["run", "negation.onnx", "--input", "x.npy", "--output-dir", "out"]
    assert "1 of 1 nodes" in python(code, *arguments).stdout
    assert np.load("out/y.npy").tolist() == [1, -2, -3]
    assert "subcommand" in python(code, status=2).stderr


# GenAI needs a newer ONNX Runtime than the DirectML build that these run on.
@pytest.mark.parametrize("check", [check for check in CHECKS if not check.startswith("Chats")])
def test_binding(wine, dotnet, checks, directml_folder, lavapipe, request, check):
    library = checks.parent / "runtimes/win-x64/native/onnxruntime.dll"
    with contextlib.suppress(FileExistsError):
        library.symlink_to(directml_folder / library.name)
    variables = {"EXPECTED_DEVICE": lavapipe["name"]}
    if check.startswith("WithoutADriver"):
        variables |= NO_DRIVER
    if check.startswith("Imported"):
        variables |= request.getfixturevalue("shared_handles")
    process = wine.run(dotnet, checks.with_suffix(".dll"), check, **variables)
    assert process.stdout == f"{check} passed\n"


def test_each_package_carries_the_library_and_the_licences(packages, wheel):
    (nuget,) = packages.glob("Vulkite.*.nupkg")
    notices = "share/doc/vulkite/THIRD-PARTY-NOTICES.txt"
    in_wheel = zipfile.Path(wheel, "onnxruntime_ep_vulkite/")
    for library, licences in [
        (packages / "vulkite-windows/bin/vulkite.dll", packages / "vulkite-windows" / notices),
        (in_wheel / "bin/vulkite.dll", in_wheel / notices),
        (
            zipfile.Path(nuget, "runtimes/win-x64/native/vulkite.dll"),
            zipfile.Path(nuget, "windows/THIRD-PARTY-NOTICES.txt"),
        ),
    ]:
        assert library.read_bytes() == (BUILD / "bin/vulkite.dll").read_bytes()
        assert_has_notices(licences.read_text())
        assert "======== mingw-w64" in licences.read_text()
