"""The reconcile-unrealized-casts pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import Operation
from transformd.ir.dialects.builtin import UnrealizedConversionCast


def _feeding_cast(cast: Operation) -> Operation | None:
    """The cast whose results are exactly the operands of `cast`."""
    maker = cast.operands[0].defined_by(UnrealizedConversionCast) if cast.operands else None
    return maker if maker and maker.results == cast.operands else None


def _live(casts: list[UnrealizedConversionCast]) -> set[Operation]:
    """The casts that lead to another kind of op."""
    pending: list[Operation] = [
        cast
        for cast in casts
        if any(not isinstance(user, type(cast)) for value in cast.results for user in value.uses)
    ]
    live = set(pending)
    while pending:
        for value in pending.pop().operands:
            if isinstance(value.op, UnrealizedConversionCast) and value.op not in live:
                live.add(value.op)
                pending.append(value.op)
    return live


class ReconcileUnrealizedCastsPass(Pass, name="reconcile-unrealized-casts"):
    """Erases the unrealized conversion casts that undo each other, or that nothing uses."""

    def run(self, step: Step, op: Operation) -> None:
        casts = [each for each in op.walk() if isinstance(each, UnrealizedConversionCast)]
        for cast in casts:
            seen: set[Operation] = set()
            earlier: Operation | None = cast
            while earlier and earlier not in seen and cast.operands:
                if earlier.operand_types == cast.result_types:
                    if not any(value.op is cast for value in earlier.operands):
                        step.rewriter.supersede(cast, earlier.operands)
                    break
                seen.add(earlier)
                earlier = _feeding_cast(earlier)
        live = _live(casts)
        for cast in reversed(casts):
            if cast not in live:
                step.rewriter.erase(cast)
