"""Removes the results of a function that only hand an argument back."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.transforms.bufferization.functions import returns_of
from transformd.ir.core import FunctionType, Operation, Symbols, Value
from transformd.ir.dialects import func, memref
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter


def drop_equivalent_results(rewriter: Rewriter, module: Operation) -> None:
    """A function that is public, or used as a value, may have callers that it cannot mend."""
    calls: dict[Operation | None, list[func.Call]] = {}
    escaping: set[Operation | None] = set()
    symbols = Symbols()
    for op in module.walk():
        if isinstance(op, func.Call):
            calls.setdefault(symbols.lookup(op, op.callee), []).append(op)
        elif isinstance(op, func.Constant):
            escaping.add(symbols.lookup(op, op.value))
    for op in module.regions[0].entry:
        if not isinstance(op, func.Func) or op.sym_visibility in (None, "public") or op in escaping:
            continue
        if dropped := _returned_arguments(op):
            _drop_results(rewriter, op, dropped)
            for call in calls.get(op, ()):
                _mend_call(rewriter, call, op, dropped)


def _returned_arguments(function: func.Func) -> dict[int, int]:
    """For each result that is always one argument, the position of that argument."""
    found = {}
    for at, values in enumerate(zip(*(end.operands for end in returns_of(function)), strict=True)):
        first, *others = map(_before_casts, values)
        if first in function.body.entry.arguments and all(each is first for each in others):
            found[at] = first.index
    return found


def _before_casts(value: Value) -> Value:
    while isinstance(value.op, memref.Cast):
        value = value.op.source
    return value


def _drop_results(rewriter: Rewriter, function: func.Func, dropped: dict[int, int]) -> None:
    type, attributes = function.function_type, without(function.res_attrs or (), dropped)
    rewriter.update(
        function,
        function_type=FunctionType(type.inputs, without(type.results, dropped)),
        res_attrs=attributes if any(each.entries for each in attributes) else None,
    )
    for end in returns_of(function):
        rewriter.set_operands(end, without(end.operands, dropped))


def _mend_call(
    rewriter: Rewriter, call: func.Call, function: func.Func, dropped: dict[int, int]
) -> None:
    rewriter.set_before(call)
    new = rewriter.create(
        func.Call,
        callee=call.callee,
        arguments=call.operands,
        outputs=function.function_type.results,
    )
    kept = iter(new.results)
    values = [
        cast_if_needed(rewriter, call.operands[dropped[at]], type) if at in dropped else next(kept)
        for at, type in enumerate(call.result_types)
    ]
    rewriter.replace(call, values)
