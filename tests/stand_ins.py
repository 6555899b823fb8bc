"""Puts one of the libraries of cpp/ in the place of a child's Vulkan loader."""

from pathlib import Path

from bench import provider


def loader_variables(name):
    maps = Path("/proc/self/maps").read_text().splitlines()
    loader = next(line for line in maps if "/libvulkan.so" in line).split(maxsplit=5)[5]
    # LD_PRELOAD splits at spaces.
    Path("stand_in.so").symlink_to(provider.BUILD / "tests" / name / "libvulkan.so.1")
    return {"REAL_LOADER": loader, "LD_PRELOAD": str(Path("stand_in.so").absolute())}


def with_shared_semaphores():
    """Gives a software device what it lacks. A GPU runs as it is."""
    is_software = provider.device().ep_metadata["kind"] == "software"
    return loader_variables("shared_semaphores") if is_software else {}


def with_closed_devices():
    return loader_variables("closed_devices")
