"""The flags of `transformd opt` that load libraries and show what a pipeline does."""

import re
import shlex
import subprocess

import pytest

from transformd.interpreter import api, debugging

PAYLOAD = """#next = affine_map<(d0) -> (d0 + 1)>
func.func @f(%a: i32, %i: index) -> index {
  %0 = arith.subi %a, %a : i32
  %1 = affine.apply #next(%i)
  return %1 : index
}
func.func @g() { return }
"""


def library(name, body=""):
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @{name}(%root: !transform.any_op {{transform.readonly}}) {{
    transform.annotate %root "a.{name}" : !transform.any_op
    {body}
    transform.yield
  }}
}}
"""


REMARK = 'transform.debug.emit_remark_at %root, "here" : !transform.any_op'
FILES = {
    "p.mlir": PAYLOAD,
    "whole.mlir": PAYLOAD + library("__transform_main", REMARK),
    "lib/a.mlir": library("__transform_main"),
    "lib/b.mlir": library("b"),
    "lib/notes.txt": "not IR",
    "lib/deep/c.mlir": library("c"),
    "flags": "-p 'builtin.module(cse, canonicalize)'\n@more",
    "more": '"p.ml"i\\r',
}
LOAD = "transform-preload-library"
NESTED = "-p 'builtin.module(func.func(cse,canonicalize))'"
WITH_DUMPS = [
    "p.mlir -cse -mlir-print-ir-before-all -mlir-print-ir-after=cse",
    "p.mlir -cse -symbol-dce -mlir-print-ir-after=cse -mlir-print-ir-after=symbol-dce",
    f"p.mlir {NESTED} -mlir-print-ir-after-all -mlir-print-ir-after-change",
    f"p.mlir {NESTED} -mlir-print-ir-before=cse,canonicalize -mlir-print-ir-module-scope",
    "p.mlir -cse -mlir-print-ir-after-all -mlir-print-local-scope -mlir-print-op-generic",
    "p.mlir -cse -mlir-print-ir-after-change",
    "p.mlir -cse -transform-interpreter -mlir-print-ir-after-failure",
    "whole.mlir -transform-interpreter -mlir-print-ir-before-all -mlir-print-ir-after-all",
    "p.mlir -p 'builtin.module(cse,func.func(cse,cse))' -dump-pass-pipeline",
]
OTHERS = [
    "@flags",
    "p.mlir -cse -verify-roundtrip",
    "whole.mlir -transform-interpreter -test-transform-dialect-erase-schedule",
    f"p.mlir -{LOAD}=transform-library-paths=lib -transform-interpreter=entry-point=b",
    f"p.mlir -{LOAD}=transform-library-paths=lib/ -transform-interpreter=entry-point=c",
    f"p.mlir -{LOAD}=transform-library-paths={{lib,lib/deep}} -transform-interpreter=entry-point=c",
    f"p.mlir -transform-interpreter -{LOAD}=transform-library-paths=lib/a.mlir",
    f"p.mlir -p 'builtin.module({LOAD}{{transform-library-paths=lib}},transform-interpreter)'",
    f"p.mlir -p 'builtin.module(transform-interpreter,{LOAD}{{transform-library-paths=lib}})'",
    f"p.mlir -{LOAD}=transform-library-paths=lib -{LOAD}=transform-library-paths=lib/a.mlir",
    "p.mlir -cse -mlir-print-ir-after=no-such-pass",
]


def gist(errors):
    """The dumps, and the first line of each diagnostic where it stands among them."""
    return re.findall(r"(?ms)^(?:// -----//|Pass Manager).*?\n\n|(?:error|remark): [^\n]*", errors)


@pytest.mark.parametrize("line", WITH_DUMPS + OTHERS)
def test_as_in_mlir_opt(cli, llvm_tool, line):
    code, out, errors = cli("opt", *shlex.split(line), files=FILES)
    command = [llvm_tool("mlir-opt"), "-mlir-disable-threading", *shlex.split(line)]
    theirs = subprocess.run(command, text=True, capture_output=True)
    assert (code, out, gist(errors)) == (theirs.returncode, theirs.stdout, gist(theirs.stderr))
    if not re.search("error|remark|option", theirs.stderr):
        assert errors == theirs.stderr


def test_a_server_gives_the_same_dumps(cli, server):
    line = f"p.mlir -{LOAD}=transform-library-paths=lib -transform-interpreter".split()
    line.append("-mlir-print-ir-after-all")
    local = cli("opt", *line, files=FILES)
    assert local[2].count("IR Dump After") == 2
    assert cli("opt", *line, "--server", server.base_url) == local


def test_a_run_line_takes_a_folder_and_checks_dumps(cli):
    test = f"""// RUN: mlir-opt %s -{LOAD}=transform-library-paths=%S/lib -transform-interpreter \\
// RUN:   -mlir-print-ir-after=transform-interpreter -o /dev/null 2>&1 | FileCheck %s
// CHECK: IR Dump After InterpreterPass
// CHECK-NEXT: a.__transform_main
"""
    assert cli("test", "t.mlir", files=FILES | {"t.mlir": test})[:2] == (0, "1 case: 1 ok\n")


def test_a_library_that_is_loaded_later_reaches_a_module_that_has_run():
    call = "transform.include @b failures(propagate) (%root) : (!transform.any_op) -> ()"
    declared = "transform.named_sequence @b(!transform.any_op {transform.readonly})\n}"
    payload = library("first").removesuffix("}\n") + library("second", call).partition("\n")[2]
    passes = [
        f"{LOAD}{{transform-library-paths=c}}",
        "transform-interpreter{entry-point=first}",
        f"{LOAD}{{transform-library-paths=b}}",
        "transform-interpreter{entry-point=second}",
    ]
    request = api.Request(
        payload.removesuffix("}\n") + declared,
        libraries={name: library(name) for name in "bc"},
        entry_point=None,
        keep_script=True,
        passes=passes,
    )
    assert "module attributes {a.b, a.first, a.second" in api.run(request).ir


def test_the_pass_opens_no_file(tmp_path):
    (tmp_path / "a.mlir").write_text(library("a"))
    passes = [f"{LOAD}{{transform-library-paths='{tmp_path}/a.mlir'}}"]
    assert api.run(api.Request("", entry_point=None, passes=passes)).status == "unsupported"


def test_timing_has_a_row_for_each_pass(cli):
    *_, errors = cli("opt", "p.mlir", *shlex.split(NESTED), "-mlir-timing", files=FILES)
    rows = re.findall(r"[0-9.]+ \( *[0-9.]+%\)  (.*)", errors)
    assert rows[:4] == ["Parser", "'func.func' Pipeline", "  CSE", "  Canonicalizer"]
    assert rows[-2:] == ["Rest", "Total"]


@pytest.mark.parametrize(("wrong", "said"), [("arith.subj", "failed to parse"), ("%9", "other IR")])
def test_the_round_trip_finds_a_faulty_printer(cli, monkeypatch, wrong, said):
    printed = [PAYLOAD.replace("arith.subi" if "." in wrong else "%0", wrong)]
    real = debugging.print_ir
    monkeypatch.setattr(debugging, "print_ir", lambda *a: printed.pop() if printed else real(*a))
    code, _, errors = cli("opt", "p.mlir", "-verify-roundtrip", files=FILES)
    assert (code, said in errors) == (1, True)


def test_show_dialects_and_a_file_of_flags_that_names_itself(cli):
    assert re.fullmatch(
        r"Available Dialects: affine,.*,transform,.*\n", cli("opt", "-show-dialects")[1]
    )
    assert "recursive expansion" in cli("opt", "@loop", files={"loop": "@loop"})[2]


@pytest.mark.parametrize("engine", ["auto", "mlir-opt"])
def test_with_a_pass_that_only_mlir_opt_has(cli, llvm_tool, engine):
    line = f"p.mlir -{LOAD}=transform-library-paths=lib -transform-interpreter -convert-ub-to-llvm"
    flags = ["-mlir-print-ir-after-all", "-dump-pass-pipeline", "-mlir-timing", "-verify-roundtrip"]
    tool = ["--mlir-opt", llvm_tool("mlir-opt"), "--engine", engine]
    code, out, errors = cli("opt", *line.split(), *flags, *tool, files=FILES)
    assert (code, "a.__transform_main" in out) == (0, True)
    if engine == "auto":
        assert errors.count("convert-ub-to-llvm") == 4  # the pipeline, a dump's title, the timing
    else:
        assert "gives no trace or dumps" in errors
