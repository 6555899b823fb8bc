"""What shows only in a new process: the cache on disk, masks, a missing driver, memory, exit."""

import json
import sys
import threading

import numpy as np
import onnxruntime as ort
import pytest
from onnx import TensorProto

from bench import provider
from bench.builder import Builder, random_inputs
from bench.networks import build_network
from tests.harness import check, in_new_process, open_session, profiled_plans
from tests.models import small_classifier
from tests.test_binding import check_new_buffers_each_run

MASKS = ["cooperative_matrix", "matrix_lanes", "update_after_bind", "host_visible_memory"]


def print_plan():
    model = small_classifier(np.float16)
    print(json.dumps(profiled_plans(model, [random_inputs(model, batch=2, size=32)])[0]))


def plan_from(function, **environment):
    return json.loads(in_new_process(function, **environment).stdout)


def pipelines_compiled(cache):
    return plan_from(print_plan, VULKITE_CACHE_DIR=cache)["pipelines_compiled"]


def test_pipeline_cache_is_reused_and_survives_damage(tmp_path):
    cache = tmp_path / "a 'quoted' {folder} é"
    cold = pipelines_compiled(cache)
    assert cold > 0
    assert pipelines_compiled(cache) == 0

    damages = [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: b"",
        lambda data: b"\xff" * len(data),
    ]
    for index, file in enumerate(sorted(path for path in cache.rglob("*") if path.is_file())):
        file.write_bytes(damages[index % len(damages)](file.read_bytes()))
    assert pipelines_compiled(cache) == cold
    assert pipelines_compiled(cache) == 0


def test_cache_folder_that_cannot_be_made_is_harmless(tmp_path):
    (tmp_path / "file").touch()
    assert pipelines_compiled(tmp_path / "file" / "cache") > 0


def exercise_and_print_plan():
    check(small_classifier(np.float32))
    check_new_buffers_each_run(np.float16)
    print_plan()


@pytest.mark.parametrize("mask", [*MASKS, ",".join(MASKS)])
def test_masked_abilities(mask):
    plan = plan_from(exercise_and_print_plan, VULKITE_MASK=mask)
    if "cooperative_matrix" in mask:
        assert {dispatch["matrix_units"] for dispatch in plan["dispatches"]} == {False}
    by_lane = any("by lane" in dispatch["variant"] for dispatch in plan["dispatches"])
    if "matrix" in mask:
        assert not by_lane
    elif provider.device().ep_metadata["kind"] == "software":  # whose lanes are known to suit
        assert by_lane


def print_device_kinds():
    print(json.dumps([device.ep_metadata["kind"] for device in provider.devices()]))


@pytest.mark.smoke
def test_without_a_driver_no_device_is_listed_and_the_log_says_why():
    process = in_new_process(print_device_kinds, VK_LOADER_DRIVERS_DISABLE="*")
    assert json.loads(process.stdout) == []
    assert "Vulkan driver" in process.stderr


def test_unknown_mask_is_named():
    process = in_new_process(print_device_kinds, VULKITE_MASK="no_such_ability")
    assert json.loads(process.stdout) == []
    assert "no_such_ability" in process.stderr


def test_software_devices_are_listed_only_on_request():
    assert "software" not in plan_from(print_device_kinds, VULKITE_ALLOW_SOFTWARE="")


def print_mobilenet_plan():
    model = build_network("mobilenet_v2", np.float16)
    print(json.dumps(profiled_plans(model, [random_inputs(model)], optimize=True)[0]))


def test_device_memory_is_bounded():
    plan = plan_from(print_mobilenet_plan)
    assert plan["weights_bytes"] < plan["device_bytes"] <= provider.memory_bound_bytes(plan)
    assert plan["arena_bytes"] <= 2 * plan["peak_live_bytes"], (
        "the bound's slack must not be needed"
    )
    # The bound rests on the engine's own figures, so hold those to the model's: 3.5 million
    # weights, and at the widest an expansion of 96 x 112 x 112 beside its depthwise result.
    assert 7e6 * 0.95 < plan["weights_bytes"] < 7e6 * 1.5
    assert 0 < plan["peak_live_bytes"] <= 2 * 96 * (112**2 + 56**2) * 1.5


def print_plans_of_many_partitions():
    net = Builder()
    x = net.input([1, 8, 256, 256])
    for _ in range(30):
        x = net.op("MaxPool", x, kernel_shape=[1, 1])
        x = net.op("Cast", x, to=TensorProto.DOUBLE)
        x = net.op("Cast", net.op("Neg", x), to=TensorProto.FLOAT)
    model = net.model(x)
    print(json.dumps(profiled_plans(model, [random_inputs(model)], cpu_fallback=True)))


def test_partitions_share_their_memory():
    plans = plan_from(print_plans_of_many_partitions)
    assert len(plans) >= 30
    assert all(plan["device_bytes"] <= provider.memory_bound_bytes(plan) for plan in plans)


def print_device_bytes_over_sessions():
    model = small_classifier()
    inputs = random_inputs(model, batch=4, size=96)
    print([profiled_plans(model, [inputs])[0]["device_bytes"] for _ in range(8)])


def test_closed_sessions_give_their_memory_back():
    held = plan_from(print_device_bytes_over_sessions)
    assert max(held) == held[0]


def exit_with_things_open(holder):
    model = small_classifier()
    session, inputs = open_session(model), random_inputs(model, size=9)
    session.run(None, inputs)
    things = session, provider.upload(inputs["x0"])
    if holder == "module":
        sys.modules[__name__].things = things
    else:  # Python never frees what a daemon thread holds
        threading.Thread(
            target=lambda _: threading.Event().wait(), args=[things], daemon=True
        ).start()


@pytest.mark.parametrize("holder", ["module", "thread"])
def test_exit_with_a_session_open_is_clean_and_silent(holder):
    process = in_new_process(exit_with_things_open, holder)
    assert process.stdout == ""
    assert "vulkite" not in process.stderr.lower()


def register_and_run_repeatedly():
    for _ in range(40):
        builder = Builder()
        check(builder.model(builder.op("Relu", builder.input([5]))))
        ort.unregister_execution_provider_library(provider.NAME)
        provider.devices.cache_clear()


def test_registering_and_opening_many_times():
    in_new_process(register_and_run_repeatedly)
