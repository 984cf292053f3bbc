import re

import pytest

from transformd.interpreter import api
from transformd.interpreter.transforms import tf_layout

METADATA = "#tf_type.gpu_device_metadata<cc_major = {}, cc_minor = 0>".format
VOLTA, PASCAL = (f'{{"/gpu:0" = {METADATA(major)}}}' for major in (7, 6))
OPS = [
    "Conv2D",
    "Conv2DBackpropFilter",
    "Conv2DBackpropInput",
    "FusedBatchNormV3",
    "FusedBatchNormGradV3",
]


def module(op, format, element="f32", devices=VOLTA, *, taps=(3, 2), stride=2, more=""):
    """No two axes agree in size, stride, dilation or padding, so that any mix-up shows."""

    def ordered(*nhwc):
        return [nhwc["NHWC".index(axis)] for axis in format]

    def tensor(sizes):
        return f"tensor<{'x'.join(map(str, sizes))}x{element}>"

    dilation = stride
    rows, columns = (9 + 3 - taps[0]) // stride + 1, 7 + 1 - (taps[1] - 1) * dilation
    sizes, filter = ordered(2, 9, 7, 3), [*taps, 3, 4]
    x, y, w = tensor(sizes), tensor(ordered(2, rows, columns, 4)), tensor(filter)
    vector, shape = "tensor<3xf32>", "tensor<4xi32>"
    operands, results, listed = {
        "Conv2D": ([x, w], [y], sizes),
        "Conv2DBackpropFilter": ([x, shape, y], [w], filter),
        "Conv2DBackpropInput": ([shape, w, y], [x], sizes),
        "FusedBatchNormV3": ([x, *[vector] * 4], [x, *[vector] * 5], sizes),
        "FusedBatchNormGradV3": ([x, x, *[vector] * 4], [x, *[vector] * 4], sizes),
    }[op]
    own = f'data_format = "{format}"{more}'
    if op.startswith("Conv"):
        paddings = [n for pair in ordered((0, 0), (1, 2), (0, 1), (0, 0)) for n in pair]
        own += f""", strides = {ordered(1, stride, 1, 1)}, dilations = {ordered(1, 1, dilation, 1)},
          padding = "EXPLICIT", explicit_paddings = {paddings}"""
    names = ["%sizes" if type == shape else f"%a{n}" for n, type in enumerate(operands)]
    arguments = ", ".join(f"%a{n}: {type}" for n, type in enumerate(operands) if type != shape)
    returned = ", ".join(results)
    return f"""module attributes {{tf.devices = {devices}}} {{
      func.func @f({arguments}) -> ({returned}) {{
        %sizes = "tf.Const"() <{{value = dense<{listed}> : {shape}}}> : () -> {shape}
        %r:{len(results)} = "tf.{op}"({", ".join(names)}) <{{{own}}}>
          : ({", ".join(operands)}) -> ({returned})
        return {", ".join(f"%r#{n}" for n in range(len(results)))} : {returned}
    }}}}"""


def assign(payload, options="", **fields):
    passes = [f"tf-layout-assignment{{{options}}}"]
    return api.run(
        api.Request(payload, entry_point=None, passes=passes, **{"check": "on"} | fields)
    )


def chosen(op, *arguments, **how):
    """The format that the op ends in from either start, or None if it keeps both."""
    reports = [assign(module(op, start, *arguments, **how)) for start in ("NHWC", "NCHW")]
    ends = [re.search(r'data_format = "(\w+)"', each.ir)[1] for each in reports]
    if ends == ["NHWC", "NCHW"]:
        return None
    assert [each.check.verdict for each in reports] == ["same", "same"]
    assert [finding.outcome for each in reports for finding in each.legality] == ["assumed"]
    (end,) = set(ends)
    return end


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(
    ("element", "devices", "format"),
    [
        ("f16", VOLTA, "NHWC"),
        ("f16", PASCAL, "NCHW"),
        ("f16", f'{{"/gpu:0" = {METADATA(8)}, "/gpu:1"}}', "NCHW"),
        ("f32", VOLTA, "NCHW"),
        ("f32", '["/cpu:0", "/device:XLA_GPU:0"]', None),
    ],
)
def test_the_devices_choose_a_format_and_the_numbers_stay(op, element, devices, format):
    assert chosen(op, element, devices) == format


@pytest.mark.parametrize(
    ("op", "how", "format"),
    [
        ("Conv2D", {"taps": (1, 1), "stride": 1}, "NHWC"),
        ("Conv2D", {"taps": (1, 1)}, "NCHW"),
        ("Conv2D", {"taps": (1, 2), "stride": 1}, "NCHW"),
        ("Conv2D", {"element": "bf16"}, None),
        ("Conv2DBackpropInput", {"element": "bf16"}, "NCHW"),
        ("Conv2DBackpropFilter", {"taps": (1, 1), "stride": 1}, "NCHW"),
        ("FusedBatchNormV3", {"more": ", is_training = false"}, None),
        ("FusedBatchNormGradV3", {"more": ", is_training = false"}, "NCHW"),
        ("Conv2D", {"more": ', device = "/device:CPU:0"'}, None),
        ("Conv2D", {"more": ', device = "somewhere"'}, None),
        ("Conv2D", {"more": ', device = "/job:worker"'}, "NCHW"),
        ("Conv2D", {"more": ', device = ""'}, "NCHW"),
    ],
)
def test_the_op_has_a_say(op, how, format):
    assert chosen(op, **how) == format


def test_a_forced_format_needs_no_device():
    payload = module("Conv2D", "NHWC", "f64", "[]", more=', device = "/cpu:0"')
    report = assign(payload, "force-data-format=NCHW")
    assert report.check.verdict == "same"
    assert (
        '<{data_format = "NCHW", device = "/cpu:0", dilations = [1, 1, 1, 2], explicit_paddings = '
        '[0, 0, 0, 0, 1, 2, 0, 1], padding = "EXPLICIT", strides = [1, 1, 2, 1]}>'
    ) in report.ir


def test_only_the_sizes_of_an_image_are_permuted():
    assert "DataFormatVecPermute" in assign(module("Conv2DBackpropInput", "NHWC")).ir
    assert "DataFormatVecPermute" not in assign(module("Conv2DBackpropFilter", "NHWC")).ir


def test_the_check_would_catch_a_wrong_conversion(monkeypatch):
    monkeypatch.setattr(tf_layout, "_window", lambda op, order: {})
    report = assign(module("Conv2D", "NHWC"))
    assert (report.status, report.check.first_bad_step.name) == ("mismatch", "passes")


def test_dynamic_sizes_are_checked():
    payload = module("Conv2D", "NHWC").replace("2x9x7x", "?x?x?x").replace("2x5x6x", "?x?x?x")
    assert assign(payload).check.verdict == "same"


def test_an_op_that_cannot_be_run_does_not_stop_the_check():
    payload = module("Conv2D", "NHWC").replace("return", '"tf.Print"() : () -> ()\nreturn')
    report = assign(payload)
    assert (report.status, report.hints) == ("ok", [])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[1, 2, 1, 1]", "[2, 1]", "attribute 'strides' to be a list of 4 integers"),
        ('"NHWC"', '"HWNC"', "attribute 'data_format' to be one of NHWC, NCHW"),
        ("2x9x7x3x", "9x7x3x", "requires a 4D tensor"),
        ("tf.Conv2D", "tf.FusedBatchNormV3", "expected 5 operands, but found 2"),
    ],
)
def test_a_malformed_op_is_a_located_error(old, new, said):
    (error,) = assign(module("Conv2D", "NHWC").replace(old, new)).diagnostics
    assert said in error.message
    assert error.location.position.line == 4


def test_a_script_passes_the_option():
    script = """transform.named_sequence @__transform_main(%root: !transform.any_op) {
      transform.apply_registered_pass "tf-layout-assignment"
        with options = {"force-data-format" = "FORMAT"} to %root
        : (!transform.any_op) -> !transform.any_op
      transform.yield }"""
    payload = module("Conv2D", "NCHW")
    good, bad = (api.run(api.Request(payload, script.replace("FORMAT", f))) for f in ("NHWC", "X"))
    assert ('"NHWC"' in good.ir, good.legality[0].outcome) == (True, "assumed")
    assert "expected NHWC or NCHW" in bad.diagnostics[0].help
