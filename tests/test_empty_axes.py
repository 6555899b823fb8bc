"""Windows and sequences over an axis that is empty, or that leave one."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import check, open_session, run_on_cpu

CONVOLUTIONS = {
    "planar": (3, lambda net, x: net.conv(x, 4, 3)),
    "product": (8, lambda net, x: net.conv(x, 4, 1)),
    "depthwise": (8, lambda net, x: net.depthwise(x)),
    "block": (8, lambda net, x: net.depthwise(net.conv(x, 16))),
}


@pytest.mark.parametrize("case", CONVOLUTIONS)
def test_conv_of_an_empty_image_that_is_padded(case):
    channels, convolve = CONVOLUTIONS[case]
    net = Builder()
    x = net.op("Pad", net.input([2, channels, "rows", 4]), net.integers([0, 0, 2, 1] * 2))
    model = net.model(convolve(net, x))
    check(model, random_inputs(model, rows=0))


def test_conv_of_only_padding_with_run_time_weights():
    net = Builder()
    operands = net.input([1, 2, 0]), net.input([3, 2, 3]), net.input([3])
    check(net.model(net.op("Conv", *operands, pads=[2, 2])))


@pytest.mark.parametrize("kind", ["MaxPool", "AveragePool", "LpPool"])
@pytest.mark.parametrize("others", [[5], [5, 4]], ids=["2d", "3d"])
def test_pool_whose_output_is_empty(kind, others):
    net = Builder()
    x = net.input(["batch", 2, "rows", *others])
    model = net.model(net.op(kind, x, kernel_shape=[3] * (1 + len(others))))
    check(model, random_inputs(model, rows=2))
    check(model, random_inputs(model, rows=2, batch=0))
    with pytest.raises(Exception, match="too small for a window"):
        open_session(model).run(None, random_inputs(model, rows=1))


@pytest.mark.parametrize(("kind", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_recurrent_layer_with_no_steps_is_as_one_of_length_0(kind, gates):
    """Without steps, the CPU provider's GRU aborts and its LSTM leaves the cell unwritten."""
    net = Builder()
    weights = net.weights([2, gates * 4, 3]), net.weights([2, gates * 4, 4])
    operands = net.input(["steps", 2, 3]), *weights, "", net.constant([0, 0], np.int32)
    net.op(kind, *operands, net.input([2, 2, 4]), hidden_size=4, direction="bidirectional")
    net.nodes[-1].output[:] = ["y", "state", "cell"][: 3 if kind == "LSTM" else 2]
    model = net.model(*net.nodes[-1].output)
    y, *states = open_session(model).run(None, random_inputs(model, steps=0))
    assert y.shape == (0, 2, 2, 4)
    _, *expected = run_on_cpu(model, random_inputs(model, steps=1))
    np.testing.assert_array_equal(states, expected, strict=True)
