"""The benchmark of a run's overhead, whose programs are built against the packages."""

import re

import pytest

from bench import provider
from bench.overhead import programs
from tests.c_api import RELU
from tests.command import save_model
from tests.test_bench import run_benchmark
from tests.validation import run_child
from tools.toolchains import DOTNET_APP_VARIABLES


@pytest.mark.usefixtures("packages")
def test_times_each_language_and_refuses_a_wrong_output():
    programs.build()
    report = run_benchmark("overhead", "--megabytes", "1")
    assert provider.device_name() in report
    rows = re.findall(r"^\| (\S+) +\| \d+\.\d ", report, re.MULTILINE)
    assert rows == ["C", "C#", "Python", "ordinary", "pinned"]

    save_model(RELU)
    for program in programs.PROGRAMS.values():
        command = [program, "model.onnx", "0", "0", "1", "4", "4"]
        process = run_child(command, status=1, environment=DOTNET_APP_VARIABLES)
        assert "an output is wrong" in process.stderr
