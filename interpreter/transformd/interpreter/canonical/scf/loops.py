"""Patterns of scf.for."""

from __future__ import annotations

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.casts import cast, uncast
from transformd.interpreter.build.regions import is_bare, replace_by_block
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.canonical.scf.casts import retype_carried
from transformd.ir.dialects import scf, tensor
from transformd.ir.rewrite import Point, Rewriter


def inline_first_iteration(rewriter: Rewriter, loop: scf.For) -> None:
    """Replaces a loop that runs once by its body."""
    replace_by_block(rewriter, loop, loop.body.entry, [loop.lower_bound, *loop.init_args])


@patterns.on(scf.For)
def trivial_loop(op: scf.For, rewriter: Rewriter) -> bool:
    """No trip gives the inits, one trip the body, and an empty body what it yields from outside."""
    trips, body = trip_counts(op)[0], op.body.entry
    if trips == 0:
        rewriter.replace(op, op.init_args)
    elif trips == 1:
        inline_first_iteration(rewriter, op)
    elif trips and is_bare(body) and all(value.block is not body for value in op.yielded):
        rewriter.replace(op, op.yielded)
    else:
        return False
    return True


@patterns.on(scf.For)
def carry_uncast_tensor(op: scf.For, rewriter: Rewriter) -> bool:
    """for(cast(x)) { f } -> cast(for(x) { cast . f . cast }), where x has the more static type"""
    for lane, init in enumerate(op.init_args):
        source = uncast(init) if isinstance(init.op, tensor.Cast) else None
        if source and source.type is not init.type and op.results[lane].has_one_use:
            end = op.body.entry.terminator
            retype_carried(rewriter, op, {lane: source})
            with rewriter.at(Point.before(end)):
                rewriter.set_operand(end, lane, cast(rewriter, end.operands[lane], source.type))
            return True
    return False
