"""`transformd test`, `POST /v1/test` and `transformd compare`."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT
from transformd.service.lit.runner import run_file
from transformd.service.lit.schemas import LitRequest

FOLDS = "func.func @f(%a: i32) -> i32 {\n %0 = arith.subi %a, %a : i32\n return %0 : i32\n}\n"
CASES = f"""// RUN: mlir-opt %s -canonicalize -split-input-file \\
// RUN:   -verify-diagnostics | FileCheck %s
// CHECK-LABEL: @f
// CHECK: arith.subi
{FOLDS}// -----
// CHECK-LABEL: @g
// CHECK-NEXT: %[[ZERO:.+]] = arith.constant 0
// CHECK-NEXT: return %[[ZERO]]
{FOLDS.replace("@f", "@g")}// -----
// expected-error @below {{{{never said}}}}
func.func private @h()
// -----
// CHECK-LABEL: @tosa
%0 = tosa.abs %a : (tensor<f32>) -> tensor<f32>
// -----
// expected-error @below {{{{undeclared SSA value}}}}
"x.y"(%caf) : (i32) -> () // caf\udce9
"""
VERDICTS = ["failed", "ok", "failed", "unsupported", "ok"]


def test_each_case_has_its_own_result(cli, server):
    local = cli("test", "t", "--junit", "r.xml", files={"t/a&b.mlir": CASES})
    assert local[:2] == (1, "5 cases: 2 ok, 2 failed, 1 unsupported\n")
    assert "t/a&b.mlir:4:4: error: CHECK: expected string not found" in local[2]
    report = Path("r.xml").read_bytes()
    root = ElementTree.fromstring(report)
    assert root.attrib == {"tests": "5", "failures": "2", "errors": "1"}
    assert [next((f.get("type") for f in each), "ok") for each in root[0]] == VERDICTS
    assert cli("test", "t", "--junit", "r.xml", "--server", server.base_url) == local
    assert Path("r.xml").read_bytes() == report


def test_a_form_is_answered_in_json_or_junit(server):
    form = {"text": CASES.encode(errors="surrogateescape")}
    answer = server.post("/v1/test", files=form)
    assert (answer.status_code, [c["status"] for c in answer.json()["cases"]]) == (422, VERDICTS)
    answer = server.post("/v1/test", files=form, headers={"Accept": "application/xml"})
    assert ElementTree.fromstring(answer.content).get("failures") == "2"


PRELOADING = (
    "// RUN: mlir-opt %s -transform-preload-library='transform-library-paths=%p/lib/tile.mlir' "
    f"-transform-interpreter | FileCheck %s\n// CHECK: scf.for\n{PAYLOAD}"
)


def test_over_http_a_library_comes_from_the_request_alone(cli, server, tmp_path):
    files = {"t/a.mlir": PRELOADING, "t/lib/tile.mlir": SCRIPT}
    assert cli("test", "t/a.mlir", files=files)[0] == 0
    assert cli("test", "t/a.mlir", "--server", server.base_url)[0] == 0
    request = {"text": PRELOADING, "name": str(tmp_path / "t/a.mlir")}
    assert server.post("/v1/test", json=request).json()["status"] == "unsupported"
    assert server.post("/v1/test", json=request | {"libraries": {"tile.mlir": SCRIPT}}).is_success


def run(*lines, **fields):
    checks = "// A: arith.subi\n// B: arith.constant 0\n// E: error: {{.*}}nope\n"
    text = "".join(f"// {line}\n" for line in lines) + checks + FOLDS
    return run_file(LitRequest(text=text, **fields))


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("mlir-opt %s | FileCheck %s --check-prefix=A", "ok"),
        ("mlir-opt %s | FileCheck %s -check-prefix B", "failed"),
        ("mlir-opt %s | FileCheck %s --check-prefixes=A,B", "failed"),
        ("mlir-opt %s | FileCheck %s", "failed"),
        ("mlir-opt %s | not FileCheck %s --check-prefix=B", "ok"),
        ("mlir-opt %s | not FileCheck %s --check-prefix=A", "failed"),
        ("mlir-opt-22 < %s|transformd opt -canonicalize|FileCheck %s --check-prefix=B", "ok"),
        ("mlir-opt %s -pass-pipeline='builtin.module(cse, canonicalize)' > /dev/null", "ok"),
        ("not mlir-opt %s", "failed"),
        (
            "not mlir-opt %s -transform-interpreter=entry-point=nope 2>&1 | FileCheck %s "
            "--check-prefix=E",
            "ok",
        ),
        ("mlir-opt %s -transform-interpreter=entry-point=nope", "failed"),
        ("not mlir-opt %s -sparsifier", "unsupported"),
    ],
)
def test_pipelines(line, status):
    assert run(f"RUN: {line}").status == status


ONLY_EXPECTED = "-verify-diagnostics=only-expected"


@pytest.mark.parametrize("line", ["not mlir-opt %s", f"mlir-opt %s {ONLY_EXPECTED}"])
def test_a_crash_never_passes(tmp_path, line):
    program = tmp_path / "crashing-opt"
    program.write_text("#!/bin/sh\nkill -SEGV $$\n")
    program.chmod(0o755)
    (case,) = run_file(LitRequest(text=FOLDS, run=[line], engine="mlir-opt"), str(program)).cases
    assert (case.status, "crashed" in case.diagnostics[0].message) == ("failed", True)


@pytest.mark.parametrize(("check", "status"), [("off", "ok"), ("on", "failed")])
def test_a_miscompile_is_not_a_diagnostic_to_ignore(check, status):
    text = (EXAMPLES / "miscompile.mlir").read_text()
    line = f"mlir-opt %s -transform-interpreter {ONLY_EXPECTED}"
    assert run_file(LitRequest(text=text, run=[line], check=check)).status == status


def test_a_missing_file_is_an_error_in_the_report_and_stops_no_other(cli, llvm_tool):
    files = {"a": f"// RUN: mlir-opt %s\n{FOLDS}"}
    code, out, _ = cli("test", "gone", "a", "--junit", "new/r.xml", files=files)
    assert (code, out) == (7, "2 cases: 1 ok, 1 not run\n")
    report = Path("new/r.xml").read_text()
    assert ElementTree.fromstring(report).attrib == {"tests": "2", "failures": "0", "errors": "1"}
    assert cli("test", "gone", "a", "--junit", "-")[1] == report
    code, _, err = cli("compare", "gone", "a", "--mlir-opt", llvm_tool("mlir-opt"))
    assert (code, err.splitlines()[-1]) == (7, "2 cases: 1 not_compared, 1 same")


def test_a_temporary_file_joins_two_run_lines():
    second = "RUN: FileCheck %s --input-file=%t.ir --check-prefix=B"
    response = run("RUN: mlir-opt %s -canonicalize -o %t.ir", second, "END.", "RUN: false")
    assert [(case.run_line, case.status) for case in response.cases] == [(1, "ok"), (2, "ok")]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("RUN: mlir-opt %s | mlir-runner", "'mlir-runner'"),
        ("RUN: mlir-opt %s && mlir-opt %s", "'&&'"),
        ("RUN: mlir-opt %s; mlir-opt %s", "';'"),
        ("RUN: mlir-opt %s > out.mlir", "'out.mlir'"),
        ("RUN: mlir-opt %s -o out.mlir", "'out.mlir'"),
        ("RUN: mlir-opt %s --mlir-opt=other", "'--mlir-opt'"),
        ("RUN: mlir-opt %s --server=other", "'--server'"),
        ("RUN: mlir-opt %{flags} %s", "'%{flags}'"),
        ("RUN: mlir-opt %s 'open", "unfinished '"),
        ("RUN: mlir-opt %s \\", "unfinished \\"),
        ("RUN: mlir-opt other.mlir", "'other.mlir'"),
        ("RUN: mlir-opt %s | FileCheck %s --allow-deprecated-dag-overlap", "dag-overlap'"),
        ("RUN: mlir-opt -canonicalize", "reads no file"),
        ("REDEFINE: %{a} = b", "'%{a}' is not defined"),
        ("DEFINE: a = b", "%{name} = value"),
        ("", "no RUN line"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(line, named):
    ((_, status, [diagnostic]),) = run(line).results()
    assert (status, named in diagnostic.message) == ("unsupported", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(cli, encoding):
    saved = CASES.replace("\udce9", "e").replace("\n", "\r\n").encode(encoding)
    _, out, err = cli("test", "a", files={"a": saved.decode(errors="surrogateescape")})
    if encoding == "utf-16":
        assert "the input is UTF-16" in err
    else:
        assert out == "5 cases: 2 ok, 2 failed, 1 unsupported\n"


def test_lines_that_end_in_cr_alone_are_named(cli):
    code, _, err = cli("test", "a", files={"a": CASES.replace("\n", "\r")})
    assert (code, "lines end in CR alone" in err) == (5, True)


GOOD = "RUN: mlir-opt %s | FileCheck %s --check-prefix=A"
BAD = "RUN: mlir-opt %s | FileCheck %s --check-prefix=B"


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ([GOOD, f"TODO-{BAD}"], "failed"),
        ([GOOD, f"NO{BAD}"], "failed"),
        ([GOOD, "RUN:", "THE END. Or not", BAD], "failed"),
        ([GOOD, "APPEND.", BAD], "ok"),
        (["RUN: mlir-opt %s -canon\\", "RUN:icalize | FileCheck %s --check-prefix=B"], "ok"),
        ([GOOD + " -D#N=%(line+1) --implicit-check-not=i3[[#N]]"], "failed"),
        (["XFAIL: *", GOOD, BAD], "ok"),
        ([GOOD, "XFAIL: *"], "failed"),
        (["XFAIL: other", BAD], "failed"),
        (["XFAIL: other, fast && !(slow || other)", BAD], "ok"),
        (["XFAIL: *", "RUN: mlir-opt %s | mlir-runner"], "unsupported"),
        (
            ["XFAIL: *", "RUN: mlir-opt %s -sparsifier > %t", "RUN: FileCheck %s < %t"],
            "unsupported",
        ),
        (["REQUIRES: fast, target={{x86.*}}", GOOD], "ok"),
        (["REQUIRES: fast || slow && other", GOOD], "ok"),
        (["REQUIRES: fast, slow", GOOD], "unsupported"),
        (["UNSUPPORTED: slow", BAD], "failed"),
        (["UNSUPPORTED: slow, fast", GOOD], "unsupported"),
    ],
)
def test_what_speaks_to_lit(lines, status):
    assert run(*lines, features=["fast", "target=x86_64"]).status == status


def test_a_substitution_has_the_value_that_it_was_last_given():
    response = run(
        "DEFINE: %{passes} =",
        "DEFINE: %{check} = mlir-opt %s %{passes} | \\",
        "DEFINE:   FileCheck %s",
        "RUN: %{check} --check-prefix=A",
        "REDEFINE: %{passes} = -canonicalize",
        "RUN: %{check} --check-prefix=A",
        "RUN: %{check} --check-prefix=B",
    )
    assert [case.status for case in response.cases] == ["ok", "failed", "ok"]


def test_substitutions_cannot_double_without_end():
    doubling = [f"DEFINE: %{{a{n + 1}}} = %{{a{n}}}%{{a{n}}}" for n in range(60)]
    assert "expands to more than" in run(*doubling, "RUN: %{a60}").diagnostics[0].message


TWO_CASES = f"{FOLDS}// -----\n{FOLDS.replace('@f', '@g')}"
SPLIT = "mlir-opt %s -split-input-file | FileCheck"


@pytest.mark.parametrize("checks", ["other", "other --implicit-check-not=@g --check-prefix=F"])
def test_a_check_that_is_in_no_case_fails_them_all(checks):
    other = {"other": "CHECK: absent\nCHECK: @g\nF: @f\n"}
    request = LitRequest(text=TWO_CASES, run=[f"{SPLIT} {checks}"], libraries=other)
    assert [case.status for case in run_file(request).cases] == ["failed", "failed"]


def test_a_missing_label_excuses_no_other_case():
    text = TWO_CASES.replace("// -----", "// CHECK: absent\n// -----\n// CHECK-LABEL: @gone")
    cases = run_file(LitRequest(text=text, run=[f"{SPLIT} %s"])).cases
    assert [case.status for case in cases] == ["failed", "failed"]


@pytest.mark.parametrize(
    ("expectations", "passes"),
    [
        (["error @below {{undeclared}}"] * 2, False),
        (["error @below {{undeclared}}", "error @below {{SSA}}"], False),
        (["error-re @below {{of {{[[:alpha:]]+}} SSA}}"], True),
        ([r"error-re @below {{of {{\w+}} SSA}}"], False),
        (["error-re @below {{of {{.*?}} SSA}}"], False),
        (["error-re @below {{use{{}}}}"], False),
    ],
)
def test_expectations_are_met_as_in_mlir_opt(llvm_tool, expectations, passes):
    text = "".join(f"// expected-{each}\n" for each in expectations) + "func.return %x : i32\n"
    ours = run_file(LitRequest(text=text, run=["mlir-opt %s -verify-diagnostics"]))
    command = [llvm_tool("mlir-opt"), "-verify-diagnostics"]
    theirs = subprocess.run(command, input=text, text=True, capture_output=True)
    assert (ours.status == "ok", theirs.returncode == 0) == (passes, passes)


def test_compare_finds_where_the_engines_differ(cli, llvm_tool, tmp_path):
    real, files = llvm_tool("mlir-opt"), {"a.mlir": PAYLOAD, "s.mlir": SCRIPT, "cases.mlir": CASES}
    same = cli("compare", "a.mlir", "--script", "s.mlir", "--mlir-opt", real, files=files)
    assert (*same[:2], same[2].splitlines()[-1]) == (0, "", "1 case: 1 same")
    # A stand-in for an mlir-opt whose canonicalizer does less.
    lazy = tmp_path / "lazy"
    lazy.write_text(f'#!/bin/bash\nexec {real} "${{@/--canonicalize=/--cse}}"\n')
    lazy.chmod(0o755)
    code, out, _ = cli("compare", "cases.mlir", "--json", "--mlir-opt", lazy)
    found = [json.loads(line) for line in out.splitlines()]
    verdicts = ["different", "different", "same", "not_compared", "same"]
    assert (code, [each["verdict"] for each in found]) == (1, verdicts)
    assert "-    %0 = arith.subi" in found[0]["detail"]
