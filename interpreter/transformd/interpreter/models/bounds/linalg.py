"""The loop indices of linalg ops, and the sizes that their operands must have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from transformd.interpreter.analysis.formulas import (
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    less,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.ir.core import DYNAMIC, Region, ShapedType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg.relayout import Relayout


def loop_extents(reader: BoundsReader, op: linalg.Structured) -> list[Form]:
    return [reader.form(Size(op.operands[number], axis)) for number, axis in op.loop_sources]


def iteration(reader: BoundsReader, op: linalg.Structured) -> list[Form]:
    """The point of its loops that the op is at, in the run that `reader` describes."""
    return [
        reader.once((reader, op, loop), partial(unknown, [Form(0)], [extent - 1]))
        for loop, extent in enumerate(loop_extents(reader, op))
    ]


@model_for(linalg.Index)
class Index(ValueBounds):
    op: linalg.Index

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        nest = self.op.parent
        return iteration(reader, nest)[self.op.dim] if isinstance(nest, linalg.Structured) else None


@model_for(linalg.Structured)
class Structured(ValueBounds):
    op: linalg.Structured

    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        return all_of(less(0, extent) for extent in loop_extents(reader, self.op))


@model_for(linalg.Structured)
class SizesAgree(Precondition):
    op: linalg.Structured

    def formula(self, reader: BoundsReader) -> Formula:
        operands = self.op.operands
        sizes = [reader.sizes(v) if isinstance(v.type, ShapedType) else [] for v in operands]
        return agreement(reader, self.op, sizes)


def agreement(
    reader: BoundsReader, op: linalg.Structured, sizes: Sequence[Sequence[Form]]
) -> Formula:
    """That operands of these sizes suit the op."""
    extents = [sizes[number][axis] for number, axis in op.loop_sources]
    last, same, reached = [extent - 1 for extent in extents], [], []
    for own, map in zip(sizes, op.maps, strict=True):
        if not map.num_symbols:
            for size, loop, index in zip(
                own, map.positions, reader.results(map, last), strict=False
            ):
                if loop is None:
                    reached.append(less(index, size))
                else:
                    same.append(equal(size, extents[loop]))
    is_idle = any_of(at_most(extent, 0) for extent in extents)
    return all_of([*same, any_of([all_of(reached), is_idle])])


@model_for(Relayout, linalg.Softmax)
class StaticSizes(Precondition):
    def formula(self, reader: BoundsReader) -> Formula:
        shapes = [each.shape for each in self.op.operand_types if isinstance(each, ShapedType)]
        return reader.undecidable() if any(DYNAMIC in shape for shape in shapes) else TRUE
