"""Goes once through each dependency, as the README does. `.ci/lowest` runs it on the floors."""

import subprocess

from servers import EXAMPLES, JOB, PAYLOAD, TRANSFORMD, running_server
from transformd.service.client import Client
from transformd.service.lit.schemas import LitRequest
from transformd.service.schemas import TransformRequest
from transformd.service.sweeps import SweepRequest


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


payload, script = EXAMPLES / "matmul.mlir", EXAMPLES / "tile.mlir"
with running_server("--workers", "1", "--log-level", "error", log=None) as server:
    url = str(server.base_url)
    form = ["-F", f"payload=@{payload}", "-F", f"script=@{script}", "-F", "passes=canonicalize"]
    for version in ("--http1.1", "--http2"):
        curl = ["curl", "-sS", "--noproxy", "*", "--fail-with-body", version]
        assert "scf.for" in output_of(*curl, f"{url}/v1/transform", *form)
    for path in ("/", "/docs", "/openapi.json", "/metrics", "/readyz", "/static/course.json"):
        assert server.get(path).is_success, path
    assert server.post("/v1/transform", json=JOB | {"passes": [1]}).status_code == 400
    with Client(url) as client:
        job = TransformRequest(**JOB, check="on", trace=True, passes=["func.func(cse)"])
        assert client.transform(job).check.verdict == "same"
        large = TransformRequest(payload=PAYLOAD + " " * 100_000, entry_point=None)
        assert [each.status for each in client.batch([large, large])] == ["ok", "ok"]
        assert [each.status for each in client.sweep(SweepRequest(**JOB, check="off"))] == ["ok"]
        test = "// RUN: mlir-opt %s | FileCheck %s\n// CHECK: {{mod.le}}"
        assert client.test(LitRequest(text=test)).status == "ok"
    assert "ok" in output_of(*TRANSFORMD, "sweep", payload, script, "--server", url)
print("the smoke test passed")
