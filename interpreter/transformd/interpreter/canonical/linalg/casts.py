"""Gives linalg ops the most static operand types that are known. Rules are in mlir-opt's order."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.canonical.rules import folds, patterns
from transformd.ir.core import (
    DYNAMIC,
    AffineExpr,
    Cloner,
    MemRefType,
    RankedTensorType,
    Type,
    Value,
)
from transformd.ir.dialects import linalg, memref, tensor
from transformd.ir.dialects.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter


def refines(precise: Type, vague: Type) -> bool:
    """For the two types of a cast: whether `precise` has every static size that `vague` has."""
    if not isinstance(precise, RankedTensorType) or not isinstance(vague, RankedTensorType):
        return False
    sizes = zip(precise.shape, vague.shape, strict=True)
    return precise.encoding is vague.encoding and all(b in (a, DYNAMIC) for a, b in sizes)


def uncast(value: Value) -> Value:
    """The source of a cast that only forgets sizes."""
    cast = value.op
    is_lossy = isinstance(cast, tensor.Cast) and refines(cast.operands[0].type, value.type)
    return cast.operands[0] if cast and is_lossy else value


def cast_to(rewriter: Rewriter, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    return rewriter.create(tensor.Cast, source=value, result=type).result


def replace_operands(
    rewriter: Rewriter, op: DestinationStyle, operands: Sequence[Value]
) -> DestinationStyle:
    """Replaces `op` by a copy on `operands`, whose results are cast to the old types."""
    inits = [operands[position].type for position in op.init_positions()]
    new = rewriter.insert(Cloner().clone(op, operands, inits if op.results else ()))
    pairs = zip(new.results, op.result_types, strict=True)
    rewriter.replace(op, [cast_to(rewriter, value, type) for value, type in pairs])
    return new


@folds.on(linalg.Generic, linalg.Named, linalg.Softmax)
def skip_memref_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(memref.cast(x)) -> op(x)"""
    changed = False
    for position, value in enumerate(() if op.results else op.operands):
        if isinstance(value.op, memref.Cast) and isinstance(value.op.source.type, MemRefType):
            rewriter.set_operand(op, position, value.op.source)
            changed = True
    return changed


@patterns.on(linalg.Structured)
def erase_on_empty_buffer(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """An op on a buffer of no elements does nothing."""
    if op.results:
        return False
    if not any(isinstance(type, MemRefType) and 0 in type.shape for type in op.operand_types):
        return False
    rewriter.erase(op)
    return True


@patterns.on(linalg.Structured)
def share_static_sizes(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """A loop's extent that one operand knows is cast into the others."""
    types = op.operand_types
    if not op.results or not any(DYNAMIC in linalg.shape_of(type) for type in types):
        return False
    maps = op.maps
    if not all(map.is_projected_permutation for map in maps):
        return False
    known: dict[AffineExpr, int] = {}
    for map, type in zip(maps, types, strict=True):
        for loop, size in zip(map.results, linalg.shape_of(type), strict=True):
            if size != DYNAMIC:
                known.setdefault(loop, size)
    refined = []
    for map, type in zip(maps, types, strict=True):
        if isinstance(type, RankedTensorType) and not type.is_static:
            pairs = zip(map.results, type.shape, strict=True)
            type = type.with_shape(known.get(loop, n) if n == DYNAMIC else n for loop, n in pairs)
        refined.append(type)
    if refined == types:
        return False
    operands = [cast_to(rewriter, *pair) for pair in zip(op.operands, refined, strict=True)]
    replace_operands(rewriter, op, operands)
    return True


@patterns.on(linalg.Structured, linalg.Softmax, linalg.Winograd)
def absorb_operand_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(cast(x)) -> cast(op(x)), where the cast forgets sizes"""
    operands = [uncast(value) for value in op.operands]
    if operands == op.operands:
        return False
    replace_operands(rewriter, op, operands)
    return True
