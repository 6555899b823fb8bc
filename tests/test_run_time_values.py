"""Values that a run supplies or computes: those that set shapes, and those that are refused."""

import numpy as np
import pytest
from onnx import TensorProto

from bench.builder import Builder, random_inputs
from tests.forms import Draw, Form, check_form, integers, symbolic
from tests.harness import assert_runs, check, open_session, profiled_plans, run_on_cpu

TABLE = np.arange(1, 13, dtype=np.float32).reshape(4, 3)
ROW = TABLE[:1]

# A form that runs, and what replaces its second input to make the CPU provider refuse it.
REFUSED = {
    "index 4 is outside [-4, 3]": (Form("Gather", TABLE, integers(-4, 3)), integers(0, 4)),
    "index 4294967296 is outside": (Form("Gather", TABLE, integers(1)), integers(2**32)),
    "index 5 is": (Form("Gather", TABLE, [0] * 5000), [0] * 4999 + [5]),
    "index -5 is outside": (Form("GatherElements", TABLE, [[0, 1]]), [[0, -5]]),
    "index 3 is outside [-3, 2]": (Form("GatherND", TABLE, [[3, 2]]), [[0, 3]]),
    "index 9 is outside": (Form("ScatterND", TABLE, [[3]], ROW), [[9]]),
    "index 7 is outside": (Form("ScatterElements", TABLE, [[0, 1, 2]], ROW), [[0, 7, 2]]),
    "division by zero": (Form("Div", integers(7, 8), integers(2, 3)), integers(2, 0)),
    "the length 5": (Form("ReverseSequence", TABLE, integers(1, 4, 2)), integers(1, 5, 2)),
    "cannot be reshaped": (Form("Reshape", TABLE, integers(2, 6)), integers(5, -1)),
    "cannot be broadcast": (Form("Expand", TABLE, integers(2, 1, 1)), integers(2, 2, 2)),
    "does not have 4 entries": (Form("TopK", TABLE, integers(2), outputs=2), integers(4)),
    "add up to 3, not 4": (Form("Split", TABLE, integers(1, 3), outputs=2), integers(1, 2)),
    "2 is outside [-2, 1]": (Form("ReduceSum", TABLE, integers(1)), integers(2)),
    "cannot be multiplied": (Form("MatMul", TABLE, TABLE.T), TABLE),
    "ratio is outside": (Form("Dropout", TABLE, np.float32(0.5)), np.float32(1)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusal_names_the_node_and_leaves_the_session_usable(message):
    form, wrong = REFUSED[message]
    model, inputs = form.build(declare=symbolic)
    wrong_inputs = inputs | {"x1": np.asarray(wrong)}
    with pytest.raises(Exception, match="Non-zero status"):
        run_on_cpu(model, wrong_inputs)
    session = open_session(model)
    for _ in range(2):
        with pytest.raises(Exception, match=f"{form.node.op_type} 'it': ") as refusal:
            session.run(None, wrong_inputs)
        assert message in str(refusal.value)
        assert_runs(session, model, inputs)


def test_shape_arithmetic_needs_no_dispatch():
    net = Builder()
    x = net.input(["height", "width"])
    shape = net.op("Shape", x)
    halved = net.op(
        "Floor", net.op("Div", net.op("Cast", shape, to=TensorProto.FLOAT), net.constant(2))
    )
    rows = net.op("Gather", net.op("Cast", halved, to=TensorProto.INT64), net.integers([0]))
    rest = net.op("Div", net.op("ReduceProd", shape), rows)
    ones = net.op("Expand", net.integers(1), net.op("Shape", shape))
    target = net.op("Concat", rows, rest, axis=0)
    target = net.op("Where", net.op("Equal", target, net.op("Neg", ones)), ones, target)
    model = net.model(net.op("Tanh", net.op("Reshape", x, target)))
    runs = [random_inputs(model, height=height, width=5) for height in (4, 6, 4)]
    assert [len(plan["dispatches"]) for plan in profiled_plans(model, runs)] == [1, 1]


def repeated_by_durations(net):
    """As a speech model stretches its text: one size from the data, and then another from that."""
    durations = net.op("Cast", net.op("Ceil", net.op("Abs", net.input([5]))), to=TensorProto.INT64)
    total = net.op("ReduceSum", durations, keepdims=0)
    steps = net.op("Range", net.integers(0), total, net.integers(1))
    wave = net.op("Sin", net.op("Cast", steps, to=TensorProto.FLOAT))
    return net.model(net.op("Compress", wave, net.op("Greater", wave, net.constant(0))))


@pytest.mark.smoke
def test_sizes_that_the_device_computes_choose_the_plan():
    model = repeated_by_durations(Builder())
    runs = [{"x0": np.float32([1, -2, 3, 4, last])} for last in (1, 90, 1, -0.5, 90)]
    assert len(profiled_plans(model, runs)) == 2


def test_what_comes_before_a_size_is_computed_once():
    net = Builder()
    first = net.op("Tanh", net.op("Gather", net.input([9]), net.input([7], np.int64)))
    kept = net.op("Compress", first, net.op("Greater", first, net.constant(0)))
    model = net.model(net.op("Concat", first, kept, axis=0), first)
    runs = [random_inputs(model, seed) | {"x1": np.arange(7)} for seed in (1, 2, 3, 1)]
    for plan in profiled_plans(model, runs):
        assert not any(first == each["nodes"] for each in plan["dispatches"])
    with pytest.raises(Exception, match="index 9 is outside"):
        open_session(model).run(None, runs[0] | {"x1": np.arange(3, 10)})


def test_more_sizes_than_plans_are_kept():
    model = repeated_by_durations(Builder())
    session = open_session(model)
    for last in [*range(50), 0, 20, 49, 1]:
        assert_runs(session, model, {"x0": np.float32([1, 2, 3, 4, last])})


def test_routines_between_convolutions(dtype):
    """They read channels-last tensors where they lie, and give views that a primitive must copy."""
    net = Builder(dtype)
    x = net.conv(net.input(["batch", 3, 6, 5]), 9, 3)
    part = net.op("Slice", x, *map(net.integers, ([1, 5], [8, -9], [1, 3], [2, -1])))
    joined = net.op("Concat", x, part, net.op("Abs", x), axis=1)
    net.channels[joined] = 22
    pooled = net.op("Flatten", net.op("GlobalAveragePool", x))
    model = net.model(net.conv(joined, 4), part, pooled, net.op("Softmax", x, axis=1))
    check(model, random_inputs(model, batch=2))


def test_long_recurrence_with_only_its_last_state():
    draw = Draw(0)
    weights = [draw.tensor([1, 16, 4]) / 2 for _ in range(2)]
    form = Form("LSTM", draw.tensor([500, 1, 4]), *weights, hidden_size=4, outputs=2)
    assert check_form(form)
    form.node.output[0] = ""
    assert check_form(form)


LONG = 70_001
DRAW = Draw(0)
LARGE = {
    # Vulkan promises only 65,535 workgroups along an axis.
    "map": lambda: Form("Abs", DRAW.tensor([129 * 65_537], "int32")),
    "matmul": lambda: Form("MatMul", DRAW.tensor([LONG, 1, 2]), DRAW.tensor([LONG, 2, 1])),
    # These take several passes.
    "sum": lambda: Form("ReduceSum", DRAW.within([3, LONG], 0, 2**33), integers(1)),
    "minimum": lambda: Form("ReduceMin", DRAW.tensor([LONG, 3]), integers(0)),
    "argmax": lambda: Form("ArgMax", DRAW.within([2, LONG], 0, 9999, "float32"), axis=1),
    "cumsum": lambda: Form("CumSum", DRAW.tensor([LONG], "int64"), np.int64(0)),
    "top_k": lambda: Form("TopK", DRAW.tensor([2, LONG]), integers(999), outputs=2),
    "non_zero": lambda: Form("NonZero", DRAW.tensor([3, LONG], "bool")),
    "scatter": lambda: Form(
        "ScatterElements",
        DRAW.tensor([999], "int64"),
        DRAW.indices([LONG], 999),
        DRAW.tensor([LONG], "int64"),
        reduction="add",
    ),
}


@pytest.mark.parametrize("case", LARGE)
def test_large(case):
    assert check_form(LARGE[case]())


def test_bounds_that_pass_from_the_host_through_the_device():
    net = Builder(opset=26)
    end = net.op("BitCast", net.constant([3], np.uint64), to=TensorProto.INT64)
    check(net.model(net.op("Slice", net.input([5]), net.integers([0]), end)))
