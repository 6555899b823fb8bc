"""What Wine lacks, from doubles round the real device. directml/doubles.h explains the names."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.command import scratch_folder as scratch_folder
from tests.harness import assert_close
from tests.windows.command import Command
from tests.windows.command import vulkite as vulkite
from tests.windows.directml import PROGRAMS, run_checks, save_mobilenet, save_models
from tests.windows.directml import doubles as doubles
from tests.windows.stand_ins import shared_handles as shared_handles
from tests.windows.wine import windows_path

pytestmark = pytest.mark.usefixtures("doubles")

NPU = "npu generic heaps"


def put_sdk(folder, version):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(PROGRAMS / f"d3d12_double_{version}.dll", folder / "D3D12Core.dll")
    return windows_path(folder / "D3D12Core.dll")


def on_directml(report):
    return {each["name"]: each for each in report["devices"] if each.get("api") == "DirectML"}


def problems(report):
    return "\n".join(fault["problem"] for fault in report["faults"])


def test_adapters_are_listed_by_kind_whatever_their_order(vulkite):
    kinds = {
        "card graphics generic core": "discrete",
        "headless gpu core": "discrete",
        "chip graphics integrated": "integrated",
        "board accelerator generic": "other",
        "new npu generic": "npu",
        "untyped generic core": "npu",
        "old core": "npu",
    }
    names = [*kinds, "foreign npu", "warp graphics software"]
    first, second = (
        vulkite.report("devices", DOUBLE_ADAPTERS=",".join(order), VULKITE_ALLOW_SOFTWARE="")
        for order in (names, names[::-1])
    )
    assert first == second
    *devices, cpu = first["devices"]
    assert {each["name"]: each["kind"] for each in devices} == kinds
    assert [each["kind"] for each in devices] == list(kinds.values())
    assert {each["driver"] for each in devices} == {"D3D12 32.0.100.3000"}
    assert len({each["id"] for each in devices}) == len(devices)
    assert cpu["kind"] == "cpu"
    assert "'foreign npu' has no D3D12 driver" in first["skipped"]


def test_the_luid_tells_which_adapter_is_vulkans(vulkite, shared_handles):
    variables = shared_handles | {"DOUBLE_ADAPTERS": "graphics,graphics lavapipe"}
    other, merged, _ = vulkite.report("devices", **variables)["devices"]
    assert (other["name"], other["api"], merged["api"]) == ("graphics", "DirectML", "Vulkan")
    assert merged["directml_id"] not in (None, other["id"])


def test_dxgi_stands_in_for_a_dxcore_that_fails(vulkite):
    listed = vulkite.report("devices")
    assert listed["devices"][0]["directml_id"]
    assert "DXCore does not start: 80004005" in listed["skipped"][0]


def test_auto_passes_from_a_gpu_that_does_not_open_to_the_npu(vulkite):
    save_models()
    variables = {"DOUBLE_ADAPTERS": f"{NPU},graphics broken-graphics", "VULKITE_ALLOW_SOFTWARE": ""}
    report = vulkite.report("explain", "negate.onnx", **variables)
    assert (report["device"]["kind"], report["claimed_nodes"]) == ("npu", 1)
    assert "DirectML cannot open 'graphics broken-graphics'" in report["skipped"][-1]


def test_no_npu_is_said(vulkite):
    save_models()
    message = vulkite.refusal("bench", "negate.onnx", "--device", "npu", DOUBLE_ADAPTERS="graphics")
    assert "there is no NPU that DirectML can drive: Windows lists none" in message


def test_an_npu_classifies_and_is_timed(vulkite):
    _, expected = save_mobilenet("fp16")
    arguments = ("fp16.onnx", "--input", "fp16.npy", "--device", "npu", "--strict")
    adapters = {"DOUBLE_ADAPTERS": f"graphics,{NPU}"}
    process = vulkite("run", *arguments, "--output-dir", "out", "--top", "3", **adapters)
    (scores,) = (np.load(file) for file in Path("out").iterdir())
    assert_close([scores], expected)
    assert process.stdout.splitlines()[0].endswith(f"class {scores.argmax()}")
    assert f"Device: {NPU} [DirectML, npu]" in process.stdout
    assert "decoy" not in process.stderr

    save_models()
    options = ("--device", "npu", "--compare", "cpu", "--profile", "--dim", "n=9")
    report = vulkite.report("bench", "negate.onnx", *options, **adapters)
    assert (report["runs"], report["claimed_nodes"], report["device_bytes"]) == (100, 1, 123456)
    assert report["on_device_ms"]["median"] > 0
    assert report["errors"][0]["max_absolute"] == 0
    assert {row["place"] for row in report["profile"]["nodes"]} == {"device"}


def test_levels_and_heaps_follow_the_queries(vulkite):
    # The feature level, whether it has custom heaps, and whether uploads use them.
    expected = {
        "graphics": ("11_", True, True),
        "graphics own-memory": ("11_", True, False),
        "npu generic core heaps": ("1_0_GENERIC", True, True),
        "generic broken-generic core no-heaps": ("1_0_CORE", False, False),
        "core": ("1_0_CORE", False, False),
    }
    report = vulkite.report("doctor", DOUBLE_ADAPTERS=",".join([*expected, "core broken-core"]))
    devices = on_directml(report)
    for name, (level, has_heaps, is_direct) in expected.items():
        abilities = devices[name]["abilities"]
        assert devices[name]["check"] == "passed", name
        assert abilities["d3d12_feature_level"].startswith(level), name
        assert (abilities["custom_heaps"], abilities["direct_uploads"]) == (has_heaps, is_direct)
        assert float(abilities["directml_feature_level"]) >= 5
    assert devices["core broken-core"]["check"] == "failed"
    assert "D3D12 cannot make a device: 887A0004" in problems(report)
    assert report["directml"]["version"].startswith("1.15.")
    assert (report["d3d12_adapters_from"], report["agility_sdk"]) == ("DXCore", None)
    assert devices["core"]["d3d12_sdk_version"] == 606
    assert problems(report).count("is older than SDK 614") == 1


def test_uploads_are_direct_or_staged_and_failures_are_named(wine, app):
    direct, staged = ["a graphics", "b generic heaps"], ["c graphics own-memory", "d core"]
    checks = [f"tensors=directml:{name}" for name in direct + staged]
    checks += [f"{check}=directml:d core" for check in ("runs", "writes", "memory", "removal")]
    checks += ["removal=directml:a graphics", "unplugging=directml:d core", "sdk=directml:e core"]
    put_sdk(Path("sdk").absolute(), 614)
    notes = run_checks(wine, app, checks, DOUBLE_ADAPTERS=",".join([*direct, *staged, "e core"]))
    assert {line for line in notes.splitlines() if " heap on " in line} == {
        *(f"double: custom heap on {name}" for name in direct),
        *(f"double: upload heap on {name}" for name in staged),
    }


def test_the_agility_sdk_is_sought_in_order(wine, app, tmp_path):
    """The program is in another folder than the library, as with a plug-in."""
    program = tmp_path / "host"
    program.mkdir()
    (app / "vulkite.exe").rename(program / "vulkite.exe")
    vulkite = Command(wine, program / "vulkite.exe")
    given = tmp_path / "gïven"
    folders = [given, app / "D3D12", program / "D3D12", app, program]
    versions = [614, 613, 614, 613, 614]
    files = list(map(put_sdk, folders, versions))
    variables = {"DOUBLE_ADAPTERS": NPU, "WINEPATH": app, "VULKITE_D3D12": given}
    for folder, version, file in zip(folders, versions, files, strict=True):
        report = vulkite.report("doctor", **variables)
        device = on_directml(report)[NPU]
        assert report["agility_sdk"] == {"path": file, "version": str(version)}
        assert (device["d3d12_sdk_version"], device["check"]) == (version, "passed")
        assert device["d3d12_runtime"].upper().endswith("D3D12CORE.DLL")
        assert ("older than SDK 614" in problems(report)) == (version < 614)
        assert ("D3D12Core.dll' is not used" in problems(report)) == (folder != given)
        (folder / "D3D12Core.dll").unlink()


@pytest.mark.parametrize(
    ("step", "code", "meaning"),
    [
        ("CONFIGURATION", "80004002", "this Windows has no device factories"),
        ("FACTORY", "887E0003", "this Windows cannot load that D3D12Core.dll"),
        ("FACTORY_DEVICE", "887A0036", "the process has a device of another runtime"),
    ],
)
def test_the_system_runtime_stands_in(vulkite, app, step, code, meaning):
    put_sdk(app / "D3D12", 614)
    save_models()
    np.save("x.npy", np.float32([1, -2]))
    arguments = ("negate.onnx", "--input", "x.npy", "--output-dir", "out", "--device", "npu")
    process = vulkite("run", *arguments, DOUBLE_ADAPTERS=NPU, **{f"DOUBLE_{step}_FAILS": code})
    assert np.load("out/y.npy").tolist() == [-1, 2]
    assert "[DirectML, npu], running 1 of 1 nodes" in process.stdout
    for text in ("the system's D3D12 runtime stands in for Agility SDK 614", code, meaning):
        assert text in process.stderr
    assert ("factory flags 3" in process.stderr) == (step == "FACTORY_DEVICE")
