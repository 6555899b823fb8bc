"""Installs environments from locks/ into .deps/. Runs on the machine's own Python.

An environment with conda packages is a conda prefix. One with only PyPI packages is a plain folder
to put on PYTHONPATH.
"""

import fcntl
import hashlib
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

from tools import debian, vulkan_runtime
from tools.layout import (
    CACHE,
    CONDA_CHANNEL,
    DEPS,
    ROOT,
    conda_platform,
    installer_variables,
    is_for_windows,
    lock_file,
    pip_platform_options,
    read_lock,
)


def pins(name: str) -> list[str]:
    return [pin for installer in ("conda", "pip", "debian") for pin in read_lock(name, installer)]


def fingerprint(name: str) -> str:
    # Conda writes the prefix into the files that it installs, so a moved checkout is out of date.
    facts = [str(DEPS / name), *pins(name)]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()


def stamp(name: str) -> Path:
    return DEPS / name / ".installed"


def is_current(name: str) -> bool:
    return stamp(name).exists() and stamp(name).read_text() == fingerprint(name)


def run(*command: object, **variables: str) -> None:
    # Progress goes to stderr, because stdout belongs to the command of `./dev exec`.
    subprocess.run(
        [str(word) for word in command],
        env=installer_variables() | variables,
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        check=True,
    )


def install_conda_packages(name: str) -> None:
    if micromamba := shutil.which("micromamba"):
        options = ["--yes", "--no-deps", "--override-channels", "--channel", CONDA_CHANNEL]
        options.append(f"--platform={conda_platform(name)}")
        run(micromamba, "create", *options, "--prefix", DEPS / name, *read_lock(name, "conda"))
    else:
        ensure("rattler")
        run(sys.executable, "-m", "tools.rattler_install", name, PYTHONPATH=str(DEPS / "rattler"))


def machine_python_with_pip() -> Path:
    if importlib.util.find_spec("pip"):
        return Path(sys.executable)
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(f"dev: {sys.executable} has no pip. Install pip (python3-pip) or micromamba.")
    run(sys.executable, "-m", "venv", "--clear", CACHE / "pip-venv")
    return CACHE / "pip-venv/bin/python"


def install_pip_packages(name: str) -> None:
    options = ["--no-deps", "--only-binary=:all:", "--no-warn-script-location"]
    if is_for_windows(name):
        python = DEPS / "tools/bin/python"
        options += [*pip_platform_options(name), "--no-compile"]
        options.append(f"--target={DEPS / name / 'Lib/site-packages'}")
    elif read_lock(name, "conda"):
        python = DEPS / name / "bin/python"
        # Without this, pip skips a package that it finds in the user's home folder.
        options.append("--ignore-installed")
    else:
        python = machine_python_with_pip() if name == "rattler" else DEPS / "tools/bin/python"
        options.append(f"--target={DEPS / name}")
    run(python, "-m", "pip", "install", *options, "--requirement", lock_file(name, "pip"))


def escape_spaces_in_compiler_options(prefix: Path) -> None:
    """GCC's specs and clang-tidy's configuration hold the prefix, and split at spaces."""
    for file in [*prefix.glob("lib/gcc/*/*/specs"), *prefix.glob("bin/*.cfg")]:
        file.write_text(file.read_text().replace(str(prefix), str(prefix).replace(" ", "\\ ")))


def ensure(name: str) -> None:
    if is_current(name):
        return
    if not pins(name):
        sys.exit(f"dev: locks/ has no lock for '{name}'")
    print(f"==> Installing .deps/{name}, packages: {len(pins(name))}", file=sys.stderr)
    # The stamp goes first and comes back last, so an interrupted install is never trusted.
    stamp(name).unlink(missing_ok=True)
    if (DEPS / name).exists():
        shutil.rmtree(DEPS / name)
    if read_lock(name, "conda"):
        install_conda_packages(name)
    if read_lock(name, "pip"):
        install_pip_packages(name)
    for package in read_lock(name, "debian"):
        debian.unpack(package, DEPS / name, CACHE / "debian")
    if name in ("tools", "mingw"):
        escape_spaces_in_compiler_options(DEPS / name)
    if name == "mingw":  # where the cross compiler looks for it
        (DEPS / name / "x86_64-w64-mingw32/bin/ld.lld").symlink_to("../../bin/lld")
    if name == "tools":
        vulkan_runtime.lay_out(DEPS / name)
    stamp(name).write_text(fingerprint(name))


def install(names: list[str]) -> None:
    if all(is_current(name) for name in names):
        return
    DEPS.mkdir(exist_ok=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (DEPS / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in names:
            try:
                ensure(name)
            except (subprocess.CalledProcessError, OSError) as error:
                cause = error if isinstance(error, OSError) else "see the installer's message above"
                sys.exit(
                    f"dev: could not install .deps/{name}: {cause}.\n"
                    "It needs the network and disk space. Run the command again to retry."
                )


if __name__ == "__main__":
    try:
        install(sys.argv[1:])
    except KeyboardInterrupt:
        print("\ndev: interrupted. Run the command again to go on.", file=sys.stderr)
        sys.exit(130)
