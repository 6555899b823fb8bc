"""Lays out the few files of a conda prefix that a Vulkan program must find through search paths.

The prefix's whole lib/ cannot go on LD_LIBRARY_PATH: it would replace the OpenSSL, curl and ncurses
of every program that `./dev exec` starts.
"""

import json
from pathlib import Path

# A process has one C++ runtime. If ONNX Runtime loaded the machine's first, it could be too old for
# lavapipe and the validation layer.
LIBRARIES = ("libvulkan.so.1", "libstdc++.so.6", "libgcc_s.so.1")


def copy_manifest(source: Path, target: Path, section: str, libraries: Path) -> None:
    manifest = json.loads(source.read_text())
    library = Path(manifest[section]["library_path"]).name
    manifest[section]["library_path"] = str(libraries / library)
    target.parent.mkdir()
    target.write_text(json.dumps(manifest))


def lay_out(prefix: Path) -> None:
    libraries, manifests, runtime = prefix / "lib", prefix / "share/vulkan", prefix / "vulkan"
    (runtime / "lib").mkdir(parents=True)
    for name in LIBRARIES:
        (runtime / "lib" / name).symlink_to(libraries / name)
    # Renamed, because ./dev hides other copies of lavapipe by their manifest's usual name.
    driver = manifests / "icd.d/lvp_icd.x86_64.json"
    copy_manifest(driver, runtime / "drivers/lavapipe.json", "ICD", libraries)
    layer = manifests / "explicit_layer.d/VkLayer_khronos_validation.json"
    copy_manifest(layer, runtime / "layers/validation.json", "layer", libraries)
