"""Times operators of every family against the least that a GPU could take, and checks each."""

import argparse
import math
import re
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import DTypeLike, NDArray

from bench import provider
from bench.accuracy import TOLERANCES, relative_error
from bench.arguments import positive
from bench.builder import TYPES, Builder, Tensors, random_inputs, retyped
from bench.measure import profile, time_on_device
from bench.operator_cases import CASES, DEPTH, Case, on_square
from bench.table import table


def make(case: Case, dtype: DTypeLike, size: int) -> tuple[onnx.ModelProto, Tensors]:
    net = Builder(dtype, opset=23)
    model = net.model(case.build(net, size))
    model.graph.output[0].ClearField("type")
    return model, random_inputs(model)


def is_right(model: onnx.ModelProto, inputs: Tensors, output: NDArray[Any]) -> bool:
    """By the CPU provider in fp32. Integers must be exact."""
    wide = {name: x.astype(np.float32) if x.dtype.kind == "f" else x for name, x in inputs.items()}
    source = retyped(model, np.float32).SerializeToString()
    (expected,) = ort.InferenceSession(source, providers=["CPUExecutionProvider"]).run(None, wide)
    tolerance = TOLERANCES.get(output.dtype.name, 0)
    return output.shape == expected.shape and relative_error(output, expected) <= tolerance


def moved_bytes(model: onnx.ModelProto, inputs: Tensors, output: NDArray[Any]) -> int:
    constants = sum(len(constant.raw_data) for constant in model.graph.initializer)
    return constants + sum(array.nbytes for array in [*inputs.values(), output])


def time_run(model: onnx.ModelProto, inputs: Tensors) -> tuple[float, NDArray[Any]]:
    """In microseconds."""
    milliseconds, output = time_on_device(provider.open_session(model.SerializeToString()), inputs)
    return 1000 * milliseconds, output


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.operators", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="picks families and operators")
    parser.add_argument("--type", choices=TYPES, default="fp16")
    parser.add_argument("--sizes", nargs="+", type=positive, default=[64, 4096], metavar="N")
    # These three were measured on an H100.
    parser.add_argument("--dispatch-us", type=float, default=2.3, help="of an empty dispatch")
    parser.add_argument("--gb-per-s", type=positive, default=2977, help="of a copy")
    parser.add_argument("--tflop-per-s", type=float, default=630, help="of the matrix units")
    arguments = parser.parse_args()
    if any(size % DEPTH for size in arguments.sizes):
        parser.error(f"each size must be a multiple of {DEPTH}")
    arguments.cases = [c for c in CASES if re.search(arguments.pattern, f"{c.family} {c.name}")]
    if not arguments.cases:
        parser.error(f"no family or operator matches '{arguments.pattern}'")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    dtype = TYPES[arguments.type]
    # What a run takes beside its one dispatch: Python, ONNX Runtime and the submission.
    overhead = time_run(*make(on_square("", "Neg"), dtype, 1))[0] - arguments.dispatch_us
    rows = []
    for case in arguments.cases:
        for size in arguments.sizes:
            model, inputs = make(case, dtype, size)
            microseconds, output = time_run(model, inputs)
            taken = microseconds - overhead
            floor = arguments.dispatch_us + max(
                moved_bytes(model, inputs, output) / (arguments.gb_per_s * 1e3),
                case.flops(size) / (arguments.tflop_per_s * 1e6),
            )
            plans = profile(model.SerializeToString(), inputs, {})
            count = sum(len(plan["dispatches"]) for plan in plans)
            figures = [f"{figure:.1f}" for figure in (taken, floor, taken / floor)]
            verdict = "right" if is_right(model, inputs, output) else "WRONG"
            rows.append([case.family, case.name, size, count, *figures, verdict])
    print(f"{arguments.type} on {provider.device_name()}, less {math.ceil(overhead)} us a run\n")
    print(table(["Family", "Operator", "N", "Dispatches", "us", "Floor", "Ratio", "Output"], rows))
    return int(any(row[-1] != "right" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
