"""Tidies a canonical payload after deallocation, without trying every rule on every op again."""

from __future__ import annotations

from transformd.interpreter.build.rules import folder
from transformd.ir.core import I1, Operation
from transformd.ir.dialects import bufferization, memref
from transformd.ir.rewrite import GreedyDriver, Rewriter, RuleTable

_CONCERNED = {
    bufferization.Clone,
    bufferization.Dealloc,
    memref.Alloc,
    memref.Dealloc,
    memref.ExtractAlignedPointerAsIndex,
    memref.ExtractStridedMetadata,
    memref.ReinterpretCast,
}


def tidy_deallocations(
    rewriter: Rewriter, root: Operation, rules: RuleTable, *, top_down: bool, sweeps: int = 10
) -> None:
    """Starts from the kinds of op that deallocation adds or changes, and follows what changes."""
    driver = GreedyDriver(rewriter, folder, rules, top_down=top_down, max_iterations=sweeps)
    driver.starts_from = _is_concerned
    driver.run(root)


def _is_concerned(op: Operation) -> bool:
    if type(op) in _CONCERNED or op.successors:
        return True
    for value in op.results:
        if value.type is I1:
            return True
    for value in op.operands:  # noqa: SIM110 (a generator costs more)
        if value.type is I1:
            return True
    return False
