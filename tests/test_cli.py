"""The vulkite command: devices, running, timing, and what it says when something is wrong."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from bench import provider
from bench.builder import random_inputs
from tests.command import (
    COMMAND,
    NO_DRIVER,
    ON_CPU,
    ONNXRUNTIME,
    TWO_INPUTS,
    broken_loader,
    refusal,
    refusal_of,
    report,
    run_arguments,
    save_identity,
    save_model,
    vulkite,
)
from tests.command import scratch_folder as scratch_folder
from tests.harness import assert_close, reference
from tests.models import small_classifier
from tests.stand_ins import with_closed_devices


@pytest.fixture
def relu():
    save_model("(float[batch, 3] x) => (float[batch, 3] y) { y = Relu(x) }")
    np.save("x.npy", np.float32([[-1, 2, 3]]))


def assert_relu_ran():
    assert np.load("out/y.npy").tolist() == [[0, 2, 3]]


def test_devices_are_the_providers_and_the_cpu_and_need_no_onnxruntime():
    devices = report("devices", VULKITE_ONNXRUNTIME="missing")["devices"]
    expected = [device.ep_metadata["id"] for device in provider.devices()]
    assert [device["id"] for device in devices] == [*expected, "cpu"]
    assert provider.device_name() in vulkite("devices").stdout


def test_devices_says_why_vulkan_has_none():
    listing = report("devices", **NO_DRIVER)
    assert [device["id"] for device in listing["devices"]] == ["cpu"]
    assert listing["skipped"][0] in vulkite("devices", **NO_DRIVER).stdout


@pytest.mark.smoke
def test_run_on_the_gpu_agrees_with_the_cpu(dtype):
    model = small_classifier(dtype)
    inputs = random_inputs(model, batch=2, size=17)
    onnx.save(model, "model.onnx")
    np.save("x.npy", inputs["x0"])
    result = report(*run_arguments("x0=x.npy"))
    assert result["device"]["name"] == provider.device_name()
    assert result["claimed_nodes"] > 0
    assert result["declined_nodes"] == []
    assert_close([np.load(result["outputs"][0]["file"])], reference(model, inputs))


@pytest.mark.usefixtures("relu")
def test_each_way_to_name_a_device():
    gpu = provider.device().ep_metadata["id"]
    part = provider.device_name()[1:].upper()
    for name, expected in [("auto", gpu), ("gpu", gpu), (gpu, gpu), (part, gpu), ("cpu", "cpu")]:
        assert report(*run_arguments(), "--device", name)["device"]["id"] == expected
        assert_relu_ran()
    assert "no NPU" in refusal(*run_arguments(), "--device", "npu")
    message = refusal(*run_arguments(), "--device", "tpu")
    assert "no device 'tpu'" in message
    assert gpu in message


@pytest.mark.usefixtures("relu")
def test_without_a_driver_gpu_fails_and_auto_says_that_it_uses_the_cpu():
    cause = report("devices", **NO_DRIVER)["skipped"][0]
    message = refusal(*run_arguments(), "--device", "gpu", **NO_DRIVER)
    assert f"no usable Vulkan GPU: {cause}" in message
    assert cause in refusal(*run_arguments(), "--strict", **NO_DRIVER)
    assert not Path("out").exists()
    warning = vulkite(*run_arguments(), **NO_DRIVER).stderr
    assert "using the CPU" in warning
    assert cause in warning
    assert_relu_ran()


@pytest.mark.usefixtures("relu")
def test_a_device_that_does_not_open_is_passed_over_only_by_auto():
    closed = with_closed_devices()
    cause = f"Vulkan cannot open '{provider.device_name()}'"
    for order in ["--device", "gpu"], ["--device", provider.device_name()], ["--strict"]:
        assert cause in refusal(*run_arguments(), *order, **closed)
    warning = vulkite(*run_arguments(), **closed).stderr
    assert "using the CPU" in warning
    assert cause in warning
    assert_relu_ran()
    (fault, *_) = (
        each for each in report("doctor", **closed)["faults"] if cause in each["problem"]
    )
    assert "driver" in fault["remedy"]


@pytest.mark.usefixtures("relu")
def test_without_a_working_loader_the_same_holds():
    broken = broken_loader()
    message = refusal(*run_arguments(), "--device", "gpu", **broken)
    assert "Vulkan loader" in message
    assert "file too short" in message
    process = vulkite(*run_arguments(), "--json", **broken)
    assert "using the CPU" in process.stderr
    assert json.loads(process.stdout)["skipped"][0] in process.stderr
    assert_relu_ran()


@pytest.mark.usefixtures("relu")
def test_low_power_takes_an_integrated_gpu_if_there_is_one():
    devices = report("devices")["devices"]
    expected = min(devices, key=lambda device: device["kind"] != "integrated")
    assert report(*run_arguments(), "--power", "low", "--strict")["device"] == expected


def test_a_run_that_fails_on_the_device_leaves_earlier_files_alone():
    save_model("(int64[1] x) => (float[1] y) <float[2] t = {1, 2}> { y = Gather(t, x) }")
    np.save("x.npy", np.int64([1]))
    vulkite(*run_arguments(), "--strict")
    np.save("x.npy", np.int64([2]))
    assert "the run failed" in refusal(*run_arguments(), "--strict")
    assert [np.load(file).tolist() for file in Path("out").iterdir()] == [[2]]


def test_nodes_left_to_the_cpu_are_reported():
    save_model("(float[2, 2] x) => (float y) { r = Relu(x) y = Det(r) }")
    np.save("x.npy", np.float32([[2, -1], [5, 3]]))
    result = report(*run_arguments())
    (node,) = result["declined_nodes"]
    assert (result["claimed_nodes"], node["op_type"]) == (1, "Det")
    assert np.load("out/y.npy") == pytest.approx(6)
    process = vulkite(*run_arguments())
    assert f"{provider.device_name()} [Vulkan" in process.stdout
    assert "1 of 2 nodes" in process.stdout
    assert f"runs on the CPU: {node['reason']}" in process.stderr
    assert node["reason"] in refusal(*run_arguments(), "--strict")


@pytest.mark.usefixtures("relu")
def test_provider_options_reach_the_engine_and_a_bad_one_never_falls_back():
    vulkite(*run_arguments(), "--provider-option", "profile_file=a=b.jsonl")
    assert provider.read_profile(Path("a=b.jsonl"))[0]["runs"] == 1
    assert "colour" in refusal(*run_arguments(), "--provider-option", "colour=red")


@pytest.mark.usefixtures("relu")
@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_missing_and_damaged_models_are_named(device):
    whole = Path("model.onnx").read_bytes()
    Path("folder").mkdir()
    for name, content in {"empty": b"", "cut": whole[:-9], "text": b"<html>404</html>"}.items():
        Path(name).write_bytes(content)
    for name in ["missing", "folder", "empty", "cut", "text"]:
        message = refusal("run", name, "--input", "x.npy", "--device", device)
        assert f"cannot load the model '{name}': " in message


def test_onnxruntimes_log_is_not_printed():
    save_model("(float[1] x) => (float[1] y) <float[1] unused = {1}> { y = Relu(x) }")
    np.save("x.npy", np.float32([1]))
    assert vulkite(*run_arguments(), *ON_CPU).stderr == ""


@pytest.mark.usefixtures("relu")
@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("z=x.npy", "no input 'z'; its inputs are [x]"),
        ("x=none.npy", "input 'x' from 'none.npy': No such file"),
        (".", "input 'x' from '.': Is a directory"),
        ("model.onnx", "not a .npy, JPEG or PNG file"),
    ],
)
def test_wrong_input_arguments_are_named(file, cause):
    assert cause in refusal_of(file)


@pytest.mark.usefixtures("relu")
@pytest.mark.parametrize(
    ("array", "found"),
    [
        (np.zeros((1, 3)), "float64 [1, 3]"),
        (np.zeros((1, 4), np.float32), "float32 [1, 4]"),
        (np.zeros(3, np.float32), "float32 [3]"),
    ],
)
def test_wrong_type_or_shape_gives_found_and_expected(array, found):
    np.save("x.npy", array)
    assert f"input 'x' is {found}; expected float32 [batch, 3]" in refusal_of("x.npy")


def test_several_inputs_go_by_name():
    save_model(TWO_INPUTS)
    np.save("a.npy", np.float32([[1, 2]]))
    np.save("k=v é.npy", np.float32([[10, 20]]))
    np.save("long.npy", np.float32([[1, 2, 3]]))
    assert "input 'b' is missing" in refusal_of("a=a.npy")
    assert "a name from [a, b]" in refusal_of("a.npy")
    assert "input 'a' is given twice" in refusal_of("a=a.npy", "--input", "a=a.npy")
    assert "the run failed" in refusal_of("a=a.npy", "--input", "b=long.npy")
    vulkite(*run_arguments("b=k=v é.npy"), "--input", "a=a.npy")
    assert np.load("out/y.npy").tolist() == [[11, 22]]


def test_values_that_are_not_numeric_tensors_are_named():
    np.save("x.npy", np.float32([1]))
    save_model("(float[1] x) => (seq(float[1]) y) { y = SequenceConstruct(x) }")
    assert "output 'y' is not a tensor" in refusal_of("x.npy")
    save_identity("string[1]")
    assert "input 'x' is not a tensor" in refusal("bench", "model.onnx", *ON_CPU)


@pytest.mark.usefixtures("relu")
def test_a_copy_finds_onnxruntime_beside_its_library_or_names_each_file_tried():
    home = Path("other place é").resolve()
    shutil.copytree(provider.LIBRARY.parent, home / "lib")
    shutil.copytree(COMMAND.parent, home / "bin")
    copy = {"command": home / "bin/vulkite", "VULKITE_ONNXRUNTIME": ""}
    (home / "lib/libonnxruntime.so.1").write_text("not a library")
    message = refusal(*run_arguments(), **copy)
    assert f"{home}/lib/libonnxruntime.so.1: file too short" in message
    assert "tried /usr/lib: " in message
    (home / "lib/libonnxruntime.so").symlink_to(ONNXRUNTIME)
    assert report(*run_arguments(), **copy)["claimed_nodes"] == 1
    assert_relu_ran()


@pytest.mark.usefixtures("relu")
@pytest.mark.parametrize(
    ("path", "cause"),
    [("libonnxruntime.so", "not a full path"), (provider.LIBRARY, "does not export OrtGetApiBase")],
    ids=["relative", "another library"],
)
def test_a_wrong_onnxruntime_is_named(path, cause):
    message = refusal(*run_arguments(), VULKITE_ONNXRUNTIME=str(path))
    assert f"tried {path}" in message
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "subcommand"),
        (["walk"], "walk"),
        (["run"], "model"),
        (["bench", "m", "--runs", "0"], "--runs"),
        (["run", "m", "--power", "medium"], "--power"),
        (["bench", "m", "--compare", "gpu"], "--compare"),
        (["bench", "m", "--trace", "t.json"], "requires --profile"),
        (["bench", "m", "--profile", "--trace", "folder/"], "a file's name"),
    ],
)
def test_usage_errors_exit_with_2(arguments, cause):
    assert cause in refusal(*arguments, status=2)
