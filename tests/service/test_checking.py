"""`POST /v1/check`, `transformd check` and `transformd exec`."""

import pickle

import ml_dtypes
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


def identity(type):
    return f"func.func @f(%x: {type}) -> {type} {{ return %x : {type} }}"


GRID = np.array([[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("type", "array"),
    [
        ("tensor<2x3xf32>", np.asfortranarray(GRID, np.float32)),
        ("memref<2x3xf32>", GRID.astype(">f8")),
        ("tensor<2x3xi8>", -GRID.astype(">i4")),
        ("tensor<2x3xi32>", GRID.astype(float)),
        ("tensor<2x3xbf16>", GRID.astype(ml_dtypes.bfloat16)),
        ("tensor<2x3xf8E4M3FN>", GRID.astype(ml_dtypes.float8_e4m3fn)),
        ("tensor<2x3xui8>", 250 + GRID % 6),
        ("tensor<1xui64>", np.array([2**64 - 1], np.uint64)),
        ("tensor<2x3xi1>", GRID > 2),
        ("tensor<?x3xf32>", GRID[:0]),
        ("index", np.array(7)),
    ],
)
def test_exec_takes_arrays_however_they_were_saved(file, tmp_path, type, array):
    arguments = [file("f.mlir", identity(type)), "--input", file("x.npy", array)]
    assert main(["exec", *arguments, "--function", "@f", "-o", str(tmp_path / "out.npz")]) == 0
    assert np.load(tmp_path / "out.npz")["result_0"].tolist() == array.tolist()


@pytest.mark.parametrize(
    ("element", "array", "message"),
    [
        ("i8", [1, 300], "it holds 300, which i8 cannot"),
        ("ui8", [1, -1], "it holds -1, which ui8 cannot"),
        ("i1", [1, 2], "it holds 2, which i1 cannot"),
        ("i32", [1, 1.5], "it holds 1.5, which i32 cannot"),
        ("i32", [1, np.nan], "it holds nan, which i32 cannot"),
        ("f16", [1, 1e6], "it holds 1000000.0, which f16 cannot"),
        ("f32", [1, 1j], "it holds complex numbers"),
        ("f32", ["1", "2"], "it holds <U1, which is no type of number"),
        ("f32", np.zeros(2, "f4,f4"), "which is no type of number"),
        ("f32", np.ones(2, ml_dtypes.bfloat16), "which is no type of number"),
        ("f32", [1, 2, 3], "argument 0, a tensor<2xf32>: needs the shape 2, and has 3"),
    ],
)
def test_exec_refuses_an_array_that_would_change(file, capfd, element, array, message):
    payload = file("f.mlir", identity(f"tensor<2x{element}>"))
    assert main(["exec", payload, "--input", file("x.npy", array)]) == 1
    assert message in capfd.readouterr().err


@pytest.mark.parametrize(
    "save",
    [
        lambda out: np.save(out, np.array([{}, {}])),
        lambda out: np.savez(out, GRID),
        lambda out: pickle.dump(GRID, out),
        lambda out: None,
        lambda out: np.lib.format.write_array_header_1_0(
            out, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
        ),
    ],
)
def test_exec_reads_no_pickle_archive_or_stump(file, tmp_path, capfd, save):
    with (tmp_path / "x.npy").open("wb") as out:
        save(out)
    with pytest.raises(SystemExit):
        main(["exec", file("f.mlir", identity("f32")), "--input", str(tmp_path / "x.npy")])
    assert "x.npy is not a .npy file of numbers" in capfd.readouterr().err


def test_exec_does_not_ignore_shapes_for_another_function(file, capfd):
    assert main(["exec", file("f.mlir", SUM), "--shapes", "g=6,"]) == 1
    assert "`shapes` names @g" in capfd.readouterr().err
