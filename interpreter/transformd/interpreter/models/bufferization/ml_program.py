"""Globals of tensors become globals of buffers."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization.buffer_types import memref_like
from transformd.interpreter.transforms.bufferization.copies import Copier
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    TENSORS,
    Bufferizable,
    is_tensor,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Operand, Reason
from transformd.ir.core import Operation, Type, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import memref, ml_program
from transformd.ir.interfaces.call import CallLike


@model_for(ml_program.Global)
class Global(Bufferizable):
    op: ml_program.Global

    def has_tensors(self) -> bool:
        return isinstance(self.op.value_type, TENSORS)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        if op.value is None:
            raise op.bare_error("global op must have a value")
        b.rewriter.replace_with(
            op,
            memref.Global,
            sym_name=op.sym_name,
            sym_visibility=op.sym_visibility,
            type=memref_like(op.value_type, None, None),
            initial_value=op.value,
            constant=not op.is_mutable,
        )


def _global_buffer(b: Bufferizer, op: ml_program.Access, type: Type) -> Value:
    held = memref_like(type, None, None)
    return b.rewriter.create(memref.GetGlobal, symbol=op.target.root, result=held).result


def _may_store(op: Operation) -> bool:
    return isinstance(op, ml_program.Store) or CallLike.of(op) is not None


@model_for(ml_program.GlobalLoad)
class GlobalLoad(Bufferizable):
    op: ml_program.GlobalLoad

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return False

    def add_copies(self, copier: Copier) -> None:
        """The tensor is the global's own buffer, unless that may change while it is needed."""
        op, analysis = self.op, copier.analysis
        if not is_tensor(op.result) or not op.find_global(copier.flow.program.symbols).is_mutable:
            return
        if analysis is None:
            copier.copy_result(op.result, Reason("copy-before-write", op))
            return
        for reader, start, end in analysis.reads_of(op.result):
            for writer in analysis.order.within(start, end, _may_store):
                is_store = isinstance(writer, ml_program.Store)
                if is_store and (
                    writer is reader.op or writer.attributes["global"] is not op.target
                ):
                    continue
                read = Operand(reader.op, reader.position)
                copier.copy_result(
                    op.result, Reason("conflict", op, Operand(writer, 0), read, op.result)
                )
                return

    def bufferize(self, b: Bufferizer) -> None:
        b.replace(self.op, [_global_buffer(b, self.op, self.op.result.type)])


@model_for(ml_program.GlobalStore)
class GlobalStore(Bufferizable):
    op: ml_program.GlobalStore

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        target = _global_buffer(b, op, op.value.type)
        b.copy(b.buffer(op.value), target, Reason("requested", op))
        b.rewriter.erase(op)
