"""Reorders and drops the arguments and results of a function, and of its calls."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.layouts import permuted, sorting_order
from transformd.ir.core import ArrayAttr, FunctionType, IRMapping, Operation, Symbols, TypeAttr
from transformd.ir.core.symbols import symbol_references
from transformd.ir.dialects import func
from transformd.ir.rewrite import Point, Rewriter


def users_of(function: func.Func, root: Operation) -> list[Operation]:
    """The ops that call it or name it otherwise."""
    symbols = Symbols()
    return [
        op
        for op in root.walk()
        if any(symbols.lookup(op.parent or op, name) is function for name in symbol_references(op))
    ]


def _select_attributes(
    rewriter: Rewriter, op: Operation, arguments: Sequence[int], results: Sequence[int]
) -> None:
    for key, order in ("arg_attrs", arguments), ("res_attrs", results):
        if isinstance(listed := op.attributes.get(key), ArrayAttr):
            rewriter.set_attribute(op, key, ArrayAttr(permuted(listed.elements, order)))


def select_signature(
    rewriter: Rewriter, function: func.Func, arguments: Sequence[int], results: Sequence[int]
) -> None:
    """Argument `n` becomes the old `arguments[n]`, and likewise results. One left out is unused."""
    old, entry = function.function_type, function.body.entry
    type = FunctionType(permuted(old.inputs, arguments), permuted(old.results, results))
    rewriter.set_attribute(function, "function_type", TypeAttr(type))
    _select_attributes(rewriter, function, arguments, results)
    rewriter.set_arguments(entry, permuted(entry.arguments, arguments))
    for block in function.body.blocks:
        if isinstance(end := block.last, func.Return):
            rewriter.set_operands(end, permuted(end.operands, results))


def select_in_call(
    rewriter: Rewriter, call: func.Call, arguments: Sequence[int], results: Sequence[int]
) -> None:
    """What `select_signature` asks of a call."""
    operands, types = permuted(call.operands, arguments), permuted(call.result_types, results)
    with rewriter.at(Point.before(call), call.location):
        new = rewriter.insert(IRMapping().clone(call, operands, types))
    _select_attributes(rewriter, new, arguments, results)
    rewriter.replace(call, permuted(new.results, sorting_order(results)))
