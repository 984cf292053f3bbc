"""The value of vscale, and how far a transfer may reach."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_of, any_of, at_most
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of


def lanes(reader: BoundsReader, extent: Extent) -> Form:
    return reader.vscale() * extent.size if extent.scalable else Form(extent.size)


def mask_sizes(reader: BoundsReader, mask: Value) -> list[Form] | None:
    """For a mask whose lanes are on within a box at the origin, a bound on that box's sizes."""
    if isinstance(maker := mask.op, vector.CreateMask):
        return reader.forms(maker.sizes)
    if isinstance(maker, vector.ConstantMask) and not maker.result.type.is_scalable:
        return reader.forms(maker.sizes)
    return None


@model_for(vector.VScale)
class VScale(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form:
        return reader.vscale()


@model_for(vector.Mask)
class Mask(ValueBounds):
    op: vector.Mask
    is_beyond_mlir = True

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        return reader.form(Size(self.op.body.entry.terminator.operands[value.index], axis))


@model_for(vector.Transfer)
class InBounds(Precondition):
    op: vector.Transfer

    def formula(self, reader: BoundsReader) -> Formula:
        """An axis that is not marked in bounds may run off the end."""
        op = self.op
        moved = sorted(axis for axis in op.axes if axis is not None)
        mask = op.parent.mask if isinstance(op.parent, vector.Mask) else op.mask
        active = mask_sizes(reader, mask) if mask and moved else None
        limits = dict(zip(moved, active, strict=True)) if active else {}
        extents = zip(op.axes, extents_of(op.vector_type), op.in_bounds, strict=False)
        reach = {axis: lanes(reader, extent) if is_in else None for axis, extent, is_in in extents}
        parts = []
        for axis, size in enumerate(reader.sizes(op.base)):
            start, length = reader.form(op.indices[axis]), reach.get(axis, Form(1))
            parts.append(at_most(0, start))
            if length:
                options = [length, limits[axis]] if axis in limits else [length]
                parts.append(any_of(at_most(start + each, size) for each in options))
        return all_of(parts)


@model_for(vector.Gather, vector.Scatter)
class Indirect(Precondition):
    def formula(self, reader: BoundsReader) -> Formula:
        return reader.undecidable()
