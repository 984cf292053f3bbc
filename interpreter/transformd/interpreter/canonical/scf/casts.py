"""Lets a loop carry a tensor under a more static type."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast
from transformd.interpreter.build.regions import with_results
from transformd.ir.core import Value
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Point, Rewriter


def retype_carried(rewriter: Rewriter, loop: scf.CountedLoop, inits: dict[int, Value]) -> None:
    """Replaces `loop` by one with other `inits` in some lanes, cast back inside it and after it.

    What the terminator passes on is left for the caller to mend.
    """
    body, first = loop.body.entry, len(loop.operands) - len(loop.results)
    types = [inits.get(result.index, result).type for result in loop.results]
    new = with_results(rewriter, loop, types)
    arguments, results = new.iter_args, list(new.results)
    with rewriter.at(Point.start(body)):
        for lane, init in inits.items():
            argument, old_type = arguments[lane], loop.results[lane].type
            rewriter.set_operand(new, first + lane, init)
            rewriter.set_type(argument, init.type)
            users = set(argument.uses)
            rewriter.replace_uses(argument, cast(rewriter, argument, old_type), users.__contains__)
    for lane in inits:
        results[lane] = cast(rewriter, results[lane], loop.results[lane].type)
    rewriter.replace(loop, results)
