"""Runs a model on vulkite and on ONNX Runtime's CPU provider, and compares the two."""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime as ort

from bench import provider
from bench.accuracy import TOLERANCES, relative_error
from bench.builder import random_inputs, retyped
from tests.validation import run_child

# Neighbours in the cost model's order are much alike, so these reach far down it.
VARIANT_RANKS = [step**3 for step in range(1, 12)]


def session_settings(*, optimize):
    settings = ort.SessionOptions()
    settings.intra_op_num_threads = 1
    if not optimize:
        settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return settings


def open_session(model, *, optimize=False, cpu_fallback=False, **options):
    """ONNX Runtime's rewrites are off by default, so that the engine gets the nodes as written."""
    return provider.open_session(
        model.SerializeToString(),
        options,
        cpu_fallback=cpu_fallback,
        settings=session_settings(optimize=optimize),
    )


def run_on_cpu(model, inputs):
    settings = session_settings(optimize=False)
    session = ort.InferenceSession(model.SerializeToString(), settings, ["CPUExecutionProvider"])
    return session.run(None, inputs)


def reference(model, inputs):
    try:
        return run_on_cpu(model, inputs)
    except ort.capi.onnxruntime_pybind11_state.NotImplemented:
        wide = {name: array.astype(np.float32) for name, array in inputs.items()}
        return [array.astype(np.float16) for array in run_on_cpu(retyped(model, np.float32), wide)]


def assert_close(actual, expected):
    """Takes lists of outputs. NaNs, infinities and integers must match exactly."""
    assert len(actual) == len(expected)
    for index, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), f"output {index}"
        inexact = np.isfinite(theirs) & (theirs.dtype.kind == "f")
        np.testing.assert_array_equal(ours[~inexact], theirs[~inexact], f"output {index}")
        if inexact.any():
            error = relative_error(ours[inexact], theirs[inexact])
            assert error <= TOLERANCES[theirs.dtype.name], f"output {index} of shape {ours.shape}"


def assert_runs(session, model, inputs):
    assert_close(session.run(None, inputs), reference(model, inputs))


def check(model, inputs=None, **options):
    """Every node runs on vulkite, and the outputs are the CPU's."""
    inputs = random_inputs(model) if inputs is None else inputs
    assert_runs(open_session(model, **options), model, inputs)


def profiled_plans(model, runs, **options):
    """Checks each set of inputs in one session, and returns the plans that it made."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile.jsonl"
        session = open_session(model, profile_file=path, **options)
        for inputs in runs:
            assert_runs(session, model, inputs)
        del session
        return provider.read_profile(path)


def check_dispatches(model, **options):
    """As `check`, and returns the dispatches. A profiled run is recorded apart, so both run."""
    check(model, **options)
    plans = profiled_plans(model, [random_inputs(model)], **options)
    return [dispatch for plan in plans for dispatch in plan["dispatches"]]


def nodes_of(dispatches):
    """The names, as Builder makes them, of the nodes that these dispatches compute."""
    return {name for each in dispatches for name in re.findall(r"[A-Za-z]+_\d+", each["nodes"])}


def in_new_process(function, *arguments, **environment):
    """Calls a function of a test module, with string arguments, and returns the ended process."""
    script = f"import sys, {function.__module__} as m; m.{function.__name__}(*sys.argv[1:])"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return run_child(command, cwd=provider.ROOT, environment=environment)
