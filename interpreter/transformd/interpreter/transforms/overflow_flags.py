"""Drops `nsw` and `nuw` from a sum whose terms are regrouped, since a new partial sum may wrap."""

from __future__ import annotations

from transformd.ir.core import Operation, Value
from transformd.ir.define import Op
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter


def flagged_updates(running: Value) -> list[Op]:
    """The ops that follow from a running value in its block, if they rule out an overflow.

    A partial sum of unsigned terms is at most the whole one, so `nuw` still holds for it.
    """
    reached: dict[Operation, None] = {}
    values = [running]
    for value in values:
        for user in value.uses:
            if user not in reached and user.results and user.block is running.block:
                reached[user] = None
                values += user.results
    kept = {"nuw"} if all(isinstance(op, arith.AddI) for op in reached) else set()
    known = (op for op in reached if isinstance(op, Op))
    return [op for op in known if set(getattr(op, "overflow_flags", ())) - kept]


def allow_wrapping(rewriter: Rewriter, running: Value) -> None:
    for op in flagged_updates(running):
        rewriter.update(op, overflow_flags=frozenset())
