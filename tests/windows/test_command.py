"""vulkite.exe and the Vulkan engine, on the ONNX Runtime that is built for DirectML."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from tests.command import ON_CPU, parse_model, run_arguments, save_identity, save_model
from tests.harness import assert_close, reference
from tests.models import small_classifier
from tests.windows.command import vulkite as vulkite
from tests.windows.wine import BUILD, VALIDATED, windows_path

NEGATION = "(float[3] x) => (float[3] y) { y = Neg(x) }"


@pytest.fixture
def on_vulkan(lavapipe):
    return "--device", lavapipe["id"]


def test_a_network_agrees_with_the_cpu_under_names_of_any_script(vulkite, on_vulkan, dtype):
    model = small_classifier(dtype)
    folder = Path("földer 模型 🙂")
    folder.mkdir()
    onnx.save(
        small_classifier(dtype), folder / "m.onnx", save_as_external_data=True, location="wëights"
    )
    x = np.random.default_rng(0).standard_normal((1, 3, 32, 32)).astype(dtype)
    np.save(folder / "x.npy", x)

    arguments = [folder / "m.onnx", "--input", folder / "x.npy", "--output-dir", folder / "öut"]
    cache = Path.cwd() / folder / "cäche"
    process = vulkite(
        "run", *arguments, "--strict", *on_vulkan, VULKITE_CACHE_DIR=cache, **VALIDATED
    )

    assert "[Vulkan, software]" in process.stdout
    assert str(folder) in process.stdout
    (output,) = (folder / "öut").iterdir()
    assert_close([np.load(output)], reference(model, {"x0": x}))
    assert list(cache.glob("*.vulkite-pipeline"))


def test_what_needs_a_newer_onnxruntime_is_left_to_the_cpu_with_the_reason(vulkite, on_vulkan):
    save_model("""(float[3] x) => (float[3] y) {
        sum = ReduceSum<keepdims = 0>(x)
        positive = Cast<to = 9>(sum)
        z = If(positive) <then_branch = a () => (float[3] t) { t = Neg(x) },
                          else_branch = b () => (float[3] e) { e = Abs(x) }>
        y = Relu(z)
    }""")
    np.save("x.npy", np.float32([-1, 2, 3]))
    process = vulkite(*run_arguments(), *on_vulkan)
    assert "running 3 of 6 nodes" in process.stdout
    assert "control flow needs ONNX Runtime 1.25 or later" in process.stderr
    assert np.load("out/y.npy").tolist() == [1, 0, 0]


def test_bench_reports_memory_and_replaces_its_trace(vulkite, on_vulkan):
    save_model(NEGATION)
    Path("träce.json").write_text("old")
    options = ["--runs", "3", "--profile", "--trace", "träce.json"]
    report = vulkite.report("bench", "model.onnx", *options, *on_vulkan)
    assert report["host_peak_bytes"] > 10_000_000
    assert any(event["cat"] == "Node" for event in json.loads(Path("träce.json").read_text()))
    assert not list(Path().glob(".vulkite-*"))


def test_outputs_get_names_that_windows_allows(vulkite):
    names = {"scores:0": "scores%3A0", 'a*?"<>|': "a%2A%3F%22%3C%3E%7C", "nul": "%6Eul"}
    names |= {"COM1.x": "%43OM1.x", "common": "common"}
    nodes = [onnx.helper.make_node("Neg", ["x"], [name]) for name in names]
    x, *outputs = (onnx.helper.make_tensor_value_info(name, 1, [3]) for name in ["x", *names])
    model = parse_model(NEGATION)
    model.graph.CopyFrom(onnx.helper.make_graph(nodes, "graph", [x], outputs))
    onnx.save(model, "model.onnx")
    np.save("x.npy", np.float32([-1, 2, 3]))
    Path("out").mkdir()
    Path("out/common.npy").write_text("old")
    vulkite(*run_arguments(), *ON_CPU)
    written = {file.stem: np.load(file).tolist() for file in Path("out").iterdir()}
    assert written == {stem: [1, -2, -3] for stem in names.values()}


@pytest.mark.parametrize("name", ["phöto.jpg", "phöto.png"])
def test_images_are_decoded_and_a_damaged_one_is_an_error(vulkite, name):
    save_identity("uint8[40, 56, 3]")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8)).save(name)
    vulkite(*run_arguments(name), *ON_CPU)
    np.testing.assert_array_equal(np.load("out/y.npy"), Image.open(name))

    Path(name).write_bytes(Path(name).read_bytes()[:1000])
    message = vulkite.refusal(*run_arguments(name), *ON_CPU)
    assert name in message
    assert "cannot decode" in message


def test_no_library_comes_from_the_working_directory_or_the_path(vulkite, wine, app):
    save_model(NEGATION)
    np.save("x.npy", np.float32([-1, 2, 3]))
    (app / "onnxruntime.dll").rename("onnxruntime.dll")
    shutil.copy(wine.system32 / "vulkan-1.dll", ".")
    with wine.system_files({"onnxruntime.dll": Path.cwd() / "onnxruntime.dll"}):
        message = vulkite.refusal(*run_arguments(), *ON_CPU, WINEPATH=Path.cwd())
    assert message.splitlines()[1:] == [f"  tried {windows_path(app)}: it has no onnxruntime.dll"]

    with wine.system_files({"vulkan-1.dll": None}):
        report = vulkite.report("devices", WINEPATH=Path.cwd())
    assert "the Vulkan loader is not installed (vulkan-1.dll: " in report["skipped"][0]


def test_onnxruntime_loads_by_a_path_that_starts_with_two_backslashes(vulkite, app):
    """As one on a network share does, from which Wine 8 itself cannot load a DLL."""
    save_model(NEGATION)
    np.save("x.npy", np.float32([-1, 2, 3]))
    vulkite(*run_arguments(), *ON_CPU, VULKITE_ONNXRUNTIME=rf"\\?\{windows_path(app)}")
    assert np.load("out/y.npy").tolist() == [1, -2, -3]


def test_the_variable_names_onnxruntime_and_a_wrong_file_is_explained(vulkite, app):
    save_model(NEGATION)
    np.save("x.npy", np.float32([-1, 2, 3]))
    folder = Path.cwd() / "rüntime 库"
    folder.mkdir()
    (app / "onnxruntime.dll").rename(folder / "onnxruntime.dll")
    vulkite(*run_arguments(), *ON_CPU, VULKITE_ONNXRUNTIME=windows_path(folder).replace("\\", "/"))
    assert np.load("out/y.npy").tolist() == [1, -2, -3]

    Path("damaged.dll").write_text("not a library")
    for file, reason in [
        (Path.cwd() / "damaged.dll", "it is not a DLL for this processor"),
        (app / "vulkite.dll", "does not export OrtGetApiBase"),
        ("\\onnxruntime.dll", "it is not a full path"),
    ]:
        assert reason in vulkite.refusal(*run_arguments(), *ON_CPU, VULKITE_ONNXRUNTIME=file)


def test_doctor_checks_the_engine_and_hides_the_users_name(vulkite, app, on_vulkan):
    report = vulkite.report("doctor")
    assert report["ok"]
    assert report["system"].startswith("Windows 10.0.")
    assert report["onnxruntime"]["path"] == windows_path(app / "onnxruntime.dll")
    assert report["pipeline_cache"]["folder"] == r"~\AppData\Local\vulkite"
    assert {device["id"]: device["check"] for device in report["devices"]}[on_vulkan[1]] == "passed"


def test_doctor_outlives_a_driver_that_crashes(vulkite, wine):
    with wine.system_files({"vulkan-1.dll": BUILD / "tests/crashing_driver.dll"}):
        report = vulkite.report("doctor", status=1)
    assert report["skipped"] == [
        "the process ends early (exception C0000005), but only with Vulkan's drivers"
    ]
    assert report["devices"][-1]["check"] == "passed"
