"""Tells how the outcomes of two runs on the same inputs differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Fault
from transformd.interpreter.executor.outputs import Outcome, Output, wrong_elements
from transformd.interpreter.executor.values import Array, data_of, mask_of, rearrange, spell_shape
from transformd.interpreter.executor.verdicts import Check, Example
from transformd.ir.core import F32


def with_even_prints(expected: Outcome, actual: Outcome) -> tuple[Outcome, Outcome]:
    """Printing a vector is the same as printing its elements, so then all prints count as one."""
    prints = [
        {name: each for name, each in run.outputs.items() if name.startswith("print")}
        for run in (expected, actual)
    ]
    sizes = [sum(np.size(each.value) for each in side.values()) for side in prints]
    if len(prints[0]) == len(prints[1]) or sizes[0] != sizes[1] or not sizes[0]:
        return expected, actual

    def joined(run: Outcome, printed: dict[str, Output]) -> Outcome:
        values = [each.value for each in printed.values()]
        flat = rearrange(lambda *arrays: np.concatenate([*map(np.ravel, arrays)]), *values)
        rest = {name: each for name, each in run.outputs.items() if name not in printed}
        return replace(run, outputs=rest | {"printed text": Output(flat, F32)})

    return joined(expected, prints[0]), joined(actual, prints[1])


def of_fault(base: Check, fault: Fault) -> Check:
    place = fault.op.location if fault.op else base.location
    return replace(base, kind=fault.kind, reason=fault.describe(), location=place)


def in_effects(base: Check, expected: Outcome, actual: Outcome) -> Check | None:
    """A difference in how much is printed, or in which external functions are called."""
    was, now = (sum(name.startswith("print") for name in run.outputs) for run in (expected, actual))
    if was != now:
        return replace(base, kind="shape", reason=f"prints {now} values, not {was}")
    old, new = (Counter(e for e in run.events if not e.is_call) for run in (expected, actual))
    for identity in old | new:
        if old[identity] != new[identity]:  # which is right if the op has no effects
            counts = f"{new[identity]} times, not {old[identity]}"
            raise CannotRun(f"runs {identity.label}, an op that it does not know, {counts}")
    before, after = ([e.label for e in run.events if e.is_call] for run in (expected, actual))
    for number, (first, second) in enumerate(zip([*before, None], [*after, None], strict=False)):
        if first != second:
            change = f"is to {second or 'nothing'}, and was to {first or 'nothing'}"
            return replace(base, kind="values", reason=f"external call {number} {change}")
    return None


def in_values(
    base: Check,
    name: str,
    outputs: tuple[Output, Output],
    runs: tuple[Outcome, Outcome],
    second_look: Callable[[], list[Outcome]],
    *,
    has_zeros: bool,
) -> Check | None:
    """`second_look` gives both runs in f64, or nothing if they cannot be had."""
    old, new = outputs
    if np.shape(old.value) != np.shape(new.value):
        was, now = (spell_shape(np.shape(each.value)) for each in outputs)
        return replace(base, kind="shape", reason=f"{name} is {now}, and was {was}")
    wrong = wrong_elements(old, new, runs, is_strict=True)
    if runs[1].is_sampled:
        wrong = wrong & ~mask_of(new.value)
    if has_zeros and wrong.any():  # +0 and -0 are the same, and so is what dividing by them gives
        wrong = wrong & ~(np.isinf(data_of(old.value)) & np.isinf(data_of(new.value)))
    if wrong.any() and not np.any(wrong & mask_of(new.value)):
        wide = second_look()
        pair = [run.outputs[name] for run in wide if name in run.outputs]
        if [np.shape(each.value) for each in pair] == [wrong.shape] * 2:
            wrong = wrong & wrong_elements(pair[0], pair[1], wide, is_strict=True)
        else:
            wrong = wrong & wrong_elements(old, new, runs)
    if not wrong.any():
        return None
    total = compared_count(old, new) if any(run.is_sampled for run in runs) else wrong.size
    return _describe(replace(base, total_elements=total), name, old, new, wrong)


def require_fixed_order(name: str, expected: Outcome, actual: Outcome) -> None:
    """A tool that knows an op may swap its operands. Whether that is right cannot be told here."""
    _, _, event = name.partition(" of ")
    if name.startswith("operand") and "'" in event:
        for other, new in actual.outputs.items():
            old = expected.outputs[name]
            is_peer = other.endswith(event) and np.shape(new.value) == np.shape(old.value)
            if is_peer and not wrong_elements(old, new, (expected, actual)).any():
                raise CannotRun(f"swaps the operands of {event}, an op that it does not know")


def compared_count(old: Output, new: Output) -> int:
    return int(np.count_nonzero(~(mask_of(old.value) | mask_of(new.value))))


def why_void(output: Output) -> str | None:
    """Why the output holds nothing that could be wrong."""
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
