"""Runs Windows programs under Wine, with the locked lavapipe as the one Vulkan driver."""

import fcntl
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.validation import SETTINGS, checked
from tools.layout import CACHE, DEPS, ROOT

BUILD = ROOT / "build/windows"
D3D12 = ROOT / "build/d3d12/d3d12.dll"
TIMEOUT_SECONDS = 120
# Without the first, Wine offers to download Mono and Gecko. The second would wait at a crash.
NO_DOWNLOADS = "mscoree,mshtml="
OVERRIDES = "winedbg.exe,winemenubuilder.exe=d;d3d12=n;vulkan-1=n,b"
# Variables that turn the validation layer on. They suit only programs that leave D3D12 alone.
VALIDATED = SETTINGS | {"VK_ADD_LAYER_PATH": str(DEPS / "tools/vulkan/layers")}


def windows_path(path):
    """Wine's name for an absolute path."""
    return "Z:" + str(path).replace("/", "\\")


@contextmanager
def x_display():
    """Wine reaches Vulkan and DXGI only through one."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def wine_variables(prefix, display):
    """Of this process's own it takes few, since Windows programs see them all."""
    inherited = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return inherited | {
        "DISPLAY": display,
        "LANG": "C.UTF-8",
        "LD_LIBRARY_PATH": str(DEPS / "tools/vulkan/lib"),
        "VK_DRIVER_FILES": str(DEPS / "tools/vulkan/drivers/lavapipe.json"),
        "VKD3D_DEBUG": "none",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": OVERRIDES,
        "WINEPREFIX": str(prefix),
        "WINE_D3D_CONFIG": "renderer=vulkan",
        "ORT_DISABLE_TELEMETRY": "1",
        "VULKITE_ALLOW_SOFTWARE": "1",
    }


def model_prefix(display):
    """A fresh Windows takes Wine seconds to lay out, so one is kept for each version of it."""
    version = subprocess.check_output(
        ["wine", "--version"], env=wine_variables(CACHE, display), text=True
    ).split()[0]
    prefix = CACHE / version
    with prefix.with_name(f"{version}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / ".complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            variables = wine_variables(prefix, display)
            variables["WINEDLLOVERRIDES"] += f";{NO_DOWNLOADS}"
            for command in ("wineboot --init", "winecfg -v win10"):
                subprocess.run(["wine", *command.split()], env=variables, check=True)
            subprocess.run(["wineserver", "--wait"], env=variables, check=True)
            (prefix / ".complete").touch()
    return prefix


def link_or_copy(source, target):
    """Programs are only read, and there are many."""
    is_program = "/drive_c/windows/" in source and not source.endswith(".ini")
    (os.symlink if is_program else shutil.copy2)(source, target)


class Wine:
    """A Windows of its own, in `prefix`."""

    def __init__(self, prefix, display):
        shutil.copytree(model_prefix(display), prefix, symlinks=True, copy_function=link_or_copy)
        self.variables = wine_variables(prefix, display)
        self.system32 = prefix / "drive_c/windows/system32"
        (self.system32 / "d3d12.dll").unlink()
        (self.system32 / "d3d12.dll").symlink_to(D3D12)
        # A window keeps Wine's services and desktop running. Else each program would start them,
        # and they would hold its pipes open.
        subprocess.run(["wine", "start", "notepad"], env=self.variables, check=True)
        # That returns before the desktop is there. This needs it, and has no pipes.
        listing = ["wine", BUILD / "bin/vulkite.exe", "devices"]
        subprocess.run(listing, env=self.variables, stdout=subprocess.DEVNULL, check=True)

    def close(self):
        subprocess.run(["wineserver", "--kill"], env=self.variables, check=False)

    def run(self, program, *arguments, status=0, cwd=None, **variables):
        """Checks the exit status, unless that is None. A Path is passed in Windows' form."""

        def text(value):
            is_absolute_path = isinstance(value, Path) and value.is_absolute()
            return windows_path(value) if is_absolute_path else str(value)

        process = subprocess.run(
            ["wine", text(program), *map(text, arguments)],
            env=self.variables | {name: text(value) for name, value in variables.items()},
            cwd=cwd,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        return checked(process, status)

    @contextmanager
    def system_files(self, files):
        """Puts files in System32 for a while. `files` maps names to paths, or to None for none."""
        present = [name for name in files if (self.system32 / name).exists()]
        for name in present:
            (self.system32 / name).rename(self.system32 / f"{name}.kept")
        for name, path in files.items():
            if path is not None:
                (self.system32 / name).symlink_to(path)
        try:
            yield
        finally:
            for name in files:
                (self.system32 / name).unlink(missing_ok=True)
            for name in present:
                (self.system32 / f"{name}.kept").rename(self.system32 / name)
