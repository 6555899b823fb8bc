"""Draws forms of single nodes, and compares each with the CPU provider."""

import inspect

import numpy as np
import onnx
import onnxruntime as ort
import pytest
from hypothesis import given, strategies
from onnx import helper, numpy_helper

from tests.harness import assert_close, open_session, run_on_cpu

FLOATS = ["float32", "float16"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = [*FLOATS, *INTEGERS, "bool"]
LAST_OPSET = 28
CpuFailure = ort.capi.onnxruntime_pybind11_state.Fail
NoKernel = ort.capi.onnxruntime_pybind11_state.NotImplemented


def integers(*values):
    return np.array(values, np.int64)


def types_of(kind, opset=LAST_OPSET, index=0):
    """Those of our types that the schema allows for an input."""
    allowed = onnx.defs.get_schema(kind, opset).inputs[index].types
    names = {"float32": "float"}
    return [name for name in TYPES if f"tensor({names.get(name, name)})" in allowed]


class Form:
    """One node. An input that is None is left out, and so is an attribute."""

    def __init__(self, kind, *inputs, opset=LAST_OPSET, outputs=1, **attributes):
        self.arrays = {f"x{n}": np.asarray(x) for n, x in enumerate(inputs) if x is not None}
        names = ["" if x is None else f"x{n}" for n, x in enumerate(inputs)]
        while not names[-1]:
            names.pop()
        self.node = helper.make_node(kind, names, [f"y{n}" for n in range(outputs)], "it")
        for name, value in attributes.items():
            if value is not None:
                self.node.attribute.append(helper.make_attribute(name, value))
        self.opset = opset

    def __repr__(self):
        shown = {
            name: f"{x.dtype}{list(x.shape)} {x.ravel().tolist() if x.size <= 8 else ''}"
            for name, x in self.arrays.items()
        }
        return f"{helper.printable_node(self.node)}, opset {self.opset}, on {shown}"

    def build(self, constants=(), declare=list):
        """Returns a model and its inputs. `declare` makes what the model says of a shape."""
        inputs = {name: x for name, x in self.arrays.items() if name not in constants}
        graph = helper.make_graph(
            [self.node],
            "graph",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(x.dtype), declare(x.shape)
                )
                for name, x in inputs.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in self.node.output if name],
            [numpy_helper.from_array(self.arrays[name], name) for name in constants],
        )
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10), inputs


def symbolic(shape):
    return [None] * len(shape)


def rankless(_):
    return None


class Draw:
    """Seeded choices, which lean towards the edges."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def between(self, least, greatest):
        return int(self.random.integers(least, greatest, endpoint=True))

    def several(self, count, least, greatest):
        return [self.between(least, greatest) for _ in range(count)]

    def flag(self):
        return self.pick(0, 1)

    def maybe(self, value):
        return self.pick(None, value)

    def type(self, kind, opset=LAST_OPSET):
        return self.pick(*types_of(kind, opset))

    def shape(self, least_rank=0, greatest_rank=4, *, empty=True):
        shape = [self.pick(1, 2, 3, 4, 5) for _ in range(self.between(least_rank, greatest_rank))]
        if shape and self.between(0, 3) == 0:
            shape[self.axis(shape)] = self.pick(33, 70, 0 if empty else 8)
        return shape

    def axis(self, shape):
        return self.between(-len(shape), len(shape) - 1)

    def axes(self, rank, least=0):
        chosen = self.random.permutation(rank)[: self.between(min(least, rank), rank)]
        return [int(axis) - rank * self.flag() for axis in chosen]

    def narrowed(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.pick(1, size, size) for size in shape[self.between(0, len(shape)) :]]

    def tensor(self, shape, dtype="float32"):
        """Normal noise, or integers from the whole of their type."""
        if dtype in FLOATS:
            return np.asarray(self.random.standard_normal(shape)).astype(dtype)
        if dtype == "bool":
            return self.within(shape, 0, 1, dtype)
        return self.within(shape, np.iinfo(dtype).min, np.iinfo(dtype).max, dtype)

    def within(self, shape, least, greatest, dtype="int64"):
        """Whole numbers of any type."""
        wide = "uint64" if least >= 0 else "int64"
        return np.asarray(self.random.integers(least, greatest, shape, wide, True)).astype(dtype)

    def indices(self, shape, size):
        return self.within(shape, -size, max(size - 1, 0), self.pick("int32", "int64"))


def assert_same(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        if theirs[np.isfinite(theirs)].any():
            assert_close([ours], [theirs])
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def check_form(form, constants=(), declare=list):
    """Returns whether the CPU provider ran it, so that there was something to compare with."""
    model, inputs = form.build(constants, declare)
    try:
        expected = run_on_cpu(model, inputs)
    except (NoKernel, CpuFailure):
        return False
    assert_same(open_session(model).run(None, inputs), expected)
    return True


def generated(make):
    """Turns a function from a Draw to a Form into a test. Its other arguments are pytest's."""

    def test(**arguments):
        compared = []

        @given(strategies.integers(0, 2**32))
        def run(seed):
            draw = Draw(seed)
            form = make(draw, **arguments)
            share = draw.pick(0, 0, 0.5, 1)
            constants = [name for name in form.arrays if draw.random.random() < share]
            try:
                compared.append(check_form(form, constants, draw.pick(list, symbolic, rankless)))
            except Exception as error:
                error.add_note(f"{form}, of which {constants} are constant")
                raise

        run()
        assert sum(compared) > len(compared) / 3

    test.__signature__ = inspect.Signature(list(inspect.signature(make).parameters.values())[1:])
    return test


def each(*kinds):
    return pytest.mark.parametrize("kind", kinds)
