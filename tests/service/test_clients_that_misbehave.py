"""What one client sends, or fails to read, costs no other client anything."""

import asyncio
import gzip
import json
import socket
import subprocess
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import psutil
import pytest
from starlette.requests import Request

from servers import JOB, PAYLOAD, metric, running_server, wait_until
from transformd.service import decoding
from transformd.service.http.capacity import Share
from transformd.service.http.dispatch import Dispatcher
from transformd.service.schemas import TransformRequest
from transformd.service.settings import Settings

PAGE = "https://tools.example"
# A 12 MB answer, which is more than the kernel holds for a socket.
LONG = {"payload": f'"a.b"() {{x = "{"x" * 12_000_000}"}} : () -> ()', "entry_point": None}


@pytest.fixture(scope="module")
def guarded():
    flags = ["--workers", "1", "--body-mib", "16", "--buffer-mib", "40", "--stall-ms", "3000"]
    with running_server(*flags, "--cors-origins", f"{PAGE}/", "--allowed-hosts", "Box") as client:
        yield client


def post(server, **options):
    return server.post("/v1/transform", **options)


def connect(server):
    return socket.create_connection((server.base_url.host, server.base_url.port), timeout=60)


def head(length, *headers, route="transform"):
    lines = [f"POST /v1/{route} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def answer_on(link):
    response = HTTPResponse(link)
    response.begin()
    return response.status, json.loads(response.read())


MANY = [1] * 20_000


@pytest.mark.parametrize(
    ("route", "fields", "place"),
    [
        ("transform", {"passes": [1] * 1_000_000}, "passes"),
        ("transform", {"shapes": {"f": [MANY]}}, "shapes.f.0"),
        ("transform", {"target": {"a": {"b": MANY}}}, "target.a.b"),
        ("transform", {"target": {"a": [[1] * 5000] * 30}}, "body"),
        ("transform", dict.fromkeys(map(str, range(20_000)), 1), "body"),
        ("sweep", {"knobs": {"m": MANY}}, "knobs.m"),
        ("test", {"run": MANY}, "run"),
    ],
)
def test_every_list_and_map_is_bounded(server, route, fields, place):
    response = server.post(f"/v1/{route}", json={"payload": "", **fields})
    assert response.status_code == 400
    assert response.json()["detail"].startswith(f"{place}: ")
    assert len(response.text) < 100


def test_a_large_body_is_not_parsed_by_the_server_itself(guarded):
    process = psutil.Process(guarded.process.pid)
    before = process.cpu_times().user
    body = b'{"payload": "", "passes": [' + b"[]," * 5_000_000 + b"1]}"
    response = post(guarded, content=body)
    assert (response.status_code, "more than 2,000,000 values" in response.text) == (400, True)
    assert process.cpu_times().user - before < 1


def test_a_refused_body_is_let_go(guarded):
    process, body = psutil.Process(guarded.process.pid), b'{"x": "' + b"x" * (15 << 20) + b'"}'
    sizes = []
    for _ in range(10):
        assert post(guarded, content=body).status_code == 400
        sizes.append(process.memory_info().rss)
    assert sizes[-1] - sizes[0] < 5 * len(body)


def test_a_body_counts_for_the_memory_that_it_takes():
    text = "x" * 100_000
    narrow, wide = (
        decoding.decode_and_weigh(json.dumps({"payload": each}).encode(), TransformRequest, "")[1]
        for each in (text, text + "\U0001f600")
    )
    assert (narrow // len(text), wide // len(text)) == (1, 5)


def test_a_job_of_a_batch_is_bounded_on_its_own_line(server):
    lines = server.post("/v1/batch", json={"jobs": [JOB | {"passes": MANY * 2}, JOB]}).text
    answers = {each["index"]: each["status"] for each in map(json.loads, lines.splitlines())}
    assert answers == {0: "invalid", 1: "ok"}


def test_a_form_is_bounded_and_must_be_whole(server):
    crowded = post(server, files=[("passes", (None, "cse"))] * 10_001)
    assert (crowded.status_code, "10,000 parts" in crowded.text) == (400, True)
    whole = server.build_request("POST", "/", files={"payload": PAYLOAD, "script": JOB["script"]})
    kind = {"Content-Type": whole.headers["Content-Type"]}
    assert "last boundary" in post(server, content=whole.read()[:-60], headers=kind).text


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": PAGE, "Sec-Fetch-Site": "cross-site"}, 200),
        ({"Host": "box:80", "Origin": "http://box:80"}, 200),
        ({"Host": "[::1]:8000", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_a_server_without_a_token_serves_only_its_own_site(guarded, headers, code):
    assert post(guarded, json=JOB, headers=headers).status_code == code


def test_a_link_from_another_site_still_opens_the_playground(server):
    assert server.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    assert server.get("/metrics", headers={"Host": "rebound.example"}).status_code == 403


def test_an_allowed_page_may_send_every_documented_header(guarded):
    asked = {
        "Origin": PAGE,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "prefer,x-request-id,content-encoding,content-type",
    }
    assert guarded.options("/v1/transform", headers=asked).status_code == 200


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        ("text/plain;q=0.1, application/json", "application/json"),
        ("application/json;q=0.5, TEXT/PLAIN", "text/plain"),
        ("text/plain;q=0", "application/json"),
        ("text/plain, */*", "text/plain"),
        ("text/*", "text/plain"),
        ("application/json, text/plain, */*", "application/json"),
        ("*/*", "application/json"),
    ],
)
def test_accept_is_weighed(server, accept, kind):
    response = post(server, json=JOB, headers={"Accept": accept})
    assert response.headers["Content-Type"].startswith(kind)


def test_a_gzip_body_is_read_within_the_same_limits(guarded):
    def zipped(body, encoding="gzip"):
        return post(guarded, content=body, headers={"Content-Encoding": encoding})

    text = json.dumps(JOB | {"payload": PAYLOAD + " " * (3 << 20)}).encode()
    expected = post(guarded, json=JOB).content
    assert zipped(gzip.compress(text)).content == expected
    assert zipped(gzip.compress(text[:9]) + gzip.compress(text[9:])).content == expected
    assert zipped(gzip.compress(b" " * (17 << 20), 1)).status_code == 413
    assert "cut short" in zipped(gzip.compress(text)[:-4]).json()["detail"]
    assert "not gzip" in zipped(text).json()["detail"]
    assert zipped(text, "br").status_code == 415


def test_an_offer_to_upgrade_is_declined_and_the_job_runs(server, system_tool):
    body = json.dumps(JOB).encode()
    offer = "Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk"
    with connect(server) as link:
        for _ in range(2):
            link.sendall(head(len(body), *offer) + body)
            assert answer_on(link)[0] == 200
    curl = [system_tool("curl"), "-s", "--noproxy", "*", "--http2", "-d@-"]
    chunked = ["-H", "Transfer-Encoding: chunked", f"{server.base_url}/v1/transform"]
    assert b"scf.for" in subprocess.run(curl + chunked, input=body, capture_output=True).stdout


def test_a_client_that_asks_first_is_told_to_go_on(server):
    body = json.dumps(JOB).encode()
    with connect(server) as link:
        link.sendall(head(len(body), "Expect: 100-continue"))
        assert link.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        link.sendall(body)
        assert answer_on(link)[0] == 200


def test_endless_headers_are_refused(server):
    with connect(server) as link:
        link.sendall(b"GET / HTTP/1.1\r\nX: ".ljust((64 << 10) + 1, b"x"))
        assert answer_on(link)[0] == 431


def test_a_stalled_client_is_dropped_and_a_slow_one_is_not(guarded):
    body = json.dumps(JOB).encode()
    with ExitStack() as stack:
        silent, in_head, in_body, slow = (stack.enter_context(connect(guarded)) for _ in range(4))
        in_head.sendall(head(9)[:30])
        in_body.sendall(head(9) + b"{")
        slow.sendall(head(len(body) + 20))
        for _ in range(20):
            slow.sendall(b" ")
            time.sleep(0.2)
        slow.sendall(body)
        assert [answer_on(each)[0] for each in (in_head, in_body, slow)] == [408, 408, 200]
        assert silent.recv(1) == b""
    assert metric(guarded, "body_bytes") == 0


def test_an_unread_answer_counts_against_the_buffer_until_its_client_is_dropped(guarded):
    body = json.dumps(LONG).encode()
    with connect(guarded) as deaf:
        deaf.sendall(head(len(body)) + body)
        wait_until(lambda: metric(guarded, "answer_bytes") > 12e6)
        assert post(guarded, json=JOB).status_code == 200
        wait_until(lambda: metric(guarded, "answer_bytes") == 0)
    assert len(post(guarded, json=LONG).json()["ir"]) > 12e6


def test_answers_that_nobody_reads_never_pile_up_past_the_buffer():
    body = json.dumps(LONG).encode()
    with running_server("--workers", "1", "--buffer-mib", "40") as server:
        with connect(server) as deaf:
            deaf.sendall(head(len(body)) + body)
            wait_until(lambda: metric(server, "answer_bytes") > 12e6)
            assert post(server, json=LONG).status_code == 503
            assert post(server, json=JOB).status_code == 200
        wait_until(lambda: metric(server, "answer_bytes") == 0)


def test_a_trickling_upload_does_not_hold_up_sigterm():
    with running_server("--workers", "1", "--stall-ms", "3000") as server, connect(server) as link:
        link.sendall(head(1 << 20) + b"{")
        wait_until(lambda: metric(server, "body_bytes") == 1)
        server.process.terminate()
        with pytest.raises(ConnectionError):
            wait_until(lambda: link.sendall(b" "))
        server.process.wait(60)


def test_a_client_that_leaves_as_its_work_ends_cancels_nothing_later():
    async def scenario():
        dispatcher, moment = Dispatcher(Settings()), asyncio.Event()

        async def receive():
            await moment.wait()
            return {"type": "http.disconnect"}

        async def work():
            await asyncio.sleep(0)  # so the watcher waits first, and wakes first
            asyncio.get_running_loop().call_soon(moment.set)
            await moment.wait()

        request = Request({"type": "http", "share": Share(dispatcher.capacity)}, receive)
        await dispatcher.run(request, work)
        await asyncio.sleep(0)
        return asyncio.current_task().cancelling()

    assert asyncio.run(scenario()) == 0
