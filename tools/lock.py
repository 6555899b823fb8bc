"""Resolves locks/direct.toml to exact versions, and writes them to locks/."""

import asyncio
import json
import subprocess
import sys
import tomllib
from typing import Any

import rattler

from tools.layout import (
    CACHE,
    CONDA_CHANNEL,
    LOCKS,
    PRETENDED_CUDA,
    conda_platform,
    installer_variables,
    is_for_windows,
    lock_file,
    pip_platform_options,
    read_lock,
)

# The oldest machine that the locks must serve, whatever machine resolves them.
MACHINE = {"__unix": "0", "__linux": "4.18", "__glibc": "2.28", "__cuda": PRETENDED_CUDA}
WINDOWS_MACHINE = {"__win": "10"}


async def resolve_conda(environment: str, specs: list[str], alone: bool) -> list[str]:
    machine = WINDOWS_MACHINE if is_for_windows(environment) else MACHINE
    records = await rattler.solve(
        [CONDA_CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=CACHE / "rattler/repodata"),
        platforms=[conda_platform(environment), "noarch"],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in machine.items()
        ],
    )
    if alone:
        records = [r for r in records if any(rattler.MatchSpec(s).matches(r) for s in specs)]
    return [f"{r.name.normalized}={r.version}={r.build}" for r in records]


def resolve_pip(environment: str, specs: list[str], alone: bool, base: str | None) -> list[str]:
    options = ["--dry-run", "--quiet", "--ignore-installed", "--only-binary=:all:", "--report=-"]
    options += pip_platform_options(environment)
    if alone:
        options.append("--no-deps")
    if base:
        options.append(f"--constraint={lock_file(base, 'pip')}")
    report = subprocess.check_output(
        [sys.executable, "-m", "pip", "install", *options, *specs], env=installer_variables()
    )
    packages = [entry["metadata"] for entry in json.loads(report)["install"]]
    pins = {f"{p['name'].lower().replace('_', '-')}=={p['version']}" for p in packages}
    return list(pins.difference(read_lock(base, "pip") if base else []))


def write_lock(name: str, installer: str, pins: list[str]) -> None:
    header = f"# Written by `./dev lock {name}` from direct.toml."
    lock_file(name, installer).write_text("\n".join([header, *sorted(pins), ""]))


def lock(name: str, direct: dict[str, Any]) -> None:
    print(f"==> Resolving {name}", file=sys.stderr)
    alone = direct.get("alone", False)
    if "conda" in direct:
        write_lock(name, "conda", asyncio.run(resolve_conda(name, direct["conda"], alone)))
    if "pip" in direct:
        pins = resolve_pip(name, direct["pip"], alone, direct.get("on_top_of"))
        from_conda = {pin.split("=")[0] for pin in read_lock(name, "conda")}
        write_lock(name, "pip", [pin for pin in pins if pin.split("=")[0] not in from_conda])
    if "debian" in direct:  # a release keeps one version of each package
        write_lock(name, "debian", direct["debian"])


def main(names: list[str]) -> None:
    environments = tomllib.loads((LOCKS / "direct.toml").read_text())
    if unknown := set(names) - set(environments):
        sys.exit(f"dev: no environment '{unknown.pop()}'; there are {', '.join(environments)}")
    for name, direct in environments.items():
        if not names or name in names:
            lock(name, direct)


if __name__ == "__main__":
    main(sys.argv[1:])
