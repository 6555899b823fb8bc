"""Reductions, normalisations, products and the layers that are made of them."""

import numpy as np

from tests.forms import FLOATS, Form, each, generated, integers


def real(draw):
    return draw.pick("float32", *FLOATS)


@each("exact", "real")
@generated
def test_reduce(draw, kind):
    exact = kind == "exact"
    names = ["Sum", "Prod", "Max", "Min", "Mean", "L1", "SumSquare"]
    kind = "Reduce" + draw.pick(*names, *([] if exact else ["L2", "LogSum", "LogSumExp"]))
    shape = draw.shape()
    if not exact:
        x = draw.tensor(shape, real(draw))
        x = x.astype("float32") / 9 + 1 if kind == "ReduceProd" else x
    elif kind in ("ReduceMax", "ReduceMin"):
        x = draw.tensor(shape, draw.pick("int8", "uint8", "int32", "int64", "bool"))
    else:  # the CPU provider's totals are doubles
        bound = {"ReduceProd": 1, "ReduceSumSquare": 2**16}.get(kind, 2**30)
        x = draw.within(shape, -bound, bound, draw.pick("int32", "int64"))
    axes, keep = draw.axes(len(shape)), draw.flag()
    if draw.flag() and x.dtype.itemsize > 1:
        return Form(kind, x, axes=axes or None, keepdims=keep, opset=12)
    return Form(kind, x, integers(*axes), keepdims=keep, noop_with_empty_axes=draw.flag())


@generated
def test_index_of_extreme(draw):
    shape, dtype = (
        draw.shape(1, empty=False),
        draw.pick("float32", "float16", "int8", "int32", "int64"),
    )
    x = draw.pick(draw.tensor(shape, dtype), draw.within(shape, 0, 3, dtype))
    if dtype in FLOATS and draw.flag():
        x[draw.within(shape, 0, 4) == 0] = np.nan
    return Form(
        draw.pick("ArgMax", "ArgMin"),
        x,
        axis=draw.axis(shape),
        keepdims=draw.flag(),
        select_last_index=draw.flag(),
    )


@generated
def test_cumulative(draw):
    x = draw.tensor(draw.shape(1), draw.pick("float32", "int32", "int64"))
    axis = np.array(draw.axis(x.shape), draw.pick("int32", "int64"))
    return Form(draw.pick("CumSum", "CumProd"), x, axis, exclusive=draw.flag(), reverse=draw.flag())


@generated
def test_softmax_and_its_kin(draw):
    x = draw.tensor(draw.shape(1), real(draw)) * draw.pick(1, 30)
    kind = draw.pick("Softmax", "LogSoftmax", "Hardmax")
    return Form(kind, x, axis=draw.axis(x.shape), opset=draw.pick(11, 13))


@generated
def test_normalization_by_channel(draw):
    groups, dtype = draw.between(1, 3), real(draw)
    channels = groups * draw.between(1, 3)
    x = draw.tensor([draw.between(1, 3), channels, 3, *draw.shape(0, 2, empty=False)], dtype) + 3
    scale, shift, centre = (draw.tensor([channels], dtype) for _ in range(3))
    batch = [x, scale, shift, centre, np.abs(centre) + 1]
    return draw.pick(
        Form("BatchNormalization", *batch, epsilon=0.1),
        Form("BatchNormalization", *batch, training_mode=1, momentum=0.7, outputs=3),
        Form("InstanceNormalization", x, scale, shift, epsilon=draw.maybe(0.1)),
        Form("GroupNormalization", x, scale, shift, num_groups=groups),
        Form("MeanVarianceNormalization", x, axes=[0, 2]),
        Form("LRN", x.reshape(*x.shape[:3], -1), size=draw.pick(1, 3, 5), alpha=0.3, bias=2.0),
        Form("GlobalLpPool", x, p=draw.between(1, 3), opset=21),
    )


@generated
def test_normalization_by_row(draw):
    shape, dtype = [*draw.shape(0, 3), draw.pick(3, 8, 70)], real(draw)
    x, axis = draw.tensor(shape, dtype) + 3, draw.axis(shape)
    axis = axis if x.size else -1
    scale, shift = (draw.tensor(draw.narrowed(shape[axis:]), dtype) for _ in range(2))
    return draw.pick(
        Form("LayerNormalization", x, scale, draw.maybe(shift), axis=axis, outputs=draw.pick(1, 3)),
        Form("RMSNormalization", x, scale, axis=axis, epsilon=0.1),
        Form("LpNormalization", x, axis=axis, p=draw.pick(1, 2)),
    )


def matrix_sizes(draw):
    return [draw.pick(0, 1, 1, 2, 5, 15, 16, 17, 31, 32, 33, 70) for _ in range(3)]


@generated
def test_matmul(draw):
    (m, k, n), batch = matrix_sizes(draw), draw.shape(0, 2, empty=False)
    dtype = draw.pick(*FLOATS, "int32")
    a, b = (draw.pick(*[draw.narrowed(batch) + last] * 3, [k]) for last in ([m, k], [k, n]))
    return Form("MatMul", draw.tensor(a, dtype), draw.tensor(b, dtype))


@generated
def test_gemm(draw):
    (m, k, n), dtype, flips = matrix_sizes(draw), real(draw), draw.several(2, 0, 1)
    a, b = draw.tensor([m, k], dtype), draw.tensor([k, n], dtype)
    return Form(
        "Gemm",
        a.T if flips[0] else a,
        b.T if flips[1] else b,
        draw.maybe(draw.tensor(draw.narrowed([m, n]), dtype)),
        transA=flips[0],
        transB=flips[1],
        alpha=draw.maybe(0.5),
        beta=draw.pick(None, 0.0, -2.0),
    )


@generated
def test_quantized_matmul(draw):
    m, k, n = (max(size, 1) for size in matrix_sizes(draw))
    dtype, columns = draw.pick("int8", "uint8"), draw.pick([], [n])
    a, b = draw.tensor([*draw.shape(0, 1, empty=False), m, k], dtype), draw.tensor([k, n], dtype)
    zeros = [draw.tensor(shape, dtype) for shape in ([], columns, [])]
    if draw.flag():
        return Form("MatMulInteger", a, b, draw.maybe(zeros[0]), draw.maybe(zeros[1]))
    scales = [draw.within(shape, 1, 9, "float32") for shape in ([], columns, [])]
    return Form(
        "QLinearMatMul", a, scales[0], zeros[0], b, scales[1], zeros[1], scales[2] * 999, zeros[2]
    )


@generated
def test_einsum(draw):
    equation = draw.pick(
        *["ij->ji", "ii", "ii->i", "ij->", "...ii->...i", "i,i", "i,j", "ij,jk", "kj, ji", ",i->i"],
        *["bij,bjk->bki", "...ij,...jk->...ik", "i...,i...", "ij,jk,kl->il", "bhid,bhjd->bhij"],
        *["ij,kl->ik", "iij,j->i", "ij,ij,ij->j", "Ab,bC->CA"],
    )
    sizes = {label: draw.pick(1, 2, 3, 7) for label in equation}
    terms = equation.split("->")[0].replace(" ", "").replace("...", "..").split(",")
    dtype = draw.pick("float32", "int32")
    return Form(
        "Einsum",
        *(draw.within([sizes[c] for c in term], -99, 99, dtype) for term in terms),
        equation=equation,
    )


@each("RNN", "GRU", "LSTM")
@generated
def test_recurrent(draw, kind):
    gates, states = {"RNN": (1, 1), "GRU": (3, 1), "LSTM": (4, 2)}[kind]
    direction = draw.pick("forward", "reverse", "bidirectional")
    ways = 2 if direction == "bidirectional" else 1
    steps, batch, features, hidden = draw.several(4, 1, 5)
    width = gates * hidden
    x, w, r, b = map(
        draw.tensor,
        [
            [steps, batch, features],
            [ways, width, features],
            [ways, width, hidden],
            [ways, 2 * width],
        ],
    )
    optional = [b, draw.within([batch], 0, steps, "int32")]
    optional += [draw.tensor([ways, batch, hidden]) for _ in range(states)]
    attributes = {"hidden_size": hidden, "direction": direction, "clip": draw.maybe(0.8)}
    if kind == "LSTM":
        optional.append(draw.tensor([ways, 3 * hidden]))
        attributes["input_forget"] = draw.flag()
    if kind == "GRU":
        attributes["linear_before_reset"] = draw.flag()
    names = [draw.pick("Sigmoid", "Tanh", "Relu") for _ in range(ways * max(gates - 1, 1))]
    inputs = [x, w, r, *map(draw.maybe, optional)]
    return Form(kind, *inputs, outputs=1 + states, activations=draw.maybe(names), **attributes)


def merged_heads(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


@generated
def test_attention(draw):
    batch, shared, queries, keys, size, value_size = draw.several(6, 1, 4)
    heads, dtype, cache = (
        shared * draw.between(1, 2),
        real(draw),
        draw.pick("none", "past", "counted"),
    )
    past = draw.between(1, 3) if cache == "past" else 0
    shapes = [[heads, queries, size], [shared, keys, size], [shared, keys, value_size]]
    inputs = [draw.tensor([batch, *shape], dtype) for shape in shapes]
    attributes = {"is_causal": draw.flag(), "softcap": draw.maybe(1.5), "scale": draw.maybe(0.4)}
    if draw.flag():
        inputs = [merged_heads(x) for x in inputs]
        attributes |= {"q_num_heads": heads, "kv_num_heads": shared}
    mask = [*draw.narrowed([batch, heads]), queries, past + keys]
    inputs.append(draw.maybe(draw.tensor(mask, draw.pick("bool", dtype))))
    inputs += [
        draw.tensor([batch, shared, past, n], dtype) if past else None for n in (size, value_size)
    ]
    inputs.append(draw.within([batch], 0, keys) if cache == "counted" else None)
    attributes |= {f"{side}_window_size": draw.pick(None, None, 1) for side in ("left", "right")}
    return Form("Attention", *inputs, outputs=3 if past else 1, **attributes)


@generated
def test_rotary_embedding(draw):
    (batch, heads, steps, pairs), dtype = draw.several(4, 1, 4), real(draw)
    rest = draw.pick(0, 2)
    x = draw.tensor([batch, heads, steps, 2 * pairs + rest], dtype)
    positions = draw.maybe(draw.within([batch, steps], 0, 8))
    cache = [batch, steps, pairs] if positions is None else [9, pairs]
    return Form(
        "RotaryEmbedding",
        draw.pick(x, merged_heads(x)),
        draw.tensor(cache, dtype),
        draw.tensor(cache, dtype),
        positions,
        num_heads=heads,
        interleaved=draw.flag(),
        rotary_embedding_dim=2 * pairs if rest else None,
    )


@generated
def test_linear_attention(draw):
    batch, steps, shared, size, value_size = draw.several(5, 1, 4)
    heads, rule = shared * draw.between(1, 2), draw.pick("linear", "gated", "delta", "gated_delta")
    widths = [heads * size, shared * size, shared * value_size]
    widths += [shared * draw.pick(1, size), draw.pick(1, shared)]
    q, k, v, decay, rate = (draw.tensor([batch, steps, width]) for width in widths)
    return Form(
        "LinearAttention",
        *(q, k, v, draw.maybe(draw.tensor([batch, shared, size, value_size]))),
        *(decay if "gated" in rule else None, rate if "delta" in rule else None),
        q_num_heads=heads,
        kv_num_heads=shared,
        update_rule=rule,
        scale=draw.maybe(0.3),
        outputs=2,
    )


@generated
def test_fourier_transform(draw):
    shape, one_sided, inverse = draw.shape(2, 3, empty=False), draw.flag(), draw.flag()
    parts = 1 + inverse if one_sided else draw.between(1, 2)
    axis = draw.between(0, len(shape) - 1)
    shape[axis] += 1
    x, length = draw.tensor([*shape, parts]), draw.maybe(np.int64(draw.between(2, 40)))
    if one_sided and inverse and length is not None:  # others give the CPU provider trouble
        length = np.int64(2 * shape[axis] - draw.between(1, 2))
    if draw.flag():
        return Form("DFT", x, length, axis=axis, onesided=one_sided, inverse=inverse, opset=17)
    return Form("DFT", x, length, np.int64(axis), onesided=one_sided, inverse=inverse)


@generated
def test_short_time_fourier_transform(draw):
    one_sided, length = draw.flag(), draw.between(1, 20)
    x = draw.tensor(
        [draw.between(1, 2), length + draw.between(0, 30), 1 if one_sided else draw.between(1, 2)]
    )
    window = draw.maybe(draw.tensor([length]))
    given = np.int64(length) if window is None or draw.flag() else None
    return Form("STFT", x, np.int64(draw.between(1, 9)), window, given, onesided=one_sided)
