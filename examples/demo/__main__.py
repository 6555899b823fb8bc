"""Classifies a photograph with a pretrained MobileNetV2, through the vulkite command."""

import argparse
import os
import shlex
import sys
from pathlib import Path

import onnx

from examples.demo import downloads
from examples.demo.mobilenet import CENTRE_CROP, build_mobilenet_v2
from tools.layout import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, help="a JPEG or PNG file of your own")
    photo = parser.parse_args().photo
    if photo and not photo.is_file():
        parser.error(f"there is no file '{photo}'")

    print(f"==> Network: {downloads.NETWORK} (14 MB, downloaded once)", file=sys.stderr)
    try:
        weights, names = downloads.weights(), downloads.labels()
    except downloads.DownloadError as error:
        sys.exit(f"demo: {error}\nRun the command again to retry; nothing fetched so far is lost.")
    folder = ROOT / "build/demo"
    folder.mkdir(parents=True, exist_ok=True)
    model, labels = folder / "mobilenetv2.onnx", folder / "labels.txt"
    onnx.save(build_mobilenet_v2(weights), model)
    labels.write_text("".join(f"{name}\n" for name in names))

    if not photo:
        photo = downloads.photo()
        print(f"==> Photograph: {downloads.PHOTO_CREDIT}", file=sys.stderr)
    # Naming the input keeps a '=' in the photograph's path from being read as NAME=FILE.
    arguments = ["run", str(model), "--input", f"image={photo}", "--labels", str(labels)]
    arguments += ["--crop", str(CENTRE_CROP)]
    print(f"==> vulkite {shlex.join(arguments)}", file=sys.stderr)
    os.execv(ROOT / "build/bin/vulkite", ["vulkite", *arguments])


if __name__ == "__main__":
    main()
