"""The shipped schedules: right at awkward sizes, proved legal, and runnable by mlir-opt."""

import subprocess

import numpy as np
import pytest

import linalg_kernels as k
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function
from transformd.interpreter.tuning import driver, kernels, library
from transformd.service.measuring.models import Model
from transformd.service.native.compiler import Compiler
from transformd.service.native.function import Function
from transformd.service.native.signatures import signature_of

CACHES = {"L1": {"size_in_bytes": 4096}, "L2": {"size_in_bytes": 8192}}
TARGET = {"CPU": {"cores": 2, "vector_width_in_bits": 256, "cache": CACHES}}
BATCH_TRANSPOSED = k.TRANSPOSED.replace("<(m", "<(b, m").replace("-> (", "-> (b, ")

# By the sequence that each should get.
PAYLOADS = {
    "matmul": k.matmul(13, 53, 19, bias_axis=1),
    "matmul_transposed": k.contraction(
        f"matmul {k.TRANSPOSED}", (4, 9), (20, 9), (4, 20), element="i32"
    ),
    "batch_matmul": k.contraction("batch_matmul", (2, 3, 5), (2, 5, 32), (2, 3, 32), bias_axis=2),
    "batch_matmul.ragged": k.contraction("batch_matmul", (2, 3, 5), (2, 5, 40), (2, 3, 40)),
    "batch_matmul_transposed": k.contraction(
        f"batch_matmul {BATCH_TRANSPOSED}", (2, 3, 5), (2, 9, 5), (2, 3, 9), element="f64"
    ),
    "conv_2d_nhwc_hwcf": k.convolution("nhwc_hwcf", 11, 2, 20, bias_axis=3),
    "conv_2d_nhwc_hwcf.small": k.convolution("nhwc_hwcf", 3, 130, 20, stride=2),
    "conv_2d_nhwc_fhwc": k.convolution("nhwc_fhwc", 2, 3, 16),
    "conv_2d_nchw_fchw": k.convolution("nchw_fchw", 11, 2, 17, bias_axis=1),
    "conv_2d_nchw_fchw.small": k.convolution("nchw_fchw", 3, 70, 17, stride=2, bias_axis=1),
    "reduce_rows": k.reduction((3, 5, 70), [1, 2]),
    "reduce_columns": k.reduction((9, 301), [0], "maximumf"),
    "reduce_windows": k.contraction(
        "depthwise_conv_2d_nhwc_hwc", (1, 6, 6, 9), (3, 3, 9), (1, 4, 4, 9)
    ),
    "reduce_columns.thin": k.matmul(1, 20, 9),
    "reduce_all": k.reduction((1000,), [0]),
    "elementwise": k.chain(3, 37, 11),
}
MODULE = "".join(text.replace("@f(", f"@{name}(") for name, text in PAYLOADS.items())


@pytest.fixture(scope="module")
def scheduled():
    root = api.read(MODULE, "payload")
    found, uncovered = kernels.find(root)
    homes = {each.op.parent.sym_name: each.sequence for each in found}
    assert homes == {name: name.partition(".")[0] for name in PAYLOADS}
    assert len(found) == len(PAYLOADS) and not any(op.iterators for op in uncovered)
    return api.run(api.Request(MODULE, driver.script_for(root, found), target=TARGET, pin=True))


def test_every_step_is_proved_and_none_gets_a_hint(scheduled):
    assert (scheduled.status, scheduled.diagnostics, scheduled.hints) == ("ok", [], [])
    assert {each.outcome for each in scheduled.legality} <= {"proved"}
    assert "linalg.matmul" not in scheduled.ir and "linalg.conv" not in scheduled.ir


@pytest.mark.parametrize("engine", ["builtin", "mlir-opt"])
def test_the_compiled_kernels_are_right(engine, scheduled, llvm_tool, tmp_path):
    ir = scheduled.ir
    if engine == "mlir-opt":
        (tmp_path / "s.mlir").write_text(scheduled.pinned_script)
        preload = f"--transform-preload-library=transform-library-paths={tmp_path / 's.mlir'}"
        command = [llvm_tool("mlir-opt"), preload, "--transform-interpreter"]
        # With freed memory overwritten, a handle to an erased op crashes it every time.
        poison = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        done = subprocess.run(command, input=MODULE, capture_output=True, text=True, env=poison)
        assert done.stderr == ""
        ir = done.stdout
    # No accumulator may be left in memory inside the sum.
    assert ir.count("vector.transfer_write") == scheduled.ir.count("vector.transfer_write")
    assert "iter_args" in ir and "-> (vector<16xf32>, vector<16xf32>" in ir
    compiler = Compiler(llvm_tool("mlir-opt"), threads=2 if engine == "builtin" else 1)
    (tmp_path / "k.so").write_bytes(compiler.emit(ir, "so"))
    root, rng = api.read(MODULE, "payload"), np.random.default_rng(0)
    for name in PAYLOADS:
        original = find_function(root, name)
        function = Function(str(tmp_path / "k.so"), signature_of(original))
        given = [
            rng.integers(-4, 5, each.shape).astype(each.dtype)
            for each in function.signature.arguments
        ]
        np.testing.assert_array_equal(function(*given), execute(original, given)["result 0"], name)


@pytest.mark.parametrize("name", ["matmul", "batch_matmul", "conv_2d_nhwc_hwcf.small"])
def test_rows_are_copied_into_panels_as_vectors(name, scheduled):
    function = find_function(api.read(scheduled.ir, "payload"), name)
    loops = [op for op in function.walk() if op.name == "scf.for"]
    bodies = [{op.name for op in loop.regions[0].entry} for loop in loops]
    assert any(
        {"vector.transfer_read", "vector.transfer_write"} <= each
        and not {"scf.for", "arith.addf"} & each
        for each in bodies
    )


def test_the_sizes_follow_the_target():
    payload = k.matmul(24, 256, 64)
    root = api.read(payload, "payload")
    script = driver.script_for(root, kernels.find(root)[0])
    wide = {"CPU": TARGET["CPU"] | {"vector_width_in_bits": 512}}
    assert "vector<32xf32>" in api.run(api.Request(payload, script, target=wide)).ir
    spilling = {"rows": 12, "vectors": 2}  # 24 accumulators, which only AVX-512 holds
    assert api.run(api.Request(payload, script, target=wide, knobs=spilling)).status == "ok"
    assert api.run(api.Request(payload, script, target=TARGET, knobs=spilling)).status == "failed"


def test_a_script_of_ones_own_can_include_them(cli):
    own = """!op = !transform.any_op
    transform.named_sequence private @elementwise(
      !op {transform.consumed}, !op {transform.consumed})
    transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
      %last = transform.structured.match ops{["linalg.max"]} in %root : (!op) -> !op
      %others = transform.structured.match ops{["linalg.add", "linalg.mul"]} in %root : (!op) -> !op
      transform.include @elementwise failures(propagate) (%last, %others) : (!op, !op) -> ()
      transform.yield
    }"""
    assert (
        cli("schedules", "-o", "all.mlir", files={"p.mlir": k.chain(64, 999), "s.mlir": own})[0]
        == 0
    )
    code, out, _ = cli("run", "p.mlir", "s.mlir", "--library=all.mlir", "--target=host")
    assert code == 0 and out.count("scf.forall (") == 1


@pytest.mark.parametrize("name", library.FAMILIES)
def test_each_file_is_valid_alone(name):
    report = api.run(api.Request(library.source(name), entry_point=None))
    assert (report.status, report.diagnostics) == ("ok", [])


def test_a_model_has_one_piece_for_each_distinct_kernel_costliest_first():
    parts = [
        k.chain(8, 8, name="a"),
        *(k.matmul(9, 9, 9, name=n) for n in "bc"),
        k.matmul(10, 10, 10, name="d"),
    ]
    pieces = Model("".join(parts), "payload").pieces
    assert [(each.occurrences[0].title, len(each.occurrences)) for each in pieces] == [
        ("linalg.matmul 9x9x9 + 1 fused", 2),
        ("linalg.matmul 10x10x10 + 1 fused", 1),
        ("linalg.max 8x8 + 3 fused", 1),
    ]


def test_a_reduction_that_cannot_be_split_into_lanes_gets_no_schedule():
    found, uncovered = kernels.find(api.read(k.reduction((3, 70), [1], "subf"), "payload"))
    assert "reduce_rows" not in [each.sequence for each in found] and len(uncovered) == 1


def test_an_op_that_is_used_twice_is_not_fused():
    twice = k.matmul(8, 8, 8, bias_axis=1).replace(
        "tensor<8xf32>) outs(%empty", "tensor<8xf32>) outs(%sum"
    )
    found, _ = kernels.find(api.read(twice, "payload"))
    assert [each.title for each in found] == [
        "linalg.matmul 8x8x8 + 1 fused",
        "linalg.generic 8x8 + 1 fused",
    ]
