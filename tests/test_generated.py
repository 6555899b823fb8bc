"""Cases drawn by Hypothesis. One that fails should become a named case in its operator's file."""

import math

import numpy as np
import onnx
from hypothesis import assume, given, note
from hypothesis import strategies as st

from bench.builder import Builder, random_inputs
from tests.harness import assert_close, open_session, reference
from tests.models import Block

ACTIVATIONS = [None, "Relu", "Relu6", "Silu", "HardSwish", "Sigmoid", "Tanh", "LeakyRelu"]

types = st.sampled_from([np.float16, np.float32])
counts = st.sampled_from([16, 1, 3, 7, 8, 9, 15, 17, 24, 33, 64, 65])
activations = st.sampled_from(ACTIVATIONS)
engine_options = st.fixed_dictionaries(
    {"variant_rank": st.integers(0, 600), "cooperative_matrix": st.sampled_from([1, 1, 0])}
)


def check_drawn(draw, model):
    note("\n".join(map(onnx.printer.to_text, model.graph.node)))
    inputs = random_inputs(model)
    expected = reference(model, inputs)
    # A relative error says little about a few values that happen to be near zero.
    assume(all(np.linalg.norm(array.astype(np.float64)) > 0.5 for array in expected))
    session = open_session(model, **draw(engine_options))
    assert_close(session.run(None, inputs), expected)


def draw_window(draw, rank):
    """Returns a kernel, the other attributes of a Conv or a pool, and an image that they fit."""
    kernel = [draw(st.integers(1, 5)) for _ in range(rank)]
    auto_pad = draw(st.sampled_from(["NOTSET", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"]))
    if auto_pad.startswith("SAME"):
        # The CPU provider refuses SAME with dilation, and pads negatively for longer strides.
        strides = [draw(st.integers(1, min(size, 3))) for size in kernel]
        image = [draw(st.integers(1, 20)) for _ in kernel]
        return kernel, {"auto_pad": auto_pad, "strides": strides}, image
    dilations = [draw(st.sampled_from([1, 1, 2, 3])) for _ in kernel]
    attributes = {"dilations": dilations, "strides": [draw(st.integers(1, 3)) for _ in kernel]}
    if auto_pad == "VALID":
        attributes["auto_pad"] = auto_pad
    else:
        attributes["pads"] = [draw(st.integers(0, size - 1)) for size in kernel * 2]
    image = [
        size * step + draw(st.integers(0, 12)) for size, step in zip(kernel, dilations, strict=True)
    ]
    return kernel, attributes, image


@given(st.data(), types, activations)
def test_conv(data, dtype, activation):
    draw, net = data.draw, Builder(dtype)
    kernel, attributes, image = draw_window(draw, draw(st.sampled_from([2, 2, 2, 1])))
    group = draw(st.sampled_from([1, 1, 2, 3]))
    x = net.input([draw(st.integers(1, 3)), group * draw(counts), *image])
    bias = draw(st.booleans())
    y = net.conv(x, group * draw(counts), kernel, group=group, bias=bias, **attributes)
    check_drawn(draw, net.model(net.activation(y, activation)))


@given(st.data(), types, counts, st.sampled_from([1, 1, 2]))
def test_depthwise(data, dtype, channels, multiplier):
    draw, net = data.draw, Builder(dtype)
    kernel, attributes, image = draw_window(draw, 2)
    x = net.input([draw(st.integers(1, 3)), channels, *image])
    y = net.conv(x, channels * multiplier, kernel, group=channels, **attributes)
    check_drawn(draw, net.model(y))


@given(st.data(), types, st.sampled_from(["MaxPool", "AveragePool"]))
def test_pool(data, dtype, kind):
    draw, net = data.draw, Builder(dtype, 22)
    kernel, attributes, image = draw_window(draw, draw(st.sampled_from([2, 2, 1])))
    if "pads" in attributes:
        attributes["ceil_mode"] = draw(st.integers(0, 1))
    if kind == "AveragePool":
        attributes["count_include_pad"] = draw(st.integers(0, 1))
    x = net.input([draw(st.integers(1, 3)), draw(counts), *image])
    check_drawn(draw, net.model(net.op(kind, x, kernel_shape=kernel, **attributes)))


@given(st.data(), types, st.tuples(*[st.integers(1, 140)] * 3))
def test_gemm(data, dtype, sizes):
    draw, net = data.draw, Builder(dtype)
    rows, depth, columns = sizes
    flip_a, flip_b = draw(st.integers(0, 1)), draw(st.integers(0, 1))
    a = net.input([depth, rows] if flip_a else [rows, depth])
    b = net.weights([columns, depth] if flip_b else [depth, columns], depth**-0.5)
    c = net.weights(draw(st.sampled_from([[columns], [], [rows, 1], [rows, columns]])))
    alpha, beta = (draw(st.sampled_from([1.0, -0.5, 2.0])) for _ in range(2))
    y = net.op("Gemm", a, b, c, transA=flip_a, transB=flip_b, alpha=alpha, beta=beta)
    check_drawn(draw, net.model(net.activation(y, draw(activations))))


def draw_broadcastable(draw, shape):
    kept = shape[draw(st.integers(0, len(shape))) :]
    return [size if draw(st.booleans()) else 1 for size in kept]


@given(st.data(), types, st.lists(st.sampled_from([2, 1, 3, 4, 7, 8]), min_size=1, max_size=6))
def test_broadcast(data, dtype, shape):
    draw, net = data.draw, Builder(dtype)
    other = draw(st.sampled_from([net.input, net.weights]))
    left = net.input([size if draw(st.integers(0, 3)) < 3 else 1 for size in shape])
    operands = draw(st.permutations([left, other(draw_broadcastable(draw, shape))]))
    kind = draw(st.sampled_from(["Add", "Sub", "Mul", "Div"]))
    check_drawn(draw, net.model(net.op(kind, *operands)))


@st.composite
def blocks(draw):
    stem, kernel = draw(st.sampled_from([False, False, True])), draw(st.sampled_from([3, 5]))
    inputs = 3 if stem else draw(counts)
    residual = not stem and draw(st.booleans())
    uneven = st.tuples(*[st.integers(0, kernel // 2)] * 4)
    sides = st.integers(2 * kernel if stem else kernel, 30)
    return Block(
        shape=(draw(st.integers(1, 3)), inputs, draw(sides), draw(sides)),
        hidden=draw(counts if stem else st.sampled_from([96, None, 20, 33, 144, 200])),
        channels=inputs if residual else draw(counts),
        expand_kernel=3 if stem else 1,
        expand_stride=draw(st.sampled_from([2, 1])) if stem else 1,
        kernel=kernel,
        stride=1 if residual else draw(st.integers(1, 2)),
        pads=None if residual else draw(st.none() | uneven),
        activation=draw(st.sampled_from(["Relu6", "Silu", "HardSwish"])),
        squeezed=draw(st.sampled_from([0, 0, 0, 5])),
        residual=residual,
        also_output=draw(st.sampled_from([None] * 6 + ["expanded", "filtered", "projected"])),
    )


@given(st.data(), blocks())
def test_block_in_fp16(data, block):
    check_drawn(data.draw, block.model(np.float16))


@given(st.data(), blocks())
def test_block_in_fp32(data, block):
    check_drawn(data.draw, block.model(np.float32))


class RandomGraph:
    """Grows a graph of rank-4 values. Each step takes a value and its shape, and returns a pair."""

    MOVES = ("pad", "transpose", "reshape", "scale")
    STEPS = (*MOVES, "conv", "conv", "depthwise", "activate", "join", "pool", "gate", "softmax")

    def __init__(self, draw, dtype):
        self.draw, self.net = draw, Builder(dtype)
        shape = [draw(st.integers(1, 2)), *(draw(st.integers(2, 11)) for _ in range(3))]
        self.shapes = {self.net.input(shape): shape}

    def grow(self, step, x):
        y, shape = getattr(self, step)(x, self.shapes[x])
        self.shapes[y], self.net.channels[y] = shape, shape[1]
        return y

    def conv(self, x, shape):
        channels = self.draw(st.sampled_from([shape[1], 3, 8, 13]))
        y = self.net.conv(x, channels, self.draw(st.sampled_from([1, 3])))
        return y, [shape[0], channels, *shape[2:]]

    def depthwise(self, x, shape):
        return self.net.depthwise(x), shape

    def activate(self, x, shape):
        kind = self.draw(activations)
        return self.net.activation(x, kind) if kind else self.net.batch_norm(x), shape

    def join(self, x, shape):
        other = self.draw(st.sampled_from([y for y, same in self.shapes.items() if same == shape]))
        return self.net.op(self.draw(st.sampled_from(["Add", "Mul"])), other, x), shape

    def scale(self, x, shape):
        constant = self.net.weights(draw_broadcastable(self.draw, shape))
        operands = self.draw(st.permutations([x, constant]))
        return self.net.op(self.draw(st.sampled_from(["Add", "Sub", "Mul"])), *operands), shape

    def pool(self, x, shape):
        kind = self.draw(st.sampled_from(["MaxPool", "AveragePool"]))
        return self.net.op(kind, x, kernel_shape=[3, 3], pads=[1] * 4), shape

    def gate(self, x, shape):
        mean = self.net.with_axes("ReduceMean", x, self.draw(st.sampled_from([[2, 3], [1], [3]])))
        return self.net.op("Mul", x, self.net.op("Sigmoid", mean)), shape

    def softmax(self, x, shape):
        return self.net.op("Softmax", x, axis=self.draw(st.integers(1, 3))), shape

    def pad(self, x, shape):
        channels = self.draw(st.sampled_from([0, 0, 3]))
        before, after = (
            [0, channels, self.draw(st.integers(0, 2)), self.draw(st.integers(0, 2))]
            for _ in range(2)
        )
        value = self.net.constant(self.draw(st.sampled_from([0, 0, 1])))
        y = self.net.op("Pad", x, self.net.integers(before + after), value)
        return y, [sum(sizes) for sizes in zip(before, shape, after, strict=True)]

    def transpose(self, x, shape):
        perm = self.draw(st.permutations(range(4)))
        return self.net.op("Transpose", x, perm=perm), [shape[axis] for axis in perm]

    def reshape(self, x, shape):
        merged = [shape[0], shape[1], 1, math.prod(shape[2:])]
        target = self.draw(st.permutations(shape) | st.just(merged))
        return self.net.op("Reshape", x, self.net.integers(target)), list(target)


@given(st.data(), types, st.lists(st.sampled_from(RandomGraph.MOVES), min_size=1, max_size=3))
def test_moves_between_convs(data, dtype, moves):
    graph = RandomGraph(data.draw, dtype)
    (x,) = graph.shapes
    for step in ["conv", *moves, *data.draw(st.sampled_from([["conv"], []]))]:
        x = graph.grow(step, x)
    check_drawn(data.draw, graph.net.model(x))


@given(st.data(), types, st.lists(st.sampled_from(RandomGraph.STEPS), min_size=3, max_size=8))
def test_random_graph(data, dtype, steps):
    graph = RandomGraph(data.draw, dtype)
    for step in steps:
        graph.grow(step, data.draw(st.sampled_from(list(reversed(graph.shapes))[:3])))
    read = {name for node in graph.net.nodes for name in node.input}
    extra = data.draw(st.sampled_from(list(graph.shapes)[1:]))
    outputs = [name for name in graph.shapes if name not in read or name == extra]
    check_drawn(data.draw, graph.net.model(*outputs))
