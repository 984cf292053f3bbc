"""Guesses which tensors of a function are which tensors of its transformed version.

Each such pair is a cut: the ops that compute it can be compared apart from the ops that use it. A
wrong guess costs time and nothing else, since every cut is tested.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from operator import itemgetter
from typing import NamedTuple

from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.homes import gathered_views
from transformd.interpreter.executor.rules import find_rule
from transformd.ir.core import FloatType, Operation, RankedTensorType, Type, UnknownOp, Value
from transformd.ir.core.traits import ALLOCATES, ConstantLike
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func, linalg
from transformd.ir.interfaces.effects import is_buffer

_MOST_CANDIDATES = 12
_LARGEST_CONE = 300


class Cut(NamedTuple):
    old: Value
    new: Value


def is_static_tensor(type: Type) -> bool:
    return isinstance(type, RankedTensorType) and type.is_static


def is_setup(op: Operation) -> bool:
    """Whether it can do no more than make, fill or reshape a tensor, or compute a scalar."""
    if isinstance(op, linalg.Structured):
        return isinstance(op, linalg.Fill)
    return not op.regions


class Side:
    """The top-level ops of one version of a function with a single block."""

    def __init__(self, function: func.Func, prints: Fingerprints) -> None:
        self.function, self.prints = function, prints
        self.ops = function.body.entry.without_terminator()
        self.place = {op: at for at, op in enumerate(self.ops)}
        self.impure = {op: None for op in self.ops if not _is_pure(op)}
        self.given: set[Operation | None] = set()
        """The constants, and the setup that follows from them alone."""
        for op in self.ops:
            is_simple = op not in self.impure and is_setup(op)
            if is_simple and all(each.op in self.given for each in prints.inputs(op)):
                self.given.add(op)
        self.cuts: dict[Value, Cut] = {}
        self._views = gathered_views(function)
        """These are never cuts, since a fresh input has no gaps."""

    def tensors(self) -> Iterator[tuple[Operation, Value]]:
        for op in self.ops:
            if op not in self.given:
                tensors = (each for each in op.results if isinstance(each.type, RankedTensorType))
                yield from ((op, each) for each in tensors if each.uses and each not in self._views)

    def cone(self, root: Operation) -> _Cone | None:
        """What `root` is computed from, back to the cuts. None if that is too much."""
        ops, sources, constants = {root: None}, set[Hashable](), set[int]()
        pending = [root]
        while pending:
            for value in self.prints.inputs(pending.pop()):
                op = value.op
                if op is None or value in self.cuts:
                    sources.add(self.cuts[value] if op else value.index)
                elif ConstantLike in op.traits:
                    constants.add(self.prints.of(op).number)
                elif op not in ops:
                    ops[op] = None
                    pending.append(op)
            if len(ops) > _LARGEST_CONE:
                return None
        is_closed = root in self.impure or not any(op in self.impure for op in ops)
        return _Cone([*ops], sources, constants) if is_closed else None


class _Cone(NamedTuple):
    ops: list[Operation]
    sources: set[Hashable]
    """The cuts, and the numbers of the function's arguments."""
    constants: set[int]


def _is_pure(op: Operation) -> bool:
    if isinstance(op, UnknownOp):
        return find_rule(op) is not None
    effects = op.effects()
    return not effects or (effects == ALLOCATES and not any(map(is_buffer, op.results)))


def find_cuts(old: Side, new: Side, *, allow_dynamic: bool) -> list[Cut]:
    """In the order of the original. It fills the `cuts` of both sides."""
    return _Matcher(old, new).run(allow_dynamic)


class _Matcher:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new, self.prints = old, new, old.prints
        self.groups: dict[Hashable, list[Value]] = defaultdict(list)
        """The values of the new side that have no match yet, by type and by fingerprint."""
        for op, value in new.tensors():
            self.groups[value.type].append(value)
            self.groups[self._look(op, value)].append(value)
        self.waiting: dict[Hashable, int] = defaultdict(int)
        """By fingerprint, how many values of the old side are still to come."""
        for op, value in old.tensors():
            self.waiting[self._look(op, value)] += 1
        self._kinds: dict[Operation, list[str]] = {}
        self._is_balanced: dict[str, bool] | None = None
        """For each kind of float op that both versions have, whether they have as many."""

    def _look(self, op: Operation, value: Value) -> Hashable:
        return self.prints.of(op).number, value.index

    def _place(self, value: Value) -> int:
        assert value.op
        return self.new.place[value.op]

    def run(self, allow_dynamic: bool) -> list[Cut]:
        cuts = []
        for op, value in self.old.tensors():
            may_cut = allow_dynamic or is_static_tensor(value.type)
            if may_cut and (twin := self._twin(op, value)) and twin.op:
                cuts.append(Cut(value, twin))
                self.old.cuts[value] = self.new.cuts[twin] = cuts[-1]
                for group in (self.groups[twin.type], self.groups[self._look(twin.op, twin)]):
                    del group[
                        group.index(twin, bisect_left(group, self._place(twin), key=self._place))
                    ]
            self.waiting[self._look(op, value)] -= 1
        return cuts

    def _twin(self, op: Operation, value: Value) -> Value | None:
        """Best is the same op on the same sources; then other ops that do the same arithmetic."""
        cone, look = self.old.cone(op), self._look(op, value)
        if cone is None:
            return None
        start = max((self._place(c.new) for c in cone.sources if isinstance(c, Cut)), default=0)
        peers = self.groups[look]
        is_lost = len(peers) < self.waiting[look]
        ranked = []
        for key in (look,) if op in self.old.impure else (look, value.type):
            for twin, other in self._candidates(key, start):
                is_usable = key == look or twin.op not in self.new.impure
                if other.sources != cone.sources or not is_usable:
                    continue
                if self._numbers(other) == self._numbers(cone):
                    return twin
                if self._arithmetic(other) == self._arithmetic(cone):
                    # Where an op like this one was rewritten, its look-alike may be a later layer.
                    is_worse = key != look and not is_lost
                    rank = other.constants != cone.constants, is_worse, self._place(twin)
                    ranked.append((rank, twin))
        if ranked:
            return min(ranked, key=itemgetter(0))[1]
        # The sources differ after a fault. As many ops like this one are left on either side.
        if len(peers) == self.waiting[look] and peers[0].op and self.new.cone(peers[0].op):
            return peers[0]
        return None

    def _numbers(self, cone: _Cone) -> object:
        return [self.prints.of(op).number for op in cone.ops], cone.constants

    def _candidates(self, key: Hashable, start: int) -> Iterator[tuple[Value, _Cone]]:
        group = self.groups[key]
        first = bisect_left(group, start, key=self._place)
        for twin in group[first : first + _MOST_CANDIDATES]:
            if twin.op and (cone := self.new.cone(twin.op)):
                yield twin, cone

    def _arithmetic(self, cone: _Cone) -> dict[str, int]:
        """The kinds of float op in a cone, of those that both versions of the function have.

        Where nothing was unrolled or folded, their number tells one layer from two.
        """
        if self._is_balanced is None:
            first, second = (self._kinds_in(side.ops) for side in (self.old, self.new))
            self._is_balanced = {kind: first[kind] == second[kind] for kind in first & second}
        return {
            kind: count if self._is_balanced[kind] else 1
            for kind, count in self._kinds_in(cone.ops).items()
            if kind in self._is_balanced
        }

    def _kinds_in(self, ops: list[Operation]) -> Counter[str]:
        for op in ops:
            if op not in self._kinds:
                self._kinds[op] = [
                    each.name
                    for each in op.walk(expand=True)
                    if each.dialect in ("arith", "math")
                    and each.operands
                    and isinstance(element_of(each.operands[-1].type), FloatType)
                ]
        return Counter(kind for op in ops for kind in self._kinds[op])
