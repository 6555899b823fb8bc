"""For each rewrite, a graph that it must change and one that it must leave alone."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from bench.networks import build_network, inverted_residual
from tests.harness import check_dispatches, profiled_plans
from tests.models import Block


def extra_dispatches(dtype, build):
    """How many dispatches `build` adds between two convolutions, which settle the layout.

    `build` takes the builder and the first one's output. It returns the second one's input,
    followed by any further outputs of the graph.
    """

    def count(middle):
        net = Builder(dtype)
        y, *outputs = middle(net, net.conv(net.input([2, 8, 9, 9]), 12, 3))
        return len(check_dispatches(net.model(net.conv(y, 8, 3), *outputs)))

    return count(build) - count(lambda _, x: [x])


def spatial_pad(net, x, value):
    return net.op("Pad", x, net.integers([0, 0, 1, 0, 0, 0, 2, 1]), net.constant(value))


def transposed(net, x, *perms):
    for perm in perms:
        x = net.op("Transpose", x, perm=perm)
    return x


FREE = {
    "relu": lambda net, x: [net.op("Relu", x)],
    "relu6": lambda net, x: [net.activation(x, "Relu6")],
    "silu": lambda net, x: [net.activation(x, "Silu")],
    "hard_swish": lambda net, x: [net.op("HardSwish", x)],
    "batch_norm": lambda net, x: [net.op("Relu", net.batch_norm(x))],
    "channel_bias": lambda net, x: [net.op("Add", x, net.weights([12, 1, 1]))],
    "channel_scale": lambda net, x: [net.op("Mul", net.weights([1, 12, 1, 1]), x)],
    "identity": lambda net, x: [net.op("Dropout", net.op("Identity", x))],
    "zero_pad": lambda net, x: [spatial_pad(net, x, 0)],
    "inverse_transposes": lambda net, x: [transposed(net, x, [0, 2, 3, 1], [0, 3, 1, 2])],
}
# Each looks like one of the above. However it is run, the result must be right.
LOOKALIKES = {
    "activation_of_an_output": lambda net, x: [net.op("Relu", x), x],
    "activation_of_a_shared_value": lambda net, x: [net.op("Sub", net.op("Relu", x), x)],
    "two_activations": lambda net, x: [net.op("Tanh", net.op("LeakyRelu", x))],
    "gate_of_another_value": lambda net, x: [net.op("Mul", x, net.op("Sigmoid", net.conv(x, 12)))],
    "silu_whose_gate_is_an_output": lambda net, x: [
        net.op("Mul", x, gate := net.op("Sigmoid", x)),
        gate,
    ],
    "hard_swish_of_another_slope": lambda net, x: [net.op("Mul", x, net.op("HardSigmoid", x))],
    "batch_norm_after_activation": lambda net, x: [net.batch_norm(net.op("Relu", x))],
    "batch_norm_of_an_output": lambda net, x: [net.batch_norm(x), x],
    "bias_along_the_width": lambda net, x: [net.op("Add", x, net.weights([9]))],
    "subtracted_from_a_bias": lambda net, x: [net.op("Sub", net.weights([12, 1, 1]), x)],
    "scale_after_residual": lambda net, x: [net.batch_norm(net.op("Add", net.conv(x, 12), x))],
    "residual_that_broadcasts": lambda net, x: [
        net.op("Add", net.conv(net.op("GlobalAveragePool", x), 12), x)
    ],
    "added_to_itself": lambda net, x: [net.op("Add", x, x)],
    "nonzero_pad": lambda net, x: [spatial_pad(net, x, 2)],
    "zero_pad_before_max_pool": lambda net, x: [
        net.op("MaxPool", spatial_pad(net, x, 0), kernel_shape=[2, 2])
    ],
    "inverse_transposes_around_an_output": lambda net, x: [
        transposed(net, between := transposed(net, x, [0, 2, 3, 1]), [0, 3, 1, 2]),
        between,
    ],
    "unrelated_transposes": lambda net, x: [transposed(net, x, [0, 2, 3, 1], [0, 3, 2, 1])],
}


@pytest.mark.parametrize("case", FREE)
def test_costs_no_dispatch(case, dtype):
    assert extra_dispatches(dtype, FREE[case]) <= 0


@pytest.mark.parametrize("case", LOOKALIKES)
def test_lookalike_keeps_its_meaning(case, dtype):
    assert extra_dispatches(dtype, LOOKALIKES[case]) >= 0


@pytest.mark.smoke
def test_residual_and_activation_join_the_conv(dtype):
    def residual(net, x):
        return [net.op("Relu", net.op("Add", net.conv(x, 12, 3), x))]

    assert extra_dispatches(dtype, residual) == 1


def test_block_takes_no_more_dispatches_than_it_has_convs(dtype):
    assert 1 <= extra_dispatches(dtype, lambda net, x: [inverted_residual(net, x, 72, 12)]) <= 3


def test_block_with_squeeze_excite_is_not_run_as_one(dtype):
    assert len(check_dispatches(Block(squeezed=8).model(dtype))) > 1


def test_mobilenet_fuses_blocks():
    model = build_network("mobilenet_v2", np.float16)
    (plan,) = profiled_plans(model, [random_inputs(model)], optimize=True)
    convs = sum(node.op_type == "Conv" for node in model.graph.node)
    assert len(plan["dispatches"]) < convs
    assert "inverted_residual" in {dispatch["kernel"] for dispatch in plan["dispatches"]}
