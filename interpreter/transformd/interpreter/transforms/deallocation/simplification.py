"""Settles at compile time what a `bufferization.dealloc` would find out by comparing addresses."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.transforms.deallocation.allocations import Allocations
from transformd.interpreter.transforms.deallocation.building import (
    Entry,
    boolean,
    dealloc,
    either,
)
from transformd.interpreter.transforms.drivers import canonical_patterns
from transformd.ir.core import Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.bufferization import Dealloc
from transformd.ir.rewrite import Point, Rewriter, RuleTable


def simplification_rules(rewriter: Rewriter) -> RuleTable:
    """They remember where buffers come from, so they serve one run."""
    rules, table = _Rules(Allocations(Landmarks(rewriter))), RuleTable(canonical_patterns(Dealloc))
    table.on(Dealloc)(rules.simplify)
    return table


class _Rules:
    def __init__(self, allocations: Allocations) -> None:
        self.allocations = allocations

    def simplify(self, op: Dealloc, rewriter: Rewriter) -> bool:
        if not op.results:
            return self.apart(op, rewriter)
        rules = self.retained_for_sure, self.never_retained, self.apart, self.always_owned
        return any(rule(op, rewriter) for rule in rules)

    def _with_partners(self, op: Dealloc) -> list[tuple[Entry, list[int]]]:
        partners = self.allocations.partners(op.memrefs, op.retained)
        return list(zip(op.entries, partners, strict=True))

    def retained_for_sure(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(m if c, rest) retain(m) -> dealloc(rest) retain(m), or c"""
        retained, kept = op.retained, []
        for (buffer, condition), places in self._with_partners(op):
            if not (places and all(self.allocations.are_same(buffer, retained[n]) for n in places)):
                kept.append((buffer, condition))
                continue
            with rewriter.at(Point.after(op)):
                for result in [op.results[at] for at in places]:
                    if constant_int(condition):
                        # Each `or` that folded would bring the driver back to all of `op`.
                        rewriter.replace_uses(result, condition)
                        continue
                    users = result.users
                    merged = either(rewriter, result, condition)
                    for user in users:
                        user.replace_operand(result, merged)
                        rewriter.modified(user)
        return _keep(rewriter, op, kept)

    def _reached(self, buffer: Value, retained: Sequence[Value], places: list[int]) -> list[int]:
        return [at for at in places if self.allocations.may_be_same(buffer, retained[at])]

    def never_retained(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(m) retain(another allocation) -> dealloc(m), and false"""
        retained, needed = op.retained, set[int]()
        for (buffer, _), places in self._with_partners(op):
            needed.update(self._reached(buffer, retained, [n for n in places if n not in needed]))
        if len(needed) == len(retained):
            return False
        nevers = {at: boolean(rewriter, False) for at in range(len(retained)) if at not in needed}
        new = dealloc(rewriter, op.entries, [retained[at] for at in sorted(needed)])
        results = iter(new.results)
        rewriter.replace(op, [nevers.get(at) or next(results) for at in range(len(retained))])
        return True

    def apart(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(m, other allocations) -> dealloc(m), dealloc(other allocations)"""
        if len(op.memrefs) < 2 or not any(loners := self.allocations.loners(op.memrefs)):
            return False
        retained, rest = op.retained, []
        findings: list[tuple[int, Value]] = []
        for (entry, places), is_alone in zip(self._with_partners(op), loners, strict=True):
            if is_alone:
                reached = self._reached(entry[0], retained, places)
                own = dealloc(rewriter, [entry], [retained[at] for at in reached])
                findings += zip(reached, own.results, strict=True)
            else:
                rest.append(entry)
        results = list(dealloc(rewriter, rest, retained).results)
        for at, finding in findings:
            results[at] = either(rewriter, results[at], finding)
        rewriter.replace(op, results)
        return True

    def always_owned(self, op: Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(m if true) retain(m) gives true; m is dropped once every result is known so"""
        retained, kept, known = op.retained, [], set[int]()
        changes = rewriter.changes
        for (buffer, condition), places in self._with_partners(op):
            is_owned = constant_int(condition)
            same = [
                n for n in places if is_owned and self.allocations.are_same(buffer, retained[n])
            ]
            for at in same:
                rewriter.replace_uses(op.results[at], condition)
            known.update(same)
            if not same:
                kept.append((buffer, condition))
        if len(known) == len(retained):
            _keep(rewriter, op, kept)
        return rewriter.changes != changes


def _keep(rewriter: Rewriter, op: Dealloc, entries: list[Entry]) -> bool:
    if len(entries) == len(op.memrefs):
        return False
    rewriter.update(
        op, memrefs=[buffer for buffer, _ in entries], conditions=[when for _, when in entries]
    )
    return True
