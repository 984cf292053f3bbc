"""Value bounds of ids and sizes. Within a launch, an op stands for one of the body's arguments."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_of, less
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader, ValueBounds
from transformd.ir.core import Region, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import gpu


@model_for(gpu.Launch)
class Launch(ValueBounds):
    op: gpu.Launch

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        sizes = [*self.op.grid_size, *self.op.block_size]
        if value.op or value.index >= 2 * len(sizes):
            return None
        size = reader.form(sizes[value.index % len(sizes)])
        return unknown([Form(0)], [size - 1]) if value.index < len(sizes) else size

    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        sizes = reader.forms([*self.op.grid_size, *self.op.block_size])
        return all_of(less(0, size) for size in sizes)


@model_for(gpu.Query)
class Id(ValueBounds):
    op: gpu.Query
    least = 0

    def value(self, reader: BoundsReader, value: Value) -> Form:
        launch, bound = self.op.enclosing(gpu.Launch), self.op.upper_bound
        known = self._in_launch(reader, launch) if launch else None
        if known and bound is None:
            return known
        lowers = [Form(self.least), *([known] if known else [])]
        uppers = [] if bound is None else [Form(bound - 1 + self.least)]
        return unknown(lowers, uppers + lowers[1:], is_exact=known is not None)

    def _in_launch(self, reader: BoundsReader, launch: gpu.Launch) -> Form | None:
        match op := self.op:
            case gpu.ThreadId():
                return reader.form(launch.thread_ids[op.axis])
            case gpu.BlockId():
                return reader.form(launch.block_ids[op.axis])
            case gpu.BlockDim():
                return reader.form(launch.block_size[op.axis])
            case gpu.GridDim():
                return reader.form(launch.grid_size[op.axis])
            case gpu.GlobalId():
                parts = launch.block_ids, launch.block_size, launch.thread_ids
                block, size, thread = reader.forms([each[op.axis] for each in parts])
                return reader.combine("*", block, size) + thread
        return None


@model_for(gpu.BlockDim, gpu.GridDim, gpu.NumSubgroups, gpu.SubgroupSize)
class Count(Id):
    least = 1
