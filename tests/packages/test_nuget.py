""".NET apps: those that install the NuGet package from a local feed, and one that does without."""

import re
import shutil
import zipfile
from pathlib import Path

import onnxruntime_genai
import pytest

from bench import provider
from tests.command import NO_DRIVER, ONNXRUNTIME
from tests.models import save_chat_model
from tests.packages.clean_room import (
    assert_classifies,
    assert_has_notices,
    build_with_cmake,
    build_with_dotnet,
    run_clean,
)
from tests.stand_ins import with_shared_semaphores
from tests.test_loading import OLD
from tools.layout import ROOT
from tools.toolchains import DOTNET_APP_VARIABLES

CHECKS = re.findall(
    r"public static (?:void|async Task) (\w+)\(\)",
    (ROOT / "tests/packages/checks/Checks.cs").read_text(),
)


def build_app(source, feed, folder):
    """With ONNX Runtime where its own NuGet package puts it."""
    app = build_with_dotnet(source, feed, folder / "äpp 应用")
    (app / "runtimes/linux-x64/native/libonnxruntime.so").symlink_to(ONNXRUNTIME)
    return app


@pytest.fixture(scope="session")
def checks(once, packages):
    folder = once("checks", lambda folder: build_app("tests/packages/checks", packages, folder))
    return next(folder.glob("*/Checks"))


@pytest.mark.parametrize("check", CHECKS)
def test_binding(checks, check):
    environment = DOTNET_APP_VARIABLES | {"EXPECTED_DEVICE": provider.device_name()}
    if check.startswith("WithoutADriver"):
        environment |= NO_DRIVER
    if check.startswith("Chats"):
        save_chat_model(Path("chat"), end=None)
        environment |= {"GENAI": Path(onnxruntime_genai.__file__).parent}
    if check.startswith("Imported"):
        exporter = shutil.copy(provider.BUILD / "tests/libexporter.so", Path.cwd())
        environment |= with_shared_semaphores() | {"EXPORTER": exporter}
    assert run_clean(checks, check, environment=environment).stdout == f"{check} passed\n"


def test_binding_calls_every_function_of_the_header():
    header = (ROOT / "include/vulkite/vulkite.h").read_text()
    declared = set(re.findall(r"^VULKITE_API [^(]*\b(vulkite_\w+)\(", header, re.MULTILINE))
    source = "".join(file.read_text() for file in (ROOT / "bindings/csharp").glob("*.cs"))
    calls = re.sub(r".* static partial .*", "", source)
    assert set(re.findall(r"vulkite_\w+", calls)) >= declared


def test_example(packages):
    app = build_app("examples/csharp", packages, Path.cwd())
    assert_classifies(app / "Classify", environment=DOTNET_APP_VARIABLES)


def test_an_apps_own_library_calls_vulkite_after_an_older_onnxruntime_has_loaded(packages):
    source = "tests/packages/own_library"
    app = build_with_dotnet(source, packages, Path.cwd() / "äpp 应用")
    shutil.copy(OLD, app)
    plugin = app / "plüg ins 插件"
    plugin.mkdir()
    shutil.copy(build_with_cmake(source, packages / "vulkite") / "libplugin.so", plugin)
    shutil.copy(packages / "vulkite/lib/libvulkite.so", plugin)
    (plugin / OLD.name).symlink_to(ONNXRUNTIME)
    model = shutil.copy("negation.onnx", plugin / "mödel 模型.onnx")

    arguments = [app / OLD.name, plugin / "libplugin.so", model]
    process = run_clean(app / "App", *arguments, environment=DOTNET_APP_VARIABLES, cwd=app)
    assert process.stdout.splitlines() == [
        "the app has ONNX Runtime 1.17.3",
        f"1 node on {provider.device_name()}: 1 -2 -3",
        "the app has ONNX Runtime 1.17.3",
    ]


def test_carries_the_library_and_the_licences(packages):
    (file,) = packages.glob("Vulkite.*.nupkg")
    library = zipfile.Path(file, "runtimes/linux-x64/native/libvulkite.so")
    assert library.read_bytes() == provider.LIBRARY.read_bytes()
    assert_has_notices(zipfile.Path(file, "THIRD-PARTY-NOTICES.txt").read_text())
