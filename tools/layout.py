"""Where the locks and the installed environments live."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCKS = ROOT / "locks"
DEPS = ROOT / ".deps"
CACHE = Path(os.environ.get("VULKITE_DEPS_CACHE") or DEPS / "cache")
PACKAGES = ROOT / "build/packages"
CONDA_CHANNEL = "conda-forge"
PRETENDED_CUDA = "12.9"  # see onnxruntime-headers in locks/direct.toml


def is_for_windows(environment: str) -> bool:
    return environment.startswith("windows-")


def conda_platform(environment: str) -> str:
    return "win-64" if is_for_windows(environment) else "linux-64"


def pip_platform_options(environment: str) -> list[str]:
    return ["--platform=win_amd64"] if is_for_windows(environment) else []


def lock_file(environment: str, installer: str) -> Path:
    return LOCKS / f"{environment}.{installer}.txt"


def read_lock(environment: str, installer: str) -> list[str]:
    """The pinned packages; none if the environment takes nothing from that installer."""
    path = lock_file(environment, installer)
    lines = path.read_text().splitlines() if path.exists() else []
    return [line for line in lines if line and not line.startswith("#")]


def installer_variables() -> dict[str, str]:
    """Process environment that keeps installers' files in the checkout and others' packages out."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
    return inherited | {
        "XDG_CACHE_HOME": str(CACHE),
        "MAMBA_ROOT_PREFIX": str(CACHE / "micromamba"),
        "CONDA_OVERRIDE_CUDA": PRETENDED_CUDA,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_REQUIRE_VIRTUALENV": "0",
        "PIP_ROOT_USER_ACTION": "ignore",
        "PIP_USER": "0",
    }
