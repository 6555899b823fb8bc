"""The command's .npy inputs, output files and labels."""

import io
from pathlib import Path

import numpy as np
import onnx
import pytest

from bench.builder import Builder
from tests.command import (
    COMMAND,
    ON_CPU,
    output_for,
    parse_model,
    refusal,
    refusal_of,
    report,
    run_arguments,
    save_identity,
    vulkite,
)
from tests.command import scratch_folder as scratch_folder

LABELS = ["tabby cat", 'a "dog", {0}', "café"]
LABELS_FILE = "\n".join(LABELS).encode()


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def assert_passes_through(array, version=None):
    native = np.array(array, array.dtype.newbyteorder("="), order="C")
    net = Builder(native.dtype)
    model = net.model(net.op("Identity", net.input(array.shape)))
    onnx.save(model, "model.onnx")
    Path("x.npy").write_bytes(npy_bytes(array, version))
    (output,) = report(*run_arguments(), *ON_CPU)["outputs"]
    np.testing.assert_array_equal(np.load(output["file"]), native, strict=True)


@pytest.mark.parametrize("code", "efdbhiqBHIQ?")
@pytest.mark.parametrize(("byte_order", "order"), [("<", "C"), (">", "F")])
def test_npy_of_every_type_and_order(code, byte_order, order):
    assert_passes_through(np.arange(24).reshape(2, 3, 4).astype(byte_order + code, order))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (3,), (2, 0), (600, 500)])
def test_npy_of_every_version_and_size(version, shape):
    assert_passes_through(np.array(np.random.default_rng(0).random(shape), np.float32), version)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy_bytes(np.zeros(3, np.float32))[:-1], "its data has 11 bytes; expected 12"),
        (npy_bytes(np.array([{}])), 'dtype is "|O"'),
        (npy_bytes(np.zeros(3, np.complex64)), 'dtype is "<c8"'),
        (npy_bytes(np.zeros(3, "f4,f4")), "holds records"),
        (b"\x93NUMPY\x04\x00", "version 4"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "past the limit of 10000"),
        (b"", "not a .npy"),
    ],
    ids=["cut", "objects", "complex", "records", "version", "header", "empty"],
)
def test_bad_npy_is_refused(content, cause):
    save_identity("float[3]")
    Path("x.npy").write_bytes(content)
    assert cause in refusal_of("x.npy")


def save_outputs_named(names):
    """Output i is i times the input, which is 1."""
    model = parse_model("(float x) => () { }")
    for index, name in enumerate(names):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(index), f"#{index}"))
        model.graph.node.append(onnx.helper.make_node("Mul", ["x", f"#{index}"], [name]))
        model.graph.output.add(name=name, type=model.graph.input[0].type)
    onnx.save(model, "model.onnx")
    np.save("x.npy", np.float32(1))


def test_each_output_gets_its_own_file_inside_the_folder():
    names = ["y:0", "a/b", "a%2Fb", "a_b", "a\\b", "..", "../up", f"{Path.cwd()}/top", 'q"\n{}']
    names += ["y" + "é" * 200 + end for end in "12"]
    save_outputs_named(names)
    outputs = report(*run_arguments(), *ON_CPU)["outputs"]
    assert [output["name"] for output in outputs] == names
    files = [Path(output["file"]) for output in outputs]
    assert [file.name for file in files[:2]] == ["y:0.npy", "a%2Fb.npy"]
    assert [np.load(file) for file in files] == list(range(len(names)))
    assert set(Path("out").iterdir()) == set(files)
    assert {path.name for path in Path().iterdir()} == {"model.onnx", "x.npy", "out"}


def test_a_failed_write_changes_no_file():
    save_outputs_named(["first", "second"])
    Path("out/second.npy").mkdir(parents=True)
    Path("out/first.npy").write_text("old")
    assert "cannot write 'out/second.npy'" in refusal(*run_arguments(), *ON_CPU)
    assert Path("out/first.npy").read_text() == "old"
    assert {path.name for path in Path("out").iterdir()} == {"first.npy", "second.npy"}


def test_a_write_that_is_cut_short_leaves_no_file():
    save_identity("float[n]")
    np.save("x.npy", np.zeros(100_000, np.float32))
    limited = "-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "sh", COMMAND
    message = refusal(*limited, *run_arguments(), *ON_CPU, command="sh")
    assert "cannot write 'out/y.npy': File too large" in message
    assert not list(Path("out").iterdir())


def test_a_path_with_an_equals_sign_needs_no_name():
    save_identity("float")
    np.save("seed=1.npy", np.float32(7))
    assert output_for("seed=1.npy") == 7


def save_scores(scores, labels=LABELS_FILE):
    save_identity("float[]")
    np.save("x.npy", np.float32(scores))
    Path("labels.txt").write_bytes(labels)
    return "run", "model.onnx", "--input", "x.npy", *ON_CPU, "--labels", "labels.txt"


@pytest.mark.parametrize(
    "scores",
    [np.log([[0.2, 0.1, 0.7]]) + 900, [0.2, 0.1, 0.7], np.reshape([0.2, 0.1, 0.7], (1, 3, 1, 1))],
    ids=["logits", "distribution", "pooled"],
)
def test_top_classes(scores):
    arguments = save_scores(scores)
    (top,) = report(*arguments)["top"]
    assert [(each["index"], each["label"]) for each in top] == [(i, LABELS[i]) for i in (2, 0, 1)]
    assert [each["probability"] for each in top] == pytest.approx([0.7, 0.2, 0.1], abs=1e-4)
    printed = vulkite(*arguments, "--top", "2").stdout.splitlines()
    assert printed[:2] == ["  70.0%  café", "  20.0%  tabby cat"]
    assert [line.split(":")[0] for line in printed[2:]] == ["Output", "Device", "Time"]


def test_top_without_labels_ranks_each_row():
    arguments = save_scores([[1, 5, 2], [9, 5, 2]])[:-2]
    rows = report(*arguments, "--top", "1")["top"]
    assert [[each["label"] for each in row] for row in rows] == [["class 1"], ["class 0"]]


@pytest.mark.parametrize(("start", "end"), [("\ufeff", "\r\n"), ("", "\r"), ("\n", " \n\n")])
def test_labels_as_editors_save_them(start, end):
    labels = start + "".join(label + end for label in LABELS)
    (top,) = report(*save_scores([3, 2, 1], labels.encode()))["top"]
    assert [each["label"] for each in top] == LABELS


@pytest.mark.parametrize(
    ("scores", "labels", "cause"),
    [
        ([1, 2, 3], b"a\nb", "each of the 2 labels; found y, float32 [3]"),
        ([1, 2], "a\nb".encode("utf-16"), "not UTF-8"),
        ([1, 2], "a\né".encode("cp1252"), "not UTF-8"),
        ([1, 2], b"\n", "'labels.txt': it is empty"),
        ([1, np.nan], b"a\nb", "NaN"),
    ],
)
def test_classes_that_cannot_be_named_are_refused(scores, labels, cause):
    assert cause in refusal(*save_scores(scores, labels))
