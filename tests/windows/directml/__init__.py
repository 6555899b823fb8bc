"""What the tests of the DirectML route share."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from bench.builder import TYPES, random_inputs
from bench.networks import build_network
from tests.command import parse_model
from tests.harness import reference
from tests.windows.wine import BUILD, D3D12

PROGRAMS = BUILD / "tests"
DECOY = {"DirectML.dll": PROGRAMS / "directml_decoy.dll"}
MODELS = {
    "negate": "(float[n] x) => (float[n] y) { y = Neg(x) }",
    "echo": "(float[2] x) => (float[2] x, float[2] k, float[2] y)"
    "<float[2] k = {5, 6}> { y = Add(x, x) }",
    "expand": "(float[1] x, int64[1] size) => (float[?] y) { y = Expand(x, size) }",
}


def save_models():
    for name, graph in MODELS.items():
        onnx.save(parse_model(graph), f"{name}.onnx")


def save_mobilenet(name):
    """`name` is fp32 or fp16. Returns an input, and the CPU's outputs for it."""
    model = build_network("mobilenet_v2", TYPES[name], size=32)
    inputs = random_inputs(model)
    (image,) = inputs.values()
    onnx.save(model, f"{name}.onnx")
    np.save(f"{name}.npy", image)
    return image, reference(model, inputs)


def run_checks(wine, app, checks, **variables):
    """`checks` are the arguments of checks.cpp. Returns what the doubles noted."""
    save_models()
    program = shutil.copy(PROGRAMS / "directml_checks.exe", app)
    process = wine.run(Path(program), *checks, **variables)
    assert process.stdout.splitlines() == [f"{check}: passed" for check in checks], process.stdout
    return process.stderr


@pytest.fixture
def doubles(wine):
    """A Windows with DXCore, device factories and a DirectML.dll of its own."""
    files = {
        "dxcore.dll": PROGRAMS / "dxcore_double.dll",
        "d3d12.dll": PROGRAMS / "d3d12_double_606.dll",
        "vkd3d.dll": D3D12,
    }
    with wine.system_files(files | DECOY):
        yield
