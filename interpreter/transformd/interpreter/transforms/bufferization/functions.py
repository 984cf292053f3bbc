"""Bufferization across calls: the order of the functions, and what each does to its tensors."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization.alias_sets import AliasSet
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.dataflow import Summary
from transformd.interpreter.transforms.bufferization.interface import TENSORS, is_tensor, owner_of
from transformd.ir.core import (
    Attribute,
    DictionaryAttr,
    FunctionType,
    Operation,
    RankedTensorType,
    StringAttr,
    Symbols,
    Value,
)
from transformd.ir.define.kinds import DictionaryList
from transformd.ir.dialects import func, memref
from transformd.ir.rewrite import Rewriter

ACCESS = "bufferization.access"
WRITABLE = "bufferization.writable"
BUFFER_LAYOUT = "bufferization.buffer_layout"


def has_tensor_signature(function: func.Func) -> bool:
    type = function.function_type
    return any(isinstance(each, TENSORS) for each in (*type.inputs, *type.results))


def returns_of(function: func.Func) -> list[func.Return]:
    return [block.last for block in function.body.blocks if isinstance(block.last, func.Return)]


def callees_first(module: Operation, symbols: Symbols) -> tuple[list[func.Func], list[func.Func]]:
    """The functions, each after those that it passes tensors to; and those that recursion bars."""
    functions = [
        op
        for region in module.regions
        for block in region.blocks
        for op in block
        if isinstance(op, func.Func)
    ]
    callers: dict[Operation, dict[func.Func, None]] = {each: {} for each in functions}
    waiting = dict.fromkeys(functions, 0)
    is_any_called = sum(map(has_tensor_signature, functions)) > 0
    for function in functions if is_any_called else ():
        for call in function.walk():
            if isinstance(call, func.Call):
                callee = symbols.lookup(call, call.callee)
                if not isinstance(callee, func.Func) or callee not in callers:
                    continue
                if has_tensor_signature(callee) and function not in callers[callee]:
                    callers[callee][function] = None
                    waiting[function] += 1
    ordered, ready = [], [each for each in functions if not waiting[each]]
    while ready:
        ordered.append(ready.pop())
        for caller in callers[ordered[-1]]:
            waiting[caller] -= 1
            if not waiting[caller]:
                ready.append(caller)
    return ordered, [each for each in functions if waiting[each]]


def summarize(function: func.Func, analysis: Analysis) -> Summary:
    summary, type = Summary(), function.function_type
    inputs = [at for at, each in enumerate(type.inputs) if isinstance(each, TENSORS)]
    for at in inputs:
        stated = function.argument_attributes(at).get(ACCESS)
        if isinstance(stated, StringAttr):
            reads, writes = "read" in stated.value, "write" in stated.value
        elif function.is_declaration:
            reads = writes = True
        else:
            argument = function.body.entry.arguments[at]
            reads = analysis.flow.is_read(argument)
            writes = bool(analysis.set_of(argument).writes.entries)
        if reads:
            summary.read.add(at)
        if writes:
            summary.written.add(at)
    if function.is_declaration:
        outputs = [at for at, each in enumerate(type.results) if isinstance(each, TENSORS)]
        summary.aliases = dict.fromkeys(inputs, outputs)
    else:
        _relate_results(function, analysis, summary)
    return summary


def _relate_results(function: func.Func, analysis: Analysis, summary: Summary) -> None:
    arguments: dict[AliasSet, list[Value]] = {}
    for argument in filter(is_tensor, function.body.entry.arguments):
        arguments.setdefault(analysis.set_of(argument), []).append(argument)
    sure: dict[int, set[int | None]] = {}
    for end in returns_of(function):
        first_in: dict[AliasSet, int] = {}
        for use in analysis.flow.uses.get(end, ()):
            home, at = analysis.set_of(use.value), use.position
            beside = arguments.get(home, [])
            for argument in beside:
                if at not in summary.aliases.setdefault(argument.index, []):
                    summary.aliases[argument.index].append(at)
            ranked = [each for each in beside if isinstance(each.type, RankedTensorType)]
            same = (each.index for each in ranked if analysis.are_equivalent(each, use.value))
            sure.setdefault(at, set()).add(index := next(same, None))
            if index is not None:
                summary.returned.setdefault(end, {})[at] = index
            if first_in.setdefault(home, at) != at and not beside:
                summary.shared.append((first_in[home], at))
            if home.read_only and _holds_constant(home, function, analysis):
                summary.read_only.add(at)
    for at, found in sure.items():
        if len(found) == 1 and (index := found.pop()) is not None:
            summary.equivalent[at] = index


def _holds_constant(home: AliasSet, function: func.Func, analysis: Analysis) -> bool:
    """An argument that the function may not write is still its caller's to write."""
    return any(
        owner_of(each) is not function and not analysis.flow.is_writable(each)
        for each in home.members
    )


def return_precise_types(rewriter: Rewriter, function: func.Func) -> None:
    """Returns what a `memref.cast` was given in place of its result, where all returns agree."""
    ends, type = returns_of(function), function.function_type
    results = list(type.results)
    for at in range(len(results)) if ends else ():
        values = [end.operands[at] for end in ends]
        values = [each.op.source if isinstance(each.op, memref.Cast) else each for each in values]
        if values[0].type is not results[at] and all(v.type is values[0].type for v in values):
            results[at] = values[0].type
            for end, value in zip(ends, values, strict=True):
                rewriter.set_operand(end, at, value)
    if tuple(results) != type.results:
        rewriter.update(function, function_type=FunctionType(type.inputs, tuple(results)))


def set_argument_attributes(
    rewriter: Rewriter, function: func.Func, entries: list[dict[str, Attribute]]
) -> None:
    stored = DictionaryList.encode(tuple(map(DictionaryAttr.of, entries))) if any(entries) else None
    if stored is not function.attributes.get("arg_attrs"):
        rewriter.set_attribute(function, "arg_attrs", stored)


def drop_bufferization_attributes(rewriter: Rewriter, function: func.Func) -> None:
    if function.arg_attrs and not function.is_declaration:
        kept = [
            {key: value for key, value in each.entries if key not in (WRITABLE, BUFFER_LAYOUT)}
            for each in function.arg_attrs
        ]
        set_argument_attributes(rewriter, function, kept)
