"""Hoists the read and the write of part of a carried tensor, so that the loop carries the part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from transformd.interpreter.analysis.bounds import provably_ends_before, provably_equal
from transformd.interpreter.transforms.loops.parts import LoopT, carried_positions, carrying_more
from transformd.ir.core import Operation, Type, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor, vector
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.rewrite import Point, Rewriter


class Access(NamedTuple):
    """A read of a box of a tensor, which is operand 0; or a write of operand 0 into operand 1."""

    op: Operation
    writes: bool
    offsets: Sequence[OpFoldResult]
    sizes: Sequence[OpFoldResult]
    strides: Sequence[OpFoldResult]

    @property
    def layout(self) -> tuple[Type, object, Value | None]:
        """How the box is arranged in the value that is read or written."""
        op = self.op
        part = op.operands[0] if self.writes else op.results[0]
        if isinstance(op, vector.Transfer):
            return part.type, op.permutation_map, op.mask
        return part.type, None, None


def hoist_subsets(rewriter: Rewriter, loop: LoopT) -> bool:
    """Returns whether a hoisted transfer may have lanes that miss the tensor.

    Each read gave those lanes the padding; they now keep what the iteration before left there.
    """
    lane, is_partial = 0, False
    while lane < len(loop.results):  # which grows: a part may have parts
        accesses = _accesses(loop, lane) or []
        for read, write in list(_hoistable(loop, accesses)):
            op = read.op
            is_partial |= isinstance(op, vector.Transfer) and bool(op.mask or not all(op.in_bounds))
            loop = _hoist(rewriter, loop, lane, op, write.op)
        lane += 1
    return is_partial


def _access(op: Operation) -> Access | None:
    if isinstance(op, tensor.ExtractSlice | tensor.InsertSlice):
        return Access(op, isinstance(op, tensor.InsertSlice), op.offsets, op.sizes, op.strides)
    if not isinstance(op, vector.Transfer) or not op.on_tensor or any(op.vector_type.scalable):
        return None
    extents = dict(zip(op.axes, op.vector_type.shape, strict=False))
    sizes = [extents.get(axis, 1) for axis in range(len(op.indices))]
    return Access(op, isinstance(op, vector.TransferWrite), op.indices, sizes, [1] * len(sizes))


def _accesses(loop: ForLoop, lane: int) -> list[Access] | None:
    """All that touches a carried tensor on its way to the yield; None if it has other uses."""
    found: list[Access] = []
    value, end = loop.iter_args[lane], loop.body.entry.terminator
    while True:
        users = [(user, _access(user)) for user in value.users]
        found += [access for _, access in users if access]
        onward = [user for user, access in users if not access or access.writes]
        if len(onward) != 1 or value.uses[onward[0]] != 1:
            return None
        [user] = onward
        at = user.operands.index(value)
        if user is end:
            return found if at == lane else None
        if _access(user) and at == 1:
            value = user.results[0]
        elif isinstance(user, ForLoop):
            inner_lane = carried_positions(user).index(at)
            if (inner := _accesses(user, inner_lane)) is None:
                return None
            found += inner
            value = user.results[inner_lane]
        else:
            return None


def _hoistable(loop: ForLoop, accesses: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Each read and later write of one fixed box that nothing else overlaps."""
    for at, access in enumerate(accesses):
        if not _is_fixed(loop, access):
            continue
        meeting = (other for other in accesses if other is not access and _may_meet(access, other))
        match list(islice(meeting, 2)):
            case [other] if other in accesses[at:] and _is_fixed(loop, other):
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
    entries = [[*each.offsets, *each.sizes, *each.strides] for each in (one, other)]
    return one.layout == other.layout and all(map(provably_equal, *entries))


def _may_meet(one: Access, other: Access) -> bool:
    return not any(
        _ends_before(first, second, axis)
        for axis in range(len(one.offsets))
        for first, second in ((one, other), (other, one))
    )


def _ends_before(first: Access, second: Access, axis: int) -> bool:
    stride, other_stride = constant_int(first.strides[axis]), constant_int(second.strides[axis])
    if stride is None or other_stride is None or min(stride, other_stride) < 1:
        return False
    return provably_ends_before(
        first.offsets[axis], first.sizes[axis], stride, second.offsets[axis]
    )


def _hoist(rewriter: Rewriter, loop: LoopT, lane: int, read: Operation, write: Operation) -> LoopT:
    rewriter.move(read, Point.before(loop))
    rewriter.set_operand(read, 0, loop.inits[lane])
    loop = carrying_more(rewriter, loop, read.results, write.operands[:1])
    rewriter.replace_uses(read.results[0], loop.iter_args[-1], lambda user: user is not loop)
    rewriter.replace_uses(write.results[0], write.operands[1])
    rewriter.move(write, Point.after(loop))
    rewriter.replace_uses(loop.results[lane], write.results[0])
    rewriter.set_operands(write, [loop.results[-1], loop.results[lane], *write.operands[2:]])
    return loop
