"""No command loses a file: not by writing over it, not by failing half way."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT, TRANSFORMD, wait_until

TEST = "// RUN: mlir-opt %s\n"
FILES = {
    "p.mlir": PAYLOAD,
    "1.mlir": PAYLOAD,
    "s.mlir": SCRIPT,
    "lib.mlir": "module {}",
    "t.json": "{}",
    "a.mlir": TEST,
    "b.mlir": TEST,
    "no-suffix": TEST,
    "checks.txt": "CHECK: module",
    "c.mlir": "// RUN: mlir-opt %s | FileCheck %S/checks.txt\n",
}


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "test --junit a.mlir b.mlir",
        "test --junit no-suffix b.mlir",
        "test --junit checks.txt c.mlir",
        "run p.mlir s.mlir --target t.json -o t.json",
        "run p.mlir s.mlir --library lib.mlir -o lib.mlir",
        "run p.mlir s.mlir --target t.json --diagnostics json --diagnostics-file t.json",
        "run --script s.mlir --diagnostics sarif --diagnostics-file a.mlir p.mlir",
        "run p.mlir s.mlir --json -o a.mlir",
        "sweep p.mlir s.mlir -o a.mlir",
        "opt p.mlir --transform-preload-library=transform-library-paths=s.mlir -o s.mlir",
        "exec p.mlir -o p.mlir",
        "exec p.mlir -o a.mlir",
        "exec p.mlir --input x.bin -o x.bin",
        "run p.mlir s.mlir -o new/../s.mlir",
        "run p.mlir --script s.mlir --output-dir new/..",
        "test --junit new/../a.mlir b.mlir",
        "schedules -o new/../a.mlir",
        "sweep p.mlir s.mlir --save-ir new -o new/0.mlir",
        "sweep 1.mlir s.mlir --target t.json --target host --save-ir .",
    ],
)
def test_no_output_replaces_an_input_and_no_report_a_source(cli, command):
    cli("--help", files=FILES)
    with open("x.bin", "wb") as stream:
        np.save(stream, np.zeros(2))
    before = contents()
    code, _, err = cli(*command.split())
    assert (code, "would overwrite" in err) == (1 if command.startswith("opt") else 2, True)
    assert contents() == before


def test_a_report_replaces_an_older_one(cli):
    for _ in range(2):
        assert cli("test", "a.mlir", "--junit", "out/report", files=FILES)[0] == 0


@pytest.mark.parametrize("command", ["run p.mlir s.mlir", "opt p.mlir"])
def test_a_write_that_fails_half_way_leaves_the_old_file(cli, command):
    functions = "".join(f"func.func private @f{n}()\n" for n in range(500))
    cli("--help", files=FILES | {"p.mlir": PAYLOAD + functions})
    before = contents()
    limited = ["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", *TRANSFORMD, *command.split()]
    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*limited, "-o", "p.mlir"], capture_output=True, text=True, env=quiet)
    assert done.returncode and "File too large: 'p.mlir'" in done.stderr
    assert contents() == before


def test_standard_output_that_is_cut_short_is_an_error(cli):
    cli("--help", files={"p.mlir": "".join(f"func.func private @f{n}()\n" for n in range(500))})
    limited = ["sh", "-c", 'ulimit -f 4; exec "$@" > out', "sh", *TRANSFORMD, "opt", "p.mlir"]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1"}
    assert subprocess.run(limited, capture_output=True, env=variables).returncode == 1


@pytest.mark.parametrize("name", ["", "new/", "s.mlir/.", "s.mlir/new/.."])
def test_an_output_needs_the_name_of_a_file(cli, name):
    assert cli("run", "p.mlir", "s.mlir", "-o", name, files=FILES)[0] == 2


def test_a_request_past_a_bound_is_bad_usage(cli, server):
    flags = [f"--shapes=f={','.join('1' * 10_001)}", f"--server={server.base_url}"]
    code, _, err = cli("run", "p.mlir", "s.mlir", *flags, files=FILES)
    assert (code, "at most 10000" in err) == (2, True)


def test_rewriting_a_payload_keeps_its_mode_and_its_link(cli):
    cli("--help", files=FILES)
    Path("p.mlir").chmod(0o640)
    Path("link.mlir").symlink_to("p.mlir")
    assert cli("run", "link.mlir", "s.mlir", "-o", "link.mlir")[0] == 0
    assert "scf.for" in Path("p.mlir").read_text()
    assert (Path("link.mlir").is_symlink(), Path("p.mlir").stat().st_mode & 0o777) == (True, 0o640)


def test_a_pipe_is_written_to_and_not_replaced(cli):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert cli("opt", "p.mlir", "-o", "pipe", files=FILES)[0] == 0
    assert b"linalg.matmul" in os.read(reader, 1 << 16)
    os.close(reader)


def interruptible(*arguments):
    return subprocess.Popen(
        [*TRANSFORMD, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_ends_a_command_in_silence(tmp_path):
    os.mkfifo(pipe := tmp_path / "p.mlir")
    with interruptible("run", pipe) as command, pipe.open("w"):  # returns once the command reads
        command.send_signal(signal.SIGINT)
        assert (command.stderr.read(), command.wait()) == (b"", -signal.SIGINT)


def test_ctrl_c_does_not_wait_for_the_server(cli):
    cli("--help", files=FILES)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        flag = f"--server=127.0.0.1:{silent.getsockname()[1]}"
        arguments = "run", "a.mlir", "b.mlir", "--no-output", flag
        with interruptible(*arguments) as command, silent.accept()[0]:
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == -signal.SIGINT


def test_ctrl_c_ends_a_sweep_with_its_processes(cli):
    targets = {f"t{n}.json": "{}" for n in range(500)}
    cli("--help", files=FILES | targets)
    with interruptible("sweep", "p.mlir", "s.mlir", *(f"--target={t}" for t in targets)) as command:
        wait_until(psutil.Process(command.pid).children)
        command.send_signal(signal.SIGINT)
        assert (command.stderr.read(), command.wait()) == (b"", -signal.SIGINT)  # no writer is left


@pytest.mark.parametrize("command", ["run --pin", "tune --pin", "schedules -o"])
def test_a_script_whose_name_was_forgotten_replaces_no_payload(cli, tmp_path, command):
    script = "transform.named_sequence @__transform_main(%r: !transform.any_op) { transform.yield }"
    whole = f"module attributes {{transform.with_named_sequence}} {{\n{script}\n}}"
    function = "func.func @f() { return }"
    starts = function, f"\ufeff{function}", f"module {{ {function} }}", f"// old Mac\r{function}"
    others = function, "notes", "// for transform.named_sequence\nmodule {}"
    for payload in (*others, *(f"{each}\n{whole}" for each in (*starts, '"tt.func"() : () -> ()'))):
        code, _, errors = cli(*command.split(), "a", "b", files={"a": payload, "b": whole})
        assert (code, "not just a script" in errors) == (2, True)
        assert (tmp_path / "a").read_bytes() == payload.encode()
    assert cli("run", "--pin", "a", "b", files={"a": whole})[0] == 0


def test_a_script_replaces_any_script_but_no_program_that_holds_one(cli):
    matcher = f"// Each func.func @f.\n{SCRIPT}".replace("linalg.matmul", "func.func")
    assert cli("schedules", "-o", "s.py", files={"s.py": f"TEXT = '''\n{SCRIPT}'''"})[0] == 2
    assert cli("schedules", "-o", "s.mlir", files={"s.mlir": matcher})[0] == 0
    assert cli("schedules", "p.mlir", "-o", "s.mlir", files={"p.mlir": PAYLOAD})[0] == 0
    assert cli("schedules", "-o", "s.mlir")[0] == 0


def test_no_output_replaces_the_other_tool(cli, tmp_path):
    cli("--help", files=FILES | {"our-opt": "#!/bin/sh\n"})
    (tmp_path / "our-opt").chmod(0o700)
    assert cli("run", "p.mlir", "s.mlir", "--mlir-opt=./our-opt", "-o", "our-opt")[0] == 2


def test_llvm_ir_replaces_no_source(cli):
    assert cli("compile", "p.mlir", "--emit=ll", "-o", "s.mlir", files=FILES)[0] == 2


@pytest.mark.parametrize(
    "command",
    [
        "tune -o no/best.mlir",
        "tune --pin no/best.mlir",
        "tune -o folder",
        "tune --report p.mlir/report",
        "sweep -o folder",
        "sweep -o p.mlir/report",
    ],
)
def test_an_output_that_cannot_be_written_is_found_before_long_work(cli, command):
    code, _, errors = cli(*command.split(), "p.mlir", files={"p.mlir": "unread", "folder/a": ""})
    assert (code, command.split()[-1] in errors) == (7, True)


def test_a_path_that_leads_nowhere_replaces_nothing(cli):
    cli("--help", files=FILES)
    Path("loop").symlink_to("loop")
    for path in ("loop", "new/../a.mlir", "b.mlir/../a.mlir"):
        assert cli("run", "p.mlir", "s.mlir", "-o", path)[0] == 7
    assert Path("loop").is_symlink() and Path("a.mlir").read_text() == TEST


def test_a_sweep_that_loses_a_process_says_so(cli, monkeypatch):
    monkeypatch.setattr("transformd.service.cli.processes._follow_the_command", lambda: os._exit(1))
    code, _, errors = cli("sweep", EXAMPLES / "knobs.mlir")
    assert (code, "was killed" in errors) == (7, True)


@pytest.mark.parametrize("command", ["--help", "target", "run p.mlir s.mlir", "opt p.mlir"])
def test_a_closed_pipe_is_told_once_with_the_usual_code(cli, command):
    cli("--help", files=FILES)
    reader, writer = os.pipe()
    os.close(reader)
    options = {"stdout": writer, "env": os.environ | {"PYTHONUNBUFFERED": ""}}
    done = subprocess.run([*TRANSFORMD, *command.split()], stderr=subprocess.PIPE, **options)
    both = subprocess.run([*TRANSFORMD, *command.split()], stderr=writer, **options)
    os.close(writer)
    assert done.returncode == both.returncode == (1 if command.startswith("opt") else 7)
    assert done.stderr.count(b"Broken pipe") == 1 and b"Exception" not in done.stderr


def test_a_command_needs_no_stream_that_it_does_not_write_its_result_to(cli):
    cli("--help", files=FILES)
    closed = ["sh", "-c", 'exec "$@" >&- 2>&-', "sh", *TRANSFORMD]
    assert subprocess.run([*closed, "run", "p.mlir", "s.mlir", "-o", "out"]).returncode == 0
    assert "scf.for" in Path("out").read_text()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_write_leaves_no_draft(cli, number):
    plugin = f"""import os, signal
signal.signal({number:d}, signal.SIG_DFL)
os.fsync = lambda _: signal.raise_signal({number:d})"""
    cli("--help", files=FILES | {"ends.py": plugin})
    before = contents()
    command = [*TRANSFORMD, "opt", "p.mlir", "-o", "p.mlir", "--load=ends.py"]
    done = subprocess.run(command, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert (done.returncode, contents()) == (-number, before)


def test_the_other_tool_runs_under_a_lower_limit_on_files(cli, llvm_tool):
    cli("--help", files=FILES)
    limited = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", *TRANSFORMD, "opt", "p.mlir"]
    flags = "--engine=mlir-opt", f"--mlir-opt={llvm_tool('mlir-opt')}"
    assert b"linalg.matmul" in subprocess.run([*limited, *flags], capture_output=True).stdout
