"""The benchmarks' commands that need no PyTorch."""

import re
import sys

import onnx

from bench import provider
from tests.models import small_classifier
from tests.validation import run_child


def run_benchmark(name, *arguments):
    return run_child([sys.executable, "-m", f"bench.{name}", *arguments], cwd=provider.ROOT).stdout


def test_profile_of_a_file_with_symbolic_axes(tmp_path):
    path = tmp_path / "model.onnx"
    onnx.save(small_classifier(), path)
    report = run_benchmark("profile", path, "--batch", "2", "--size", "12")
    assert "[[2, 3, 12, 12]]" in report
    assert "Conv_0" in report
    assert provider.device_name() in report
    assert float(report.split()[-1]) <= 1e-4


def test_planning():
    report = run_benchmark("planning", "--layers", "1", "--heads", "1", "--sessions", "1")
    assert provider.device_name() in report
    assert len(re.findall(r"\| -?\d+\.\d+ +\|", report)) == 3
