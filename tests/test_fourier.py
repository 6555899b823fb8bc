"""Fourier transforms that are long enough to take several passes."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import assert_close, open_session, profiled_plans


@pytest.mark.parametrize("length", [33, 64, 400, 17 * 19, 2 * 101, 2**16])
@pytest.mark.parametrize(("inverse", "onesided"), [(0, 0), (1, 0), (0, 1)])
@pytest.mark.parametrize("extra", [-20, 3], ids=["padded", "cut"])
def test_against_numpy(length, inverse, onesided, extra):
    net = Builder()
    x = net.input([2, length + extra, 2 - onesided])
    model = net.model(net.op("DFT", x, net.integers(length), inverse=inverse, onesided=onesided))
    inputs = random_inputs(model)
    signal = inputs[x][..., 0] if onesided else inputs[x].view(np.complex64)[..., 0]
    transform = np.fft.rfft if onesided else np.fft.ifft if inverse else np.fft.fft
    expected = transform(signal, length).astype(np.complex64)[..., None].view(np.float32)
    assert_close(open_session(model).run(None, inputs), [expected])


def test_work_grows_far_slower_than_the_square_of_the_length():
    net = Builder()
    model = net.model(net.op("DFT", net.input([1, "length", 2])))
    plans = profiled_plans(model, [random_inputs(model, length=n) for n in (256, 4096)])
    short, long = sorted(sum(d["workload"]["flops"] for d in p["dispatches"]) for p in plans)
    assert long < 2 * 16 * short
