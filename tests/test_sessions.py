"""A session over its life: changing shapes, failed runs, threads and options."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import assert_close, assert_runs, open_session, profiled_plans, reference
from tests.models import small_classifier

THREADS = 4


@pytest.mark.smoke
def test_shapes_change_and_come_back(dtype):
    model = small_classifier(dtype)
    sizes = [(1, 16), (3, 16), (1, 16), (2, 33), (0, 16), (1, 5), (3, 16)]
    session = open_session(model)
    for seed, (batch, size) in enumerate(sizes):
        assert_runs(session, model, random_inputs(model, seed, batch=batch, size=size))


def test_shape_that_comes_back_reuses_its_plan():
    model = small_classifier()
    runs = [random_inputs(model, batch=batch, size=9) for batch in (1, 2, 1, 1, 2)]
    counts = {plan["input_shapes"][0][0]: plan["runs"] for plan in profiled_plans(model, runs)}
    assert counts == {1: 3, 2: 2}


def test_more_shapes_than_plans_are_kept():
    net = Builder()
    model = net.model(net.op("Tanh", net.conv(net.input([1, 3, "height", 4]), 5, 3)))
    session = open_session(model)
    for height in [*range(1, 80), 1, 2]:
        assert_runs(session, model, random_inputs(model, height=height))


def test_repeats_are_bit_identical(tier):
    dtype, options = tier
    model = small_classifier(dtype)
    inputs, other = (random_inputs(model, seed, batch=3, size=40) for seed in (1, 2))
    results = set()
    for _ in range(2):
        session = open_session(model, **options)
        for _ in range(4):
            results.add(session.run(None, inputs)[0].tobytes())
            assert_runs(session, model, other)
    assert len(results) == 1


# how the node is made, the shape of an input that it takes, and of one that it must refuse
FAILURES = {
    "broadcast": (lambda net, x: net.op("Add", x, net.weights([4, 1])), [2, 4, 3], [2, 5, 3]),
    "channels": (lambda net, x: net.op("Conv", x, net.weights([2, 4, 3])), [1, 4, 5], [1, 3, 5]),
    "small_image": (lambda net, x: net.op("Conv", x, net.weights([2, 4, 5])), [1, 4, 5], [1, 4, 2]),
    "depth": (lambda net, x: net.op("MatMul", x, net.weights([4, 3])), [1, 2, 4], [1, 2, 5]),
    "reshape": (lambda net, x: net.op("Reshape", x, net.integers([-1, 4])), [1, 2, 4], [1, 2, 5]),
    "squeeze": (lambda net, x: net.with_axes("Squeeze", x, [0]), [1, 2, 4], [2, 2, 4]),
}


@pytest.mark.parametrize("case", FAILURES)
def test_failed_run_names_the_node_and_leaves_the_session_usable(case):
    build, good, bad = FAILURES[case]
    net = Builder()
    failing = build(net, net.op("Tanh", net.input(["a", "b", "c"])))
    model = net.model(failing)
    good, bad = (random_inputs(model, a=a, b=b, c=c) for a, b, c in (good, bad))
    with pytest.raises(Exception, match=failing):
        reference(model, bad)
    session = open_session(model)
    for _ in range(2):
        with pytest.raises(Exception, match=failing):
            session.run(None, bad)
        assert_runs(session, model, good)


def test_tensor_too_large_for_the_device_is_refused():
    net = Builder()
    model = net.model(net.op("Add", net.input(["n", 1]), net.input([1, "n"])))
    session = open_session(model)
    with pytest.raises(Exception, match=r"(?i)bytes|memory|elements|large"):
        session.run(None, random_inputs(model, n=1_000_000))
    assert_runs(session, model, random_inputs(model, n=3))


@pytest.mark.parametrize("shared", [True, False], ids=["one_session", "a_session_each"])
def test_threads(shared):
    model = small_classifier()
    # Two threads a shape: they contend for one plan, and for the cache with the other two.
    inputs = [random_inputs(model, seed, batch=1 + seed % 2, size=12) for seed in range(THREADS)]
    common = open_session(model) if shared else None

    def work(own):
        session, expected = common or open_session(model), reference(model, own)
        for _ in range(20):
            assert_close(session.run(None, own), expected)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, inputs))


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("key", "value"),
    [("no_such_option", 1), ("cooperative_matrix", "maybe"), ("variant_rank", -1)],
)
def test_bad_option_is_named(key, value):
    with pytest.raises(Exception, match=key):
        open_session(small_classifier(), **{key: value})


def test_profile_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(Exception, match="profile_file"):
        open_session(small_classifier(), profile_file=tmp_path / "absent" / "profile.jsonl")


def test_profile_keeps_a_nodes_name_as_text():
    net = Builder(np.float16)
    model = net.model(net.conv(net.input([1, 8, 4, 4]), 8))
    name = model.graph.node[0].name = 'a "quoted" \\ name\n{} é'
    (plan,) = profiled_plans(model, [random_inputs(model)])
    assert any(name in dispatch["nodes"] for dispatch in plan["dispatches"])
    assert all(dispatch["workgroups"] > 0 for dispatch in plan["dispatches"])
