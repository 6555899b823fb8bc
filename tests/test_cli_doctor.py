"""vulkite doctor, on a sound machine and on broken ones."""

import json
import shutil
from pathlib import Path

import onnxruntime
import pytest

from bench import provider
from tests.command import COMMAND, NO_DRIVER, ONNXRUNTIME, broken_loader, report, vulkite
from tests.command import scratch_folder as scratch_folder

OLD = provider.BUILD / "tests/old_onnxruntime/libonnxruntime.so.1"


def doctor(**options):
    """With a home that holds no library, so that paths are whole."""
    return report("doctor", **{"HOME": Path.cwd() / "home", **options})


def checks(result):
    return [device["check"] for device in result["devices"]]


def fault(result, words):
    (found,) = (each for each in result["faults"] if words in each["problem"])
    return found


@pytest.mark.smoke
def test_it_names_what_is_loaded_and_runs_the_engine_on_each_device():
    result = doctor(VULKITE_CACHE_DIR="cache")
    assert result["ok"]
    assert Path(result["vulkite"]["path"]).samefile(provider.LIBRARY)
    assert Path(result["onnxruntime"]["path"]).samefile(ONNXRUNTIME)
    assert result["onnxruntime"]["version"] == onnxruntime.__version__
    mapped = Path("/proc/self/maps").read_text()
    assert result["vulkan_drivers"]
    for library in result["vulkan_loader"], *result["vulkan_drivers"]:
        assert f" {library['path']}\n" in mapped
        assert library["version"].startswith("1.")

    listed = report("devices")["devices"]
    assert [each["id"] for each in result["devices"]] == [each["id"] for each in listed]
    assert checks(result) == ["passed"] * len(listed)
    files = list(Path("cache").iterdir())
    assert len(files) == result["pipeline_cache"]["pipelines"] >= 2
    assert sum(file.stat().st_size for file in files) == result["pipeline_cache"]["bytes"]


def test_without_onnxruntime_it_fails_and_still_describes_the_devices():
    Path("file").touch()
    broken = {"VULKITE_ONNXRUNTIME": OLD, "VULKITE_CACHE_DIR": "file/cache"}
    result = doctor(status=1, VULKITE_MASK="host_visible_memory", **broken)
    assert (result["ok"], result["onnxruntime"]) == (False, None)
    assert fault(result, f"{OLD}: it is version 1.17.3")["severity"] == "error"
    assert set(checks(result)) == {"not run"}
    assert result["devices"][0]["abilities"]["host_visible_memory"] is False
    assert result["environment"]["VULKITE_MASK"] == "host_visible_memory"
    assert "VULKITE_CACHE_DIR" in fault(result, "cannot write to 'file/cache'")["remedy"]

    printed = vulkite("doctor", status=1, HOME=Path.cwd(), **broken).stdout
    assert f"Device: {provider.device_name()}" in printed
    assert result["vulkan_drivers"][0]["path"] in printed
    for each in result["faults"]:
        assert f"{each['problem']}\nRemedy: {each['remedy']}" in printed


def as_only_driver(library):
    driver = {"library_path": str(library), "api_version": "1.3.0"}
    Path("driver.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    return dict.fromkeys(NO_DRIVER, "driver.json")


def test_a_driver_that_crashes_still_leaves_a_report():
    half_copied = Path("cut.so").resolve()
    half_copied.write_bytes(provider.LIBRARY.read_bytes()[:100_000])
    result = doctor(status=1, **as_only_driver(half_copied))
    assert [each["severity"] for each in result["faults"]] == ["error"]
    assert "driver again" in fault(result, "Bus error")["remedy"]
    assert (result["ok"], checks(result)) == (False, ["passed"])
    assert result["onnxruntime"]["version"] == onnxruntime.__version__


def test_a_driver_that_does_not_load_is_named_and_models_still_run():
    missing = Path.cwd() / 'a "b" é.so'
    result = doctor(**as_only_driver(missing))
    assert any(str(missing) in error for error in result["vulkan_loader"]["errors"])
    assert (result["ok"], checks(result), result["vulkan_drivers"]) == (True, ["passed"], [])
    assert "VK_DRIVER_FILES" in fault(result, "models run on the CPU")["remedy"]


def test_a_broken_loader_is_named():
    result = doctor(**broken_loader())
    assert (result["vulkan_loader"], checks(result)) == (None, ["passed"])
    assert "libvulkan1" in fault(result, "libvulkan.so.1: file too short")["remedy"]


def test_a_device_that_is_left_out_is_listed_with_the_cause():
    result = doctor(VULKITE_MASK="colour")
    assert provider.device_name() in [each["name"] for each in result["vulkan_devices"]]
    assert [each["id"] for each in result["devices"]] == ["cpu"]
    assert "VULKITE_MASK" in fault(result, "'colour'")["remedy"]


def test_it_lists_refused_files_and_shows_neither_home_nor_secrets():
    home = Path("someone").resolve()
    shutil.copytree(provider.LIBRARY.parent, home / "lib")
    shutil.copytree(COMMAND.parent, home / "bin")
    shutil.copy(OLD, home / "lib")
    (home / "lib/libonnxruntime.so").symlink_to(ONNXRUNTIME)
    secrets = dict.fromkeys(["VK_API_TOKEN", "VULKITE_KEY", "HF_TOKEN"], "hunter2")
    copy = {"command": home / "bin/vulkite", "VULKITE_ONNXRUNTIME": "", "HOME": home}
    result = doctor(VULKITE_CACHE_DIR=f"{home}2", **copy, **secrets, **NO_DRIVER)
    assert result["onnxruntime"]["path"] == "~/lib/libonnxruntime.so"
    (refused,) = result["onnxruntime"]["refused"]
    assert refused.startswith("~/lib/libonnxruntime.so.1: it is version 1.17.3")
    assert result["pipeline_cache"]["folder"] == f"{home}2"
    assert "hunter2" not in json.dumps(result)
    assert f"{home}/" not in json.dumps(result)
