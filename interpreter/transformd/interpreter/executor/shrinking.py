"""Makes smaller copies of two versions of a function whose sizes are too large to run.

Each large size loses a whole number of every tile, so remainders, halos and paddings stay what they
were. The same is done to each number that is near such a size, or is its count of tiles.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    AffineMap,
    Attribute,
    DiagnosticError,
    FunctionType,
    IntegerAttr,
    MemRefType,
    Operation,
    ShapedType,
    Type,
    VectorType,
)
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, combine
from transformd.ir.core.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    StridedLayoutAttr,
    SymbolRefAttr,
    TypeAttr,
)
from transformd.ir.core.cloning import clone
from transformd.ir.core.elements import DenseElementsAttr, ElementsAttr
from transformd.ir.define import verify
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, func, linalg, scf
from transformd.ir.interfaces.loop_like import LoopLike

_LARGE = 256
"""No size up to this is changed."""
_LARGEST_PERIOD = 1024
_HALO = 32
_MOST_ELEMENTS = 1 << 24
_MOST_ITERATIONS = 1 << 34


class Shrunk(NamedTuple):
    before: func.Func
    after: func.Func
    is_doubtful: bool
    """Whether a count of tiles may have been missed, which would cause a difference."""


class _Unexplained(Exception):
    """A large number that follows from no size in a known way."""


def is_too_large(function: func.Func) -> bool:
    def count(type: Type) -> int:
        return type.count if isinstance(type, ShapedType) and type.is_static else 0

    def iterations(op: linalg.Structured) -> int:
        sizes = (getattr(op.operands[n].type, "shape", ())[axis] for n, axis in op.loop_sources)
        return math.prod(max(size, 1) for size in sizes)

    nests = (op for op in function.walk() if isinstance(op, linalg.Structured))
    return sum(map(count, function.function_type.inputs)) > _MOST_ELEMENTS or any(
        iterations(op) > _MOST_ITERATIONS for op in nests
    )


def shrink(before: func.Func, after: func.Func) -> Shrunk | None:
    """None if the sizes cannot be told from the other numbers."""
    old, new = before.walk(), after.walk()
    sizes = {size for type in _types(old) for size in type.shape if size > _LARGE}
    tiles = {tile for op in (*old, *new) for tile in _tiles(op) if 1 < tile < max(sizes, default=0)}
    tiles -= sizes
    period = math.lcm(*tiles)
    if period > _LARGEST_PERIOD or not (cuts := _cuts(sorted(sizes), period)):
        return None
    counts = {-(-size // tile) for size in cuts for tile in tiles}
    counts |= {size // tile for size in cuts for tile in tiles}
    fixed = {0, 1, *tiles, *(size for type in _types(old) for size in type.shape if size <= _LARGE)}
    scale = _Scale(cuts, tiles, period, counts - fixed)
    try:
        first, second = scale.function(before), scale.function(after)
    except (_Unexplained, DiagnosticError):
        return None
    ops = (*old, *new)
    bounds = {constant_int(op.upper_bound) for op in ops if isinstance(op, scf.For)}
    is_merged = any(isinstance(op, affine.DelinearizeIndex | arith.RemSI) for op in ops)
    is_ambiguous = (
        any(counts & fixed & {*type.shape} for type in _types(new)) or counts & fixed & bounds
    )
    return Shrunk(first, second, is_merged or bool(is_ambiguous and any(map(LoopLike.of, ops))))


def _types(ops: Sequence[Operation]) -> Iterator[ShapedType]:
    for op in ops:
        types = (*op.operand_types, *op.result_types)
        yield from (type for type in types if isinstance(type, ShapedType))


def _tiles(op: Operation) -> Iterator[int]:
    """The numbers by which the op may divide a size."""
    loop = LoopLike.of(op)
    for counter in (loop and loop.ranges()) or ():
        yield constant_int(counter.step) or 1
    if isinstance(op, linalg.Pack | linalg.UnPack):
        yield from (constant_int(tile) or 1 for tile in op.tiles)
    if isinstance(op, linalg.Structured):  # the strides of a convolution
        yield from (factor for map in op.maps for factor in _factors(map))
    if isinstance(op, affine.Apply | affine.Min | affine.Max):
        yield from _factors(op.map)
    for type in op.result_types:
        if isinstance(type, VectorType):
            yield from type.shape
    if groups := getattr(op, "reassociation", None):
        expanded = max((op.operands[0].type, op.results[0].type), key=lambda t: len(_shape(t)))
        split = (_shape(expanded)[axis] for group in groups if len(group) > 1 for axis in group)
        yield from (size for size in split if size <= _LARGE)


def _shape(type: Type) -> Sequence[int]:
    return type.shape if isinstance(type, ShapedType) else ()


def _factors(map: AffineMap) -> Iterator[int]:
    for node in (node for expr in map.results for node in expr.walk()):
        if isinstance(node, Binary) and node.operator != "+" and isinstance(node.rhs, Constant):
            yield abs(node.rhs.value)


def _cuts(sizes: Sequence[int], period: int) -> dict[int, int]:
    """How much each size loses. Sizes that differ still do, and a size keeps three periods."""
    cuts: dict[int, int] = {}
    least = max(3 * period, 2 * _HALO)
    previous = None
    for size in sizes:
        if previous is not None and size - previous <= max(_HALO, period):
            cuts[size] = cuts[previous]
        else:
            cuts[size] = max(size - least, 0) // period * period
        least, previous = size - cuts[size] + 1, size
    return cuts if any(cuts.values()) else {}


class _Scale:
    def __init__(
        self, cuts: dict[int, int], tiles: set[int], period: int, counts: set[int]
    ) -> None:
        self.counts = counts
        self.cuts, self.tiles, self.reach = cuts, tiles, max(_HALO, period)

    def number(self, number: int) -> int:
        is_small = abs(number) <= _LARGE and abs(number) not in self.counts
        if number == DYNAMIC or is_small or abs(number) in self.tiles:
            return number
        if number < 0:
            return -self.number(-number)
        nearest = min(self.cuts, key=lambda size: abs(size - number))
        if abs(nearest - number) <= self.reach and number not in self.counts:
            return number - self.cuts[nearest]
        return self._count(number, self.tiles)

    def _count(self, count: int, tiles: set[int]) -> int:
        """A number of tiles, give or take the one with the remainder."""
        found = {
            count - cut // tile
            for size, cut in self.cuts.items()
            for tile in tiles
            if abs(count * tile - size) < tile or (count + 1) * tile == size
        }
        if len(found) != 1:
            raise _Unexplained
        return found.pop()

    def function(self, original: func.Func) -> func.Func:
        function = clone(original)
        function.block = original.block
        for op in function.walk():
            blocks = (block for region in op.regions for block in region.blocks)
            for value in (*op.results, *(each for block in blocks for each in block.arguments)):
                value.type = self.type(value.type)
        counts = {op: self._threads(op) for op in function.walk() if isinstance(op, scf.Forall)}
        for op in function.walk():
            kept = {"staticUpperBound": counts[op]} if op in counts else {}
            op.attributes = {
                name: kept.get(name) or self.attribute(value)
                for name, value in op.attributes.items()
            }
        verify(function, symbol_uses=False)
        return function

    def _threads(self, loop: scf.Forall) -> Attribute:
        """The bound of a variable that is multiplied by a tile size is a count of those tiles."""
        bounds = loop.attributes["staticUpperBound"]
        assert isinstance(bounds, DenseArrayAttr)
        counts = []
        for variable, bound in zip(loop.induction_variables, bounds.values, strict=True):
            maps = (user.map for user in variable.users if isinstance(user, affine.Apply))
            tiles = {factor for map in maps for factor in _factors(map)} & self.tiles
            is_count = any(abs(bound * t - size) <= t for t in tiles for size in self.cuts)
            counts.append(self._count(bound, tiles) if is_count else self.number(bound))
        return DenseArrayAttr(bounds.element, tuple(counts))

    def type(self, type: Type) -> Type:
        if isinstance(type, FunctionType):
            return FunctionType(
                *(tuple(map(self.type, row)) for row in (type.inputs, type.results))
            )
        if not isinstance(type, ShapedType):
            return type
        shape = tuple(map(self.number, type.shape))
        if isinstance(type, MemRefType) and type.layout:
            return MemRefType(shape, type.element, self.attribute(type.layout), type.memory_space)
        return type.with_shape(shape)

    def attribute(self, attribute: Attribute) -> Attribute:
        number: Callable[[int], int] = self.number
        match attribute:
            case IntegerAttr() if attribute.type is INDEX:
                return IntegerAttr(number(attribute.signed), INDEX)
            case IntegerAttr() if abs(attribute.signed) in self.cuts:  # a size, or only data
                raise _Unexplained
            case DenseArrayAttr() if attribute.element.width == 64:
                return DenseArrayAttr(attribute.element, tuple(map(number, attribute.values)))
            case AffineMap():
                results = tuple(map(self._expr, attribute.results))
                return AffineMap(attribute.num_dims, attribute.num_symbols, results)
            case StridedLayoutAttr():
                strides = tuple(map(number, attribute.strides))
                return StridedLayoutAttr(strides, number(attribute.offset))
            case TypeAttr():
                return TypeAttr(self.type(attribute.value))
            case ArrayAttr():
                return ArrayAttr(tuple(map(self.attribute, attribute.elements)))
            case ElementsAttr() if (type := self.type(attribute.type)) is not attribute.type:
                if not (isinstance(attribute, DenseElementsAttr) and attribute.is_splat):
                    raise _Unexplained
                assert isinstance(type, ShapedType)
                return DenseElementsAttr(type, attribute.data)
        is_opaque = any(isinstance(part, AffineExpr) for part in attribute.parts())
        if is_opaque or isinstance(attribute, SymbolRefAttr):
            raise _Unexplained
        return attribute

    def _expr(self, expr: AffineExpr) -> AffineExpr:
        if isinstance(expr, Binary):
            return combine(expr.operator, self._expr(expr.lhs), self._expr(expr.rhs))
        return Constant(self.number(expr.value)) if isinstance(expr, Constant) else expr
