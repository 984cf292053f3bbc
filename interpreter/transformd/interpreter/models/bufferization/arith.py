"""Constants, casts and choices of tensors."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.transforms.bufferization.buffer_types import (
    BufferTypes,
    common_type,
    memref_like,
)
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    Access,
    Alias,
    Bufferizable,
    BufferType,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.core import I1, MemRefType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import arith, builtin, memref


@model_for(arith.Constant)
class Constant(Bufferizable):
    op: arith.Constant

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        op, type = self.op, self.op.result.type
        held = memref_like(type, None, b.types.default_space(type, op))
        module = op.enclosing(builtin.Module)
        if module is None or not isinstance(held, MemRefType):
            raise op.error("needs a rank and a module around it, to become a global")
        name = b.globals.name_of(module, op.attributes["value"], held)
        b.replace(op, b.rewriter.create(memref.GetGlobal, symbol=name, result=held).results)


@model_for(arith.IndexCast)
class IndexCast(Bufferizable):
    """As in mlir-opt, the cast stays, and is then one of buffers."""

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(aliases=(Alias(self.op.results[0]),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return self.op.operands

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        source = sources[0]
        layout = source.layout if isinstance(source, MemRefType) else None
        return memref_like(value.type, layout, source.memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        source, type = b.buffer(self.op.operands[0]), b.types.of(self.op.results[0])
        b.replace(self.op, b.rewriter.insert(arith.IndexCast([source], [type])).results)


@model_for(arith.Select)
class Select(Bufferizable):
    op: arith.Select

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(aliases=(Alias(self.op.result, "choice"),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return self.op.operands[1:]

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return common_type(value, sources, "inconsistent memory space on true/false operands")

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        if op.condition.type is not I1:
            raise op.error(
                "only i1 condition values are supported",
                "`convert-elementwise-to-linalg` turns it into an op that can be bufferized",
            )
        buffers = [b.buffer(value) for value in op.operands[1:]]
        type = buffers[0].type
        if type is not buffers[1].type:
            type = b.types.of(op.result)
        choices = [cast_if_needed(b.rewriter, buffer, type) for buffer in buffers]
        b.replace(op, b.rewriter.insert(arith.Select([op.condition, *choices], [type])).results)
