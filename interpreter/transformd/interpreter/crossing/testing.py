"""Tests what a crossing did to the functions that the executor can run, and lists the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from transformd.interpreter.crossing.parcels import without_bodies
from transformd.interpreter.crossing.routing import TARGET_DIALECTS
from transformd.interpreter.engine import Step
from transformd.interpreter.executor.meter import DEFAULT_WORK, REQUESTED_WORK
from transformd.interpreter.executor.verdicts import Check, Shapes
from transformd.interpreter.legality.conditions import Condition, Verdict, refuted, unverified
from transformd.interpreter.legality.judge import TRUSTED, judge_of
from transformd.interpreter.legality.narrow_vectors import claim_about, packed_element
from transformd.ir.core import Operation, UnknownOp
from transformd.ir.core.location_attributes import attribute_of

CONVERTED = "it converts to a target dialect, which the executor does not run"
_CLAIM = "the other tool kept what the payload computes"


class Result(NamedTuple):
    """The test of one step. `op` is the function that went wrong, or else the step's target."""

    verdict: Verdict
    check: Check | None = None
    op: Operation | None = None
    ends_testing: bool = False
    """It brought in ops that kept a function from being run, and so hides the steps before it."""
    claim: str = _CLAIM
    way_out: str = "it is a fault of that tool: leave the step out, or use a builtin one"

    @property
    def is_wrong(self) -> bool:
        return self.verdict.outcome in ("refuted", "unverified")


TRUSTING = Result(Verdict("trusted"))
CONVERSION = Result(Verdict("assumed", CONVERTED), ends_testing=True)
MIXED = Result(
    Verdict(
        "assumed",
        "its patterns for a target leave code that cannot be run, which hides what its other "
        "patterns did: give each kind an `apply_patterns` of its own",
    ),
    ends_testing=True,
)
UNCHANGED = Result(Verdict("proved", "it changed nothing"))
OVERTAKEN = Result(Verdict("assumed", "a later step of its crossing went wrong"))


def test(
    before: Operation, after: Operation, shapes: Shapes, *, converts: bool, is_requested: bool
) -> Result:
    """Functions that were converted to a target dialect are left out: nothing here runs them."""
    from transformd.interpreter.executor.check import compare
    from transformd.interpreter.executor.pairing import Payload

    def was_converted(old: Operation, new: Operation) -> bool:
        was, now = _target_ops(old), _target_ops(new)
        return was != now if converts else not set(was).issuperset(now)

    old, new = Payload(before), Payload(after)
    is_any = was_converted(before, after)
    converted = [
        key
        for key, function in (old.functions.items() if is_any else ())
        if key not in new.functions or was_converted(function, new.functions[key])
    ]
    if is_any and len(converted) == len(old.functions):
        return CONVERSION
    names = {name for name, _ in old.functions.keys() - set(converted)}
    given = {name: sizes for name, sizes in shapes.items() if name in names}
    sides = [
        side.functions[key] for side in (old, new) for key in converted if key in side.functions
    ]
    with without_bodies(sides):
        work = REQUESTED_WORK if is_requested else DEFAULT_WORK
        finding = compare(before, after, given, work, is_brief=not is_requested)
    check = finding.check
    if check.verdict == "different":
        wrong = next(f for (name, _), f in old.functions.items() if name == check.function)
        return Result(refuted(str(check.reason)), check, wrong)
    if converted or ((is_any or converts) and check.verdict == "not_checked"):
        gaps = [why for function, why in finding.untested.items() if not _target_ops(function)]
        return CONVERSION._replace(verdict=Verdict("assumed", gaps[0])) if gaps else CONVERSION
    if check.verdict == "same":
        return Result(Verdict("tested", check.reason), check)
    is_newly_opaque = not _opaque_dialects(after) <= _opaque_dialects(before)
    return Result(Verdict("assumed", check.reason), check, ends_testing=is_newly_opaque)


def packing_of(before: Operation, after: Operation, claims: Collection[str]) -> Result | None:
    """The objection to a step that lowered an access to narrow vectors, against one of `claims`."""
    if _target_ops(before) == _target_ops(after):
        return None
    left = Counter(attribute_of(op.location) for op in after.walk() if packed_element(op))
    for op in before.walk():
        if (element := packed_element(op)) and claim_about(element) in claims:
            left[place := attribute_of(op.location)] -= 1
            if left[place] < 0:
                why = (
                    f"an earlier step vectorized accesses to {element}, and LLVM packs the bits of "
                    "such a vector, while a buffer gives each element whole bytes"
                )
                way_out = (
                    "leave that op scalar, keep its elements in 8, 16, 32 or 64 bits, or leave "
                    "the lowering to `transformd compile`"
                )
                return Result(unverified(why), op=op, claim=claim_about(element), way_out=way_out)
    return None


def _opaque_dialects(op: Operation) -> set[str]:
    return {each.dialect for each in op.walk() if isinstance(each, UnknownOp)}


def _target_ops(op: Operation) -> list[str]:
    return [each.name for each in op.walk() if each.dialect in TARGET_DIALECTS]


def results_of_steps(count: int, whole: Result, first: Callable[[int], Result]) -> Sequence[Result]:
    """One for each step. `first` crosses again with only so many, to find the culprit."""
    if not whole.is_wrong:
        return [whole] * count
    for length in range(1, count):
        if (found := first(length)).is_wrong:
            return [*[OVERTAKEN] * (length - 1), found, *[OVERTAKEN] * (count - length)]
    return [*[OVERTAKEN] * (count - 1), whole]


def record(step: Step, target: Operation, result: Result, *, is_conversion: bool) -> None:
    """Lists the outcome in the answer. A refuted step ends the run, as any does.

    `is_conversion` is for a step that exists to convert. A clean-up after one is not such a step.
    """
    condition = Condition(result.op or target, result.claim)
    if result.check and result.check.kind:
        condition.kind = result.check.kind
    condition.way_out = result.way_out
    judge_of(step.rewriter).record(condition, result.verdict)
    is_excused = is_conversion or result in (CONVERSION, OVERTAKEN)
    if result.verdict.outcome == "assumed" and not is_excused:
        way = f"mark it `{{{TRUSTED}}}`" if step.op.block else "turn the check off"
        step.interpreter.log.hint(
            "unchecked-crossing",
            f"'{name_of(step.op)}' ran in the other tool, and its result could not be tested",
            step.op.location,
            f"{result.verdict.detail}. If you trust it, {way}",
            step.op.name,
        )


def name_of(op: Operation) -> str:
    """That of its pass, for an op that applies one."""
    return str(getattr(op, "pass_name", op.name))
