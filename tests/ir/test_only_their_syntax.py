"""What mlir-opt refuses is refused here too, so that a file which works here works there."""

import subprocess

import pytest

from transformd.interpreter import api
from transformd.ir.text import PrintOptions

OP = "!transform.any_op"
SCRIPT = f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @f(%op: {OP} {{transform.consumed}}) {{
    BODY
    transform.yield
  }}
}}"""
FUNCTION = """func.func @f(%t: tensor<4xf32>, %s: tensor<f32>, %v: vector<4xf32>, %x: f32) {
  BODY
  return
}"""
ATTRIBUTE = "module attributes {a.b = BODY} {}"
CONVERTER = (
    "transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter {index_bitwidth = @@}"
)
TENSORS = "ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)"


def one_result(text, result=OP):
    return SCRIPT, f"transform.{text} : ({OP}) -> @@", result, f"({result})"


def in_a_matcher(text, result):
    _, body, good, bad = one_result(f"match.structured.{text}", result)
    around = f"transform.match.structured %op : {OP} {{ ^bb0(%m: {OP}): %0 = {body} }}"
    return SCRIPT, around, good, bad


PAIRS = [
    *(one_result(f"structured.{name} %op") for name in ("generalize", "interchange", "promote")),
    *(one_result(f"structured.{name} %op") for name in ("scalarize", "specialize")),
    one_result("structured.replace %op { builtin.module {} }"),
    in_a_matcher("rank %m", "!transform.param<i64>"),
    in_a_matcher("dim %m[0]", "!transform.param<i64>"),
    in_a_matcher("input %m[0]", "!transform.any_value"),
    (
        SCRIPT,
        f"transform.structured.interchange %op iterator_interchange = @@ : ({OP}) -> {OP}",
        "[1, 0]",
        "array<i64: 1, 0>",
    ),
    (
        SCRIPT,
        f'transform.apply_registered_pass "cse" with options = {{a = @@}} to %op : ({OP}) -> {OP}',
        "[1]",
        "[]",
    ),
    (
        SCRIPT,
        '"transform.structured.tile_using_for"(%op) {static_sizes = array<i64: 0>@@} '
        f": ({OP}) -> {OP}",
        ", scalable_sizes = array<i1: false>",
        "",
    ),
    (FUNCTION, "vector.transpose %v, @@ : vector<4xf32> to vector<4xf32>", "[0]", "array<i64: 0>"),
    (FUNCTION, "bufferization.alloc_tensor() copy(@@) : tensor<4xf32>", "%t", ""),
    (FUNCTION, f"linalg.map {{ @@ }} {TENSORS}", "math.exp", '"math.exp"'),
    (FUNCTION, f"linalg.softmax dimension(0) {TENSORS} -> @@", "tensor<4xf32>", "(tensor<4xf32>)"),
    (FUNCTION, "vector.transfer_read %s[], %x : tensor<f32>, vector<@@f32>", "", "1x"),
    (SCRIPT, f"transform.foreach %op : {OP} @@ {{ ^bb0(%each: {OP}): }}", "", "->"),
    (FUNCTION, '"arith.negf"(%x) @@ : (f32) -> f32', "", "()"),
    (FUNCTION, '"func.return"() @@ : () -> () ^next:', "", "[]"),
    (
        SCRIPT,
        f"transform.apply_conversion_patterns to %op {{}} with type_converter {{ {CONVERTER} }}"
        f' {{legal_dialects = ["llvm"]}} : {OP}',
        "32",
        "32 : i32",
    ),
    (
        FUNCTION,
        "%n = arith.constant 1 : index gpu.launch blocks(%a, %b, %c) in (%d @@ = %n, %e = %n, "
        "%f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) { gpu.terminator }",
        "",
        "loc(unknown)",
    ),
    (
        SCRIPT,
        'transform.tune.alternatives<"a"> attributes {selected_region_attr = @@} '
        "{ transform.yield }, { transform.yield }",
        "1",
        "true",
    ),
    (ATTRIBUTE, "#gpu.thread<@@>", "x", "zz"),
    (ATTRIBUTE, "array<i1: @@>", "true", "1"),
    (ATTRIBUTE, "#vector.kind@@<add>", "", " "),
    (ATTRIBUTE, '!transform.op@@<"scf.for">', "", " "),
    (ATTRIBUTE, "#dlti.target_system_spec<@@>", '"a" = #dlti.target_device_spec<"b" = 1>', ""),
    (ATTRIBUTE, 'dense<"0x01"> : tensor<1x@@>', "i8", "i0"),
]


def read(text, **fields):
    return api.run(api.Request(text, entry_point=None, keep_script=True, **fields))


def texts_of(frame, body, *fillers):
    return [frame.replace("BODY", body.replace("@@", filler)) for filler in fillers]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair[1][:50])
def test_only_the_spelling_that_mlir_opt_reads_is_read(pair):
    assert [read(text).status for text in texts_of(*pair)] == ["ok", "invalid"]


def test_mlir_opt_reads_just_those(llvm_tool):
    texts = [text for pair in PAIRS for text in texts_of(*pair)]
    command = [llvm_tool("mlir-opt"), "-split-input-file"]
    done = subprocess.run(command, input="\n// -----\n".join(texts), text=True, capture_output=True)
    were_read = [bool(each.strip()) for each in done.stdout.split("// -----")]
    assert were_read == [True, False] * len(PAIRS)


LOCATED = """func.func @f(%c: index, %m: vector<4xi1>, %v: vector<4xf32>) {
  affine.for %i loc("k.c":3:8) = 0 to 4 {}
  affine.parallel (%i loc("k.c":4:8)) = (0) to (4) {}
  scf.forall (%i loc("k.c":5:8)) in (4) {}
  scf.parallel (%i loc("k.c":6:8)) = (%c) to (%c) step (%c) {}
  %0 = vector.mask %m { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}"""


@pytest.mark.parametrize("generic", [False, True])
def test_locations_of_induction_variables_are_read_and_printed(llvm_tool, generic):
    flags = [
        "-mlir-print-debuginfo",
        "-mlir-print-local-scope",
        f"-mlir-print-op-generic={generic}",
    ]
    command = [llvm_tool("mlir-opt"), *flags]
    theirs = subprocess.run(command, input=LOCATED, text=True, capture_output=True).stdout
    printing = PrintOptions(debug_info=True, local_scope=True, generic=generic)
    assert read(LOCATED, payload_name="<stdin>", printing=printing).ir == theirs
    assert read(theirs).status == "ok"


def test_a_trace_prints_a_masked_op():
    assert "vector.mask" in read(LOCATED, passes=["cse"], trace=True).trace.ir_before
