"""Gives successive iterations of a loop different copies of a buffer, in rotation."""

from __future__ import annotations

from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.build.indices import as_value, composed_apply
from transformd.interpreter.legality.conditions import Assumption, Condition
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.buffers.retyping import replace_buffer, rigid_users
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import DYNAMIC, INDEX, MemRefType, Operation, UnknownOp
from transformd.ir.core.affine_expr import Constant, Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import memref
from transformd.ir.dialects.layouts import row_major
from transformd.ir.interfaces.loop_like import LoopLike, LoopRange
from transformd.ir.rewrite import Point, Rewriter


def is_used_only_in_loops(op: memref.Alloc) -> bool:
    return all(_loop_around(user) for user in _accesses(op))


def multibuffer(
    rewriter: Rewriter, op: memref.Alloc, factor: int, *, is_trusted: bool
) -> memref.Alloc:
    """Unless `is_trusted`, each iteration must start by copying into the whole buffer."""
    old, sizes = op.memref, op.sizes
    loop, counter, lower = _counting_loop(op, is_trusted)
    shape = (factor, *old.type.shape)
    whole = MemRefType(shape, old.type.element, None, old.type.memory_space)
    zeros, ones = [0] * len(sizes), [1] * len(shape)
    part = memref.SubView.view_type(whole, [counter.variable, *zeros], [1, *sizes], ones, [0])
    frees = [user for user in old.users if isinstance(user, memref.Dealloc)]
    for user in rigid_users(old, part):
        if not isinstance(user, UnknownOp):
            raise CannotApply(f"'{user.name}' cannot take a {part} in place of the buffer")
    claim = "no iteration reads what an earlier one left in the buffer"
    if is_trusted:
        require(rewriter, Assumption(op, claim))
    if op.alignment and any("alignment" in u.attributes for n in names_of(old) for u in n.uses):
        stride = row_major(shape).strides[0]
        if stride == DYNAMIC or stride % op.alignment:
            require(rewriter, Condition(op, "each copy is as aligned as its accesses claim"))
    rewriter.set_before(op)
    new = rewriter.create(
        memref.Alloc, dynamic_sizes=op.dynamic_sizes, alignment=op.alignment, memref=whole
    )
    new.attributes |= op.discardable
    rewriter.point = Point.start(loop.regions[0].entry)
    operands = [counter.variable, as_value(rewriter, lower), as_value(rewriter, counter.step)]
    turn = composed_apply(rewriter, (Dim(0) - Dim(1)) // Dim(2) % factor, operands)
    view = rewriter.create(
        memref.SubView,
        source=new.memref,
        offsets=[turn, *zeros],
        sizes=[1, *sizes],
        strides=ones,
        result=part,
    ).result
    for free in frees:
        rewriter.set_operand(free, 0, new.memref)
    for user in old.users:
        if isinstance(user, UnknownOp):
            user.replace_operand(old, view)
            rewriter.modified(user)
    replace_buffer(rewriter, old, view)
    rewriter.erase(op)
    return new


def _accesses(op: memref.Alloc) -> list[Operation]:
    return [user for user in op.memref.users if not isinstance(user, memref.Dealloc)]


def _loop_around(op: Operation) -> LoopLike | None:
    return next(filter(None, map(LoopLike.of, op.ancestors())), None)


def _counting_loop(op: memref.Alloc, is_trusted: bool) -> tuple[Operation, LoopRange, OpFoldResult]:
    """The loop whose iterations take turns, its range, and where that starts."""
    users = _accesses(op)
    for user in users:
        loop = _loop_around(user)
        if loop is None or not (is_trusted or _overwrites_first(user, op, users)):
            continue
        if all(loop.op is not each and loop.op.contains(each) for each in users):
            break
    else:
        raise CannotApply(
            "all of its uses must lie in one loop"
            if is_trusted
            else "one loop must hold all of its uses, and the first must be a memref.copy into "
            "it; `skip_analysis` takes that on trust"
        )
    if loop.op.contains(op):
        raise CannotApply("each iteration allocates a buffer of its own: hoist it first")
    ranges = loop.ranges() or ()
    if len(ranges) == 1 and ranges[0].variable.type is INDEX:
        start, *others = ranges[0].lower.map.results
        if not others and isinstance(start, Constant):
            return loop.op, ranges[0], start.value
        if not others and start is Symbol(0) and len(ranges[0].lower.operands) == 1:
            return loop.op, ranges[0], ranges[0].lower.operands[0]
    raise CannotApply("the loop must count with one index, from one lower bound")


def _overwrites_first(user: Operation, op: memref.Alloc, users: list[Operation]) -> bool:
    if not isinstance(user, memref.Copy) or user.target is not op.memref or user.block is None:
        return False
    dominance = Dominance()

    def follows(other: Operation) -> bool:
        assert user.block
        for each in (other, *other.ancestors()):
            if each.block is user.block:
                return each is user or user.is_before(each)
            if each.block and each.block.region is user.block.region:
                return dominance.block_dominates(user.block, each.block)
        return False

    # The oldest use is the likeliest not to follow, which ends the search.
    return user.source is not user.target and all(map(follows, reversed(users)))
