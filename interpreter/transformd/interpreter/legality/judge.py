"""Decides each condition as it is stated, and ends a run that one of them forbids."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import field, replace
from typing import TYPE_CHECKING

from transformd.interpreter.legality.conditions import Condition, Outcome, Verdict
from transformd.ir.core import DiagnosticError, Location, Operation
from transformd.ir.core.diagnostics import sentences
from transformd.ir.core.record import record
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from transformd.interpreter.executor.verdicts import DifferenceKind, Shapes
    from transformd.interpreter.legality.facts import Facts

TRUSTED = "transformd.trusted"


class Mismatch(DiagnosticError):
    """The result computes something else."""


class Unverified(DiagnosticError):
    """A step's condition was neither proved nor refuted."""


@record
class Finding:
    """What became of one condition. `step` is a transform op or a pass, and `op` a payload op."""

    step: str
    step_location: Location
    outcome: Outcome
    condition: str
    op: str
    location: Location
    function: str | None = None
    detail: str | None = None
    way_out: str | None = None
    count: int = 1
    kind: DifferenceKind = "values"
    notes: tuple[tuple[str, Location], ...] = ()
    changes: int = field(default=0, compare=False)
    """How many changes the payload had seen when it was stated."""

    @property
    def forbids(self) -> bool:
        return self.outcome in ("refuted", "unverified")

    def error(self) -> DiagnosticError:
        where = f"@{self.function}" if self.function else "the payload"
        needs = f"it is right only if {self.condition}"
        trust = f"if you know that it holds, mark this step `{{{TRUSTED}}}`"
        if not self.step.startswith("transform."):
            trust = "if you know that it holds, turn the check off"
        error: DiagnosticError
        if self.outcome == "refuted":
            message = f"'{self.step}' changed what {where} computes: {self.detail}"
            advice = sentences([needs, *filter(None, [self.way_out])])
            error = Mismatch(message, self.step_location, advice)
        else:
            message = f"'{self.step}' on '{self.op}' could not be verified: {needs}"
            advice = sentences([*filter(None, [self.detail, self.way_out]), trust])
            error = Unverified(message, self.step_location, advice)
        error.note("in this payload op", self.location)
        for note in self.notes:
            error.note(*note)
        return error


class Judge:
    """One for each run. If it `trusts_all` it decides nothing, and only keeps the list."""

    def __init__(
        self, rewriter: Rewriter, shapes: Shapes | None = None, *, trusts_all: bool = False
    ) -> None:
        self.rewriter, self.shapes, self.trusts_all = rewriter, shapes or {}, trusts_all
        self.findings: list[Finding] = []
        self.declined: list[tuple[str, str]] = []
        """The message and the help for each rewrite that the running step has left undone."""
        self._steps: list[tuple[Operation, list[Finding]]] = []
        self._deferrals = 0
        self._cleared = 0
        self._facts: Facts | None = None
        rewriter.judge = self

    @property
    def facts(self) -> Facts:
        if self._facts is None:
            from transformd.interpreter.legality.facts import Facts  # most runs need none

            self._facts = Facts(self.rewriter, self.shapes)
        return self._facts

    def require(self, condition: Condition) -> None:
        is_trusted = self.trusts_all or any(TRUSTED in op.attributes for op, _ in self._steps[-1:])
        self.record(condition, Verdict("trusted") if is_trusted else condition.decide(self.facts))

    def record(self, condition: Condition, verdict: Verdict) -> None:
        op = condition.op
        author, findings = self._steps[-1] if self._steps else (op, self.findings)
        function = op if isinstance(op, FunctionLike) else op.enclosing(FunctionLike)
        finding = Finding(
            author.name,
            author.location,
            verdict.outcome,
            condition.claim,
            op.name,
            op.location,
            symbol_name(function) if function else None,
            verdict.detail,
            condition.way_out if verdict.outcome in ("refuted", "unverified") else None,
            kind=condition.kind,
            notes=tuple(verdict.notes),
            changes=self.rewriter.changes,
        )
        findings.append(finding)

    def begin(self, author: Operation) -> None:
        """What is required from now until `end` is laid at this step."""
        self._steps.append((author, []))

    def end(self, *, has_failed: bool) -> list[Finding]:
        """The step's own findings. Those about a rewrite that it never made do not count."""
        _, own = self._steps.pop()
        while has_failed and own and own[-1].changes == self.rewriter.changes:
            own.pop()
        self.findings += own
        return own

    def enforce(self) -> None:
        """Raises for the first condition that is refuted, or else for the first unverified one."""
        if not self._deferrals and self._cleared < len(self.findings):
            if found := self.objection():
                raise found.error()
            self._cleared = len(self.findings)

    def objection(self) -> Finding | None:
        found = [each for each in self.findings[self._cleared :] if each.forbids]
        return min(found, key=lambda each: each.outcome != "refuted", default=None)

    @contextmanager
    def deferring(self) -> Iterator[None]:
        """A time in which nothing is enforced, as while a rewrite may yet be undone."""
        self._deferrals += 1
        try:
            yield
        finally:
            self._deferrals -= 1


def summary(findings: Iterable[Finding]) -> list[Finding]:
    """One entry for each step, condition and outcome, with the first op that it was about."""
    merged: dict[tuple[object, ...], Finding] = {}
    for each in findings:
        key = each.step, each.step_location, each.condition, each.outcome
        first = merged.get(key)
        merged[key] = replace(first, count=first.count + 1) if first else each
    return list(merged.values())


def judge_of(rewriter: Rewriter) -> Judge:
    judge: Judge | None = rewriter.judge
    return judge or Judge(rewriter)


def require(rewriter: Rewriter, condition: Condition) -> None:
    """States what the next rewrite needs. The run ends after this step unless that is found so."""
    judge_of(rewriter).require(condition)


def holds(rewriter: Rewriter, condition: Condition, otherwise: str | None = None) -> bool:
    """For a rewrite that has a harmless choice. No option of the request changes the answer.

    `otherwise` tells the author of that choice, in a hint.
    """
    judge = judge_of(rewriter)
    if condition.decide(judge.facts.without_shapes()).outcome == "proved":
        return True
    if otherwise:
        judge.declined.append((otherwise, f"the rewrite is right only if {condition.claim}"))
    return False
