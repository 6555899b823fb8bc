"""Times what a sequence length costs when it is new: its first run, less a repeat of that run."""

import argparse
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

from bench import provider
from bench.arguments import positive
from bench.builder import TYPES
from bench.layers import bert
from bench.table import table

# These share their pipelines, which the longest compiles before any is timed.
LENGTHS = range(32, 16, -1)
# Each of these is past another power of two, so its kernels' variants must be ranked anew.
RANKED_LENGTHS = [16, 17, 33, 65, 129, 257]


def only_shapes(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that gives its outputs' shapes. Every node is lowered, and none reaches the driver."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for output in copy.graph.output:
        name = f"shape of {output.name}"
        copy.graph.node.append(onnx.helper.make_node("Shape", [output.name], [name]))
        output.CopyFrom(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, None))
    return copy


def calling_thread_seconds(session: ort.InferenceSession, length: int) -> float:
    """Leaves out the wait for the device, whose jitter would hide the rest."""
    inputs = {value.name: np.ones([1, length], np.int64) for value in session.get_inputs()}
    start = time.thread_time()
    session.run(None, inputs)
    return time.thread_time() - start


def added_ms(model: onnx.ModelProto, lengths: Sequence[int], sessions: int) -> float:
    """The first length only warms the session up."""
    added = []
    for _ in range(sessions):
        session = provider.open_session(model.SerializeToString())
        calling_thread_seconds(session, lengths[0])
        for length in lengths[1:]:
            first = calling_thread_seconds(session, length)
            added.append(first - calling_thread_seconds(session, length))
    return 1000 * statistics.median(added)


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
    lowered = only_shapes(model)
    cases = [
        ("Lowering alone", lowered, LENGTHS),
        ("Lowering, past a power of two", lowered, RANKED_LENGTHS),
        ("The whole plan, with the driver", model, LENGTHS),
    ]
    rows = [
        [title, f"{added_ms(timed, lengths, arguments.sessions):.3f}"]
        for title, timed, lengths in cases
    ]
    print(table([f"A new length on {provider.device_name()}", "ms"], rows))


if __name__ == "__main__":
    main()
