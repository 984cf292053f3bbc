"""What the service does for the playground. playground/tests/ holds the tests in a browser."""

import json
import re

import pytest

from servers import EXAMPLES, JOB
from transformd.interpreter import api
from transformd.interpreter.support import supported_ops
from transformd.service.playground import STATIC

FILES = [lesson["file"] for lesson in json.loads((EXAMPLES / "course.json").read_text())]
MISTAKES = {"consumed-handle.mlir": "failed", "miscompile.mlir": "mismatch"}


@pytest.mark.parametrize("file", FILES)
def test_a_lesson_does_in_the_page_what_its_file_does(file):
    lessons = json.loads((STATIC / "course.json").read_text())["lessons"]
    (draft,) = [each["draft"] for each in lessons if f"{each['id']}.mlir" == file]
    whole = api.run(api.Request((EXAMPLES / file).read_text(), check="on"))
    halves = api.run(api.Request(draft["payload"], draft["script"], check="on", trace=True))
    assert whole.status == halves.status == MISTAKES.get(file, "ok")
    assert whole.hints == halves.hints == []
    if file not in MISTAKES:
        assert whole.check.verdict == halves.check.verdict == "same"
        assert _ops(whole.ir) == _ops(halves.ir)


def _ops(ir):
    return [line.strip() for line in ir.splitlines() if line.strip().startswith("%")]


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_a_page_loads_only_from_the_package(server, path):
    page = server.get(path)
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page.text)
    assert len(addresses) >= 3
    for address in addresses:
        assert address.startswith("static/")
        assert server.get(address).headers["cache-control"] == "no-cache"


def test_each_page_gets_a_nonce_of_its_own(server):
    pages = [server.get("/") for _ in range(2)]
    nonces = [re.search("'nonce-(.*?)'", p.headers["content-security-policy"])[1] for p in pages]
    assert nonces[0] != nonces[1]
    assert f'content="{nonces[0]}"' in pages[0].text


def test_a_page_may_ask_for_200_on_a_failure(server):
    job, prefer = JOB | {"payload": "nonsense"}, {"Prefer": "status=200"}
    answer = server.post("/v1/transform", json=job, headers=prefer)
    assert (answer.status_code, answer.json()["status"]) == (200, "invalid")
    as_text = server.post("/v1/transform", json=job, headers=prefer | {"Accept": "text/plain"})
    assert as_text.status_code == 422  # nothing else would tell it from IR


def test_an_op_says_how_it_is_written_and_what_it_consumes():
    ops = {op.name.removeprefix("transform."): op for op in supported_ops("transform")}
    assert ops["structured.tile_using_for"].usage == (
        "%tiled, %loops… = transform.structured.tile_using_for %target tile_sizes [SIZES] "
        "⟨interchange = INTERCHANGE⟩? : (TYPES) -> (TYPES)"
    )
    assert "⟨deduplicate⟩? %handles…" in ops["merge_handles"].usage
    assert "@matcher -> @action" in ops["foreach_match"].usage
    assert ops["structured.tile_using_for"].consumes == ("target",)
    assert ops["structured.match"].consumes == ()
