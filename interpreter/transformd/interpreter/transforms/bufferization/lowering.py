"""Has each op's model rewrite it on buffers, and gives the models what they need for that.

While it runs, `to_tensor` and `to_buffer` ops join what has been rewritten to what has not.
"""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast, cast_if_needed, is_certain_cast
from transformd.interpreter.transforms.bufferization.analysis import require_supported_branches
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes, memref_like
from transformd.interpreter.transforms.bufferization.constants import Globals
from transformd.interpreter.transforms.bufferization.copies import allocate_like, dynamic_sizes
from transformd.interpreter.transforms.bufferization.dataflow import Program
from transformd.interpreter.transforms.bufferization.interface import (
    TENSORS,
    Bufferizable,
    is_tensor,
    touches_tensors,
)
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Block, Diagnostic, InvalidIR, MemRefType, Operation, Type, Value
from transformd.ir.dialects import bufferization, linalg, memref
from transformd.ir.rewrite import Listener, Point, Rewriter


class Bufferizer(Listener):
    def __init__(self, rewriter: Rewriter, program: Program) -> None:
        self.rewriter = rewriter
        self.options = program.options
        self.symbols = program.symbols
        self.types = BufferTypes(program.options, program.symbols)
        self.globals = Globals(rewriter, program.options.buffer_alignment)
        self.reasons: dict[Operation, Reason] = {}
        """For the ops that allocate or copy, on tensors and on buffers."""
        self.in_place: set[Operation] = set()
        """The insertions whose source already lies where it goes."""
        self._pending: list[Operation] = []
        self._to_buffers: list[bufferization.ToBuffer] = []
        self._to_tensors: list[Operation] = []

    # The driver.

    def run(self, root: Operation) -> None:
        """Inner ops go first, and the ops on tensors that models create go last."""
        self._pending, self._to_buffers, self._to_tensors = [], [], []
        for op in root.walk():
            self.inserted(op)
        with self.rewriter.listening(self):
            for op in self._pending:
                if op.block or op is root:
                    self._bufferize(op)
        for to_buffer in self._to_buffers:
            if to_buffer.block:
                self.rewriter.set_before(to_buffer)
                self.skip_round_trip(to_buffer)
        for op in self._to_tensors:
            if op.block and not op.is_used:
                self.rewriter.erase(op)
        if not self.options.allow_unknown_ops:
            self._require_all_done()

    def inserted(self, op: Operation) -> None:
        if isinstance(op, bufferization.ToTensor):
            self._to_tensors.append(op)
        elif isinstance(op, bufferization.ToBuffer):
            self._to_buffers.append(op)
        elif _has_tensors(op) and self.options.allows(op):
            self._pending.append(op)

    def replacing(self, op: Operation, values: list[Value]) -> None:
        for result in op.results:
            self.types.settle(result, values[result.index])

    def _bufferize(self, op: Operation) -> None:
        model = Bufferizable.of(op)
        if model is None or not model.has_tensors():
            return
        if op.regions:
            require_supported_branches(op, model)
        if op.block:
            self.rewriter.set_before(op)
        try:
            model.bufferize(self)
        except InvalidIR as error:
            error.diagnostics.append(Diagnostic("error", "failed to bufferize op", op.location))
            raise

    def _require_all_done(self) -> None:
        for op in self._pending:
            if op.block and _has_tensors(op) and (op.is_used or op.effects()):
                raise op.bare_error(
                    "op was not bufferized",
                    f"'{op.name}' has no form on buffers: lower it first, or allow unknown ops",
                )

    # Between tensors and buffers.

    def buffer(self, value: Value) -> Value:
        """The buffer of a tensor. Any other value stands for itself."""
        if not isinstance(value.type, TENSORS):
            return value
        if isinstance(value.op, bufferization.ToTensor):
            return value.op.operands[0]
        with self.rewriter.at(Point.after_value(value), value.location):
            return self.to_buffer(value, self.types.of(value))

    def buffer_as(self, value: Value, type: Type) -> Value:
        """Under a type that says no more than the buffer's own."""
        return cast_if_needed(self.rewriter, self.buffer(value), type)

    def to_buffer(self, value: Value, type: Type) -> Value:
        """The buffer under any type. In the end it is cast or copied, if it has another."""
        return self.rewriter.insert(bufferization.ToBuffer([value], [type])).results[0]

    def to_tensor(self, buffer: Value, type: Type) -> Value:
        return self.rewriter.insert(bufferization.ToTensor([buffer], [type])).results[0]

    def replace(self, op: Operation, values: Sequence[Value]) -> None:
        """Takes a buffer for each tensor result, and a like value for any other."""
        rewriter, new = self.rewriter, list(values)
        for result in op.results:
            if isinstance(result.type, TENSORS):
                rewriter.point = Point.after(op)
                new[result.index] = self.to_tensor(new[result.index], result.type)
        rewriter.replace(op, new)

    def retype_arguments(
        self, block: Block, types: Sequence[Type], *, last_first: bool = False
    ) -> None:
        """Makes buffers of a block's tensor arguments. Their users still see tensors."""
        rewriter = self.rewriter
        with rewriter.at(Point.start(block)):
            for argument, type in zip(block.arguments, types, strict=True):
                if is_tensor(argument):
                    tensor_type, rewriter.location = argument.type, argument.location
                    rewriter.set_type(argument, type)
                    self.types.settle(argument, argument)
                    if argument.uses:
                        if last_first:
                            rewriter.point = Point.start(block)
                        users = argument.users
                        tensor = self.to_tensor(argument, tensor_type)
                        for user in users:
                            user.replace_operand(argument, tensor)
                            rewriter.modified(user)

    def types_of(self, values: Sequence[Value]) -> list[Type]:
        return [self.types.of(value) if is_tensor(value) else value.type for value in values]

    def skip_round_trip(self, op: bufferization.ToBuffer) -> None:
        """to_buffer(to_tensor(m)) -> m, under the type that is asked for"""
        maker, wanted = op.tensor.op, op.buffer.type
        if isinstance(maker, bufferization.ToTensor):
            user = next(iter(op.buffer.uses), op)
            if buffer := self.convert(maker.buffer, wanted, Reason("layout", user)):
                self.rewriter.replace(op, [buffer])

    def convert(self, buffer: Value, wanted: Type, reason: Reason) -> Value | None:
        """The buffer under another type, or a copy of it where a cast could be wrong."""
        type = buffer.type
        if type is wanted:
            return buffer
        if not isinstance(wanted, MemRefType):
            return cast(self.rewriter, buffer, wanted)
        if not isinstance(type, MemRefType) or type.rank != wanted.rank:
            return None
        if is_certain_cast(type, wanted):
            return cast(self.rewriter, buffer, wanted)
        is_allocatable = memref.Alloc.symbol_count(wanted) == 0
        plain = wanted if is_allocatable else memref_like(wanted, None, wanted.memory_space)
        new = self.allocate(plain, dynamic_sizes(self.rewriter, buffer, plain), reason)
        self.copy(buffer, new, reason)
        return cast_if_needed(self.rewriter, new, wanted)

    # Allocating and copying.

    def allocate(self, type: Type, sizes: Sequence[Value], reason: Reason) -> Value:
        alignment = self.options.buffer_alignment or None
        new = self.rewriter.create(
            memref.Alloc, dynamic_sizes=sizes, alignment=alignment, memref=type
        )
        self.reasons[new] = reason
        return new.results[0]

    def copy(self, source: Value, target: Value, reason: Reason) -> None:
        new: Operation
        if self.options.memcpy_op == "linalg.copy":
            new = self.rewriter.create(linalg.Copy, inputs=[source], outputs=[target])
        else:
            new = self.rewriter.insert(memref.Copy([source, target]))
        self.reasons[new] = reason

    def new_tensor(self, like: Value, reason: Reason, *, copies: bool = False) -> Value:
        new = allocate_like(self.rewriter, self.types, like, copies=copies)
        self.reasons[new] = reason
        return new.result


def _has_tensors(op: Operation) -> bool:
    model = Bufferizable.of(op)
    return model.has_tensors() if model else touches_tensors(op)
