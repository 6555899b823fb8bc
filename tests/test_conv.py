"""Conv: every attribute, and sizes either side of the kernels' tile edges."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import VARIANT_RANKS, check, check_dispatches, profiled_plans

# input shape, output channels, kernel, other arguments of Builder.conv
DENSE = {
    "one_element": ([1, 1, 1, 1], 1, 1, {}),
    "pointwise_7_to_9": ([1, 7, 3, 5], 9, 1, {}),
    "pointwise_8_to_16": ([2, 8, 4, 4], 16, 1, {}),
    "pointwise_17_to_15": ([3, 17, 1, 17], 15, 1, {}),
    "pointwise_127_to_129": ([1, 127, 9, 7], 129, 1, {}),
    "pointwise_deep": ([1, 1031, 2, 3], 33, 1, {}),
    "pointwise_strided": ([2, 16, 9, 8], 32, 1, {"stride": 2}),
    "pointwise_padded": ([1, 9, 4, 5], 8, 1, {"pads": [1, 2, 0, 1]}),
    "stem_3x3": ([2, 3, 33, 31], 32, 3, {"stride": 2}),
    "stem_7x7": ([1, 3, 30, 29], 64, 7, {"stride": 2}),
    "3x3": ([2, 24, 16, 17], 40, 3, {}),
    "3x3_without_bias": ([1, 15, 7, 7], 17, 3, {"bias": False}),
    "kernel_larger_than_image": ([2, 9, 2, 1], 7, 5, {}),
    "kernel_as_large_as_image": ([3, 8, 4, 4], 10, 4, {"pads": [0] * 4}),
    "patches": ([1, 3, 17, 16], 24, 4, {"stride": 4, "pads": [0] * 4}),
    "oblong": ([1, 9, 11, 13], 7, [1, 7], {"strides": [3, 1]}),
    "asymmetric_pads": ([1, 8, 9, 9], 8, 3, {"stride": 2, "pads": [0, 1, 2, 0]}),
    "pads_wider_than_kernel": ([1, 5, 3, 3], 6, 2, {"pads": [3, 2, 2, 4]}),
    "dilated": ([1, 16, 15, 14], 9, 3, {"dilations": [2, 3], "pads": [2, 3, 2, 3]}),
    "same_upper": ([1, 7, 10, 9], 8, [3, 4], {"stride": 2, "auto_pad": "SAME_UPPER"}),
    "same_lower": ([1, 7, 10, 9], 8, [3, 4], {"stride": 2, "auto_pad": "SAME_LOWER"}),
    "valid": ([1, 7, 10, 9], 8, 3, {"auto_pad": "VALID"}),
    "groups_of_3_to_5": ([2, 9, 6, 7], 15, 3, {"group": 3}),
    "groups_of_16": ([1, 32, 9, 9], 64, 3, {"group": 2}),
    "groups_of_4": ([1, 32, 5, 5], 32, 1, {"group": 8}),
    "1d": ([2, 9, 127], 17, [5], {"stride": 2}),
    "1d_dilated_causal": ([1, 8, 33], 8, [3], {"dilations": [4], "pads": [8, 0]}),
    "1d_same": ([1, 3, 16], 5, [4], {"auto_pad": "SAME_LOWER"}),
    "empty_batch": ([0, 8, 5, 5], 9, 3, {}),
}
DEPTHWISE = {
    "one_channel": ([2, 1, 9, 9], 1, 3, {}),
    "3x3": ([2, 16, 15, 17], 16, 3, {}),
    "3x3_strided": ([1, 17, 16, 15], 17, 3, {"stride": 2}),
    "5x5": ([1, 7, 7, 7], 7, 5, {"bias": False}),
    "5x5_same": ([3, 40, 8, 9], 40, 5, {"stride": 2, "auto_pad": "SAME_UPPER"}),
    "7x7_on_one_pixel": ([2, 127, 1, 1], 127, 7, {}),
    "dilated": ([1, 9, 12, 12], 9, 3, {"dilations": [2, 4]}),
    "multiplier": ([1, 5, 8, 8], 15, 3, {}),
    "1d": ([2, 12, 31], 12, [7], {}),
    "empty_batch": ([0, 8, 5, 5], 8, 3, {}),
}


def conv_model(dtype, shape, channels, kernel, arguments, opset=17):
    net = Builder(dtype, opset)
    return net.model(net.conv(net.input(shape), channels, kernel, **arguments))


@pytest.mark.parametrize("case", DENSE)
def test_conv(case, tier):
    dtype, options = tier
    check(conv_model(dtype, *DENSE[case]), **options)


@pytest.mark.parametrize("case", DEPTHWISE)
def test_depthwise(case, dtype):
    shape, channels, kernel, arguments = DEPTHWISE[case]
    check(conv_model(dtype, shape, channels, kernel, arguments | {"group": shape[1]}))


@pytest.mark.smoke
@pytest.mark.parametrize("opset", [7, 11, 22])
def test_opsets(opset, dtype):
    check(conv_model(dtype, *DENSE["3x3"], opset))


def test_attributes_may_all_be_left_out(dtype):
    net = Builder(dtype)
    check(net.model(net.op("Conv", net.input([1, 4, 6, 7]), net.weights([5, 4, 2, 3]))))


def test_two_convs_share_weights(tier):
    dtype, options = tier
    net = Builder(dtype)
    weights = net.weights([8, 8, 3, 3], 0.1)
    first = net.op("Conv", net.input([1, 8, 9, 9]), weights, net.weights([8]))
    check(net.model(net.op("Conv", net.batch_norm(first), weights, strides=[2, 2])), **options)


@pytest.mark.parametrize("rank", VARIANT_RANKS)
def test_variants(rank, tier):
    dtype, options = tier
    check(conv_model(dtype, [2, 40, 13, 11], 72, 3, {}), variant_rank=rank, **options)


def test_matrix_units_stay_idle_when_turned_off():
    model = conv_model(np.float16, [2, 64, 16, 16], 64, 3, {})
    dispatches = check_dispatches(model, cooperative_matrix=0)
    assert {dispatch["matrix_units"] for dispatch in dispatches} == {False}


def test_fp32_is_not_rounded_for_matrix_units():
    model = conv_model(np.float32, [1, 64, 8, 8], 64, 3, {})
    check(model, {"x0": random_inputs(model)["x0"] * 1e6})


def test_variants_do_not_depend_on_the_plans_made_before():
    """A session remembers its choices, for layers and sizes that are alike."""

    def last_variants(sizes, channels):
        net = Builder()
        x = net.input([1, 8, "size", "size"])
        model = net.model(*(net.conv(x, count) for count in channels))
        plans = profiled_plans(model, [random_inputs(model, size=size) for size in sizes])
        (plan,) = (plan for plan in plans if plan["input_shapes"][0][-1] == sizes[-1])
        return {each["variant"] for each in plan["dispatches"] if each["kernel"] == "conv_matrix"}

    assert last_variants([2, 33], [8, 256]) == last_variants([33], [8]) | last_variants([33], [256])
