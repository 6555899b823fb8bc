"""Which ONNX Runtime is loaded, in a process that is not ours."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from bench.provider import BUILD, LIBRARY, ROOT
from tests.c_api import RELU
from tests.command import ONNXRUNTIME, save_model
from tests.command import scratch_folder as scratch_folder
from tests.validation import run_child

# It has ONNX Runtime's name and entry point, and says that it is version 1.17.3.
OLD = BUILD / "tests/old_onnxruntime/libonnxruntime.so.1"

APP = """
import ctypes, json, os, sys
from pathlib import Path
from tests.c_api import Api, ApiError

library, model, preload, *given = sys.argv[1:]
if preload:
    ctypes.CDLL(preload, ctypes.RTLD_GLOBAL)
api = Api(library)
os.chdir("elsewhere")

def ours():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {line.split(maxsplit=5)[5] for line in lines if "libonnxruntime.so" in line}

before = ours()
try:
    for path in given:
        api.load_onnxruntime(path.encode())
    session = api.make("session_open", model.encode(), None)
    result = api.take(*api.run(session, [api.upload(None, [-1, 2])], [None]))
    assert (result, api.session_claimed_node_count(session)) == ([0, 2], 1)
    print(json.dumps({"loaded": sorted(ours() - before)}))
except ApiError as error:
    print(json.dumps({"error": error.args[1]}))
"""


def place(source, destination):
    destination = Path(destination).absolute()
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)
    return str(destination)


def start(library, *given, preload="", variable=""):
    save_model(RELU)
    model = place("model.onnx", "mödels 模型/a b.onnx")
    place(OLD, "elsewhere/libonnxruntime.so.1")
    process = run_child(
        [sys.executable, "-c", APP, library, model, preload, *given],
        environment={"VULKITE_ONNXRUNTIME": variable, "PYTHONPATH": ROOT},
    )
    return json.loads(process.stdout)


def test_the_one_beside_us_wins_over_an_older_one_that_is_loaded_already():
    place(LIBRARY, "plüg ins 插件/libvulkite.so")
    beside = place(ONNXRUNTIME, "plüg ins 插件/libonnxruntime.so.1")
    assert start("./plüg ins 插件/libvulkite.so", preload=OLD) == {"loaded": [beside]}


def test_the_wheel_beside_ours_comes_after_a_file_that_is_too_old():
    library = place(LIBRARY, "site/onnxruntime_ep_vulkite/lib/libvulkite.so")
    place(OLD, "site/onnxruntime_ep_vulkite/lib/libonnxruntime.so")
    installed = place(ONNXRUNTIME, f"site/onnxruntime/capi/{ONNXRUNTIME.name}")
    assert installed in start(library)["loaded"]


@pytest.mark.parametrize("given", [ONNXRUNTIME, ONNXRUNTIME.parent], ids=["file", "folder"])
def test_a_given_path_comes_first(given):
    library = place(LIBRARY, "app/libvulkite.so")
    place(ONNXRUNTIME, "app/libonnxruntime.so.1")
    assert start(library, given, given, variable=OLD) == {"loaded": [str(ONNXRUNTIME.resolve())]}


def test_a_given_path_is_an_order():
    assert f"{OLD}: it is version 1.17.3; expected 1.24" in start(LIBRARY, OLD)["error"]
    assert "not a full path" in start(LIBRARY, variable="libonnxruntime.so.1")["error"]
    assert f"loaded already, from '{ONNXRUNTIME}'" in start(LIBRARY, ONNXRUNTIME, OLD)["error"]


def test_the_error_names_each_file_tried():
    library = place(LIBRARY, "app/libvulkite.so")
    old = place(OLD, "app/libonnxruntime.so.1")
    foreign = place(OLD, "app/libonnxruntime.so")
    Path(foreign).write_text("a pointer file, from a checkout without Git LFS" * 10)
    outcome = start(library)
    if "loaded" in outcome:
        pytest.skip("this machine has ONNX Runtime in a system folder")
    tried = outcome["error"].split("\n  tried ")[1:]
    assert tried[0] == f"{old}: it is version 1.17.3; expected 1.24 or later"
    assert tried[1] == f"{foreign}: invalid ELF header"
    assert tried[2] == "/usr/local/lib: it has no libonnxruntime.so*"
    assert "elsewhere" not in outcome["error"]


TWO_COPIES = """
import sys
from tests.c_api import Api

copies = [Api(path) for path in sys.argv[1:]]
sessions = [api.make("session_open", b"model.onnx", None) for api in copies]
inputs = [api.upload(api.session_device(session), [-1, value])
          for value, (api, session) in enumerate(zip(copies, sessions), 1)]
for api, session, x in zip(copies, sessions, inputs):
    print(api.session_claimed_node_count(session), api.take(*api.run(session, [x], [None])))
"""


@pytest.mark.smoke
def test_two_copies_of_the_library_share_one_onnxruntime():
    save_model(RELU)
    copies = [place(LIBRARY, f"{plugin}/libvulkite.so") for plugin in ("one", "other")]
    variables = {"PYTHONPATH": ROOT, "VULKITE_ONNXRUNTIME": ONNXRUNTIME}
    process = run_child([sys.executable, "-c", TWO_COPIES, *copies], environment=variables)
    assert process.stdout.splitlines() == ["1 [0.0, 1.0]", "1 [0.0, 2.0]"]
