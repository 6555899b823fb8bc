"""Images through the C API. test_cli_images.py compares the decoding and resizing with Pillow's."""

import struct
from ctypes import Structure, byref, c_double, c_int64, c_size_t, c_void_p, cast
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.c_api import INVALID_ARGUMENT, NOT_FOUND, failure
from tests.c_api import api as api
from tests.command import scratch_folder as scratch_folder

PIXELS = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 10
FILE = "a photo é.png"


class Options(Structure):
    _fields_ = (
        ("mean", c_void_p),
        ("mean_count", c_size_t),
        ("deviation", c_void_p),
        ("deviation_count", c_size_t),
        ("crop", c_double),
        ("shape", c_void_p),
        ("rank", c_size_t),
    )


def listed(kind, values):
    return cast((kind * len(values))(*values), c_void_p), len(values)


def options(mean=(), deviation=(), crop=0, shape=()):
    statistics = *listed(c_double, mean), *listed(c_double, deviation)
    return byref(Options(*statistics, crop, *listed(c_int64, shape)))


@pytest.fixture
def session(api):
    """Its second input takes an image."""
    Image.fromarray(PIXELS).save(FILE)
    graph = "(float[] k, float[n, h, w, 3] x) => (float[] y) { y = Mul(k, x) }"
    opened = api.open(graph, device=b"cpu")
    yield opened
    api.session_release(opened)


def test_a_file_and_its_bytes_give_the_same_tensor(api, session):
    expected = ((PIXELS / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).ravel()
    content = Path(FILE).read_bytes()
    from_file = api.make("session_read_image", session, 1, FILE.encode(), None)
    from_bytes = api.make("session_read_image_memory", session, 1, content, len(content), options())
    for tensor in from_file, from_bytes:
        np.testing.assert_allclose(api.take(tensor), expected, atol=1e-6)


def test_options_set_the_statistics_and_open_sizes(api, session):
    given = options(mean=[0], deviation=[1 / 255], shape=[2, -1, -1, 3])
    tensor = api.make("session_read_image", session, 1, FILE.encode(), given)
    assert api.take(tensor) == 2 * PIXELS.ravel().tolist()


@pytest.mark.parametrize(
    ("index", "file", "given", "code", "cause"),
    [
        (2, FILE, {}, INVALID_ARGUMENT, "index is 2; the model has 2 inputs"),
        (0, FILE, {}, INVALID_ARGUMENT, "input 'k' has no declared shape"),
        (1, "none.png", {}, NOT_FOUND, "the image 'none.png': No such file"),
        (1, ".", {}, NOT_FOUND, "the image '.': Is a directory"),
        (1, "model.onnx", {}, INVALID_ARGUMENT, "'model.onnx': it is not a JPEG or PNG file"),
        (1, FILE, {"mean": [np.nan]}, INVALID_ARGUMENT, "mean is [nan]"),
        (1, FILE, {"deviation": [1, 0, 1]}, INVALID_ARGUMENT, "deviation is [1, 0, 1]"),
        (1, FILE, {"crop": 1.5}, INVALID_ARGUMENT, "crop is 1.5"),
        (1, FILE, {"shape": [1, 3, 8, 8]}, INVALID_ARGUMENT, "expected float32 [n, h, w, 3]"),
    ],
)
def test_wrong_arguments_are_named(api, session, index, file, given, code, cause):
    arguments = session, index, file.encode(), options(**given)
    found, message = failure(api.make, "session_read_image", *arguments)
    assert found == code
    assert cause in message


@pytest.mark.parametrize(("mark", "order"), [(b"II", "<"), (b"MM", ">")])
def test_exif_of_either_byte_order_and_cut_anywhere(api, session, mark, order):
    width, upside_down = (0x100, 3, 1, 3), (0x112, 3, 1, 3)
    exif = mark + struct.pack(f"{order}HIH HHIH2x HHIH", 42, 8, 2, *width, *upside_down)
    for size in range(len(exif) + 1):
        Image.fromarray(PIXELS).save(FILE, exif=exif[:size])
        given = options(mean=[0], deviation=[1 / 255])
        tensor = api.make("session_read_image", session, 1, FILE.encode(), given)
        expected = PIXELS[::-1, ::-1] if size == len(exif) else PIXELS
        assert api.take(tensor) == expected.ravel().tolist()
