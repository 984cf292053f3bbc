"""The sizes of what passes between tensors and buffers."""

from __future__ import annotations

from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size, ValueBounds
from transformd.interpreter.models.bounds.shaped import SameShape
from transformd.ir.core import DYNAMIC, ShapedType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization


@model_for(bufferization.ToTensor, bufferization.ToBuffer, bufferization.Clone)
class Conversion(SameShape):
    is_beyond_mlir = True


@model_for(bufferization.AllocTensor)
class AllocTensor(ValueBounds):
    op: bufferization.AllocTensor
    is_beyond_mlir = True

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        op = self.op
        assert isinstance(value.type, ShapedType)
        if op.copy:
            return reader.form(Size(op.copy, axis))
        return reader.form(op.dynamic_sizes[value.type.shape[:axis].count(DYNAMIC)])
