"""The memref type that each tensor will have, asked before its op has been rewritten."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.transforms.bufferization.interface import (
    Bufferizable,
    BufferType,
    model_of,
    owner_of,
)
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.ir.core import (
    DYNAMIC,
    Attribute,
    MemRefType,
    Operation,
    RankedTensorType,
    ShapedType,
    StridedLayoutAttr,
    Symbols,
    Type,
    UnrankedMemRefType,
    Value,
    element_of,
)
from transformd.ir.dialects import bufferization

BUFFERS = (MemRefType, UnrankedMemRefType)


def memref_like(type: Type, layout: Attribute | None, space: Attribute | None) -> BufferType:
    """With the shape and the elements of a tensor or memref. No `layout` is the identity."""
    if space is not None and space.is_default_memory_space:
        space = None
    if isinstance(type, ShapedType):
        return MemRefType(type.shape, type.element, layout, space)
    return UnrankedMemRefType(element_of(type), space)


def any_layout(type: Type, space: Attribute | None) -> BufferType:
    """With every stride and the offset left open."""
    rank = type.rank if isinstance(type, ShapedType) else 0
    return memref_like(type, StridedLayoutAttr((DYNAMIC,) * rank, DYNAMIC), space)


def common_type(value: Value, types: Sequence[BufferType], complaint: str) -> BufferType:
    """One that holds each of `types`. `complaint` is the error if their memory spaces differ."""
    first = types[0]
    if all(type is first for type in types):
        return first
    if any(type.memory_space is not first.memory_space for type in types):
        raise owner_of(value).bare_error(complaint)
    return any_layout(value.type, first.memory_space)


class BufferTypes:
    """A value that a loop carries depends on itself, so types are found as a fixed point."""

    def __init__(self, options: Options, symbols: Symbols) -> None:
        self.options = options
        self.symbols = symbols
        self._known: dict[Value, BufferType] = {}
        self._dependents: dict[Value, list[Value]] = {}

    def default_space(self, type: Type, op: Operation) -> Attribute | None:
        """The memory space of a tensor that nothing else gives one."""
        if self.options.must_infer_memory_space:
            raise op.bare_error("could not infer memory space")
        return self.stated_space(type)

    def stated_space(self, type: Type) -> Attribute | None:
        if self.options.use_encoding_for_memory_space and isinstance(type, RankedTensorType):
            return type.encoding
        return None

    def of_unknown(self, value: Value) -> BufferType:
        """For a tensor whose buffer nothing is known of."""
        space = self.default_space(value.type, owner_of(value))
        if self.options.unknown_type_conversion == "identity-layout-map":
            return memref_like(value.type, None, space)
        return any_layout(value.type, space)

    def of(self, value: Value) -> BufferType:
        if (found := self._lookup(value)) is None:
            self._solve(value)
            found = self._known[value]
        return found

    def _lookup(self, value: Value) -> BufferType | None:
        type = (value.op.buffer if isinstance(value.op, bufferization.ToTensor) else value).type
        return type if isinstance(type, BUFFERS) else self._known.get(value)

    def _solve(self, value: Value) -> None:
        rules, has_cycle = self._unsolved(value)
        is_changing = True
        while is_changing:
            is_changing = False
            for each, model, sources in rules:
                types = [type for source in sources if (type := self._lookup(source))]
                if types or not sources:
                    found = model.buffer_type(each, types, self) if model else self.of_unknown(each)
                    is_changing |= has_cycle and self._known.get(each) is not found
                    self._known[each] = found
        if value not in self._known:
            raise owner_of(value).error("could not infer buffer type of block argument")

    def _unsolved(
        self, value: Value
    ) -> tuple[list[tuple[Value, Bufferizable | None, Sequence[Value]]], bool]:
        """The values that `value` depends on, each after its sources unless they form a cycle."""
        rules: list[tuple[Value, Bufferizable | None, Sequence[Value]]] = []
        started: dict[Value, tuple[Bufferizable | None, Sequence[Value]]] = {}
        finished: set[Value] = set()
        pending, has_cycle = [value], False
        while pending:
            top = pending[-1]
            if top in started:
                pending.pop()
                if top not in finished:
                    finished.add(top)
                    rules.append((top, *started[top]))
                continue
            model = model_of(owner_of(top), self.options)
            sources = model.type_sources(top) if model else ()
            started[top] = model, sources
            for source in reversed(sources):
                self._dependents.setdefault(source, []).append(top)
                if source in started:
                    has_cycle |= source not in finished
                elif self._lookup(source) is None:
                    pending.append(source)
        return rules, has_cycle

    def settle(self, value: Value, replacement: Value) -> None:
        """If `value` got another type than was foreseen, what followed from that is forgotten."""
        if value in self._known and self._known[value] is not self.of(replacement):
            pending = [value]
            while pending:
                value = pending.pop()
                self._known.pop(value, None)
                pending += self._dependents.pop(value, ())
