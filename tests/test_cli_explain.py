"""vulkite explain."""

from pathlib import Path

import onnx

from bench.builder import Builder
from tests.command import ON_CPU, refusal, report, vulkite
from tests.command import scratch_folder as scratch_folder


def save_split_model():
    net = Builder()
    x = net.op("Relu", net.conv(net.input(["batch", 8, "size", "size"]), 16))
    onnx.save(net.model(net.op("Tanh", net.op("Det", x))), "model.onnx")


def test_report_has_refusals_fusions_and_memory():
    save_split_model()
    Path("temporary").mkdir()
    result = report("explain", "model.onnx", "--dim", "size=5", TMPDIR="temporary")

    (declined,) = result["declined_nodes"]
    assert declined["op_type"] == "Det"
    assert "not supported" in declined["reason"]
    plans = {str(plan["input_shapes"]): plan for plan in result["plans"]}
    assert plans.keys() == {"[[1, 8, 5, 5]]", "[[1, 16]]"}
    convolving = plans["[[1, 8, 5, 5]]"]
    assert "Conv_0 + Relu_1" in [dispatch["nodes"] for dispatch in convolving["dispatches"]]
    assert convolving["weights_bytes"] >= 8 * 16 * 4
    assert convolving["arena_bytes"] >= 16 * 5 * 5 * 4
    assert result["dispatches"] == len(convolving["dispatches"]) + 1
    assert not list(Path("temporary").glob("*vulkite*"))


def test_text_says_the_same():
    save_split_model()
    printed = vulkite("explain", "model.onnx", "--dim", "size=5").stdout
    assert "running 3 of 4 nodes" in printed
    assert "Det 'Det_2': the operator Det is not supported" in printed
    assert "Conv_0 + Relu_1" in printed


def test_open_sizes_are_asked_for():
    save_split_model()
    assert "--dim size=SIZE" in refusal("explain", "model.onnx")


def test_on_the_cpu_nothing_is_dispatched():
    save_split_model()
    result = report("explain", "model.onnx", "--dim", "size=5", *ON_CPU)
    assert (result["dispatches"], result["plans"]) == (0, [])
