"""Programs that mlir-opt lowers wrongly, or crashes on. The values are model-labelled."""

import numpy as np
import pytest

from payloads import around
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function
from transformd.service import native

ROWS = "memref<4x?xf32, strided<[6, 1]>>"
CASES = {
    "a narrow loop whose last step passes the end of its type": (
        around(
            ["i8"],
            """%from = arith.constant 0 : i8  %step = arith.constant 50 : i8
            %none = arith.constant 0 : i32  %one = arith.constant 1 : i32
            %r = scf.for %i = %from to %a0 step %step iter_args(%n = %none) -> i32 : i8 {
              %more = arith.addi %n, %one : i32  scf.yield %more : i32 }""",
            "i32",
        ),
        [120],
        3,
    ),
    "a switch on more than 32 bits": (
        around(
            ["index", "i32", "i32"],
            """%r = scf.index_switch %a0 -> i32
            case 1 { scf.yield %a1 : i32 } default { scf.yield %a2 : i32 }""",
            "i32",
        ),
        [2**32 + 1, 10, 20],
        20,
    ),
    "a division of what a remainder leaves": (
        around(
            ["index", "index"],
            "%r = affine.apply affine_map<()[a, b] -> ((a - a mod b) floordiv b)>()[%a0, %a1]",
            "index",
        ),
        [17, 5],
        3,
    ),
    "a collapsed view of rows that have one element": (
        around(
            ["memref<4x6xf32>", "index"],
            f"""%rows = memref.subview %a0[0, 0] [4, %a1] [1, 1] : memref<4x6xf32> to {ROWS}
            %flat = memref.collapse_shape %rows [[0, 1]] : {ROWS} into memref<?xf32, strided<[?]>>
            %i = arith.constant 2 : index
            %r = memref.load %flat[%i] : memref<?xf32, strided<[?]>>""",
            "f32",
        ),
        [np.arange(24, dtype="f").reshape(4, 6), 1],
        12,
    ),
    "a reshape into two dynamic axes": (
        around(
            ["tensor<?xf32>", "index", "index"],
            """%e = tensor.expand_shape %a0 [[0, 1]] output_shape [%a1, %a2]
              : tensor<?xf32> into tensor<?x?xf32>
            %r = arith.addf %e, %e : tensor<?x?xf32>""",
            "tensor<?x?xf32>",
        ),
        [np.arange(6, dtype="f"), 2, 3],
        [[0, 2, 4], [6, 8, 10]],
    ),
    "a masked read that swaps two axes and skips a third": (
        around(
            ["memref<2x2x1xf32>", "index", "index"],
            """%z = arith.constant 0 : index  %pad = arith.constant -1.0 : f32
            %mask = vector.create_mask %a1, %a2 : vector<2x2xi1>
            %v = vector.transfer_read %a0[%z, %z, %z], %pad, %mask
              {in_bounds = [true, true], permutation_map = affine_map<(i, j, k) -> (j, i)>}
              : memref<2x2x1xf32>, vector<2x2xf32>
            %e = tensor.empty() : tensor<2x2xf32>
            %r = vector.transfer_write %v, %e[%z, %z] : vector<2x2xf32>, tensor<2x2xf32>""",
            "tensor<2x2xf32>",
        ),
        [np.float32([1, 2, 3, 4]).reshape(2, 2, 1), 1, 2],
        [[1, -1], [2, -1]],
    ),
    "the square root of minus infinity, as a power": (
        around(["f32", "f32"], "%r = math.powf %a0, %a1 : f32", "f32"),
        [-np.inf, 0.5],
        np.inf,
    ),
}


@pytest.fixture(autouse=True)
def tools(llvm_tool):
    llvm_tool("llc")


@pytest.mark.parametrize("name", CASES)
def test_compiled_code_and_the_executor_give_the_right_value(name):
    payload, given, expected = CASES[name]
    function = find_function(api.read(payload, "payload"), "f")
    assert execute(function, [*map(np.asarray, given)])["result 0"].tolist() == expected
    assert np.asarray(native.compile(payload)(*given)).tolist() == expected


def test_a_buffer_that_is_returned_twice_is_freed_once(cli):
    t = "tensor<512xf32>"
    payload = f"""func.func @f(%a: {t}) -> ({t}, {t}) {{
      %r = arith.addf %a, %a : {t}  return %r, %r : {t}, {t} }}"""
    code, _, said = cli("bench", "p.mlir", "--seconds=0.01", files={"p.mlir": payload})
    assert code == 0, said


def test_a_small_buffer_in_a_cycle_of_blocks_does_not_fill_the_stack(cli):
    body = """%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
      %n = arith.constant 50000 : index  %size = arith.constant 200 : index
      cf.br ^head(%c0 : index)
    ^head(%i: index):
      %more = arith.cmpi slt, %i, %n : index  cf.cond_br %more, ^body, ^end
    ^body:
      %own = memref.alloca() : memref<200xf32>
      linalg.fill ins(%a1 : f32) outs(%own : memref<200xf32>)
      %j = arith.remui %i, %size : index  %x = memref.load %own[%j] : memref<200xf32>
      memref.store %x, %a0[%i] : memref<50000xf32>
      %next = arith.addi %i, %c1 : index  cf.br ^head(%next : index)
    ^end:"""
    files = {"p.mlir": around(["memref<50000xf32>", "f32"], body)}
    code, _, said = cli("bench", "p.mlir", "--seconds=0.01", files=files)
    assert code == 0, said
