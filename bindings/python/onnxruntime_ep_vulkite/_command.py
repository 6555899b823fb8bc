"""Starts the vulkite command on the ONNX Runtime that this Python would import."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

from onnxruntime_ep_vulkite._library import FOLDER


def main() -> None:
    # The library itself looks only in the site folder that it is installed in.
    package = importlib.util.find_spec("onnxruntime")
    if package and package.origin and not os.environ.get("VULKITE_ONNXRUNTIME"):
        os.environ["VULKITE_ONNXRUNTIME"] = str(Path(package.origin).absolute().with_name("capi"))
    if sys.platform == "win32":  # where exec would not wait for the command
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.exit(subprocess.call([FOLDER / "bin/vulkite.exe", *sys.argv[1:]]))
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(FOLDER / "bin/vulkite", ["vulkite", *sys.argv[1:]])
