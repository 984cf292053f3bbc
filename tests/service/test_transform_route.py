import json

import pytest

from servers import EXAMPLES, JOB, PAYLOAD, SCRIPT


def transform(server, **fields):
    return server.post("/v1/transform", json=JOB | fields)


def test_tiles_by_the_size_in_the_target_description(server):
    response = transform(server, passes=["canonicalize"])
    assert response.status_code == 200
    assert "to %c128 step %c32" in response.json()["ir"]
    assert response.json()["diagnostics"] == []


@pytest.mark.parametrize("keep", [True, False])
def test_an_embedded_script_is_kept_only_on_request(server, keep):
    aliases, _, body = SCRIPT.partition("transform.named_sequence")
    module = (
        f"module attributes {{transform.with_named_sequence}} {{ transform.named_sequence{body}}}"
    )
    answer = transform(server, payload=aliases + PAYLOAD + module, script=None, keep_script=keep)
    assert "scf.for" in answer.json()["ir"]
    assert ("transform." in answer.json()["ir"]) == keep


@pytest.mark.parametrize(
    ("fields", "status", "file", "message"),
    [
        ({"payload": "func.func @f( {"}, "invalid", "payload", "expected non-function type"),
        ({"entry_point": "other"}, "failed", "payload", "named sequence with name: other"),
        ({"payload": PAYLOAD.replace("32 : i64", "-3")}, "failed", "script", "tile size #0 is -3"),
        ({"passes": ["convert-to-llvm"]}, "unsupported", "passes", "'convert-to-llvm'"),
        (
            {"script": SCRIPT.replace("dlti.query", "pdl_match")},
            "unsupported",
            "script",
            "'transform.pdl_match'",
        ),
    ],
)
def test_bad_input_gets_a_located_error(server, fields, status, file, message):
    response = transform(server, **fields)
    body = response.json()
    assert (response.status_code, body["status"], body["ir"]) == (422, status, None)
    assert body["diagnostics"][0]["location"]["file"] == file
    assert message in body["diagnostics"][0]["message"]


def test_an_unknown_field_is_a_malformed_request(server):
    response = transform(server, pases=["cse"])
    assert response.status_code == 400
    assert "pases" in response.text


def test_the_openapi_example_works(server):
    schemas = server.get("/openapi.json").json()["components"]["schemas"]
    example = schemas["TransformRequest"]["examples"][0]
    assert "scf.for" in server.post("/v1/transform", json=example).json()["ir"]


def test_files_in_a_form_give_the_same_answer_as_json(server):
    saved = b"\xef\xbb\xbf" + PAYLOAD.replace("\n", "\r\n").encode() + b"// caf\xe9"
    response = server.post(
        "/v1/transform",
        files={"payload": ("model.mlir", saved), "script": ("tile.mlir", SCRIPT)},
        data={"passes": ["canonicalize", "cse"], "keep_script": "false"},
    )
    assert response.json() == transform(server, passes=["canonicalize", "cse"]).json()


def test_plain_text_is_the_ir_alone_or_the_diagnostics(server):
    def as_text(job):
        return server.post("/v1/transform", json=job, headers={"Accept": "text/plain"})

    assert as_text(JOB).text == transform(server).json()["ir"]
    refused = as_text({"payload": "}"})
    assert refused.status_code == 422
    assert refused.text.startswith("payload:1:1: error: ")


def test_a_bad_job_does_not_spoil_its_batch(server):
    jobs = [JOB, {"payload": "}"}, {"pay": ""}, 7, *[JOB] * 5]
    lines = server.post("/v1/batch", json={"jobs": jobs}).text.splitlines()
    answers = {answer.pop("index"): answer for answer in map(json.loads, lines)}
    assert [answers[n]["status"] for n in range(9)] == ["ok", *["invalid"] * 3, *["ok"] * 5]
    assert answers[8] == transform(server).json()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"payload=module+%7B%7D", "URL-encoded"),
        (json.dumps(JOB).encode("utf-16"), "UTF-16"),
        (PAYLOAD.encode(), "not a JSON object"),
        (b"", "empty"),
        (b'{"payload": "", "target": {"CPU": {"n": 1, "n": 2}}}', '"n" is repeated'),
    ],
    ids=["urlencoded", "utf-16", "bare", "empty", "key twice"],
)
def test_a_body_of_the_wrong_kind_is_told_why(server, body, cause):
    response = server.post("/v1/transform", content=body)
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)


def test_a_form_drops_no_field(server):
    twice = server.post("/v1/transform", files=[("payload", PAYLOAD), ("payload", "")])
    assert (twice.status_code, "twice" in twice.text) == (400, True)
    target = server.post("/v1/transform", files={"payload": "", "target": '{"n": 1, "n": 2}'})
    assert (target.status_code, '"n" is repeated' in target.json()["detail"]) == (400, True)
    for as_file, as_json, at_fault in [("}", SCRIPT, "é.mlir"), (SCRIPT, "}", "b")]:
        files = {"payload": PAYLOAD, "library": ("é.mlir", as_file)}
        data = {"libraries": json.dumps({"b": as_json})}
        answer = server.post("/v1/transform", files=files, data=data).json()
        assert answer["diagnostics"][0]["location"]["file"] == at_fault


@pytest.mark.parametrize("filename", ["a.mlir", None])
def test_a_stray_byte_in_a_form_changes_no_other_text(server, filename):
    text = b'module attributes {x.a = "\xc3\xa9"} {} // caf\xe9'
    form = {"files": {"payload": (filename, text)}, "data": {"entry_point": "null"}}
    assert '"\\C3\\A9"' in server.post("/v1/transform", **form).json()["ir"]


def test_each_later_sentence_of_a_help_has_a_capital(server):
    answer = transform(server, payload=(EXAMPLES / "miscompile.mlir").read_text(), script=None)
    _, *later = answer.json()["diagnostics"][-1]["help"].split(". ")
    assert later and all(each[0].isupper() for each in later)
