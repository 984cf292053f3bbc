"""What each vector op reads or writes, and which of them accumulate."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from transformd.ir.core import ShapedType, Value, VectorType
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import vector
from transformd.ir.interfaces.effects import Effect, MemoryEffects, is_buffer
from transformd.ir.interfaces.reduction import Accumulating
from transformd.ir.interfaces.subset import Subset, SubsetOp
from transformd.ir.interfaces.view_like import ViewLike
from transformd.ir.models.math import Fma

_Contiguous = vector.Load | vector.Store | vector.LoadOfLanes | vector.StoreOfLanes

model_for(vector.TypeCast)(ViewLike)


@model_for(vector.TransferRead)
class TransferRead(SubsetOp):
    op: vector.Transfer

    def subset(self) -> Subset | None:
        op = self.op
        if op.vector_type.is_scalable:
            return None
        extents = dict(zip(op.axes, op.vector_type.shape, strict=False))
        sizes = [extents.get(axis, 1) for axis in range(len(op.indices))]
        is_exact = op.mask is None and not op.is_masked and all(op.in_bounds)
        return Subset.dense(op.indices, sizes, is_exact=is_exact)

    def arrangement(self) -> Hashable:
        return self.part.type, self.op.permutation_map, self.op.mask


@model_for(vector.TransferWrite)
class TransferWrite(TransferRead):
    is_insertion = True


@model_for(vector.Load, vector.LoadOfLanes)
class Load(SubsetOp):
    op: _Contiguous

    @property
    def container(self) -> Value[ShapedType]:
        return self.op.base

    def subset(self) -> Subset | None:
        op, type = self.op, self.part.type
        assert isinstance(type, VectorType)
        is_exact = isinstance(op, vector.Load | vector.Store)
        return Subset.of_vector(op.base, op.indices, type, is_exact=is_exact)


@model_for(vector.Store, vector.StoreOfLanes)
class Store(Load):
    is_insertion = True

    @property
    def part(self) -> Value:
        assert isinstance(self.op, vector.Store | vector.StoreOfLanes)
        return self.op.value


@model_for(vector.Gather, vector.Scatter)
class Indirect(MemoryEffects):
    op: vector.Gather | vector.Scatter

    def effects(self) -> Iterator[Effect]:
        op = self.op
        if is_buffer(op.base):
            yield Effect("read" if isinstance(op, vector.Gather) else "write", op, op.base)


@model_for(vector.Print)
class Print(MemoryEffects):
    op: vector.Print

    def effects(self) -> Iterator[Effect]:
        yield Effect("write", self.op, "the standard output")


model_for(vector.FMA)(Fma)


@model_for(vector.Contract, vector.OuterProduct, vector.Reduction, vector.MultiReduction)
class Reduction(Accumulating):
    op: vector.Contract | vector.OuterProduct | vector.Reduction | vector.MultiReduction

    def kind_at(self, position: int) -> str | None:
        return self.op.kind if position in self.op.positions("acc") else None
