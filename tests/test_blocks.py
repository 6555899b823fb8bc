"""Inverted-residual blocks, which the engine may run as one, two or three dispatches."""

import numpy as np
import pytest

from bench.builder import Builder
from bench.networks import inverted_residual, residual_block
from tests.harness import VARIANT_RANKS, check
from tests.models import Block

STEM = {"expand_kernel": 3, "expand_stride": 2, "hidden": 32}
BLOCKS = {
    "plain": Block(channels=24),
    "residual": Block(shape=(2, 24, 17, 15), hidden=144, channels=24, residual=True),
    "strided": Block(shape=(2, 16, 18, 17), channels=24, stride=2),
    "strided_as_tensorflow_pads": Block(stride=2, pads=(0, 0, 1, 1)),
    "unpadded": Block(pads=(0, 0, 0, 0)),
    "no_expansion": Block(shape=(1, 32, 16, 16), hidden=None),
    "no_expansion_residual": Block(hidden=None, residual=True, activation="Relu"),
    "stem": Block(shape=(2, 3, 33, 32), **STEM),
    "stem_then_strided": Block(shape=(1, 3, 31, 36), stride=2, activation="HardSwish", **STEM),
    "5x5": Block(shape=(1, 40, 9, 9), hidden=120, channels=40, kernel=5, residual=True),
    "5x5_strided": Block(shape=(1, 24, 15, 16), channels=40, kernel=5, stride=2, activation="Silu"),
    "odd_channels": Block(shape=(3, 7, 9, 8), hidden=33, channels=7, residual=True),
    "late_stage": Block(shape=(1, 160, 7, 7), hidden=960, channels=160, residual=True),
    "widest": Block(shape=(2, 160, 7, 7), hidden=960, channels=320),
    "one_pixel": Block(shape=(5, 16, 1, 1), residual=True),
    "many_tiles": Block(shape=(4, 16, 56, 56), channels=24, stride=2),
    "dilated": Block(dilation=2, residual=True),
    "without_biases": Block(bias=False),
    # Sigmoid(0) is not 0, so the depthwise border must be cleared after the activation.
    "sigmoid": Block(hidden=20, activation="Sigmoid"),
    "activation_after_residual": Block(residual=True, last_activation="Relu"),
    "squeeze_excite": Block(shape=(2, 16, 9, 9), squeezed=4, activation="Silu", residual=True),
    "hard_squeeze_excite": Block(squeezed=24, activation="HardSwish", kernel=5, stride=2),
    "expansion_is_an_output": Block(also_output="expanded"),
    "depthwise_is_an_output": Block(also_output="filtered"),
    "projection_is_an_output": Block(also_output="projected", residual=True),
    "empty_batch": Block(shape=(0, 16, 8, 8), residual=True),
}


@pytest.mark.parametrize("case", BLOCKS)
def test_block(case, tier):
    dtype, options = tier
    check(BLOCKS[case].model(dtype), **options)


@pytest.mark.parametrize("rank", VARIANT_RANKS)
@pytest.mark.parametrize("case", ["residual", "strided"])
def test_variants(case, rank):
    check(BLOCKS[case].model(np.float16), variant_rank=rank)


@pytest.mark.smoke
def test_blocks_in_a_row(tier):
    dtype, options = tier
    net = Builder(dtype)
    x = net.input([1, 32, 14, 14])
    for channels, stride in [(32, 1), (32, 1), (64, 2), (64, 1), (64, 1)]:
        x = inverted_residual(net, x, 6 * net.channels[x], channels, stride=stride)
    check(net.model(x), **options)


@pytest.mark.parametrize("bottleneck", [False, True], ids=["basic", "bottleneck"])
def test_resnet_blocks(bottleneck, tier):
    dtype, options = tier
    net = Builder(dtype)
    x = residual_block(net, net.input([2, 16, 15, 14]), 24, 2, bottleneck=bottleneck)
    check(net.model(residual_block(net, x, 24, 1, bottleneck=bottleneck)), **options)
