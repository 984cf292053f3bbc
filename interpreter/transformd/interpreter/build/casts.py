"""Which casts of tensors and memrefs an op may look through, and how to add one."""

from __future__ import annotations

from typing import Final

from transformd.ir.core import (
    DYNAMIC,
    IRMapping,
    MemRefType,
    Operation,
    RankedTensorType,
    Type,
    UnrankedMemRefType,
    Value,
)
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter

_CASTS: Final = (tensor.Cast, memref.Cast)


def _covers(precise: tuple[int, ...], vague: tuple[int, ...]) -> bool:
    if len(precise) != len(vague):
        return False
    return all(vague[at] == precise[at] or vague[at] == DYNAMIC for at in range(len(vague)))


def refines(precise: Type, vague: Type) -> bool:
    """Whether both have a rank, and `precise` says everything that `vague` does."""
    if isinstance(precise, RankedTensorType) and isinstance(vague, RankedTensorType):
        is_alike = precise.element is vague.element and precise.encoding is vague.encoding
        return is_alike and _covers(precise.shape, vague.shape)
    if isinstance(precise, MemRefType) and isinstance(vague, MemRefType):
        exact, loose = strided_layout(precise), strided_layout(vague)
        if exact is None or loose is None:
            return False
        return _covers(
            (*precise.shape, exact.offset, *exact.strides),
            (*vague.shape, loose.offset, *loose.strides),
        )
    return False


def is_certain_cast(source: MemRefType, target: MemRefType) -> bool:
    """Whether a `memref.cast` is valid, and claims no stride or offset that is still open."""
    old, new = strided_layout(source), strided_layout(target)
    if old is None or new is None or not memref.Cast.converts(source, target):
        return False
    pairs = zip((old.offset, *old.strides), (new.offset, *new.strides), strict=True)
    return all(before != DYNAMIC or after == DYNAMIC for before, after in pairs)


def uncast(value: Value) -> Value | None:
    """The source of the cast that made `value`, if that cast only forgets."""
    maker = value.op
    if maker is None or len(maker.operands) != 1 or not isinstance(maker, _CASTS):
        return None
    return maker.source if refines(maker.source.type, value.type) else None


def cast(rewriter: Rewriter, value: Value, type: Type) -> Value:
    """Always a new op."""
    kind = memref.Cast if isinstance(type, (MemRefType, UnrankedMemRefType)) else tensor.Cast
    return rewriter.insert(kind([value], [type])).results[0]


def cast_if_needed(rewriter: Rewriter, value: Value, type: Type) -> Value:
    return value if value.type is type else cast(rewriter, value, type)


def replace_by_cast(rewriter: Rewriter, op: Operation, value: Value) -> None:
    """Replaces a one-result op by `value`, under the type that its users expect."""
    rewriter.replace(op, [cast_if_needed(rewriter, value, op.results[0].type)])


def absorb_tensor_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(cast(x)) -> cast(op(x)), for casts that only forget"""
    sources = [(value.defined_by(tensor.Cast) and uncast(value)) or value for value in op.operands]
    if sources == op.operands:
        return False
    new = IRMapping().clone(op)
    new.set_operands(sources)
    for result, init in zip(new.results, new.inits, strict=False):
        result.type = init.type
    rewriter.insert(new)
    pairs = zip(new.results, op.result_types, strict=True)
    rewriter.replace(op, [cast_if_needed(rewriter, result, type) for result, type in pairs])
    return True


def skip_memref_casts(op: Operation, rewriter: Rewriter, keep: int | None = None) -> bool:
    """op(memref.cast(x)) -> op(x), for a ranked x and every operand but number `keep`"""
    changed = False
    for position, value in enumerate(op.operands):
        maker = value.op
        if (
            isinstance(maker, memref.Cast)
            and isinstance(maker.source.type, MemRefType)
            and position != keep
        ):
            rewriter.set_operand(op, position, maker.source)
            changed = True
    return changed
