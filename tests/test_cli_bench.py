"""vulkite bench."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from bench import provider
from tests.command import ON_CPU, TWO_INPUTS, parse_model, refusal, report, save_model, vulkite
from tests.command import scratch_folder as scratch_folder

BRIEFLY = "bench", "model.onnx", "--runs", "3", "--warm-up", "1"


@pytest.mark.smoke
def test_bench_times_the_runs_that_it_reports():
    save_model(TWO_INPUTS)
    np.save("a.npy", np.ones((4, 5), np.float32))
    options = ["--input", "a=a.npy", "--dim", "b:1=5", "--provider-option", "profile_file=profile"]
    result = report("bench", "model.onnx", "--warm-up", "2", *options)
    assert [value["shape"] for value in result["inputs"]] == [[4, 5], [4, 5]]
    assert (result["runs"], result["claimed_nodes"]) == (100, 1)
    assert provider.read_profile(Path("profile"))[0]["runs"] == 1 + 4 * (2 + 100)
    for times in result["on_device_ms"], result["host_to_host_ms"], result["pinned_ms"]:
        assert 0 < times["min"] <= times["median"] <= times["p90"] <= times["p99"] <= times["max"]
        assert times["min"] <= times["mean"] <= times["max"]
    assert result["queued_ms"]["mean"] > 0


def test_bench_makes_integers_that_are_valid_indices():
    save_model("(int64[batch, 50] x) => (float[?, ?] y) <float[2] t = {1, 2}> { y = Gather(t, x) }")
    printed = vulkite("bench", "model.onnx", "--runs", "3").stdout
    assert "x, int64 [1, 50]" in printed
    assert "host to host" in printed


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ("batch=2", "set it with --dim length=SIZE"),
        ("width=2", "open sizes are [b:1, batch, length]"),
        ("length=two", "expected a whole number"),
        ("length", "expected NAME=VALUE"),
        (f"length={2**62}", "past the limit of 16 GiB"),
    ],
)
def test_bench_asks_for_the_sizes_that_it_lacks(size, cause):
    save_model(TWO_INPUTS)
    assert cause in refusal("bench", "model.onnx", *ON_CPU, "--dim", size)


def test_memory_counts_the_tensors():
    save_model("(float[n] x) => (float[n] y) { y = Relu(x) }")
    size = 8_000_000
    on_gpu = report(*BRIEFLY, "--dim", f"n={size}")
    assert on_gpu["device_bytes"] >= 2 * 4 * size
    small, large = (report(*BRIEFLY, *ON_CPU, "--dim", f"n={n}") for n in (1, size))
    assert large["host_peak_bytes"] - small["host_peak_bytes"] >= 2 * 4 * size
    assert large["device_bytes"] == 0
    assert "host_to_host_ms" not in large


def test_the_comparison_gives_the_error_between_the_two_runs():
    save_model("(float[999] x) => (float[999] y, int64[1] i) { y = Exp(x) i = ArgMax(x) }")
    np.save("x.npy", np.linspace(-9, 9, 999, dtype=np.float32))
    for device in "gpu", "cpu":
        vulkite("run", "model.onnx", "--input", "x.npy", "--device", device, "--output-dir", device)
    gpu, cpu = (np.load(f"{device}/y.npy").astype(float) for device in ("gpu", "cpu"))
    result = report(*BRIEFLY, "--input", "x.npy", "--compare", "cpu")
    y, i = result["errors"]
    assert y["max_absolute"] == abs(gpu - cpu).max() > 0
    assert y["max_relative"] == pytest.approx(y["max_absolute"] / cpu.max())
    assert (i["name"], i["max_absolute"], i["non_finite"]) == ("i", 0, 0)
    assert result["cpu_ms"]["median"] > 0


def save_split_model(on_device="relu", on_cpu="det"):
    model = parse_model("(float[2, 2] x) => (float y) { r = Relu(x) y = Det(r) }")
    model.graph.node[0].name, model.graph.node[1].name = on_device, on_cpu
    onnx.save(model, "model.onnx")


@pytest.mark.smoke
def test_the_profile_sums_the_trace_whatever_the_nodes_are_called():
    names = 'on the "GPU" \\ é', 'a","args" : {"b\\\n{0}'
    save_split_model(*names)
    profile = report(*BRIEFLY, "--profile", "--trace", "new é/t.json")["profile"]
    rows = {row["place"]: row for row in profile["nodes"]}
    assert [rows[place]["nodes"] for place in ("device", "cpu")] == list(names)
    assert [row["calls"] for row in profile["nodes"]] == [1] * len(profile["nodes"])
    assert profile["nodes"] == sorted(profile["nodes"], key=lambda row: -row["ms"])

    assert list(Path("new é").iterdir()) == [Path(profile["trace"])]
    events = json.loads(Path(profile["trace"]).read_text())
    _, *timed = (int(event["args"]["nanoseconds"]) for event in events if event["cat"] == "Kernel")
    assert len(timed) == 3
    assert rows["device"]["ms"] == pytest.approx(np.mean(timed) / 1e6)


def test_text_has_each_table():
    save_split_model()
    printed = vulkite(*BRIEFLY, "--compare", "cpu", "--profile").stdout
    for words in "MB held", "one by one", "queued", "pinned", "CPU provider", "  y: ", " det\n":
        assert words in printed
    assert json.loads(Path("vulkite-trace.json").read_text())


def test_a_name_that_is_not_utf8_leaves_the_trace_valid():
    save_split_model(on_cpu="d??")
    Path("model.onnx").write_bytes(Path("model.onnx").read_bytes().replace(b"d??", b"d\xe9t"))
    rows = report(*BRIEFLY, *ON_CPU, "--profile")["profile"]["nodes"]
    assert {row["nodes"] for row in rows} == {"relu", "d\ufffdt"}


def test_a_failure_leaves_no_trace():
    save_model(TWO_INPUTS)
    assert "--dim length" in refusal(*BRIEFLY, *ON_CPU, "--profile")
    assert "cannot write '.'" in refusal(*BRIEFLY, "--profile", "--trace", ".")
    assert list(Path().iterdir()) == [Path("model.onnx")]
