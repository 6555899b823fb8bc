"""The real DirectML, on the one adapter that Wine's DXGI lists."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.command import save_model
from tests.command import scratch_folder as scratch_folder
from tests.harness import assert_close
from tests.packages.clean_room import build_with_dotnet
from tests.windows.command import vulkite as vulkite
from tests.windows.directml import DECOY, PROGRAMS, run_checks, save_mobilenet, save_models
from tests.windows.wine import OVERRIDES
from tools.install import install
from tools.layout import DEPS

ON_DIRECTML = ("--device", "directml")


def test_the_cpp_api(wine, app):
    checks = "tensors runs submits writes failures threads imports adoption refusals"
    run_checks(wine, app, [f"{check}=directml" for check in checks.split()])


def test_a_gpu_is_listed_once_and_there_is_no_npu(vulkite):
    listed = vulkite.report("devices")
    gpu, cpu = listed["devices"]
    assert (gpu["api"], cpu["api"], cpu["directml_id"]) == ("Vulkan", None, None)
    assert gpu["directml_id"].startswith("directml:")
    save_models()
    message = vulkite.refusal("bench", "negate.onnx", "--device", "npu")
    assert "there is no NPU" in message
    assert "only DXCore finds NPUs: dxcore.dll" in message


def test_a_gpu_that_vulkan_cannot_open_runs_through_directml(vulkite, wine):
    save_models()
    with wine.system_files({"vulkan-1.dll": PROGRAMS / "closed_devices.dll"}):
        report = vulkite.report("explain", "negate.onnx", REAL_LOADER="winevulkan.dll")
    assert (report["device"]["api"], report["claimed_nodes"]) == ("DirectML", 1)
    assert "Vulkan cannot open" in report["skipped"][0]


def test_mobilenet_agrees_with_the_cpu(vulkite):
    """That in fp16 runs on an NPU, in the tests with doubles."""
    _, expected = save_mobilenet("fp32")
    arguments = ("fp32.onnx", "--input", "fp32.npy", "--output-dir", "out", *ON_DIRECTML)
    report = vulkite.report("run", *arguments, "--strict")
    assert report["device"]["api"] == "DirectML"
    assert report["claimed_nodes"] > 50
    assert_close([np.load(file) for file in Path("out").iterdir()], expected)


def test_csharp_gets_the_right_directml_where_loading_by_name_does_not(
    wine, dotnet, packages, directml_folder
):
    app = build_with_dotnet("tests/windows/directml/csharp", packages, Path("äpp").absolute())
    native = app / "runtimes/win-x64/native"
    for name in ("onnxruntime.dll", "DirectML.dll"):
        (native / name).symlink_to(directml_folder / name)
    for name in ("by_name.dll", "by_name_program.exe"):
        shutil.copy(PROGRAMS / name, native)
    expected = {}
    for name in ("fp32", "fp16"):
        image, expected[name] = save_mobilenet(name)
        image.tofile(f"{name}.in")

    with wine.system_files(DECOY):
        # Windows searches the program's folder, which for C# is that of dotnet.exe.
        assert wine.run(native / "by_name_program.exe").stdout.strip() == "00000000"
        process = wine.run(dotnet, app / "App.dll")
    by_name, *runs = process.stdout.splitlines()
    assert by_name == "by name: 887A0004"
    assert process.stderr.count("the decoy was called") == 1
    for line, (name, (scores,)) in zip(runs, expected.items(), strict=True):
        assert line.startswith(f"{name}: DirectML, ")
        assert int(line.split()[-2]) > 50
        assert_close([np.fromfile(f"{name}.out", scores.dtype)[None]], [scores])


@pytest.mark.parametrize("element", ["float", "float16"])
def test_nodes_left_to_the_cpu_are_named(vulkite, element):
    save_model(f"({element}[2, 2] x) => ({element} y) {{ n = Neg(x) [odd] y = Det(n) }}")
    report = vulkite.report("explain", "model.onnx", *ON_DIRECTML)
    assert report["claimed_nodes"] == 1
    assert [(node["op_type"], node["name"]) for node in report["declined_nodes"]] == [
        ("Det", "odd")
    ]
    assert "Det 'odd'" in vulkite.refusal("explain", "model.onnx", *ON_DIRECTML, "--strict")


def test_a_strict_session_refuses_a_model_that_is_wholly_widened(vulkite):
    save_model("(float16[2, 2] x) => (float16 y) { y = Det(x) }")
    assert "is strict" in vulkite.refusal("explain", "model.onnx", *ON_DIRECTML, "--strict")


def test_a_missing_or_old_directml_is_named(vulkite, wine, app, directml_folder):
    save_models()
    arguments = ("bench", "negate.onnx", *ON_DIRECTML)
    (app / "DirectML.dll").unlink()
    with wine.system_files({"DirectML.dll": directml_folder / "DirectML.dll"}):
        assert "there is no DirectML.dll in" in vulkite.refusal(*arguments)
    shutil.copy(DECOY["DirectML.dll"], app / "DirectML.dll")
    message = vulkite.refusal(*arguments)
    assert "app\\DirectML.dll', version unknown, makes no device of feature level 5.0" in message
    assert "887A0004 (DXGI_ERROR_UNSUPPORTED" in message


def test_an_onnxruntime_without_directml_is_named_and_is_no_fault(vulkite):
    install(["windows-python"])
    plain = {"VULKITE_ONNXRUNTIME": DEPS / "windows-python/Lib/site-packages/onnxruntime/capi"}
    report = vulkite.report("doctor", **plain)
    assert "is not a build of ONNX Runtime with DirectML" in report["directml"]["refused"][0]
    assert [each.get("api") for each in report["devices"]] == ["Vulkan", None]
    assert not any("DirectML" in fault["problem"] for fault in report["faults"])


def test_without_dxgi_vulkan_is_still_listed(vulkite):
    listed = vulkite.report("devices", WINEDLLOVERRIDES=f"{OVERRIDES};dxgi=d")
    assert [each["api"] for each in listed["devices"]] == ["Vulkan", None]
    assert "neither DXCore nor DXGI lists adapters" in listed["skipped"][0]


def test_doctor_tells_why_each_agility_sdk_is_not_used(vulkite, app):
    for folder in (app / "D3D12", Path("given")):
        folder.mkdir()
    Path("given/D3D12Core.dll").write_text("not a library")
    shutil.copy(DECOY["DirectML.dll"], app / "D3D12/D3D12Core.dll")
    shutil.copy(PROGRAMS / "d3d12_double_614.dll", app / "D3D12Core.dll")
    text = vulkite("doctor", VULKITE_D3D12=Path("given").absolute()).stdout
    for part in (
        "given\\D3D12Core.dll' is not used",
        "D3D12\\D3D12Core.dll' is not used: it does not export D3D12SDKVersion",
        "stands in for Agility SDK 614",
        "does not export D3D12GetInterface",
        "is older than SDK 614",
    ):
        assert part in text
    assert re.search(r"DirectML +1\.15\.4\.\d+, .*app\\DirectML.dll", text)
    assert re.search(r"d3d12_runtime .*system32\\d3d12.dll", text)
