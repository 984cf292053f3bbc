"""Bufferized programs compute what they did, also where mlir-opt's do not."""

import re

import pytest

from tensor_programs import BIG, SMALL, Program, outputs
from transformd.interpreter import api

LOOPS = "allow-return-allocs-from-loops"
WHOLE = f"bufferize-function-boundaries {LOOPS}"


def bufferized(text, options=WHOLE, before=()):
    passes = [*before, f"one-shot-bufferize{{{options}}}"]
    report = api.run(api.Request(text, entry_point=None, passes=passes))
    assert report.status == "ok", (text, report.diagnostics)
    return report.ir


@pytest.mark.parametrize(
    ("options", "before"),
    [
        (WHOLE, ()),
        (WHOLE, ("eliminate-empty-tensors",)),
        (LOOPS, ()),
        (f"{WHOLE} function-boundary-type-conversion=identity-layout-map", ()),
        (f"{WHOLE} analysis-heuristic=top-down", ()),
        (f"{WHOLE} analysis-heuristic=bottom-up-from-terminators", ("cse", "canonicalize")),
        (f"{WHOLE} analysis-heuristic=fuzzer analysis-fuzzer-seed=7", ()),
        (f"{WHOLE} no-analysis-func-filter=g0", ()),
        (f"{WHOLE} copy-before-write", ()),
    ],
)
def test_random_programs(options, before):
    for number in range(12):
        text = Program(f"{options} {before} {number}", 4).text
        assert outputs(bufferized(text, options, before)) == outputs(text), text


def function(body, name="f"):
    """B and S are the two tensor types. It returns %r, and may return %s."""
    results = ("%r, %s", "B, B") if "%s =" in body or ", %s =" in body else ("%r", "B")
    text = f"""func.func @{name}(%a: B, %small: S, %b: B, %p: i1, %q: i1, %n: index,
        %log: memref<i32>) -> ({results[1]}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %k = arith.constant 77 : i32
      {body}
      return {results[0]} : {results[1]}
    }}"""
    return re.sub(r"\bS\b", SMALL, re.sub(r"\bB\b", BIG, text))


CALL = "func.call @g(%a, %small, %b, %p, %q, %n, %log)"
CALL += " : (B, S, B, i1, i1, index, memref<i32>)"
CONSTANT = function("%r = arith.constant dense<5> : B", "g")
UPDATES_A_CALLS_RESULT = function(f"""%x = {CALL} -> B
  %r = tensor.insert %k into %x[%c1] : B
  %s = {CALL} -> B""")

TRAPS = {
    "a map reads its init": function("""
      %fixed = arith.constant dense<5> : B
      %r = linalg.map ins(%a : B) outs(%fixed : B) (%x: i32, %y: i32) {
        %z = arith.addi %x, %y : i32
        linalg.yield %z : i32
      }"""),
    "a generic writes part of its init": function("""
      %fixed = arith.constant dense<5> : B
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>],
          iterator_types = ["parallel"]} ins(%small : S) outs(%fixed : B) {
      ^bb0(%x: i32, %y: i32):
        linalg.yield %x : i32
      } -> B"""),
    "a masked write is as wide as its tensor": function("""
      %fixed = arith.constant dense<5> : B
      %v = vector.transfer_read %a[%c0], %k : B, vector<8xi32>
      %mask = vector.create_mask %n : vector<8xi1>
      %r = vector.transfer_write %v, %fixed[%c0], %mask : vector<8xi32>, B"""),
    "a loop reuses a filled buffer": function("""
      %e = tensor.empty() : B
      %base = linalg.fill ins(%k : i32) outs(%e : B) -> B
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %b) -> B {
        %sum = linalg.add ins(%base, %a : B, B) outs(%e : B) -> B
        %x = tensor.extract %sum[%c1] : B
        %u = tensor.insert %x into %t[%i] : B
        scf.yield %u : B
      }"""),
    "a loop yields one buffer twice": function("""
      %r, %s = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a, %u = %b) -> (B, B) {
        %v = tensor.insert %k into %t[%i] : B
        %e = tensor.empty() : B
        %w = linalg.add ins(%v, %u : B, B) outs(%e : B) -> B
        scf.yield %w, %w : B, B
      }"""),
    "a loop yields a constant and then writes it": function("""
      %r, %s = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a, %u = %b) -> (B, B) {
        %v = tensor.insert %k into %t[%i] : B
        %w = linalg.add ins(%v, %u : B, B) outs(%u : B) -> B
        %fixed = arith.constant dense<5> : B
        scf.yield %fixed, %w : B, B
      }"""),
    "a switch yields a tensor that is read later": function("""
      %x = scf.index_switch %n -> B
      case 2 { scf.yield %a : B }
      default { scf.yield %b : B }
      %r = tensor.insert %k into %x[%c1] : B
      %s = linalg.add ins(%a, %b : B, B) outs(%b : B) -> B"""),
    "an argument is written in a later block": function("""
      cf.br ^next
    ^next:
      %r = tensor.insert %k into %a[%c1] : B
      %s = linalg.add ins(%a, %b : B, B) outs(%b : B) -> B"""),
    "a function returns a constant": CONSTANT + UPDATES_A_CALLS_RESULT,
    "a function returns one buffer twice": function(
        "%r = tensor.splat %k : B\n%s = tensor.cast %r : B to B", "g"
    )
    + function(f"""%x, %s = {CALL} -> (B, B)
      %r = linalg.add ins(%x, %a : B, B) outs(%x : B) -> B"""),
    "a thread inserts what it has just overwritten": function("""
      %r, %s = scf.forall (%i) in (1) shared_outs(%t = %a, %u = %b) -> (B, B) {
        %old = tensor.extract_slice %t[0] [4] [1] : B to S
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %small into %t[0] [4] [1] : S into B
          tensor.parallel_insert_slice %old into %u[0] [4] [1] : S into B
        }
      }"""),
    "a thread inserts a shared output that it has just overwritten": function("""
      %r, %s = scf.forall (%i) in (1) shared_outs(%t = %a, %u = %b) -> (B, B) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %small into %t[0] [4] [1] : S into B
          tensor.parallel_insert_slice %t into %u[0] [8] [1] : B into B
        }
      }"""),
    "each iteration replaces another slice of an outer tensor": function("""
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %b) -> B {
        %part = tensor.extract_slice %a[%i] [4] [1] : B to S
        %filled = linalg.fill ins(%k : i32) outs(%part : S) -> S
        %whole = tensor.insert_slice %filled into %a[%i] [4] [1] : S into B
        %u = linalg.add ins(%whole, %t : B, B) outs(%t : B) -> B
        scf.yield %u : B
      }"""),
    "an input may be a shifted view of the init": function("""
      %low = tensor.extract_slice %a[0] [4] [1] : B to S
      %high = tensor.extract_slice %a[1] [4] [1] : B to S
      %x = arith.select %p, %low, %high : S
      %y = linalg.add ins(%x, %small : S, S) outs(%high : S) -> S
      %r = tensor.insert_slice %y into %b[0] [4] [1] : S into B"""),
    "one empty tensor is two inits of a loop": function("""
      %e = tensor.empty() : B
      %r, %x, %y = scf.for %i = %c0 to %n step %c1 iter_args(%t = %b, %u = %e, %v = %e)
          -> (B, B, B) {
        %first = linalg.fill ins(%k : i32) outs(%u : B) -> B
        %second = linalg.copy ins(%a : B) outs(%v : B) -> B
        %sum = linalg.add ins(%first, %second : B, B) outs(%t : B) -> B
        scf.yield %sum, %first, %second : B, B, B
      }"""),
    "a region in a cycle of blocks writes an earlier tensor": function("""
      %base = tensor.splat %k : B
      cf.br ^again(%c0, %b : index, B)
    ^again(%i: index, %t: B):
      %x = tensor.extract %base[%c1] : B
      %r = tensor.insert %x into %t[%i] : B
      scf.if %p {
        %zero = arith.constant 0 : i32
        %w = tensor.insert %zero into %base[%c1] : B
        %y = tensor.extract %w[%c0] : B
        memref.store %y, %log[] : memref<i32>
      }
      %next = arith.addi %i, %c1 : index
      %more = arith.cmpi slt, %next, %n : index
      cf.cond_br %more, ^again(%next, %r : index, B), ^done
    ^done:"""),
    "threads write what may be a tensor from outside": function("""
      %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%t = %b) -> B {
        %y = scf.execute_region -> S {
          cf.br ^next(%small : S)
        ^next(%x: S):
          %part = tensor.extract_slice %a[%i] [4] [1] : B to S
          %copy = linalg.copy ins(%part : S) outs(%x : S) -> S
          scf.yield %copy : S
        }
        scf.forall.in_parallel { tensor.parallel_insert_slice %y into %t[%i] [4] [1] : S into B }
      }"""),
    "a function returns a buffer of a vaguer shape": function(
        "%x = tensor.cast %a : B to tensor<?xi32>\n%r = tensor.cast %x : tensor<?xi32> to B", "g"
    )
    + function(f"""%x = {CALL} -> B
      %r = tensor.insert %k into %x[%c1] : B
      %s = linalg.add ins(%x, %b : B, B) outs(%b : B) -> B"""),
    "a long chain of choices": function(
        "%x0 = tensor.cast %a : B to B\n"
        + "".join(
            f"%y{n} = tensor.splat %k : B\n%x{n + 1} = arith.select %p, %x{n}, %y{n} : B\n"
            for n in range(40)
        )
        + "%r = tensor.insert %k into %a[%c1] : B\n%s = tensor.cast %x40 : B to B"
    ),
}


@pytest.mark.parametrize("name", TRAPS)
@pytest.mark.parametrize("heuristic", ["bottom-up", "top-down"])
def test_traps(name, heuristic):
    result = bufferized(TRAPS[name], f"{WHOLE} analysis-heuristic={heuristic}")
    assert outputs(result) == outputs(TRAPS[name])


def test_a_constant_from_a_function_that_was_not_analysed():
    text = CONSTANT + UPDATES_A_CALLS_RESULT
    assert outputs(bufferized(text, f"{WHOLE} no-analysis-func-filter=g")) == outputs(text)


def test_a_loaded_global_is_copied_if_it_is_read_after_a_store():
    def lowered(order):
        ops = {
            "read": f"%x = tensor.extract %old[%c0] : {BIG}",
            "store": f"ml_program.global_store @state = %a : {BIG}",
        }
        body = "\n".join(ops[each] for each in order)
        load = f"%old = ml_program.global_load @state : {BIG}"
        declared = f"ml_program.global private mutable @state(dense<0> : {BIG}) : {BIG}\n"
        return bufferized(declared + function(f"{load}\n{body}\n%r = tensor.cast %a : B to B"))

    assert "memref.alloc" in lowered(["store", "read"])
    assert "memref.alloc" not in lowered(["read", "store"])


@pytest.mark.parametrize(("between", "is_eliminated"), [("", True), ("memref.load %m[%i]", False)])
def test_a_buffer_is_not_written_early_while_it_is_read(between, is_eliminated):
    read = between and f"%old = {between} : memref<8xi32>"
    text = f"""func.func @f(%m: memref<8xi32>, %i: index, %k: i32) {{
      %e = tensor.empty() : {BIG}
      %t = linalg.fill ins(%k : i32) outs(%e : {BIG}) -> {BIG}
      {read}
      bufferization.materialize_in_destination %t in restrict writable %m
          : ({BIG}, memref<8xi32>) -> ()
      return
    }}"""
    result = bufferized(text, before=["eliminate-empty-tensors"])
    assert ("memref.alloc" not in result) == is_eliminated
