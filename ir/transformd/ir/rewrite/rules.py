"""Tables of patterns and folds, indexed by the op that they start from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Final, TypeVar

from transformd.ir.core import Attribute, Operation, Type, Value, constant_of
from transformd.ir.core.traits import Commutative
from transformd.ir.define.interface import Interface
from transformd.ir.rewrite.rewriter import Rewriter

Pattern = Callable[[Any, Rewriter], bool]
"""Rewrites its op, with the insertion point in front of it. False means that nothing changed."""

Folded = Value | Attribute
Fold = Callable[[Any, Rewriter], Folded | Sequence[Folded] | bool | None]
"""Creates no op. Gives what each result is, True if it changed its op in place, or None."""

Root = type[Operation] | type[Interface]
"""The ops that a rule starts from: those of a class, or those with a model of an interface."""

Rule = TypeVar("Rule", bound=Callable[..., object])

_BENEFIT: Final = itemgetter(0)


class RuleTable:
    """Rules for a base class serve its subclasses. Higher `benefit` goes first, then the older.

    `load` is called with an op's dialect before that op's rules are looked up.
    """

    def __init__(self, *included: RuleTable, load: Callable[[str], None] | None = None) -> None:
        self._included = included
        self._load = load
        self.rules: list[tuple[tuple[Root, ...], int, Any]] = []
        self._by_kind: dict[type[Operation], list[Any]] = {}
        # A step joins tables anew each time that it runs, so each keeps its own part of the answer.
        self._own_by_kind: dict[type[Operation], list[tuple[int, Any]]] = {}

    def on(self, *kinds: Root, benefit: int = 1) -> Callable[[Rule], Rule]:
        def register(rule: Rule) -> Rule:
            self.rules.append((kinds, benefit, rule))
            self._by_kind.clear()
            self._own_by_kind.clear()
            return rule

        return register

    def for_op(self, op: Operation) -> list[Any]:
        found = self._by_kind.get(type(op))
        if found is None:
            ranked = self._matching(op)
            ranked.sort(key=_BENEFIT, reverse=True)
            found = self._by_kind[type(op)] = list({rule: None for _, rule in ranked})
        return found

    def _matching(self, op: Operation) -> list[tuple[int, Any]]:
        own = self._own_by_kind.get(type(op))
        if own is None:
            if self._load:
                self._load(op.dialect)
            own = [(benefit, rule) for kinds, benefit, rule in self.rules if _is_one_of(op, kinds)]
            self._own_by_kind[type(op)] = own
        found = own.copy()
        for table in self._included:
            found.extend(table._matching(op))
        return found


def _is_one_of(op: Operation, kinds: tuple[Root, ...]) -> bool:
    for kind in kinds:
        if kind.of(op) is not None if issubclass(kind, Interface) else isinstance(op, kind):
            return True
    return False


class Folder:
    """Runs folds. `materialize` builds the constant that stands for a folded op's attribute."""

    def __init__(
        self,
        folds: RuleTable,
        materialize: Callable[[Operation, Attribute, Type], Operation | None],
    ) -> None:
        self.folds = folds
        self.materialize = materialize

    def fold(self, op: Operation, rewriter: Rewriter) -> Sequence[Folded] | bool:
        """What each result is; else whether `op` changed in place."""
        for fold in self.folds.for_op(op):
            found = fold(op, rewriter)
            if found is True:
                return True
            if found:
                return [found] if isinstance(found, (Value, Attribute)) else found
        return (
            len(op.operands) > 1 and Commutative in op.traits and _move_constants_last(op, rewriter)
        )

    def as_values(
        self, op: Operation, folded: Sequence[Folded], rewriter: Rewriter
    ) -> list[Value] | None:
        """Inserts constants for the attributes in `folded`; None if one cannot be built."""
        values: list[Value] = []
        constants: list[Operation] = []
        for result, entry in zip(op.results, folded, strict=True):
            if isinstance(entry, Attribute):
                constant = self.materialize(op, entry, result.type)
                if constant is None:
                    return None
                constants.append(constant)
                entry = constant.results[0]
            if entry.type is not result.type or entry is result:
                return None
            values.append(entry)
        for constant in constants:
            rewriter.insert(constant)
        return values

    def insert_folded(self, rewriter: Rewriter, op: Operation) -> list[Value]:
        """Inserts a new op, unless it folds away. Returns the values that stand for its results."""
        quiet = Rewriter(rewriter.budget)
        rewriter.point.block.insert(op, rewriter.point.following)
        while (folded := self.fold(op, quiet)) is True:
            pass
        op.detach()
        values = self.as_values(op, folded, rewriter) if folded else None
        if values is None:
            return rewriter.insert(op).results
        op.erase()
        return values


def _move_constants_last(op: Operation, rewriter: Rewriter) -> bool:
    if all(constant_of(value) is None for value in op.operands[:-1]):
        return False
    ordered = sorted(op.operands, key=lambda value: constant_of(value) is not None)
    if ordered == op.operands:
        return False
    rewriter.set_operands(op, ordered)
    return True
