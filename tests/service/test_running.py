"""The service under strain: whatever befalls one request, the others are answered."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

from servers import JOB, PAYLOAD, SCRIPT, TRANSFORMD, metric, running_server, unanswered, wait_until

# Minutes of work from a short text: every step walks every op.
SLOW = {
    "payload": '"some.op"() : () -> ()\n' * 20_000,
    "script": SCRIPT.replace(
        "transform.yield",
        'transform.structured.match ops{["some.op"]} in %root : (!op) -> !op\n'
        "transform.get_parent_op %root {allow_empty_results} : (!op) -> !op\n"
        * 20_000
        + "transform.yield",
    ),
}
HANGS_IN_CSE = """#!/bin/bash
[[ $* == *--cse* ]] && exec sleep 100
echo 'module {}' > "${@: -1}"
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="module")
def shared(log):
    flags = ["--workers", "2", "--queue", "1", "--memory-mib", "512", "--body-mib", "16"]
    program = log.with_name("mlir-opt")
    program.write_text(HANGS_IN_CSE)
    program.chmod(0o700)
    flags += ["--buffer-mib", "12", "--mlir-opt", str(program)]
    with log.open("w") as stream, running_server(*flags, log=stream) as client:
        yield client


@pytest.fixture
def small(shared):
    """At rest: an earlier test's workers may still be dying, or their successors starting."""
    wait_until(lambda: metric(shared, "jobs_running") == 0)
    wait_until(lambda: [*map(status, workers(shared))] == [psutil.STATUS_SLEEPING] * 2)
    return shared


def post(server, job=JOB, **options):
    return server.post("/v1/transform", json=job, **options)


def workers(server):
    helpers = psutil.Process(server.process.pid).children()
    return [each for helper in helpers for each in helper.children() if not is_tool(each)]


def is_tool(process):
    """The fork helper adopts the tools of a worker that was killed."""
    with suppress(psutil.NoSuchProcess):
        return process.name() != psutil.Process(process.ppid()).name()
    return True


def status(process):
    with suppress(psutil.NoSuchProcess):
        return process.status()
    return psutil.STATUS_DEAD


def has_ended(process):
    return status(process) in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)


def seconds_used(server):
    return {worker: worker.cpu_times().user for worker in workers(server)}


def busy(before):
    return [worker for worker, used in before.items() if worker.cpu_times().user > used + 0.3]


def assert_answers(server):
    for _ in range(10):
        assert "scf.for" in post(server).json()["ir"]


def message(response):
    return response.json()["status"], response.json()["diagnostics"][0]["message"]


def test_an_overrun_is_cut_short(small):
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(post, small, SLOW | {"timeout_ms": 500})
        assert_answers(small)
    assert message(slow.result()) == ("limit", "exceeded the time limit of 500 ms")
    assert_answers(small)


def test_an_mlir_opt_that_overruns_ends_with_its_worker(small):
    def hanging():
        found = psutil.Process(small.process.pid).children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            return [each for each in found if each.name() == "sleep"]

    job = {"payload": "", "engine": "mlir-opt", "passes": ["cse"], "timeout_ms": 3000}
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(post, small, job)
        (program,) = wait_until(hanging)
        assert_answers(small)
    assert message(slow.result()) == ("limit", "exceeded the time limit of 3000 ms")
    wait_until(lambda: has_ended(program))


def test_a_job_that_needs_too_much_memory_is_refused(small):
    hungry = {
        "payload": '"a.b"() {x = [' + "10," * 5_000_000 + "1]} : () -> ()",
        "entry_point": None,
    }
    assert message(post(small, hungry)) == ("limit", "exceeded the limit of 512 MiB of memory")
    assert_answers(small)


def test_a_killed_worker_fails_only_its_own_job(small):
    with ThreadPoolExecutor() as threads:
        before = seconds_used(small)
        slow = threads.submit(post, small, SLOW)
        wait_until(lambda: busy(before))[0].kill()
        assert_answers(small)
    assert message(slow.result()) == ("failed", "the worker died while it ran this job")


def test_an_idle_worker_that_dies_is_replaced(small):
    for worker in workers(small):
        worker.kill()
        wait_until(lambda dying=worker: has_ended(dying))  # or it may yet be handed a job
    assert_answers(small)
    wait_until(lambda: len(workers(small)) == 2)


def test_a_full_queue_says_when_to_retry(small):
    before = seconds_used(small)
    with ThreadPoolExecutor() as threads, unanswered(small, SLOW), unanswered(small, SLOW):
        wait_until(lambda: len(busy(before)) == 2)
        queued = threads.submit(post, small)
        wait_until(lambda: metric(small, "jobs_waiting") == 1)
        refused = post(small)
        assert small.get("/readyz").status_code == 200
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert queued.result().status_code == 200


@pytest.mark.parametrize(
    ("route", "body"), [("transform", SLOW), ("batch", {"jobs": [SLOW] * 3}), ("sweep", SLOW)]
)
def test_work_stops_when_its_client_has_gone(small, route, body):
    before, timeouts = seconds_used(small), metric(small, 'jobs_aborted_total{reason="timeout"}')
    with unanswered(small, body, route):
        at_work = wait_until(lambda: busy(before))
    wait_until(lambda: all(map(has_ended, at_work)) and metric(small, "jobs_running") == 0)
    assert metric(small, 'jobs_aborted_total{reason="timeout"}') == timeouts


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_past_the_limit_is_refused(small, is_chunked):
    chunks = [b" " * (1 << 20)] * 17
    response = small.post("/v1/transform", content=iter(chunks) if is_chunked else b"".join(chunks))
    assert response.status_code == 413
    assert message(response) == ("limit", "exceeded the limit of 16 MiB of request body")


def test_bodies_that_fill_the_buffer_make_the_next_one_wait(small):
    def code():
        return post(small, JOB | {"payload": PAYLOAD + " " * (2 << 20)}).status_code

    with socket.create_connection((small.base_url.host, small.base_url.port)) as stalled:
        head = (
            f"POST /v1/transform HTTP/1.1\r\nHost: localhost\r\nContent-Length: {16 << 20}\r\n\r\n"
        )
        stalled.sendall(head.encode() + b" " * (11 << 20))
        wait_until(lambda: metric(small, "body_bytes") == 11 << 20)
        assert code() == 503
        assert_answers(small)
    wait_until(lambda: metric(small, "body_bytes") == 0)
    assert code() == 200


def test_logs_are_json_with_request_ids_and_no_ir(small, log):
    secret = {"payload": PAYLOAD.replace("@matmul", "@trade_secret") + "}"}
    assert (
        post(small, secret, headers={"X-Request-ID": "build-7"}).headers["X-Request-ID"]
        == "build-7"
    )
    wait_until(lambda: "build-7" in log.read_text())
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    assert [each["code"] for each in entries if each.get("request_id") == "build-7"] == [422]
    assert "trade_secret" not in log.read_text()
    assert "names no version of LLVM" in entries[0]["message"]


def test_cors_is_off_by_default(small):
    response = post(small, headers={"Origin": "https://elsewhere.example"})
    assert "access-control-allow-origin" not in response.headers


def test_a_token_guards_the_api_and_sigterm_drains():
    bearer = {"Authorization": "Bearer sesame"}
    with running_server(TRANSFORMD_TOKEN="sesame") as server, ThreadPoolExecutor() as threads:
        assert post(server).status_code == 401
        assert post(server, headers={"Authorization": "Bearer sesam"}).status_code == 401
        elsewhere = {"Host": "any.example", "Origin": "https://other.example"}
        assert post(server, headers=bearer | elsewhere).status_code == 200
        slow = threads.submit(post, server, SLOW | {"timeout_ms": 4000}, headers=bearer)
        wait_until(lambda: metric(server, "jobs_running") == 1)
        left = workers(server)
        server.process.terminate()
        assert message(slow.result()) == ("limit", "exceeded the time limit of 4000 ms")
        server.process.wait()
        wait_until(lambda: all(map(has_ended, left)))


def test_workers_are_governed_whatever_befalls_the_fork_helper_or_the_server(tmp_path):
    (folder := tmp_path / ("t" * 120)).mkdir()
    with (
        running_server("--workers", "1", TMPDIR=str(folder)) as server,
        ThreadPoolExecutor() as threads,
    ):
        main = psutil.Process(server.process.pid)

        (overrunning,) = workers(server)
        main.children()[0].kill()
        assert message(post(server, SLOW | {"timeout_ms": 1500}))[0] == "limit"
        wait_until(lambda: has_ended(overrunning))
        assert_answers(server)

        (stopped,), (idle,) = main.children(), workers(server)
        stopped.suspend()
        idle.kill()
        wait_until(lambda: server.get("/readyz").status_code == 503)
        assert_answers(server)
        assert (server.get("/readyz").status_code, has_ended(stopped)) == (200, True)

        before = seconds_used(server)
        threads.submit(post, server, SLOW)
        wait_until(lambda: busy(before))
        for each in (*main.children(), main):
            each.kill()
        wait_until(lambda: all(map(has_ended, before)))


def test_batches_take_no_more_than_the_queue_holds(small):
    with ExitStack() as stack:

        def begin(jobs):
            return stack.enter_context(small.stream("POST", "/v1/batch", json={"jobs": jobs}))

        before = seconds_used(small)
        assert begin([SLOW] * 3).is_success
        wait_until(lambda: len(busy(before)) == 2)
        assert [begin([JOB] * 9).status_code for _ in range(2)] == [200, 503]
        assert metric(small, "jobs_waiting") <= 1
    wait_until(lambda: metric(small, "jobs_running") == 0)
    assert_answers(small)


def test_an_open_address_needs_a_token_or_consent():
    done = subprocess.run(
        [*TRANSFORMD, "serve", "--host", "0.0.0.0"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "TRANSFORMD_TOKEN" in done.stderr


def test_a_program_that_is_not_mlir_opt_stops_the_start(cli, monkeypatch):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: None)
    code, _, err = cli("serve", "--mlir-opt", "false")
    assert (code, "does not work as mlir-opt 22 does" in err) == (2, True)
