"""Runs each changed function before and after on the same inputs. This is testing, not proof."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Fault, OverBudget, Stop
from transformd.interpreter.executor.inputs import BUFFER_TYPES, Signs, Trial
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.outputs import Outcome, Output, run_trial, wrong_elements
from transformd.interpreter.executor.pairing import Key, Payload
from transformd.interpreter.executor.sizes import (
    Template,
    awkward,
    largest_tile,
    repair,
    replaced,
    suitable,
)
from transformd.interpreter.executor.values import (
    Array,
    data_of,
    mask_of,
    spell_shape,
)
from transformd.interpreter.executor.verdicts import Check, Example, Shapes
from transformd.ir.core import Operation, RankedTensorType, Type, UnrankedTensorType
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func

_SIGNS: tuple[Signs, ...] = ("mixed", "negative", "positive")
_CHOICE = re.compile(r"arith\.(max|min|cmpf)|vector\..*reduction|func\.call")
_SLICES = ("tensor.extract_slice", "memref.subview")


@dataclass(frozen=True)
class Finding:
    check: Check
    witness: Witness | None = None


@dataclass(frozen=True)
class Witness:
    """Inputs on which one function went wrong."""

    key: Key
    original: func.Func
    trial: Trial

    def convicts(self, root: Operation, meter: Meter) -> bool:
        """Whether the function goes wrong on them in this payload too."""
        if function := Payload(root).functions.get(self.key):
            with suppress(Stop):
                return _Pair(self.original, function, meter).difference(self.trial) is not None
        return False


def compare(
    before: Operation, after: Operation, shapes: Shapes | None = None, work: int = DEFAULT_WORK
) -> Finding:
    old, new, meter, shapes = Payload(before), Payload(after), Meter(work), shapes or {}
    names = {name for name, _ in old.functions}
    gaps = [f"`shapes` names @{name}, which is no function" for name in shapes if name not in names]
    if old.loose_code() != new.loose_code():
        gaps.append("ops outside any func.func changed, and those cannot be run")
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
            found = _Pair(function, counterpart, meter).search(shapes)
        except Stop as stop:
            gaps.append(f"@{function.sym_name}: {stop.describe()}")
            continue
        if found:
            return Finding(found[0], Witness(key, function, found[1]))
        covered.update(old.reached_from(function))
    if gaps:
        more = f" (and {len(gaps) - 3} more)" if len(gaps) > 3 else ""
        return Finding(Check("not_checked", "; ".join(gaps[:3]) + more))
    return Finding(Check("same", None if changed else "no function changed"))


def compare_functions(before: func.Func, after: func.Func, meter: Meter) -> Check | None:
    """A difference, if there is one. It raises `Stop` where it cannot tell."""
    found = _Pair(before, after, meter).search({})
    return found[0] if found else None


def _interface(type: Type) -> object:
    """What a caller must agree on. A tensor may have become a buffer."""
    if isinstance(type, (RankedTensorType, UnrankedTensorType, *BUFFER_TYPES)):
        return element_of(type), getattr(type, "shape", None)
    return type


def _heeds_signs(function: func.Func) -> bool:
    """Whether inputs of one sign may show what mixed ones hide, as with a maximum padded by 0."""
    return any(_CHOICE.match(op.name) for op in function.walk(expand=True))


class _Pair:
    """One function, before and after."""

    def __init__(self, before: func.Func, after: func.Func, meter: Meter) -> None:
        self.before, self.after, self.meter = before, after, meter
        old, new = before.function_type, after.function_type
        for first, second in ((old.inputs, new.inputs), (old.results, new.results)):
            if [*map(_interface, first)] != [*map(_interface, second)]:
                raise CannotRun(f"its type changed from {old} to {new}")
        self._latest: tuple[Trial, Outcome] | None = None
        self._has_evidence = False
        self._doubt: str | None = None

    def search(self, shapes: Shapes) -> tuple[Check, Trial] | None:
        """A difference, or None if there is good evidence of none. Otherwise it raises `Stop`."""
        template = Template(self.before.function_type.inputs, shapes.get(self.before.sym_name))
        try:
            sizes, signs = suitable(template, self._original)
        except Fault as fault:
            advice = "; `shapes` can give sizes that suit it" if template.holes else ""
            raise CannotRun(f"the original is undefined: {fault.describe()}{advice}") from fault
        first = Trial(template.fill(sizes), signs)
        start = self.meter.left
        if found := self.difference(first):
            return found, first
        cost = start - self.meter.left
        for trial in self._further_trials(template, sizes, first, cost):
            with suppress(Fault):  # the original's: these inputs are not allowed
                if found := self.difference(trial):
                    return found, trial
        if self._doubt and not self._has_evidence:
            raise CannotRun(self._doubt)
        return None

    def _original(self, trial: Trial) -> Outcome:
        if self._latest is None or self._latest[0] != trial:
            self._latest = trial, run_trial(self.before, trial, self.meter)
        return self._latest[1]

    def _fit(self, template: Template, sizes: list[int], signs: Signs) -> list[int]:
        return repair(template, sizes, signs, self._original)

    def _further_trials(
        self, template: Template, small: list[int], first: Trial, cost: int
    ) -> Iterator[Trial]:
        """Other signs, sizes above every tile, and then the sizes that make loops trivial."""
        others = [replace(first, signs=signs) for signs in _SIGNS if signs != first.signs]
        needs_signs = _heeds_signs(self.before)
        self.meter.foresee(3 * cost if needs_signs else 0)
        for trial in others:
            if needs_signs or 3 * cost < self.meter.left:
                yield trial
        if not template.holes:
            return
        kinds = list(dict.fromkeys(small))
        large = awkward(max(largest_tile(self.after), *small), len(kinds))
        # One size at a time is large, which keeps the work near that of a few tiles.
        for old, new in zip(kinds, large, strict=True):
            with suppress(Fault):
                sizes = self._fit(template, replaced(small, old, new), first.signs)
                yield replace(first, shapes=template.fill(sizes))
        yield from (
            replace(first, shapes=template.fill(sizes))
            for trivial in (1, 0)
            for sizes in ([trivial] * len(small), *(replaced(small, n, trivial) for n in kinds))
            if 3 * cost < self.meter.left
        )
        growth = np.prod([new / max(old, 1) for old, new in zip(kinds, large, strict=True)])
        if len(kinds) > 1 and cost * growth < min(self.meter.left, DEFAULT_WORK) // 8:
            with suppress(Fault):
                sizes = self._fit(template, [large[kinds.index(n)] for n in small], first.signs)
                yield replace(first, shapes=template.fill(sizes))

    def difference(self, trial: Trial) -> Check | None:
        """Raises `Fault` only if the original does."""
        expected = self._original(trial)
        base = Check(
            "different",
            function=self.before.sym_name,
            shapes=[list(shape) for shape in trial.shapes],
            location=self.after.location,
        )
        try:
            actual = run_trial(self.after, trial, self.meter)
        except Fault as fault:
            # A loop nest with no points asks nothing of its operands, and its tiles read nothing.
            if fault.op and fault.op.name in _SLICES and trial.has_empty_argument:
                return None
            place = fault.op.location if fault.op else base.location
            return replace(base, kind=fault.kind, reason=fault.describe(), location=place)
        self._weigh(expected, trial)
        counts = [
            sum(name.startswith("print") for name in run.outputs) for run in (expected, actual)
        ]
        if counts[0] != counts[1]:
            return replace(base, kind="shape", reason=f"prints {counts[1]} values, not {counts[0]}")
        wide: list[Outcome] = []
        for name, old in expected.outputs.items():
            if (new := actual.outputs.get(name)) is None:
                continue
            if np.shape(old.value) != np.shape(new.value):
                was, now = (spell_shape(np.shape(each.value)) for each in (old, new))
                return replace(base, kind="shape", reason=f"{name} is {now}, and was {was}")
            wrong = wrong_elements(old, new, (expected, actual))
            if wrong.any() and not np.any(wrong & mask_of(new.value)):
                wide = wide or self._without_rounding(trial)
                pair = [run.outputs[name] for run in wide if name in run.outputs]
                if [np.shape(each.value) for each in pair] == [wrong.shape] * 2:
                    wrong = wrong & wrong_elements(pair[0], pair[1], wide)
            if wrong.any():
                return _describe(base, name, old, new, wrong)
        return None

    def _without_rounding(self, trial: Trial) -> list[Outcome]:
        """Both runs in f64, where reassociation fades and a lost or repeated term does not."""
        try:
            return [
                run_trial(each, trial, self.meter, is_wide=True)
                for each in (self.before, self.after)
            ]
        except OverBudget as error:
            raise OverBudget(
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
    return replace(
        base,
        kind="undefined_contents" if is_undefined else "values",
        reason=f"{name} is wrong in {count} of {wrong.size} elements: "
        f"{place}is {example.after}, and was {was}",
        wrong_elements=count,
        total_elements=wrong.size,
        example=example,
    )
