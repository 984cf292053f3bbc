"""The value-bounds models that tensor and memref ops share."""

from __future__ import annotations

from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size, ValueBounds
from transformd.ir.core import ShapedType, Value
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.shaped import DimLike


class Dim(ValueBounds):
    op: DimLike

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        return None if self.op.axis is None else reader.form(Size(self.op.source, self.op.axis))


class Rank(ValueBounds):
    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        type = self.op.operands[0].type
        return Form(type.rank) if isinstance(type, ShapedType) else None


class Sized(ValueBounds):
    op: tensor.Empty | tensor.Splat | tensor.Generate | memref.Alloc | memref.Alloca

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(self.op.sizes[axis])


class Slice(ValueBounds):
    op: tensor.ExtractSlice | memref.SubView

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(self.op.part_sizes[axis])


class ExpandShape(ValueBounds):
    op: tensor.ExpandShape | memref.ExpandShape

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(self.op.output_shape[axis])


class CollapseShape(ValueBounds):
    op: tensor.CollapseShape | memref.CollapseShape

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        op = self.op
        return reader.product([reader.form(Size(op.src, at)) for at in op.reassociation[axis]])


class SameShape(ValueBounds):
    """For an op whose result has the sizes of its first operand."""

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(Size(self.op.operands[0], axis))
