"""Times vulkite and PyTorch's best on image networks and BERT, and checks both outputs."""

import argparse
import itertools
import json
import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime as ort
import torch
from numpy.typing import NDArray

from bench import provider
from bench.accuracy import TOLERANCES, relative_error
from bench.arguments import make_parser, positive
from bench.builder import TYPES, Tensors, retyped
from bench.measure import Measurement, measure, new_process, profile
from bench.peer import VARIANTS, Peer
from bench.report import Record, contenders, describe
from bench.startup import measure_startup
from bench.torch_models import INPUT, TRANSFORMERS, export, make_input, make_network, run_in_fp32

MODELS = [
    "mobilenet_v2",
    "mobilenet_v3_large",
    "efficientnet_b0",
    "resnet18",
    "resnet50",
    *TRANSFORMERS,
]


@dataclass
class Case:
    model: str
    type: str
    batch: int
    size: int

    @cached_property
    def values(self) -> NDArray[Any]:
        return make_input(self.model, self.batch, self.size, TYPES[self.type])

    @property
    def inputs(self) -> Tensors:
        return {INPUT: self.values}

    @cached_property
    def network(self) -> torch.nn.Module:
        return make_network(self.model, self.size)

    @cached_property
    def exported(self) -> bytes:
        model = export(self.network, self.values, dynamo=self.model in TRANSFORMERS)
        return bytes(retyped(model, TYPES[self.type]).SerializeToString())

    @cached_property
    def expected(self) -> NDArray[Any]:
        return run_in_fp32(self.network, self.values)

    def judge(self, timed: Measurement) -> Record:
        error = relative_error(timed.output, self.expected)
        return {"device_ms": timed.device_ms, "host_ms": timed.host_ms, "error": error}


def progress(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def measure_memory(case: Case, options: Mapping[str, str]) -> Record:
    """In a new process, whose device memory is then this model's alone."""
    with new_process() as process:
        (plan,) = process.submit(profile, case.exported, case.inputs, options).result()
    kept = ("weights_bytes", "peak_live_bytes", "device_bytes", "dispatches")
    held = {key: plan[key] for key in kept}
    return {**held, "bound_bytes": provider.memory_bound_bytes(plan)}


def run_together(cases: tuple[Case, ...], arguments: argparse.Namespace) -> list[Record]:
    """Compiles the peers of all these cases at once. Nothing is timed until all are idle."""
    options = dict(arguments.option)
    with ExitStack() as stack:
        peers = [
            None
            if arguments.no_peer
            else stack.enter_context(closing(Peer(c.model, c.size, c.type, c.values)))
            for c in cases
        ]
        progress("exporting" if arguments.no_peer else "exporting, and compiling with PyTorch")
        memories = [measure_memory(case, options) for case in cases]
        for compiling in filter(None, peers):
            compiling.wait()
        results = []
        for case, peer, memory in zip(cases, peers, memories, strict=True):
            progress(f"timing {case.model}, {case.type}, batch {case.batch}")
            ours = measure(case.exported, case.inputs, options)
            theirs = peer.measure() if peer else {}
            results.append(
                {
                    "model": case.model,
                    "type": case.type,
                    "batch": case.batch,
                    "vulkite": case.judge(ours),
                    "pytorch": {name: case.judge(timed) for name, timed in theirs.items()},
                    **memory,
                }
            )
        return results


def faults(result: Record) -> list[str]:
    case = f"{result['model']}, {result['type']}, batch {result['batch']}"
    tolerance = TOLERANCES[np.dtype(TYPES[result["type"]]).name]
    found = [
        f"{case}: the error of {name} is {timed['error']:.1e}, over {tolerance:.0e}"
        for name, timed in contenders(result).items()
        if not timed["error"] <= tolerance  # so that NaN fails
    ]
    if result["device_bytes"] > result["bound_bytes"]:
        found.append(f"{case}: device memory is over its bound")
    return found


def parse_arguments() -> argparse.Namespace:
    parser = make_parser("bench", __doc__)
    parser.add_argument("--model", nargs="+", choices=MODELS, default=MODELS[:1])
    parser.add_argument("--type", nargs="+", choices=TYPES, default=["fp16"])
    parser.add_argument("--batch", nargs="+", type=positive, default=[1, 32])
    parser.add_argument("--no-peer", action="store_true", help="time vulkite alone")
    arguments = parser.parse_args()
    if not provider.LIBRARY.is_file():
        parser.error(f"{provider.LIBRARY} is missing: run ./dev build")
    # Unlike is_available(), this leaves CUDA uninitialised, which would hasten the timed starts.
    if not arguments.no_peer and torch.cuda.device_count() == 0:
        parser.error("PyTorch finds no CUDA device: pass --no-peer to time vulkite alone")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    chosen = itertools.product(arguments.model, arguments.type, arguments.batch)
    cases = [Case(model, element, batch, arguments.size) for model, element, batch in chosen]

    progress("timing process starts")
    startup = measure_startup(cases[0].exported, cases[0].inputs)
    cases_at_once = max(1, len(os.sched_getaffinity(0)) // len(VARIANTS))
    results = []
    for some in itertools.batched(cases, cases_at_once):
        results += run_together(some, arguments)

    setting = {
        "device": provider.device_name(),
        "onnxruntime": ort.__version__,
        "torch": torch.__version__,
        "image size": arguments.size,
    }
    if not arguments.no_peer:
        setting["PyTorch's device"] = torch.cuda.get_device_name()
    report = {"setting": setting, "results": results, "startup": startup}
    print(json.dumps(report, indent=2) if arguments.json else describe(report))
    found = [fault for result in results for fault in faults(result)]
    for fault in found:
        progress(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
