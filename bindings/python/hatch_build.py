"""Builds the library and the command with the locked toolchain, and puts them in the wheel."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def make_linux_tree(root: Path) -> Path:
    if sys.platform != "linux":
        sys.exit("vulkite is built on Linux; there, ./dev package windows makes the Windows wheel")
    # pip's PYTHONPATH hides every installed package, from the locked Python too.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    subprocess.run(["bash", root / "dev", "package", "cmake"], env=variables, check=True)
    return root / "build/packages/vulkite"


class NativeFiles(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("vulkite cannot be installed as editable: its library lies inside the wheel")
        if windows_tree := os.environ.get("VULKITE_WINDOWS_TREE"):  # from ./dev package windows
            tree, platform = Path(windows_tree), "win_amd64"
            programs = ["bin/vulkite.dll", "bin/vulkite.exe"]
        else:
            tree, platform = make_linux_tree(Path(self.root)), "manylinux_2_28_x86_64"
            programs = ["lib/libvulkite.so", "bin/vulkite"]
        for part in [*programs, "share/doc/vulkite"]:
            build_data["force_include"][str(tree / part)] = f"onnxruntime_ep_vulkite/{part}"
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)
