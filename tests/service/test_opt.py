"""`transformd opt` on files as people save them, and with the flags that their RUN lines carry."""

import pytest

from transformd.service.cli import main

CLEAN = """// A comment.
func.func @f(%a: i32) -> i32 attributes {x.name = "größe", x.body = #x.y<a,
b>} {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
"""


@pytest.fixture
def opt(tmp_path, capfd):
    def run(content, *flags):
        path = tmp_path / "in.mlir"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["opt", str(path), *flags]), *capfd.readouterr()

    return run


SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace("  ", "\t"),
    "no final newline": CLEAN.rstrip(),
    "latin-1 comment": "// größe\n".encode("latin-1") + CLEAN.encode(),
    "escaped string": CLEAN.replace("ö", "\\C3\\B6"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_saved_gives_the_clean_result(opt, name):
    status, output, _ = opt(SAVED[name])
    assert (status, output) == opt(CLEAN)[:2]
    assert '"gr\\C3\\B6\\C3\\9Fe"' in output


EXPLAINED = [
    (b"ML\xefR\x0dMLIR22\0", "is MLIR bytecode", "FILE.mlirbc -o FILE.mlir"),
    (CLEAN.encode("utf-16"), "is UTF-16", "save it as UTF-8"),
    (CLEAN.encode("utf-16-be"), "is UTF-16", "save it as UTF-8"),
    ("\u201cx.op\u201d() : () -> ()", ":1:1: error: unexpected character U+201C LEFT", "'\"'"),
    ('"x.op\u201d() : () -> ()\n', ":1:6: error: unexpected character U+201D RIGHT", "'\"'"),
    (CLEAN.replace("addi ", "addi\xa0"), ":4:18: error: unexpected character U+00A0", "space"),
    (CLEAN.replace("addi", "ad\u200bdi"), "ZERO WIDTH SPACE", "delete it"),
    ("!t = tensor<4\xd7f32>", ":1:14: error: unexpected character U+00D7", "with 'x'"),
    (b"func.func @gr\xf6sse()", "the byte 0xF6", "not UTF-8"),
    (CLEAN.replace("addi", "adddi"), "is unknown", "did you mean 'arith.addi'?"),
    ("!t = tensr<f32>", "expected non-function type", "did you mean 'tensor'?"),
    ("#tiles = 1\n#b = #tile", "undefined symbol alias", "did you mean '#tiles'?"),
    ("%0 = stablehlo.iota dim = 0", "only in generic form", "iree-opt --iree-stablehlo"),
    ("gpu.wait", "'gpu.wait' is not built in, and such 'gpu' ops", "--mlir-opt mlir-opt-22"),
]


@pytest.mark.parametrize(("content", "message", "help"), EXPLAINED, ids=range(len(EXPLAINED)))
def test_the_cause_is_named(opt, content, message, help):
    status, _, errors = opt(content)
    assert status == 1
    assert message in errors
    assert help in errors.partition("help: ")[2]


def test_a_declared_location_is_shown_with_its_callers_and_the_source_line(opt):
    text = 'func.func @f() {\n\t%0 = arith.addi %0, %0 : f32 loc(callsite("a":1:2 at "b":3:4))\n}'
    first, caller, written, line, caret = opt(text)[2].splitlines()
    assert first.startswith("a:1:2: error: 'arith.addi' op")
    assert caller == "b:3:4: note: called from"
    assert written.endswith("in.mlir:2:7: note: written here")
    assert line[caret.index("^") :].startswith("arith.addi")


EXIT_CODES = [
    (CLEAN, "-verify-each=0 --mlir-disable-threading -mlir-timing -verify-roundtrip", 0),
    (CLEAN, "-pass-pipeline=any(func.func(cse))", 0),
    (CLEAN, "-pass-pipeline=cse", 1),
    (CLEAN, "-pass-pipeline=func.func(cse)", 1),
    (CLEAN, "-pass-pipeline=builtin.module(cse) -cse", 1),
    (CLEAN, "-mlir-elide-elementsattrs-if-larger=many", 1),
    (CLEAN, "-emit-bytecode", 1),
    ("foo", "-verify-diagnostics", 1),
    ("foo", "-verify-diagnostics=only-expected", 0),
    ("x.foo", "-verify-diagnostics=only-expected", 1),
    ("// expected-error {{absent}}", "-verify-diagnostics=only-expected", 1),
    ("foo // expected-error {{unknown}}\r\n", "-verify-diagnostics", 0),
    ("foo // expected-remark {{unknown}}", "-verify-diagnostics", 1),
]


@pytest.mark.parametrize(("content", "flags", "status"), EXIT_CODES, ids=range(len(EXIT_CODES)))
def test_exit_code(opt, content, flags, status):
    assert opt(content, *flags.split())[0] == status


def test_a_split_file_goes_on_after_a_bad_part(opt):
    flags = "-split-input-file=// CUT", "-output-split-marker=// NEXT"
    status, output, errors = opt("foo\n// CUT\n// CU\n", *flags)
    assert (status, output) == (1, "// NEXT\nmodule {\n}\n\n")
    assert "warning: near miss with file split marker" in errors
