"""Writes the analysis's findings into the IR, as attributes that tests match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from transformd.interpreter.transforms.bufferization import functions
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.dataflow import Summary, Use
from transformd.interpreter.transforms.bufferization.interface import TENSORS, is_tensor, owner_of
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import I64, UNIT, ArrayAttr, Attribute, IntegerAttr, StringAttr, Value
from transformd.ir.dialects import func
from transformd.ir.rewrite import Rewriter
from transformd.ir.text.naming import Names

_ACCESSES = {
    (False, False): "none",
    (True, False): "read",
    (False, True): "write",
    (True, True): "read-write",
}


def _array(items: Iterable[Attribute]) -> ArrayAttr:
    return ArrayAttr(tuple(items))


class Annotator:
    """Conflicts are numbered from 0, through all the functions of one run."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._counts: Counter[str] = Counter()

    def annotate(self, analysis: Analysis, summary: Summary | None = None) -> None:
        options, root = analysis.options, analysis.flow.root
        if options.print_conflicts:
            for use, reason in analysis.refusals.items():
                self._mark_refusal(analysis, use, reason)
        if options.test_analysis_only:
            self._mark_decisions(analysis)
            if summary and isinstance(root, func.Func):
                self._mark_summary(root, summary)
        if options.dump_alias_sets:
            self._mark_alias_sets(analysis)

    def _next(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"{letter}_{self._counts[letter] - 1}"

    def _mark_refusal(self, analysis: Analysis, use: Use, reason: Reason) -> None:
        mark = self._rewriter.set_attribute
        if reason.cause == "conflict" and reason.write and reason.read and reason.value:
            name = self._next("C")
            mark(reason.write.op, f"{name}[CONFL-WRITE: {reason.write.position}]", UNIT)
            mark(reason.read.op, f"{name}[READ: {reason.read.position}]", UNIT)
            mark(owner_of(reason.value), f"{name}[DEF: {_role(reason.value)}]", UNIT)
        elif reason.cause == "read-only" and reason.value:
            key = f"{self._next('W')}[NOT-WRITABLE: {_role(reason.value)}]"
            mark(owner_of(reason.value), key, UNIT)

    def _mark_decisions(self, analysis: Analysis) -> None:
        for op, uses in analysis.flow.uses.items():
            if uses:
                words = ["none"] * len(op.operands)
                for use in uses:
                    words[use.position] = "true" if use.is_in_place else "false"
                marks = _array(map(StringAttr, words))
                self._rewriter.set_attribute(op, "__inplace_operands_attr__", marks)

    def _mark_summary(self, function: func.Func, summary: Summary) -> None:
        type = function.function_type
        entries = [dict(function.argument_attributes(at)) for at in range(len(type.inputs))]
        for at, each in enumerate(type.inputs):
            if isinstance(each, TENSORS):
                access = _ACCESSES[at in summary.read, at in summary.written]
                entries[at][functions.ACCESS] = StringAttr(access)
        functions.set_argument_attributes(self._rewriter, function, entries)
        for end, same in summary.returned.items():
            marks = _array(IntegerAttr(same.get(at, -1), I64) for at in range(len(type.results)))
            self._rewriter.set_attribute(end, "__equivalent_func_args__", marks)

    def _mark_alias_sets(self, analysis: Analysis) -> None:
        names = Names(analysis.flow.root).values
        lists: dict[Value, list[Value]] = {}
        for first, second in analysis.joins:
            joined = lists.get(first, [first]) + lists.get(second, [second])
            lists |= dict.fromkeys(joined, joined)

        def sets_of(values: Iterable[Value]) -> ArrayAttr:
            members = (lists.get(value, [value]) for value in values if is_tensor(value))
            return _array(_array(StringAttr(names[value]) for value in each) for each in members)

        mark = self._rewriter.set_attribute
        for op in analysis.flow.models:
            if any(map(is_tensor, op.results)):
                mark(op, "__opresult_alias_set_attr__", sets_of(op.results))
            if any(is_tensor(a) for r in op.regions for b in r.blocks for a in b.arguments):
                regions = (_array(sets_of(b.arguments) for b in r.blocks) for r in op.regions)
                mark(op, "__bbarg_alias_set_attr__", _array(regions))


def _role(value: Value) -> str:
    return f"{'result' if value.op else 'bbArg'} {value.index}"
