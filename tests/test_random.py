"""Random operators. Their numbers differ from run to run, so the bounds are ten deviations wide."""

import numpy as np
import pytest

from bench.builder import Builder, random_inputs
from tests.harness import open_session

SHAPE = [400, 250]
# With the mean, the deviation, and the share that lies within one deviation of the mean.
DISTRIBUTIONS = {
    "RandomNormal": ({"mean": 2.0, "scale": 3.0}, 2, 3, 0.6827),
    "RandomUniform": ({"low": -1.0, "high": 5.0}, 2, 3**0.5, 3**-0.5),
}


@pytest.mark.parametrize("kind", DISTRIBUTIONS)
def test_nodes_and_runs_draw_independently(kind):
    attributes, mean, deviation, share = DISTRIBUTIONS[kind]
    net = Builder()
    like = net.op(f"{kind}Like", net.input(SHAPE), **attributes)
    model = net.model(like, net.op(kind, shape=SHAPE, **attributes))
    session = open_session(model)
    draws = np.array([session.run(None, random_inputs(model)) for _ in range(2)])
    assert draws.shape == (2, 2, *SHAPE)
    scores = (draws.reshape(4, -1) - mean) / deviation
    scores = np.vstack([scores, np.roll(scores[0], 1)])
    np.testing.assert_allclose(scores.mean(1), 0, atol=0.032)
    np.testing.assert_allclose(np.cov(scores), np.eye(5), atol=0.045)
    np.testing.assert_allclose((np.abs(scores) < 1).mean(1), share, atol=0.016)


def test_a_draw_is_the_same_before_and_after_a_size_is_read():
    net = Builder()
    noise = net.op("RandomNormal", shape=[99])
    kept = net.op("Compress", noise, net.op("Greater", noise, net.constant(0)))
    session = open_session(net.model(noise, kept))
    for _ in range(9):
        every, positive = session.run(None, {})
        np.testing.assert_array_equal(positive, every[every > 0])
