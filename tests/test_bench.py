"""The profiler's command, which reaches all of the benchmark that needs no PyTorch."""

import sys

import onnx

from bench import provider
from tests.models import small_classifier
from tests.validation import run_child


def test_profile_of_a_file_with_symbolic_axes(tmp_path):
    path = tmp_path / "model.onnx"
    onnx.save(small_classifier(), path)
    command = [sys.executable, "-m", "bench.profile", path, "--batch", "2", "--size", "12"]
    report = run_child(command, cwd=provider.ROOT).stdout
    assert "[[2, 3, 12, 12]]" in report
    assert "Conv_0" in report
    assert provider.device_name() in report
    assert float(report.split()[-1]) <= 1e-4
