"""The parts of a tensor that each op takes or replaces, and the ops that only reshape one."""

from __future__ import annotations

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import tensor
from transformd.ir.dialects.tensor.slices import Slice
from transformd.ir.interfaces.reshaping import Reshaping
from transformd.ir.interfaces.subset import Subset, SubsetOp


@model_for(tensor.ExtractSlice)
class ExtractSlice(SubsetOp):
    op: Slice

    def subset(self) -> Subset:
        return Subset(self.op.offsets, self.op.sizes, self.op.strides)


@model_for(tensor.InsertSlice, tensor.ParallelInsertSlice)
class InsertSlice(ExtractSlice):
    is_insertion = True


@model_for(tensor.Extract)
class Extract(SubsetOp):
    op: tensor.Extract | tensor.Insert
    is_elementwise = True

    def subset(self) -> Subset:
        return Subset.dense(self.op.indices)


@model_for(tensor.Insert)
class Insert(Extract):
    is_insertion = True


@model_for(tensor.CollapseShape, tensor.ExpandShape, tensor.Reshape)
class Reshape(Reshaping):
    pass


@model_for(tensor.ExtractSlice, tensor.InsertSlice)
class RankChange(Reshaping):
    op: Slice

    def keeps_every_element(self) -> bool:
        whole, part = self.op.whole.shape, self.op.part.shape
        return [n for n in whole if n != 1] == [n for n in part if n != 1]
