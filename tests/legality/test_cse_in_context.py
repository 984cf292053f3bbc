"""Like ops that compute different things, which CSE must keep apart. Model-labelled."""

import pytest

from payloads import around
from transformd.interpreter import api

V, T, M = "vector<4xf32>", "tensor<4xf32>", "memref<4xf32>"
LOOP = '{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'


def merged(payload):
    report = api.run(api.Request(payload, passes=["cse"], entry_point=None))
    assert api.compare(api.CompareRequest(payload, report.ir)).check.verdict == "same"
    return report.ir


@pytest.mark.parametrize(
    ("op", "type"),
    [
        (f"vector.reduction <add>, %a0 : {V} into f32", "f32"),
        (f"vector.transfer_read %a2[%c0], %z : {T}, {V}", V),
    ],
)
def test_a_masked_op_merges_only_with_one_under_the_same_mask(op, type):
    masked = f"vector.mask %a1 {{ {op} }} : vector<4xi1> -> {type}"
    body = f"""%c0 = arith.constant 0 : index  %z = arith.constant 0.0 : f32
      %plain = {op}  %one = {masked}  %other = {masked}
      %sum = arith.addf %one, %other : {type}  %r = arith.addf %sum, %plain : {type}"""
    ir = merged(around([V, "vector<4xi1>", T], body, type))
    assert (ir.count(op.split()[0]), ir.count("vector.mask")) == (2, 1)


def test_the_index_of_a_nested_op_is_its_own():
    type = "tensor<4xindex>"
    body = f"""%c2 = arith.constant 2 : index
      %r = linalg.generic {LOOP} outs(%a0 : {type}) {{ ^bb0(%x: index):
        %i = linalg.index 0 : index
        %steps = linalg.generic {LOOP} outs(%a0 : {type}) {{ ^bb0(%y: index):
          %j = linalg.index 0 : index
          linalg.yield %j : index }} -> {type}
        %two = tensor.extract %steps[%c2] : {type}
        %again = linalg.index 0 : index
        %square = arith.muli %i, %again : index
        %sum = arith.addi %two, %square : index
        linalg.yield %sum : index }} -> {type}"""
    assert merged(around([type], body, type)).count("linalg.index") == 2


@pytest.mark.parametrize(
    ("use", "count"),
    [(f"memref.store %a1, %view[%c0] : {M}", 2), (f"%x = memref.load %view[%c0] : {M}", 1)],
)
def test_a_written_buffer_of_a_tensor_is_its_own(use, count):
    body = f"""%c0 = arith.constant 0 : index
      %first = bufferization.to_buffer %a0 : {T} to {M}
      %second = bufferization.to_buffer %a0 : {T} to {M}
      %view = memref.cast %first : {M} to {M}
      {use}
      %r = memref.load %second[%c0] : {M}"""
    assert merged(around([T, "f32"], body, "f32")).count("to_buffer") == count
