"""Whole classifiers, at image sizes that a software device gets through quickly."""

import numpy as np
import pytest

from bench.accuracy import TOLERANCES, relative_error
from bench.builder import random_inputs
from bench.networks import NETWORKS, build_network
from tests.harness import assert_close, assert_runs, check, open_session, reference


@pytest.mark.parametrize("name", NETWORKS)
def test_network(name, dtype):
    model = build_network(name, dtype, batch=2, size=64)
    inputs = random_inputs(model)
    expected = reference(model, inputs)
    first, second = expected[0]
    assert relative_error(first, second) > 5 * TOLERANCES["float16"], "the image must matter"
    assert_close(open_session(model, optimize=True).run(None, inputs), expected)


@pytest.mark.smoke
def test_mobilenet_at_full_size():
    check(build_network("mobilenet_v2", np.float16), optimize=True)


@pytest.mark.parametrize("name", ["mobilenet_v2", "resnet18"])
def test_fp16_without_matrix_units(name):
    check(build_network(name, np.float16, size=64), optimize=True, cooperative_matrix=0)


@pytest.mark.parametrize("name", ["mobilenet_v3_small", "keras_mobilenet"])
def test_symbolic_batch_and_size_without_onnx_runtimes_rewrites(name):
    model = build_network(name, np.float16, batch="batch", size="size")
    session = open_session(model)
    for batch, size in [(1, 64), (3, 45), (1, 64)]:
        assert_runs(session, model, random_inputs(model, batch=batch, size=size))
