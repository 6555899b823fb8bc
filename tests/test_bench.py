"""The benchmarks' commands that need no PyTorch."""

import re
import sys

import numpy as np
import onnx
import pytest

from bench import provider
from bench.operator_cases import CASES
from bench.operators import is_right, make
from tests.harness import open_session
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


def test_operators():
    report = run_benchmark("operators", "Arithmetic Add", "--sizes", "16")
    assert re.search(r"\| Add +\| 16 +\| 1 +\| [-\d.]+ +\| 2\.3 +\| [-\d.]+ +\| right", report)


def test_operator_cases_cover_every_family():
    text = (provider.ROOT / "docs" / "operators.md").read_text()
    rows = text[text.index("| Family |") :].split("\n\n")[0].splitlines()[2:]
    assert {case.family for case in CASES} == {row.split("|")[1].strip() for row in rows}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_operator_case_runs_and_is_judged(case):
    model, inputs = make(case, np.float16, 16)
    (output,) = open_session(model).run(None, inputs)
    assert is_right(model, inputs, output)
    assert not is_right(model, inputs, output + 1)
