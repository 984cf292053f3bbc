"""A use may come before its definition, and in a graph region even form a cycle."""

import pytest

from transformd.interpreter import api

CASTS = """
%a = memref.cast %b : memref<?xf32> to memref<4xf32>
%b = memref.cast %a : memref<4xf32> to memref<?xf32>
"x.use"(%b) : (memref<?xf32>) -> ()
"""


def run(payload, *passes):
    return api.run(api.Request(payload, entry_point=None, passes=passes))


def test_a_cycle_is_read_but_not_transformed():
    assert run(CASTS).status == "ok"
    report = run(CASTS, "canonicalize")
    assert report.status == "unsupported"
    assert "'memref.cast' depends on its own result" in report.diagnostics[0].message


def test_a_cycle_through_an_unknown_op_is_transformed():
    loop = """
    %next = "x.next_iteration"(%sum) : (i32) -> i32
    %zero = arith.constant 0 : i32
    %sum = arith.addi %next, %zero : i32
    """
    assert "arith.addi" not in run(loop, "canonicalize").ir


def test_a_size_that_rests_on_a_cycle_is_no_affine_symbol():
    payload = f"""
    affine.for %i = 0 to 4 {{
      "x.graph"() ({{
        {CASTS}
        %zero = arith.constant 0 : index
        %size = memref.dim %b, %zero : memref<?xf32>
        %x = affine.load %b[symbol(%size)] : memref<?xf32>
      }}) : () -> ()
    }}
    """
    assert "operand cannot be used as a symbol" in run(payload).diagnostics[0].message


@pytest.mark.parametrize("name", ["memref.dim", "arith.divsi"])
def test_a_malformed_op_reports_itself_though_an_earlier_one_looks_at_it(name):
    payload = f"""
    func.func @f(%m: memref<?xf32>) {{
      affine.for %i = 0 to 4 {{
        %x = affine.load %m[symbol(%size)] : memref<?xf32>
        %size = "{name}"() : () -> index
      }}
      return
    }}
    """
    report = run(payload)
    assert report.status == "invalid"
    assert report.diagnostics[0].message.startswith(f"'{name}' op expected 2 operands")
