"""`opt --server` has a short way, which must give what a local run gives."""

import io
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT
from transformd.service.cli import remote_opt

FILES = {
    "p.mlir": PAYLOAD,
    "s.mlir": SCRIPT,
    "caf\xe9.mlir": '\ufeffmodule attributes {x.a = "\udce9\xe9"} {}\r\n',
    "split.mlir": "// expected-error @below {{no}}\nmodule {}\n// -----\n} // \xe9\n",
}
LIBRARY = "--transform-preload-library=transform-library-paths=s.mlir"


@pytest.mark.parametrize(
    ("arguments", "is_short"),
    [
        (f"p.mlir {LIBRARY} -transform-interpreter -cse", True),
        ("--check off caf\xe9.mlir -mlir-print-debuginfo -o out", True),
        ("p.mlir -o=p.mlir", True),
        (f"p.mlir {LIBRARY} -o s.mlir", True),
        ("split.mlir -split-input-file -verify-diagnostics -o out", True),
        ("split.mlir", True),
        ("-canonicalize", True),
        ("missing.mlir", False),
        ("p.mlir s.mlir", False),
        ("--help", False),
    ],
)
def test_it_does_what_a_local_run_does(cli, server, monkeypatch, arguments, is_short):
    def outcome(*more):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PAYLOAD.encode())))
        found = cli("opt", *arguments.split(), *more, files=FILES | {"out": "old"})
        return found, {path: path.read_bytes() for path in Path().iterdir()}

    expected = outcome()
    if is_short:
        monkeypatch.delattr("transformd.service.cli.opt.main")
    assert outcome(f"--server={server.base_url}") == expected


def test_it_loads_next_to_nothing(server):
    program = (
        "import sys; from transformd.service.cli import script; assert script() == 0; "
        "print(*sys.modules, file=sys.stderr)"
    )
    arguments = ["opt", EXAMPLES / "matmul.mlir", f"--server={server.base_url}"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert b"linalg.matmul" in done.stdout
    heavy = {b"pydantic", b"httpx", b"rich", b"transformd.ir", b"dataclasses", b"socket"}
    assert not heavy & {*done.stderr.split()}


@pytest.fixture
def stand_in():
    """A server that asks for the files in `needs`, and is then busy."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            listener.received |= fields.get("files", {})
            body = json.dumps({"needs": listener.needs}).encode()
            self.send_response(503 if "files" in fields else 200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.received, listener.flag = {}, f"--server=127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.handle_request, daemon=True).start()
        yield listener


def test_a_server_gets_no_file_that_was_not_named(cli, stand_in):
    cli("--help", files=FILES)
    stand_in.needs = ["p.mlir", "s.mlir"]
    assert remote_opt.attempt(["p.mlir", stand_in.flag]) is None
    assert stand_in.received == {}


def test_standard_input_is_still_there_for_the_long_way(stand_in, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"module {}")))
    stand_in.needs = ["-"]
    assert remote_opt.attempt([stand_in.flag]) is None
    assert (stand_in.received, sys.stdin.read()) == ({"-": "module {}"}, "module {}")
