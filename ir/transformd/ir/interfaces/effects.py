"""Which memory an op reads, writes, allocates or frees: MLIR's MemoryEffectOpInterface.

`Operation.effects` says only which kinds of effect an op has. Here each has its target.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from transformd.ir.core import MemRefType, Operation, UnrankedMemRefType, Value
from transformd.ir.core.traits import ANY_EFFECTS, Pure, RecursiveEffects
from transformd.ir.define.interface import Interface
from transformd.ir.interfaces.subset import Subset, SubsetOp

EffectKind = Literal["read", "write", "allocate", "free"]


class Effect(NamedTuple):
    """MLIR's EffectInstance."""

    kind: EffectKind
    op: Operation
    target: Value | str | None
    """A buffer; the name of a global or another resource; or None for whatever else is in reach."""
    subset: Subset | None = None
    """The elements of the buffer, if they are known."""

    @property
    def changes(self) -> bool:
        return self.kind in ("write", "free")


class MemoryEffects(Interface):
    """An op with no model has each of its declared effects on each buffer that it takes."""

    def effects(self) -> Iterator[Effect]:
        """Those of the op itself, and not of the ops inside it."""
        raise NotImplementedError


def is_buffer(value: Value) -> bool:
    return isinstance(value.type, (MemRefType, UnrankedMemRefType))


def own_effects(op: Operation) -> Iterator[Effect]:
    if model := MemoryEffects.of(op):
        yield from model.effects()
    elif RecursiveEffects not in op.traits and (kinds := op.effects()):
        access = SubsetOp.of(op)
        buffers: list[Value | None] = [*filter(is_buffer, op.operands)]
        if kinds == ANY_EFFECTS or not buffers:
            buffers.append(None)
        for kind in sorted(kinds):
            if kind == "allocate":
                yield from (Effect(kind, op, each) for each in op.results if is_buffer(each))
            elif access:
                yield Effect(kind, op, access.container, access.subset())
            else:
                yield from (Effect(kind, op, each) for each in buffers)


def effects_within(op: Operation) -> Iterator[Effect]:
    """Those of `op` and of everything inside it."""
    yield from own_effects(op)
    if Pure not in op.traits:
        for block in (block for region in op.regions for block in region.blocks):
            for inner in block:
                yield from effects_within(inner)
