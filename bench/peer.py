"""PyTorch at its fastest: compiled, channels-last, replayed as a CUDA graph, TF32 off.

Its settings are global and compiling is slow, so each variant lives in a process of its own.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch._inductor.config
from numpy.typing import NDArray

from bench.measure import Measurement, new_process
from bench.timing import median_ms
from bench.torch_models import make_network

DEVICE = "cuda"
TYPES = {"fp32": torch.float32, "fp16": torch.float16}
RUNS_BEFORE_CAPTURE = 3  # compiling, tuning and allocating must be over by then


@dataclass(frozen=True)
class Variant:
    freezing: bool
    cudnn_benchmark: bool

    def __str__(self) -> str:
        return " + ".join(name for name, chosen in vars(self).items() if chosen) or "default"


VARIANTS = [Variant(freezing, tuned) for freezing in (False, True) for tuned in (False, True)]

# In a variant's process: what `compile_variant` leaves for `measure_variant`.
_compiled: list[Callable[[], Measurement]] = []


def compile_variant(
    name: str, size: int, element: str, values: NDArray[Any], variant: Variant
) -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # standard output is for the report
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = variant.cudnn_benchmark
    # Dynamo reads `freezing` from the global configuration, so it cannot be an option of compile.
    torch._inductor.config.freezing = variant.freezing
    torch._inductor.config.compile_threads = 1  # the other variants fill the cores

    host_input = torch.from_numpy(values)
    layout = torch.channels_last if host_input.is_floating_point() else torch.preserve_format
    network = make_network(name, size).to(DEVICE, TYPES[element], memory_format=layout)
    device_input = host_input.to(DEVICE, memory_format=layout)
    compiled = torch.compile(network, fullgraph=True, dynamic=False)

    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(RUNS_BEFORE_CAPTURE):
            compiled(device_input)
    stream.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        output = compiled(device_input)
    wait = torch.cuda.current_stream().synchronize

    def on_device() -> None:
        graph.replay()
        wait()

    def host_to_host() -> None:
        # In two steps, so that the GPU changes the layout: in one, the CPU would.
        device_input.copy_(host_input.to(DEVICE))
        graph.replay()
        output.cpu()

    # A CUDA graph holds bare addresses, so the owner of the weights has to outlive it.
    def measure(_owner: object = compiled) -> Measurement:
        return Measurement(median_ms(on_device), median_ms(host_to_host), output.cpu().numpy())

    _compiled.append(measure)


def measure_variant() -> Measurement:
    return _compiled[0]()


class Peer:
    """Starts compiling every variant at once."""

    def __init__(self, name: str, size: int, element: str, values: NDArray[Any]) -> None:
        self._processes = {variant: new_process() for variant in VARIANTS}
        self._compiling = {
            variant: process.submit(compile_variant, name, size, element, values, variant)
            for variant, process in self._processes.items()
        }

    def wait(self) -> None:
        for compiling in self._compiling.values():
            compiling.result()

    def measure(self) -> dict[str, Measurement]:
        """One variant at a time."""
        return {
            str(variant): process.submit(measure_variant).result()
            for variant, process in self._processes.items()
        }

    def close(self) -> None:
        for process in self._processes.values():
            process.shutdown()
