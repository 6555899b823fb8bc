"""Runs the vulkite command on small models, in the current folder."""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from bench.provider import BUILD
from tests.validation import run_child

COMMAND = BUILD / "bin" / "vulkite"
ONNXRUNTIME = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*"))
NO_DRIVER = {"VK_DRIVER_FILES": "no-driver.json", "VK_ICD_FILENAMES": "no-driver.json"}
ON_CPU = ("--device", "cpu")
TWO_INPUTS = "(float[batch, length] a, float[batch, ?] b) => (float[?, ?] y) { y = Add(a, b) }"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Applies to every test of a module that imports it."""
    monkeypatch.chdir(tmp_path)


def broken_loader():
    """An environment in which the Vulkan loader's name leads to a damaged file."""
    Path("libvulkan.so.1").write_text("not a library")
    return {"LD_LIBRARY_PATH": f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


def parse_model(graph):
    """`graph` is in ONNX's text syntax, without its name."""
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> graph {graph}')


def save_model(graph):
    onnx.save(parse_model(graph), "model.onnx")


def save_identity(declaration):
    save_model(f"({declaration} x) => ({declaration} y) {{ y = Identity(x) }}")


def vulkite(*arguments, status=0, command=COMMAND, **environment):
    return run_child([command, *arguments], status=status, environment=environment)


def report(*arguments, **options):
    return json.loads(vulkite(*arguments, "--json", **options).stdout)


def refusal(*arguments, status=1, **options):
    process = vulkite(*arguments, status=status, **options)
    assert process.stdout == ""
    return process.stderr


def run_arguments(file="x.npy"):
    return "run", "model.onnx", "--input", file, "--output-dir", "out"


def output_for(file, *options):
    """The output `y` of the saved model on the CPU, for tests of how files are read."""
    vulkite(*run_arguments(file), *ON_CPU, *options)
    return np.load("out/y.npy")


def refusal_of(file, *options, status=1):
    message = refusal(*run_arguments(file), *ON_CPU, *options, status=status)
    assert not Path("out").exists()
    return message
