"""The C API's contracts that the command does not exercise, through ctypes."""

import json
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_float, c_void_p
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.c_api import (
    FLOAT32,
    INVALID_ARGUMENT,
    NOT_FOUND,
    OUT_OF_MEMORY,
    RELU,
    STRING,
    UNSUPPORTED,
    failure,
)
from tests.c_api import api as api
from tests.c_api import relu as relu
from tests.command import parse_model
from tests.command import scratch_folder as scratch_folder

CPU = 1


def test_every_function_takes_nulls(api):
    for name, function in api.functions.items():
        nulls = [kind() for kind in function.argtypes]
        if function.errcheck:
            code, message = failure(function, *nulls)
            assert (code, message[-8:]) == (INVALID_ARGUMENT, " is NULL"), name
        elif function.argtypes:
            assert not function(*nulls), name


def test_indices_out_of_range_give_null(api, relu):
    assert api.session_input(relu, 1) is None
    assert api.session_declined_node(relu, 0) is None
    assert api.value_info_size_name(api.session_input(relu, 0), 1) is None


def test_a_failed_open_clears_its_result(api):
    session = c_void_p(1)
    assert failure(api.session_open, b"missing.onnx", None, byref(session))[0] == NOT_FOUND
    assert session.value is None


@pytest.mark.smoke
@pytest.mark.parametrize("values", [[-1, 2, 3], []])
def test_device_tensors_pass_between_sessions_and_outlive_them(api, values):
    first, second = api.open(RELU), api.open("(float[n] x) => (float[n] y) { y = Add(x, x) }")
    device = api.session_device(first)
    assert api.session_claimed_node_count(first) == api.session_claimed_node_count(second) == 1
    x, between = api.upload(device, values), api.allocate(device, [len(values)])
    assert api.run(first, [x], [between]) == [between.value]
    (y,) = api.run(second, [between], [None])
    api.session_release(first)
    api.session_release(second)
    assert api.take(x) == values
    assert api.take(between) == [max(value, 0) for value in values]
    assert api.take(y) == [2 * max(value, 0) for value in values]


@pytest.mark.parametrize("place", ["new", "host", "device"])
def test_outputs_that_are_inputs_or_constants_are_written(api, place):
    session = api.open(
        "(float[2] x) => (float[2] x, float[2] k, float[2] y)"
        "<float[2] k = {5, 6}> { y = Add(x, k) }"
    )
    device = api.session_device(session) if place == "device" else None
    x = api.upload(device, [1, 2])
    given = [None if place == "new" else api.upload(device, [0, 0]) for _ in range(3)]
    outputs = api.run(session, [x], given)
    api.tensor_write(x, bytes(8), 8)
    api.tensor_release(x)
    api.session_release(session)
    assert [api.take(output) for output in outputs] == [[1, 2], [5, 6], [6, 8]]


def test_wrong_arguments_are_named_and_the_session_runs_again(api, relu):
    device = api.session_device(relu)
    x, longer = api.upload(device, [-1, 2]), api.upload(device, [7, 7, 7])
    for inputs, outputs, cause in [
        ([], [None], "input_count is 0; the model has 1"),
        ([x], [None, None], "output_count is 2; the model has 1"),
        ([None], [None], "input 'x' is NULL"),
        ([x], [x], "output 'y' is passed more than once"),
        ([x], [longer], "{3}"),
    ]:
        assert cause in failure(api.run, relu, inputs, outputs)[1]
    assert "size_bytes is 4; expected 8" in failure(api.tensor_write, x, bytes(4), 4)[1]
    assert api.take(*api.run(relu, [x], [None])) == [0, 2]
    api.tensor_release(x)
    api.tensor_release(longer)


def test_impossible_tensors_are_refused(api, relu):
    for device in None, api.session_device(relu):
        assert failure(api.allocate, device, [2, -1])[0] == INVALID_ARGUMENT
        assert failure(api.allocate, device, [1], 256 + FLOAT32)[0] == INVALID_ARGUMENT
        assert failure(api.allocate, device, [1], STRING)[0] == UNSUPPORTED
        assert failure(api.allocate, device, [2**62, 2**62])[0] == OUT_OF_MEMORY
        assert failure(api.allocate, device, [2**46])[0] == OUT_OF_MEMORY


def test_threads_share_a_session(api, relu):
    def run(value):
        x = api.upload(api.session_device(relu), [-value, value])
        (y,) = api.run(relu, [x], [None])
        api.tensor_release(x)
        return api.take(y)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(40))) == [[0, value] for value in range(40)]


def test_stale_handles_are_errors_that_name_the_argument(api, relu):
    gone = api.open(RELU)
    lent_device, lent_input = api.session_device(gone), api.session_input(gone, 0)
    x, stale = api.upload(None, [1]), api.upload(None, [2])
    api.session_release(gone)
    api.tensor_release(stale)
    fresh = api.upload(None, [3])  # would get the address that was just freed
    for call, argument in [
        ((api.run, gone, [x], [None]), "session"),
        ((api.run, x, [x], [None]), "session"),
        ((api.run, relu, [stale], [None]), "inputs[0]"),
        ((api.submit, relu, [x], [stale]), "outputs[0]"),
        ((api.tensor_write, stale, bytes(4), 4), "tensor"),
        ((api.allocate, lent_device, [1]), "device"),
        ((api.wait, x), "fence"),
    ]:
        code, message = failure(*call)
        assert code == INVALID_ARGUMENT
        assert message.startswith(f"{argument} has been released")
    assert api.value_info_name(lent_input) is None
    api.tensor_release(stale)
    api.session_release(x)
    assert (api.take(x), api.take(fresh)) == ([1], [3])


def test_a_device_is_selected_by_kind_id_or_name(api, relu):
    device = api.session_device(relu)
    for request in b"GPU", api.device_id(device), api.device_name(device)[1:6].swapcase():
        chosen = api.make("device_list_select", request, 0)
        assert api.device_id(api.device_list_get(chosen, 0)) == api.device_id(device)
        api.device_list_release(chosen)
    assert "power is 9" in failure(api.make, "device_list_select", b"auto", 9)[1]
    assert failure(api.make, "device_list_select", b"no such card", 1)[0] == NOT_FOUND


def test_a_strict_session_names_the_node_that_would_fall_back(api):
    graph = "(float[2, 2] x) => (float y) { r = Relu(x)  y = Det(r) }"
    code, message = failure(lambda: api.open(graph, strict=1))
    assert (code, "Det 'y'" in message) == (UNSUPPORTED, True)
    api.session_release(api.open(RELU, strict=1))
    api.session_release(api.open(graph, strict=1, device=b"cpu"))


def test_a_model_opens_from_memory_with_weights_from_the_given_folder_only(api):
    model = parse_model("(float[64] x) => (float[64] y) { y = Add(x, k) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(64, dtype="f"), "k"))
    folder = Path("wéights 1")
    folder.mkdir()
    onnx.save(model, folder / "m.onnx", save_as_external_data=True, location="k", size_threshold=0)
    data = (folder / "m.onnx").read_bytes()
    Path("k").write_bytes(bytes(256))
    assert "data_folder" in failure(api.make, "session_open_memory", data, len(data), None, None)[1]
    assert (
        failure(api.make, "session_open_memory", b"no model", 8, None, None)[0] == INVALID_ARGUMENT
    )

    session = api.make("session_open_memory", data, len(data), bytes(folder), None)
    x = api.upload(None, np.ones(64))
    assert api.session_claimed_node_count(session) == 1
    assert api.take(*api.run(session, [x], [None])) == list(range(1, 65))
    api.tensor_release(x)
    api.session_release(session)


@pytest.mark.parametrize("count", [3, 3_000_001])
def test_pinned_tensors_are_used_in_place(api, relu, count):
    device = api.session_device(relu)
    before = api.device_held_bytes(device)
    x, y = (api.allocate(device, [count], function="tensor_create_pinned") for _ in range(2))
    assert api.device_get_kind(api.tensor_device(x)) == CPU
    assert api.device_held_bytes(device) >= max(before, 8 * count)
    values, results = (
        np.frombuffer((c_float * count).from_address(api.tensor_data(each)), "f") for each in (x, y)
    )
    values[:] = np.arange(count) - 1
    api.run(relu, [x], [y])
    assert np.array_equal(results, np.maximum(values, 0))
    api.tensor_release(x)
    api.tensor_release(y)


def test_a_device_tensor_gives_no_pointer(api, relu):
    x = api.upload(api.session_device(relu), [1])
    assert api.tensor_data(x) is None
    assert api.device_id(api.tensor_device(x)) == api.device_id(api.session_device(relu))
    api.tensor_release(x)


@pytest.mark.smoke
def test_a_trace_has_each_dispatch_of_each_run(api, relu):
    name = '[a "b" \\ é'
    model = parse_model(RELU)
    model.graph.node[0].name = name
    data = model.SerializeToString()
    options = api.make("session_options_create")
    api.session_options_set_tracing(options, 1)
    session = api.make("session_open_memory", data, len(data), None, options)
    x = api.upload(None, [1, -1])
    for _ in range(2):
        assert api.take(*api.run(session, [x], [None])) == [1, 0]

    assert "'missing/t.json'" in failure(api.session_save_trace, session, b"missing/t.json")[1]
    api.session_save_trace(session, b"t.json")

    events = json.loads(Path("t.json").read_text())
    kernels = [event for event in events if event["cat"] == "Kernel"]
    runs = [event for event in events if event["name"] == "model_run"]
    assert len(kernels) == len(runs) == 2
    for kernel, run in zip(kernels, runs, strict=True):
        assert name in kernel["args"]["nodes"][0]
        assert run["ts"] <= kernel["ts"] <= run["ts"] + run["dur"]
    assert "without tracing" in failure(api.session_save_trace, relu, b"t.json")[1]
    api.tensor_release(x)
    api.session_options_release(options)
    api.session_release(session)


@pytest.mark.parametrize("place", ["host", "device"])
def test_an_output_that_is_named_twice_is_written_twice(api, place):
    session = api.open("(float[2] x) => (float[2] y, float[2] y) { y = Neg(x) }")
    device = api.session_device(session) if place == "device" else None
    x, first, second = (api.upload(device, [1, 2]) for _ in range(3))
    api.run(session, [x], [first, second])
    assert [api.take(each) for each in (x, first, second)] == [[1, 2], [-1, -2], [-1, -2]]
    api.session_release(session)
