"""Gives tests a Windows, and the files that an app on it would ship."""

import onnxruntime
import pytest

from tests.windows.wine import BUILD, Wine, x_display
from tools.install import install
from tools.layout import DEPS


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    with x_display() as display:
        windows = Wine(tmp_path_factory.mktemp("wine") / "prefix", display)
        yield windows
        windows.close()


@pytest.fixture(scope="session")
def lavapipe(registered_provider):
    """The id and name of the one Vulkan device that Wine sees."""
    facts = (device.ep_metadata for device in onnxruntime.get_ep_devices())
    return next(each for each in facts if each.get("kind") == "software")


@pytest.fixture(scope="session")
def directml_folder():
    """It has onnxruntime.dll, as built for DirectML, and DirectML.dll."""
    install(["windows-directml"])
    return DEPS / "windows-directml/Lib/site-packages/onnxruntime/capi"


@pytest.fixture(scope="session")
def dotnet():
    """Windows' own: `wine.run(dotnet, app_dll)`."""
    install(["windows-dotnet"])
    return DEPS / "windows-dotnet/dotnet/dotnet.exe"


@pytest.fixture
def app(tmp_path, directml_folder):
    """A folder with vulkite.exe, vulkite.dll, onnxruntime.dll and DirectML.dll."""
    folder = tmp_path / "app"
    folder.mkdir()
    for name in ("vulkite.exe", "vulkite.dll"):
        (folder / name).symlink_to(BUILD / "bin" / name)
    for name in ("onnxruntime.dll", "DirectML.dll"):
        (folder / name).symlink_to(directml_folder / name)
    return folder
