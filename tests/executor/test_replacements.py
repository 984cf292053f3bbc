"""Ops are compared with what replaced them, apart from the function that holds them."""

import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.replacements import compare_ops
from transformd.ir.text import PrintOptions, print_ir


def verdict(old, new, type="tensor<6x6xf32>"):
    text = f"""func.func @f(%a: !t, %c: !t) {{
      %b = "my.source"() : () -> !t
      {old}
      {new}
      return
    }}"""
    root = api.read(text.replace("!t", type), "test")
    (function,) = root.body.entry
    _, first, second, _ = function.body.entry
    printed, uses = print_ir(root, PrintOptions()), [len(each.uses) for each in first.operands]
    found = compare_ops([first], [second])
    assert print_ir(root, PrintOptions()) == printed
    assert [len(each.uses) for each in first.operands] == uses
    return found


def binary(name, operands, results="-> !t"):
    return f"linalg.{name} ins({operands} : !t, !t) outs(%c : !t) {results}"


@pytest.mark.parametrize(("name", "expected"), [("add", "same"), ("matmul", "different")])
@pytest.mark.parametrize(
    ("type", "results"), [("tensor<6x6xf32>", "-> !t"), ("memref<?x?xf32>", "")]
)
def test_swapped_operands(name, expected, type, results):
    found = verdict(binary(name, "%a, %b", results), binary(name, "%b, %a", results), type)
    assert found.verdict == expected


def test_an_op_with_no_meaning_is_named():
    found = verdict(binary("add", "%a, %b"), '"my.add"(%a, %b) : (!t, !t) -> !t')
    assert found.verdict == "not_checked"
    assert "my.add" in found.reason
