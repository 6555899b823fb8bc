"""If, Loop and Scan, with their tensors on the device."""

import numpy as np
import onnx
import onnx.inliner
import pytest

from tests.forms import Draw, assert_same
from tests.harness import open_session, profiled_plans, run_on_cpu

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
    mapped = SequenceMap(rows) <body = body (float[1, 2] row) => (float each) { %s }>
    y = ConcatFromSequence<axis = 0>(mapped)
}"""

CHOICE_OF_A_ROW = """
    zero = Constant<value = float {0}>()
    total = ReduceSum<keepdims = 0>(row)
    choice = Less(total, zero)
    each = If(choice) <
        then_branch = first () => (float a) { a = Tanh(row) },
        else_branch = second () => (float b) { b = Neg(row) }
    >"""

# The model says that `state` and `y` have two axes.
CARRYING = """(int64 turns, bool going, float[3, 2] x) => (float z) <float[A, B] y> {
    y = Loop(turns, going, x) <
        body = body (int64 turn, bool still, float[3, 2] state) => (bool more, float next) {
            more = Identity(still)
            axes = Constant<value = int64[1] {0}>()
            bent = Tanh(state)
            next = %s
        }
    >
    z = Tanh(y)
}"""

UNEVEN_BRANCHES = """(bool choice, float[3, 2] x) => (float z) <float[A, B] y> {
    y = If(choice) <
        then_branch = first () => (float a) { a = Neg(x) },
        else_branch = second () => (float b) { b = ReduceSum<keepdims = 0>(x) }
    >
    z = Tanh(y)
}"""


def parse(graph, opset=17):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> graph {graph}')
    bodies = [model.graph]
    for body in bodies:
        bodies += [a.g for node in body.node for a in node.attribute]
        for output in body.output:  # the text's `float y` would be a scalar
            if not output.type.tensor_type.shape.dim:
                output.type.tensor_type.ClearField("shape")
    return model


def check_runs(graph, runs, opset=17, **options):
    model = parse(graph, opset)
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
    check_runs(MAPPED % "each = Tanh(row)", [{"x": Draw(0).tensor([3, 2])}], cpu_fallback=True)


def test_if_within_a_sequence_map_must_be_inlined_first():
    """ONNX Runtime offers the branches without telling what is around the If."""
    model = parse(MAPPED % CHOICE_OF_A_ROW)
    with pytest.raises(Exception, match="No opset import for domain"):
        open_session(model, cpu_fallback=True)
    inlined = onnx.inliner.inline_selected_functions(
        model, [("", "SequenceMap")], inline_schema_functions=True
    )
    assert profiled_plans(inlined, [{"x": Draw(0).tensor([3, 2])}], cpu_fallback=True)


def test_if_whose_branches_differ_in_rank():
    x = Draw(0).tensor([3, 2])
    check_runs(UNEVEN_BRANCHES, [{"choice": np.array(choice), "x": x} for choice in (True, False)])


def loop_runs(*counts):
    common = {"going": np.array(True), "x": Draw(0).tensor([3, 2])}
    return [common | {"turns": np.array(turns)} for turns in counts]


@pytest.mark.smoke
@pytest.mark.parametrize("step", ["Unsqueeze(bent, axes)", "ReduceMax<keepdims = 0>(bent)"])
def test_loop_whose_carried_value_changes_rank(step):
    check_runs(CARRYING % step, loop_runs(3, 0, 1))


def test_loop_that_keeps_its_ranks_keeps_its_fusions():
    plans = profiled_plans(parse(CARRYING % "Sigmoid(bent)"), loop_runs(2))
    kernels = [dispatch["kernel"] for plan in plans for dispatch in plan["dispatches"]]
    assert kernels.count("elementwise") == 2  # the body's two steps, and the last Tanh


def test_body_that_reads_strings_stays_on_the_cpu():
    runs = [{"choice": np.array(choice), "text": np.array(["2.5"])} for choice in (True, False)]
    check_runs(STRINGS, runs, cpu_fallback=True)


@pytest.mark.smoke
@pytest.mark.parametrize("opset", [13, 25])
def test_loop(opset):
    check_runs(LOOP, loop_runs(3, 99, 0, 1), opset)


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("attribute", "declined"),
    [("", False), ("scan_input_directions = [1],", False), ("scan_output_directions = [1],", True)],
)
def test_scan(attribute, declined):
    draw = Draw(0)
    runs = [{"start": draw.tensor([3]), "x": draw.tensor([rows, 3])} for rows in (1, 70)]
    check_runs(SCAN % attribute, runs, cpu_fallback=declined)
