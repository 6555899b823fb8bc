"""Times one model on vulkite, end to end and dispatch by dispatch. Needs no PyTorch."""

import json
import textwrap
from pathlib import Path

import onnx
import onnxruntime as ort

from bench import provider
from bench.accuracy import relative_error
from bench.arguments import make_parser, positive
from bench.builder import TYPES, random_inputs
from bench.measure import measure, profile
from bench.networks import NETWORKS, build_network
from bench.table import megabytes, table

NODES_WIDTH = 48


def describe(plan: provider.Plan) -> str:
    dispatches = plan["dispatches"]
    rows = [
        [
            index,
            f"{dispatch['microseconds']:.1f}",
            dispatch["kernel"],
            dispatch["variant"],
            dispatch["workgroups"],
            textwrap.shorten(dispatch["nodes"].replace(",", ", "), NODES_WIDTH, placeholder=" ..."),
        ]
        for index, dispatch in enumerate(dispatches)
    ]
    total = sum(dispatch["microseconds"] for dispatch in dispatches)
    memory = ", ".join(
        f"{part.replace('_', ' ')} {megabytes(plan[f'{part}_bytes'])}"
        for part in ("weights", "arena", "peak_live", "device")
    )
    return (
        f"{table(['#', 'us', 'Kernel', 'Variant', 'Workgroups', 'Nodes'], rows)}\n\n"
        f"Inputs {plan['input_shapes']}: {len(dispatches)} dispatches, {plan['barriers']} barriers,"
        f" {total:.1f} us when timed one by one\nMB: {memory}"
    )


def main() -> None:
    parser = make_parser("bench.profile", __doc__)
    parser.add_argument("model", help=f"an ONNX file, or one of {', '.join(NETWORKS)}")
    parser.add_argument("--batch", type=positive, default=1)
    parser.add_argument("--type", choices=TYPES, default="fp16", help="of a named network")
    arguments = parser.parse_args()

    source: bytes | Path
    if arguments.model in NETWORKS:
        model = build_network(
            arguments.model, TYPES[arguments.type], arguments.batch, arguments.size
        )
        source = model.SerializeToString()
    elif (source := Path(arguments.model)).is_file():
        model = onnx.load(source, load_external_data=False)
    else:
        parser.error(f"'{arguments.model}' is neither a file nor one of {', '.join(NETWORKS)}")
    # Where a file leaves axes open, the first is taken as the batch and the others as the image.
    sizes = {
        axis.dim_param: arguments.size if index else arguments.batch
        for value in model.graph.input
        for index, axis in enumerate(value.type.tensor_type.shape.dim)
    }
    inputs = random_inputs(model, **sizes)

    options = dict(arguments.option)
    timed = measure(source, inputs, options)
    plans = profile(source, inputs, options)
    expected = ort.InferenceSession(source, providers=["CPUExecutionProvider"]).run(None, inputs)
    error = relative_error(timed.output, expected[0])
    if arguments.json:
        summary = {"device_ms": timed.device_ms, "host_ms": timed.host_ms, "error": error}
        print(json.dumps({"device": provider.device_name(), **summary, "plans": plans}))
        return
    print(*map(describe, plans), sep="\n\n")
    print(
        f"{provider.device_name()}: {timed.device_ms:.3f} ms with tensors on the device, "
        f"{timed.host_ms:.3f} ms host to host; relative error against the CPU {error:.1e}"
    )


if __name__ == "__main__":
    main()
