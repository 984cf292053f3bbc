"""Hints for allocations that a loop repeats."""

from __future__ import annotations

from transformd.interpreter.engine.log import Log
from transformd.ir.core import Operation
from transformd.ir.core.traits import Isolated
from transformd.ir.dialects import memref
from transformd.ir.interfaces.loop_like import LoopLike


def add_allocation_hints(log: Log, root: Operation) -> None:
    """One for the heap and one for the stack in each function, at the first such allocation."""
    repeated: dict[tuple[Operation | None, bool], list[memref.AllocLike]] = {}
    for op in root.walk():
        if isinstance(op, memref.AllocLike) and _is_repeated(op):
            function = next((each for each in op.ancestors() if Isolated in each.traits), None)
            repeated.setdefault((function, isinstance(op, memref.Alloca)), []).append(op)
    for (_, is_on_stack), (first, *others) in repeated.items():
        type, more = first.memref.type, f" ({len(others):,} more in this function)" * bool(others)
        if is_on_stack:
            log.hint(
                "alloca-in-loop",
                f"each iteration takes stack for a {type}, and none is given back until the "
                f"function returns, so a long loop overflows the stack{more}",
                first.location,
                "run buffer-loop-hoisting, or allocate it outside the loop",
            )
        else:
            log.hint(
                "allocation-in-loop",
                f"each iteration allocates a {type}{more}",
                first.location,
                "buffer-loop-hoisting moves it out if its sizes do not change; the trace, or "
                "`one-shot-bufferize{explain}`, says why it is there",
            )


def _is_repeated(op: memref.AllocLike) -> bool:
    """A thread may allocate for itself, and an `alloca_scope` gives its stack back."""
    is_on_stack = isinstance(op, memref.Alloca)
    for outer in op.ancestors():
        if Isolated in outer.traits or (is_on_stack and isinstance(outer, memref.AllocaScope)):
            break
        if (loop := LoopLike.of(outer)) and not loop.is_parallel:
            return True
    return False
