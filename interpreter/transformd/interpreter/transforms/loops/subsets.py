"""Hoists the read and the write of part of a carried tensor, so that the loop carries the part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from transformd.interpreter.analysis.subsets import (
    Neighbours,
    Span,
    are_disjoint,
    are_equivalent,
    spans_of,
)
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import PROVED, Condition
from transformd.interpreter.legality.judge import holds, judge_of, require
from transformd.interpreter.legality.speculation import Speculatable
from transformd.interpreter.transforms.loops.parts import LoopT, carried_positions, carrying_more
from transformd.ir.core import Operation, UnknownOp, Value
from transformd.ir.dialects import vector
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.interfaces.subset import Subset, SubsetOp
from transformd.ir.rewrite import Point, Rewriter


class Access:
    def __init__(self, model: SubsetOp, subset: Subset, reader: BoundsReader) -> None:
        self.model, self._subset, self._reader = model, subset, reader

    @cached_property
    def spans(self) -> list[Span]:
        return spans_of(self._reader, self._subset)

    @property
    def op(self) -> Operation:
        return self.model.op

    @property
    def writes(self) -> bool:
        return self.model.is_insertion


def hoist_subsets(rewriter: Rewriter, loop: ForLoop) -> None:
    lane = 0
    while lane < len(loop.results):  # which grows: a part may have parts
        accesses = _accesses(BoundsReader(), loop, lane) or []
        pairs = [
            (read.op, write.op)
            for read, write in _hoistable(loop, accesses)
            if may_hoist_pair(rewriter, loop, read.op, write.op)
        ]
        if pairs:
            loop = _hoist(rewriter, loop, lane, pairs)
        lane += 1


def may_hoist_pair(rewriter: Rewriter, loop: ForLoop, read: Operation, write: Operation) -> bool:
    """Whether a loop may carry what `read` gives it, in place of writing it back each time."""
    conditions: list[Condition] = [Speculatable([read, write], loop.body)]
    if not write.results:
        from transformd.interpreter.legality.idle_stores import MayStoreBack

        conditions.append(MayStoreBack(write, loop))
    if isinstance(read, vector.TransferRead) and (read.mask or not all(read.in_bounds)):
        from transformd.interpreter.transforms.loops.carried_lanes import SpareLanesUnused

        conditions.append(SpareLanesUnused(read, write))
    if _feeds_unknown_op(read.results[0]):
        # Only the author knows what that op does, and could not overrule a refusal to hoist.
        for condition in conditions:
            require(rewriter, condition)
        return True
    stays = f"the '{read.name}' at {read.location.position} and its write stay in their loop"
    if not all(holds(rewriter, condition, stays) for condition in conditions):
        return False
    for condition in conditions:
        judge_of(rewriter).record(condition, PROVED)
    return True


def _feeds_unknown_op(value: Value) -> bool:
    """Directly, or as the start of what an inner loop carries."""
    for user in value.uses:
        lanes = zip(user.inits, user.iter_args, strict=True) if isinstance(user, ForLoop) else ()
        carried = [argument for init, argument in lanes if init is value]
        if isinstance(user, UnknownOp) or any(map(_feeds_unknown_op, carried)):
            return True
    return False


def _access(reader: BoundsReader, op: Operation) -> Access | None:
    model = SubsetOp.of(op)
    subset = model.subset() if model and op.results and not model.is_elementwise else None
    return Access(model, subset, reader) if model and subset else None


def _accesses(reader: BoundsReader, loop: ForLoop, lane: int) -> list[Access] | None:
    """All that touches a carried tensor on its way to the yield; None if it has other uses."""
    found: list[Access] = []
    value, end = loop.iter_args[lane], loop.body.entry.terminator
    while True:
        users = [(user, _access(reader, user)) for user in value.users]
        found += [access for _, access in users if access]
        onward = [user for user, access in users if not access or access.writes]
        if len(onward) != 1 or value.uses[onward[0]] != 1:
            return None
        [user] = onward
        at = user.operands.index(value)
        if user is end:
            return found if at == lane else None
        if dict(users)[user] and at == 1:
            value = user.results[0]
        elif isinstance(user, ForLoop):
            inner_lane = carried_positions(user).index(at)
            if (inner := _accesses(reader, user, inner_lane)) is None:
                return None
            found += inner
            value = user.results[inner_lane]
        else:
            return None


def _hoistable(loop: ForLoop, accesses: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Each read and later write of one fixed box that nothing else overlaps."""
    if not any(_is_fixed(loop, each) for each in accesses):  # as in most loops: spare the bounds
        return
    neighbours = Neighbours([each.spans for each in accesses])
    for at, access in enumerate(accesses):
        if not _is_fixed(loop, access):
            continue
        near = (n for n in neighbours.of(access.spans) if n != at)
        match list(islice((n for n in near if _may_meet(access, accesses[n])), 2)):
            case [number] if number > at and _is_fixed(loop, other := accesses[number]):
                read, write = (other, access) if access.writes else (access, other)
                if write.writes and _precedes(read, write) and _same_box(read, write):
                    yield read, write


def _precedes(read: Access, write: Access) -> bool:
    """Whether it reads a version of the tensor from before the write."""
    version = read.op.operands[0].op
    return not read.writes and (version is None or version.is_before(write.op))


def _is_fixed(loop: ForLoop, access: Access) -> bool:
    controls = access.op.operands[1 + access.writes :]
    return access.op.parent is loop and not any(map(loop.defines_inside, controls))


def _same_box(one: Access, other: Access) -> bool:
    is_alike = one.model.arrangement() == other.model.arrangement()
    return is_alike and are_equivalent(one.spans, other.spans)


def _may_meet(one: Access, other: Access) -> bool:
    return not are_disjoint(one.spans, other.spans)


def _hoist(
    rewriter: Rewriter, loop: LoopT, lane: int, pairs: Sequence[tuple[Operation, Operation]]
) -> LoopT:
    init = loop.inits[lane]
    for read, _ in pairs:
        rewriter.move(read, Point.before(loop))
        rewriter.set_operand(read, 0, init)
    loop = carry_pairs(rewriter, loop, pairs)
    for _, write in pairs:
        rewriter.replace_uses(write.results[0], write.operands[1])
        rewriter.move(write, Point.after(loop))
        rewriter.replace_uses(loop.results[lane], write.results[0])
        rewriter.set_operand(write, 1, loop.results[lane])
    return loop


def carry_pairs(
    rewriter: Rewriter, loop: LoopT, pairs: Sequence[tuple[Operation, Operation]]
) -> LoopT:
    """Makes `loop` carry what each read gives, and hand the last of it to that read's write.

    All go at once, since a new loop costs as much as it carries. The caller moves the ops out.
    """
    count, inits = len(loop.results), [read.results[0] for read, _ in pairs]
    wider = carrying_more(rewriter, loop, inits, [write.operands[0] for _, write in pairs])
    for (_, write), result in zip(pairs, wider.results[count:], strict=True):
        rewriter.set_operand(write, 0, result)
    for init, argument in zip(inits, wider.iter_args[count:], strict=True):
        rewriter.replace_uses(init, argument, lambda user: user is not wider)
    return wider
