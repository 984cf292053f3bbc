"""`compile`, and the function that Python gets."""

import ctypes
import os
import re
import sys

import numpy as np
import pytest

from linalg_kernels import matmul
from servers import EXAMPLES, PAYLOAD, SCRIPT
from transformd.service import native
from transformd.service.delegation import process
from transformd.service.native.compiler import Compiler
from transformd.service.native.function import Function
from transformd.service.native.signatures import entry_point, signature_of
from transformd.service.native.toolchain import MissingTool, Toolchain

FUNCTIONS = """
func.func @same(%a: tensor<?xi32>, %n: index) -> (tensor<?xi32>, index, tensor<?xi32>) {
  return %a, %n, %a : tensor<?xi32>, index, tensor<?xi32>
}
func.func @exp(%x: f32) -> f32 {
  %y = math.erf %x : f32
  return %y : f32
}
func.func @corner(%from: memref<4x6xf64>, %to: memref<2x3xf64>) {
  %part = memref.subview %from[1, 0] [2, 3] [2, 2]
    : memref<4x6xf64> to memref<2x3xf64, strided<[12, 2], offset: 6>>
  memref.copy %part, %to : memref<2x3xf64, strided<[12, 2], offset: 6>> to memref<2x3xf64>
  return
}
func.func @visit(%counts: memref<?x7xi64>, %end: index) {
  %one = arith.constant 1 : i64
  scf.forall (%i, %j) = (1, 0) to (%end, 7) step (3, 2) {
    %old = memref.load %counts[%i, %j] : memref<?x7xi64>
    %new = arith.addi %old, %one : i64
    memref.store %new, %counts[%i, %j] : memref<?x7xi64>
  }
  return
}
func.func @splat(%i: index) -> (tensor<200x100xf32>, f32) {
  %c = arith.constant dense<1.5> : tensor<200x100xf32>
  %x = arith.constant 2.0 : f32
  %changed = tensor.insert %x into %c[%i, %i] : tensor<200x100xf32>
  return %changed, %x : tensor<200x100xf32>, f32
}
func.func @double(%to: memref<4xf32>, %from: memref<4xf32>) {
  linalg.add ins(%from, %from : memref<4xf32>, memref<4xf32>) outs(%to : memref<4xf32>)
  return
}
func.func @steps(%a: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a) -> tensor<4xf32> {
    %new = tensor.generate { ^bb0(%j: index):
      %c3 = arith.constant 3 : index
      %k = arith.subi %c3, %j : index
      %x = tensor.extract %t[%k] : tensor<4xf32>
      %y = arith.addf %x, %x : f32
      tensor.yield %y : f32
    } : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
func.func @powers(%x: f32, %top: f32, %n: i32, %wide: i64) -> (f32, i32, f32) {
  %low = arith.constant 0.0 : f32
  %clamped = math.clampf %x to [%low, %top] : f32
  %whole = math.ipowi %n, %n : i32
  %real = math.fpowi %x, %wide : f32, i64
  return %clamped, %whole, %real : f32, i32, f32
}
func.func @brain(%a: tensor<?xf32>, %b: tensor<?xf64>) -> (tensor<?xbf16>, tensor<?xbf16>) {
  %x = arith.truncf %a : tensor<?xf32> to tensor<?xbf16>
  %y = arith.truncf %b : tensor<?xf64> to tensor<?xbf16>
  return %x, %y : tensor<?xbf16>, tensor<?xbf16>
}
func.func @is_odd(%n: i32) -> i1 {
  %bit = arith.trunci %n : i32 to i1
  return %bit : i1
}
func.func @softmax(%a: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %s = linalg.softmax dimension(1) ins(%a : tensor<2x5xf32>) outs(%a : tensor<2x5xf32>)
    -> tensor<2x5xf32>
  return %s : tensor<2x5xf32>
}
"""


@pytest.fixture(autouse=True)
def tools(llvm_tool):
    llvm_tool("llc")


@pytest.fixture(scope="module")
def functions(llvm_tool, tmp_path_factory):
    compiler = Compiler(llvm_tool("mlir-opt"), threads=3)
    library = tmp_path_factory.mktemp("native") / "k.so"
    library.write_bytes(compiler.emit(FUNCTIONS, "so"))
    root = compiler.read(FUNCTIONS)
    return lambda name: Function(str(library), signature_of(entry_point(root, name)))


def test_a_function_takes_any_array_and_leaves_its_tensors_alone():
    function, rng = native.compile(PAYLOAD, SCRIPT), np.random.default_rng(0)
    a, b = (rng.integers(-4, 5, shape).astype("f") for shape in [(128, 64), (64, 64)])
    c = np.frombuffer(bytearray(128 * 64 * 4 + 1), "f", offset=1).reshape(128, 64)
    c[...] = 1
    np.testing.assert_array_equal(function(a, b.T, c), a @ b.T + 1)
    np.testing.assert_array_equal(function(a, b, ones := np.ones_like(a)), a @ b + 1)
    assert (ones == 1).all() and (c == 1).all()
    for wrong in (a.astype("d"), a[:5]):
        with pytest.raises(TypeError, match="argument 0 is a tensor<128x64xf32>"):
            function(wrong, b, c)


def test_every_result_is_kept(functions):
    first, number, second = functions("same")(given := np.arange(5, dtype="i"), 7)
    first[0] = 9
    assert (first.tolist(), number, second.tolist()) == ([9, 1, 2, 3, 4], 7, given.tolist())
    assert functions("exp")(0.5) == pytest.approx(0.5205, abs=1e-4)
    np.testing.assert_allclose(functions("softmax")(np.ones((2, 5), "f")), 0.2, rtol=1e-6)


def test_a_large_splat_is_filled_on_load_and_stays_constant(functions):
    assert [functions("splat")(i)[0].sum() for i in range(2)] == [30000.5] * 2


def test_a_memref_is_changed_in_place_even_through_a_view(functions):
    given, whole = np.arange(24.0).reshape(4, 6), np.zeros((3, 2))
    assert functions("corner")(given, whole.T) is None
    np.testing.assert_array_equal(whole.T, given[1::2, ::2])


def test_memrefs_that_share_memory_still_do_when_they_are_copied(functions):
    whole = np.arange(8, dtype="f")
    functions("double")(whole[::2], whole[::2])
    assert whole.tolist() == [0, 1, 4, 3, 8, 5, 12, 7]
    functions("double")(whole[::2], whole[1::2])
    assert whole.tolist() == [2, 1, 6, 3, 10, 5, 14, 7]
    with pytest.raises(ValueError, match="arguments 0 and 1 overlap"):
        functions("double")(whole[:4], whole[::2])


def test_a_read_only_array_can_be_read_and_a_write_to_it_is_not_lost_in_silence(functions):
    fixed, free = np.broadcast_to(np.float32(3), 4), np.zeros(4, "f")
    functions("double")(free, fixed)
    assert free.tolist() == [6] * 4
    with pytest.raises(ValueError, match="argument 0 is read-only"):
        functions("double")(fixed, free)


@pytest.mark.parametrize(("trips", "wanted"), [(0, [0, 1, 2, 3]), (3, [24, 16, 8, 0])])
def test_a_loop_may_yield_a_new_tensor(functions, trips, wanted):
    assert functions("steps")(np.arange(4, dtype="f"), trips).tolist() == wanted


def test_math_that_llvm_has_no_instruction_for(functions):
    assert functions("powers")(2, 1.5, 3, 5) == (1.5, 27, 32)


def test_bfloat_rounds_to_nearest_even_with_any_linker(functions):
    bits = np.random.default_rng(0).integers(0, 2**32, 4096, dtype=np.uint32)
    singles = np.concatenate([bits, bits >> 15 << 15]).view("f")
    tie, tiny = 1 + 2.0**-8, 2.0**-40
    doubles = np.array([tie, tie + tiny, -tie - tiny, tie + 2**-7 - tiny, 1e300, 1e-300, np.nan])
    short, shorter = functions("brain")(singles, doubles)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(short.astype("f"), singles.astype(short.dtype).astype("f"))
    up = 1 + 2**-7
    np.testing.assert_array_equal(shorter.astype("d"), [1, up, -up, up, np.inf, 0, np.nan])


def test_a_lone_boolean_result_has_no_stray_bits(functions):
    assert [functions("is_odd")(n) for n in range(4)] == [False, True, False, True]


def test_vectors_of_booleans_take_a_byte_for_each():
    payload = """!bits = tensor<5x11xi1>
    func.func @f(%a: !bits, %b: !bits) -> !bits {
      %r = linalg.map { arith.xori } ins(%a, %b : !bits, !bits) outs(%a : !bits)
      return %r : !bits
    }"""
    script = """!op = !transform.any_op
    transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
      %map = transform.structured.match ops{["linalg.map"]} in %root : (!op) -> !op
      %tile, %loops:2 = transform.structured.tile_using_for %map tile_sizes [2, 8]
        : (!op) -> (!op, !op, !op)
      transform.structured.vectorize %tile vector_sizes [2, 8] : !op
      transform.yield
    }"""
    a, b = np.random.default_rng(0).random((2, 5, 11)) < 0.5
    np.testing.assert_array_equal(native.compile(payload, script)(a, b), a ^ b)


def test_bits_that_numpy_and_llvm_would_read_differently_are_refused(functions):
    with pytest.raises(TypeError, match="argument 0"):
        functions("same")(np.arange(3, dtype=np.dtype("u4").newbyteorder()), 0)
    assert functions("same")(np.arange(3, dtype="u4"), 0)[0].tolist() == [0, 1, 2]
    with pytest.raises(native.CompileError, match="tensor<2xi4>, which cannot be passed"):
        native.compile("func.func @f(%a: tensor<2xi4>) { return }")
    with pytest.raises(native.CompileError, match="would pack its elements into bits"):
        native.compile("""func.func @f(%a: memref<8xi1>, %i: index) {
          %all = arith.constant dense<true> : vector<8xi1>
          vector.store %all, %a[%i] : memref<8xi1>, vector<8xi1>
          return
        }""")


def test_an_op_that_no_pass_lowers_is_named():
    payload = """func.func @f(%x: f32) -> f32 {
      %small = arith.truncf %x : f32 to f8E5M2
      %y = arith.extf %small : f8E5M2 to f32
      return %y : f32
    }"""
    with pytest.raises(native.CompileError, match=r"lowers this 'arith.truncf'.*\n.*to f8E5M2"):
        native.compile(payload)


def test_a_gpu_launch_is_refused_by_name():
    payload = """func.func @f(%n: index) {
      gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
                 threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) { gpu.terminator }
      return
    }"""
    with pytest.raises(native.CompileError, match=r"for CPUs, and does not lower 'gpu\.launch'"):
        native.compile(payload)


@pytest.mark.parametrize("end", [-5, 1, 2, 1000])
def test_threads_run_each_iteration_once(functions, end):
    counts, wanted = np.zeros((1000, 7), np.int64), np.zeros((1000, 7), np.int64)
    functions("visit")(counts, end)
    wanted[1 : max(end, 0) : 3, ::2] = 1
    np.testing.assert_array_equal(counts, wanted)


@pytest.mark.skipif(sys.platform != "linux", reason="threads are placed on Linux only")
@pytest.mark.parametrize("count", [1, None])
def test_threads_make_do_with_the_callers_cores_and_leave_them_as_they_were(functions, count):
    visit, counts = functions("visit"), np.zeros((1000, 7), np.int64)
    before = os.sched_getaffinity(0)
    cores = set(sorted(before)[:count])
    os.sched_setaffinity(0, cores)
    try:
        visit(counts, 1000)
        assert os.sched_getaffinity(0) == cores
    finally:
        os.sched_setaffinity(0, before)
    assert counts.sum() == counts[1::3, ::2].size


def test_a_function_needs_only_the_symbols_that_it_calls():
    main = "func.func private @print()\nfunc.func @main() {\n call @print() : () -> ()\n return\n}"
    assert native.compile(matmul(1, 1, 1) + main)(*[np.full((1, 1), 3, "f")] * 2) == 9


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_function_is_compiled_in_parts_and_like_parts_once(cli, threads):
    t = "tensor<3xf32>"
    layers = "".join(
        f"""%x{n + 1} = linalg.map ins(%x{n}, %x0 : {t}, {t}) outs(%x{n} : {t})
          (%a: f32, %b: f32, %old: f32) {{
            %c = arith.constant {n % 3}.0 : f32
            %d = arith.{"subf %b, %a" if n % 2 else "subf %a, %b"} : f32
            %e = arith.addf %d, %c : f32
            linalg.yield %e : f32
          }}\n"""
        for n in range(40)
    )
    text = f"func.func @f(%x0: {t}) -> {t} {{\n{layers}return %x40 : {t}\n}}"
    x = first = np.arange(3, dtype="f")
    for n in range(40):
        x = (first - x if n % 2 else x - first) + n % 3
    assert native.compile(text, threads=threads)(first).tolist() == x.tolist()
    code = cli("compile", "p.mlir", "--emit=ll", files={"p.mlir": text})[1]
    assert 6 <= len(re.findall(r"define .*@transformd.task", code)) <= 8


def test_splats_of_one_element_type_are_filled_by_one_loop(cli):
    types = [f"tensor<{n}x130x129x{element}>" for element in ("f32", "i8") for n in (1, 2, 3)]
    constants = "".join(
        f"%c{n} = arith.constant dense<{n + 1}{'.0' * ('f32' in t)}> : {t}\n"
        for n, t in enumerate(types)
    )
    results, names = ", ".join(types), ", ".join(f"%c{n}" for n in range(6))
    text = f"func.func @f() -> ({results}) {{\n{constants}return {names} : {results}\n}}"
    filled = native.compile(text)()
    assert [np.unique(each).tolist() for each in filled] == [[n + 1] for n in range(6)]
    code = cli("compile", "p.mlir", "--emit=ll", files={"p.mlir": text})[1]
    assert len(re.findall(r"define .*@transformd.task", code)) == 2


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("loop", "allocation"),
    [
        ("scf.forall (%i) in (%n)", "alloc"),
        ("scf.parallel (%i) = (%c0) to (%n) step (%c1)", "alloc"),
        ("scf.for %i = %c0 to %n step %c1", "alloca"),
    ],
)
def test_a_small_buffer_in_a_long_loop_does_not_fill_the_stack(cli, loop, allocation, threads):
    text = f"""func.func @f(%m: memref<50000xf32>, %k: f32) {{
      %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
      %n = arith.constant 50000 : index  %size = arith.constant 200 : index
      {loop} {{
        %own = memref.{allocation}() : memref<200xf32>
        linalg.fill ins(%k : f32) outs(%own : memref<200xf32>)
        %j = arith.remui %i, %size : index
        %x = memref.load %own[%j] : memref<200xf32>
        memref.store %x, %m[%i] : memref<50000xf32>
      }}
      return
    }}"""
    flags = "--seconds=0.01", f"--threads={threads}"
    code, _, said = cli("bench", "p.mlir", *flags, files={"p.mlir": text})
    assert code == 0, said


@pytest.fixture
def killed_once(tmp_path, llvm_tool):
    program = tmp_path / "flaky-opt"
    once = '[ -e "$0.ran" ] || { : > "$0.ran"; kill -9 $$; }'
    program.write_text(f'#!/bin/sh\n{once}\nexec {llvm_tool("mlir-opt")} "$@"\n')
    program.chmod(0o700)
    return str(program)


def test_a_tool_that_was_killed_once_is_asked_again(killed_once):
    with pytest.raises(MissingTool):
        Toolchain(killed_once)
    assert Toolchain(killed_once).mlir_opt == killed_once


def test_the_other_engine_is_asked_again_too(killed_once):
    assert ["version 22" in process.ask(killed_once, "--version") for _ in range(2)] == [
        False,
        True,
    ]


def test_a_failure_is_an_exception_with_its_place():
    with pytest.raises(native.CompileError, match=r"payload:1:1: error"):
        native.compile("nonsense")


def test_the_ending_chooses_the_kind(cli, tmp_path):
    nested = EXAMPLES / "knobs.mlir"
    for name in ("k.so", "k.o", "k.ll", "k.ll"):
        assert cli("compile", nested, "--knob=m=16", "-o", name)[0] == 0
    assert ctypes.CDLL(str(tmp_path / "k.so"))._mlir_ciface_matmul
    assert (tmp_path / "k.o").read_bytes().startswith(b"\x7fELF")
    assert "define void @_mlir_ciface_matmul" in (tmp_path / "k.ll").read_text()
    assert cli("compile", nested, "-o", "k.txt")[0] == 2


def test_masked_transfers_compile_in_either_engine(cli):
    in_mlir_opt = "--pipeline=cse," + cli("compile", "--show-pipeline")[1]
    for flags in ([], [in_mlir_opt]):
        assert cli("compile", EXAMPLES / "vectorize.mlir", *flags)[0] == 0


def test_a_named_cpu(cli):
    files = {"p.mlir": matmul(4, 64, 4, bias_axis=1)}
    assert "zmm" in cli("compile", "p.mlir", "--cpu=x86_64-linux-gnu:knl", files=files)[1]
    assert ".4s" in cli("compile", "p.mlir", "--cpu=aarch64-linux-gnu:neoverse-n1")[1]
    code, _, said = cli("compile", "p.mlir", "--cpu=no-such")
    assert code == 1 and "knows no CPU 'no-such'" in said and "put its triple first" in said


def test_the_pipeline_can_be_shown_and_replaced(cli):
    shown = cli("compile", "--show-pipeline")[1]
    files = {"p.mlir": PAYLOAD, "less.txt": shown.replace("convert-linalg-to-loops", "cse")}
    assert cli("compile", "p.mlir", f"--pipeline={shown}", files=files)[0] == 0
    code, _, said = cli("compile", "p.mlir", "--pipeline=less.txt")
    assert code == 1 and "linalg.matmul" in said
    code, _, said = cli("compile", "p.mlir", "--pipeline=odd.txt", files={"odd.txt": "cse\0"})
    assert code == 2 and r"'\x00'" in said


@pytest.mark.parametrize("command", ["compile", "bench", "tune", "sweep --measure"])
def test_without_llvm_it_says_what_to_install(cli, monkeypatch, command):
    monkeypatch.setenv("PATH", "")
    code, _, said = cli(*command.split(), "p.mlir", files={"p.mlir": PAYLOAD})
    assert code == 7 and "apt-get install mlir-22-tools llvm-22" in said


def test_what_mlir_opt_would_clean_up_or_bufferize_wrongly_is_right():
    payload = """func.func @main(%a: tensor<4xi32>) -> (i32, tensor<4xi32>) {
      %k1 = arith.constant 1 : i32
      %k3 = arith.constant 3 : i32
      %k20 = arith.constant 20 : i32
      %r:3 = scf.while (%n = %k1, %sum = %k1) : (i32, i32) -> (i32, i32, i32) {
        %go = arith.cmpi slt, %n, %k20 : i32
        %v = scf.if %go -> i32 {
          %t = arith.muli %n, %k3 : i32
          scf.yield %t : i32
        } else { scf.yield %k1 : i32 }
        scf.condition(%go) %sum, %v, %v : i32, i32, i32
      } do { ^bb0(%s: i32, %next: i32, %term: i32):
        %more = arith.addi %s, %term : i32
        scf.yield %next, %more : i32, i32
      }
      %init = arith.constant dense<600> : tensor<4xi32>
      %m = linalg.map ins(%a : tensor<4xi32>) outs(%init : tensor<4xi32>) (%x: i32, %old: i32) {
        %y = arith.addi %x, %old : i32
        linalg.yield %y : i32
      }
      return %r#0, %m : i32, tensor<4xi32>
    }"""
    total, mapped = native.compile(payload)(np.arange(4, dtype=np.int32))
    assert (total, mapped.tolist()) == (1 + 3 + 9 + 27, [600, 601, 602, 603])


def test_a_failure_to_bufferize_quotes_its_op():
    with pytest.raises(native.CompileError, match=r"not bufferized\n.*my\.op"):
        native.compile(
            'func.func @f(%a: tensor<4xf32>) {\n"my.op"(%a) : (tensor<4xf32>) -> ()\nreturn }'
        )
