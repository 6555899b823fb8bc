"""Fails each Vulkan call in turn, as a session opens, runs and closes."""

import collections
import ctypes
import itertools
import json
import os

import numpy as np
import pytest

from bench import provider
from bench.builder import Builder, random_inputs
from tests.command import scratch_folder  # noqa: F401
from tests.harness import assert_close, in_new_process, open_session, reference
from tests.stand_ins import loader_variables

# VkResult's values, and what the error must say. The stand-in takes VK_TIMEOUT for a hang.
OUT_OF_MEMORY = -2, "out of memory"
DEVICE_LOST = -4, "device was lost"
HANG = 2, "finished nothing in 2 s"


def stand_in():
    library = ctypes.CDLL(os.environ["LD_PRELOAD"])
    library.failed_call.restype = ctypes.c_char_p
    return library


def make_life():
    """A session's whole life, with weights, matrix units, a check, two shapes and a binding."""
    net = Builder(np.float16)
    rows = net.op("Gather", net.input(["rows", 16]), net.input([3], np.int64))
    model = net.model(net.op("MatMul", rows, net.weights([16, 8])))
    runs = [random_inputs(model, rows=rows) | {"x1": np.array([0, 2, 1])} for rows in (3, 70)]
    expected = [reference(model, inputs) for inputs in runs]

    def life():
        session = open_session(model)
        assert_close(session.run(None, runs[0]), expected[0])
        output = provider.allocate([3, 8], np.float16)
        inputs = {name: provider.upload(array) for name, array in runs[1].items()}
        session.run_with_iobinding(provider.bind(session, inputs, [output]))
        assert_close([provider.download(output)], expected[1])

    return life


def live_with_fault(life, fault, calls_before):
    """Gives the call that failed, if there were so many. A fault that is overcome is no error."""
    code, words = fault
    faults = stand_in()
    faults.plan_fault(code, calls_before)
    try:
        life()
    except Exception as error:
        if not faults.failed_call() or words not in str(error):
            raise
    failed = faults.failed_call()
    faults.plan_fault(0, 0)
    return failed and failed.decode()


def fail_each_call(name):
    life = make_life()
    life()
    counts = collections.Counter()
    for calls_before in itertools.count():
        live_with_fault(life, DEVICE_LOST, 0)  # so that opening a device is among the calls
        failed = live_with_fault(life, globals()[name], calls_before)
        life()
        # As a device goes, the validation layer reports every object that is left of it.
        assert stand_in().open_devices() == 1, failed
        if not failed:
            break
        counts[failed] += 1
    print(json.dumps(counts))


def in_faulty_process(function, *arguments, **environment):
    variables = loader_variables("faults") | environment
    return in_new_process(function, *arguments, **variables).stdout.splitlines()[-1]


@pytest.fixture
def software_device():
    if provider.device().ep_metadata["kind"] != "software":
        pytest.skip("a GPU is polled, so its calls cannot be counted through")


def test_out_of_memory_at_each_call(software_device):
    mask = "host_visible_memory,update_after_bind"  # these add calls
    counts = json.loads(in_faulty_process(fail_each_call, "OUT_OF_MEMORY", VULKITE_MASK=mask))
    print(sum(counts.values()), "faults:", counts)
    assert {"vkCreateDevice", "vkAllocateMemory", "vkQueueSubmit"} <= set(counts)


def test_device_loss_at_each_call(software_device):
    counts = json.loads(in_faulty_process(fail_each_call, "DEVICE_LOST"))
    print(sum(counts.values()), "faults:", counts)
    assert {"vkQueueSubmit", "vkGetSemaphoreCounterValue"} <= set(counts)


def hang_and_recover():
    life = make_life()
    life()
    # Only now, since a software device compiles in its first runs. A new device reads it.
    os.environ["VULKITE_HANG_SECONDS"] = "2"
    live_with_fault(life, DEVICE_LOST, 0)
    stand_in().plan_fault(HANG[0], 0)
    with pytest.raises(Exception, match=HANG[1]):
        life()
    life()
    print("recovered")


def test_hung_device_is_given_up():
    assert in_faulty_process(hang_and_recover) == "recovered"


def list_devices_with_fault(calls_before):
    stand_in().plan_fault(OUT_OF_MEMORY[0], int(calls_before))
    with pytest.raises(Exception, match=r"."):
        provider.device()
    print(stand_in().failed_call().decode())


@pytest.mark.parametrize("calls_before", [0, 4])
def test_out_of_memory_while_listing_devices(calls_before):
    assert in_faulty_process(list_devices_with_fault, calls_before).startswith("vk")
