"""Images as the command's inputs, against Pillow."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.command import output_for, refusal_of, save_identity
from tests.command import scratch_folder as scratch_folder

# Pillow rounds to 8 bits after each of its two passes.
RESIZE_LEVELS = 1.01


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def picture(width=37, height=22):
    return Image.fromarray(noise(height, width, 3))


def decoded(file):
    save_identity("uint8[height, width, 3]")
    return output_for(file)


def save_png(width, height, rows, *, interlaced=False):
    """An 8-bit grey file, for the forms that Pillow does not write."""
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    chunks = (
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        for body in (b"IHDR" + header, b"IDAT" + data, b"IEND")
    )
    Path("image.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "1", "RGBA", "LA", "P with transparency"])
def test_png_modes(mode):
    image = Image.fromarray(noise(22, 37, 4))
    transparency = {"transparency": 3} if "transparency" in mode else {}
    image = image if "A" in mode else image.convert("RGB")
    image.convert(mode.split()[0]).save("image.png", **transparency)
    with Image.open("image.png") as saved:
        white = Image.new("RGBA", saved.size, "white")
        expected = Image.alpha_composite(white, saved.convert("RGBA")).convert("RGB")
    np.testing.assert_array_equal(decoded("image.png"), expected)


def test_png_of_16_bits():
    samples = noise(5, 7, dtype=np.uint16)
    Image.fromarray(samples).save("image.png")
    np.testing.assert_array_equal(decoded("image.png")[..., 0], np.round(samples / 257))


def test_interlaced_png():
    save_png(2, 2, [[10], [20], [30, 40]], interlaced=True)
    assert decoded("image.png")[..., 0].tolist() == [[10, 20], [30, 40]]


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_modes_whatever_the_files_name(mode, progressive):
    Image.fromarray(noise(22, 37, 4)).convert("RGB").convert(mode).save(
        "image.png", "JPEG", progressive=progressive
    )
    with Image.open("image.png") as saved:
        np.testing.assert_allclose(decoded("image.png"), saved.convert("RGB"), atol=1)


@pytest.mark.parametrize("orientation", range(1, 10))
@pytest.mark.parametrize("file", ["image.jpg", "image.png"])
def test_exif_orientation(file, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture().save(file, exif=exif)
    with Image.open(file) as saved:
        np.testing.assert_allclose(decoded(file), ImageOps.exif_transpose(saved), atol=1)


@pytest.mark.parametrize("size", [(200, 90), (41, 133), (5, 4), (1, 1)])
@pytest.mark.parametrize("crop", [1, 0.875])
def test_resize_and_crop(size, crop):
    picture(*size).save("image.png")
    save_identity("float[16, 24, 3]")
    actual = output_for("image.png", "--mean", "0", "--std", "1", "--crop", str(crop)) * 255
    expected = ImageOps.fit(picture(*size), (24, 16), Image.BILINEAR, bleed=(1 - crop) / 2)
    np.testing.assert_allclose(actual, expected, atol=RESIZE_LEVELS)


@pytest.mark.parametrize(("element", "tolerance"), [("float", 1e-6), ("float16", 1e-3)])
@pytest.mark.parametrize(
    ("sizes", "axes"),
    [
        ("1, 3, 22, 37", (0, 3, 1, 2)),
        ("batch, channels, height, width", (0, 3, 1, 2)),
        ("batch, height, 37, 3", (0, 1, 2, 3)),
    ],
)
def test_layouts_and_imagenet_statistics(element, tolerance, sizes, axes):
    picture().save("image.png")
    save_identity(f"{element}[{sizes}]")
    expected = (np.array([picture()]) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    np.testing.assert_allclose(output_for("image.png"), expected.transpose(axes), atol=tolerance)


def test_given_statistics_and_sizes():
    Image.new("RGB", (9, 9), (255, 51, 0)).save("image.png")
    save_identity("float[batch, size, size, 3]")
    sizes = ["--dim", "batch=2", "--dim", "size=4"]
    actual = output_for("image.png", "--mean", "0.5,0,-1", "--std", "0.5", *sizes)
    np.testing.assert_allclose(actual, np.tile([1, 0.4, 2], (2, 4, 4, 1)), atol=1e-6)


def test_one_channel_takes_the_luma():
    picture().save("image.png")
    save_identity("uint8[1, 1, 22, 37]")
    np.testing.assert_allclose(output_for("image.png")[0, 0], picture().convert("L"), atol=1)


@pytest.mark.parametrize(("file", "kind"), [("image.jpg", "JPEG"), ("image.png", "PNG")])
@pytest.mark.parametrize("kept", [1, 30, -200])
def test_cut_images_are_refused(file, kind, kept):
    picture().save(file)
    Path(file).write_bytes(Path(file).read_bytes()[:kept])
    save_identity("float[1, 3, 8, 8]")
    assert f"input 'x' from '{file}': cannot decode the {kind}" in refusal_of(file)


def test_images_past_the_pixel_limit_are_refused():
    save_identity("float[1, 3, 8, 8]")
    save_png(60000, 60000, [])
    picture(8, 8).save("image.jpg")
    small, huge = (b"\xff\xc0" + struct.pack(">HBHH", 17, 8, side, side) for side in (8, 60000))
    Path("image.jpg").write_bytes(Path("image.jpg").read_bytes().replace(small, huge))
    for file in "image.png", "image.jpg":
        assert "60000 x 60000 is past the limit of 128 million pixels" in refusal_of(file)


@pytest.mark.parametrize(
    ("declaration", "options", "status", "cause"),
    [
        ("float[1, 10]", [], 1, "does not fit the shape [1, 10]"),
        ("float[1, 5, 8, 8]", [], 1, "1 or 3 channels"),
        ("int64[1, 3, 8, 8]", [], 1, "does not fit int64"),
        ("uint8[1, 3, 8, 8]", ["--mean", "0"], 1, "do not apply to uint8"),
        ("float[1, 3, 8, 8]", ["--mean", "0,0"], 1, "mean has 2 values"),
        ("float[1, 3, 8, 8]", ["--std", "1,0,1"], 2, "--std"),
        ("float[1, 3, 8, 8]", ["--crop", "nan"], 2, "--crop"),
    ],
)
def test_inputs_and_options_that_suit_no_image(declaration, options, status, cause):
    picture().save("image.png")
    save_identity(declaration)
    assert cause in refusal_of("image.png", *options, status=status)
