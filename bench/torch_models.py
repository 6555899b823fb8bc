"""torchvision's networks from a fixed random state, and their ONNX exports."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
import torchvision
from numpy.typing import NDArray

INPUT = "image"
CALIBRATION_IMAGES = 8


def make_network(name: str, size: int) -> torch.nn.Module:
    """In fp32 and evaluation mode, with the same weights in every process."""
    torch.manual_seed(0)
    network = torchvision.models.get_model(name, weights=None)
    # Untrained batch norms shrink the signal to nothing, and then any result would agree.
    # With a momentum of 1 they take the statistics of one batch.
    network.eval()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.train()
            # Centred on a ReLU's corner, a random network is chaotic: fp16's rounding alone then
            # moves ResNet-50's logits by 4%, whoever computes them.
            torch.nn.init.uniform_(module.bias, 0.5, 1.5)
    with torch.no_grad():
        network(torch.randn(CALIBRATION_IMAGES, 3, size, size))
    return network.eval()


def run_in_fp32(network: torch.nn.Module, images: NDArray[Any]) -> NDArray[Any]:
    with torch.no_grad():
        logits: NDArray[Any] = network(torch.from_numpy(images).float()).numpy()
    return logits


def export(
    network: torch.nn.Module, batch: int | str, size: int, *, dynamo: bool = False
) -> onnx.ModelProto:
    """A string for `batch` makes that axis symbolic. `dynamo` picks the newer exporter."""
    options: dict[str, Any] = {"opset_version": 20 if dynamo else 17}
    if isinstance(batch, str):
        if dynamo:
            options["dynamic_shapes"] = ({0: batch},)
        else:
            options["dynamic_axes"] = {INPUT: {0: batch}, "logits": {0: batch}}
    example = torch.zeros(2 if isinstance(batch, str) else batch, 3, size, size)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the older exporter's notices of deprecation
        path = Path(folder) / "model.onnx"
        torch.onnx.export(
            network,
            (example,),
            path,
            input_names=[INPUT],
            output_names=["logits"],
            dynamo=dynamo,
            verbose=False,
            **options,
        )
        return onnx.load(path)
