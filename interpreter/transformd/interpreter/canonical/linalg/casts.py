"""Gives linalg ops the most static operand types that are known. Rules are in mlir-opt's order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from transformd.interpreter.build.casts import (
    absorb_tensor_casts,
    cast_if_needed,
    skip_memref_casts,
)
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    IRMapping,
    MemRefType,
    RankedTensorType,
    ShapedType,
    Type,
    Value,
)
from transformd.ir.dialects import linalg, memref, tensor
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter


def replace_operands(
    rewriter: Rewriter, op: DestinationStyle, operands: Sequence[Value]
) -> DestinationStyle:
    """Replaces `op` by a copy on `operands`, whose results are cast to the old types."""
    inits = [operands[position].type for position in op.init_positions()]
    new = rewriter.insert(IRMapping().clone(op, operands, inits if op.results else ()))
    pairs = zip(new.results, op.result_types, strict=True)
    rewriter.replace(op, [cast_if_needed(rewriter, value, type) for value, type in pairs])
    return new


@folds.on(linalg.Generic, linalg.Named, linalg.Softmax, behind=memref.Cast)
def look_through_buffer_casts(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(memref.cast(x)) -> op(x)"""
    return not op.results and skip_memref_casts(op, rewriter)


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
    if not op.results or not any(_is_dynamic(value.type) for value in op.operands):
        return False
    maps, types = op.maps, op.operand_types
    if not all(map.is_projected_permutation for map in maps):
        return False
    refined = _refined(maps, tuple(types))
    if refined == types:
        return False
    operands = [cast_if_needed(rewriter, *pair) for pair in zip(op.operands, refined, strict=True)]
    replace_operands(rewriter, op, operands)
    return True


def _is_dynamic(type: Type) -> bool:
    return isinstance(type, ShapedType) and not type.is_static


@lru_cache(maxsize=1024)
def _refined(maps: tuple[AffineMap, ...], types: tuple[Type, ...]) -> list[Type]:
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
    return refined


patterns.on(linalg.Structured, linalg.Softmax, linalg.Winograd, behind=tensor.Cast)(
    absorb_tensor_casts
)
