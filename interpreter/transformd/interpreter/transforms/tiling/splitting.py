"""Cuts an op in two along one loop, and works out sizes that leave no partial tile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.bounds import provably_le
from transformd.interpreter.analysis.formulas import Formula, at_most, equal
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.sweeps import known_divisor
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.indices import (
    affine_apply,
    affine_max,
    affine_min,
    as_value,
    composed_apply,
    index_constant,
)
from transformd.interpreter.build.shapes import insert_slice
from transformd.interpreter.legality.extents import Believed, Bounded
from transformd.interpreter.legality.judge import require
from transformd.interpreter.models.bounds.linalg import loop_extents
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_order
from transformd.interpreter.transforms.tiling.empty_tiles import require_two_parts
from transformd.interpreter.transforms.tiling.interface import Box, Tiling
from transformd.ir.core import DYNAMIC, AffineMap, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, cf, linalg
from transformd.ir.rewrite import Rewriter

_A, _B, _C, _D = map(Symbol, range(4))
_QUOTIENT_UP = (_A + _B - 1) // _B


def split(
    rewriter: Rewriter, tiling: Tiling[Any], loop: int, point: OpFoldResult
) -> tuple[Operation, Operation | None]:
    """Replaces the op by its parts before and after `point`, unless none comes after."""
    op, known = tiling.op, constant_int(point)
    if (known or 0) < 0:
        raise CannotApply(f"the split point is {known}, and must not be negative")
    if isinstance(point, Value) and not Dominance().is_available(point, op):
        raise CannotApply("the split point is not defined before the op that it splits")
    tiling.check([known_divisor(point) if n == loop else 0 for n in range(len(tiling.extents()))])
    _require_legal(rewriter, tiling, loop, point)
    rewriter.set_before(op)
    extents = tiling.domain(rewriter)
    first_size = affine_min(rewriter, AffineMap.identity(2), [point, extents[loop]])
    second_size = affine_apply(rewriter, Dim(0) - Dim(1), [extents[loop], first_size])
    if second_size == 0:
        return op, None

    def part(
        offset: OpFoldResult, size: OpFoldResult, into: Sequence[Value]
    ) -> tuple[Operation, list[Value]]:
        offsets: list[OpFoldResult] = [0] * len(extents)
        offsets[loop], extents[loop] = offset, size
        box = Box(offsets, extents)
        made = tiling.tile(rewriter, box, into)
        return made.op, [
            insert_slice(rewriter, value, into[number], *tiling.result_box(rewriter, number, box))
            for number, value in enumerate(made.values)
        ]

    first, results = part(0, first_size, tiling.destinations(rewriter))
    second, results = part(affine_apply(rewriter, Dim(0), [first_size]), second_size, results)
    rewriter.replace(op, results)
    return first, second


def _require_legal(rewriter: Rewriter, tiling: Tiling[Any], loop: int, point: OpFoldResult) -> None:
    def part_of(reader: BoundsReader, extents: Sequence[Form], at: Sequence[Form]) -> list[Form]:
        return [reader.least([Form(1), reader.most([Form(0), at[loop] + 1 - reader.form(point)])])]

    def is_natural(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        return at_most(0, reader.form(point)), [reader.form(point)]

    if constant_int(point) is None:
        claim = "the split point is not negative"
        require(rewriter, Believed(tiling.op, claim, is_natural, "the split point is {}"))
    require_order(rewriter, tiling.op, part_of)
    is_known = tiling.extents()[loop] != DYNAMIC and constant_int(point)
    if not (is_known or tiling.idles_when_empty(loop)):
        require_two_parts(rewriter, tiling, loop, point)


def require_multiple(rewriter: Rewriter, op: linalg.Structured, loop: int, divisor: int) -> None:
    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        extent = loop_extents(reader, op)[loop]
        return equal(reader.combine("mod", extent, Form(divisor)), 0), [extent]

    claim = f"the extent of loop {loop} is a multiple of {divisor}"
    require(rewriter, Bounded(op, claim, statement, "the new assertion fails for an extent of {}"))


def two_sizes(extent: int, target: int, divisor: int) -> tuple[int, int, int]:
    """Two tile sizes, `divisor` apart, and the point where the larger takes over."""
    if extent <= 0 or extent % divisor:
        raise CannotApply(f"the extent {extent} is not a positive multiple of {divisor}")
    units = extent // divisor
    tiles = -(-units // -(-target // divisor))
    low = units // tiles * divisor
    return low, low + divisor, low * (tiles - units % tiles)


def build_two_sizes(
    rewriter: Rewriter, tiling: Tiling[Any], loop: int, target: int, divisor: int
) -> tuple[Value, Value, Value]:
    """As `two_sizes`, computed by the payload, which asserts that the tiles cover the loop."""

    def apply(formula: AffineExpr, *operands: OpFoldResult) -> Value:
        return composed_apply(rewriter, formula, operands)

    most, step = index_constant(rewriter, target), index_constant(rewriter, divisor)
    whole = tiling.domain(rewriter)[loop]
    if isinstance(whole, Value) and not provably_le(divisor, whole):
        # An empty loop would have no tiles to divide by, so it gets the sizes of one tile.
        whole = affine_max(rewriter, AffineMap.identity(2), [whole, divisor])
    extent = as_value(rewriter, whole)
    units = apply(_A // _B, extent, step)
    tiles = apply(_QUOTIENT_UP, units, apply(_QUOTIENT_UP, most, step))
    low = apply(_A // _B * _C, units, tiles, step)
    high_count = apply(_A % _B, units, tiles)
    low_count = apply(_A - _B, tiles, high_count)
    high = apply(_A + _B, low, step)
    covered = apply(_A * _B + _C * _D, low, low_count, high, high_count)
    is_exact = rewriter.create(arith.CmpI, predicate="eq", lhs=covered, rhs=extent).result
    rewriter.create(cf.Assert, arg=is_exact, msg="could not compute dynamic multi-size tile shapes")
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
    rewriter: Rewriter, tiling: Tiling[Any], loop: int, target: int
) -> list[tuple[Value, Value]]:
    """As `falling_sizes`, computed by the payload."""
    whole = tiling.domain(rewriter)[loop]
    size = index_constant(rewriter, target)
    extent = as_value(rewriter, whole)
    counts = [(size, composed_apply(rewriter, _A // _B, [extent, size]))]
    rest = composed_apply(rewriter, _A % _B, [extent, size])
    affine_apply(rewriter, _A // _B, [extent, size])  # Dead, as in mlir-opt's output.
    for power in _smaller_powers(target):
        size = index_constant(rewriter, power)
        count = composed_apply(rewriter, _A // _B, [rest, size])
        if affine_apply(rewriter, _A // _B, [rest, size]) != 0:
            counts.append((size, count))
        rest = composed_apply(rewriter, _A % _B, [rest, size])
    return [(size, composed_apply(rewriter, _A * _B, [size, count])) for size, count in counts]
