"""Fetches the demo's weights, labels and photograph into .deps/, once."""

import json
import os
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from examples.demo.mobilenet import Weights
from tools.install import install
from tools.layout import CACHE, DEPS

NETWORK = "timm/mobilenetv2_100.ra_in1k"  # Apache-2.0
NETWORK_REVISION = "5afa12513b048c79b9147a5d210e9bdc50035481"
LABELS = "microsoft/resnet-50"  # Apache-2.0; its configuration names ImageNet's classes
LABELS_REVISION = "34c2154c194f829b11125337b98c8f5f9965ff19"
PHOTO_CREDIT = "a cup of coffee, by Rachel Michetti (CC0), from scikit-image's sample data"


class DownloadError(Exception):
    pass


def download(repository: str, revision: str, name: str) -> Path:
    try:
        cache = CACHE / "huggingface"
        return Path(hf_hub_download(repository, name, revision=revision, cache_dir=cache))
    # The client lets through the errors of several transports, with no common base.
    except Exception as error:
        raise DownloadError(
            f"could not download {name} of {repository} from Hugging Face: {error}"
        ) from error


def weights() -> Weights:
    return load_file(download(NETWORK, NETWORK_REVISION, "model.safetensors"))


def labels() -> list[str]:
    """The first of each class's names, in the order of the network's outputs."""
    names = json.loads(download(LABELS, LABELS_REVISION, "config.json").read_text())["id2label"]
    return [names[str(index)].split(",")[0] for index in range(len(names))]


def photo(name: str = "coffee.png") -> Path:
    """Kept beside the weights, so that a copy of the cache serves a machine that is offline."""
    kept = CACHE / "photos" / name
    if not kept.exists():
        install(["demo-photo"])
        kept.parent.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        shutil.copyfile(DEPS / "demo-photo/skimage/data" / name, draft)
        draft.replace(kept)
    return kept
