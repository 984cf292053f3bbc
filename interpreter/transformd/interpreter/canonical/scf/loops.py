"""Patterns of scf.for."""

from __future__ import annotations

from transformd.interpreter.analysis.loops import trips_of
from transformd.interpreter.build.casts import cast, uncast
from transformd.interpreter.build.regions import is_bare, replace_by_block
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.canonical.scf.casts import retype_carried
from transformd.ir.core import DYNAMIC, ShapedType, UnknownOp, Value
from transformd.ir.dialects import scf, tensor
from transformd.ir.interfaces.call import CallLike
from transformd.ir.rewrite import Point, Rewriter


def inline_first_iteration(rewriter: Rewriter, loop: scf.For) -> None:
    """Replaces a loop that runs once by its body."""
    replace_by_block(rewriter, loop, loop.body.entry, [loop.lower_bound, *loop.init_args])


@patterns.on(scf.For)
def trivial_loop(op: scf.For, rewriter: Rewriter) -> bool:
    """No trip gives the inits, one trip the body, and an empty body what it yields from outside."""
    trips, body = trips_of(op), op.regions[0].entry
    if trips == 0:
        rewriter.replace(op, op.init_args)
    elif trips == 1:
        inline_first_iteration(rewriter, op)
    elif trips and is_bare(body) and all(value.block is not body for value in op.yielded):
        rewriter.replace(op, op.yielded)
    else:
        return False
    return True


def _keeps_sizes(rewriter: Rewriter, loop: scf.For, lane: int, start: Value) -> bool:
    """Whether each iteration yields a tensor with the static sizes of `start`."""
    from transformd.interpreter.analysis.value_bounds import BoundsReader, Size
    from transformd.interpreter.legality.conditions import Assumption
    from transformd.interpreter.legality.judge import judge_of, require

    reader, yielded = BoundsReader(is_thorough=True), loop.yielded[lane]
    if isinstance(start.type, ShapedType) and isinstance(yielded.type, ShapedType):
        known = [Size(start, n) for n, size in enumerate(start.type.shape) if size != DYNAMIC]
        if reader.forms([Size(loop.results[lane], n) for _, n in known]) == reader.forms(known):
            return True
    call = CallLike.of(yielded.op)
    callee = judge_of(rewriter).facts.landmarks.callee(call) if call else None
    if is_opaque := isinstance(yielded.op, UnknownOp) or bool(
        callee and not callee.regions[0].blocks
    ):
        require(rewriter, Assumption(loop, "the loop does not change the shape of its tensor"))
    return is_opaque


@patterns.on(scf.For, behind=tensor.Cast)
def carry_uncast_tensor(op: scf.For, rewriter: Rewriter) -> bool:
    """for(cast(x)) { f } -> cast(for(x) { cast . f . cast }), where x has the more static type"""
    for lane, init in enumerate(op.init_args):
        source = uncast(init) if isinstance(init.op, tensor.Cast) else None
        is_cast = source and source.type is not init.type and op.results[lane].has_one_use
        if source and is_cast and _keeps_sizes(rewriter, op, lane, source):
            end = op.body.entry.terminator
            retype_carried(rewriter, op, {lane: source})
            with rewriter.at(Point.before(end)):
                rewriter.set_operand(end, lane, cast(rewriter, end.operands[lane], source.type))
            return True
    return False
