"""Functions, calls and returns, under `bufferize-function-boundaries`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from transformd.interpreter.transforms.bufferization import functions
from transformd.interpreter.transforms.bufferization.branches import (
    bufferize_blocks,
    merged_type,
    passed_values,
)
from transformd.interpreter.transforms.bufferization.buffer_types import (
    BufferTypes,
    any_layout,
    memref_like,
)
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Summary
from transformd.interpreter.transforms.bufferization.interface import (
    TENSORS,
    Access,
    Alias,
    Bufferizable,
    BufferType,
    is_tensor,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import FALSE, FunctionType, Operation, Symbols, Type, TypeAttr, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import func
from transformd.ir.rewrite import Point


def _boundary_type(type: Type, types: BufferTypes) -> BufferType:
    space = types.stated_space(type)
    if types.options.function_boundary_type_conversion == "identity-layout-map":
        return memref_like(type, None, space)
    return any_layout(type, space)


@model_for(func.Func)
class Func(Bufferizable):
    op: func.Func
    allows_branches = True

    def _is_parameter(self, value: Value) -> bool:
        return value.block is self.op.body.entry

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        if not self._is_parameter(value):
            return True
        return self.op.argument_attributes(value.index).get(functions.WRITABLE) is not FALSE

    def has_tensors(self) -> bool:
        return functions.has_tensor_signature(self.op) or super().has_tensors()

    def type_sources(self, value: Value) -> Sequence[Value]:
        return () if self._is_parameter(value) else passed_values(value)

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        if self._is_parameter(value):
            return self.parameter_type(value.index, types)
        return merged_type(value, sources)

    def parameter_type(self, index: int, types: BufferTypes) -> BufferType:
        type = self.op.function_type.inputs[index]
        layout = self.op.argument_attributes(index).get(functions.BUFFER_LAYOUT)
        if layout is None:
            return _boundary_type(type, types)
        stated = None if layout.is_identity_layout else layout
        return memref_like(type, stated, types.stated_space(type))

    def signature(self, types: BufferTypes) -> FunctionType:
        old = self.op.function_type
        inputs = [
            self.parameter_type(at, types) if isinstance(type, TENSORS) else type
            for at, type in enumerate(old.inputs)
        ]
        results = [_boundary_type(t, types) if isinstance(t, TENSORS) else t for t in old.results]
        return FunctionType(tuple(inputs), tuple(results))

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter = self.op, b.rewriter
        signature = self.signature(b.types)
        bufferize_blocks(b, op.body)
        for end in functions.returns_of(op):
            with rewriter.at(Point.before(end), end.location):
                pairs = zip(end.operands, signature.results, strict=True)
                values = [b.to_buffer(v, type) if is_tensor(v) else v for v, type in pairs]
            rewriter.set_operands(end, values)
        rewriter.set_attribute(op, "function_type", TypeAttr(signature))


@model_for(func.Return)
class Return(Bufferizable):
    def bufferize(self, b: Bufferizer) -> None:
        """Its function does that."""


def _may_return_constants(function: Operation, flow: Dataflow) -> bool:
    """For a function with no summary: whether it, or one that it calls, has a read-only tensor."""
    known, symbols = flow.program.has_constants, flow.program.symbols
    if function not in known:
        reached, known[function] = [function], False
        for each in reached:
            for op in each.walk():
                if isinstance(op, func.Call):
                    callee = symbols.lookup(op, op.callee)
                    reached += [callee] if callee and callee not in reached else []
                elif any(is_tensor(r) and not flow.is_writable(r) for r in op.results):
                    known[function] = True
                    return True
    return known[function]


@model_for(func.Call)
class Call(Bufferizable):
    op: func.Call

    def _callee(self, symbols: Symbols) -> func.Func:
        callee = symbols.lookup(self.op, self.op.callee)
        assert isinstance(callee, func.Func)
        return callee

    def _summary(self, flow: Dataflow) -> Summary | None:
        return flow.program.summaries.get(self._callee(flow.program.symbols))

    def access(self, position: int, flow: Dataflow) -> Access:
        summary, results = self._summary(flow), self.op.results
        if summary is None:
            return Access(True, True, tuple(Alias(r, "overlap") for r in results if is_tensor(r)))
        numbers = summary.aliases.get(position, [])
        is_same = len(numbers) == 1 and summary.equivalent.get(numbers[0]) == position
        aliases = tuple(Alias(results[at], "same" if is_same else "overlap") for at in numbers)
        return Access(position in summary.read, position in summary.written, aliases)

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        summary = self._summary(flow)
        if summary:
            return value.index not in summary.read_only
        return not _may_return_constants(self._callee(flow.program.symbols), flow)

    def shared_results(self, flow: Dataflow) -> Sequence[tuple[Value, Value]]:
        summary, results = self._summary(flow), self.op.results
        if summary:
            return [(results[one], results[other]) for one, other in summary.shared]
        if self._callee(flow.program.symbols).is_declaration:
            return ()
        return list(itertools.pairwise(filter(is_tensor, results)))

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        type = self._callee(types.symbols).function_type.results[value.index]
        return type if isinstance(type, BufferType) else _boundary_type(type, types)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        signature = Func(self._callee(b.symbols)).signature(b.types)
        operands = []
        for value, type in zip(op.operands, signature.inputs, strict=True):
            buffer = b.convert(b.buffer(value), type, Reason("layout", op))
            if buffer is None:
                raise op.error(f"cannot pass its operand as '{type}'")
            operands.append(buffer)
        new = b.rewriter.insert(func.Call(operands, signature.results, op.attributes.copy()))
        b.replace(op, new.results)
