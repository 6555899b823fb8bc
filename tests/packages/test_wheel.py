"""The wheel in a virtual environment of its own, with the Python examples."""

import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from bench import provider
from tests.command import NO_DRIVER
from tests.packages.clean_room import (
    assert_classifies,
    assert_command_runs_on_vulkite,
    assert_has_notices,
    inherited,
    make_venv,
    pip_install,
    run_clean,
    run_offline,
)
from tests.stand_ins import with_closed_devices
from tests.validation import run_child
from tools.install import install
from tools.layout import CACHE, DEPS, ROOT

RUNTIME = ("onnxruntime*", "numpy*", "PIL", "pillow*")

PRELUDE = """
import json, warnings
import numpy as np, onnxruntime as ort
import onnxruntime_ep_vulkite as vulkite
warnings.simplefilter("error")

def run(session):
    return session.run(None, {"x": np.float32([-1, 2])})[0].tolist()
"""

PROFILED_RUN = """
options = ort.SessionOptions()
options.enable_profiling = True
session = vulkite.create_session("negation.onnx", options=options)
assert type(session) is ort.InferenceSession
result = run(session)
events = json.load(open(session.end_profiling()))
print(result, {event["args"]["provider"] for event in events if event["cat"] == "Node"})
"""
RAN_ON_VULKITE = f"[1.0, -2.0] {{'{provider.NAME}'}}\n"


@pytest.fixture(scope="session")
def wheel(packages):
    (file,) = packages.glob("onnxruntime_ep_vulkite-*-py3-none-manylinux_2_28_x86_64.whl")
    return file


@pytest.fixture(scope="session")
def venv(once, wheel):
    def make(folder):
        make_venv(folder, *RUNTIME)
        pip_install(folder, "--no-index", wheel)

    return once("vënv 1", make)


def python(venv, code, **options):
    return run_clean(venv / "bin/python", "-c", PRELUDE + code, **options)


def test_one_line_gives_an_ordinary_session_on_vulkite(venv):
    assert python(venv, PROFILED_RUN).stdout == RAN_ON_VULKITE


def test_an_app_may_register_the_library_itself(venv):
    code = """
(name,) = vulkite.get_ep_names()
ort.register_execution_provider_library(name, vulkite.get_library_path())
"""
    assert python(venv, code + PROFILED_RUN).stdout == RAN_ON_VULKITE


def test_requests_are_those_of_the_c_api(venv):
    code = """
best, *_, cpu = vulkite.list_devices(power="low").devices
print(best.id, best.kind, cpu.kind)
model = open("negation.onnx", "rb").read()
for request in ["gpu", best.id.upper(), best.name[1:6], "CPU"]:
    session = vulkite.create_session(model, request, strict=True)
    print(session.get_providers()[0], run(session))
"""
    facts = provider.device().ep_metadata
    assert python(venv, code).stdout.splitlines() == [
        f"{facts['id']} {facts['kind']} cpu",
        *[f"{provider.NAME} [1.0, -2.0]"] * 3,
        "CPUExecutionProvider [1.0, -2.0]",
    ]


def test_wrong_arguments_are_named(venv):
    code = """
used = ort.SessionOptions()
vulkite.create_session("negation.onnx", options=used)
for arguments in [{"device": "voodoo"}, {"device": "npu"}, {"power": "eco"}, {"options": used},
                  {"provider_options": {"turbo": "1"}}]:
    try:
        vulkite.create_session("negation.onnx", **arguments)
    except Exception as error:
        print(repr(error))
"""
    causes = ["no device 'voodoo'", "no NPU", "power is 'eco'", "options has a provider", "turbo"]
    for cause, line in zip(causes, python(venv, code).stdout.splitlines(), strict=True):
        assert cause in line


@pytest.mark.parametrize(
    ("variables", "cause"),
    [(NO_DRIVER.copy, "no usable Vulkan GPU"), (with_closed_devices, "Vulkan cannot open")],
)
def test_without_a_gpu_auto_warns_and_the_rest_fail(venv, variables, cause):
    code = """
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(run(vulkite.create_session("negation.onnx")), repr(caught[0].message))
for arguments in [{"device": "gpu"}, {"strict": True}]:
    try:
        vulkite.create_session("negation.onnx", **arguments)
    except vulkite.VulkiteError as error:
        print(repr(error))
"""
    auto, gpu, strict = python(venv, code, environment=variables()).stdout.splitlines()
    assert auto.startswith("[1.0, -2.0] FallbackWarning")
    assert "Vulkan" in auto
    assert cause in gpu
    assert "the session is strict" in strict


def test_a_declined_node_is_logged_or_if_strict_refused(venv):
    code = """
print(*vulkite.create_session("declined.onnx").run(None, {"x": np.float32([[2, -1], [-1, 3]])}))
vulkite.create_session("declined.onnx", strict=True)
"""
    process = python(venv, code, status=1)
    assert process.stdout == "6.0\n"
    assert "Det" in process.stderr
    assert "fallback to CPU EP has been explicitly disabled" in process.stderr


def test_command_runs_a_model(venv):
    assert_command_runs_on_vulkite(venv / "bin/vulkite")


def test_command_finds_onnxruntime_in_another_site_folder(wheel, venv):
    bare = Path.cwd() / "bare"
    site = make_venv(bare)
    pip_install(bare, "--no-index", wheel)
    assert provider.device_name() in run_clean(bare / "bin/vulkite", "devices").stdout
    (site / "other.pth").write_text(str(next(venv.glob("lib/*/site-packages"))))
    assert_command_runs_on_vulkite(bare / "bin/vulkite")


def test_is_typed_and_carries_the_licences(wheel):
    package = zipfile.Path(wheel, "onnxruntime_ep_vulkite/")
    assert (package / "py.typed").is_file()
    assert_has_notices((package / "share/doc/vulkite/THIRD-PARTY-NOTICES.txt").read_text())


def test_python_example(venv):
    assert_classifies(venv / "bin/python", shutil.copy(ROOT / "examples/python/classify.py", "."))


def test_ray_example_gives_each_device_a_worker_and_calls_no_other_host(venv):
    install(["ray"])
    rows = np.arange(23, dtype=np.float32)
    np.save("rows.npy", rows)
    # Ray's own dependencies, which its lock shares with that of the tools.
    others = make_venv(Path.cwd() / "others", "google", "click", "filelock", "yaml", "idna")
    example = [shutil.copy(ROOT / "examples/ray/batch.py", "."), "negation.onnx", "rows.npy"]
    process = run_offline(
        *(venv / "bin/python", *example, "y.npy", "--device=auto", "--batch=4"),
        environment={"PYTHONPATH": f"{DEPS / 'ray'}:{others}"},
    )
    assert np.array_equal(np.load("y.npy"), -rows)
    assert f" batches on {provider.device_name()}\n" in process.stdout
    assert " batches on CPU\n" in process.stdout


def snapshot(folder):
    """A repository with the files as they are now, which are those that the cache has compiled."""
    run_child(["git", "init", "--quiet", "--bare", folder])
    git = ["git", f"--git-dir={folder}", f"--work-tree={ROOT}"]
    run_child([*git, "add", "--all"], cwd=ROOT)
    run_clean(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--message=Snapshot")
    return folder


def test_pip_builds_it_from_git_without_a_compiler():
    venv, programs = Path.cwd() / "venv", Path.cwd() / "programs"
    make_venv(venv, *RUNTIME)
    programs.mkdir()
    shell = ["bash", "cat", "dirname", "echo", "env", "grep", "readlink", "rm", "xargs"]
    names = ["git", *shell, "micromamba"]  # if this has filled the cache, py-rattler's is empty
    for found in filter(None, map(shutil.which, names)):
        (programs / Path(found).name).symlink_to(found)
    registries = inherited("PIP_", "CONDA_SSL", "SSL_", "REQUESTS_", "CURL_", "HTTP", "http")
    caches = {"VULKITE_DEPS_CACHE": CACHE, "CCACHE_DIR": os.environ["CCACHE_DIR"]}
    source = f"git+{snapshot(Path.cwd() / 'vulkite.git').as_uri()}"
    environment = registries | caches | {"PATH": programs, "HOME": Path.home()}
    pip_install(venv, "--no-cache-dir", source, environment=environment)
    assert python(venv, PROFILED_RUN).stdout == RAN_ON_VULKITE
    assert_command_runs_on_vulkite(venv / "bin/vulkite")
