"""Real exports of torchvision's networks, from both of PyTorch's exporters."""

import numpy as np
import pytest

from bench.builder import random_inputs, retyped
from tests.harness import assert_runs, open_session

SIZE = 96


@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
@pytest.mark.parametrize(
    "name", ["mobilenet_v2", "mobilenet_v3_small", "resnet18", "resnet50", "efficientnet_b0"]
)
def test_export_with_a_symbolic_batch(name, dynamo):
    torch_models = pytest.importorskip("bench.torch_models", reason="needs torchvision")
    if dynamo:
        pytest.importorskip("onnxscript")
    network = torch_models.make_network(name, SIZE)
    example = torch_models.make_input(name, 2, SIZE, np.float32)
    exported = torch_models.export(network, example, open_batch=True, dynamo=dynamo)
    for dtype in (np.float32, np.float16):
        model = retyped(exported, dtype)
        session = open_session(model, optimize=True)
        for batch in (1, 3):
            assert_runs(session, model, random_inputs(model, batch=batch))
