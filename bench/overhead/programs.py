"""Builds the C and C# programs against the packages in build/packages."""

import shutil
from pathlib import Path

from tools import toolchains
from tools.install import run
from tools.layout import PACKAGES, ROOT

SOURCE = Path(__file__).parent
FOLDER = ROOT / "build/overhead"
PROGRAMS = {"C": FOLDER / "c/overhead", "C#": FOLDER / "csharp/Overhead"}


def build() -> None:
    # NuGet would keep an earlier package of the same version.
    shutil.rmtree(FOLDER, ignore_errors=True)
    for command in toolchains.cmake_commands(SOURCE, PACKAGES / "vulkite", FOLDER / "c"):
        run(*command)
    work = FOLDER / "dotnet"
    command = toolchains.dotnet_command("build", SOURCE, PACKAGES, FOLDER / "csharp", work)
    run(*command, **toolchains.dotnet_variables(work))


if __name__ == "__main__":
    build()
