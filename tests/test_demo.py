"""The demo's pretrained MobileNetV2, on a real photograph."""

import sys

import numpy as np
import pytest
from PIL import Image

from bench import provider
from examples.demo import downloads
from examples.demo.mobilenet import CENTRE_CROP, build_mobilenet_v2
from tests.harness import assert_close, open_session, reference
from tests.validation import run_child

IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_DEVIATION = [0.229, 0.224, 0.225]


def network_input(path):
    """The centre of the photograph, as timm crops it."""
    photo = Image.open(path).convert("RGB")
    side = min(photo.size) * CENTRE_CROP
    left, top = (photo.width - side) / 2, (photo.height - side) / 2
    crop = photo.resize((224, 224), Image.Resampling.BICUBIC, (left, top, left + side, top + side))
    return ((np.asarray(crop) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION).transpose(2, 0, 1)


def demo(*arguments, folder, status=0):
    """Not through ./dev, which could rebuild the library under the other tests."""
    command = [sys.executable, "-m", "examples.demo", *arguments]
    return run_child(command, status=status, cwd=folder, environment={"PYTHONPATH": provider.ROOT})


def test_pretrained_network_agrees_with_the_cpu_and_names_the_photographs(dtype):
    coffee = downloads.photo()
    cat = downloads.photo("chelsea.png")  # by Stefan van der Walt (CC0)
    model = build_mobilenet_v2(downloads.weights(), dtype)
    session = open_session(model)

    def classify(photo):
        inputs = {"image": network_input(photo)[None].astype(dtype)}
        outputs = session.run(None, inputs)
        assert_close(outputs, reference(model, inputs))
        return downloads.labels()[outputs[0].argmax()]

    assert classify(coffee) == "espresso"
    assert classify(cat) in {"Egyptian cat", "tiger cat", "tabby"}


def test_demo_takes_the_users_photograph_from_any_folder(tmp_path):
    Image.open(downloads.photo()).save(tmp_path / "my=cup 1.jpg")
    result = demo("my=cup 1.jpg", folder=tmp_path)
    assert "espresso" in result.stdout


def test_demo_names_a_missing_photograph(tmp_path):
    result = demo("absent.jpg", folder=tmp_path, status=2)
    assert "there is no file 'absent.jpg'" in result.stderr


def test_failed_download_names_the_file(monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "CACHE", tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(downloads.DownloadError, match=r"model\.safetensors of timm/mobilenetv2"):
        downloads.weights()
