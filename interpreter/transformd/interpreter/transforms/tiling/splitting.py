"""Cuts an op in two along one loop, and works out sizes that leave no partial tile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.bounds import provably_le
from transformd.interpreter.analysis.constants import constant_int
from transformd.interpreter.analysis.sweeps import known_divisor
from transformd.interpreter.canonical.indices import (
    affine_apply,
    affine_max,
    affine_min,
    as_value,
    composed_apply,
    index_constant,
)
from transformd.interpreter.canonical.shapes import insert_slice
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Tiling
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import Mixed
from transformd.ir.dialects import arith, cf
from transformd.ir.rewrite import Rewriter

_A, _B, _C, _D = map(Symbol, range(4))
_QUOTIENT_UP = (_A + _B - 1) // _B


def split(
    rw: Rewriter, tiling: Tiling[Any], loop: int, point: Mixed
) -> tuple[Operation, Operation | None]:
    """Replaces the op by its parts before and after `point`, unless none comes after."""
    op, known = tiling.op, constant_int(point)
    if (known or 0) < 0:
        raise CannotApply(f"the split point is {known}, and must not be negative")
    if isinstance(point, Value) and not Dominance().is_available(point, op):
        raise CannotApply("the split point is not defined before the op that it splits")
    tiling.check([known_divisor(point) if n == loop else 0 for n in range(len(tiling.extents()))])
    rw.set_before(op)
    extents = tiling.domain(rw)
    first_size = affine_min(rw, AffineMap.identity(2), [point, extents[loop]])
    second_size = affine_apply(rw, Dim(0) - Dim(1), [extents[loop], first_size])
    if second_size == 0:
        return op, None

    def part(offset: Mixed, size: Mixed, into: Sequence[Value]) -> tuple[Operation, list[Value]]:
        offsets: list[Mixed] = [0] * len(extents)
        offsets[loop], extents[loop] = offset, size
        box = Box(offsets, extents)
        made = tiling.tile(rw, box, into)
        return made.op, [
            insert_slice(rw, value, into[number], *tiling.result_box(rw, number, box))
            for number, value in enumerate(made.values)
        ]

    first, results = part(0, first_size, tiling.destinations(rw))
    second, results = part(affine_apply(rw, Dim(0), [first_size]), second_size, results)
    rw.replace(op, results)
    return first, second


def two_sizes(extent: int, target: int, divisor: int) -> tuple[int, int, int]:
    """Two tile sizes, `divisor` apart, and the point where the larger takes over."""
    if extent <= 0 or extent % divisor:
        raise CannotApply(f"the extent {extent} is not a positive multiple of {divisor}")
    units = extent // divisor
    tiles = -(-units // -(-target // divisor))
    low = units // tiles * divisor
    return low, low + divisor, low * (tiles - units % tiles)


def build_two_sizes(
    rw: Rewriter, tiling: Tiling[Any], loop: int, target: int, divisor: int
) -> tuple[Value, Value, Value]:
    """As `two_sizes`, computed by the payload, which asserts that the tiles cover the loop."""

    def apply(formula: AffineExpr, *operands: Mixed) -> Value:
        return composed_apply(rw, formula, operands)

    most, step = index_constant(rw, target), index_constant(rw, divisor)
    whole = tiling.domain(rw)[loop]
    if isinstance(whole, Value) and not provably_le(divisor, whole):
        # An empty loop would have no tiles to divide by, so it gets the sizes of one tile.
        whole = affine_max(rw, AffineMap.identity(2), [whole, divisor])
    extent = as_value(rw, whole)
    units = apply(_A // _B, extent, step)
    tiles = apply(_QUOTIENT_UP, units, apply(_QUOTIENT_UP, most, step))
    low = apply(_A // _B * _C, units, tiles, step)
    high_count = apply(_A % _B, units, tiles)
    low_count = apply(_A - _B, tiles, high_count)
    high = apply(_A + _B, low, step)
    covered = apply(_A * _B + _C * _D, low, low_count, high, high_count)
    is_exact = rw.create(arith.CmpI, predicate="eq", lhs=covered, rhs=extent).result
    rw.create(cf.Assert, arg=is_exact, msg="could not compute dynamic multi-size tile shapes")
    return low, high, apply(_A * _B, low, low_count)


def _smaller_powers(size: int) -> list[int]:
    return [1 << power for power in reversed(range((size - 1).bit_length()))]


def falling_sizes(extent: int, target: int) -> list[tuple[int, int]]:
    """`target` and then smaller powers of two, each with the chunk of the loop that it tiles."""
    found = []
    for size in (target, *_smaller_powers(target)):
        if extent >= size or size == target:
            found.append((size, extent - extent % size))
        extent %= size
    return found


def build_falling_sizes(
    rw: Rewriter, tiling: Tiling[Any], loop: int, target: int
) -> list[tuple[Value, Value]]:
    """As `falling_sizes`, computed by the payload."""
    whole = tiling.domain(rw)[loop]
    size = index_constant(rw, target)
    extent = as_value(rw, whole)
    counts = [(size, composed_apply(rw, _A // _B, [extent, size]))]
    rest = composed_apply(rw, _A % _B, [extent, size])
    affine_apply(rw, _A // _B, [extent, size])  # Dead, as in mlir-opt's output.
    for power in _smaller_powers(target):
        size = index_constant(rw, power)
        count = composed_apply(rw, _A // _B, [rest, size])
        if affine_apply(rw, _A // _B, [rest, size]) != 0:
            counts.append((size, count))
        rest = composed_apply(rw, _A % _B, [rest, size])
    return [(size, composed_apply(rw, _A * _B, [size, count])) for size, count in counts]
