"""The loops, branches and accesses of the affine dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.ir.core import VectorType
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import affine
from transformd.ir.dialects.affine.memory import Access
from transformd.ir.interfaces.effects import Effect, MemoryEffects
from transformd.ir.interfaces.loop_like import LoopBound, LoopLike, LoopRange
from transformd.ir.interfaces.region_branch import ForFlow, RegionBranch
from transformd.ir.interfaces.subset import Subset, SubsetOp

model_for(affine.If)(RegionBranch)
model_for(affine.For)(ForFlow)


@model_for(affine.For)
class For(LoopLike):
    op: affine.For

    def ranges(self) -> Sequence[LoopRange]:
        op = self.op
        lower = LoopBound(op.lower_map, op.lower_operands)
        upper = LoopBound(op.upper_map, op.upper_operands)
        return [LoopRange(op.induction_variable, lower, upper, op.step)]


@model_for(affine.Parallel)
class Parallel(LoopLike):
    op: affine.Parallel
    is_parallel = True

    def ranges(self) -> Sequence[LoopRange]:
        op = self.op
        rows = zip(op.induction_variables, op.lower_maps, op.upper_maps, op.steps, strict=True)
        return [
            LoopRange(at, LoopBound(low, op.lower_operands), LoopBound(up, op.upper_operands), step)
            for at, low, up, step in rows
        ]


@model_for(affine.Load, affine.VectorLoad)
class Load(SubsetOp):
    op: Access

    def subset(self) -> Subset | None:
        op, type = self.op, self.part.type
        if isinstance(op, affine.Load | affine.Store) or not isinstance(type, VectorType):
            return Subset.dense(op.indices, (), op.map)
        return Subset.of_vector(self.container, op.indices, type, op.map)


@model_for(affine.Store, affine.VectorStore)
class Store(Load):
    is_insertion = True


@model_for(affine.Prefetch)
class Prefetch(MemoryEffects):
    op: affine.Prefetch

    def effects(self) -> Iterator[Effect]:
        return iter(())
