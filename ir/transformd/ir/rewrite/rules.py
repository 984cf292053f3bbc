"""Tables of patterns and folds, indexed by the op that they start from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, Final, TypeVar

from transformd.ir.core import Attribute, Operation, Type, Value, constant_of
from transformd.ir.core.traits import Commutative, Trait
from transformd.ir.define.interface import Interface
from transformd.ir.rewrite.rewriter import Rewriter

Pattern = Callable[[Any, Rewriter], bool]
"""Rewrites its op, with the insertion point in front of it. False means that nothing changed."""

Folded = Value | Attribute
Fold = Callable[[Any, Rewriter], Folded | Sequence[Folded] | bool | None]
"""Creates no op. Gives what each result is, True if it changed its op in place, or None."""

Root = type[Operation] | type[Interface]
"""The ops that a rule starts from: those of a class, or those with a model of an interface."""

Maker = type[Operation] | Trait
"""The ops of a class, or those with a trait."""

Rule = TypeVar("Rule", bound=Callable[..., object])

_BENEFIT: Final = attrgetter("benefit")


class Entry:
    """A rule as it was registered."""

    def __init__(
        self, rule: Any, roots: tuple[Root, ...], benefit: int, behind: tuple[Maker, ...]
    ) -> None:
        self.rule = rule
        self.roots = roots
        self.benefit = benefit
        self.behind = behind

    def looks_at(self, maker: Operation) -> bool:
        for each in self.behind:
            if each in maker.traits if isinstance(each, Trait) else isinstance(maker, each):
                return True
        return False


class _Choice:
    """The rules of one kind of op, in order. A set of them is a number with a bit for each."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._unconditional = sum([1 << n for n, each in enumerate(entries) if not each.behind])
        self._has_conditions = any(each.behind for each in entries)
        self._usual = self._listed(self._unconditional)
        self._by_maker: dict[object, int] = {}
        self._lists: dict[int, list[Any]] = {}

    def for_op(self, op: Operation) -> list[Any]:
        if not self._has_conditions:
            return self._usual
        chosen = 0
        for value in op.operands:
            maker = value.op
            if maker is not None:
                bits = self._by_maker.get(type(maker))
                chosen |= self._learn(maker) if bits is None else bits
        if not chosen:
            return self._usual
        found = self._lists.get(chosen)
        if found is None:
            found = self._lists[chosen] = self._listed(chosen | self._unconditional)
        return found

    def _learn(self, maker: Operation) -> int:
        bits = sum([1 << n for n, each in enumerate(self._entries) if each.looks_at(maker)])
        self._by_maker[type(maker)] = bits
        return bits

    def _listed(self, chosen: int) -> list[Any]:
        return list({each.rule: None for n, each in enumerate(self._entries) if chosen >> n & 1})


class RuleTable:
    """Rules for a base class serve its subclasses. Higher `benefit` goes first, then the older.

    `load` is called with an op's dialect before that op's rules are looked up.
    """

    def __init__(self, *included: RuleTable, load: Callable[[str], None] | None = None) -> None:
        self._included = included
        self._load = load
        self.entries: list[Entry] = []
        self._by_kind: dict[type[Operation], _Choice] = {}
        # A step joins tables anew each time that it runs, so each keeps its own part of the answer.
        self._own_by_kind: dict[type[Operation], list[Entry]] = {}

    def on(
        self, *kinds: Root, benefit: int = 1, behind: Maker | tuple[Maker, ...] = ()
    ) -> Callable[[Rule], Rule]:
        """With `behind`, the rule is tried only if such an op makes one of the operands."""
        makers = behind if isinstance(behind, tuple) else (behind,)

        def register(rule: Rule) -> Rule:
            self.entries.append(Entry(rule, kinds, benefit, makers))
            self._by_kind.clear()
            self._own_by_kind.clear()
            return rule

        return register

    def for_op(self, op: Operation) -> list[Any]:
        """The rules that may apply to it as it is now."""
        choice = self._by_kind.get(type(op))
        if choice is None:
            ranked = self._matching(op)
            ranked.sort(key=_BENEFIT, reverse=True)
            choice = self._by_kind[type(op)] = _Choice(ranked)
        return choice.for_op(op)

    def _matching(self, op: Operation) -> list[Entry]:
        own = self._own_by_kind.get(type(op))
        if own is None:
            if self._load:
                self._load(op.dialect)
            own = [each for each in self.entries if _is_one_of(op, each.roots)]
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

    def for_op(self, op: Operation) -> list[Any]:
        """The folds that may apply to it as it is now."""
        folds = self.folds.for_op(op)
        return [*folds, _move_constants_last] if _has_early_constant(op) else folds

    def fold(self, op: Operation, rewriter: Rewriter) -> Sequence[Folded] | bool:
        return try_folds(self.for_op(op), op, rewriter)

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


def try_folds(folds: list[Any], op: Operation, rewriter: Rewriter) -> Sequence[Folded] | bool:
    """What each result is; else whether `op` changed in place."""
    for fold in folds:
        found = fold(op, rewriter)
        if found is True:
            return True
        if found:
            return [found] if isinstance(found, (Value, Attribute)) else found
    return False


def _has_early_constant(op: Operation) -> bool:
    operands = op.operands
    for at in range(len(operands) - 1):
        maker = operands[at].op
        if maker is not None and maker.is_constant_like:
            return Commutative in op.traits
    return False


def _move_constants_last(op: Operation, rewriter: Rewriter) -> bool:
    ordered = sorted(op.operands, key=lambda value: constant_of(value) is not None)
    if ordered == op.operands:
        return False
    rewriter.set_operands(op, ordered)
    return True
