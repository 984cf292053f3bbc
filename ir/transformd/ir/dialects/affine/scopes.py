"""Which values may stand for the dimensions and symbols of an affine map.

A symbol keeps one value throughout its affine scope. A dimension is a symbol, an induction
variable of an affine loop, or an affine function of those. Ops of other dialects are known here by
name, so that reading affine IR loads none of them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from transformd.ir.core import INDEX, IntegerAttr, MemRefType, Operation, Region, Value, constant_of
from transformd.ir.core.traits import AffineScope, ConstantLike, Isolated

_DIM_OPS = ("memref.dim", "tensor.dim")
_INDEX_FUNCTIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")


def scope_of(op: Operation | None) -> Region | None:
    """The region of the nearest enclosing affine scope."""
    while op and op.block and (region := op.block.region):
        op = region.op
        if op and AffineScope in op.traits:
            return region
    return None


def is_top_level(value: Value) -> bool:
    block = value.block
    owner = block.parent if block else None
    return owner is not None and AffineScope in owner.traits


def is_induction_variable(value: Value) -> bool:
    loop = value.block.parent if value.op is None and value.block else None
    if loop is None:
        return False
    return loop.name == "affine.parallel" or (loop.name == "affine.for" and value.index == 0)


def is_valid_symbol(value: Value, scope: Region | None = None) -> bool:
    """Within `scope`, which by default is the one that the value is defined in."""
    if scope is None:
        if is_top_level(value):
            return value.type is INDEX
        if value.op is None:
            return False
        scope = scope_of(value.op)
    return _holds(value, scope, _symbol_premises)


def is_valid_dim(value: Value, scope: Region | None = None) -> bool:
    if scope is None and value.op is None:
        return value.type is INDEX and (is_induction_variable(value) or is_top_level(value))
    return _holds(value, scope or scope_of(value.op), _dim_premises)


def _holds(
    value: Value,
    scope: Region | None,
    premises: Callable[[Value, Region | None], Sequence[Value] | None],
) -> bool:
    """`premises` gives the values that a value's validity rests on, or None if it is invalid."""
    pending, seen = [value], {value}
    while pending:
        value = pending.pop()
        needed = premises(value, scope) if value.type is INDEX else None
        if needed is None:
            return False
        for each in needed:
            if each not in seen:
                seen.add(each)
                pending.append(each)
    return True


def _symbol_premises(value: Value, scope: Region | None) -> Sequence[Value] | None:
    if _is_outside_loops_of(scope, value):
        return ()
    op = value.op
    if op is None:
        return None
    if op.name in _DIM_OPS:
        return _size_premises(*op.operands)
    is_pure = ConstantLike in op.traits or (op.is_speculatable() and not op.effects())
    return op.operands if is_pure else None


def _dim_premises(value: Value, scope: Region | None) -> Sequence[Value] | None:
    if value.op and value.op.name in _INDEX_FUNCTIONS:
        return value.op.operands
    return () if is_induction_variable(value) or _holds(value, scope, _symbol_premises) else None


def _is_outside_loops_of(scope: Region | None, value: Value) -> bool:
    home = value.block.region if value.block else None
    while scope and scope is not home:
        owner = scope.op
        scope = (
            owner.block.region if owner and owner.block and Isolated not in owner.traits else None
        )
    return scope is not None


def _size_premises(shaped: Value, axis: Value) -> Sequence[Value] | None:
    if is_top_level(shaped):
        return ()
    number = constant_of(axis)
    casts: set[Value] = set()  # in a graph region they may form a cycle
    while shaped.op and shaped.op.name == "memref.cast" and shaped not in casts:
        casts.add(shaped)
        shaped = shaped.op.operands[0]
    maker: Any = shaped.op
    if not (maker and isinstance(number, IntegerAttr) and isinstance(shaped.type, MemRefType)):
        return None
    shape = shaped.type.shape
    if maker.name not in ("memref.alloc", "memref.view", "memref.subview"):
        return None
    if not 0 <= number.value < len(shape):
        return None
    if shape[number.value] >= 0:
        return ()
    sizes = maker.dynamic_sizes if maker.name == "memref.alloc" else maker.sizes
    dynamic = [size for size in sizes if isinstance(size, Value)]
    return [dynamic[sum(size < 0 for size in shape[: number.value])]]
