"""The typed client: against a real server, and against a stand-in for a busy or broken one."""

import asyncio
import os
import socket

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from servers import JOB, PAYLOAD, free_port
from transformd.service import escapes
from transformd.service.client import AsyncClient, Client, NotStarted, ServiceError
from transformd.service.lit.schemas import LitRequest
from transformd.service.schemas import CheckRequest, TransformRequest, TransformResponse
from transformd.service.sweeps import SweepRequest

STREAMS = ("batch", "sweep")
GOOD, BAD = TransformRequest(**JOB), TransformRequest(payload="not IR")
SEPARATED = TransformRequest(payload='"x.y"() {a = #x.z<"\u2028">} : () -> ()', entry_point=None)
ANSWER = TransformResponse.refusal("failed", "no").model_dump()


def call_sync(url, method, *arguments, **options):
    with Client(url, **options) as client:
        found = getattr(client, method)(*arguments)
        return list(found) if method in STREAMS else found


def call_async(url, method, *arguments, **options):
    async def run():
        async with AsyncClient(url, **options) as client:
            found = getattr(client, method)(*arguments)
            return [each async for each in found] if method in STREAMS else await found

    return asyncio.run(run())


@pytest.fixture(params=[call_sync, call_async])
def call(request):
    return request.param


def test_each_route(call, server):
    url = str(server.base_url)
    assert "scf.for" in call(url, "transform", GOOD).ir
    assert call(url, "transform", BAD).status == "invalid"
    assert call(url, "check", CheckRequest(before=PAYLOAD, after=PAYLOAD)).check.verdict == "same"
    assert call(url, "test", LitRequest(text="// RUN: mlir-opt %s")).status == "ok"
    assert call(url, "version").mlir == 22
    answers = call(url, "batch", [GOOD, BAD, SEPARATED])
    assert {each.index: each.status for each in answers} == {0: "ok", 1: "invalid", 2: "ok"}


def test_a_sweep_gives_its_points_or_says_why_it_has_none(call, server):
    url = str(server.base_url)
    points = call(url, "sweep", SweepRequest(**JOB, check="off", targets={"a": {}, "b": {}}))
    assert {point.target: point.status for point in points} == {"a": "ok", "b": "ok"}
    with pytest.raises(NotStarted) as error:
        call(url, "sweep", SweepRequest(payload="not IR"))
    assert (error.value.code, error.value.response.status) == (422, "invalid")


def replying(*responses):
    seen = []

    def reply(request):
        seen.append(request)
        model = responses[len(seen) - 1]  # a client binds a response to itself, so each gets a copy
        return httpx.Response(model.status_code, headers=model.headers, content=model.content)

    return seen, httpx.MockTransport(reply)


def busy(seconds):
    return httpx.Response(503, headers={"Retry-After": seconds}, json={"detail": "busy"})


def test_a_busy_server_gets_the_same_request_again(call, monkeypatch):
    monkeypatch.setenv("TRANSFORMD_TOKEN", "secret\n")
    seen, transport = replying(busy("0"), busy("0"), httpx.Response(422, json=ANSWER))
    assert call("mock.invalid", "transform", GOOD, transport=transport).status == "failed"
    assert [(each.content, each.headers["authorization"]) for each in seen] == 3 * [
        (seen[0].content, "Bearer secret")
    ]


def test_it_waits_as_long_as_it_is_told_and_no_longer_than_its_patience(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    _, transport = replying(busy("7"), busy("500"))
    with pytest.raises(ServiceError) as error:
        call_sync("mock.invalid", "batch", [GOOD], transport=transport)
    assert (error.value.code, len(waits), 7 <= waits[0] < 11) == (503, 1, True)


@pytest.mark.parametrize(
    ("method", "code", "text", "message"),
    [
        ("transform", 401, "{}", "set TRANSFORMD_TOKEN"),
        ("transform", 200, "<html>", "answered 200: <html>"),
        ("batch", 200, "", "1 jobs unanswered"),
        ("sweep", 200, "", "all jobs unanswered"),
    ],
)
def test_what_is_not_an_answer_raises(call, method, code, text, message):
    request = [GOOD] if method == "batch" else GOOD
    response = httpx.Response(code, text=text)
    with pytest.raises(ServiceError, match=message):
        call("mock.invalid", method, request, transport=replying(response)[1])


def test_a_server_that_is_down_raises(call):
    with pytest.raises(ServiceError, match="no answer from"):
        call(f"127.0.0.1:{free_port()}", "version", patience=0.3)


def failing(*errors):
    left = [*errors]

    def reply(_):
        if left:
            raise left.pop(0)
        return httpx.Response(422, json=ANSWER)

    return httpx.MockTransport(reply)


def test_a_server_that_restarts_is_waited_for(call):
    transport = failing(httpx.ReadError("reset"), httpx.ConnectError("refused"))
    assert call("mock.invalid", "transform", GOOD, transport=transport).status == "failed"


def test_waiting_ends_where_it_cannot_help(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    unknown = httpx.ConnectError("no such host")
    unknown.__cause__ = socket.gaierror()
    for transport in failing(unknown), failing(*[httpx.ReadError("reset")] * 3):
        with pytest.raises(ServiceError, match="no answer from"):
            call_sync("mock.invalid", "transform", GOOD, transport=transport)


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_socks_proxy_gives_no_traceback(call, server, monkeypatch, scheme):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{free_port()}")
    assert call(str(server.base_url), "version").mlir == 22
    with pytest.raises(ServiceError, match="no answer from"):
        call(f"https://127.0.0.1:{free_port()}", "version", patience=0)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.binary(max_size=3) | st.just("\U0010fe80é".encode())).map(b"".join))
def test_any_bytes_survive_escaping(data):
    text = data.decode(errors="surrogateescape")
    assert escapes.unescape(escapes.escape(text).encode().decode()) == text
