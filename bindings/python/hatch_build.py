"""Builds the library and the command with the locked toolchain, and puts them in the wheel."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeFiles(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("vulkite cannot be installed as editable: its library lies inside the wheel")
        root = Path(self.root)
        # pip's PYTHONPATH hides every installed package, from the locked Python too.
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        subprocess.run(["bash", root / "dev", "package", "cmake"], env=variables, check=True)

        for part in ("lib/libvulkite.so", "bin/vulkite", "share/doc/vulkite"):
            source = root / "build/packages/vulkite" / part
            build_data["force_include"][str(source)] = f"onnxruntime_ep_vulkite/{part}"
        build_data.update(tag="py3-none-manylinux_2_28_x86_64", pure_python=False)
