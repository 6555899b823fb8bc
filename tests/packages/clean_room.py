"""A folder outside the checkout, and processes that inherit only what the Vulkan driver needs."""

import os
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from bench import provider
from tests.command import parse_model
from tests.validation import run_child
from tools import toolchains
from tools.layout import ROOT

DRIVER_VARIABLES = ("VK_", "LD_LIBRARY_PATH", "VULKITE_ALLOW_SOFTWARE", "ORT_DISABLE_TELEMETRY")
LINKED_IN = [
    *("fmt", "nlohmann_json", "vulkan-memory-allocator", "xxhash", "cli11"),
    *("libjpeg-turbo", "libpng", "zlib"),
]

# Its classes are the three colours.
CLASSIFIER = """(float[n, 3, 224, 224] image) => (float[n, 3] scores) {
    means = GlobalAveragePool(image)
    flat = Flatten(means)
    scores = Softmax(flat)
}"""
NEGATION = "(float[n] x) => (float[n] y) { y = Neg(x) }"
PARTLY_DECLINED = "(float[n, 2] x) => (float y) { r = Relu(x) y = Det(r) }"


def inherited(*prefixes):
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


def run_clean(*command, environment=None, **options):
    """The working directory is also the home folder."""
    variables = inherited(*DRIVER_VARIABLES) | {"HOME": Path.cwd(), "PATH": "/usr/bin:/bin"}
    settings = [f"{name}={value}" for name, value in (variables | (environment or {})).items()]
    return run_child(["env", "-i", *settings, *command], **options)


def run_offline(*command, environment):
    """Any request over HTTP comes to a socket of ours instead, and fails the test."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        proxies = {"http_proxy": address, "https_proxy": address}
        process = run_clean(*command, environment=environment | proxies)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    return process


def furnish():
    """Writes the models and their inputs to the working directory."""
    models = {"classifier": CLASSIFIER, "negation": NEGATION, "declined": PARTLY_DECLINED}
    for name, graph in models.items():
        onnx.save(parse_model(graph), f"{name}.onnx")
    np.save("x.npy", np.float32([-1, 2, 3]))
    Image.new("RGB", (300, 200), (20, 230, 40)).save("green.png")
    Image.new("RGB", (200, 300), (20, 40, 230)).save("blue.jpg")


def assert_classifies(*program, **options):
    for image, colour in [("green.png", 1), ("blue.jpg", 2)]:
        process = run_clean(*program, "classifier.onnx", image, **options)
        assert process.stdout == f"class {colour} on {provider.device_name()}\n"


def assert_command_runs_on_vulkite(command, **options):
    arguments = ["run", "negation.onnx", "--input", "x.npy", "--output-dir", "out"]
    process = run_clean(command, *arguments, **options)
    assert provider.device_name() in process.stdout
    assert "1 of 1 nodes" in process.stdout
    assert np.load("out/y.npy").tolist() == [1, -2, -3]


def assert_has_notices(text):
    sections = text.split("\n======== ")[1:]
    assert {section.split()[0] for section in sections} >= set(LINKED_IN)
    assert all("copyright" in section.lower() for section in sections)


def make_venv(folder, *packages):
    """With the files of some of the locked Python packages, since to install them takes long."""
    run_clean(sys.executable, "-m", "venv", "--without-pip", folder)
    (site,) = folder.glob("lib/*/site-packages")
    for package in packages:
        for source in Path(np.__file__).parents[1].glob(package):
            (site / source.name).symlink_to(source)
    return site


def pip_install(venv, *arguments, **options):
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run_clean(*pip, "install", "--disable-pip-version-check", *arguments, **options)


def build_with_cmake(source, package):
    copy = shutil.copytree(ROOT / source, Path.cwd() / "source")
    for command in toolchains.cmake_commands(copy, package, Path.cwd() / "built"):
        run_clean(*command)
    return Path.cwd() / "built"


def build_with_dotnet(source, feed, output):
    copy = shutil.copytree(ROOT / source, output.with_name("project"))
    work = output.with_name("dotnet")
    command = toolchains.dotnet_command("build", copy, feed, output, work)
    run_offline(*command, environment=toolchains.dotnet_variables(work))
    return output
