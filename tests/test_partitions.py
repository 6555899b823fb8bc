"""Which nodes vulkite takes, and graphs that it shares with the CPU provider."""

import re

import numpy as np
import pytest
from onnx import TensorProto, helper

from bench import provider
from bench.builder import Builder, random_inputs
from tests.harness import assert_runs, nodes_of, open_session, profiled_plans, session_settings

INFO = 1


def on_cpu(net, x):
    """In training mode it is declined, and with a ratio of 0 it changes nothing."""
    return net.op("Dropout", x, net.constant(0), net.constant(True, bool))


# Each takes a [1, 4, 5, 6] value and ends in a node that the engine lacks, in that form.
DECLINED = {
    "operator": lambda net, x: net.op("Det", net.op("Reshape", x, net.integers([30, 2, 2]))),
    "dropout_in_training": on_cpu,
    "same_with_a_long_stride": lambda net, x: net.conv(x, 3, stride=3, auto_pad="SAME_UPPER"),
    "nine_axes": lambda net, x: net.op("Add", x, net.input([2, 1, 1, 1, 2, 1, 4, 1, 6])),
    "double": lambda net, x: net.op(
        "Cast", net.op("Relu", net.op("Cast", x, to=TensorProto.DOUBLE)), to=TensorProto.FLOAT
    ),
}


def check_shared(model, runs=None):
    """Returns the plans, one a partition and shape, and the nodes that the engine computed."""
    runs = runs or [random_inputs(model)]
    plans = profiled_plans(model, runs, cpu_fallback=True)
    return plans, nodes_of([dispatch for plan in plans for dispatch in plan["dispatches"]])


@pytest.mark.parametrize("case", DECLINED)
def test_declined_node_is_logged_with_a_reason_and_runs_on_the_cpu(case, capfd):
    net = Builder()
    taken = net.op("Tanh", net.input([1, 4, 5, 6]))
    declined = DECLINED[case](net, taken)
    model = net.model(taken, declined)
    settings = session_settings(optimize=False)
    settings.log_severity_level = INFO
    provider.open_session(model.SerializeToString(), cpu_fallback=True, settings=settings)
    assert re.search(rf"vulkite declines \w+ '{declined}': \S+ \S+", capfd.readouterr().err)

    _, computed = check_shared(model)
    assert taken in computed
    assert declined not in computed


@pytest.mark.smoke
def test_declined_node_fails_the_load_when_fallback_is_off():
    net = Builder()
    model = net.model(on_cpu(net, net.op("Relu", net.input([4]))))
    with pytest.raises(Exception, match="fallback to CPU EP has been explicitly disabled"):
        open_session(model)


@pytest.mark.smoke
def test_path_through_the_cpu_splits_a_residual(dtype):
    """As one partition, the two convs and the sum would both feed and need the CPU's node."""
    net = Builder(dtype)
    first = net.conv(net.input([1, 3, 7, 7]), 9, 3)
    second = net.conv(on_cpu(net, first), 9, 3)
    plans, computed = check_shared(net.model(net.op("Add", first, second)))
    assert len(plans) == 2
    assert {first, second} <= computed


def test_crossing_paths_through_the_cpu():
    """No path leaves either pair and returns, yet the two pairs would wait for each other."""
    net = Builder()
    left, right = (net.conv(net.input([1, 3, 5, 5]), 8) for _ in range(2))
    ends = [
        net.conv(net.op("Mul", own, on_cpu(net, other)), 4)
        for own, other in [(left, right), (right, left)]
    ]
    _, computed = check_shared(net.model(*ends))
    assert {left, right, *ends} <= computed


def test_many_partitions_in_a_row():
    net = Builder()
    x = net.input([1, 5, 4, 4])
    for _ in range(12):
        x = net.op("Add", x, on_cpu(net, net.conv(x, 5)))
    _, computed = check_shared(net.model(x))
    assert {node.name for node in net.nodes if node.op_type == "Conv"} <= computed


def test_shape_crosses_partitions_and_leaves_the_graph():
    net = Builder()
    first = net.conv(net.input(["batch", 3, "height", "width"]), 6)
    shape = net.op("Shape", first)
    restored = net.op("Reshape", on_cpu(net, net.op("Flatten", first)), shape)
    last = net.conv(restored, 5)
    model = net.model(last, shape, types={shape: np.int64})
    # Flattened, the first two have one shape: only the shape's value tells their plans apart.
    sizes = [(1, 2, 6), (1, 4, 3), (2, 3, 3)]
    runs = [random_inputs(model, batch=n, height=h, width=w) for n, h, w in sizes]
    _, computed = check_shared(model, runs)
    assert {first, last} <= computed


def test_reshape_follows_a_shape_that_is_an_input():
    net = Builder()
    first = net.op("Tanh", net.input([24]))
    last = net.op("Softmax", net.op("Reshape", first, net.input([2], np.int64)))
    model = net.model(last)
    runs = [random_inputs(model) | {"x1": np.array(shape)} for shape in ([4, 6], [8, 3], [4, 6])]
    _, computed = check_shared(model, runs)
    assert {first, last} <= computed


@pytest.mark.smoke
def test_nodes_in_the_bodies_of_an_if():
    net = Builder()
    outer = net.conv(net.input([1, 3, 6, 6]), 8, 3)
    condition = net.input([], np.bool_)
    # The bodies read their input and weights from the graph around them.
    ends = [net.conv(outer, 4, 3), net.op("Tanh", outer)]
    bodies = [
        helper.make_graph(
            [node],
            node.name,
            [],
            [helper.make_tensor_value_info(node.name, TensorProto.FLOAT, None)],
        )
        for node in net.nodes[1:]
    ]
    del net.nodes[1:]
    model = net.model(net.op("If", condition, then_branch=bodies[0], else_branch=bodies[1]))
    runs = [random_inputs(model) | {condition: np.array(choice)} for choice in (True, False, True)]
    _, computed = check_shared(model, runs)
    assert {outer, *ends} <= computed


def test_outputs_that_need_no_work(dtype):
    net = Builder(dtype)
    x = net.input([2, 3, 4, 4])
    y = net.conv(x, 5)
    model = net.model(net.op("Identity", x), y, net.op("Identity", y), net.op("Flatten", y))
    assert_runs(open_session(model), model, random_inputs(model))


def test_int32_values_reshaped_by_a_shape():
    net = Builder()
    y = net.op("Reshape", net.constant(range(6), np.int32), net.op("Shape", net.input(["a", "b"])))
    model = net.model(y, types={y: np.int32})
    assert_runs(open_session(model, cpu_fallback=True), model, random_inputs(model, a=2, b=3))
