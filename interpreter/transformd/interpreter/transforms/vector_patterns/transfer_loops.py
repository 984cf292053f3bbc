"""Lowers a transfer to transfers of a lower rank, in loops or unrolled."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import affine_apply, as_value, index_constant
from transformd.interpreter.build.shapes import dim_value
from transformd.interpreter.transforms.vector_patterns import prints
from transformd.interpreter.transforms.vector_patterns.emit import (
    Arm,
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
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, memref, scf, vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Point, Rewriter, RuleTable


class _Part(NamedTuple):
    """What is left of a transfer, once each of its first `len(at)` vector axes has an index."""

    op: vector.Transfer
    indices: tuple[Value, ...]
    at: tuple[OpFoldResult, ...] = ()
    written: Sequence[Value] = ()
    """The tensor as the parts before this one left it, if the transfer writes one."""

    @property
    def type(self) -> VectorType:
        whole = self.op.vector_type
        return vector_of(extents_of(whole)[len(self.at) :], whole.element)

    @property
    def mask_at(self) -> list[OpFoldResult]:
        """A mask has no axis for a broadcast."""
        return [n for n, axis in zip(self.at, self.op.axes, strict=False) if axis is not None]

    @property
    def masked_axes(self) -> int:
        """How many axes of the mask have no index yet."""
        return sum(axis is not None for axis in self.op.axes[len(self.at) :])

    def _start(self, rewriter: Rewriter, axis: int, step: OpFoldResult) -> Value:
        return as_value(
            rewriter, affine_apply(rewriter, Dim(0) + Dim(1), [self.indices[axis], step])
        )

    def row(self, rewriter: Rewriter, step: OpFoldResult) -> _Part:
        indices = list(self.indices)
        if (axis := self.op.axes[len(self.at)]) is not None:
            indices[axis] = self._start(rewriter, axis, step)
        return _Part(self.op, tuple(indices), (*self.at, step))

    def condition(self, rewriter: Rewriter, step: OpFoldResult, mask: _MaskAt) -> Value | None:
        """Whether a row is in bounds, and on if the mask ends here; None if it always is."""
        axis, tests = self.op.axes[len(self.at)], list[Value]()
        if axis is None:
            return None
        if not self.op.in_bounds[len(self.at)]:
            size = dim_value(rewriter, [*self.written, self.op.base][0], axis)
            tests.append(
                rewriter.create(
                    arith.CmpI, predicate="sgt", lhs=size, rhs=self._start(rewriter, axis, step)
                ).result
            )
        if self.op.mask and self.masked_axes == 1:
            tests.append(extract(rewriter, mask(self), step))
        return reduce(partial(binary, rewriter, arith.AndI), tests) if tests else None

    def transfer(self, rewriter: Rewriter, mask: _MaskAt, **changes: Any) -> vector.Transfer:
        op, done = self.op, len(self.at)
        has_mask = op.mask and (self.masked_axes or not self.mask_at)
        return transfer_like(
            rewriter,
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
    return not op.is_masked and op.base.type.element is op.vector_type.element


def _depth(op: vector.Transfer, max_rank: int) -> int:
    """How many leading axes can be given an index, on the way to `max_rank`."""
    fixed = [*op.vector_type.scalable, True].index(True)
    return min(op.vector_type.rank - max_rank, fixed) if _is_plain(op) else 0


def _mask_in_order(rewriter: Rewriter, op: vector.Transfer, depth: int) -> Value | None:
    """The mask, with the axes that get an index in front."""
    outer, inner = (
        [a for a in part if a is not None] for part in (op.axes[:depth], op.axes[depth:])
    )
    stored = sorted(outer + inner)
    return op.mask and transpose(
        rewriter, op.mask, [stored.index(a) for a in outer + sorted(inner)]
    )


def _written_tensor(op: vector.Transfer) -> list[Value]:
    """What the rows of a transfer pass from one to the next: a tensor that they write, if any."""
    return [op.base] if op.on_tensor and isinstance(op, vector.TransferWrite) else []


def _guarded(
    rewriter: Rewriter, condition: Value | None, types: Sequence[Type], then: Arm, otherwise: Arm
) -> Sequence[Value]:
    return branch(rewriter, condition, types, then, otherwise) if condition else then()


def unroll(op: vector.Transfer, rewriter: Rewriter, *, max_rank: int) -> bool:
    """transfer(v) -> if row i is in bounds: transfer(v[i]), for each i"""
    if (depth := _depth(op, max_rank)) <= 0:
        return False
    rewriter.budget.reserve_ops(math.prod(op.vector_type.shape[:depth]), op.location)
    whole_mask = _mask_in_order(rewriter, op, depth)

    def mask(part: _Part) -> Value:
        assert whole_mask
        return extract(rewriter, whole_mask, *part.mask_at) if part.mask_at else whole_mask

    def move(outer: _Part, step: int, read: Sequence[Value]) -> Sequence[Value]:
        part = outer.row(rewriter, step)
        if len(part.at) < depth:
            return rows(part._replace(written=read if _written_tensor(op) else ()), read)
        if isinstance(op, vector.TransferWrite):
            value = extract(rewriter, op.value, *part.at)
            value = value if part.type.rank else broadcast(rewriter, value, ())
            return part.transfer(rewriter, mask, value=value, base=[*read, op.base][0]).results
        value = part.transfer(rewriter, mask, result=part.type).results[0]
        return [
            insert(
                rewriter, value if part.type.rank else extract(rewriter, value), read[0], *part.at
            )
        ]

    def rows(part: _Part, read: Sequence[Value]) -> Sequence[Value]:
        for step in range(part.type.shape[0]):
            condition = part.condition(rewriter, step, mask)
            read = _guarded(
                rewriter,
                condition,
                op.result_types,
                partial(move, part, step, read),
                partial(list, read),
            )
        return read

    start = (
        [broadcast(rewriter, op.padding, extents_of(op.vector_type))]
        if isinstance(op, vector.TransferRead)
        else _written_tensor(op)
    )
    rewriter.replace(op, rows(_Part(op, tuple(op.indices)), start))
    return True


def _range(rewriter: Rewriter, extent: Extent) -> tuple[Value, Value, Value]:
    lower, upper = index_constant(rewriter, 0), index_constant(rewriter, extent.size)
    if extent.scalable:
        upper = binary(rewriter, arith.MulI, upper, rewriter.create(vector.VScale).result)
    return lower, upper, index_constant(rewriter, 1)


def _split_rows(rewriter: Rewriter, buffer: Value) -> Value:
    """A memref of vectors, as one of their rows."""
    type = buffer.type
    assert isinstance(type, MemRefType) and isinstance(type.element, VectorType)
    rows = MemRefType((*type.shape, type.element.shape[0]), row_type(type.element))
    return rewriter.create(vector.TypeCast, source=buffer, result=rows).result


def _load(rewriter: Rewriter, buffer: Value, at: Sequence[OpFoldResult] = ()) -> Value:
    return rewriter.create(
        memref.Load, memref=buffer, indices=[as_value(rewriter, n) for n in at]
    ).result


def _store(
    rewriter: Rewriter, value: Value, buffer: Value, at: Sequence[OpFoldResult] = ()
) -> None:
    rewriter.create(
        memref.Store, value=value, memref=buffer, indices=[as_value(rewriter, n) for n in at]
    )


def _loop_over_rows(
    rewriter: Rewriter, part: _Part, depth: int, data: Value, masks: Value | None
) -> Sequence[Value]:
    op, data, outer_masks = part.op, _split_rows(rewriter, data), masks
    if masks and part.masked_axes > 1 and op.axes[len(part.at)] is not None:
        masks = _split_rows(rewriter, masks)

    def mask(of: _Part) -> Value:
        buffer = outer_masks if of is part else masks
        assert buffer
        return _load(rewriter, buffer, of.mask_at)

    def move() -> Sequence[Value]:
        row = part.row(rewriter, step)
        if len(row.at) < depth:
            return _loop_over_rows(
                rewriter, row._replace(written=loop.iter_args), depth, data, masks
            )
        if isinstance(op, vector.TransferRead):
            _store(rewriter, row.transfer(rewriter, mask, result=row.type).results[0], data, row.at)
            return ()
        value, base = _load(rewriter, data, row.at), [*loop.iter_args, op.base][0]
        return row.transfer(rewriter, mask, value=value, base=base).results

    def pad() -> Sequence[Value]:
        if isinstance(op, vector.TransferRead):
            _store(
                rewriter,
                broadcast(rewriter, op.padding, extents_of(part.type)[1:]),
                data,
                (*part.at, step),
            )
        return loop.iter_args

    bounds = _range(rewriter, extents_of(part.type)[0])
    loop = rewriter.insert(scf.For.empty(rewriter.location, *bounds, part.written))
    step = loop.induction_variable
    with rewriter.at(Point.end(loop.body.entry)):
        condition = part.condition(rewriter, step, mask)
        rewriter.create(
            scf.Yield, values=_guarded(rewriter, condition, loop.result_types, move, pad)
        )
    return loop.results


def through_buffer(op: vector.Transfer, rewriter: Rewriter, *, max_rank: int) -> bool:
    """transfer(v) -> loops that transfer each row of a copy of v on the stack"""
    scope = next((each for each in op.ancestors() if AllocationScope in each.traits), None)
    if (depth := _depth(op, max(max_rank, 1))) <= 0 or scope is None:
        return False
    mask = _mask_in_order(rewriter, op, depth)
    with rewriter.at(Point.start(scope.regions[0].entry)):
        data = rewriter.create(memref.Alloca, memref=MemRefType((), op.vector_type)).memref
        masks = (
            rewriter.create(memref.Alloca, memref=MemRefType((), mask.type)).memref
            if mask
            else None
        )
    if mask and masks:
        _store(rewriter, mask, masks)
    if isinstance(op, vector.TransferWrite):
        _store(rewriter, op.value, data)
    whole = _Part(op, tuple(op.indices), written=_written_tensor(op))
    written = _loop_over_rows(rewriter, whole, depth, data, masks)
    rewriter.replace(
        op, [_load(rewriter, data)] if isinstance(op, vector.TransferRead) else written
    )
    return True


def by_elements(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer(row), not contiguous in memory -> a loop of scalar loads or stores"""
    if op.vector_type.rank != 1 or not _is_plain(op) or (op.mask and op.axes[0] is None):
        return False
    if op.on_tensor or (op.is_minor_identity and has_unit_stride(op.base.type)):
        return False
    extents, whole = extents_of(op.vector_type), _Part(op, tuple(op.indices))
    bounds = _range(rewriter, extents[0])
    start = (
        [broadcast(rewriter, op.padding, extents)] if isinstance(op, vector.TransferRead) else []
    )
    loop = rewriter.insert(scf.For.empty(rewriter.location, *bounds, start))
    step, read = loop.induction_variable, loop.iter_args

    def move() -> Sequence[Value]:
        if isinstance(op, vector.TransferWrite):
            _store(rewriter, extract(rewriter, op.value, step), op.base, indices)
            return ()
        return [insert(rewriter, _load(rewriter, op.base, indices), read[0], step)]

    with rewriter.at(Point.end(loop.body.entry)):
        indices = whole.row(rewriter, step).indices
        condition = whole.condition(rewriter, step, lambda _: op.operands[-1])
        rewriter.create(
            scf.Yield, values=_guarded(rewriter, condition, op.result_types, move, lambda: read)
        )
    rewriter.replace(op, loop.results)
    return True


def rules(max_rank: int, *, full_unroll: bool, on_tensors: bool = False) -> RuleTable:
    table, lower = RuleTable(prints.RULES), unroll if full_unroll else through_buffer

    @table.on(vector.Transfer)
    def by_rows(op: vector.Transfer, rewriter: Rewriter) -> bool:
        return (on_tensors or not op.on_tensor) and lower(op, rewriter, max_rank=max(max_rank, 0))

    if max_rank == 1:
        table.on(vector.Transfer)(by_elements)
    return table
