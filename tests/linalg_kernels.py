"""Payloads of the kinds that the library of schedules covers, for tests and the benchmark."""

from payloads import affine_map, shaped

TRANSPOSED = "indexing_maps = [{}]".format(
    ", ".join(f"affine_map<(m, n, k) -> ({axes})>" for axes in ("m, k", "n, k", "m, n"))
)


def _function(name, arguments, result, body, element="f32"):
    listed = ", ".join(f"%{key}: {type}" for key, type in arguments.items())
    return f"""func.func @{name}({listed}) -> {result} {{
  %zero = arith.constant {"0.0" if element[0] == "f" else "0"} : {element}
  %empty = tensor.empty() : {result}
  %zeros = linalg.fill ins(%zero : {element}) outs(%empty : {result}) -> {result}
{body}
  return %result : {result}
}}
"""


def _elementwise(name, inputs, rank, result, op):
    """`inputs` are (value, type, axes)."""
    maps = [affine_map(rank, axes) for *_, axes in [*inputs, (range(rank),)]]
    values, types = (", ".join(each[n] for each in inputs) for n in (0, 1))
    block = ", ".join(f"%x{n}: f32" for n in range(len(inputs) + 1))
    return f"""  %{name} = linalg.generic {{indexing_maps = [{", ".join(maps)}],
      iterator_types = [{", ".join(['"parallel"'] * rank)}]}}
      ins({values} : {types}) outs(%empty : {result}) {{
  ^bb0({block}):
    %y = {op} : f32
    linalg.yield %y : f32
  }} -> {result}"""


def contraction(op, left, right, output, *, bias_axis=None, element="f32", name="f"):
    """With `bias_axis`, a bias and a relu follow, each an op of its own."""
    a, b, c = (shaped(each, element) for each in (left, right, output))
    arguments, rank = {"a": a, "b": b}, len(output)
    made = "result" if bias_axis is None else "sum"
    lines = [f"  %{made} = linalg.{op} ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}"]
    if bias_axis is not None:
        arguments["bias"] = bias = shaped([output[bias_axis]])
        terms = [("%sum", c, range(rank)), ("%bias", bias, [bias_axis])]
        lines.append(_elementwise("biased", terms, rank, c, "arith.addf %x0, %x1"))
        relu = "arith.maximumf %x0, %zero"
        lines.append(_elementwise("result", [("%biased", c, range(rank))], rank, c, relu))
    return _function(name, arguments, c, "\n".join(lines), element)


def matmul(m, n, k, **how):
    return contraction("matmul", (m, k), (k, n), (m, n), **how)


def convolution(layout, size, channels, filters, stride=1, **how):
    """3x3, with an output of `size` by `size`."""
    given = (size - 1) * stride + 3
    shapes = {
        "nhwc_hwcf": ((1, given, given, channels), (3, 3, channels, filters)),
        "nhwc_fhwc": ((1, given, given, channels), (filters, 3, 3, channels)),
        "nchw_fchw": ((1, channels, given, given), (filters, channels, 3, 3)),
    }[layout]
    output = (1, filters, size, size) if layout[1] == "c" else (1, size, size, filters)
    op = f"conv_2d_{layout} {{strides = dense<{stride}> : tensor<2xi64>}}"
    return contraction(op, *shapes, output, **how)


def reduction(shape, axes, combiner="addf", name="f"):
    a, c = shaped(shape), shaped([n for axis, n in enumerate(shape) if axis not in axes])
    body = (
        f"  %result = linalg.reduce {{ arith.{combiner} }} ins(%a : {a}) outs(%zeros : {c}) "
        f"dimensions = {list(axes)}"
    )
    return _function(name, {"a": a}, c, body)


def chain(*shape, name="f"):
    t = shaped(shape)
    steps = [("sum", "add", "%a, %b"), ("product", "mul", "%sum, %b")]
    body = "\n".join(
        f"  %{made} = linalg.{op} ins({inputs} : {t}, {t}) outs(%empty : {t}) -> {t}"
        for made, op, inputs in [*steps, ("result", "max", "%product, %zeros")]
    )
    return _function(name, {"a": t, "b": t}, t, body)
