"""GroupQueryAttention and RotaryEmbedding of com.microsoft."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from bench.builder import Builder, random_inputs, retyped
from tests.harness import assert_close, check, open_session, profiled_plans, run_on_cpu

MICROSOFT = "com.microsoft"
CONTEXT = 400


@dataclass(frozen=True)
class Layer:
    heads: int = 4
    kv_heads: int = 2
    depth: int = 16
    rotated: int = 16
    packed: bool = True
    norms: bool = False
    attributes: dict = field(default_factory=dict)
    # Lengths that the model computes are not known to the host, so the node runs as any other.
    computes_lengths: bool = False

    def model(self, *, spells_norms=False):
        net = Builder()
        counts = [self.heads, self.kv_heads, self.kv_heads]
        counts = [sum(counts)] if self.packed else counts
        heads = [net.input(["batch", "tokens", count * self.depth]) for count in counts]
        pasts = [net.input(["batch", self.kv_heads, "rows", self.depth]) for _ in range(2)]
        lengths = [net.input(["batch"], np.int32), net.input([], np.int32)]
        if self.computes_lengths:
            lengths[0] = net.op("Abs", lengths[0])
        angles = net.random.uniform(-3, 3, [CONTEXT, self.rotated // 2])
        tables = [net.constant(wave(angles)) if self.rotated else "" for wave in (np.cos, np.sin)]
        gains = [net.weights([self.depth]) for _ in range(2 * self.norms)]
        for index, gain in enumerate(gains if spells_norms else []):
            rows = net.op("Reshape", heads[index], net.integers([0, -1, self.depth]))
            rows = net.op("SimplifiedLayerNormalization", rows, gain, axis=-1, epsilon=1e-6)
            shape = net.integers([0, -1, counts[index] * self.depth])
            heads[index] = net.op("Reshape", rows, shape)
        operands = [*heads, *[""] * (3 - len(heads)), *pasts, *lengths, *tables]
        if gains and not spells_norms:
            operands += [""] * 5 + gains
        y = net.op(
            "GroupQueryAttention",
            *operands,
            domain=MICROSOFT,
            num_heads=self.heads,
            kv_num_heads=self.kv_heads,
            do_rotary=int(self.rotated > 0),
            **self.attributes,
        )
        net.nodes[-1].output.extend(["keys", "values"])
        return net.model(y, "keys", "values")


@dataclass(frozen=True)
class Step:
    tokens: int
    counts: tuple  # of each sequence, with the new tokens
    rows: int  # of the past

    def inputs(self, model):
        inputs = random_inputs(model, batch=len(self.counts), tokens=self.tokens, rows=self.rows)
        last_keys, total = list(inputs)[-2:]
        inputs[last_keys] = np.array(self.counts, np.int32) - 1
        inputs[total] = np.array(max(self.counts), np.int32)
        return inputs


STEPS = [
    Step(21, (21,), 0),
    Step(21, (21, 9), 30),  # padded
    Step(1, (1,), 4),
    Step(1, (22, 10), 21),
    Step(1, (33,), 40),
    Step(3, (20,), 17),
]


def check_steps(layer, steps, tier=(np.float32, {}), **options):
    """The reference is the CPU provider's fp32. It has no norms within the operator."""
    dtype, tier_options = tier
    model, reference = retyped(layer.model(), dtype), layer.model(spells_norms=True)
    session = open_session(model, **tier_options, **options)
    for step in steps:
        actual = session.run(None, step.inputs(model))
        expected = [y.astype(dtype) for y in run_on_cpu(reference, step.inputs(reference))]
        if layer.attributes.get("sliding_window_cache"):
            # The rows beyond those that such a cache keeps are unspecified.
            count, batch = step.counts[0], step.rows - layer.attributes["local_window_size"] + 1
            kept = count - -(-max(count - step.rows, 0) // batch) * batch
            for outputs in (actual, expected):
                outputs[1:] = [cache[:, :, :kept] for cache in outputs[1:]]
        assert_close(actual, expected)


def test_prompts_and_tokens(tier):
    check_steps(Layer(), [*STEPS, Step(1, (300, 7), 320), Step(2, (290,), 288)], tier)


@pytest.mark.parametrize(
    "layer",
    [
        Layer(heads=18, rotated=0, depth=24, packed=False, attributes={"scale": 0.4}),
        Layer(heads=2, depth=32, attributes={"rotary_interleaved": 1, "softcap": 1.5}),
        Layer(depth=48, packed=False, norms=True, attributes={"local_window_size": 5}),
        Layer(computes_lengths=True),
    ],
    ids=["wide_groups", "capped", "normed_window", "computed_lengths"],
)
def test_forms(layer):
    check_steps(layer, STEPS, (np.float16, {}))


@pytest.mark.parametrize(("depth", "rank"), [(256, 0), (80, 2)], ids=["deep", "in_panels"])
def test_heads_in_panels(depth, rank):
    layer = Layer(heads=2, kv_heads=1, depth=depth, rotated=depth)
    check_steps(layer, [Step(1, (20,), 20)], variant_rank=rank)


def test_the_long_blocks_of_keys_that_a_gpu_takes():
    """Lavapipe ranks them last: at 12 for a token, and at 24 for a prompt."""
    model = retyped(Layer().model(), np.float16)
    for step, rank in [(Step(1, (300,), 320), 12), (Step(70, (70,), 0), 24)]:
        profiled_plans(model, [step.inputs(model)], variant_rank=rank)


@pytest.mark.parametrize("computes_lengths", [False, True])
def test_a_cache_that_evicts(computes_lengths):
    attributes = {"local_window_size": 4, "sliding_window_cache": 1}
    steps = [Step(3, (3,), 4), Step(9, (9,), 6), Step(1, (30,), 4), Step(3, (12,), 6)]
    check_steps(Layer(attributes=attributes, computes_lengths=computes_lengths), steps)


@pytest.mark.parametrize("computes_lengths", [False, True])
@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step(1, (9,), 4), "9 tokens do not fit its cache of 4"),
        (Step(2, (6, 6), 8), "only a batch of one"),
        (Step(1, (CONTEXT + 1,), CONTEXT), f"40[01] .* context of {CONTEXT}"),
    ],
)
def test_wrong_lengths_are_refused(step, message, computes_lengths):
    model = Layer(computes_lengths=computes_lengths).model()
    with pytest.raises(Exception, match="GroupQueryAttention"):
        run_on_cpu(model, step.inputs(model))
    session = open_session(model)
    with pytest.raises(Exception, match=message):
        session.run(None, step.inputs(model))
    inputs = STEPS[2].inputs(model)
    assert_close(session.run(None, inputs), run_on_cpu(model, inputs))


def test_the_present_may_set_a_shape():
    """The engine then runs the model in two parts, and the first has changed the cache."""
    model = Layer().model()
    net = Builder()
    net.op("NonZero", "keys")
    model.graph.node.extend(net.nodes)
    model.graph.output.extend(net.model("NonZero_0", types={"NonZero_0": np.int64}).graph.output)
    for step in (STEPS[1], STEPS[4]):
        check(model, step.inputs(model))


def test_every_sequence_may_be_shorter_than_the_total():
    model = Layer().model()
    inputs = Step(1, (300,), 299).inputs(model)
    inputs["x3"][:] = 20
    check(model, inputs)


def test_a_sink_is_left_to_the_cpu():
    model = Layer(attributes={"smooth_softmax": 1}).model()
    with pytest.raises(Exception, match="fallback to CPU EP has been explicitly disabled"):
        open_session(model)
    check(model, STEPS[0].inputs(model), cpu_fallback=True)


@pytest.mark.parametrize(
    ("shape", "pairs", "attributes"),
    [
        ([2, 5, 48], 8, {}),
        ([2, 3, 5, 16], 8, {"interleaved": 1}),
        ([2, 5, 48], 4, {"rotary_embedding_dim": 8, "num_heads": 3}),
    ],
)
@pytest.mark.parametrize(
    "positions", [[3], [[4, 0, 1, 2, 8], [1, 2, 3, 4, 5]]], ids=["start", "all"]
)
def test_rotary_embedding(shape, pairs, attributes, positions, dtype):
    net = Builder(dtype)
    x, ids = net.input(shape), net.input(np.shape(positions), np.int64)
    tables = [net.weights([9, pairs]) for _ in range(2)]
    model = net.model(net.op("RotaryEmbedding", x, ids, *tables, domain=MICROSOFT, **attributes))
    check(model, random_inputs(model) | {ids: np.array(positions)})
