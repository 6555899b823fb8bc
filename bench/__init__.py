"""Benchmarks, and the model builders and session helpers that the tests share with them."""
