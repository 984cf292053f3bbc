"""The sizes of memrefs."""

from __future__ import annotations

from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, ValueBounds
from transformd.interpreter.models.bounds import shaped
from transformd.ir.core import DYNAMIC, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import memref

model_for(memref.Dim)(shaped.Dim)
model_for(memref.Rank)(shaped.Rank)
model_for(memref.Alloc, memref.Alloca)(shaped.Sized)
model_for(memref.SubView)(shaped.Slice)
model_for(memref.ExpandShape)(shaped.ExpandShape)
model_for(memref.CollapseShape)(shaped.CollapseShape)
model_for(memref.Cast)(shaped.SameShape)


@model_for(memref.AssumeAlignment, memref.MemorySpaceCast)
class Renaming(shaped.SameShape):
    is_beyond_mlir = True


@model_for(memref.ReinterpretCast)
class ReinterpretCast(ValueBounds):
    op: memref.ReinterpretCast
    is_beyond_mlir = True

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(self.op.sizes[axis])


@model_for(memref.View)
class View(ValueBounds):
    op: memref.View
    is_beyond_mlir = True

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(self.op.sizes[self.op.result.type.shape[:axis].count(DYNAMIC)])
