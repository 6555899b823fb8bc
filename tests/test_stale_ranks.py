"""Models whose value_info misstates a rank, which the CPU provider never reads."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from bench.builder import Builder, random_inputs
from bench.layers import layer_norm
from tests.harness import check, nodes_of, open_session, profiled_plans


def norm_over_axis_1(net, x):
    y = layer_norm(net, x, 8)
    for node in net.nodes:
        if node.op_type == "ReduceMean":
            node.attribute[0].ints[:] = [1]
    return y


READERS = {
    "activation": lambda net, x: net.op("Relu", x),
    "product": lambda net, x: net.op("MatMul", x, net.weights([8, 8])),
    "transpose": lambda net, x: net.op("Transpose", x),
    "norm": norm_over_axis_1,
}

# Each gives [2, 3, 8] here, and ONNX cannot infer that it has three axes.
SOURCES = {
    "squeeze": lambda net, x: net.op("Squeeze", x),
    "squeeze_by_input": lambda net, x: net.op("Squeeze", x, net.input(["none"], np.int64)),
    "reshape": lambda net, x: net.op("Reshape", x, net.input(["three"], np.int64)),
    "later_node": lambda net, x: net.op("Tanh", net.op("Squeeze", x)),
}


def misstated(source, reader):
    net = Builder()
    x = source(net, net.input(["a", "b", 8]))
    model = net.model(reader(net, x))
    model.graph.value_info.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, [None] * 2))
    inputs = random_inputs(model, a=2, b=3, none=0, three=3)
    if "x1" in inputs:
        inputs["x1"] = np.array([2, 3, 8][: inputs["x1"].size], np.int64)
    return model, inputs


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("reader", READERS)
def test_a_rank_that_onnx_cannot_infer_is_not_trusted(source, reader):
    check(*misstated(SOURCES[source], READERS[reader]))


@pytest.mark.parametrize("reader", ["activation", "norm"])
def test_doubt_passes_through_another_provider(reader):
    def through_float64(net, x):
        wide = net.op("Cast", net.op("Squeeze", x), to=TensorProto.DOUBLE)
        return net.op("Cast", wide, to=TensorProto.FLOAT)

    model, inputs = misstated(through_float64, READERS[reader])
    plans = profiled_plans(model, [inputs], cpu_fallback=True)
    assert model.graph.node[-1].name in nodes_of(d for plan in plans for d in plan["dispatches"])


@pytest.mark.parametrize("reader", ["activation", "norm"])
def test_a_wrong_rank_from_a_sequence_is_an_error(reader):
    def through_a_sequence(net, x):
        sequence = net.op("SequenceConstruct", net.op("Squeeze", x))
        return net.op("SequenceAt", sequence, net.integers(0))

    model, inputs = misstated(through_a_sequence, READERS[reader])
    with pytest.raises(Exception, match="and the model says"):
        open_session(model, cpu_fallback=True).run(None, inputs)
