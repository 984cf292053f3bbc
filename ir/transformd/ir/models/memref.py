"""The accesses and views of the memref dialect."""

from __future__ import annotations

import math
from collections.abc import Iterator

from transformd.ir.core import DYNAMIC, AffineMap, MemRefType, Value
from transformd.ir.core.affine_expr import AffineExpr, Constant, Dim, Symbol
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import memref
from transformd.ir.interfaces.effects import Effect, MemoryEffects
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.interfaces.subset import Subset, SubsetOp
from transformd.ir.interfaces.view_like import Indexing, ViewLike

_Element = memref.Load | memref.Store | memref.AtomicRMW | memref.GenericAtomicRMW

model_for(memref.AllocaScope)(RegionBranch)
model_for(memref.ReinterpretCast, memref.View, memref.Reshape, memref.ExtractStridedMetadata)(
    ViewLike
)


@model_for(memref.Load, memref.GenericAtomicRMW)
class Load(SubsetOp):
    op: _Element
    is_elementwise = True

    def subset(self) -> Subset:
        return Subset.dense(self.op.indices)


@model_for(memref.Store, memref.AtomicRMW)
class Store(Load):
    is_insertion = True


@model_for(memref.Copy)
class Copy(MemoryEffects):
    op: memref.Copy

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.op, self.op.source)
        yield Effect("write", self.op, self.op.target)


@model_for(memref.Reshape)
class Reshape(MemoryEffects):
    op: memref.Reshape

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.op, self.op.shape)


@model_for(memref.Prefetch)
class Prefetch(MemoryEffects):
    op: memref.Prefetch

    def effects(self) -> Iterator[Effect]:
        return iter(())


@model_for(memref.GetGlobal)
class GetGlobal(ViewLike):
    op: memref.GetGlobal

    def source(self, view: Value) -> str:
        return str(self.op.symbol)

    def indexing(self, view: Value) -> Indexing:
        return AffineMap.identity(self.op.result.type.rank), ()


@model_for(memref.Cast, memref.MemorySpaceCast, memref.AssumeAlignment, memref.DistinctObjects)
class Renaming(ViewLike):
    def source(self, view: Value) -> Value:
        return self.op.operands[view.index]

    def indexing(self, view: Value) -> Indexing | None:
        if isinstance(view.type, MemRefType) and isinstance(self.source(view).type, MemRefType):
            return AffineMap.identity(view.type.rank), ()
        return None


@model_for(memref.SubView)
class SubView(ViewLike):
    op: memref.SubView

    def indexing(self, view: Value) -> Indexing:
        op = self.op
        rank, dropped = len(op.offsets), op.dropped_dims
        kept = (Dim(axis) for axis in range(rank))
        results = tuple(
            Symbol(axis) if axis in dropped else Symbol(axis) + next(kept) * Symbol(rank + axis)
            for axis in range(rank)
        )
        return AffineMap(op.result.type.rank, 2 * rank, results), [*op.offsets, *op.strides]


@model_for(memref.Transpose)
class Transpose(ViewLike):
    op: memref.Transpose

    def indexing(self, view: Value) -> Indexing:
        order = self.op.permutation.positions
        results = tuple(Dim(order.index(axis)) for axis in range(len(order)))
        return AffineMap(len(order), 0, results), ()


@model_for(memref.ExpandShape)
class ExpandShape(ViewLike):
    op: memref.ExpandShape

    def indexing(self, view: Value) -> Indexing:
        sizes, results = self.op.output_shape, []
        for group in self.op.reassociation:
            place: AffineExpr = Constant(0)
            for axis in group:
                place = place * Symbol(axis) + Dim(axis)
            results.append(place)
        return AffineMap(len(sizes), len(sizes), tuple(results)), sizes


@model_for(memref.CollapseShape)
class CollapseShape(ViewLike):
    op: memref.CollapseShape

    def indexing(self, view: Value) -> Indexing | None:
        groups, shape = self.op.reassociation, self.op.src.type.shape
        results: list[AffineExpr] = [Constant(0)] * len(shape)
        for number, group in enumerate(groups):
            sizes = [shape[axis] for axis in group]
            if DYNAMIC in sizes[1:] or 0 in sizes:
                return None
            for at, axis in enumerate(group):
                digit = Dim(number) // math.prod(sizes[at + 1 :])
                results[axis] = digit % sizes[at] if at else digit
        return AffineMap(len(groups), 0, tuple(results)), ()
