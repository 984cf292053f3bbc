"""Runs each changed function before and after on the same inputs. This is testing, not proof."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Fault, OverBudget, Stop, Undecided
from transformd.interpreter.executor.inputs import BUFFER_TYPES, Trial
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.outputs import (
    Outcome,
    Output,
    run_trial,
    untouched_global,
    wrong_elements,
)
from transformd.interpreter.executor.pairing import Key, Payload
from transformd.interpreter.executor.sizes import Template, suitable
from transformd.interpreter.executor.trials import other_signs, other_sizes, other_spreads
from transformd.interpreter.executor.values import Array, data_of, mask_of, spell_shape
from transformd.interpreter.executor.verdicts import Check, Example, Shapes
from transformd.ir.core import Operation, RankedTensorType, Type, UnrankedTensorType
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func

_SLICES = ("tensor.extract_slice", "memref.subview")


@dataclass(frozen=True)
class Finding:
    check: Check
    witness: Witness | None = None


@dataclass(frozen=True)
class Witness:
    """Inputs on which one function went wrong."""

    key: Key
    pair: _Pair
    trial: Trial

    @property
    def work(self) -> int:
        """What it took to find the difference on these inputs."""
        return self.pair.latest_work

    def convicts(self, root: Operation, meter: Meter) -> bool:
        """Whether the function goes wrong on them in this payload too."""
        if function := Payload(root).functions.get(self.key):
            with suppress(Stop):
                return self.pair.against(function, meter).difference(self.trial) is not None
        return False


def compare(
    before: Operation, after: Operation, shapes: Shapes | None = None, work: int = DEFAULT_WORK
) -> Finding:
    old, new, meter, shapes = Payload(before), Payload(after), Meter(work), shapes or {}
    names = {name for name, _ in old.functions}
    gaps = [f"`shapes` names @{name}, which is no function" for name in shapes if name not in names]
    if old.loose_code() != new.loose_code():
        gaps.append("ops outside any func.func changed, and those cannot be run")
    if not old.functions.keys() & new.functions.keys() and (old.functions or new.functions):
        gaps.append("the two sides have no func.func in common")
    spare = Meter(min(work, DEFAULT_WORK) // 3)  # for samples, once the budget has fallen short
    covered: set[Operation] = set()
    changed = 0
    for key, function in sorted(old.functions.items(), key=lambda item: item[1] in old.helpers):
        counterpart = new.functions.get(key)
        if counterpart is None:
            if function.sym_visibility != "private":
                gaps.append(f"@{function.sym_name} is no longer a func.func")
            continue
        is_covered = function in old.helpers and function in covered and key[0] not in shapes
        if is_covered or old.behaviour(function) == new.behaviour(counterpart):
            continue
        changed += 1
        try:
            pair = _Pair(function, counterpart, meter)
            found = pair.search(shapes)
        except OverBudget as stop:
            pair, found, note = _Pair(function, counterpart, spare, is_sampled=True), None, ""
            with suppress(Stop):
                found, note = pair.search(shapes), ", though its first and last tiles agree"
            if not found:
                note = "" if isinstance(stop, Undecided) else note
                gaps.append(f"@{function.sym_name}: {stop.describe()}{note}")
                continue
        except Stop as stop:
            gaps.append(f"@{function.sym_name}: {stop.describe()}")
            continue
        if found:
            return Finding(found[0], Witness(key, pair, found[1]))
        covered.update(old.reached_from(function))
    if gaps:
        more = f" (and {len(gaps) - 3} more)" if len(gaps) > 3 else ""
        return Finding(Check("not_checked", "; ".join(gaps[:3]) + more))
    return Finding(Check("same", None if changed else "no function changed"))


def compare_function(
    before: func.Func, after: func.Func, shapes: Shapes | None = None, work: int = DEFAULT_WORK
) -> Check:
    """Whether one function computes what another does. Each finds its callees in its own module."""
    try:
        found = _Pair(before, after, Meter(work)).search(shapes or {})
    except Stop as stop:
        return Check("not_checked", stop.describe())
    return found[0] if found else Check("same")


def compare_functions(before: func.Func, after: func.Func, meter: Meter) -> Check | None:
    """A difference, if there is one. It raises `Stop` where it cannot tell."""
    found = _Pair(before, after, meter).search({})
    return found[0] if found else None


def _interface(type: Type) -> object:
    """What a caller must agree on. A tensor may have become a buffer."""
    if isinstance(type, (RankedTensorType, UnrankedTensorType, *BUFFER_TYPES)):
        return element_of(type), getattr(type, "shape", None)
    return type


def _agree(old: Type, new: Type) -> bool:
    is_no_longer_written = isinstance(old, BUFFER_TYPES) and not isinstance(new, BUFFER_TYPES)
    return _interface(old) == _interface(new) and not is_no_longer_written


class _Pair:
    """One function, before and after. With `is_sampled`, only some of its tiles are compared."""

    def __init__(
        self, before: func.Func, after: func.Func, meter: Meter, *, is_sampled: bool = False
    ) -> None:
        self.before, self.after, self.meter, self.is_sampled = before, after, meter, is_sampled
        old, new = before.function_type, after.function_type
        for first, second in ((old.inputs, new.inputs), (old.results, new.results)):
            if len(first) != len(second) or not all(map(_agree, first, second)):
                raise CannotRun(f"its type changed from {old} to {new}")
        self.latest_work = 0
        self._latest: tuple[Trial, Outcome] | None = None
        self._has_evidence = False
        self._doubt: str | None = None

    def against(self, after: func.Func, meter: Meter) -> _Pair:
        """Another rival for the original, whose latest run need not be repeated."""
        pair = _Pair(self.before, after, meter, is_sampled=self.is_sampled)
        pair._latest = self._latest
        return pair

    def search(self, shapes: Shapes) -> tuple[Check, Trial] | None:
        """A difference, or None if there is good evidence of none. Otherwise it raises `Stop`."""
        meter = self.meter
        template = Template(self.before.function_type.inputs, shapes.get(self.before.sym_name))
        try:
            sizes, signs = suitable(template, self._original)
        except Fault as fault:
            advice = "; `shapes` can give sizes that suit it" if template.holes else ""
            raise CannotRun(f"the original is undefined: {fault.describe()}{advice}") from fault
        first = Trial(template.fill(sizes), signs)
        if found := self.difference(first):
            return found, first
        cost = self.latest_work
        costs = {first: cost}
        for trial in chain(
            other_signs(self.before, first, cost, meter),
            other_sizes(self.after, template, sizes, first, cost, meter, self._original),
        ):
            with suppress(Fault):  # the original's: these inputs are not allowed
                if found := self.difference(trial):
                    return found, trial
                costs[trial] = self.latest_work
        for trial in self._affordable_spreads(costs):
            try:
                if found := self.difference(trial):
                    return found, trial
            except Undecided:
                raise
            except (Fault, OverBudget):  # such values may be no indices, or no trip counts
                continue
        if self._doubt and not self._has_evidence:
            raise CannotRun(self._doubt)
        return None

    def _affordable_spreads(self, costs: dict[Trial, int]) -> Iterator[Trial]:
        """At the largest sizes that were tried, while they leave room for other functions."""
        largest = max(costs, key=lambda trial: sum(map(math.prod, trial.shapes)))
        for spread in other_spreads(self.before, self.after):
            if 4 * costs[largest] < min(self.meter.left, DEFAULT_WORK):
                yield replace(largest, spread=spread)

    def _run(self, function: func.Func, trial: Trial, *, is_wide: bool = False) -> Outcome:
        return run_trial(function, trial, self.meter, is_wide=is_wide, is_sampled=self.is_sampled)

    def _original(self, trial: Trial) -> Outcome:
        if self._latest is None or self._latest[0] != trial:
            self._latest = None  # its arrays are no longer in the budget
            self._latest = trial, self._run(self.before, trial)
        return self._latest[1]

    def difference(self, trial: Trial) -> Check | None:
        """Raises `Fault` only if the original does."""
        start = self.meter.left
        found = self._compare(self._original(trial), trial)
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
            actual = self._run(self.after, trial)
        except Fault as fault:
            # A loop nest with no points asks nothing of its operands, and its tiles read nothing.
            if fault.op and fault.op.name in _SLICES and trial.has_empty_argument:
                return None
            if self.is_sampled and fault.kind == "undefined_behavior":
                raise CannotRun("may depend on the tiles that were left out") from fault
            place = fault.op.location if fault.op else base.location
            return replace(base, kind=fault.kind, reason=fault.describe(), location=place)
        self._weigh(actual if self.is_sampled else expected, trial)
        counts = [
            sum(name.startswith("print") for name in run.outputs) for run in (expected, actual)
        ]
        if counts[0] != counts[1]:
            return replace(base, kind="shape", reason=f"prints {counts[1]} values, not {counts[0]}")
        wide: list[Outcome] = []
        for name in expected.outputs | actual.outputs:
            old = expected.outputs.get(name) or untouched_global(self.before, name, self.meter)
            new = actual.outputs.get(name) or untouched_global(self.after, name, self.meter)
            if new is None and name.startswith("argument"):
                return replace(base, kind="undefined_behavior", reason=f"frees {name}")
            if old is None or new is None:
                continue
            if np.shape(old.value) != np.shape(new.value):
                was, now = (spell_shape(np.shape(each.value)) for each in (old, new))
                return replace(base, kind="shape", reason=f"{name} is {now}, and was {was}")
            wrong = wrong_elements(old, new, (expected, actual))
            total = wrong.size
            if self.is_sampled:
                wrong = wrong & ~mask_of(new.value)
                total = int(np.count_nonzero(~(mask_of(old.value) | mask_of(new.value))))
            if wrong.any() and not np.any(wrong & mask_of(new.value)):
                wide = wide or self._without_rounding(trial)
                pair = [run.outputs[name] for run in wide if name in run.outputs]
                if [np.shape(each.value) for each in pair] == [wrong.shape] * 2:
                    wrong = wrong & wrong_elements(pair[0], pair[1], wide)
            if wrong.any():
                return _describe(replace(base, total_elements=total), name, old, new, wrong)
        return None

    def _without_rounding(self, trial: Trial) -> list[Outcome]:
        """Both runs in f64, where reassociation fades and a lost or repeated term does not."""
        try:
            return [self._run(each, trial, is_wide=True) for each in (self.before, self.after)]
        except OverBudget as error:
            raise Undecided(
                "the results differ, and telling that from rounding needs more work than the "
                "check's budget allows"
            ) from error
        except Fault:
            return []

    def _weigh(self, expected: Outcome, trial: Trial) -> None:
        """A run is no evidence if one of its outputs holds nothing that could be wrong."""
        outputs = expected.outputs.items()
        doubts = [f"the original's {name} {why}" for name, each in outputs if (why := _void(each))]
        self._doubt = self._doubt or next(iter(doubts), None)
        self._has_evidence |= not doubts and not trial.has_empty_argument


def _void(output: Output) -> str | None:
    data, is_undefined = np.asarray(data_of(output.value)), mask_of(output.value)
    if data.size and is_undefined.all():
        return "is undefined: it comes from poison, or from a tensor.empty or alloc never written"
    if data.size > 1 and not np.any(np.isfinite(data) & ~is_undefined):
        return "holds only infinities and NaNs on the generated inputs"
    return None


def _describe(base: Check, name: str, old: Output, new: Output, wrong: Array) -> Check:
    unwritten = wrong & mask_of(new.value)
    is_undefined = bool(unwritten.any())
    at = np.unravel_index(np.argmax(unwritten if is_undefined else wrong), wrong.shape)
    was, now = (str(np.asarray(data_of(each.value))[at]) for each in (old, new))
    example = Example(name, [*map(int, at)], was, "undefined" if is_undefined else now)
    count, place = int(np.count_nonzero(wrong)), f"{example.index} " if at else "it "
    sampled = "" if base.total_elements == wrong.size else "sampled "
    return replace(
        base,
        kind="undefined_contents" if is_undefined else "values",
        reason=f"{name} is wrong in {count} of {base.total_elements} {sampled}elements: "
        f"{place}is {example.after}, and was {was}",
        wrong_elements=count,
        example=example,
    )
