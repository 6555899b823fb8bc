"""Pretrained models run wholly on vulkite, and agree with the CPU provider on real input."""

import pytest

from tests import pretrained
from tests.harness import check

QUICK = ["minilm", "minilm_fp16", "minilm_quantized", "piper"]
LARGE = ["detr", "gpt2", "kokoro", "resnet50", "vit", "whisper_decoder", "whisper_encoder"]


@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(name, marks=pytest.mark.large) for name in LARGE)]
)
def test_agrees_with_the_cpu(name):
    check(*getattr(pretrained, name)(), optimize=True)
