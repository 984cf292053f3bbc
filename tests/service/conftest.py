import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

TRANSFORMD = [sys.executable, "-m", "transformd.service"]


@contextmanager
def running_server(*flags):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*TRANSFORMD, "serve", "--port", str(port), *flags]) as process:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                while process.poll() is None:
                    with suppress(httpx.TransportError):
                        client.get("/healthz")
                        break
                    time.sleep(0.05)
                yield client
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server():
    """A client of a real server on a real socket."""
    with running_server() as client:
        yield client
