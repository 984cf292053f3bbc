"""`transformd run` and `opt`: on a server, on many files, and as a pipeline reads them."""

import json
import os
import pty
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT, TRANSFORMD, free_port

LOCATED = """func.func @f(%a: i32) {
  "func.return"(%a) : (i32) -> () loc(callsite("a.py":3:1 at callsite("b.py":4:2 at "c.py":5:3)))
}
"""
FILES = {
    "good.mlir": PAYLOAD,
    "tile.mlir": SCRIPT,
    "knobs.mlir": (EXAMPLES / "knobs.mlir").read_text(),
    "latin.mlir": '// caf\udce9\n"x.y"() {a = #x.z<"caf\udce9 \U0010fe80">} : () -> ()\n',
    "bad.mlir": "// ok\n  nonsense { // caf\udce9\n",
    "located.mlir": LOCATED,
    "untiled.mlir": PAYLOAD.replace('"tile"', '"other"'),
    "hinted.mlir": "func.func private @f()\n",
    "tosa.mlir": "func.func @f(%a: tensor<f32>) {\n %0 = tosa.abs %a : (tensor<f32>) -> tensor<f32>"
    "\n return\n}\n",
    "deep.mlir": "module {" * 300 + "}" * 300,
    "split.mlir": f"{PAYLOAD}// -----\nnonsense\n// -----\n{LOCATED}",
}
COMMANDS = {
    "run good.mlir tile.mlir --pass canonicalize --check on": 0,
    "run latin.mlir tile.mlir": 0,
    "run latin.mlir tile.mlir --json": 0,
    "run hinted.mlir tile.mlir": 0,
    "run hinted.mlir tile.mlir --strict --diagnostics json": 1,
    "run untiled.mlir tile.mlir": 1,
    "run bad.mlir tile.mlir": 3,
    "run located.mlir tile.mlir": 3,
    "run located.mlir tile.mlir --diagnostics sarif": 3,
    "run tosa.mlir tile.mlir": 5,
    "run deep.mlir tile.mlir": 6,
    "run absent.mlir tile.mlir": 7,
    "run good.mlir bad.mlir absent.mlir untiled.mlir --script tile.mlir --json": 3,
    "sweep knobs.mlir --knob m=16 --knob n=16,32 --knob k=16 --format jsonl": 0,
    "sweep latin.mlir tile.mlir": 0,
    "sweep untiled.mlir tile.mlir": 1,
    "sweep knobs.mlir --knob m=17": 3,
    "sweep bad.mlir tile.mlir": 3,
    "sweep knobs.mlir -o knobs.mlir": 2,
    "opt latin.mlir -mlir-print-op-generic -mlir-print-debuginfo": 0,
    "opt good.mlir -transform-preload-library=tile.mlir -transform-interpreter": 0,
    "opt split.mlir -split-input-file -mlir-print-local-scope": 1,
    "opt split.mlir -split-input-file -verify-diagnostics": 1,
    "opt good.mlir -no-such-pass": 1,
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_server_gives_the_same_bytes_and_exit_code(cli, server, command):
    local = cli(*command.split(), files=FILES)
    assert local[0] == COMMANDS[command]
    assert cli(*command.split(), "--server", server.base_url) == local


def test_a_server_that_is_down_is_no_verdict(cli, monkeypatch):
    monkeypatch.setenv("TRANSFORMD_SERVER", f"http://127.0.0.1:{free_port()}")
    code, out, err = cli("run", "good.mlir", "tile.mlir", files=FILES)
    assert (code, out, "no answer from" in err) == (7, "", True)


@pytest.mark.parametrize("command", ["opt tosa.mlir", "run tosa.mlir tile.mlir"])
def test_mlir_opt_runs_what_is_not_builtin(cli, llvm_tool, monkeypatch, command):
    code, out, _ = cli(*command.split(), "--mlir-opt", llvm_tool("mlir-opt"), files=FILES)
    assert (code, "tosa.abs %arg0" in out) == (0, True)
    monkeypatch.setenv("TRANSFORMD_MLIR_OPT", llvm_tool("mlir-opt"))
    assert cli(*command.split())[:2] == (0, out)
    assert cli(*command.split(), "--engine", "builtin")[0] != 0


def test_many_payloads_keep_their_folders_and_a_bad_one_spoils_nothing(cli):
    files = {"in/a/m.mlir": PAYLOAD, "in/b/m.mlir": PAYLOAD.replace("128", "96"), "in/c.mlir": "?"}
    arguments = "run", *reversed(files), "--script", EXAMPLES / "tile.mlir", "--output-dir", "out"
    code, _, err = cli(*arguments, files=files)
    written = {str(path): "96x64" in path.read_text() for path in Path("out").rglob("*.mlir")}
    assert (code, written) == (3, {"out/a/m.mlir": False, "out/b/m.mlir": True})
    assert err.startswith("in/c.mlir:1:1: error:")
    assert err.endswith("2 of 3 payloads ok\n")


@pytest.mark.parametrize(
    "arguments",
    [
        "good.mlir bad.mlir --output-dir .",
        "good.mlir bad.mlir --output-dir link",
        "good.mlir ./good.mlir --output-dir out",
        "sub/tile.mlir --output-dir .",
        "good.mlir bad.mlir -o out.mlir",
        "good.mlir -o tile.mlir",
        "good.mlir --json -o good.mlir",
        "good.mlir --diagnostics json --diagnostics-file good.mlir",
    ],
)
def test_no_output_overwrites_an_input_or_another_output(cli, arguments):
    Path("link").symlink_to(".")
    files = FILES | {"sub/tile.mlir": PAYLOAD}
    code, _, _ = cli("run", "--script", "tile.mlir", *arguments.split(), files=files)
    assert code == 2
    assert (Path("good.mlir").read_text(), Path("tile.mlir").read_text()) == (PAYLOAD, SCRIPT)


def test_a_payload_may_be_rewritten_in_place(cli):
    assert cli("run", "good.mlir", "tile.mlir", "-o", "good.mlir", files=FILES)[0] == 0
    assert "scf.for" in Path("good.mlir").read_text()


def test_sarif_points_at_the_text_that_was_sent(cli):
    files = {"a b.mlir": LOCATED, "brace.mlir": "module attributes {a", "h.mlir": "", "s": SCRIPT}
    flags = ["--script", "s", "--no-output", "--diagnostics", "sarif", "--diagnostics-file", "log"]
    cli("run", "a b.mlir", "brace.mlir", "h.mlir", "absent", *flags, files=files)
    (run,) = json.loads(Path("log").read_text())["runs"]
    located, brace, hint, *_ = run["results"]
    assert located["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.mlir", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2, "startColumn": 3},
    }
    related = [each["physicalLocation"]["artifactLocation"] for each in located["relatedLocations"]]
    assert [each["uri"] for each in related] == ["b.py", "c.py", "a.py"]
    assert "'}}'" in brace["message"]["text"]
    assert (brace["ruleId"], brace["level"], hint["level"]) == ("invalid", "error", "warning")
    assert not run["invocations"][0]["executionSuccessful"]


def test_sarif_puts_a_fault_in_a_flag_on_the_payload(cli):
    flags = "--pass", "nope", "--diagnostics", "sarif"
    (run,) = json.loads(cli("run", "good.mlir", "tile.mlir", *flags, files=FILES)[2])["runs"]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "good.mlir", "uriBaseId": "SRCROOT"}}


@pytest.mark.parametrize("is_server_down", [False, True])
def test_the_report_names_each_payload_that_got_no_verdict(cli, is_server_down):
    Path("out/good.mlir").mkdir(parents=True)
    flags = "--script tile.mlir --output-dir out --diagnostics json --diagnostics-file new/log"
    flags += f" --server 127.0.0.1:{free_port()}" * is_server_down
    code, _, _ = cli("run", "good.mlir", "latin.mlir", *flags.split(), files=FILES)
    faults = [each["file"] for each in json.loads(Path("new/log").read_text()) if "error" in each]
    assert (code, faults) == (7, ["good.mlir", "latin.mlir"][: 1 + is_server_down])
    assert Path("out/latin.mlir").exists() != is_server_down


def test_only_a_terminal_gets_a_progress_bar(cli):
    arguments = ["run", "good.mlir", "latin.mlir", "--script", "tile.mlir", "--no-output"]
    assert "\x1b" not in cli(*arguments, files=FILES)[2]
    screen, terminal = pty.openpty()
    with subprocess.Popen([*TRANSFORMD, *arguments], stderr=terminal, env=os.environ | XTERM):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how a terminal ends
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"2/2" in shown


XTERM = {"TERM": "xterm"}


def test_opt_starts_without_the_heavy_libraries():
    program = (
        "HEAVY = 'fastapi', 'httpx', 'numpy', 'pydantic', 'rich';"
        "import sys; from transformd.service.cli import main; main(sys.argv[1:]);"
        "sys.exit(' '.join({*HEAVY} & {*sys.modules}) or 0)"
    )
    script = f"-transform-preload-library={EXAMPLES / 'tile.mlir'}"
    arguments = "opt", EXAMPLES / "matmul.mlir", script, "-transform-interpreter", "-canonicalize"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert (done.returncode, done.stderr, b"scf.for" in done.stdout) == (0, b"", True)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts this checkout's command on PATH."""
    command = tmp_path / "bin" / "transformd"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec {shlex.join(TRANSFORMD)} "$@"\n')
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(command.parent), prepend=os.pathsep)


@pytest.mark.parametrize("tool", ["make", "cmake"])
def test_a_recipe_builds_only_what_is_out_of_date(tmp_path, system_tool, installed, tool):
    recipes, out = EXAMPLES / "recipes", tmp_path / "out"
    script, a, b = tmp_path / "tile.mlir", tmp_path / "a.mlir", tmp_path / "more" / "b.mlir"
    b.parent.mkdir()
    for path, example in ((script, "tile"), (a, "matmul"), (b, "matmul")):
        path.write_text((EXAMPLES / f"{example}.mlir").read_text())
    command = ["make", "-C", recipes, f"OUT={out}", f"SCRIPT={script}", f"PAYLOADS={a} {b}"]
    if tool == "cmake":
        cmake, settings = system_tool("cmake"), [f"-DSCRIPT={script}", f"-DPAYLOADS={a};{b}"]
        subprocess.run([cmake, "-S", recipes, "-B", out, *settings], check=True)
        command = [cmake, "--build", out]

    def times():
        return {path.name[0]: path.stat().st_mtime_ns for path in out.glob("*.tiled.mlir")}

    def rebuilt():
        before = times()
        subprocess.run(command, check=True)
        time.sleep(0.02)  # file times are coarse, and the next edit must be later
        return {name for name, at in times().items() if at != before.get(name)}

    assert rebuilt() == {"a", "b"}
    assert "scf.for" in (out / "b.tiled.mlir").read_text()
    assert rebuilt() == set()
    b.touch()
    assert rebuilt() == {"b"}
    (out / "a.tiled.mlir").unlink()
    assert rebuilt() == {"a"}
    script.touch()
    assert rebuilt() == {"a", "b"}


def test_the_make_recipe_refuses_payloads_that_share_a_name(tmp_path):
    command = ["make", "-C", EXAMPLES / "recipes", f"OUT={tmp_path}", "PAYLOADS=a/m.mlir b/m.mlir"]
    assert b"same file name" in subprocess.run(command, capture_output=True).stderr


def test_two_payloads_may_not_share_a_renamed_output(tmp_path, cli):
    payload = (EXAMPLES / "matmul.mlir").read_text()
    flags = ["--output-dir=out", "--output-suffix=.tiled.mlir"]
    code, _, errors = cli("run", "m.mlir", "m.txt", *flags, files={"m.mlir": payload, "m.txt": ""})
    assert code == 2
    assert "would overwrite another output" in errors
