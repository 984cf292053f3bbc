"""`POST /v1/check`, `transformd check` and `transformd exec`."""

import numpy as np
import pytest

from transformd.service.cli import main

SUM = """func.func @f(%x: tensor<?xbf16>, %y: tensor<?xbf16>) -> tensor<?xbf16> {
  %r = arith.addf %x, %y : tensor<?xbf16>
  return %r : tensor<?xbf16>
}"""
SWAPPED = SUM.replace("addf %x, %y", "addf %y, %x")
DIFFERENCE = SUM.replace("addf", "subf")
OPAQUE = SUM.replace("%r = ", '"my.op"() : () -> ()\n%r = ')


@pytest.fixture
def file(tmp_path):
    def write(name, contents):
        path = tmp_path / name
        path.write_text(contents) if isinstance(contents, str) else np.save(path, contents)
        return str(path)

    return write


def test_the_route_describes_a_difference(server):
    request = {"before": SUM, "after": DIFFERENCE, "shapes": {"f": [[4], [4]]}}
    response = server.post("/v1/check", json=request)
    body = response.json()
    assert (response.status_code, body["status"]) == (422, "mismatch")
    assert body["diagnostics"][0]["location"] == {"file": "after", "line": 1, "column": 1}
    assert (body["check"]["shapes"], body["check"]["wrong_elements"]) == ([[4], [4]], 4)


@pytest.mark.parametrize(
    ("after", "code", "status", "verdict", "exit_code"),
    [
        (SWAPPED, 200, "ok", "same", 0),
        (DIFFERENCE, 422, "mismatch", "different", 1),
        (OPAQUE, 200, "ok", "not_checked", 3),
        ("func.func @f(", 422, "invalid", "not_checked", 1),
    ],
)
def test_each_outcome(server, file, after, code, status, verdict, exit_code):
    response = server.post("/v1/check", json={"before": SUM, "after": after})
    body = response.json()
    assert (response.status_code, body["status"], body["check"]["verdict"]) == (
        code,
        status,
        verdict,
    )
    assert main(["check", file("a.mlir", SUM), file("b.mlir", after)]) == exit_code


def test_exec_reads_and_saves_arrays(file, tmp_path):
    inputs = ["--input", file("x.npy", [256.0, 1.0]), "--input", file("y.npy", [1.0, 0.5])]
    assert main(["exec", file("f.mlir", SUM), *inputs, "-o", str(tmp_path / "out.npz")]) == 0
    assert np.load(tmp_path / "out.npz")["result_0"].tolist() == [256, 1.5]


def test_exec_makes_up_its_inputs(file, capfd):
    assert main(["exec", file("f.mlir", SUM), "--function", "f", "--shapes", "f=6,"]) == 0
    assert capfd.readouterr().out.startswith("result 0: 6\n[")


def test_exec_locates_a_fault(file, capfd):
    inputs = ["--input", file("x.npy", [1.0, 2.0]), "--input", file("y.npy", [1.0])]
    assert main(["exec", file("f.mlir", SUM), *inputs]) == 1
    assert "f.mlir:2:8: error: 'arith.addf' needs the shape 2, and has 1" in capfd.readouterr().err
