"""Removes the barriers that order no two accesses to the same memory."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from transformd.interpreter.analysis.aliases import Aliases, Origin, Overlap
from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.legality.judge import judge_of, require
from transformd.ir.core import Operation, UnknownOp, Value
from transformd.ir.dialects import gpu, memref, scf
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.effects import Effect, effects_within
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


@RULES.on(gpu.Barrier)
def needless_barrier(op: gpu.Barrier, rewriter: Rewriter) -> bool:
    """Nothing since the last barrier conflicts with anything up to the next."""
    aliases = judge_of(rewriter).facts.aliases()
    earlier = [each for each in _beside(aliases, op, "previous") if each.kind != "free"]
    touched = {(each.target, each.changes) for each in earlier}
    for later in _beside(aliases, op, "next") if touched else ():
        for target, changes in touched:
            if (changes or later.changes) and _may_overlap(aliases, target, later.target):
                return False
    function = op.enclosing(FunctionLike)
    if function and not op.enclosing(gpu.Launch) and not aliases.landmarks.calls(function):
        require(rewriter, Assumption(function, "a function that nothing calls is a whole kernel"))
    rewriter.erase(op)
    return True


def _beside(aliases: Aliases, barrier: Operation, direction: str) -> Iterator[Effect]:
    """What may happen on one side of it. A barrier ends the search only within its own block."""
    op, is_open = barrier, True
    while op.block and op.block.region and (holder := op.parent):
        anything = Effect("write", holder, None)
        if len(op.block.region.blocks) > 1:
            yield anything
            return
        run, is_ended = _up_to_barrier(getattr(op, direction), direction)
        yield from _effects(run)
        is_open &= not is_ended
        if isinstance(holder, gpu.Launch) or _is_generic_kernel(holder):
            return
        if isinstance(holder, FunctionLike | UnknownOp):
            if is_open and (isinstance(holder, UnknownOp) or aliases.landmarks.calls(holder)):
                yield anything
            return
        if isinstance(holder, scf.For):
            other_end = op.block.first if direction == "next" else op.block.last
            yield from _effects(_up_to_barrier(other_end, direction)[0])
        elif not isinstance(holder, scf.If | memref.AllocaScope):
            yield from _effects([holder])
        op = holder


def _up_to_barrier(op: Operation | None, direction: str) -> tuple[list[Operation], bool]:
    """The ops from `op` on, and whether a barrier ends them."""
    run = []
    while op and not isinstance(op, gpu.Barrier):
        run.append(op)
        op = getattr(op, direction)
    return run, op is not None


def _effects(ops: list[Operation]) -> Iterator[Effect]:
    for effect in (effect for op in ops for effect in effects_within(op)):
        is_exit = effect.op.name == "gpu.return"
        if effect.kind != "allocate" and not (is_exit or isinstance(effect.op, gpu.Barrier)):
            yield effect


def _is_generic_kernel(op: Operation) -> bool:
    return op.name == "gpu.func" and "gpu.kernel" in op.attributes


def _may_overlap(aliases: Aliases, first: Origin, second: Origin) -> bool:
    """As in MLIR, a kernel's arguments are apart only if they are marked `llvm.noalias`."""
    if first is None or second is None or aliases.overlap(first, second) != Overlap.NONE:
        return True
    return not all(_are_apart(*pair) for pair in product(*map(aliases.origins, (first, second))))


def _are_apart(first: Origin, second: Origin) -> bool:
    values = [each for each in (first, second) if isinstance(each, Value)]
    if not values or any(each.op for each in values):
        return True
    return len(values) == 2 and all(map(_is_marked_apart, values))


def _is_marked_apart(argument: Value) -> bool:
    function = argument.block.parent if argument.block else None
    return isinstance(function, FunctionLike) and "llvm.noalias" in function.argument_attributes(
        argument.index
    )
