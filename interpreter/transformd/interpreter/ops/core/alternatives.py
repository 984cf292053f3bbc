"""`transform.alternatives`: tries its regions in turn, and undoes each one that fails."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from transformd.interpreter.engine import OpHandle, Silenceable, Step, produces_many, reads_optional
from transformd.interpreter.ops.core.control import YIELD, Scoped
from transformd.ir.core import IRMapping, Operation, clone
from transformd.ir.core.traits import Isolated
from transformd.ir.define import regions_of
from transformd.ir.rewrite import Listener, Rewriter


class _Checkpoint(Listener):
    """Copies of some isolated ops. While it listens, it notes a change outside them all."""

    def __init__(self, rewriter: Rewriter, scopes: Sequence[Operation]) -> None:
        rewriter.budget.reserve_ops(sum(len(op.walk()) for op in scopes), rewriter.location)
        self.rewriter = rewriter
        self.copies = {scope: clone(scope) for scope in scopes}
        self.escaped: Operation | None = None

    def modified(self, op: Operation) -> None:
        if not any(each in self.copies for each in (op, *op.ancestors())):
            self.escaped = self.escaped or op

    def inserted(self, op: Operation) -> None:
        self.modified(op)

    def erasing(self, op: Operation) -> None:
        self.modified(op.parent or op)

    def restore(self) -> None:
        """Each scope keeps its identity, and gets new ops inside."""
        for scope, copy in self.copies.items():
            for region, saved in zip(scope.regions, copy.regions, strict=True):
                for block in reversed(region.blocks):
                    self.rewriter.erase_block(block)
                self.rewriter.inline_region(IRMapping().clone_region(saved), region)
            for op in scope.walk()[:-1]:
                self.rewriter.budget.charge_op(op.location)
            scope.attributes = copy.attributes.copy()
            self.rewriter.modified(scope)


class Alternatives(Scoped, name="transform.alternatives", traits=(Isolated,)):
    """Runs the first region that does not fail. One that fails leaves the scope as it was."""

    scope = reads_optional(OpHandle)
    yielded = produces_many(OpHandle)
    alternatives = regions_of("one", implicit=YIELD)
    syntax = "[scope ':' type(scope)] ['->' type(yielded)] attributes_with_keyword alternatives"

    def consumed_positions(self) -> Collection[int]:
        return range(len(self.operands))

    def verify_regions(self) -> None:
        for block in (region.entry for region in self.regions):
            if len(block.arguments) != 1 or not OpHandle.accepts(block.arguments[0].type):
                raise self.error("expects each region to take one operation handle")
            if block.terminator.operand_types != self.result_types:
                raise self.error(
                    "expects terminator operands to have the same type as results of the operation"
                ).note("terminator", block.terminator.location)

    def apply(self, step: Step) -> None:
        with step.interpreter.judge.deferring():
            self._try_each(step)

    def _try_each(self, step: Step) -> None:
        interpreter, log = step.interpreter, step.interpreter.log
        scopes = step.ops(self.scope) if self.scope else [interpreter.root]
        self._check_scopes(step, scopes)
        checkpoint, reasons = _Checkpoint(step.rewriter, scopes), []
        hints = log.hints.copy()
        findings = interpreter.judge.findings
        settled = len(findings)
        for region in self.regions:
            try:
                with step.rewriter.listening(checkpoint), interpreter.probing():
                    step.bind_all(self.yielded, interpreter.run_block(region.entry, [scopes]))
                return
            except Silenceable as failure:
                cause = failure.diagnostic
                reasons.append(f"at {cause.location.position}, {cause.message}")
            if checkpoint.escaped:
                raise step.abort(
                    "a failed alternative changed the payload outside its scope",
                    "only the scope can be rolled back: give one that holds all that changes",
                ).note("changed op", checkpoint.escaped.location)
            checkpoint.restore()
            del findings[settled:]
            log.hints = {key: hint for key, hint in hints.items() if key not in log.refuted}
        raise step.fail("all alternatives failed", "; ".join(reasons))

    def _check_scopes(self, step: Step, scopes: Sequence[Operation]) -> None:
        advice = 'give a handle to a function, from `ops{["func.func"]}`'
        among = set(scopes)
        for scope in scopes:
            if scope.contains(self):
                problem = "scope must not contain the transforms being applied"
            elif Isolated not in scope.traits:
                problem = "only isolated-from-above ops can be alternative scopes"
            elif not among.isdisjoint(scope.ancestors()):
                problem = "one scope must not contain another"
            else:
                continue
            raise step.abort(problem, advice).note("scope", scope.location)
