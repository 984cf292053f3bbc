"""What a pipeline relies on: no 5xx, the same bytes every time, and a replica that may die."""

import gc
import json
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from servers import JOB, free_port, running_server, wait_until
from transformd.ir.core import AffineMap
from transformd.service import jobs
from transformd.service.schemas import TransformRequest
from transformd.service.workers import process as worker
from varied_requests import varied_request

NGINX_CONF = Path(__file__).parents[2] / "deploy" / "nginx.conf"


def test_schemathesis_finds_no_server_error(server, tmp_path):
    """It leaves out the coverage phase, which goes to each bound, at minutes of work."""
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.base_url}/openapi.json"]
    checks = "--checks=not_a_server_error,status_code_conformance,response_schema_conformance"
    flags = [checks, "--seed=1", "--max-examples=15", "--phases=examples,fuzzing"]
    done = subprocess.run([*command, *flags], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'reason="bug"' not in server.get("/metrics").text


def test_a_request_gives_the_same_bytes_whatever_ran_before(server):
    def answers(client, numbers):
        return {n: client.post("/v1/transform", json=varied_request(n)).content for n in numbers}

    numbers = list(range(90))
    with running_server("--workers", "1", PYTHONHASHSEED="1") as fresh:
        expected = answers(fresh, numbers)
    for seed in range(2):
        random.Random(seed).shuffle(numbers)
        assert answers(server, numbers) == expected


@contextmanager
def nginx(program, folder, replicas):
    """With the deployed configuration, apart from its addresses and folder."""
    port, text = free_port(), NGINX_CONF.read_text()
    upstream = next(line for line in text.splitlines() if "transformd:8000" in line)
    servers = [
        upstream.replace("transformd:8000", each.base_url.netloc.decode()) for each in replicas
    ]
    text = text.replace(upstream, "\n".join(servers)).replace("/tmp/", f"{folder}/")
    (folder / "nginx.conf").write_text(text.replace("8080", f"127.0.0.1:{port}"))
    alone = "daemon off; master_process off;"
    with (
        subprocess.Popen(
            [program, "-e", "stderr", "-c", folder / "nginx.conf", "-g", alone]
        ) as run,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        try:
            wait_until(lambda: client.get("/healthz").is_success)
            yield client
        finally:
            run.terminate()


def test_killing_a_replica_under_load_loses_no_request(server, system_tool, tmp_path):
    program, expected = system_tool("nginx"), server.post("/v1/transform", json=JOB).content
    with (
        running_server("--workers", "1") as doomed,
        nginx(program, tmp_path, [server, doomed]) as front,
        ThreadPoolExecutor(8) as threads,
    ):
        answers, enough = [], float("inf")

        def load():
            while len(answers) < enough:
                answers.append(front.post("/v1/transform", json=JOB))

        def is_at_work():
            metrics = doomed.get("/metrics").text
            return 'jobs_total{status="ok"}' in metrics and "jobs_running 1.0" in metrics

        loads = [threads.submit(load) for _ in range(8)]
        try:
            wait_until(is_at_work)
            replica = psutil.Process(doomed.process.pid)
            for process in [replica, *replica.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):  # they end with the server
                    process.kill()
        finally:
            enough = len(answers) + 60
        for each in loads:
            each.result()
        assert {(each.status_code, each.content) for each in answers} == {(200, expected)}
        assert front.get("/metrics").status_code == 404


def test_a_small_answer_arrives_whole_or_not_at_all(server):
    with socket.create_connection((server.base_url.host, server.base_url.port), 60) as link:
        for _ in range(200):
            link.sendall(b"GET /v1/version HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert link.recv(1 << 16).rstrip().endswith(b"}")


def test_nginx_keeps_hundreds_of_requests_open(server, system_tool, tmp_path):
    body = json.dumps({"payload": "", "entry_point": None})
    head = f"POST /v1/transform HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    with nginx(system_tool("nginx"), tmp_path, [server]) as front, ExitStack() as stack:
        address = front.base_url.host, front.base_url.port
        links = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(600)]
        for link in links:
            link.sendall(head.encode())
        for link in links:
            link.sendall(body.encode())
        assert {link.recv(12) for link in links} <= {b"HTTP/1.1 200", b"HTTP/1.1 503"}


def test_a_worker_lets_go_of_what_its_caches_have_gathered(monkeypatch):
    monkeypatch.setattr("signal.setitimer", lambda *_: None)
    monkeypatch.setattr(worker, "_OBJECTS_BEFORE_TIDYING", -1)
    monkeypatch.setattr(worker, "_blocks_without_caches", 0)
    monkeypatch.setattr(worker, "_BLOCKS_THAT_CACHES_MAY_KEEP", 0)
    payload = varied_request(1)["payload"].replace("d * 1 ", "d * 86420 ")
    request = TransformRequest(**varied_request(1) | {"payload": payload})

    def is_kept():
        return any(
            isinstance(each, AffineMap) and "86420" in each.text for each in gc.get_objects()
        )

    assert jobs.transform(request, None).status == "ok"
    assert is_kept()
    worker.run(int, [])
    assert not is_kept()
