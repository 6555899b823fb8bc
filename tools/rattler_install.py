"""Installs one environment's locked conda packages with py-rattler, where micromamba is absent."""

import asyncio
import sys

import rattler
from rattler.exceptions import GatewayError, InstallerError

from tools.layout import CACHE, CONDA_CHANNEL, DEPS, conda_platform, read_lock


async def install(name: str) -> None:
    pins = read_lock(name, "conda")
    gateway = rattler.Gateway(cache_dir=CACHE / "rattler/repodata", show_progress=True)
    names = [pin.split("=")[0] for pin in pins]
    platform = conda_platform(name)
    found = await gateway.query([CONDA_CHANNEL], [platform, "noarch"], names, recursive=False)
    records = {f"{r.name.normalized}={r.version}={r.build}": r for subdir in found for r in subdir}
    if missing := [pin for pin in pins if pin not in records]:
        sys.exit(f"dev: {CONDA_CHANNEL} does not have {', '.join(missing)}")
    megabytes = sum(records[pin].size or 0 for pin in pins) // 10**6
    print(f"Fetching and unpacking {megabytes} MB from {CONDA_CHANNEL}", flush=True)
    await rattler.install(
        [records[pin] for pin in pins],
        DEPS / name,
        cache_dir=CACHE / "rattler/packages",
        platform=rattler.Platform(platform),
    )


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1]))
    except (GatewayError, InstallerError) as error:
        sys.exit(f"dev: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
