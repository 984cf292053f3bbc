"""Tells a match that was allowed to find nothing from one that surely was not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from transformd.interpreter.engine import CountsPayload, RelaysPayload
from transformd.interpreter.ops.core.calls import Caller
from transformd.ir.core import Operation, Value
from transformd.ir.dialects.spellings import advice_on_name


def is_tested_for_emptiness(handle: Value) -> bool:
    """Whether some op counts `handle`, or a handle that it is passed on as."""
    pending, seen = [handle], {handle}
    while pending:
        value = pending.pop()
        for user in value.uses:
            if CountsPayload in user.traits:
                return True
            for position, operand in enumerate(user.operands):
                fresh = _passed_on(user, position) if operand is value else ()
                pending += (unseen := [each for each in fresh if each not in seen])
                seen.update(unseen)
    return False


def _passed_on(user: Operation, position: int) -> Iterator[Value]:
    parent = user.parent
    if RelaysPayload in user.traits:
        yield from user.results
    elif user.name == "transform.sequence":
        yield user.regions[0].entry.arguments[position]
    elif user.name == "transform.include" and isinstance(user, Caller):
        callee = user.callee(user.references()[0])
        if callee and not callee.is_declaration:
            yield callee.body.entry.arguments[position]
    elif user.name == "transform.yield" and parent:
        for owner in (parent, *_includes_of(parent)):
            yield from owner.results[position : position + 1]


def _includes_of(sequence: Operation) -> list[Operation]:
    if sequence.name != "transform.named_sequence" or sequence.block is None:
        return []
    siblings = [op for op in sequence.block if op.name == sequence.name]
    includes = [op for each in siblings for op in each.walk() if op.name == "transform.include"]
    return [
        op
        for op in includes
        if isinstance(op, Caller) and op.callee(op.references()[0]) is sequence
    ]


def nearest_names(wanted: Sequence[str], ops: Iterable[Operation]) -> str:
    """The help for `wanted` names that none of `ops` has."""
    names = list(dict.fromkeys(op.name for op in ops if op.dialect != "transform"))
    if renamed := next(filter(None, map(advice_on_name, wanted)), None):
        return renamed
    from difflib import get_close_matches

    near = [each for name in wanted[:10] for each in get_close_matches(name[:200], names)]
    lead = "the nearest op names in the payload are" if near else "the payload has"
    shown = list(dict.fromkeys(near or names))
    return f"{lead} {', '.join(map(repr, shown[:8]))}{', ...' * (len(shown) > 8)}"
