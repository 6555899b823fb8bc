"""A C++ program registers the provider with stock ONNX Runtime."""

import numpy as np
import onnx
import pytest

from bench import provider
from bench.builder import Builder, random_inputs
from tests.harness import assert_close, reference
from tests.validation import run_child


def run_program(model, values, folder, status=0):
    onnx.save(model, folder / "model.onnx")
    return run_child(
        [provider.BUILD / "tests" / "cpp_registration", provider.LIBRARY, folder / "model.onnx"],
        input=" ".join(map(str, values.ravel())),
        status=status,
    )


@pytest.mark.smoke
def test_runs_from_the_host_and_from_the_device(tmp_path):
    builder = Builder()
    model = builder.model(builder.op("Relu", builder.conv(builder.input([2, 3, 9, 9]), 5, 3)))
    inputs = random_inputs(model)
    (expected,) = reference(model, inputs)

    process = run_program(model, inputs["x0"], tmp_path)

    lines = process.stdout.splitlines()
    outputs = [np.array(line.split(), np.float32).reshape(expected.shape) for line in lines]
    assert_close(outputs, [expected, expected])


def test_a_declined_node_is_an_error_with_a_logged_reason(tmp_path):
    builder = Builder()
    model = builder.model(builder.op("Det", builder.op("Relu", builder.input([2, 3, 3]))))

    process = run_program(model, np.zeros(18), tmp_path, status=1)

    assert "Det 'Det_1'" in process.stderr
    assert "fallback to CPU EP has been explicitly disabled" in process.stderr
