"""The C API through ctypes, with the types that its header declares."""

import ctypes
import re
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest

from bench.provider import LIBRARY, ROOT
from tests.command import save_model

FLOAT32, INT64, STRING = 1, 7, 8
INVALID_ARGUMENT, NOT_FOUND, UNSUPPORTED, OUT_OF_MEMORY = 1, 2, 3, 4
NO_TIMEOUT = 2**64 - 1
RELU = "(float[n] x) => (float[n] y) { y = Relu(x) }"


def handles(items):
    return (c_void_p * len(items))(*items), len(items)


def c_type(declaration):
    if "*" in declaration:
        return c_char_p if re.match(r"\s*const char\*", declaration) else c_void_p
    plain = {"void": None, "size_t": c_size_t, "int64_t": c_int64, "uint64_t": c_uint64}
    return plain.get(declaration.split()[0], c_int32)


class ApiError(Exception):
    """Its arguments are the code and the message."""


class Api:
    """The header's functions, without their prefix. Errors are raised."""

    def __init__(self, path=LIBRARY):
        library = ctypes.CDLL(path)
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

    def make(self, name, *arguments):
        """Calls a function whose last parameter receives a handle."""
        handle = c_void_p()
        self.functions[name](*arguments, byref(handle))
        return handle

    def open(self, graph, **settings):
        save_model(graph)
        options = self.make("session_options_create")
        try:
            for name, value in settings.items():
                self.functions[f"session_options_set_{name}"](options, value)
            return self.make("session_open", b"model.onnx", options)
        finally:
            self.session_options_release(options)

    def allocate(self, device, shape, element=FLOAT32, function="tensor_create"):
        return self.make(function, device, element, (c_int64 * len(shape))(*shape), len(shape))

    def upload(self, device, values, element=FLOAT32):
        array = np.asarray(values, np.float32 if element == FLOAT32 else np.int64)
        tensor = self.allocate(device, array.shape, element)
        self.tensor_write(tensor, array.ctypes.data, array.nbytes)
        return tensor

    def take(self, tensor):
        """Reads a tensor and releases it."""
        array = np.empty(self.tensor_size_bytes(tensor) // 4, np.float32)
        self.tensor_read(tensor, array.ctypes.data, array.nbytes)
        self.tensor_release(tensor)
        return array.tolist()

    def run(self, session, inputs, outputs):
        fetches, count = handles(outputs)
        self.session_run(session, *handles(inputs), fetches, count)
        return list(fetches)

    def submit(self, session, inputs, outputs=None):
        fetches = handles(outputs) if outputs else (None, 0)
        return self.make("session_submit", session, *handles(inputs), *fetches, None, None)

    def wait(self, fence, timeout_ns=NO_TIMEOUT):
        done = c_int32(7)
        self.fence_wait(fence, timeout_ns, byref(done))
        return done.value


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
