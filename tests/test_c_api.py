"""The C API's contracts that the command does not exercise, through ctypes."""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest

from bench.provider import LIBRARY, ROOT
from tests.command import save_model
from tests.command import scratch_folder as scratch_folder

FLOAT32, STRING = 1, 8
INVALID_ARGUMENT, NOT_FOUND, UNSUPPORTED, OUT_OF_MEMORY = 1, 2, 3, 4
RELU = "(float[n] x) => (float[n] y) { y = Relu(x) }"


def c_type(declaration):
    if "*" in declaration:
        return c_char_p if re.match(r"\s*const char\*", declaration) else c_void_p
    plain = {"void": None, "size_t": c_size_t, "int64_t": c_int64, "uint64_t": c_uint64}
    return plain.get(declaration.split()[0], c_int32)


class ApiError(Exception):
    """Its arguments are the code and the message."""


class Api:
    """The header's functions, without their prefix. Errors are raised."""

    def __init__(self):
        library = ctypes.CDLL(LIBRARY)
        header = (ROOT / "include/vulkite/vulkite.h").read_text()
        self.functions = {}
        for result, name, parameters in re.findall(
            r"^VULKITE_API ([^(]*)\bvulkite_(\w+)\(([^)]*)\)", header, re.MULTILINE
        ):
            function = self.functions[name] = library[f"vulkite_{name}"]
            function.restype = c_type(result)
            function.argtypes = [c_type(each) for each in parameters.split(",") if each != "void"]
            if result.strip() == "vulkite_error*":
                function.errcheck = self.raise_error
            setattr(self, name, function)

    def raise_error(self, error, *_):
        if error:
            details = self.error_get_code(error), self.error_message(error).decode()
            self.error_release(error)
            raise ApiError(*details)

    def open(self, graph):
        save_model(graph)
        session = c_void_p()
        self.session_open(b"model.onnx", None, byref(session))
        return session

    def allocate(self, device, shape, element=FLOAT32):
        tensor, sizes = c_void_p(), (c_int64 * len(shape))(*shape)
        self.tensor_create(device, element, sizes, len(shape), byref(tensor))
        return tensor

    def upload(self, device, values):
        array = np.float32(values)
        tensor = self.allocate(device, array.shape)
        self.tensor_write(tensor, array.ctypes.data, array.nbytes)
        return tensor

    def take(self, tensor):
        """Reads a tensor and releases it."""
        array = np.empty(self.tensor_size_bytes(tensor) // 4, np.float32)
        self.tensor_read(tensor, array.ctypes.data, array.nbytes)
        self.tensor_release(tensor)
        return array.tolist()

    def run(self, session, inputs, outputs):
        feeds, fetches = ((c_void_p * len(each))(*each) for each in (inputs, outputs))
        self.session_run(session, feeds, len(feeds), fetches, len(fetches))
        return list(fetches)


@pytest.fixture(scope="module")
def api():
    return Api()


@pytest.fixture
def relu(api):
    session = api.open(RELU)
    assert api.session_claimed_node_count(session) == 1
    yield session
    api.session_release(session)


def failure(function, *arguments):
    with pytest.raises(ApiError) as caught:
        function(*arguments)
    return caught.value.args


def test_every_function_takes_nulls(api):
    for name, function in api.functions.items():
        nulls = [kind() for kind in function.argtypes]
        if function.errcheck:
            code, message = failure(function, *nulls)
            assert (code, message[-8:]) == (INVALID_ARGUMENT, " is NULL"), name
        elif name != "version":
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
