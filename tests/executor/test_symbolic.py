"""Where only loops and indices changed, a brief check follows terms and computes no numbers."""

import pytest

from transformd.interpreter.executor.check import compare
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.meter import DEFAULT_WORK
from transformd.interpreter.executor.runner import Runner
from transformd.interpreter.executor.symbolic import Symbolic
from transformd.ir.text import PrintOptions, parse, print_ir

BODY = """%x = memref.load %m[%i] : memref<?xf32>
  %y = arith.addf %x, %x : f32
  memref.store %y, %o[%i] : memref<?xf32>"""
FOR = f"scf.for %i = %c0 to %end step %c1 {{ {BODY} }}"
WHILE = f"""scf.while (%k = %c0) : (index) -> index {{
  %more = arith.cmpi slt, %k, %end : index
  scf.condition(%more) %k : index
}} do {{ ^bb0(%i: index):
  {BODY}
  %next = arith.addi %i, %c1 : index
  scf.yield %next : index }}"""
BRANCHES = f"""cf.br ^head(%c0 : index)
^head(%i: index):
  %more = arith.cmpi slt, %i, %end : index
  cf.cond_br %more, ^body, ^done
^body:
  {BODY}
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^done:"""


def function(body):
    return parse(f"""func.func @f(%m: memref<?xf32>, %o: memref<?xf32>, %n: index, %flag: i1) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %end = arith.constant 9 : index
      {body}
      return }}""").body.entry.first


def agree(before, after, work=DEFAULT_WORK):
    return Symbolic(Fingerprints(), work).functions_agree(function(before), function(after))


@pytest.mark.parametrize("after", [WHILE, BRANCHES, f"affine.for %i = 0 to 9 {{ {BODY} }}"])
def test_other_loops_that_take_the_same_steps_agree(after):
    assert agree(FOR, after)
    assert agree(after, FOR)
    assert not agree(FOR, after, work=20_000)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("slt", "sle"),
        ("slt, %k, %end", "slt, %k, %c1"),
        ("(%k = %c0)", "(%k = %c1)"),
        ("%o[%i]", "%m[%i]"),
        ("%o[%i]", "%o[%c0]"),
        ("addf", "mulf"),
        ("%x : f32", "%x fastmath<fast> : f32"),
        ("%next =", "%far = memref.load %m[%end] : memref<?xf32>\n%next ="),
        ("%next =", "%none = arith.divsi %i, %c0 : index\n%next ="),
        ("%next =", "memref.store %y, %o[%i] : memref<?xf32>\n%next ="),
        ("%next =", 'cf.assert %flag, "no"\n%next ='),
        ("addi %i, %c1", "addi %i, %c0"),
    ],
)
def test_any_other_step_is_no_agreement(right, wrong):
    assert not agree(FOR, WHILE.replace(right, wrong), work=10_000_000)


def test_iterations_that_may_race_are_not_taken_in_order():
    racing = FOR.replace("%o[%i]", "%o[%c0]")
    parallel = racing.replace(
        "for %i = %c0 to %end step %c1", "parallel (%i) = (%c0) to (%end) step (%c1)"
    )
    assert not agree(racing, parallel)


def test_a_load_does_not_pass_a_store():
    load = "%x = memref.load %m[%c0] : memref<?xf32>"
    store = "%z = arith.constant 0.0 : f32\nmemref.store %z, %o[%c0] : memref<?xf32>"
    use = "memref.store %x, %o[%c1] : memref<?xf32>"
    assert not agree(f"{load}\n{store}\n{use}", f"{store}\n{load}\n{use}")


@pytest.mark.parametrize(
    "guard", ["scf.if %flag", "affine.if affine_set<()[s0] : (s0 == 0)>()[%n]"]
)
def test_a_changed_branch_on_data_is_left_to_the_numbers(guard):
    assert not agree(f"{guard} {{ {FOR} }}", f"{guard} {{ {WHILE} }}")
    assert not agree(f"{guard} {{ {FOR} }}", "")
    assert agree(f"{guard} {{ {FOR} }}\n{FOR}", f"{guard} {{ {FOR} }}\n{FOR}")


@pytest.mark.parametrize(
    "view",
    [
        "tensor.extract_slice %w[1, 0] [1, 4] [1, 1] : tensor<2x4xf32> to tensor<4xf32>",
        "tensor.collapse_shape %w [[0, 1]] : tensor<1x4xf32> into tensor<4xf32>",
    ],
)
def test_a_view_of_a_splat_is_that_splat(view):
    whole = view.partition(" : ")[2].split()[0]
    use = '"my.use"(%v) : (tensor<4xf32>) -> ()'
    before = f"%w = arith.constant dense<2.0> : {whole}\n%v = {view}\n{use}"
    after = f"%v = arith.constant dense<2.0> : tensor<4xf32>\n{use}"
    assert agree(before, after)
    assert not agree(before, after.replace("2.0", "3.0"))
    assert not agree(after, before)


def test_a_named_op_is_unchanged_by_its_generic_form_unless_its_body_is(monkeypatch):
    tensor = "tensor<4xf32>"
    named = parse(f"""func.func @f(%a: {tensor}, %b: {tensor}) -> {tensor} {{
      %0 = linalg.sub ins(%a, %b : {tensor}, {tensor}) outs(%a : {tensor}) -> {tensor}
      return %0 : {tensor} }}""")
    generic = print_ir(named, PrintOptions(generic=True))
    assert compare(named, parse(generic.replace("subf", "addf"))).check.verdict == "different"
    monkeypatch.delattr(Runner, "run")
    assert compare(named, parse(generic)).check.reason == "no function changed"
