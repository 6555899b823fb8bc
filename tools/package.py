"""Makes the packages in build/packages from the library and the command that are built."""

import argparse
import shutil
import subprocess
import sys

from tools import toolchains
from tools.install import install, run
from tools.layout import DEPS, PACKAGES, ROOT

TREE = PACKAGES / "vulkite"


def version() -> str:
    project = (ROOT / "CMakeLists.txt").read_text()
    return project.partition("project(vulkite VERSION ")[2].split()[0]


def remove(pattern: str) -> None:
    for old in PACKAGES.glob(pattern):
        old.unlink()


def make_tree() -> None:
    shutil.rmtree(TREE, ignore_errors=True)
    run("cmake", "--install", ROOT / "build", "--prefix", TREE)


def make_wheel() -> None:
    install(["wheel"])
    remove("*.whl")
    options = ["--target=wheel", f"--directory={PACKAGES}"]
    run(sys.executable, "-m", "hatchling", "build", *options, PYTHONPATH=str(DEPS / "wheel"))


def make_nuget() -> None:
    install(["dotnet"])
    remove("*.nupkg")
    work = ROOT / "build/nuget"
    command = toolchains.dotnet_command("pack", ROOT / "bindings/csharp", PACKAGES, PACKAGES, work)
    properties = [f"-p:Version={version()}", f"-p:VulkiteTree={TREE}"]
    run(*command, *properties, **toolchains.dotnet_variables(work))


def main() -> None:
    kinds = ["cmake", "wheel", "nuget"]
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=kinds, help="all, if none is named")
    wanted = parser.parse_args().kinds or kinds
    # The wheel's build hook asks for the tree itself, since pip runs it too.
    if "wheel" in wanted:
        make_wheel()
    else:
        make_tree()
    if "nuget" in wanted:
        make_nuget()


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("dev: could not make the package: see the message above")
