"""Prints the likeliest class of an image, and the device that found it."""

import argparse

import numpy as np
from PIL import Image, ImageOps

import onnxruntime_ep_vulkite as vulkite

IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_DEVIATION = [0.229, 0.224, 0.225]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="a classifier of 224 x 224 images, float32 and NCHW")
parser.add_argument("image")
arguments = parser.parse_args()

device = vulkite.list_devices().devices[0]
session = vulkite.create_session(arguments.model, device.id, strict=True)

photo = ImageOps.fit(Image.open(arguments.image).convert("RGB"), (224, 224))
pixels = (np.asarray(photo) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
batch = pixels.transpose(2, 0, 1)[None].astype(np.float32)
scores = session.run(None, {session.get_inputs()[0].name: batch})[0]
print(f"class {scores.argmax()} on {device.name}")
