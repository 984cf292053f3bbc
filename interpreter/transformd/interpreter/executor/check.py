"""Compares each changed function of two payloads. This is testing, not proof."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from transformd.interpreter.executor.faults import OverBudget, Stop
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.homes import may_dangle
from transformd.interpreter.executor.inputs import Trial
from transformd.interpreter.executor.matching import is_static_tensor
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.pair import Pair
from transformd.interpreter.executor.pairing import Key, Payload, reached_from
from transformd.interpreter.executor.pieces import Pieces, Undecided
from transformd.interpreter.executor.symbolic import NOTE, Symbolic
from transformd.interpreter.executor.verdicts import Check, Shapes
from transformd.ir.core import Block, Operation, Region, Value
from transformd.ir.dialects import func
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.interfaces.view_like import ViewLike

_QUICK_WHOLE_RUN = 150_000_000
_LAST_WHOLE_RUN = 4_000_000_000
_MOST_REMARKS = 3


@dataclass(frozen=True)
class Finding:
    check: Check
    witness: Witness | None = None
    untested: Mapping[func.Func, str] = field(default_factory=dict)
    """For each function of the original that changed and could not be tested, why."""


@dataclass(frozen=True)
class Witness:
    """How one function was found to be wrong."""

    key: Key
    work: int
    """What it takes to find the difference again."""
    differs: Callable[[func.Func, Meter], bool]

    def convicts(self, root: Operation, meter: Meter) -> bool:
        """Whether the function goes wrong in that way in this payload too."""
        if function := Payload(root).functions.get(self.key):
            with suppress(Stop):
                return self.differs(function, meter)
        return False


def compare(
    before: Operation,
    after: Operation,
    shapes: Shapes | None = None,
    work: int = DEFAULT_WORK,
    *,
    is_brief: bool = False,
) -> Finding:
    """If it `is_brief`, code that was only rearranged is run on terms, or else on fewer values."""
    old, new, shapes = Payload(before), Payload(after), shapes or {}
    names = {name for name, _ in old.functions}
    gaps = [f"`shapes` names @{name}, which is no function" for name in shapes if name not in names]
    if old.loose_code() != new.loose_code():
        gaps.append("ops outside any func.func changed, and those cannot be run")
    if not old.functions.keys() & new.functions.keys() and (old.functions or new.functions):
        gaps.append("the two sides have no func.func in common")
    gaps += [
        f"@{function.sym_name} is no longer a func.func"
        for key, function in old.functions.items()
        if key not in new.functions and function.sym_visibility != "private"
    ]
    return _Comparison(old, new, shapes, Meter(work, is_brief=is_brief)).run(gaps)


def compare_function(
    before: func.Func, after: func.Func, shapes: Shapes | None = None, work: int = DEFAULT_WORK
) -> Check:
    """Whether one function computes what another does. Each finds its callees in its own module."""
    tester = _Tester(shapes or {}, Meter(work))
    old, new = ([tester.number(op) for op in reached_from(each)[1:]] for each in (before, after))
    try:
        found = tester.test((before.sym_name, 0), before, after, may_split=old == new)
    except Stop as stop:
        return Check("not_checked", stop.describe())
    return found.check if found else tester.agreement()


class _Tester:
    """Tests pairs of functions, in pieces where it can."""

    def __init__(self, shapes: Shapes, meter: Meter) -> None:
        self.shapes, self.meter = shapes, meter
        self.prints = Fingerprints()
        self.symbolic = Symbolic(self.prints, meter.left) if meter.is_brief else None
        self.shares = 1
        """How many functions draw on the meter."""
        self.ran: set[Block | Region] = set()
        """The blocks of the original that ran within a whole function that agreed."""
        self._agreed: set[tuple[int, int]] = set()
        self._notes: dict[str, None] = {}

    def number(self, op: Operation) -> Hashable:
        return self.prints.of(op).number

    def agreement(self) -> Check:
        return Check("same", _listed([*self._notes]) or None)

    def test(
        self, key: Key, before: func.Func, after: func.Func, *, may_split: bool
    ) -> Finding | None:
        """None if there is good evidence that they agree. It raises `Stop` if there is not."""
        # Neither pieces nor terms keep the order of a free and the uses of a tensor.
        may_split = may_split and not any(may_dangle(reached_from(f)) for f in (before, after))
        pieces = self._split(before, after, self.prints) if may_split else None
        if pieces is None:
            if may_split and self.symbolic and self.symbolic.functions_agree(before, after):
                self._notes[NOTE] = None
                return None
            return self._test_whole(key, before, after)
        start = self.meter.left
        try:
            check = pieces.search(self.meter, self.shares)
        except OverBudget:
            raise
        except Stop as gap:
            with suppress(Stop), self.meter.capped(_LAST_WHOLE_RUN):
                return self._test_whole(key, before, after)
            if isinstance(gap, Undecided):
                raise Undecided(f"{gap}; that may not happen within the function") from None
            raise
        if check is None:
            self._notes |= pieces.notes
            return None
        work = start - self.meter.left
        with suppress(Stop):  # a difference in the function's own outputs says more
            pair = Pair(before, after, Meter(_QUICK_WHOLE_RUN))
            if found := pair.first_difference(self.shapes.get(before.sym_name)):
                return _finding(key, pair, *found)

        def differs(function: func.Func, meter: Meter) -> bool:
            again = self._split(before, function, Fingerprints(self.prints.table))
            return bool(
                again.search(meter) if again else Pair(before, function, meter).search(None)
            )

        return Finding(check, Witness(key, work, differs))

    def _split(self, before: func.Func, after: func.Func, prints: Fingerprints) -> Pieces | None:
        if before.sym_name in self.shapes or not Pieces.can_split(before, after):
            return None
        pieces = Pieces(before, after, prints, self._agreed, self.symbolic)
        return pieces if pieces.cuts else None

    def _test_whole(self, key: Key, before: func.Func, after: func.Func) -> Finding | None:
        pair = Pair(before, after, self.meter, self.shares)
        if found := pair.search(self.shapes.get(before.sym_name)):
            return _finding(key, pair, *found)
        self.ran |= pair.old.ran
        self._notes |= pair.notes
        return None


def _listed(remarks: Sequence[str]) -> str:
    more = len(remarks) - _MOST_REMARKS
    return "; ".join(remarks[:_MOST_REMARKS]) + (f" (and {more} more)" if more > 0 else "")


def _finding(key: Key, pair: Pair, check: Check, trial: Trial | None) -> Finding:
    def differs(function: func.Func, meter: Meter) -> bool:
        rival = pair.against(function, meter)
        return (rival.difference(trial) if trial else rival.search(None)) is not None

    return Finding(check, Witness(key, pair.latest_work or DEFAULT_WORK, differs))


class _Comparison:
    """A private function owes nothing to inputs that its callers never give it.

    It is tested alone first. If that does not clear it, its callers are run in its place.
    """

    def __init__(self, old: Payload, new: Payload, shapes: Shapes, meter: Meter) -> None:
        self.old, self.new, self.tester = old, new, _Tester(shapes, meter)
        self.pairs = {
            key: (function, new.functions[key])
            for key, function in old.functions.items()
            if key in new.functions
        }
        self.open: dict[func.Func, Finding | Stop] = {}
        """The private functions that were not cleared alone."""

    def run(self, gaps: list[str]) -> Finding:
        tester, helpers = self.tester, self.old.helpers
        keys = sorted(self.pairs, key=lambda key: self.pairs[key][0] not in helpers)
        changed = {key: None for key in keys if self._has_changed(*self.pairs[key])}
        tester.shares = max(len(changed), 1)
        untested: dict[func.Func, str] = {}
        for key in keys:
            before, after = self.pairs[key]
            is_helper = before in helpers and key[0] not in tester.shapes
            reaches_open = self.open and not self.open.keys().isdisjoint(self.old.reached(before))
            has_open_callee = bool(reaches_open) and not is_helper
            if key not in changed and not has_open_callee:
                continue
            may_split = not has_open_callee and self._data(0, before) == self._data(1, after)
            is_last = key == next(reversed(changed))
            try:
                with tester.meter.capped(None if is_last else tester.meter.left * 3 // 4):
                    found = tester.test(key, before, after, may_split=may_split)
            except Stop as stop:
                if is_helper:
                    self.open[before] = stop.with_traceback(None)
                else:
                    untested[before] = f"@{before.sym_name}: {stop.describe()}"
                continue
            if found and is_helper and not _is_wrong_for_any_caller(before):
                self.open[before] = found
            elif found:
                return found
        if found := self._with_overlaps({self.pairs[key][0] for key in changed}):
            return found
        for helper, outcome in self.open.items():
            if helper.body.entry in tester.ran and not (gaps or untested):
                continue
            if isinstance(outcome, Finding):
                return outcome
            untested[helper] = f"@{helper.sym_name}: {outcome.describe()}"
        if gaps or untested:
            reason = _listed([*gaps, *untested.values()])
            return Finding(Check("not_checked", reason), untested=untested)
        agreement = tester.agreement()
        return Finding(agreement if changed else replace(agreement, reason="no function changed"))

    def _with_overlaps(self, changed: Collection[Operation]) -> Finding | None:
        """A function's buffers are apart when it is tested alone, and a call may make them meet."""
        for key, (before, after) in self.pairs.items():
            may_overlap = changed and any(map(_passes_a_buffer_twice, before.walk()))
            if may_overlap and any(op in changed for op in self.old.reached(before)[1:]):
                with suppress(Stop):
                    pair = Pair(before, after, self.tester.meter)
                    if found := pair.first_difference(self.tester.shapes.get(key[0])):
                        return _finding(key, pair, *found)
        return None

    def _has_changed(self, before: func.Func, after: func.Func) -> bool:
        number = self.tester.number
        return number(before) != number(after) or self._data(0, before) != self._data(1, after)

    def _data(self, side: int, function: func.Func) -> set[Hashable]:
        """What the function names, apart from the functions that are compared on their own."""
        payload, other = (self.old, self.new) if side == 0 else (self.new, self.old)
        return {
            self.tester.number(op)
            for op in payload.uses(function)
            if not (isinstance(op, func.Func) and payload.key_of(op) in other.functions)
        }


def _passes_a_buffer_twice(op: Operation) -> bool:
    roots: list[Value | str] = [*filter(is_buffer, op.operands)] if CallLike.of(op) else []
    for at, root in enumerate(roots):
        while isinstance(root, Value) and (view := ViewLike.of(root.op)):
            root = roots[at] = view.source(root)
    return len(set(roots)) < len(roots)


def _is_wrong_for_any_caller(function: func.Func) -> bool:
    """Whether it takes only whole tensors. Callers may restrict sizes, scalars and buffers."""
    return all(map(is_static_tensor, function.function_type.inputs))
