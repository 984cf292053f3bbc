"""Real servers on real sockets, for tests."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

TRANSFORMD = [sys.executable, "-m", "transformd.service"]
EXAMPLES = Path(__file__).parents[1] / "examples"
PAYLOAD = (EXAMPLES / "matmul.mlir").read_text()
SCRIPT = (EXAMPLES / "tile-by-query.mlir").read_text()
JOB = {"payload": PAYLOAD, "script": SCRIPT}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition):
    """Gives the first true value. Use that, since asking again may find something else."""
    for _ in range(2400):
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(0.025)
    raise AssertionError("the condition never held")


def metric(server, name):
    rows = dict(line.rsplit(" ", 1) for line in server.get("/metrics").text.splitlines())
    return float(rows.get(f"transformd_{name}", 0))


@contextmanager
def unanswered(server, body, route="transform"):
    """A request that runs until the block ends, when its client leaves."""
    text = json.dumps(body)
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(text)}\r\n\r\n"
    with socket.create_connection((server.base_url.host, server.base_url.port)) as client:
        client.sendall((head + text).encode())
        yield


@contextmanager
def running_server(*flags, log=subprocess.DEVNULL, **variables):
    """Yields an httpx client, with the server's `process` as an attribute."""
    port = free_port()
    command = [*TRANSFORMD, "serve", "--port", str(port), *flags]
    with (
        subprocess.Popen(command, stderr=log, env=os.environ | variables) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        try:
            wait_until(lambda: process.poll() is not None or client.get("/healthz").is_success)
            assert process.poll() is None, "the server did not start"
            client.process = process
            yield client
        finally:
            process.terminate()
