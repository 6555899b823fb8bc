"""Runs that do not wait: their order, their outputs and their errors."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bench.provider import ROOT
from tests.c_api import INT64, INVALID_ARGUMENT, failure
from tests.c_api import api as api
from tests.c_api import relu as relu
from tests.command import scratch_folder as scratch_folder
from tests.validation import run_child

ADD_ONE = "(float[n] x) => (float[n] y) <float one = {1}> { y = Add(x, one) }"
PICK = "(int64[n] at) => (float[n] y) <float[3] table = {10, 20, 30}> { y = Gather(table, at) }"
CONSTANT = "(float[2] x) => (float[2] k, float[2] y) <float[2] k = {5, 6}> { y = Add(x, k) }"
NON_ZERO = "(float[n] x) => (float[m] y) { k = Cast<to = 9>(x)  y = Compress(x, k) }"
# Det runs on the CPU, between two partitions.
MIXED = "(float[2, 2] x) => (float y) { a = Abs(x)  d = Det(a)  y = Neg(d) }"


@pytest.fixture
def opened(api):
    """Opens sessions, and releases them afterwards."""
    sessions = []

    def open_session(graph, **settings):
        sessions.append(api.open(graph, **settings))
        assert api.session_claimed_node_count(sessions[-1]) or settings == {"device": b"cpu"}
        return sessions[-1]

    yield open_session
    for session in sessions:
        api.session_release(session)


def queue(api, session, inputs, outputs):
    api.fence_release(api.submit(session, inputs, outputs))


def output_of(api, fence):
    """Releases the fence."""
    tensor = api.make("fence_output", fence, 0)
    api.fence_release(fence)
    return tensor


@pytest.mark.smoke
@pytest.mark.parametrize("place", ["host", "device"])
@pytest.mark.parametrize("second_device", [b"gpu", b"cpu"])
def test_runs_follow_each_other_across_sessions_without_waiting(api, opened, place, second_device):
    first, second = opened(ADD_ONE), opened(ADD_ONE, device=second_device)
    device = api.session_device(second) if place == "device" else None
    ping, pong = api.upload(device, [0, 100]), api.allocate(device, [2])
    for _ in range(50):
        queue(api, first, [ping], [pong])
        queue(api, second, [pong], [ping])
    assert (api.take(ping), api.take(pong)) == ([100, 200], [99, 199])


@pytest.mark.smoke
def test_an_output_that_the_run_makes_stays_on_the_device_and_outlives_all_else(api):
    session = api.open(ADD_ONE)
    device_id = api.device_id(api.session_device(session))
    tensor = api.upload(None, [0, 5, 7])
    for _ in range(20):
        fence = api.submit(session, [tensor])
        api.tensor_release(tensor)
        tensor = output_of(api, fence)
    api.session_release(session)
    assert api.device_id(api.tensor_device(tensor)) == device_id
    assert api.take(tensor) == [20, 25, 27]


def test_a_write_waits_for_the_runs_that_read_the_tensor(api, opened):
    session = opened(ADD_ONE)
    x = api.allocate(api.session_device(session), [100_000])
    fences = []
    for value in range(20):
        values = np.full(100_000, value, np.float32)
        api.tensor_write(x, values.ctypes.data, values.nbytes)
        fences.append(api.submit(session, [x]))
    api.tensor_release(x)
    assert [set(api.take(output_of(api, fence))) for fence in fences] == [
        {value + 1} for value in range(20)
    ]


def test_a_fence_is_polled_and_outlives_its_session(api):
    session, x = api.open(ADD_ONE), api.upload(None, [1])
    polled, left = api.submit(session, [x]), api.submit(session, [x])
    while not api.wait(polled, 0):
        pass
    api.session_release(session)
    assert api.wait(left, 0) == 1
    assert "index is 1" in failure(api.make, "fence_output", left, 1)[1]
    assert [api.take(output_of(api, fence)) for fence in (polled, left)] == [[2], [2]]
    api.tensor_release(x)


@pytest.mark.parametrize(
    ("graph", "values", "expected"),
    [
        (MIXED, [[-1, 2], [3, 4]], [2]),
        ("(float[2] x) => (float[2] x, float[2] y) { y = Neg(x) }", [1, 2], [1, 2]),
        (CONSTANT, [1, 2], [5, 6]),
        (NON_ZERO, [0, 3, 0, 4], [3, 4]),
        (ADD_ONE, [], []),
    ],
    ids=["partly on the CPU", "an input", "a constant", "a shape from data", "empty"],
)
def test_any_output_can_be_left_to_the_run(api, opened, graph, values, expected):
    session = opened(graph)
    x = api.upload(api.session_device(session), values)
    for _ in range(2):
        fence = api.submit(session, [x])
        overwritten = api.make("fence_output", fence, 0)
        assert api.take(output_of(api, fence)) == pytest.approx(expected)
        api.tensor_write(overwritten, bytes(4 * len(expected)), 4 * len(expected))
        api.tensor_release(overwritten)
    assert api.take(x) == np.ravel(values).tolist()


@pytest.mark.parametrize("place", ["host", "device"])
def test_a_failure_reaches_all_that_depends_on_it_and_nothing_else(api, opened, place):
    pick, add = opened(PICK), opened(ADD_ONE)
    device = api.session_device(pick) if place == "device" else None
    good, bad = (api.upload(device, at, INT64) for at in ([2, 0], [1, 3]))
    picked, added = (api.allocate(device, [2]) for _ in range(2))
    before = api.submit(pick, [good])
    failed, dependent = api.submit(pick, [bad], [picked]), api.submit(add, [picked], [added])
    after = api.submit(pick, [good])

    for call in (api.wait, dependent), (api.wait, failed), (api.wait, failed), (api.take, added):
        code, message = failure(*call)
        assert (code, "index 3" in message) == (INVALID_ARGUMENT, True)
    assert "index 3" in failure(api.run, add, [picked], [None])[1]
    assert [api.take(output_of(api, fence)) for fence in (before, after)] == [[30, 10]] * 2

    queue(api, pick, [good], [picked])
    queue(api, add, [picked], [added])
    assert api.take(added) == [31, 11]
    for tensor in good, bad, picked:
        api.tensor_release(tensor)
    for fence in failed, dependent:
        api.fence_release(fence)


def test_wrong_arguments_are_refused_before_anything_is_queued(api, relu):
    x = api.upload(None, [[1]])
    assert "input 'x'" in failure(api.submit, relu, [x])[1]
    assert "output_count is 2" in failure(api.submit, relu, [x], [None, None])[1]
    api.tensor_release(x)


def test_threads_submit_and_run_on_one_session(api, opened):
    session = opened(ADD_ONE)

    def count_up(start):
        ping, pong = (api.upload(api.session_device(session), [start]) for _ in range(2))
        for _ in range(10):
            queue(api, session, [ping], [pong])
            api.run(session, [pong], [ping])
        api.tensor_release(pong)
        return api.take(ping)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_up, range(12))) == [[start + 20] for start in range(12)]


def test_runs_in_flight_with_staging_and_recording_again():
    chosen = "follow_each_other or a_write_waits or that_the_run_makes"
    process = run_child(
        [sys.executable, "-m", "pytest", "-q", __file__, "-k", chosen],
        cwd=ROOT,
        environment={"VULKITE_MASK": "host_visible_memory,update_after_bind"},
    )
    assert "6 passed" in process.stdout
