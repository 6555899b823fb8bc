"""torchvision's networks and BERT from a fixed random state, and their ONNX exports."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import torchvision
from numpy.typing import DTypeLike, NDArray

INPUT = "input"
CALIBRATION_IMAGES = 8
BERT = "bert_base"
TRANSFORMERS = [BERT, "vit_b_16"]
TOKENS = 128
VOCABULARY = 30522


class Bert(torch.nn.Module):  # type: ignore[misc]  # the linter has no PyTorch
    """From token ids to the last layer's states."""

    def __init__(self) -> None:
        import transformers  # it takes seconds, in each of many processes

        super().__init__()
        config = transformers.BertConfig(vocab_size=VOCABULARY)
        self.encoder = transformers.BertModel(config, add_pooling_layer=False)

    def forward(self, ids: torch.Tensor) -> Any:
        return self.encoder(input_ids=ids).last_hidden_state


def make_input(name: str, batch: int, size: int, dtype: DTypeLike) -> NDArray[Any]:
    random = np.random.default_rng(0)
    if name == BERT:
        return random.integers(VOCABULARY, size=(batch, TOKENS))
    return random.standard_normal((batch, 3, size, size)).astype(dtype)


def as_tensor(values: NDArray[Any]) -> torch.Tensor:
    """Floats become fp32."""
    tensor = torch.from_numpy(values)
    return tensor.float() if tensor.is_floating_point() else tensor


def make_network(name: str, size: int) -> torch.nn.Module:
    """In fp32 and evaluation mode, with the same weights in every process."""
    torch.manual_seed(0)
    if name == BERT:
        return Bert().eval()
    if name in TRANSFORMERS:
        network = torchvision.models.get_model(name, weights=None, image_size=size)
        torch.nn.init.normal_(network.heads.head.weight, std=0.02)  # it starts as zeros
        return network.eval()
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


def run_in_fp32(network: torch.nn.Module, values: NDArray[Any]) -> NDArray[Any]:
    with torch.no_grad():
        logits: NDArray[Any] = network(as_tensor(values)).numpy()
    return logits


def export(
    network: torch.nn.Module,
    example: NDArray[Any],
    *,
    open_batch: bool = False,
    dynamo: bool = False,
) -> onnx.ModelProto:
    """`open_batch` makes the first axis the symbol "batch". `dynamo` picks the newer exporter."""
    options: dict[str, Any] = {"opset_version": 20 if dynamo else 17}
    if open_batch:
        if dynamo:
            options["dynamic_shapes"] = ({0: "batch"},)
        else:
            options["dynamic_axes"] = {INPUT: {0: "batch"}, "logits": {0: "batch"}}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the older exporter's notices of deprecation
        path = Path(folder) / "model.onnx"
        torch.onnx.export(
            network,
            (as_tensor(example),),
            path,
            input_names=[INPUT],
            output_names=["logits"],
            dynamo=dynamo,
            verbose=False,
            **options,
        )
        return onnx.load(path)
