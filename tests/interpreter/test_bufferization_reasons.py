"""Each allocation and copy says why it is there, and a failure says what to do."""

import re
from pathlib import Path

import pytest

from tensor_programs import Program
from transformd.interpreter import api
from transformd.interpreter.transforms.bufferization.conflicts import Conflicts
from transformd.service.schemas import TransformResponse

BOUNDARIES = "bufferize-function-boundaries"
LESSON = (Path(__file__).parents[2] / "examples" / "bufferize.mlir").read_text()


def function(body):
    """The body starts on line 2, and defines %r."""
    head = "func.func @f(%t: T, %u: T, %x: f32, %i: index) -> T {"
    return re.sub(r"\bT\b", "tensor<8xf32>", f"{head}\n{body}\nreturn %r : T\n}}")


def run(text, options=BOUNDARIES, after=(), **fields):
    passes = [f"one-shot-bufferize{{{options}}}", *after]
    return api.run(api.Request(text, entry_point=None, passes=passes, **fields))


def buffers(report):
    return [each for step in report.trace.steps for each in step.buffers]


CONFLICT = function("""%r = tensor.insert %x into %t[%i] : T
%old = tensor.extract %t[%i] : T""")
IN_LOOP = function("""%r = scf.for %j = %i to %i step %i iter_args(%a = %u) -> T {
%b = tensor.insert %x into %t[%j] : T
%c = linalg.add ins(%a, %b : T, T) outs(%a : T) -> T
scf.yield %c : T
}""")


def test_a_conflict_names_the_write_and_the_read():
    answer = TransformResponse.of(run(CONFLICT, trace=True)).model_dump()
    allocation, copy = answer["steps"][0]["buffers"]
    assert (allocation["kind"], copy["kind"], copy["cause"]) == ("allocation", "copy", "conflict")
    assert [(site["role"], site["op"], site["location"]["line"]) for site in copy["sites"]] == [
        ("definition", "func.func", 1),
        ("write", "tensor.insert", 2),
        ("read", "tensor.extract", 3),
    ]
    assert "have 'tensor.extract' come first" in copy["help"]


def test_remarks_come_only_on_request():
    assert run(CONFLICT).diagnostics == []
    (remark,) = run(CONFLICT, f"{BOUNDARIES} explain").diagnostics
    assert remark.message == (
        "allocates memref<8xf32> and copies into it: "
        "'tensor.insert' would overwrite a tensor that 'tensor.extract' reads later"
    )
    assert [note.location.position.line for note in remark.notes] == [1, 2, 3]


@pytest.mark.parametrize(
    ("body", "options", "cause", "words"),
    [
        ("%r = tensor.insert %x into %t[%i] : T", "", "read-only", BOUNDARIES),
        ("%r = tensor.insert %x into %t[%i] : T", "copy-before-write", "copy-before-write", "drop"),
        ("%r = tensor.empty() : T", BOUNDARIES, "new-tensor", "an argument"),
        (
            """%s = tensor.extract_slice %u[0] [4] [1] : T to tensor<4xf32>
            %r = tensor.insert_slice %s into %t[0] [4] [1] : tensor<4xf32> into T""",
            BOUNDARIES,
            "insertion",
            "eliminate-empty-tensors",
        ),
        (
            """%w = tensor.expand_shape %t [[0, 1]] output_shape [2, 4] : T into tensor<2x4xf32>
            %r = tensor.collapse_shape %w [[0, 1]] : tensor<2x4xf32> into T""",
            BOUNDARIES,
            "layout",
            "identity-layout-map",
        ),
        (
            """scf.forall (%j) in (2) {
              %w = linalg.fill ins(%x : f32) outs(%t : T) -> T
              %y = tensor.extract %w[%j] : T
            }
            %r = tensor.cast %u : T to T""",
            BOUNDARIES,
            "parallel",
            "shared_outs",
        ),
        (
            "%r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> T { scf.yield %u : T }",
            f"{BOUNDARIES} allow-return-allocs-from-loops",
            "loop-carried",
            "the loop's own argument",
        ),
    ],
)
def test_causes(body, options, cause, words):
    found = buffers(run(function(body), options, trace=True))
    assert {each.cause for each in found} == {cause}
    assert words in found[0].help


def test_every_allocation_has_a_record():
    for seed in range(15):
        text = Program(seed, 4).text
        report = run(text, f"{BOUNDARIES} allow-return-allocs-from-loops", trace=True)
        kinds = [each.kind for each in buffers(report)]
        assert kinds.count("allocation") == report.ir.count("memref.alloc("), text


def test_the_lesson_has_one_copy_until_its_read_moves_up():
    report = api.run(api.Request(LESSON, trace=True))
    assert [each.kind for each in buffers(report)] == ["allocation", "copy"]
    assert (len(report.diagnostics), report.ir.count("memref.copy")) == (1, 1)
    matmul = re.search(r"  %new = .*\n", LESSON)[0]
    mended = LESSON.replace(matmul, "").replace("  return %new", f"{matmul}  return %new")
    report = api.run(api.Request(mended, trace=True))
    assert (buffers(report), report.ir.count("memref.copy")) == ([], 0)


def test_a_loop_that_allocates_gets_a_hint_that_strict_lets_pass():
    report = run(IN_LOOP, trace=True, strict=True)
    (hint,) = report.hints
    assert (report.status, hint.code, hint.location.position.line) == (
        "ok",
        "allocation-in-loop",
        3,
    )
    assert all(each.in_loop and "next iteration" in each.message for each in buffers(report))
    assert run(CONFLICT).hints == []


@pytest.mark.parametrize(
    ("scope", "codes"), [("{}", ["alloca-in-loop"]), ("memref.alloca_scope {{ {} }}", [])]
)
def test_an_alloca_in_a_loop(scope, codes):
    body = scope.format("%m = memref.alloca() : memref<4xf32>")
    text = function(f"scf.for %j = %i to %i step %i {{ {body} }}\n%r = tensor.cast %t : T to T")
    assert [hint.code for hint in run(text).hints] == codes


def test_a_nested_module_is_not_passed_over_in_silence():
    (hint,) = run(f"module {{ module {{ {CONFLICT} }} }}").hints
    assert hint.code == "not-bufferized"


def test_a_loop_that_cannot_keep_its_buffer_says_why():
    report = run(
        function("""%r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> T {
        %b = tensor.insert %x into %a[%j] : T
        %old = tensor.extract %a[%j] : T
        scf.yield %b : T
        }""")
    )
    (error,) = report.diagnostics
    assert error.message == "Yield operand #0 is not equivalent to the corresponding iter bbArg"
    assert "'tensor.extract' needs its operand #0 unchanged (line 4)" in error.help


@pytest.mark.parametrize(
    "link",
    [
        "{new} = tensor.insert %x into {old}[%i] : T",
        "{new} = linalg.add ins({old}, {old} : T, T) outs(%u : T) -> T",
        "{new}_ = tensor.insert %x into {old}[%i] : T\ncf.br ^b{n}({new}_ : T)\n^b{n}({new}: T):",
    ],
)
def test_the_analysis_compares_a_read_only_with_the_writes_near_it(link, monkeypatch):
    pairs, between = [], Conflicts.between
    monkeypatch.setattr(Conflicts, "between", lambda *pair: pairs.append(1) or between(*pair))
    names = ["%t", *(f"%v{n}" for n in range(299)), "%r"]
    links = [link.format(old=names[n], new=names[n + 1], n=n) for n in range(300)]
    assert "memref.alloc" not in run(function("\n".join(links))).ir
    assert len(pairs) < 10 * len(links)
