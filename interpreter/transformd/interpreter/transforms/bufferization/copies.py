"""Spells out the copies that the analysis asks for, as `bufferization.alloc_tensor` ops."""

from __future__ import annotations

from collections.abc import Mapping

from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import result_sizes, shaped_type
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Use
from transformd.interpreter.transforms.bufferization.reasons import Operand, Reason
from transformd.ir.core import (
    DYNAMIC,
    I64,
    IntegerAttr,
    InvalidIR,
    MemRefType,
    Operation,
    RankedTensorType,
    ShapedType,
    Type,
    Value,
)
from transformd.ir.dialects import bufferization, memref, tensor
from transformd.ir.rewrite import Point, Rewriter

_NO_RANK = "copying of unranked tensors is not implemented"


def dynamic_sizes(rewriter: Rewriter, value: Value, type: Type) -> list[Value]:
    """A `dim` of a tensor or memref for each `?` of `type`, which may differ from its own."""
    assert isinstance(type, ShapedType)
    kind = memref.Dim if isinstance(value.type, MemRefType) else tensor.Dim
    return [
        rewriter.create(kind, source=value, index=index_constant(rewriter, axis)).result
        for axis, size in enumerate(type.shape)
        if size == DYNAMIC
    ]


def sizes_for_allocation(rewriter: Rewriter, value: Value) -> list[Value]:
    """As `dynamic_sizes`, but from the operands of the op that makes `value`, where they tell."""
    if (sizes := result_sizes(rewriter, value)) is None:
        return dynamic_sizes(rewriter, value, value.type)
    pairs = zip(sizes, shaped_type(value).shape, strict=True)
    return [as_value(rewriter, size) for size, stated in pairs if stated == DYNAMIC]


def allocate_like(
    rewriter: Rewriter, types: BufferTypes, value: Value, *, copies: bool
) -> bufferization.AllocTensor:
    """A new tensor with the sizes of `value`, and its elements too if it `copies`."""
    type = value.type
    if not isinstance(type, RankedTensorType):
        raise InvalidIR(_NO_RANK, value.location, "cast it to a ranked tensor first")
    if copies:
        return rewriter.create(bufferization.AllocTensor, copy=value, result=type)
    dynamic = sizes_for_allocation(rewriter, value)
    space = types.of(value).memory_space or types.stated_space(type) or IntegerAttr(0, I64)
    return rewriter.create(
        bufferization.AllocTensor, dynamic_sizes=dynamic, memory_space=space, result=type
    )


class Copier:
    """With no `analysis`, every operand that is written is copied."""

    def __init__(
        self,
        rewriter: Rewriter,
        flow: Dataflow,
        analysis: Analysis | None,
        reasons: dict[Operation, Reason],
    ) -> None:
        self.rewriter = rewriter
        self.flow = flow
        self.analysis = analysis
        self.reasons = reasons
        self.in_place: set[Operation] = set()
        """The insertions whose source already lies where it goes."""
        self._types = BufferTypes(flow.options, flow.program.symbols)
        self._refusals = analysis.refusals if analysis else _every_write(flow)

    def run(self) -> None:
        for op, model in self.flow.models.items():
            if model and op.block:
                self.rewriter.location = op.location
                model.add_copies(self)
                if self.analysis and self.analysis.inserts_in_place(op):
                    self.in_place.add(op)

    def copy_operands(self, op: Operation) -> None:
        """Gives a buffer of its own to each operand that may not be used in place."""
        views: list[tuple[Use, Value]] = []
        for use in self.flow.uses[op]:
            if use not in self._refusals:
                continue
            if not isinstance(use.value.type, RankedTensorType):
                raise op.bare_error(_NO_RANK, "cast it to a ranked tensor first")
            if view := self._view_made_by(use):
                views.append((use, view))
            else:
                self.copy_operand(op, use.position, self._refusals[use], self._needs_elements(use))
        for use, view in views:
            self.copy_result(view, self._refusals[use], self._needs_elements(use))

    def _view_made_by(self, use: Use) -> Value | None:
        """A view may be smaller than its source, so it is the view that is copied."""
        if use.access.writes or len(use.access.aliases) != 1:
            return None
        view = use.access.aliases[0].value
        is_ranked = isinstance(view.type, RankedTensorType)
        return view if view.op and is_ranked and len(self.flow.sources(view)) == 1 else None

    def _needs_elements(self, use: Use) -> bool:
        if self.analysis and not self.flow.definitions(use.value):
            return False
        return self.flow.needs_elements(use)

    def copy_operand(
        self,
        op: Operation,
        position: int,
        reason: Reason,
        copies: bool = True,
        before: Operation | None = None,
    ) -> None:
        with self.rewriter.at(Point.before(before or op), op.location):
            new = allocate_like(self.rewriter, self._types, op.operands[position], copies=copies)
        self.reasons[new] = reason
        self.rewriter.set_operand(op, position, new.result)

    def copy_result(self, value: Value, reason: Reason, copies: bool = True) -> None:
        with self.rewriter.at(Point.after_value(value), value.location):
            new = allocate_like(self.rewriter, self._types, value, copies=copies)
        self.reasons[new] = reason
        self.rewriter.replace_uses(
            value, new.result, lambda user: user is not new and not isinstance(user, tensor.Dim)
        )


def _every_write(flow: Dataflow) -> Mapping[Use, Reason]:
    return {
        use: Reason("copy-before-write", op, Operand(op, use.position))
        for op, uses in flow.uses.items()
        for use in uses
        if use.access.writes and not isinstance(op, bufferization.ToBuffer)
    }
