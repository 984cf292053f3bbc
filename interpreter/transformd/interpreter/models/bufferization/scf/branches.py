"""The ops that run one of their regions once, and what they yield."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.regions import shed_attributes, with_results
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.branches import (
    bufferize_blocks,
    merged_type,
    passed_values,
)
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes, common_type
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    Access,
    Alias,
    Bufferizable,
    BufferType,
    is_tensor,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.core import Operation, Type, Value
from transformd.ir.define import Op
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import scf
from transformd.ir.interfaces.region_branch import exits


def replace_by_twin(
    b: Bufferizer, op: Op, types: Sequence[Type], *, keeps_attributes: bool = False
) -> None:
    """The twin has the op's operands and regions, and results of these types."""
    if not keeps_attributes:
        shed_attributes(op)
    b.replace(op, with_results(b.rewriter, op, types).results)


@model_for(scf.Yield)
class Yield(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        holder = self.op.parent
        assert holder
        if not isinstance(holder, scf.If | scf.IndexSwitch | scf.ExecuteRegion):
            return Access(reads=True, must_be_in_place=True)
        alias = Alias(holder.results[position], "choice")
        return Access(reads=True, aliases=(alias,), must_be_in_place=True)

    def bufferize(self, b: Bufferizer) -> None:
        op, holder = self.op, self.op.parent
        assert holder
        receivers = (
            holder.before.entry.arguments if isinstance(holder, scf.While) else holder.results
        )
        pass_buffers(b, op, receivers)


def pass_buffers(b: Bufferizer, end: Operation, receivers: Sequence[Value]) -> None:
    """Has a terminator pass buffers, of the types that `receivers` will have."""
    values = list(end.operands)
    for at, receiver in enumerate(receivers, len(values) - len(receivers)):
        if is_tensor(values[at]):
            buffer = b.buffer(values[at])
            values[at] = cast_if_needed(b.rewriter, buffer, b.types.of(receiver))
    b.rewriter.replace(end, b.rewriter.insert(type(end)(values)).results)


class _Choice(Bufferizable):
    op: scf.If | scf.IndexSwitch | scf.ExecuteRegion
    complaint = "inconsistent memory space on switch cases"

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [end.operands[value.index] for each in self.op.regions for end in exits(each)]

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return common_type(value, sources, self.complaint)

    def bufferize(self, b: Bufferizer) -> None:
        replace_by_twin(b, self.op, b.types_of(self.op.results))


model_for(scf.IndexSwitch)(_Choice)


@model_for(scf.If)
class If(_Choice):
    complaint = "inconsistent memory space on then/else branches"


@model_for(scf.ExecuteRegion)
class ExecuteRegion(_Choice):
    op: scf.ExecuteRegion
    allows_branches = True

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return True

    def verify_analysis(self, analysis: Analysis) -> None:
        self._require_one_exit()

    def _require_one_exit(self) -> None:
        if len(exits(self.op.body)) != 1:
            raise self.op.error("op without unique scf.yield is not supported")

    def type_sources(self, value: Value) -> Sequence[Value]:
        self._require_one_exit()
        return super().type_sources(value) if value.op else passed_values(value)

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return (
            super().buffer_type(value, sources, types) if value.op else merged_type(value, sources)
        )

    def bufferize(self, b: Bufferizer) -> None:
        bufferize_blocks(b, self.op.body)
        super().bufferize(b)
