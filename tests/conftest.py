"""Sets up the provider, the validation layer and Hypothesis for every test."""

import fcntl
import os
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings

from bench import provider
from tests.command import ONNXRUNTIME
from tests.imitations import IMITATIONS
from tests.validation import ValidationLog, run_child
from tools.layout import PACKAGES, ROOT

pytest.register_assert_rewrite("tests.harness")

VALIDATION_LOG = pytest.StashKey[ValidationLog]()

# Every example compiles pipelines, so the default profile draws few and does not shrink.
# `--hypothesis-profile thorough` searches further and reduces what it finds.
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=300, phases=list(Phase)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--no-validation", action="store_true", help="run without the Vulkan validation layer"
    )
    parser.addoption("--imitate", choices=IMITATIONS, help="mask the device to be like another")


@pytest.fixture(scope="session", autouse=True)
def registered_provider(pytestconfig, tmp_path_factory):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["VULKITE_ONNXRUNTIME"] = str(ONNXRUNTIME)
    os.environ["VULKITE_CACHE_DIR"] = str(tmp_path_factory.mktemp("pipelines"))
    os.environ.update(IMITATIONS.get(pytestconfig.getoption("imitate"), {}))
    if pytestconfig.getoption("no_validation"):
        provider.device()
    else:
        folder = tmp_path_factory.mktemp("validation")
        pytestconfig.stash[VALIDATION_LOG] = ValidationLog(folder, provider.device)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:
        if log := item.config.stash.get(VALIDATION_LOG, None):
            log.check()


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) gives a folder that make(folder) has filled, in this worker or another."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder_made_by(name, make):
        folder, done = shared / name, shared / f"{name}.done"
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return folder_made_by


@pytest.fixture(scope="session")
def packages(once, request):
    """Made once for all of pytest's workers, and copied out of the checkout."""
    for_windows = any(item.path.parent.name == "windows" for item in request.session.items)

    def make(folder):
        run_child([ROOT / "dev", "package", *["windows"] * for_windows])
        shutil.copytree(PACKAGES, folder, dirs_exist_ok=True)

    return once("moved päckages", make)


@pytest.fixture(params=[np.float32, np.float16], ids=["fp32", "fp16"])
def dtype(request):
    return request.param


@pytest.fixture(
    params=[(np.float32, 1), (np.float16, 0), (np.float16, 1)],
    ids=["fp32", "fp16-plain", "fp16-matrix"],
)
def tier(request):
    """A type and provider options: together they reach each family of product kernels."""
    element, matrix = request.param
    return element, {"cooperative_matrix": matrix}
