"""Times what a sequence length costs when it is new: its first run, less a repeat of that run."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import NDArray

from bench import provider
from bench.arguments import positive
from bench.builder import TYPES, Tensors
from bench.layers import bert
from bench.table import table

# These share their pipelines, which the longest compiles before any is timed.
LENGTHS = range(32, 16, -1)
RECORDED = 5  # of them also run, which is slow on a software device
# Each of these is past another power of two, so its kernels' variants must be ranked anew.
RANKED_LENGTHS = [16, 17, 33, 65, 129, 257]

Run = Callable[[], object]


def only_shapes(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that gives its outputs' shapes. Every node is lowered, and none reaches the driver."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for output in copy.graph.output:
        name = f"shape of {output.name}"
        copy.graph.node.append(onnx.helper.make_node("Shape", [output.name], [name]))
        output.CopyFrom(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, None))
    return copy


def tokens(session: ort.InferenceSession, length: int) -> Tensors:
    return {value.name: np.ones([1, length], np.int64) for value in session.get_inputs()}


def whole_run(session: ort.InferenceSession, length: int) -> Run:
    return partial(session.run, None, tokens(session, length))


def run_until_planned(
    session: ort.InferenceSession, outputs: list[NDArray[Any]], length: int
) -> Run:
    """Its outputs are bound for a batch of two, which stops it between planning and recording."""
    inputs = {name: provider.upload(x) for name, x in tokens(session, length).items()}
    misfits = [provider.allocate([2, *y.shape[1:]], y.dtype) for y in outputs]
    binding = provider.bind(session, inputs, misfits)

    def run() -> None:
        try:
            session.run_with_iobinding(binding)
        except RuntimeError as error:
            if "shape" in str(error).lower():
                return
            raise
        raise RuntimeError("the model's outputs must have the batch as their first axis")

    return run


def calling_thread_seconds(run: Run) -> float:
    """Leaves out the wait for the device, whose jitter would hide the rest."""
    start = time.thread_time()
    run()
    return time.thread_time() - start


def added_seconds(runs: Iterable[Run]) -> list[float]:
    return [calling_thread_seconds(run) - calling_thread_seconds(run) for run in runs]


def open_quietly(model: onnx.ModelProto) -> ort.InferenceSession:
    settings = ort.SessionOptions()
    settings.log_severity_level = 4  # only fatal errors, since runs are stopped on purpose
    return provider.open_session(model.SerializeToString(), settings=settings)


def measure(model: onnx.ModelProto) -> dict[str, list[float]]:
    """The first of each list of lengths only warms its session up."""
    session = open_quietly(only_shapes(model))
    _, *ranking = added_seconds(whole_run(session, length) for length in RANKED_LENGTHS)
    session = open_quietly(model)
    outputs = session.run(None, tokens(session, LENGTHS[0]))
    planning = added_seconds(run_until_planned(session, outputs, n) for n in LENGTHS[1:])
    recording = added_seconds(whole_run(session, length) for length in LENGTHS[-RECORDED:])
    return {
        "The engine's plan": planning,
        "Its lowering, past a power of two": ranking,
        "Descriptors and commands, through the driver": recording,
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.planning", description=__doc__)
    parser.add_argument(
        "model", nargs="?", type=Path, help="a file whose inputs are int64 of [batch, length]"
    )
    parser.add_argument("--layers", type=positive, default=12, help="of the BERT that is built")
    parser.add_argument("--heads", type=positive, default=12, help="each is 64 wide")
    parser.add_argument("--type", choices=TYPES, default="fp16")
    parser.add_argument("--sessions", type=positive, default=3, help="each plans every length")
    arguments = parser.parse_args()

    if arguments.model:
        model = onnx.load(arguments.model)
    else:
        model = bert(TYPES[arguments.type], arguments.layers, 64 * arguments.heads, arguments.heads)
    sessions = [measure(model) for _ in range(arguments.sessions)]
    rows = [
        [title, f"{1000 * statistics.median(t for each in sessions for t in each[title]):.3f}"]
        for title in sessions[0]
    ]
    print(table([f"A new length on {provider.device_name()}", "ms"], rows))


if __name__ == "__main__":
    main()
