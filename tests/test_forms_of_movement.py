"""Operators that move, pick or make elements, on every type."""

import math

import numpy as np
from onnx import numpy_helper

from tests.forms import TYPES, Form, each, generated, integers


def anything(draw, shape):
    return draw.tensor(shape, draw.pick(*TYPES))


@generated
def test_views(draw):
    shape = draw.shape()
    x, rank = anything(draw, shape), len(shape)
    target = [int(size) for size in draw.random.permutation(shape)]
    if x.size > 1:
        target[0] = -1
    return draw.pick(
        Form("Reshape", x, integers(*target), allowzero=int(x.size == 0)),
        Form("Flatten", x, axis=draw.between(-rank, rank)),
        Form("Squeeze", x, draw.maybe(integers(*(n for n in range(rank) if shape[n] == 1)))),
        Form("Unsqueeze", x, integers(*draw.random.permutation(rank + 2)[:2])),
        Form("Shape", x, start=draw.between(-6, 6), end=draw.maybe(draw.between(-6, 6))),
        Form("Size", x),
        Form("Identity", x),
    )


@generated
def test_transpose_expand_and_tile(draw):
    shape = draw.shape(1, draw.pick(3, 8))
    x, rank = anything(draw, shape), len(shape)
    return draw.pick(
        Form("Transpose", x, perm=draw.maybe(draw.random.permutation(rank).tolist())),
        Form("Expand", anything(draw, draw.narrowed(shape)), integers(*draw.narrowed(shape))),
        Form("Tile", x, integers(*draw.several(rank, draw.flag(), 2))),
    )


@generated
def test_depth_and_space(draw):
    block, dtype = draw.between(1, 3), draw.pick("float32", "uint8")
    n, c, h, w = draw.shape(4, 4)
    mode = draw.pick("DCR", "CRD")
    if draw.flag():
        return Form(
            "DepthToSpace", draw.tensor([n, c * block**2, h, w], dtype), blocksize=block, mode=mode
        )
    return Form(
        "SpaceToDepth", draw.tensor([n, c, h * block, w * block]), blocksize=block, mode=mode
    )


@generated
def test_slice(draw):
    x = anything(draw, draw.shape(1))
    axes = draw.axes(x.ndim, 1)
    bounds = [*range(-6, 7), 40, 2**31 - 1, 2**63 - 1, -(2**63)]
    starts, ends = ([draw.pick(*bounds) for _ in axes] for _ in range(2))
    if draw.between(0, 4) == 0:
        return Form("Slice", x, starts=starts, ends=ends, axes=[a % x.ndim for a in axes], opset=9)
    steps = integers(*(draw.pick(1, 1, -1, 2, -3, 2**40) for _ in axes))
    return Form("Slice", x, integers(*starts), integers(*ends), integers(*axes), draw.maybe(steps))


@generated
def test_concat_and_split(draw):
    shape, dtype = draw.shape(1, draw.pick(3, 7)), draw.pick(*TYPES)
    axis, sizes = draw.axis(shape), draw.several(draw.between(1, 11), 0, 3)
    shape[axis] = sum(sizes)
    x = draw.tensor(shape, dtype)
    parts = len(sizes)
    forms = [
        Form("Concat", *np.split(x, np.cumsum(sizes)[:-1], axis), axis=axis),
        Form("Split", x, integers(*sizes), axis=axis, outputs=parts),
        Form("Split", x, split=sizes, axis=axis, outputs=parts, opset=11),
    ]
    if sum(sizes) > 4:
        forms.append(Form("Split", x, axis=axis, outputs=3, num_outputs=3))
    return draw.pick(forms[0], *forms)


@generated
def test_pad(draw):
    mode = draw.pick("constant", "edge", "reflect", "wrap")
    x = anything(draw, draw.shape(1, empty=mode == "constant"))
    axes = draw.axes(x.ndim, 1)
    before = [draw.between(-1 if x.shape[axis] > 3 else 0, 6) for axis in axes]
    pads = before + draw.several(len(axes), 0, 6)
    if mode == "reflect":
        pads = [
            min(pad, max(x.shape[axis] - 2, 0)) for pad, axis in zip(pads, axes * 2, strict=True)
        ]
    fill = draw.maybe(draw.tensor([], x.dtype.name))
    return Form("Pad", x, integers(*pads), fill, integers(*axes), mode=mode)


@generated
def test_triangle(draw):
    k = draw.maybe(np.int64(draw.pick(-40, -2, 0, 1, 3, 2**40)))
    dtype = draw.pick("float32", "int64", "bool")
    return Form("Trilu", draw.tensor(draw.shape(2), dtype), k, upper=draw.flag())


@generated
def test_reverse_sequence(draw):
    x, time = anything(draw, draw.shape(2)), draw.flag()
    lengths = draw.within([x.shape[1 - time]], 0, x.shape[time])
    return Form("ReverseSequence", x, lengths, time_axis=time, batch_axis=1 - time)


@generated
def test_gather(draw):
    x = anything(draw, draw.shape(1, empty=False))
    axis = draw.axis(x.shape)
    return Form("Gather", x, draw.indices(draw.shape(0, 2), x.shape[axis]), axis=axis)


def reduction(draw):
    name = draw.pick("none", "add", "mul", "max", "min")
    return name, draw.pick(*(TYPES if name == "none" else ["float32", "int8", "int64", "bool"]))


@each("GatherElements", "ScatterElements")
@generated
def test_by_element(draw, kind):
    name, dtype = reduction(draw)
    x = draw.tensor(draw.shape(1, empty=False), dtype)
    axis = draw.axis(x.shape)
    shape = [draw.between(1, size) for size in x.shape]
    shape[axis] = draw.between(0, 40)
    indices = draw.indices(shape, x.shape[axis])
    if kind == "GatherElements":
        return Form(kind, x, indices, axis=axis)
    name = "none" if dtype == "bool" and name in ("max", "min") else name
    return Form(kind, x, indices, draw.tensor(shape, dtype), axis=axis, reduction=name)


@each("GatherND", "ScatterND")
@generated
def test_by_tuple(draw, kind):
    name, dtype = reduction(draw)
    shape = draw.shape(1, empty=False)
    batch = draw.between(0, len(shape) - 1) if kind == "GatherND" else 0
    end = draw.between(batch + 1, len(shape))
    outer = shape[:batch] + draw.shape(0, 2)
    indices = np.stack([draw.within(outer, -size, size - 1) for size in shape[batch:end]], -1)
    if kind == "GatherND":
        return Form(kind, anything(draw, shape), indices, batch_dims=batch)
    name = "none" if dtype == "bool" and name in ("max", "min") else name
    updates = draw.tensor(outer + shape[end:], dtype)
    return Form(kind, draw.tensor(shape, dtype), indices, updates, reduction=name)


@generated
def test_cache_update(draw):
    shape, circular = draw.shape(3, empty=False), draw.flag()
    cache, axis = anything(draw, shape), draw.between(1, len(shape) - 2)
    room, shape[axis] = shape[axis], draw.between(0, shape[axis])
    starts = draw.maybe(draw.within(shape[:1], 0, 99 if circular else room - shape[axis]))
    update = draw.tensor(shape, cache.dtype.name)
    return Form(
        "TensorScatter", cache, update, starts, axis=axis, mode=["linear", "circular"][circular]
    )


@generated
def test_one_hot(draw):
    shape, depth = draw.shape(1, 3), draw.between(1, 9)
    dtype = draw.pick("int64", "float32")
    values = draw.tensor([2], draw.pick("int64", "float32"))
    indices, axis = draw.within(shape, -12, 12, dtype), draw.axis([*shape, depth])
    return Form("OneHot", indices, np.array(depth, dtype), values, axis=axis)


@generated
def test_generators(draw):
    dtype, size = draw.pick("float32", "int16", "int32", "int64"), np.int64(draw.between(3, 99))
    start = draw.pick(0, -7, 2**60 if dtype == "int64" else 9)
    bounds = [start, start + draw.between(-200, 200), draw.pick(1, -1, 3, -7)]
    scale = 0.1 if dtype == "float32" else 1
    value = numpy_helper.from_array(anything(draw, [1]))
    return draw.pick(
        *[Form("Range", *(np.array(bound * scale, dtype) for bound in bounds))] * 2,
        Form("ConstantOfShape", integers(*draw.shape()), value=draw.maybe(value)),
        Form("EyeLike", draw.tensor(draw.shape(2, 2)), k=draw.between(-3, 3), dtype=draw.maybe(7)),
        Form(draw.pick("Hann", "Hamming", "Blackman") + "Window", size, periodic=draw.flag()),
    )


def with_repeats(draw, shape, dtype):
    return draw.pick(draw.tensor(shape, dtype), draw.within(shape, 0, 3, dtype))


@generated
def test_top_k(draw):
    x = with_repeats(draw, draw.shape(1), draw.pick("float32", "float16", "int32", "int64"))
    axis = draw.axis(x.shape)
    k = integers(draw.between(0, x.shape[axis]))
    return Form("TopK", x, k, axis=axis, largest=draw.flag(), outputs=2)


@generated
def test_non_zero_and_compress(draw):
    x = draw.within(draw.shape(), 0, 1, draw.pick("float32", "int64", "uint8", "bool"))
    if x.ndim == 0 or draw.flag():
        return Form("NonZero", x)
    axis = draw.maybe(draw.axis(x.shape))
    size = math.prod(x.shape) if axis is None else x.shape[axis]
    return Form("Compress", x, draw.tensor([draw.between(0, size + 2)], "bool"), axis=axis)


@generated
def test_unique(draw):
    x = with_repeats(draw, draw.shape(1, 3, empty=False), draw.pick("float32", "int8", "int64"))
    return Form("Unique", x, axis=draw.maybe(draw.axis(x.shape)), sorted=draw.flag(), outputs=4)


@generated
def test_non_max_suppression(draw):
    images, classes, count = draw.between(1, 2), draw.between(1, 3), draw.pick(0, 1, 9, 300)
    boxes = draw.within([images, count, 4], 0, 12, "float32")
    scores = with_repeats(draw, [images, classes, count], "float32")
    limit = draw.pick(None, *(integers(most) for most in (-1, 2, 50, 2**63 - 1)))
    overlap, least = (draw.maybe(np.float32([value])) for value in (draw.pick(0.2, 0.5, 1), 1))
    return Form(
        "NonMaxSuppression", boxes, scores, limit, overlap, least, center_point_box=draw.flag()
    )
