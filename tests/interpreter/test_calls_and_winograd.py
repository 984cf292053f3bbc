"""The transform ops on functions, affine extrema and Winograd's convolution."""

import subprocess

import pytest

from transformd.interpreter import api

ANY = "!transform.any_op"
ONE, TWO = f"({ANY}) -> {ANY}", f"({ANY}) -> ({ANY}, {ANY})"


def with_script(payload, *lines):
    body = "\n".join(lines)
    return f"""{payload}
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: {ANY}) {{
    {body}
    transform.yield
  }}
}}"""


def match(name, *ops):
    names = ", ".join(f'"{op}"' for op in ops)
    return f"{name} = transform.structured.match ops{{[{names}]}} in %root : {ONE}"


def run(text, **options):
    return api.run(api.Request(text, **options))


def outcomes(report):
    return [finding.outcome for finding in report.legality]


def convolution(fmr, window, extents, element="f32", *, decompose):
    """Its inputs start as integers, since the method needs finite numbers."""
    sizes = [extent + size - 1 for extent, size in zip(extents, window, strict=True)]
    image, filter, output = (
        f"tensor<2x{height}x{width}x{last}x{element}>"
        for (height, width), last in [(sizes, 3), (window, 3), (extents, 2)]
    )
    stages = [f"linalg.winograd_{each}_transform" for each in ("filter", "input", "output")]
    small_image, small_filter = (type.replace(element, "i4") for type in (image, filter))
    widen = "arith.sitofp" if element == "f32" else "arith.extsi"
    return with_script(
        f"""func.func @f(%x: {small_image}, %y: {small_filter}, %c: {output}) -> {output} {{
          %a = {widen} %x : {small_image} to {image}
          %b = {widen} %y : {small_filter} to {filter}
          %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : {image}, {filter}) outs(%c : {output})
              -> {output}
          return %0 : {output}
        }}""",
        match("%conv", "linalg.conv_2d_nhwc_fhwc"),
        f"%0 = transform.structured.winograd_conv2d %conv {{fmr = {fmr} : i32}} : {ONE}",
        match("%stages", *stages),
        f"%1 = transform.structured.decompose_winograd_op %stages : {ONE}" * decompose,
    )


WINOGRAD = [(0, (3, 3), (4, 3)), (1, (3, 3), (4, 5)), (2, (5, 5), (2, 3)), (1, (1, 3), (2, 8))]


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize("case", WINOGRAD, ids=str)
def test_winograd_computes_the_convolution(case, decompose):
    report = run(convolution(*case, decompose=decompose), check="on")
    assert (report.status, report.check.verdict) == ("ok", "same"), report.diagnostics
    assert outcomes(report) == ["assumed"]


def test_winograd_refuses_integers():
    report = run(convolution(*WINOGRAD[0], "i32", decompose=False))
    assert report.status == "failed"
    assert "floats" in report.diagnostics[0].help


def calling(body):
    value = "!transform.any_value"
    return with_script(
        f"""func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {{
          %0 = arith.addf %a, %a : tensor<4xf32>
          %1 = math.absf %0 : tensor<4xf32>
          return %1 : tensor<4xf32>
        }}
        func.func private @kernel(%x: tensor<?xf32>) -> tensor<?xf32> {body}""",
        match("%abs", "math.absf"),
        f"%ins = transform.get_operand %abs[all] : ({ANY}) -> {value}",
        f"%outs = transform.get_result %abs[all] : ({ANY}) -> {value}",
        "transform.func.cast_and_call @kernel(%ins) -> %outs after %abs {",
        "  transform.type_conversion.tensor.cast_shape_dynamic_dims",
        f"}} : ({ANY}, {value}, {value}) -> {ANY}",
    )


def kernel(*lines):
    return "{\n" + "\n".join(f"{line} : tensor<?xf32>" for line in [*lines, "return %y"]) + "\n}"


@pytest.mark.parametrize(
    ("body", "status", "outcome"),
    [
        ("", "ok", "assumed"),
        (kernel("%n = arith.negf %x", "%y = arith.maximumf %x, %n"), "ok", "tested"),
        (kernel("%y = arith.negf %x"), "mismatch", "refuted"),
    ],
)
def test_a_call_is_believed_unless_a_run_refutes_it(body, status, outcome):
    report = run(calling(body))
    assert (report.status, outcomes(report)[-1]) == (status, outcome)


DIFFERENCE = """
func.func private @difference(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
  %0 = arith.subi %a, %b : i32
  return %0, %c : i32, i32
}
func.func @f(%a: i32, %b: i32) -> (i32, i32) {
  %0:2 = call @difference(%a, %b, %a) : (i32, i32, i32) -> (i32, i32)
  return %0#0, %0#1 : i32, i32
}"""


def reordering(attributes):
    return with_script(
        DIFFERENCE,
        "transform.func.replace_func_signature @difference args_interchange = [1, 2, 0]",
        f"results_interchange = [1, 0] at %root {attributes} : {TWO}",
    )


DEDUPLICATING = with_script(
    DIFFERENCE, f"transform.func.deduplicate_func_args @difference at %root : {TWO}"
)


@pytest.mark.parametrize("text", [reordering("{adjust_func_calls}"), DEDUPLICATING])
def test_a_caller_follows_the_new_signature(text):
    report = run(text, check="on")
    assert report.status == "ok", report.diagnostics
    assert "(%arg0, %arg1, %arg0)" not in report.ir


def test_a_call_that_is_left_in_the_old_order_is_refused():
    report = run(reordering(""))
    assert report.status == "mismatch"
    assert "adjust_func_calls" in report.diagnostics[0].help


def extremum(*lines):
    return with_script(
        """func.func @f(%n: index, %m: memref<?xindex>) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c8 = arith.constant 8 : index
          %loaded = memref.load %m[%c0] : memref<?xindex>
          scf.for %i = %c0 to %c8 step %c1 {
            %j = affine.apply affine_map<(i) -> (i * 2)>(%i)
            %0 = affine.min affine_map<(i, j)[s] -> (20, 40 - j, 50 - s)>(%i, %j)[%loaded]
            memref.store %0, %m[%i] : memref<?xindex>
          }
          return
        }""",
        match("%min", "affine.min"),
        match("%j", "affine.apply"),
        match("%loaded", "memref.load"),
        *lines,
    )


def bounded(end):
    return extremum(
        f"transform.affine.simplify_bounded_affine_ops %min with [%j, %loaded : {ANY}, {ANY}]",
        f"within [0, 0] and [{end}, 30] : {ANY}",
    )


def test_a_stated_range_is_proved_or_believed():
    report = run(bounded(15))
    assert outcomes(report) == ["proved", "assumed"]


def test_a_stated_range_that_the_loop_leaves_is_refused():
    report = run(bounded(14))
    assert report.status == "mismatch"
    assert "can be 14" in report.diagnostics[0].message


@pytest.mark.parametrize(
    "text",
    [
        *(convolution(*case, decompose=True) for case in WINOGRAD),
        calling(""),
        reordering("{adjust_func_calls}"),
        DEDUPLICATING,
        bounded(15),
        extremum(f"transform.affine.simplify_min_max_affine_ops %min : {ANY}"),
    ],
    ids=lambda text: "",
)
def test_the_text_is_mlir_opts(text, llvm_tool):
    command = [llvm_tool("mlir-opt"), "--transform-interpreter"]
    theirs = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert run(text, keep_script=True).ir.strip() == theirs.stdout.strip()
