"""Transfers, gathers and scatters on tensors, and the masks around them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.regions import shed_attributes, with_results
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.models.bufferization.boxes import IntoBox
from transformd.interpreter.transforms.bufferization.copies import Copier
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.explanations import with_explanation
from transformd.interpreter.transforms.bufferization.interface import (
    Access,
    Alias,
    Bufferizable,
    is_tensor,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import DYNAMIC, Attribute, MemRefType, Operation, Type, Value
from transformd.ir.define import Op
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization, vector
from transformd.ir.dialects.layouts import is_plain, row_major, strided_layout
from transformd.ir.dialects.vector.common import Maskable
from transformd.ir.rewrite import Point


@model_for(vector.TransferRead)
class Load(Bufferizable):
    def buffer(self, b: Bufferizer, value: Value) -> Value:
        return b.buffer(value)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        operands = [self.buffer(b, value) for value in op.operands]
        new = b.rewriter.insert(type(op)(operands, op.result_types, _own_attributes(op)))
        b.replace(op, new.results)


@model_for(vector.Gather)
class Gather(Load):
    op: vector.Gather

    def buffer(self, b: Bufferizer, value: Value) -> Value:
        """Vectorization counts from the origin across rows, so those must have no gaps."""
        found = b.buffer(value)
        if not (is_tensor(value) and all_equal(self.op.offsets, 0) and _may_have_gaps(found.type)):
            return found
        assert isinstance(found.type, MemRefType)
        plain = MemRefType(found.type.shape, found.type.element, None, found.type.memory_space)
        return b.convert(found, plain, Reason("layout", self.op)) or found


def _may_have_gaps(type: Type) -> bool:
    """LLVM takes a gather only where the last stride is 1, and then ignores the others."""
    if not isinstance(type, MemRefType) or is_plain(type) or type.rank < 2:
        return False
    layout = strided_layout(type)
    if layout is None or layout.strides[-1] != 1:
        return False
    rows = zip(type.shape, layout.strides, row_major(type.shape).strides, strict=True)
    return any(size != 1 and (own != dense or own == DYNAMIC) for size, own, dense in rows)


class _Store(Bufferizable):
    def reads(self) -> bool:
        return True

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(self.reads(), True, (Alias(self.op.results[0]),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return list(filter(is_tensor, self.op.operands))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        buffer = b.buffer(self.type_sources(op.results[0])[0])
        operands = [buffer if is_tensor(value) else value for value in op.operands]
        b.rewriter.insert(type(op)(operands, (), _own_attributes(op)))
        b.replace(op, [buffer])


model_for(vector.Scatter)(_Store)


@model_for(vector.TransferWrite)
class TransferWrite(_Store):
    op: vector.TransferWrite

    def insertion(self) -> IntoBox | None:
        return None if self.op.mask or self.op.is_masked else IntoBox(self.op)

    def reads(self) -> bool:
        """It needs none of the old elements only if it overwrites them all."""
        op, whole = self.op, self.op.base.type
        if op.mask or op.is_masked or not whole.is_static or not all_equal(op.indices, 0):
            return True
        if any(
            size > lanes for size, lanes in zip(whole.shape, op.vector_type.shape, strict=False)
        ):
            return True  # mlir-opt does not look at the permutation, and its copy is kept
        extents = dict(zip(op.axes, op.vector_type.shape, strict=False))
        return any(size > extents.get(axis, 1) for axis, size in enumerate(whole.shape))


def _own_attributes(op: Operation) -> dict[str, Attribute]:
    assert isinstance(op, Op)
    return {key: value for key, value in op.attributes.items() if key in op.schema.own_keys}


@model_for(vector.Yield)
class Yield(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        assert self.op.parent
        result = self.op.parent.results[position]
        return Access(reads=True, aliases=(Alias(result),), must_be_in_place=True)

    def bufferize(self, b: Bufferizer) -> None:
        pass


@model_for(vector.Mask)
class Mask(Bufferizable):
    op: vector.Mask

    def add_copies(self, copier: Copier) -> None:
        """The region holds one op, and has no room for a copy."""
        for inner in self.op.body.entry:
            if reason := copier.reasons.get(inner):
                raise with_explanation(self.op.error("body must bufferize in-place"), reason)

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [self.op.body.entry.terminator.operands[value.index]]

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter, end = self.op, b.rewriter, self.op.body.entry.terminator
        values = [b.buffer(value) for value in end.operands]
        kept = [at for at, result in enumerate(op.results) if not is_tensor(result)]
        rewriter.set_operands(end, [values[at] for at in kept])
        for inner in op.body.entry.without_terminator():
            if isinstance(inner, bufferization.ToTensor) and not inner.is_used:
                rewriter.erase(inner)
            elif not isinstance(inner, Maskable):
                rewriter.move(inner, Point.before(op))
        shed_attributes(op)
        new = with_results(rewriter, op, [op.results[at].type for at in kept])
        for at, result in zip(kept, new.results, strict=True):
            values[at] = result
        b.replace(op, values)
