"""Checks a run's result against its payload, and finds the step that changed the numbers.

The executor, and NumPy with it, is imported only once there is something to check.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.engine.step import Step
from transformd.interpreter.executor.meter import DEFAULT_WORK, REQUESTED_WORK, Meter
from transformd.interpreter.executor.verdicts import BadStep, Check, Shapes
from transformd.interpreter.legality.judge import Finding, Mismatch, summary
from transformd.interpreter.passes.manager import PassStep
from transformd.ir.core import DiagnosticError, Operation
from transformd.ir.core.diagnostics import sentences
from transformd.ir.rewrite.builder import Listener

if TYPE_CHECKING:
    from transformd.interpreter.executor.check import Witness

PASSES = "passes"
"""Stands for a step's name where the change was made outside the script."""
_SAMPLES_PER_REPLAY = 8
_WORK_PER_REPLAY = DEFAULT_WORK // 8


class Probe(Observer, Listener):
    """Numbers the steps that change the payload, and tries the witness after the chosen ones."""

    def __init__(self, convicts: Callable[[Operation], bool], chosen: Collection[int]) -> None:
        self.convicts, self.chosen = convicts, chosen
        self.changes: list[Operation | None] = []
        self.verdicts: dict[int, bool] = {}
        self._has_changed = False

    def inserted(self, op: Operation) -> None:
        self._has_changed = True

    modified = erasing = inserted

    def started(self, step: Step) -> None:
        outer = step.interpreter.steps[-2:-1]
        self._settle(outer[0].op if outer else None, step.interpreter.root)

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        self._settle(step.op, step.interpreter.root)

    def _settle(self, author: Operation | None, root: Operation) -> None:
        if self._has_changed:
            self._has_changed = False
            if len(self.changes) in self.chosen:
                self.verdicts[len(self.changes)] = self.convicts(root)
            self.changes.append(author)


def check_result(
    before: Operation,
    after: Operation,
    shapes: Shapes,
    *,
    replay: Callable[[Probe], object],
) -> Check:
    """`replay` runs the same request again under a probe."""
    from transformd.interpreter.executor.check import compare

    work = REQUESTED_WORK
    finding = compare(before, after, shapes, work)
    if finding.witness is None:
        return finding.check
    culprit = _first_bad_step(finding.witness, replay, work)
    culprit = None if isinstance(culprit, PassStep) else culprit
    step = BadStep(culprit.name, culprit.location) if culprit else BadStep(PASSES, after.location)
    return replace(finding.check, first_bad_step=step)


def _first_bad_step(
    witness: Witness, replay: Callable[[Probe], object], work: int
) -> Operation | None:
    """The step after which the payload stays wrong; an abandoned alternative is not to blame."""

    def probed(chosen: Collection[int]) -> Probe:
        probe = Probe(lambda root: witness.convicts(root, Meter(work)), chosen)
        replay(probe)
        return probe

    changes = probed(()).changes
    good, bad = -1, len(changes)
    while bad - good > 1:
        stride = -(-(bad - good - 1) // _SAMPLES_PER_REPLAY)
        is_cheap = witness.work * _SAMPLES_PER_REPLAY < _WORK_PER_REPLAY
        chosen = range(bad - 1, good, -stride) if is_cheap else [(good + bad) // 2]
        verdicts = probed(chosen).verdicts
        good = max((n for n, is_bad in verdicts.items() if not is_bad), default=good)
        bad = min((n for n in verdicts if n > good), default=bad)
    return changes[bad] if bad < len(changes) else None


def mismatch(check: Check, findings: Collection[Finding] = ()) -> Mismatch:
    """The error for a check whose verdict is `different`."""
    assert check.location
    step = check.first_bad_step
    is_scripted = step and step.name != PASSES
    subject = f"'{step.name}'" if step and is_scripted else "the passes" if step else None
    lead = f"{subject} changed what @{check.function} computes" if subject else None
    advice = [
        f"this step is right only if {each.condition}"
        for each in summary(findings)
        if step
        and each.outcome != "proved"
        and each.step_location.position == step.location.position
    ]
    shapes = ", ".join(str(shape) for shape in check.shapes or ())
    advice.append(f"the arguments had the sizes [{shapes}]; `shapes` can give others")
    error = Mismatch(
        f"{lead or f'@{check.function} computes something else'}: {check.reason}",
        step.location if step and is_scripted else check.location,
        sentences(advice),
    )
    return error.note("in this payload op", check.location) if is_scripted else error


def refutation(finding: Finding) -> Check:
    """A refuted condition, as the answer's `check` tells it."""
    culprit = BadStep(finding.step, finding.step_location)
    found = Check("different", finding.detail, finding.kind, finding.function)
    return replace(found, location=finding.location, first_bad_step=culprit)
