"""Classifies a photograph with a pretrained MobileNetV2. Run it with `./dev demo`."""
