"""Keeps a vector in a loop's iteration arguments, instead of in memory or in a broadcast."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.bounds import (
    constant_lower_bound,
    constant_upper_bound,
    provably_ends_before,
)
from transformd.interpreter.build.transfers import box_extents
from transformd.interpreter.transforms.licm import hoist_all_loop_invariants
from transformd.interpreter.transforms.loops.affine_trips import constant_trips
from transformd.interpreter.transforms.loops.parts import carried_positions, carrying_more
from transformd.interpreter.transforms.vector_patterns.emit import broadcast
from transformd.ir.core import MemRefType, Operation, UnrankedMemRefType, Value
from transformd.ir.core.traits import Terminator
from transformd.ir.dialects import affine, memref, scf, vector
from transformd.ir.dialects.vector import extents_of
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.rewrite import Point, Rewriter


def hoist_transfers(rewriter: Rewriter, root: Operation, *, only_if_entered: bool) -> bool:
    """Moves reads of a fixed box of a memref out of loops, each with the write that answers it.

    Returns whether any moved. Memrefs of different origins are taken not to overlap.
    """
    has_moved, again = False, True
    while again:
        hoist_all_loop_invariants(rewriter, root)
        again = False
        for read in root.walk():
            if not isinstance(read, vector.TransferRead):
                continue
            while loop := _loop_to_leave(read, only_if_entered):
                others = [op for op in _accesses(read.base) if loop.contains(op) and op is not read]
                if write := _partner(loop, read, others):
                    _hoist_pair(rewriter, loop, read, write)
                    has_moved = again = True
                    continue
                if all(isinstance(op, vector.TransferRead) for op in others):
                    rewriter.move(read, Point.before(loop))
                    has_moved = True
                break
    return has_moved


def _is_entered(loop: ForLoop) -> bool:
    if isinstance(loop, scf.For):
        lower, upper = (
            constant_upper_bound(loop.lower_bound),
            constant_lower_bound(loop.upper_bound),
        )
        return (
            lower is not None
            and upper is not None
            and lower < upper
            and not (loop.is_unsigned and lower < 0)
        )
    return isinstance(loop, affine.For) and bool(constant_trips(loop))


def _loop_to_leave(read: vector.TransferRead, only_if_entered: bool) -> ForLoop | None:
    loop = read.parent
    if read.on_tensor or not isinstance(loop, ForLoop):
        return None
    if any(map(loop.defines_inside, read.operands)) or (only_if_entered and not _is_entered(loop)):
        return None
    base: Value = read.base
    if (hint := base.defined_by(memref.AssumeAlignment)) and hint.memref.has_one_use:
        base = hint.memref
    return None if _viewed(base) else loop


def _viewed(value: Value) -> list[Value]:
    """The memrefs that `value` may be another name for."""
    maker = value.op
    return [each for each in maker.operands if _is_memory(each)] if maker else []


def _is_memory(value: Value) -> bool:
    return isinstance(value.type, MemRefType | UnrankedMemRefType)


def _accesses(base: Value) -> list[Operation]:
    """The ops that may touch `base`, under that name or through something made from it."""
    found: dict[Operation, None] = {}
    names, seen = [base], {base}
    for name in names:
        for user in name.users:
            if user.effects():
                found[user] = None
            holder = (user.parent or user) if Terminator in user.traits else user
            entries = [a for region in holder.regions for b in region.blocks for a in b.arguments]
            fresh = [v for v in (*holder.results, *entries) if _is_memory(v) and v not in seen]
            seen.update(fresh)
            names += fresh
    return list(found)


def _partner(
    loop: ForLoop, read: vector.TransferRead, others: Sequence[Operation]
) -> vector.TransferWrite | None:
    """The write back of what was read, if nothing else in the loop touches that box."""
    match [op for op in others if not _are_apart(read, op)]:
        case [vector.TransferWrite() as write] if write.parent is loop and read.is_before(write):
            if _box(read) == _box(write) and _feeds(read, write):
                return write
    return None


def _box(op: vector.Transfer) -> tuple[object, ...]:
    return op.base, *op.indices, op.vector_type, op.permutation_map, op.mask


def _feeds(read: Operation, write: Operation) -> bool:
    """Whether `write` comes of the result of `read`. An op counts as using what its body uses."""
    assert read.block
    pending, seen = [read], {read}
    while pending and write not in seen:
        for result in pending.pop().results:
            users = [read.block.ancestor_of(user) for user in result.users]
            fresh = [user for user in users if user and user not in seen]
            seen.update(fresh)
            pending += fresh
    return write in seen


def _are_apart(read: vector.Transfer, other: Operation) -> bool:
    if not isinstance(other, vector.Transfer) or other.base is not read.base:
        return False
    return other.vector_type is read.vector_type and any(
        not extent.scalable and provably_ends_before(start, extent.size, 1, next_start)
        for first, second in ((read, other), (other, read))
        for start, extent, next_start in zip(
            first.indices, box_extents(first), second.indices, strict=True
        )
    )


def _hoist_pair(
    rewriter: Rewriter, loop: ForLoop, read: vector.TransferRead, write: vector.TransferWrite
) -> None:
    rewriter.move(read, Point.before(loop))
    rewriter.move(write, Point.after(loop))
    wider = carrying_more(rewriter, loop, read.results, [write.value])
    rewriter.set_operand(write, 0, wider.results[-1])
    rewriter.replace_uses(read.result, wider.iter_args[-1], lambda user: user is not wider)


def hoist_broadcasts(rewriter: Rewriter, root: Operation) -> bool:
    """Makes a loop carry `x`, where it yields `broadcast(x)` only to extract `x` again.

    Returns whether such a loop may have no trips, when its result would no longer be its input.
    """
    may_differ, again = False, True
    while again:
        hoist_all_loop_invariants(rewriter, root)
        again = False
        for op in root.walk():
            if isinstance(op, vector.Extract) and isinstance(loop := op.parent, scf.For):
                is_entered = _is_entered(loop)
                if _carry_part(rewriter, loop, op):
                    again, may_differ = True, may_differ or not is_entered
    return may_differ


def _carry_part(rewriter: Rewriter, loop: scf.For, op: vector.Extract) -> bool:
    if op.source not in loop.iter_args or not op.source.has_one_use:
        return False
    lane, part = loop.iter_args.index(op.source), op.result.type
    maker = loop.yielded[lane].defined_by(vector.Broadcast)
    if not maker or maker.source.type is not part or any(map(loop.defines_inside, op.operands[1:])):
        return False
    rewriter.move(op, Point.before(loop))
    rewriter.set_operand(op, 0, loop.inits[lane])
    carried, result = loop.iter_args[lane], loop.results[lane]
    with rewriter.at(Point.after(loop), maker.location):
        whole = broadcast(rewriter, result, extents_of(result.type))
    rewriter.replace_uses(result, whole, lambda user: user is not whole.op)
    rewriter.set_type(carried, part)
    rewriter.set_type(result, part)
    rewriter.replace_uses(op.result, carried)
    rewriter.set_operand(loop, carried_positions(loop)[lane], op.result)
    rewriter.set_operand(loop.body.entry.terminator, lane, maker.source)
    if not maker.is_used:
        rewriter.erase(maker)
    return True
