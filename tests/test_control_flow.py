"""If, Loop and Scan, with their tensors on the device."""

import numpy as np
import onnx
import pytest

from tests.forms import Draw, assert_same
from tests.harness import open_session, run_on_cpu

BRANCH = """(bool choice, float[3, 2] x) => (float y, float z) {
    outer = Tanh(x)
    y, z = If(choice) <
        then_branch = first () => (float a, float b) { a = Add(outer, x) b = Identity(outer) },
        else_branch = second () => (float c, float d) {
            c = Transpose(outer)
            d = Constant<value = float[1] {4}>()
        }
    >
}"""

LOOP = """(int64 turns, bool going, float[3, 2] x) => (float y, float all, int64 numbers) {
    outer = Abs(x)
    y, all, numbers = Loop(turns, going, x) <
        body = body (int64 turn, bool still, float[3, 2] state)
            => (bool more, float next, float each, int64 number) {
            next = Add(state, outer)
            each = Sin(next)
            number = Identity(turn)
            limit = Constant<value = float {9}>()
            peak = ReduceMax<keepdims = 0>(next)
            more = Less(peak, limit)
        }
    >
}"""

SCAN = """(float[3] start, float[N, 3] x) => (float y, float all) {
    y, all = Scan(start, x) <
        num_scan_inputs = 1, %s
        body = body (float[3] state, float[3] row) => (float[3] next, float[3] each) {
            next = Add(state, row)
            each = Tanh(next)
        }
    >
}"""


STRINGS = """(bool choice, string[1] text) => (float y) {
    y = If(choice) <
        then_branch = first () => (float a) { a = Cast<to = 1>(text) },
        else_branch = second () => (float b) { b = Constant<value = float[1] {4}>() }
    >
}"""


MAPPED = """(float[3, 2] x) => (float y) {
    rows = SplitToSequence(x)
    mapped = SequenceMap(rows) <body = body (float[1, 2] row) => (float each) { each = Tanh(row) }>
    y = ConcatFromSequence<axis = 0>(mapped)
}"""


def check_runs(graph, runs, opset=17, **options):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> graph {graph}')
    for body in [model.graph, *(a.g for node in model.graph.node for a in node.attribute)]:
        for output in body.output:  # the text's `float y` would be a scalar
            if not output.type.tensor_type.shape.dim:
                output.type.tensor_type.ClearField("shape")
    session = open_session(model, **options)
    for inputs in runs:
        assert_same(session.run(None, inputs), run_on_cpu(model, inputs))


@pytest.mark.smoke
@pytest.mark.parametrize("opset", [13, 25])
def test_if(opset):
    x = Draw(0).tensor([3, 2])
    check_runs(
        BRANCH, [{"choice": np.array(choice), "x": x} for choice in (True, False, True)], opset
    )


def test_body_of_a_sequence_map():
    check_runs(MAPPED, [{"x": Draw(0).tensor([3, 2])}], cpu_fallback=True)


def test_body_that_reads_strings_stays_on_the_cpu():
    runs = [{"choice": np.array(choice), "text": np.array(["2.5"])} for choice in (True, False)]
    check_runs(STRINGS, runs, cpu_fallback=True)


@pytest.mark.smoke
@pytest.mark.parametrize("opset", [13, 25])
def test_loop(opset):
    common = {"going": np.array(True), "x": Draw(0).tensor([3, 2])}
    check_runs(LOOP, [common | {"turns": np.array(turns)} for turns in (3, 99, 0, 1)], opset)


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("attribute", "declined"),
    [("", False), ("scan_input_directions = [1],", False), ("scan_output_directions = [1],", True)],
)
def test_scan(attribute, declined):
    draw = Draw(0)
    runs = [{"start": draw.tensor([3]), "x": draw.tensor([rows, 3])} for rows in (1, 70)]
    check_runs(SCAN % attribute, runs, cpu_fallback=declined)
