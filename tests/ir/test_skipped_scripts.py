"""What only runs a payload has no need to understand the script beside it."""

import pytest

from transformd.interpreter import api

PAYLOAD = "func.func @f(%x: i32) -> i32 { return %x : i32 }\n"
STEP = 'transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root {a = "}"}'
BODY = f"{{ ^bb0(%root: !transform.any_op): {STEP} }}"
SCRIPTS = {
    "named": f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence private @elsewhere(!transform.any_op {{transform.readonly}})
      transform.named_sequence @main(%root: !transform.any_op {{transform.readonly}}) {{ {STEP} }}
    }}""",
    "unnamed": f"transform.sequence failures(propagate) {BODY}",
    "patterns": f"transform.with_pdl_patterns {BODY}",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_payload_is_compared_whatever_its_script_holds(name):
    report = api.compare(api.CompareRequest(f"{SCRIPTS[name]}\n{PAYLOAD}", PAYLOAD))
    assert (report.status, report.check.verdict) == ("ok", "same")


def test_a_script_that_never_ends_is_an_error():
    report = api.compare(api.CompareRequest(PAYLOAD + SCRIPTS["unnamed"][:-1], PAYLOAD))
    assert report.diagnostics[0].message == "expected '}' to end the script"
