"""Runs the node tests that the onnx package generates, with CPU fallback off, and counts them.

./dev exec python -m tests.node_cases [--list] [PATTERN]
"""

import argparse
import enum
import functools
import re
import warnings
from collections import Counter

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case import node

from tests.harness import open_session, run_on_cpu

PLAIN_TYPES = {
    helper.np_dtype_to_tensor_dtype(np.dtype(name))
    for name in ["bool", "float16", "float32"]
    + [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
}
FATAL = 4


class Outcome(enum.Enum):
    INELIGIBLE = "ineligible"
    DECLINED = "declined"
    RIGHT = "right"
    WRONG = "wrong"


def is_plain(value):
    return value.type.tensor_type.elem_type in PLAIN_TYPES


@functools.cache
def plain_cases():
    """Those on plain numeric tensors, less the forms that spell out an operator's function."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = node.collect_testcases(None)
    return [
        case
        for case in cases
        if "_expanded" not in case.name
        and all(map(is_plain, [*case.model.graph.input, *case.model.graph.output]))
    ]


def compare(case, run):
    """Raises unless `run` gives the case's outputs, within the case's own tolerance."""
    names = [value.name for value in case.model.graph.input]
    for inputs, outputs in case.data_sets:
        actual = run(dict(zip(names, map(as_array, inputs), strict=True)))
        for ours, theirs in zip(actual, map(as_array, outputs), strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            if theirs.dtype.kind == "f":
                np.testing.assert_allclose(ours, theirs, case.rtol, case.atol)
            else:
                np.testing.assert_array_equal(ours, theirs)


def as_array(value):
    return np.asarray(numpy_helper.to_array(value) if isinstance(value, TensorProto) else value)


def judge(case):
    """Returns the outcome, and what went wrong."""
    try:
        compare(case, functools.partial(run_on_cpu, case.model))
    except Exception as error:
        return Outcome.INELIGIBLE, str(error)
    try:
        session = open_session(case.model)
        compare(case, functools.partial(session.run, None))
    except Exception as error:
        declined = "fallback to CPU EP has been explicitly disabled" in str(error)
        return (Outcome.DECLINED, "") if declined else (Outcome.WRONG, str(error))
    return Outcome.RIGHT, ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--list", action="store_true", help="name each test that is declined")
    arguments = parser.parse_args()
    ort.set_default_logger_severity(FATAL)
    counts, declined = Counter(), Counter()
    for case in plain_cases():
        if not re.search(arguments.pattern, case.name):
            continue
        outcome, detail = judge(case)
        counts[outcome] += 1
        if outcome == Outcome.DECLINED:
            declined[case.model.graph.node[-1].op_type] += 1
        if outcome == Outcome.WRONG or (outcome == Outcome.DECLINED and arguments.list):
            print(outcome.value, case.name, " ".join(detail.split())[:300], flush=True)
    eligible = counts.total() - counts[Outcome.INELIGIBLE]
    whole = eligible - counts[Outcome.DECLINED]
    print("Declined:", ", ".join(f"{name} {count}" for name, count in declined.most_common()))
    print(f"Eligible: {eligible}")
    print(f"Wholly on vulkite: {whole} ({whole / max(eligible, 1):.1%})")
    print(f"Wrong: {counts[Outcome.WRONG]}")
    raise SystemExit(counts[Outcome.WRONG] > 0)


if __name__ == "__main__":
    main()
