"""Tests of the whole product, through stock ONNX Runtime and the command."""
