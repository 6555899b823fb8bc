"""Makes the packages in build/packages from the library and the command that are built."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from tools import toolchains
from tools.install import install, run
from tools.layout import DEPS, PACKAGES, ROOT

TREE = PACKAGES / "vulkite"
WINDOWS_TREE = PACKAGES / "vulkite-windows"


def version() -> str:
    project = (ROOT / "CMakeLists.txt").read_text()
    return project.partition("project(vulkite VERSION ")[2].split()[0]


def remove(pattern: str) -> None:
    for old in PACKAGES.glob(pattern):
        old.unlink()


def make_tree(build: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    run("cmake", "--install", build, "--prefix", tree)


def make_wheel(**variables: str) -> None:
    install(["wheel"])
    options = ["--target=wheel", f"--directory={PACKAGES}"]
    variables["PYTHONPATH"] = str(DEPS / "wheel")
    run(sys.executable, "-m", "hatchling", "build", *options, **variables)


def make_nuget(for_windows: bool) -> None:
    install(["dotnet"])
    remove("*.nupkg")
    work = ROOT / "build/nuget"
    command = toolchains.dotnet_command("pack", ROOT / "bindings/csharp", PACKAGES, PACKAGES, work)
    properties = [f"-p:Version={version()}", f"-p:VulkiteTree={TREE}"]
    if for_windows:
        properties.append(f"-p:VulkiteWindowsTree={WINDOWS_TREE}")
    run(*command, *properties, **toolchains.dotnet_variables(work))


def main() -> None:
    kinds = ["cmake", "wheel", "nuget"]
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument(
        "kinds",
        nargs="*",
        choices=[*kinds, "windows"],
        help="all, if none is named; with windows, they are made for Windows too",
    )
    words = parser.parse_args().kinds
    wanted, for_windows = set(words).intersection(kinds) or kinds, "windows" in words
    if for_windows:
        make_tree(ROOT / "build/windows", WINDOWS_TREE)
    # The wheel's build hook asks for Linux's tree itself, since pip runs it too.
    if "wheel" in wanted:
        remove("*.whl")
        make_wheel()
        if for_windows:
            make_wheel(VULKITE_WINDOWS_TREE=str(WINDOWS_TREE))
    else:
        make_tree(ROOT / "build", TREE)
    if "nuget" in wanted:
        make_nuget(for_windows)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("dev: could not make the package: see the message above")
