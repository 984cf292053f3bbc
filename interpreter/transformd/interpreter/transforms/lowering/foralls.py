"""Finds the `scf.forall` loops that a pass turns into other loops."""

from __future__ import annotations

from transformd.ir.core import Operation
from transformd.ir.dialects import scf


def foralls_on_buffers(root: Operation) -> list[scf.Forall]:
    """Innermost first. No other loop has shared outputs, so one that does is an error."""
    loops = [op for op in root.walk() if isinstance(op, scf.Forall)]
    if loop := next((each for each in loops if each.results), None):
        raise loop.error(
            "has shared outputs, which no other loop can take", "run one-shot-bufferize first"
        )
    return loops
