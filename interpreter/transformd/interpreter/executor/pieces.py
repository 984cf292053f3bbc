"""Compares two versions of a function a piece at a time, each on free operands.

A piece is what computes one cut from earlier cuts. The last piece has the ops with effects, and the
return. If every piece agrees, so do the functions. A piece that differs may still be right where
it stands, so it is tried with the ops before it, and then with the ops after it.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from transformd.interpreter.executor.cutouts import backward_slice, cut_out
from transformd.interpreter.executor.faults import CannotRun, NoEvidence, Stop, named
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.matching import Cut, Side, find_cuts
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.pair import Pair
from transformd.interpreter.executor.pairing import symbols_named
from transformd.interpreter.executor.symbolic import NOTE, Computation, Symbolic
from transformd.interpreter.executor.verdicts import Check
from transformd.ir.core import Attribute, FloatAttr, Operation, RankedTensorType, Value, constant_of
from transformd.ir.core.elements import DenseElementsAttr
from transformd.ir.core.traits import Elementwise
from transformd.ir.core.types import FloatType, MemRefType, element_of
from transformd.ir.dialects import func, linalg

_USERS_TO_PASS = 2
"""A difference is reported once it has passed through this many pieces that are right."""
_MOST_MERGES = 8
_MOST_CONTEXT = 12
_MOST_MOVES = 64
_FEW_OPS = 24
_UNCUT_RUN = 300_000_000


@dataclass(frozen=True)
class _Piece:
    old: Computation
    new: Computation
    arguments: list[list[Value]]
    numbers: tuple[int, int]
    cuts: list[Cut]
    """Those among the arguments."""
    is_lopsided: bool
    """Whether only one side uses one of those."""
    root: Cut | None
    inner: list[Cut]
    """The cuts that it computes on the way."""

    @property
    def is_tied(self) -> bool:
        """Whether it has sizes or integers among its operands, which other ops may constrain."""
        types = (free.type for free in (*self.old.free, *self.new.free))
        return not all(
            isinstance(type, FloatType)
            or (isinstance(type, RankedTensorType | MemRefType) and type.is_static)
            for type in types
        )


class _Suspicion(NamedTuple):
    check: Check
    passed: int
    merges: int


class Undecided(CannotRun):
    """The pieces differ in a way that only a run of the whole function can confirm."""


class Pieces:
    """`agreed` remembers the pieces that were found the same, since models repeat their layers."""

    def __init__(
        self,
        before: func.Func,
        after: func.Func,
        prints: Fingerprints,
        agreed: set[tuple[int, int]],
        symbolic: Symbolic | None = None,
    ) -> None:
        self.old, self.new = Side(before, prints), Side(after, prints)
        self.prints, self.agreed, self.symbolic = prints, agreed, symbolic
        is_long = len(self.old.ops) - len(self.old.given) > _FEW_OPS
        self.cuts = find_cuts(self.old, self.new, allow_dynamic=is_long)
        self._order = {cut: at for at, cut in enumerate(self.cuts)}
        self._exported = [cut for cut in self.cuts if cut.old.op in self.old.impure]
        self._suspects: dict[Cut, _Suspicion] = {}
        """The cuts that differ. They are cuts no longer, so the pieces that use them grow."""
        self._needs: dict[Cut | None, list[Cut]] = {}
        """For a cut that agreed only together with earlier ones, those. It never runs without them,
        since they may be wrong guesses, or keep its operands within a range that it relies on."""
        self._shares = 1
        self.notes: dict[str, None] = {}

    @staticmethod
    def can_split(before: func.Func, after: func.Func) -> bool:
        is_flat = len(before.body.blocks) == len(after.body.blocks) == 1
        return is_flat and before.function_type is after.function_type

    def search(self, meter: Meter, shares: int = 1) -> Check | None:
        """A difference, or None if there is good evidence of none. Otherwise it raises `Stop`.

        `shares` is how many functions draw on the meter.
        """
        roots = [*(cut for cut in self.cuts if cut.old.op not in self.old.impure), None]
        pieces = [self._piece(root) for root in roots]
        distinct = {each.numbers for each in pieces if each.numbers[0] != each.numbers[1]}
        self._shares = shares * max(len(distinct), 1)
        gaps: list[Stop] = []
        for root, piece in zip(roots, pieces, strict=True):
            try:
                if found := self._judge(root, piece, meter):
                    return None if self._agrees_as_one(meter) else found
            except Undecided:
                raise
            except Stop as stop:
                gaps.append(stop.with_traceback(None))
        if gaps:
            raise gaps[0]
        return None

    def _agrees_as_one(self, meter: Meter) -> bool:
        """The last word on a difference, where it is cheap: the cuts may have been wrong."""
        self._shares = 1
        with meter.capped(_UNCUT_RUN):
            return self._agrees(self._piece(None, set(self.cuts), exports=False), meter)

    def _judge(self, root: Cut | None, alone: _Piece, meter: Meter) -> Check | None:
        earlier = [self._suspects[cut] for cut in alone.cuts if cut in self._suspects]
        piece = self._piece(root, self._suspects) if earlier else alone
        try:
            found = self._confirmed(root, piece, meter)
        except Stop:
            if earlier and self._agrees(alone, meter):
                return self._verdict(piece, earlier[0].check)
            raise
        if found is None:
            return None
        suspicion = _Suspicion(found, 0, max((each.merges + 1 for each in earlier), default=0))
        if earlier and self._agrees(alone, meter):
            oldest = max(earlier, key=lambda each: each.passed)
            suspicion = oldest._replace(passed=oldest.passed + 1)
        if root is None or suspicion.passed >= _USERS_TO_PASS:
            return self._verdict(piece, suspicion.check)
        if suspicion.merges >= _MOST_MERGES:
            raise Undecided(found.reason)
        self._suspects[root] = suspicion
        return None

    def _verdict(self, piece: _Piece, found: Check) -> Check:
        if piece.is_tied:
            raise Undecided(found.reason)
        return found

    def _confirmed(self, root: Cut | None, piece: _Piece, meter: Meter) -> Check | None:
        """A piece that differs, or cannot run, on free operands is tried on those it really has."""
        try:
            found = self._test(piece, meter)
        except Stop:
            if piece.cuts and self._agrees(self._in_context(root, piece), meter):
                return None
            raise
        if found is None or (piece.cuts and self._agrees_in_context(root, piece, found, meter)):
            return None
        if root is None and self._exported:
            without = self._piece(None, self._suspects, exports=False)
            if self._agrees(without, meter):  # so a result of an op with effects may be mismatched
                raise Undecided(found.reason)
        return found

    def _agrees_in_context(
        self, root: Cut | None, piece: _Piece, found: Check, meter: Meter
    ) -> bool:
        """Where one side computes again what the other is given, a difference shows nothing."""
        context = self._in_context(root, piece)
        try:
            if self._test(context, meter) is None:
                return True
        except Stop as stop:
            if isinstance(stop, NoEvidence):  # it did agree, which is no ground for a verdict
                raise
            if piece.is_lopsided:
                raise Undecided(found.reason) from None
        is_open = any(cut.old.op not in self.old.impure for cut in context.cuts)
        if piece.is_lopsided and context.is_lopsided and is_open:
            raise Undecided(found.reason)
        return False

    def _in_context(self, root: Cut | None, piece: _Piece) -> _Piece:
        """With the pieces that give its operands, and more until both sides use the same.

        Ops that only move data are taken in too, since a rewrite can see through a chain of them.
        """
        absorbed = {*self._suspects, *piece.cuts}
        layers = 0
        for _ in range(_MOST_MOVES):
            piece = self._piece(root, absorbed)
            pure = [cut for cut in piece.cuts if cut.old.op not in self.old.impure]
            if moves := [cut for cut in pure if _only_moves(cut.old)]:
                absorbed.update(moves)
            elif piece.is_lopsided and pure and layers < _MOST_CONTEXT:
                absorbed.add(max(pure, key=self._order.__getitem__))
                layers += 1
            else:
                break
        return piece

    def _agrees(self, piece: _Piece, meter: Meter) -> bool:
        with suppress(Stop):
            return self._test(piece, meter) is None
        return False

    def _test(self, piece: _Piece, meter: Meter) -> Check | None:
        found = self._compare(piece, meter)
        if found is None:
            self._needs.setdefault(piece.root, piece.inner)
        return found

    def _compare(self, piece: _Piece, meter: Meter) -> Check | None:
        if piece.numbers[0] == piece.numbers[1] or piece.numbers in self.agreed:
            return None
        if self.symbolic and self.symbolic.agree(piece.old, piece.new, piece.arguments):
            self.notes[NOTE] = None
            return None
        before, after = (
            cut_out(half.ops, piece.arguments, half.results, side.function)
            for half, side in ((piece.old, self.old), (piece.new, self.new))
        )
        subject, replacement = self._subjects(piece)
        name = named(subject)
        try:
            pair = Pair(before, after, meter, self._shares)
            found = pair.search(None)
        except NoEvidence:
            raise
        except Stop as stop:
            raise stop if stop.op else type(stop)(f"{name}, run alone, {stop}") from None
        if found is None:
            self.notes |= pair.notes
            if not symbols_named(before) and not symbols_named(after):
                self.agreed.add(piece.numbers)
            return None
        check = found[0]
        return replace(
            check,
            reason=f"{name} and what replaced it differ when run alone: {check.reason}",
            location=replacement.location if check.location is after.location else check.location,
        )

    def _subjects(self, piece: _Piece) -> tuple[Operation, Operation]:
        """On each side, the op that a message should point at: the last one that changed."""

        def last_changed(side: Side, half: Computation, other: Computation) -> Operation:
            kept = {self.prints.of(op).number for op in other.ops}
            ops = [op for op in half.ops if op not in side.given]
            changed = [op for op in ops if self.prints.of(op).number not in kept]
            return [side.function, *ops, *changed, *(op for op in changed if op.regions)][-1]

        old, new = piece.old, piece.new
        return last_changed(self.old, old, new), last_changed(self.new, new, old)

    def _piece(
        self, root: Cut | None, absorbed: Collection[Cut] = (), *, exports: bool = True
    ) -> _Piece:
        """The one that computes `root`, or the last one. It does not stop at `absorbed` cuts."""
        taken = [*absorbed]
        absorbed = {*taken}
        for cut in taken:
            taken += (needs := [each for each in self._needs.get(cut, ()) if each not in absorbed])
            absorbed.update(needs)
        old, new = (self._half(n, root, absorbed, exports) for n in range(2))
        made = {value for op in (*old.ops, *new.ops) for value in op.results}
        inner = [cut for cut in taken if not made.isdisjoint(cut)]
        used = [
            {side.cuts[value]: None for value in half.free if value.op}
            for side, half in ((self.old, old), (self.new, new))
        ]
        cuts = [*(used[0] | used[1])]
        parameters = [side.function.body.entry.arguments for side in (self.old, self.new)]
        numbers = [value.index for value in (*old.free, *new.free) if value.op is None]
        wanted = dict.fromkeys(numbers) if root else range(len(parameters[0]))
        weights = _weights(old.ops, new.ops)
        arguments = [
            *([each[n] for each in parameters] for n in wanted),
            *map(list, cuts),
            *weights,
        ]
        freed = {value.op for group in weights for value in group}
        old, new = (h._replace(ops=[op for op in h.ops if op not in freed]) for h in (old, new))
        first, second = (
            self.prints.of_computation(half.ops, arguments, half.results, half.ordered)
            for half in (old, new)
        )
        is_lopsided = used[0].keys() != used[1].keys()
        return _Piece(old, new, arguments, (first, second), cuts, is_lopsided, root, inner)

    def _half(
        self, number: int, root: Cut | None, absorbed: Collection[Cut], exports: bool
    ) -> Computation:
        side = (self.old, self.new)[number]
        if root:
            results, ordered = [root[number]], []
        else:
            results = [*side.function.body.entry.terminator.operands]
            results += [cut[number] for cut in self._exported if exports]
            ordered = [op for op in side.ops if op in side.impure or _may_trap_unused(op)]

        def is_free(value: Value) -> bool:
            cut = side.cuts.get(value)
            if cut and value.op in side.impure:
                return root is not None
            return cut is not None and cut != root and cut not in absorbed

        ops, free = backward_slice([*ordered, *results], is_free)
        return Computation(ops, results, ordered, free)


def _only_moves(value: Value) -> bool:
    assert value.op
    return not any(Elementwise in op.traits for op in value.op.walk(expand=True))


def _may_trap_unused(op: Operation) -> bool:
    return not op.is_used and not op.is_speculatable()


def _weights(before: Sequence[Operation], after: Sequence[Operation]) -> list[list[Value]]:
    """The constant tensors to make free, since one repeated number hides a wrong index.

    None is made free if the transformed ops hold a constant that may have been folded from it.
    """
    old, new = map(_float_constants, (before, after))
    top = {*before, *after}
    gained, lost = new.keys() - old.keys(), old.keys() - new.keys()
    has_lost_scalar = any(isinstance(each, FloatAttr) for each in lost)
    if not all(isinstance(each, FloatAttr) and has_lost_scalar for each in gained):
        return []
    return [
        [*values, *new.get(attribute, ())]
        for attribute, values in old.items()
        if isinstance(attribute, DenseElementsAttr)
        and attribute.is_splat
        and isinstance(attribute.type, RankedTensorType)
        and all(value.op in top for value in (*values, *new.get(attribute, ())))
        and (attribute in new or all(_is_reduced(user) for v in values for user in v.uses))
    ]


def _is_reduced(user: Operation) -> bool:
    return isinstance(user, linalg.Structured) and "reduction" in user.iterators


def _float_constants(ops: Sequence[Operation]) -> dict[Attribute, list[Value]]:
    """Without 0, 1 and the like, which pad, and which a fold can use up and leave no trace."""
    found: dict[Attribute, list[Value]] = {}
    for op in (each for outer in ops for each in outer.walk() if len(each.results) == 1):
        attribute = constant_of(op.results[0])
        if isinstance(attribute, FloatAttr | DenseElementsAttr):
            one = attribute.splat if isinstance(attribute, DenseElementsAttr) else attribute
            is_special = isinstance(one, FloatAttr) and (
                abs(one.value) in (0, 1) or not math.isfinite(one.value)
            )
            if isinstance(element_of(attribute.type), FloatType) and not is_special:
                found.setdefault(attribute, []).append(op.results[0])
    return found
