"""IO binding: tensors that stay on the device."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from bench.networks import inverted_residual
from bench.provider import allocate, bind, download, upload
from tests.harness import assert_close, open_session, reference
from tests.models import small_classifier


def check_new_buffers_each_run(dtype):
    """Old buffers stay alive and are read last, so a write to a stale address would show."""
    model = small_classifier(dtype)
    session = open_session(model)
    runs = [random_inputs(model, seed, batch=2, size=14) for seed in range(6)]
    images = [upload(inputs["x0"]) for inputs in runs]
    outputs = [allocate([2, 10], dtype) for _ in runs]
    for image, output in zip(images, outputs, strict=True):
        session.run_with_iobinding(bind(session, {"x0": image}, [output]))
    for inputs, image, output in zip(runs, images, outputs, strict=True):
        assert_close([download(output)], reference(model, inputs))
        np.testing.assert_array_equal(download(image), inputs["x0"])


def test_new_buffers_each_run(dtype):
    check_new_buffers_each_run(dtype)


@pytest.mark.parametrize("size", [1, 3, 4097, 40_000_001])
def test_round_trip(size):
    values = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    value = upload(values)
    assert value.device_name() != "cpu"
    np.testing.assert_array_equal(download(value), values)


def test_buffers_that_are_freed_between_runs():
    model = small_classifier()
    session = open_session(model)
    for seed in range(6):
        inputs = random_inputs(model, seed, size=14)
        output = allocate([1, 10], np.float32)
        session.run_with_iobinding(bind(session, {"x0": upload(inputs["x0"])}, [output]))
        assert_close([download(output)], reference(model, inputs))
        del output


def test_one_tensor_for_two_inputs(dtype):
    net = Builder(dtype)
    shape = [1, 7, 5, 5]
    model = net.model(net.op("Sub", net.conv(net.input(shape), 7, 3), net.input(shape)))
    session, image = open_session(model), random_inputs(model)["x0"]
    shared, output = upload(image), allocate(shape, dtype)
    session.run_with_iobinding(bind(session, {"x0": shared, "x1": shared}, [output]))
    assert_close([download(output)], reference(model, {"x0": image, "x1": image}))


def test_output_feeds_the_next_run(dtype):
    net = Builder(dtype)
    shape = [1, 8, 9, 9]
    model = net.model(inverted_residual(net, net.input(shape), 24, 8))
    session, expected = open_session(model), random_inputs(model)["x0"]
    source, target = upload(expected), allocate(shape, dtype)
    for _ in range(4):
        session.run_with_iobinding(bind(session, {"x0": source}, [target]))
        source, target = target, source
        (expected,) = reference(model, {"x0": expected})
    assert_close([download(source)], [expected])


def test_host_input_and_an_output_that_the_session_allocates():
    model = small_classifier()
    session, inputs = open_session(model), random_inputs(model, batch=3, size=9)
    binding = session.io_binding()
    binding.bind_cpu_input("x0", inputs["x0"])
    binding.bind_output(model.graph.output[0].name)
    session.run_with_iobinding(binding)
    assert_close(binding.copy_outputs_to_cpu(), reference(model, inputs))


def test_output_of_the_wrong_shape_is_refused():
    model = small_classifier()
    session, inputs = open_session(model), random_inputs(model, batch=3, size=9)
    bound = {"x0": upload(inputs["x0"])}
    with pytest.raises(Exception, match=r"(?i)shape"):
        session.run_with_iobinding(bind(session, bound, [allocate([1, 10], np.float32)]))
    assert_close(session.run(None, inputs), reference(model, inputs))


def test_one_tensor_for_input_and_output(dtype):
    net = Builder(dtype)
    model = net.model(net.op("Transpose", net.input([300, 300])))
    session, inputs = open_session(model), random_inputs(model)
    value = upload(inputs["x0"])
    session.run_with_iobinding(bind(session, {"x0": value}, [value]))
    np.testing.assert_array_equal(download(value), inputs["x0"].T)
