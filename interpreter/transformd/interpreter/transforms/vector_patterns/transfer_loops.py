"""Lowers a transfer on a memref to transfers of a lower rank, in loops or unrolled."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from transformd.interpreter.canonical.indices import affine_apply, as_value, index_constant
from transformd.interpreter.canonical.shapes import dim_value
from transformd.interpreter.transforms.vector_patterns.emit import (
    Arm,
    binary,
    branch,
    broadcast,
    extract,
    has_unit_stride,
    insert,
    row_type,
    transfer_like,
    transpose,
)
from transformd.ir.core import MemRefType, Type, Value, VectorType
from transformd.ir.core.affine_expr import Dim
from transformd.ir.core.traits import AllocationScope
from transformd.ir.define import Mixed
from transformd.ir.dialects import arith, memref, scf, vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Point, Rewriter, RuleTable


class _Part(NamedTuple):
    """What is left of a transfer, once each of its first `len(at)` vector axes has an index."""

    op: vector.Transfer
    indices: tuple[Value, ...]
    at: tuple[Mixed, ...] = ()

    @property
    def type(self) -> VectorType:
        whole = self.op.vector_type
        return vector_of(extents_of(whole)[len(self.at) :], whole.element)

    @property
    def mask_at(self) -> list[Mixed]:
        """A mask has no axis for a broadcast."""
        return [n for n, axis in zip(self.at, self.op.axes, strict=False) if axis is not None]

    @property
    def masked_axes(self) -> int:
        """How many axes of the mask have no index yet."""
        return sum(axis is not None for axis in self.op.axes[len(self.at) :])

    def _start(self, rw: Rewriter, axis: int, step: Mixed) -> Value:
        return as_value(rw, affine_apply(rw, Dim(0) + Dim(1), [self.indices[axis], step]))

    def row(self, rw: Rewriter, step: Mixed) -> _Part:
        indices = list(self.indices)
        if (axis := self.op.axes[len(self.at)]) is not None:
            indices[axis] = self._start(rw, axis, step)
        return _Part(self.op, tuple(indices), (*self.at, step))

    def condition(self, rw: Rewriter, step: Mixed, mask: _MaskAt) -> Value | None:
        """Whether a row is in bounds, and on if the mask ends here; None if it always is."""
        axis, tests = self.op.axes[len(self.at)], list[Value]()
        if axis is None:
            return None
        if not self.op.in_bounds[len(self.at)]:
            size = dim_value(rw, self.op.base, axis)
            tests.append(
                rw.create(
                    arith.CmpI, predicate="sgt", lhs=size, rhs=self._start(rw, axis, step)
                ).result
            )
        if self.op.mask and self.masked_axes == 1:
            tests.append(extract(rw, mask(self), step))
        return reduce(partial(binary, rw, arith.AndI), tests) if tests else None

    def transfer(self, rw: Rewriter, mask: _MaskAt, **changes: Any) -> vector.Transfer:
        op, done = self.op, len(self.at)
        has_mask = op.mask and (self.masked_axes or not self.mask_at)
        return transfer_like(
            rw,
            op,
            indices=self.indices,
            mask=mask(self) if has_mask else None,
            permutation_map=op.permutation_map.with_results(op.permutation_map.results[done:]),
            in_bounds=op.in_bounds[done:],
            **changes,
        )


_MaskAt = Callable[[_Part], Value]
"""Builds the part of the mask that belongs to a part of the transfer."""


def _is_plain(op: vector.Transfer) -> bool:
    return not op.on_tensor and not op.is_masked and op.base.type.element is op.vector_type.element


def _depth(op: vector.Transfer, max_rank: int) -> int:
    """How many leading axes can be given an index, on the way to `max_rank`."""
    fixed = [*op.vector_type.scalable, True].index(True)
    return min(op.vector_type.rank - max_rank, fixed) if _is_plain(op) else 0


def _mask_in_order(rw: Rewriter, op: vector.Transfer, depth: int) -> Value | None:
    """The mask, with the axes that get an index in front."""
    outer, inner = (
        [a for a in part if a is not None] for part in (op.axes[:depth], op.axes[depth:])
    )
    stored = sorted(outer + inner)
    return op.mask and transpose(rw, op.mask, [stored.index(a) for a in outer + sorted(inner)])


def _guarded(
    rw: Rewriter, condition: Value | None, types: Sequence[Type], then: Arm, otherwise: Arm
) -> Sequence[Value]:
    return branch(rw, condition, types, then, otherwise) if condition else then()


def unroll(op: vector.Transfer, rw: Rewriter, *, max_rank: int) -> bool:
    """transfer(v) -> if row i is in bounds: transfer(v[i]), for each i"""
    if (depth := _depth(op, max_rank)) <= 0:
        return False
    rw.budget.reserve_ops(math.prod(op.vector_type.shape[:depth]), op.location)
    whole_mask = _mask_in_order(rw, op, depth)

    def mask(part: _Part) -> Value:
        assert whole_mask
        return extract(rw, whole_mask, *part.mask_at) if part.mask_at else whole_mask

    def move(outer: _Part, step: int, read: Sequence[Value]) -> Sequence[Value]:
        part = outer.row(rw, step)
        if len(part.at) < depth:
            return rows(part, read)
        if isinstance(op, vector.TransferWrite):
            value = extract(rw, op.value, *part.at)
            part.transfer(rw, mask, value=value if part.type.rank else broadcast(rw, value, ()))
            return ()
        value = part.transfer(rw, mask, result=part.type).results[0]
        return [insert(rw, value if part.type.rank else extract(rw, value), read[0], *part.at)]

    def rows(part: _Part, read: Sequence[Value]) -> Sequence[Value]:
        for step in range(part.type.shape[0]):
            condition = part.condition(rw, step, mask)
            read = _guarded(
                rw, condition, op.result_types, partial(move, part, step, read), partial(list, read)
            )
        return read

    start = (
        [broadcast(rw, op.padding, extents_of(op.vector_type))]
        if isinstance(op, vector.TransferRead)
        else []
    )
    rw.replace(op, rows(_Part(op, tuple(op.indices)), start))
    return True


def _loop(rw: Rewriter, extent: Extent, inits: Sequence[Value] = ()) -> scf.For:
    lower, upper = index_constant(rw, 0), index_constant(rw, extent.size)
    if extent.scalable:
        upper = binary(rw, arith.MulI, upper, rw.create(vector.VScale).result)
    return rw.insert(scf.For.empty(rw.location, lower, upper, index_constant(rw, 1), inits))


def _split_rows(rw: Rewriter, buffer: Value) -> Value:
    """A memref of vectors, as one of their rows."""
    type = buffer.type
    assert isinstance(type, MemRefType) and isinstance(type.element, VectorType)
    rows = MemRefType((*type.shape, type.element.shape[0]), row_type(type.element))
    return rw.create(vector.TypeCast, source=buffer, result=rows).result


def _load(rw: Rewriter, buffer: Value, at: Sequence[Mixed] = ()) -> Value:
    return rw.create(memref.Load, memref=buffer, indices=at).result


def _store(rw: Rewriter, value: Value, buffer: Value, at: Sequence[Mixed] = ()) -> None:
    rw.create(memref.Store, value=value, memref=buffer, indices=at)


def _loop_over_rows(
    rw: Rewriter, part: _Part, depth: int, data: Value, masks: Value | None
) -> None:
    op, data, outer_masks = part.op, _split_rows(rw, data), masks
    if masks and part.masked_axes > 1 and op.axes[len(part.at)] is not None:
        masks = _split_rows(rw, masks)

    def mask(of: _Part) -> Value:
        buffer = outer_masks if of is part else masks
        assert buffer
        return _load(rw, buffer, of.mask_at)

    def move() -> Sequence[Value]:
        row = part.row(rw, step)
        if len(row.at) < depth:
            _loop_over_rows(rw, row, depth, data, masks)
        elif isinstance(op, vector.TransferRead):
            _store(rw, row.transfer(rw, mask, result=row.type).results[0], data, row.at)
        else:
            row.transfer(rw, mask, value=_load(rw, data, row.at))
        return ()

    def pad() -> Sequence[Value]:
        if isinstance(op, vector.TransferRead):
            _store(rw, broadcast(rw, op.padding, extents_of(part.type)[1:]), data, (*part.at, step))
        return ()

    loop = _loop(rw, extents_of(part.type)[0])
    step = loop.induction_variable
    with rw.at(Point.end(loop.body.entry)):
        _guarded(rw, part.condition(rw, step, mask), (), move, pad)
        rw.create(scf.Yield, values=())


def through_buffer(op: vector.Transfer, rw: Rewriter, *, max_rank: int) -> bool:
    """transfer(v) -> loops that transfer each row of a copy of v on the stack"""
    scope = next((each for each in op.ancestors() if AllocationScope in each.traits), None)
    if (depth := _depth(op, max(max_rank, 1))) <= 0 or scope is None:
        return False
    mask = _mask_in_order(rw, op, depth)
    with rw.at(Point.start(scope.regions[0].entry)):
        data = rw.create(memref.Alloca, memref=MemRefType((), op.vector_type)).memref
        masks = rw.create(memref.Alloca, memref=MemRefType((), mask.type)).memref if mask else None
    if mask and masks:
        _store(rw, mask, masks)
    if isinstance(op, vector.TransferWrite):
        _store(rw, op.value, data)
    _loop_over_rows(rw, _Part(op, tuple(op.indices)), depth, data, masks)
    rw.replace(op, [_load(rw, data)] if op.results else [])
    return True


def by_elements(op: vector.Transfer, rw: Rewriter) -> bool:
    """transfer(row), not contiguous in memory -> a loop of scalar loads or stores"""
    if op.vector_type.rank != 1 or not _is_plain(op) or (op.mask and op.axes[0] is None):
        return False
    if op.is_minor_identity and has_unit_stride(op.base.type):
        return False
    extents, whole = extents_of(op.vector_type), _Part(op, tuple(op.indices))
    start = [broadcast(rw, op.padding, extents)] if isinstance(op, vector.TransferRead) else []
    loop = _loop(rw, extents[0], start)
    step, read = loop.induction_variable, loop.iter_args

    def move() -> Sequence[Value]:
        if isinstance(op, vector.TransferWrite):
            _store(rw, extract(rw, op.value, step), op.base, indices)
            return ()
        return [insert(rw, _load(rw, op.base, indices), read[0], step)]

    with rw.at(Point.end(loop.body.entry)):
        indices = whole.row(rw, step).indices
        condition = whole.condition(rw, step, lambda _: op.operands[-1])
        rw.create(scf.Yield, values=_guarded(rw, condition, op.result_types, move, lambda: read))
    rw.replace(op, loop.results)
    return True


def rules(max_rank: int, *, full_unroll: bool) -> RuleTable:
    table = RuleTable()
    table.on(vector.Transfer)(
        partial(unroll if full_unroll else through_buffer, max_rank=max(max_rank, 0))
    )
    if max_rank == 1:
        table.on(vector.Transfer)(by_elements)
    return table
