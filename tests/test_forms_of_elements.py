"""Operators that work element by element, on every type and at the ends of each."""

import numpy as np
import pytest
from onnx import helper

from bench.accuracy import TOLERANCES
from bench.builder import Builder
from tests.forms import (
    FLOATS,
    INTEGERS,
    TYPES,
    Form,
    NoKernel,
    check_form,
    each,
    generated,
    types_of,
)
from tests.harness import open_session, run_on_cpu


def edges(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        sizes = [0, 1e-4, 0.1, 0.3, 0.5, 0.99, 1, 1.01, 1.5, 2, 2.5, 3, 7, 11, 50, 65504, np.inf]
        sizes += [1e-20, 1e6 + 0.5, 3e9, 1e25] if dtype == "float32" else []
        return np.array([np.nan, *sizes, *np.negative(sizes)], dtype)
    info = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, 31, 32, 63, 64, 100, 2**31, 2**32, 2**32 + 5, 2**53 + 1, 3**39]
    values += [-value for value in values] + [info.min, info.max, info.max - 1]
    return np.array(sorted({value for value in values if info.min <= value <= info.max}), dtype)


def assert_each(form, *, floor=0.0):
    """Holds every element to the tolerance, which a norm over such spread values would not."""
    model, inputs = form.build()
    (expected,) = run_on_cpu(model, inputs)
    (actual,) = open_session(model).run(None, inputs)
    if expected.dtype.kind == "f":
        floor = max(floor, np.finfo(expected.dtype).tiny)  # a device may flush subnormals
        np.testing.assert_allclose(
            actual, expected, TOLERANCES[actual.dtype.name], floor, strict=True
        )
    else:
        np.testing.assert_array_equal(actual, expected, strict=True)


@each(
    *["Abs", "Neg", "Sign", "Floor", "Ceil", "Round", "Sqrt", "Reciprocal", "Exp", "Log", "Erf"],
    *["Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"],
    *["Elu", "Selu", "Celu", "Softplus", "Softsign", "Mish", "ThresholdedRelu", "Relu"],
    *["IsNaN", "IsInf", "Not", "BitwiseNot", "Clip"],
)
def test_unary(kind):
    # Near zero, the CPU provider's exp(x) - 1 is all rounding.
    floor = 1e-7 if kind in ("Elu", "Selu", "Celu") else 0
    for dtype in types_of(kind):
        # Its Sign keeps a NaN in float32, but not in float16.
        x = edges(dtype)[1:] if (kind, dtype) == ("Sign", "float16") else edges(dtype)
        try:
            assert_each(Form(kind, x), floor=floor)
        except NoKernel:
            assert dtype != "float32"


@pytest.mark.parametrize("approximate", ["none", "tanh"])
def test_gelu(approximate):
    # Far below zero, 1 + erf(x) is all rounding on either provider.
    assert_each(Form("Gelu", edges("float32"), approximate=approximate), floor=1e-6)


BINARY = ["Add", "Sub", "Mul", "Max", "Min", "Equal", "Less", "LessOrEqual", "Greater"]
BINARY += ["GreaterOrEqual", "And", "Or", "Xor", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "PRelu"]


@pytest.mark.parametrize(
    ("kind", "attributes"),
    [(kind, {}) for kind in [*BINARY, "Div", "Mod"]]
    + [
        ("Mod", {"fmod": 1}),
        ("BitShift", {"direction": "LEFT"}),
        ("BitShift", {"direction": "RIGHT"}),
    ],
    ids=str,
)
def test_binary(kind, attributes):
    for dtype in types_of(kind):
        a = b = edges(dtype)
        if kind in ("Div", "Mod") and dtype in INTEGERS:
            b = b[(b != 0) & (b != -1)]  # the least integer over -1 traps on the CPU
        try:
            assert_each(Form(kind, *np.broadcast_arrays(a[:, None], b), **attributes))
        except NoKernel:
            assert dtype != "float32"


@pytest.mark.parametrize("dtype", FLOATS)
def test_power_of_floats(dtype):
    assert_each(Form("Pow", edges(dtype)[:, None], edges(dtype)))
    assert_each(Form("Pow", edges(dtype)[:, None], np.arange(-3, 6)))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_power_of_integers(dtype):
    assert_each(Form("Pow", np.array([[-3], [-1], [1], [2], [7]], dtype), np.arange(-2, 11)))


def test_division_is_exact_where_it_is_rounded():
    """Above 2^23 every bit of a quotient shows in its floor."""
    net = Builder()
    model = net.model(net.op("Floor", net.op("Div", net.input([9999]), net.input([9999]))))
    a, b = np.random.default_rng(0).standard_normal([2, 9999], np.float32)
    (actual,) = open_session(model).run(None, {"x0": a * 2**30, "x1": b})
    np.testing.assert_array_equal(actual, np.floor(a * 2**30 / b))


@pytest.mark.parametrize("source", TYPES)
def test_cast(source):
    for target in TYPES:
        x = edges(source)
        if source in FLOATS and target in INTEGERS:  # the rest is undefined
            info, wide = np.iinfo(target), x.astype(np.float64)
            x = x[(wide > info.min - 1) & (wide < info.max)]
        model, inputs = Form(
            "Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(target))
        ).build()
        actual, expected = open_session(model).run(None, inputs), run_on_cpu(model, inputs)
        np.testing.assert_array_equal(actual[0], expected[0], strict=True)


@pytest.mark.parametrize("dtype", ["float32", "int8", "int64", "uint64"])
def test_host_arithmetic(dtype):
    """Small constants never reach the device."""
    a = edges(dtype)[::5]
    for kind in ["Add", "Sub", "Mul", "Div", "Mod", "Max", "Min", "Less", "Equal"]:
        check_form(Form(kind, a[:, None], a[(a != 0) & (a != -1)]), ["x0", "x1"])


@generated
def test_broadcast(draw):
    kind = draw.pick(*BINARY[:-1], "Sum", "Mean")
    shape, dtype = draw.shape(0, 8 if draw.flag() else 3), draw.type(kind)
    count = draw.between(1, 4) if kind in ("Max", "Min", "Sum", "Mean") else 2
    return Form(kind, *(draw.tensor(draw.narrowed(shape), dtype) for _ in range(count)))


@generated
def test_where(draw):
    shape, dtype = draw.shape(0, 8 if draw.flag() else 3), draw.type("Identity")
    return Form("Where", *(draw.tensor(draw.narrowed(shape), t) for t in ("bool", dtype, dtype)))


@generated
def test_clip(draw):
    dtype = draw.type("Clip")
    bounds = (draw.maybe(draw.tensor([], dtype)) for _ in range(2))
    return Form("Clip", draw.tensor(draw.shape(), dtype), *bounds)


@generated
def test_activation_with_attributes(draw):
    kind, attributes = draw.pick(
        *[(kind, {"alpha": 0.7}) for kind in ("Elu", "Celu", "ThresholdedRelu", "LeakyRelu")],
        ("Selu", {"alpha": 2.0, "gamma": 3.0}),
        ("Shrink", {"lambd": 0.2, "bias": 1.5}),
        ("IsInf", {"detect_negative": 0}),
    )
    return Form(kind, draw.tensor(draw.shape(), draw.pick(*FLOATS)), **attributes)


@generated
def test_dropout(draw):
    return Form("Dropout", draw.tensor(draw.shape()), opset=draw.pick(7, 10, 12, 22), outputs=2)


@generated
def test_quantize(draw):
    shape, dtype = draw.shape(1), draw.pick("int8", "uint8", "int16", "uint16")
    axis, block = draw.axis(shape), draw.pick(0, 0, 2, 3)
    scales = draw.pick([], [shape[axis]])
    if block:
        scales = list(shape)
        scales[axis] = -(-shape[axis] // block)
    scale = draw.within(scales, 1, 9, "float32") / np.float32(30)
    zero = draw.tensor(scales, dtype)
    common = {"axis": axis, "block_size": block, "opset": 21}
    if draw.flag():
        return Form(
            "DequantizeLinear", draw.tensor(shape, dtype), scale, draw.maybe(zero), **common
        )
    x = draw.within(shape, -600, 600, "float32") / np.float32(60)  # so with many near ties
    return Form("QuantizeLinear", x, scale, draw.maybe(zero), **common)


@generated
def test_quantize_dynamically(draw):
    x = draw.tensor(draw.shape(empty=False)) * np.float32(draw.pick(0, 1, 1, 1)) + draw.pick(
        -5, 0, 5
    )
    return Form("DynamicQuantizeLinear", x, outputs=3)
