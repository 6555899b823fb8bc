"""Windows of one to three axes, and resampling."""

import math

import numpy as np

from tests.forms import FLOATS, Form, each, generated, integers


def window(draw, *, same=True):
    """Returns spatial sizes that fit the window, and its attributes."""
    axes = draw.between(1, 3)
    kernel, strides, dilations = (draw.several(axes, 1, most) for most in (3, 3, 2))
    attributes = {"kernel_shape": kernel, "strides": strides}
    auto_pad = draw.pick(None, None, "VALID", "SAME_UPPER", "SAME_LOWER") if same else None
    if auto_pad is None:
        pads = [draw.between(0, size - 1) for size in kernel * 2]
        attributes |= {"pads": pads, "dilations": dilations}
    else:  # a stride beyond the window makes the CPU provider's pads negative
        attributes |= {"auto_pad": auto_pad, "strides": list(map(min, strides, kernel))}
    return [2 * size + draw.between(0, 5) for size in kernel], attributes


def channels(draw):
    groups = draw.between(1, 3)
    return groups, draw.pick(1, 2, 9), draw.pick(1, 3, 35)


@generated
def test_conv(draw):
    (image, attributes), (groups, inputs, outputs) = window(draw), channels(draw)
    dtype = draw.pick(*FLOATS)
    x = draw.tensor([draw.between(1, 2), groups * inputs, *image], dtype)
    weights = draw.tensor([groups * outputs, inputs, *attributes["kernel_shape"]], dtype)
    bias = draw.maybe(draw.tensor([groups * outputs], dtype))
    return Form("Conv", x, weights, bias, group=groups, **attributes)


@generated
def test_quantized_conv(draw):
    (image, attributes), (groups, inputs, outputs) = window(draw), channels(draw)
    x = draw.tensor([draw.between(1, 2), groups * inputs, *image], "uint8")
    weights = draw.tensor([groups * outputs, inputs, *attributes["kernel_shape"]], "uint8")
    zeros = [draw.tensor([], "uint8") for _ in range(3)]
    if draw.flag():
        return Form(
            "ConvInteger", x, weights, *map(draw.maybe, zeros[:2]), group=groups, **attributes
        )
    scales = [
        draw.within(shape, 1, 9, "float32") for shape in ([], draw.pick([], [len(weights)]), [])
    ]
    bias = draw.maybe(draw.within([len(weights)], -9999, 9999, "int32"))
    inputs = [x, scales[0], zeros[0], weights, scales[1], zeros[1], scales[2] * 999, zeros[2], bias]
    return Form("QLinearConv", *inputs, group=groups, **attributes)


@generated
def test_conv_transpose(draw):
    (image, attributes), (groups, inputs, outputs) = window(draw), channels(draw)
    dtype, kernel, strides = draw.pick(*FLOATS), attributes["kernel_shape"], attributes["strides"]
    attributes["output_padding"] = draw.maybe([draw.between(0, stride - 1) for stride in strides])
    if draw.between(0, 3) == 0:
        full = [(n - 1) * stride + k for n, stride, k in zip(image, strides, kernel, strict=True)]
        attributes["output_shape"] = [max(size - draw.between(0, 2), 1) for size in full]
    x = draw.tensor([draw.between(1, 2), groups * inputs, *image], dtype)
    weights = draw.tensor([groups * inputs, outputs, *kernel], dtype)
    bias = draw.maybe(draw.tensor([groups * outputs], dtype))
    return Form("ConvTranspose", x, weights, bias, group=groups, **attributes)


def count_windows(image, attributes):
    pads = np.reshape(attributes["pads"], [2, -1]).sum(0)
    reach = (np.array(attributes["kernel_shape"]) - 1) * attributes["dilations"] + 1
    return ((image + pads - reach) // attributes["strides"] + 1).tolist()


@generated
def test_columns_to_image(draw):
    image, attributes = window(draw, same=False)
    if len(image) != 2:  # the CPU provider's dilation is then not the specification's
        attributes["dilations"] = [1] * len(image)
    count = math.prod(count_windows(image, attributes))
    kernel = attributes.pop("kernel_shape")
    x = draw.tensor([2, 3 * math.prod(kernel), count])
    return Form("Col2Im", x, integers(*image), integers(*kernel), **attributes)


@generated
def test_deformable_conv(draw):
    image, attributes = window(draw, same=False)
    while len(image) != 2:
        image, attributes = window(draw, same=False)
    (groups, inputs, outputs), fields = channels(draw), draw.between(1, 2)
    kernel, output = attributes["kernel_shape"], count_windows(image, attributes)
    taps = fields * math.prod(kernel)
    return Form(
        "DeformConv",
        draw.tensor([2, groups * fields * inputs, *image]),
        draw.tensor([groups * outputs, fields * inputs, *kernel]),
        draw.tensor([2, 2 * taps, *output]),
        draw.maybe(draw.tensor([groups * outputs])),
        draw.maybe(draw.tensor([2, taps, *output])),
        group=groups,
        offset_group=fields,
        **attributes,
    )


@generated
def test_causal_conv(draw):
    batch, width, steps, taps = draw.several(4, 1, 5)
    x, weights = draw.tensor([batch, width, steps]), draw.tensor([width, 1, taps])
    bias, past = (draw.maybe(draw.tensor(shape)) for shape in ([width], [batch, width, taps - 1]))
    return Form(
        "CausalConvWithState", x, weights, bias, past, activation=draw.maybe("silu"), outputs=2
    )


@each("MaxPool", "AveragePool", "LpPool")
@generated
def test_pool(draw, kind):
    image, attributes = window(draw)
    shape = [draw.between(1, 2), draw.between(1, 3), *image]
    x = draw.tensor(shape, draw.pick(*FLOATS))
    attributes["ceil_mode"] = draw.flag() if "pads" in attributes else 0
    if kind == "MaxPool":
        x = draw.pick(x, draw.tensor(shape, "int8"), draw.within(shape, 0, 2, "float32"))
        attributes |= {"outputs": draw.between(1, 2), "storage_order": draw.flag()}
    else:
        attributes |= (
            {"p": draw.between(1, 3)} if kind == "LpPool" else {"count_include_pad": draw.flag()}
        )
    return Form(kind, x, **attributes)


@generated
def test_max_unpool(draw):
    shape = [2, 3, *draw.several(draw.between(1, 3), 1, 4)]
    twos = [2] * (len(shape) - 2)
    indices = draw.within(shape, 0, math.prod(shape + twos) - 1)
    larger = draw.maybe(integers(2, 3, *(2 * size + 1 for size in shape[2:])))
    return Form("MaxUnpool", draw.tensor(shape), indices, larger, kernel_shape=twos, strides=twos)


@each("nearest", "linear", "cubic")
@generated
def test_resize(draw, kind):
    axes = 2 if kind == "cubic" else draw.between(2, 3)
    dtype = draw.pick("float32", "uint8", "int32") if kind == "nearest" else "float32"
    x = draw.tensor([2, 2, *draw.several(axes, 2, 9)], dtype)
    scales = np.float32([draw.pick(0.5, 0.6, 1, 1.3, 2, 3) for _ in range(axes)])
    if kind != "cubic" and draw.between(0, 5) == 0:
        opset = draw.pick(9, 10)
        scales = np.float32([1, 1, *np.maximum(scales, opset == 9)])
        return Form("Upsample" if opset == 9 else "Resize", x, scales, mode=kind, opset=opset)
    transform = draw.pick(
        *["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel"],
        *["align_corners", "asymmetric", "tf_crop_and_resize"],
    )
    attributes = {"coordinate_transformation_mode": transform, "axes": list(range(2, 2 + axes))}
    roi = None
    if transform == "tf_crop_and_resize":
        roi = np.float32(
            [draw.pick(-0.2, 0, 0.3) for _ in range(axes)] + [draw.pick(0.8, 1.3)] * axes
        )
        attributes["extrapolation_value"] = 7.0
    if kind == "nearest":
        attributes["nearest_mode"] = draw.pick(None, "round_prefer_ceil", "floor", "ceil")
    elif roi is None:
        attributes["antialias"] = draw.flag()
    if kind == "cubic":
        attributes |= {"cubic_coeff_a": draw.maybe(-0.5), "exclude_outside": draw.flag()}
    if draw.flag():
        return Form("Resize", x, roi, scales, mode=kind, **attributes)
    attributes["keep_aspect_ratio_policy"] = draw.pick(None, None, "not_larger", "not_smaller")
    return Form(
        "Resize", x, roi, None, integers(*draw.several(axes, 3, 14)), mode=kind, **attributes
    )


@generated
def test_grid_sample(draw):
    mode = draw.pick("nearest", "linear", "cubic")
    axes = 2 if mode == "cubic" else draw.between(2, 3)
    return Form(
        "GridSample",
        draw.tensor([2, 3, *draw.several(axes, 1, 6)]),
        draw.tensor([2, *draw.several(axes, 1, 5), axes]),
        mode=mode,
        padding_mode=draw.pick("zeros", "border", "reflection"),
        align_corners=draw.flag(),
    )


@generated
def test_affine_grid(draw):
    axes = draw.between(2, 3)
    size = integers(2, 3, *draw.several(axes, 1, 6))
    return Form("AffineGrid", draw.tensor([2, axes, axes + 1]), size, align_corners=draw.flag())


@generated
def test_roi_align(draw):
    count, opset = draw.between(0, 5), draw.pick(10, 16)
    starts = draw.tensor([count, 2]) * 3 + 3
    regions = np.concatenate([starts, starts + np.abs(draw.tensor([count, 2])) * 8], 1)
    return Form(
        "RoiAlign",
        draw.tensor([2, 3, *draw.several(2, 1, 9)]),
        regions,
        draw.within([count], 0, 1),
        output_height=draw.between(1, 3),
        output_width=draw.between(1, 3),
        sampling_ratio=draw.between(0, 2),
        spatial_scale=draw.maybe(0.5),
        coordinate_transformation_mode=draw.maybe("output_half_pixel") if opset > 10 else None,
        opset=opset,
    )
