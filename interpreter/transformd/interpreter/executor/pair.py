"""Runs two versions of a function on the same inputs, one set of inputs after another."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from transformd.interpreter.executor import coverage, differences, trials
from transformd.interpreter.executor.faults import (
    CannotRun,
    Fault,
    NoEvidence,
    OverBudget,
    Stop,
    TooSparse,
    named,
)
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.homes import Plan
from transformd.interpreter.executor.inputs import BUFFER_TYPES, Trial
from transformd.interpreter.executor.meter import MOST_BYTES, Meter
from transformd.interpreter.executor.outputs import Outcome, untouched_global, wrong_elements
from transformd.interpreter.executor.pairing import reached_from
from transformd.interpreter.executor.runner import Runner
from transformd.interpreter.executor.shrinking import is_too_large, shrink
from transformd.interpreter.executor.sizes import Template, suitable
from transformd.interpreter.executor.stand_ins import StandIns
from transformd.interpreter.executor.values import mask_of
from transformd.interpreter.executor.verdicts import Check
from transformd.ir.core import Operation, RankedTensorType, Type, UnrankedTensorType
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func, memref, tensor

_CHEAP_RUN = 500_000_000
"""A longer run is sampled. This and the next are shared among the pieces of a function."""
_EXTRA_TRIALS = 2_500_000_000
_LEAST_SHARE = 12_000_000


def _interface(type: Type) -> object:
    """What a caller must agree on. A tensor may have become a buffer."""
    if isinstance(type, (RankedTensorType, UnrankedTensorType, *BUFFER_TYPES)):
        return element_of(type), getattr(type, "shape", None)
    return type


def _agree(old: Type, new: Type) -> bool:
    is_no_longer_written = isinstance(old, BUFFER_TYPES) and not isinstance(new, BUFFER_TYPES)
    return _interface(old) == _interface(new) and not is_no_longer_written


class Pair:
    """`shares` is how many pairs like this one draw on the meter."""

    def __init__(self, before: func.Func, after: func.Func, meter: Meter, shares: int = 1) -> None:
        self.before, self.after, self.meter = before, after, meter
        old, new = before.function_type, after.function_type
        for first, second in ((old.inputs, new.inputs), (old.results, new.results)):
            if len(first) != len(second) or not all(map(_agree, first, second)):
                raise CannotRun(f"its type changed from {old} to {new}")
        self._reached = reached_from(before), reached_from(after)
        stand_ins = self._stand_ins = StandIns(*self._reached)
        self._allowance = min(max(_CHEAP_RUN // shares, _LEAST_SHARE), meter.left // 3)
        self._extra_until = meter.left - max(_EXTRA_TRIALS // shares, 8 * _LEAST_SHARE)
        plans = [*map(Plan, self._reached)]
        self.old = Runner(before, stand_ins, plans[0], self._allowance, is_original=True)
        self.new = Runner(after, stand_ins, plans[1], self._allowance, is_original=False)
        self.latest_work = 0
        self._unfreed: Operation | None = None
        self._latest: tuple[Trial, Outcome] | None = None
        self._evidence: list[Trial] = []
        self._doubt: str | None = None
        self._shrunk: Pair | None = None
        self._is_brief = meter.is_brief and trials.is_rearranged(*self._reached)

    @property
    def is_sampled(self) -> bool:
        return not (self.old.has_run_whole and self.new.has_run_whole)

    @property
    def notes(self) -> dict[str, None]:
        """What a reader of the verdict `same` should know."""
        if self._shrunk:
            return {"large sizes were shrunk": None} | self._shrunk.notes
        labels = dict.fromkeys(each.label for each in self._stand_ins.identities.values())
        notes = [f"what {label} gives was made up" for label in labels]
        if self.is_sampled:
            notes.append("long loops ran only their first and last tiles")
        if self._unfreed:
            notes.append(f"{named(self._unfreed)} leaks its buffer, unless a later pass frees it")
        return dict.fromkeys(notes)

    def against(self, after: func.Func, meter: Meter) -> Pair:
        """Another rival for the original, whose latest run need not be repeated."""
        pair = Pair(self.before, after, meter)
        pair._latest = self._latest
        return pair

    def search(self, shapes: Sequence[Sequence[int]] | None) -> tuple[Check, Trial | None] | None:
        """A difference, or None if there is good evidence of none. Otherwise it raises `Stop`.

        A difference comes with its inputs, unless it was found at shrunk sizes.
        """
        is_large = not any(shapes or ()) and is_too_large(self.before)
        shrunk = shrink(self.before, self.after) if is_large else None
        if shrunk is None:
            return self._search(shapes)
        try:
            pair = Pair(shrunk.before, shrunk.after, self.meter)
            found = pair._search(None)
        except Stop:
            return self._search(shapes)
        if found is None:
            self._shrunk = pair
            return None
        check = replace(found[0], reason=f"{found[0].reason}, with the sizes shrunk")
        if not shrunk.is_doubtful:
            return check, None
        try:
            return self._search(shapes)
        except OverBudget as stop:
            raise OverBudget(f"differs in a way that it cannot confirm: {check.reason}") from stop

    def _search(self, shapes: Sequence[Sequence[int]] | None) -> tuple[Check, Trial] | None:
        if self._is_brief:
            with suppress(NoEvidence):  # a branch may need one of the values that were left out
                found = self.first_difference(shapes)
                if found or self._evidence:
                    return found or self._require_coverage(shapes)
            self._is_brief = False
        if found := self.first_difference(shapes):
            return found
        if not self._evidence:
            raise CannotRun(self._doubt)
        return self._require_coverage(shapes)

    def _require_coverage(
        self, shapes: Sequence[Sequence[int]] | None
    ) -> tuple[Check, Trial] | None:
        if found := self._require_all_ran(shapes):
            return found
        try:
            self._require_all_reach()
        except NoEvidence:
            # Only large values meet the bound of a clamp, and the budget may have left those out.
            broad = replace(self._evidence[0], spread="broad")
            if any(trial.spread == "broad" for trial in self._evidence):
                raise
            with suppress(Fault, OverBudget):
                if check := self.difference(broad):
                    return check, broad
            self._require_all_reach()
        return None

    def first_difference(
        self, shapes: Sequence[Sequence[int]] | None
    ) -> tuple[Check, Trial] | None:
        meter, template = self.meter, Template(self.before.function_type.inputs, shapes)
        start = meter.left
        try:
            sizes, signs = suitable(template, self._original)
        except Fault as fault:
            advice = "; `shapes` can give sizes that suit it" if template.holes else ""
            raise CannotRun(f"the original is undefined: {fault.describe()}{advice}") from fault
        first = Trial(template.fill(sizes), signs)
        if found := self.difference(first):
            return found, first
        cost = self.latest_work if template.holes else start - meter.left
        costs = {first: cost}
        if self.latest_work > self._allowance // 8 and not template.holes:
            self.old.thin_out()
            self.new.thin_out()
        for trial in chain(
            trials.other_signs(
                self.before,
                first,
                lambda: not self._is_brief and self._can_afford(self.latest_work),
            ),
            trials.other_sizes(
                self.before, self.after, template, sizes, first, cost, meter, self._original
            ),
        ):
            with suppress(Fault):  # the original's: these inputs are not allowed
                if found := self.difference(trial):
                    return found, trial
                costs[first if trial.shapes == first.shapes else trial] = self.latest_work
        for trial in trials.other_layouts(self.before, first):
            with suppress(Stop):  # a cast may say that there are no gaps
                if found := self.difference(trial):
                    return found, trial
        for trial in self._affordable_values(costs):
            with suppress(Fault, OverBudget):  # such values may be no indices, or no trip counts
                if found := self.difference(trial):
                    return found, trial
        return None

    def _can_afford(self, cost: int) -> bool:
        return self.meter.left - cost > max(self._extra_until, 2 * cost)

    def _affordable_values(self, costs: dict[Trial, int]) -> Iterator[Trial]:
        """At the largest sizes that were tried, while they leave room for other functions."""
        largest = max(costs, key=lambda trial: sum(map(math.prod, trial.shapes)))
        brief = trials.orders(self._reached[0], largest)
        for trial in brief if self._is_brief else trials.other_values(*self._reached, largest):
            if self._can_afford(costs[largest]):
                yield trial

    def _original(self, trial: Trial) -> Outcome:
        if self._latest is None or self._latest[0] != trial:
            self._latest = None  # its arrays are no longer in the budget
            self._latest = trial, self.old.run(trial, self.meter)
        return self._latest[1]

    def difference(self, trial: Trial) -> Check | None:
        """Raises `Fault` only if the original does."""
        while True:
            start = self.meter.left
            try:
                found = self._compare(self._original(trial), trial)
            except TooSparse:
                if self._latest and self._latest[1].is_sampled and self.old.fill_in():
                    self._latest = None
                elif not self.new.fill_in():
                    raise
            else:
                self.latest_work = start - self.meter.left
                return found

    def _compare(self, expected: Outcome, trial: Trial) -> Check | None:
        base = Check(
            "different",
            function=self.before.sym_name,
            shapes=[list(shape) for shape in trial.shapes],
            location=self.after.location,
        )
        try:
            actual = self.new.run(trial, self.meter)
        except Fault as fault:
            # A loop nest with no points asks nothing of its operands, and its tiles read nothing.
            is_slice = isinstance(fault.op, tensor.ExtractSlice | memref.SubView)
            if is_slice and trial.has_empty_argument:
                return None
            return differences.of_fault(base, fault)
        expected, actual = differences.with_even_prints(expected, actual)
        runs, second_look = (expected, actual), cache(lambda: self._second_look(trial))
        if found := differences.in_effects(base, *runs):
            return found
        for name in expected.outputs | actual.outputs:
            old = expected.outputs.get(name) or untouched_global(self.before, name, self.meter)
            new = actual.outputs.get(name) or untouched_global(self.after, name, self.meter)
            if new is None and name.startswith("argument"):
                return replace(base, kind="undefined_behavior", reason=f"frees {name}")
            if old is None or new is None:
                continue
            has_zeros = trial.special == "zeros"
            if found := differences.in_values(
                base, name, (old, new), runs, second_look, has_zeros=has_zeros
            ):
                differences.require_fixed_order(name, expected, actual)
                inputs = trials.describe(trial)
                return replace(found, reason=f"{found.reason}{inputs}")
            is_sampled = expected.is_sampled or actual.is_sampled
            if is_sampled and np.size(old.value) and not differences.compared_count(old, new):
                raise TooSparse("has no tile that both samples hold")
        for kind, hazard in actual.hazards.items():
            if kind not in expected.hazards:
                return differences.of_fault(base, hazard)
        self._weigh(expected, trial)
        return self._leak(base, expected, actual)

    def _second_look(self, trial: Trial) -> list[Outcome]:
        """Both runs in f64, where reassociation fades and a lost or repeated term does not.

        It has a budget of its own. Where even that falls short, the difference stands.
        """
        reserve = Meter(4 * self.meter.spent + _CHEAP_RUN, 2 * MOST_BYTES)
        try:
            return [each.run(trial, reserve, is_wide=True) for each in (self.old, self.new)]
        except Stop:
            return []
        finally:
            self.meter.charge(min(reserve.spent, self.meter.left // 4))

    def _leak(self, base: Check, expected: Outcome, actual: Outcome) -> Check | None:
        """Bufferization and some transforms leave the freeing to a later pass.

        So a leak is a difference only where the original frees its own buffers.
        """
        if not actual.leaks or expected.leaks:
            return None
        ops = (op for each in self._reached[0] for op in each.walk())
        types = (type for op in ops for type in op.result_types)
        has_tensors = any(isinstance(type, RankedTensorType | UnrankedTensorType) for type in types)
        frees_fewer = actual.frees < expected.frees and not actual.is_sampled
        if not expected.frees or (has_tensors and not frees_fewer):
            self._unfreed = actual.leaks[0]
            return None
        op = actual.leaks[0]
        reason = f"'{op.name}' makes a buffer that is neither freed nor returned"
        return replace(base, kind="leak", reason=reason, location=op.location)

    def _weigh(self, expected: Outcome, trial: Trial) -> None:
        """A run is no evidence if one of its outputs holds nothing that could be wrong."""
        if trial.special and self._evidence:
            return
        doubts = [
            f"the original's {name} {why}"
            for name, each in expected.outputs.items()
            if not name.startswith("operand") and (why := differences.why_void(each))
        ]
        self._doubt = self._doubt or next(iter(doubts), None)
        if not (doubts or trial.special or (trial.has_empty_argument and self._evidence)):
            self._evidence.append(trial)

    def _require_all_ran(
        self, shapes: Sequence[Sequence[int]] | None
    ) -> tuple[Check, Trial] | None:
        def first_idle() -> Operation | None:
            prints = Fingerprints()
            for runner, others in zip((self.old, self.new), self._reached[::-1], strict=True):
                given = zip(runner.function.body.entry.arguments, shapes or (), strict=False)
                pinned = {argument for argument, sizes in given if sizes}
                for op in coverage.idle_ops(runner, others, pinned, prints):
                    return op
            return None

        if first_idle() and self.is_sampled:
            self._latest = None
            self.old.stop_sampling()
            self.new.stop_sampling()
            with suppress(OverBudget):
                if found := self.difference(self._evidence[0]):
                    return found, self._evidence[0]
        if op := first_idle():
            raise NoEvidence(f"{named(op)} changed, and has a part that no input made it run")
        return None

    def _require_all_reach(self) -> None:
        """Alters each changed op of the original in turn. Some output must change with it."""
        largest = max(self._evidence, key=lambda trial: sum(map(math.prod, trial.shapes)))
        tried = dict.fromkeys([largest, *self._evidence])
        for op in coverage.changed_ops(*self._reached, Fingerprints()):
            is_hidden = False
            for trial in tried:
                shows = self._shows(op, trial)
                is_hidden = not shows and (is_hidden or shows is False)
                if shows:
                    break
            if is_hidden:
                raise NoEvidence(
                    f"{named(op)} changed, and what it computes reaches no output on the "
                    "inputs that were tried"
                )

    def _shows(self, op: Operation, trial: Trial) -> bool | None:
        """None if there was nothing to alter."""
        expected = self._original(trial)
        try:
            actual = self.old.run(trial, self.meter, disturbed=op)
        except Fault:
            return True
        if not actual.is_disturbed:
            return None
        for name, old in expected.outputs.items():
            new = actual.outputs.get(name)
            if new is None or np.shape(old.value) != np.shape(new.value):
                return True
            wrong = wrong_elements(old, new, (expected, actual))
            if np.any(wrong & ~mask_of(new.value)):
                return True
        return False
