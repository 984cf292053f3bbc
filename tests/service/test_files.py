"""No command loses a file: not by writing over it, not by failing half way."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

from servers import PAYLOAD, SCRIPT, TRANSFORMD, wait_until

TEST = "// RUN: mlir-opt %s\n"
FILES = {
    "p.mlir": PAYLOAD,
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


@pytest.mark.parametrize("name", ["", "new/"])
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
    for payload in ("func.func @f() { return }", f"func.func @f() {{ return }}\n{whole}", "notes"):
        code, _, errors = cli(*command.split(), "a", "b", files={"a": payload, "b": whole})
        assert (code, "not just a script" in errors) == (2, True)
        assert (tmp_path / "a").read_text() == payload
    assert cli("run", "--pin", "a", "b", files={"a": whole})[0] == 0


def test_no_output_replaces_the_other_tool(cli, tmp_path):
    cli("--help", files=FILES | {"our-opt": "#!/bin/sh\n"})
    (tmp_path / "our-opt").chmod(0o700)
    assert cli("run", "p.mlir", "s.mlir", "--mlir-opt=./our-opt", "-o", "our-opt")[0] == 2


def test_llvm_ir_replaces_no_source(cli):
    assert cli("compile", "p.mlir", "--emit=ll", "-o", "s.mlir", files=FILES)[0] == 2


@pytest.mark.parametrize("flag", ["-o", "--pin"])
def test_tune_misses_a_folder_before_it_searches(cli, flag):
    code, _, errors = cli("tune", "p.mlir", flag, "no/best.mlir", files={"p.mlir": "unread"})
    assert (code, "no/best.mlir" in errors) == (7, True)
