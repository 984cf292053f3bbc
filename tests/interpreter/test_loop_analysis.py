from itertools import product

from transformd.interpreter.analysis.loops import trip_count
from transformd.interpreter.transforms.licm import hoist_all_loop_invariants
from transformd.ir.define import verify
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse


def test_trip_count_is_the_length_of_the_range():
    for lower, upper, step in product(range(-4, 5), range(-4, 5), range(1, 5)):
        assert trip_count(lower, upper, step) == len(range(lower, upper, step))


def test_each_pure_op_rises_as_far_as_its_operands_allow():
    module = parse("""
        func.func @nest(%n: index, %m: memref<index>) {
          scf.for %i = %n to %n step %n {
            scf.for %j = %n to %n step %n {
              %free = arith.addi %n, %n : index
              %chained = arith.muli %free, %n : index
              %outer = arith.subi %chained, %i : index
              %inner = arith.xori %outer, %j : index
              %may_trap = arith.divui %n, %n : index
              %read = memref.load %m[] : memref<index>
            }
          }
          return
        }""")
    hoist_all_loop_invariants(Rewriter(), module)
    verify(module)
    depths = {
        op.name: sum(around.name == "scf.for" for around in op.ancestors())
        for op in module.walk()
        if op.results
    }
    assert depths == {
        "arith.addi": 0,
        "arith.muli": 0,
        "arith.subi": 1,
        "arith.xori": 2,
        "arith.divui": 2,
        "memref.load": 2,
    }
