"""Chooses the dynamic sizes of a function's arguments.

No op states its constraints twice: the original is run on distinct sizes, and when an op finds
that one size should have been another, that size is changed and the run is tried again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, count, islice

from transformd.interpreter.executor.faults import CannotRun, Fault, WrongSize
from transformd.interpreter.executor.inputs import Signs, Trial
from transformd.interpreter.executor.machine import VSCALE
from transformd.interpreter.executor.values import Shape, spell_shape
from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    UnrankedMemRefType,
    Value,
    VectorType,
)
from transformd.ir.core.affine_expr import Binary, Constant
from transformd.ir.core.affine_map import AffineMap
from transformd.ir.core.types import ContainerType
from transformd.ir.dialects import scf, tensor
from transformd.ir.dialects.linalg.relayout import Relayout
from transformd.ir.interfaces.loop_like import LoopLike

_MOST_REPAIRS = 40
_LARGEST_TILE = 1 << 14
_MOST_DOWNSCALING = 256
_LARGEST_SIZE = 1 << 24


class Template:
    """The shapes of the arguments, with a hole for each size, or index, that is free."""

    def __init__(self, types: Sequence[Type], given: Sequence[Sequence[int]] | None) -> None:
        self.types = types
        self.shapes = [_open_shape(type) for type in types]
        if given is not None:
            self._pin(given)
        self.is_value = [
            type is INDEX
            for type, shape in zip(types, self.shapes, strict=True)
            for size in shape
            if size == DYNAMIC
        ]
        self.holes = len(self.is_value)

    def _pin(self, given: Sequence[Sequence[int]]) -> None:
        if len(given) != len(self.types):
            raise CannotRun(f"has {len(self.types)} arguments, and `shapes` lists {len(given)}")
        for number, (type, sizes) in enumerate(zip(self.types, given, strict=True)):
            if sizes and not _fits(type, self.shapes[number], sizes):
                raise CannotRun(f"cannot take {spell_shape(sizes)} for argument {number}, a {type}")
            self.shapes[number] = tuple(sizes) or self.shapes[number]

    def fill(self, sizes: Sequence[int]) -> tuple[Shape, ...]:
        rest = iter(sizes)
        return tuple(tuple(next(rest) if n == DYNAMIC else n for n in row) for row in self.shapes)


def _open_shape(type: Type) -> Shape:
    if isinstance(type, VectorType) and type.is_scalable:
        return tuple(n * VSCALE**flag for n, flag in zip(type.shape, type.scalable, strict=True))
    if isinstance(type, ShapedType):
        return type.shape
    return (DYNAMIC,) if type is INDEX or isinstance(type, ContainerType) else ()


def _fits(type: Type, shape: Shape, sizes: Sequence[int]) -> bool:
    if not isinstance(type, ContainerType):
        is_integer = type is INDEX or isinstance(type, IntegerType)
        return is_integer and len(sizes) == 1 and abs(sizes[0]) < 1 << 63
    if min(sizes) < 0 or not isinstance(type, ShapedType):
        return min(sizes) >= 0
    return len(sizes) == len(shape) and all(
        n in (size, DYNAMIC) for n, size in zip(shape, sizes, strict=True)
    )


def awkward(above: int, how_many: int) -> list[int]:
    """Distinct sizes that no small tile divides."""
    odd = (n for n in count(max(above + 1, 3)) if n % 2 and (n < 8 or (n % 3 and n % 5)))
    return list(islice(odd, how_many))


def largest_tile(function: Operation) -> int:
    """The largest step, vector or static piece that the function may cut a dynamic size by."""
    found = [1]
    for op in function.walk():
        for type in (*op.operand_types, *op.result_types):
            if isinstance(type, VectorType):
                found += _open_shape(type)
        if loop := LoopLike.of(op):
            found += [_known(each.step) for each in loop.ranges() or ()]
        if isinstance(op, scf.Forall):  # its threads may share a size among them
            found += map(_known, op.upper_bounds)
        elif isinstance(op, tensor.Pad):
            found += _open_shape(op.result.type)
        elif isinstance(op, Relayout):
            found += map(_known, op.tiles)
        if op.dialect == "affine" and isinstance(map_ := op.attributes.get("map"), AffineMap):
            nodes = (node for expr in map_.results for node in expr.walk())
            found += [abs(node.value) for node in nodes if isinstance(node, Constant)]
    return max(size for size in found if size <= _LARGEST_TILE)


def downscaling(function: Operation) -> int:
    """How many times smaller than an argument's size a size that follows from it may be."""
    divisors = []
    for op in function.walk():
        if isinstance(map_ := op.attributes.get("map"), AffineMap):
            nodes = [node for expr in map_.results for node in expr.walk()]
            quotients = [n for n in nodes if isinstance(n, Binary) and n.operator.endswith("div")]
            divisors += [n.rhs.value for n in quotients if isinstance(n.rhs, Constant)]
        elif op.result_types == [INDEX] and len(op.operands) == 2 and "div" in op.name:
            divisors.append(_known(op.operands[1]))
        elif op.result_types == [INDEX] and len(op.operands) == 2 and ".shr" in op.name:
            divisors.append(1 << min(abs(_known(op.operands[1])), 16))
    return min(math.prod(map(abs, divisors)), _MOST_DOWNSCALING)


def _known(size: int | Value) -> int:
    if isinstance(size, int):
        return size
    value = size.op and size.op.attributes.get("value")
    return value.signed if isinstance(value, IntegerAttr) else 1


def suitable(template: Template, attempt: Callable[[Trial], object]) -> tuple[list[int], Signs]:
    """Small sizes that `attempt` accepts. An index may be a size, an offset or a step."""
    distinct = awkward(2, template.holes)
    starts = [distinct]
    for value, size in ((1, None), (2, 12), (0, None), (1, 1), (8, 8)):
        pairs = zip(template.is_value, distinct, strict=True)
        starts.append([value if is_value else size or n for is_value, n in pairs])
    faults = []
    # Beside a bare pointer, integers are offsets into it, and the positive ones are small.
    has_pointer = any(isinstance(type, UnrankedMemRefType) for type in template.types)
    order: tuple[Signs, ...] = ("positive", "mixed") if has_pointer else ("mixed", "positive")
    for signs in order:
        for sizes in dict.fromkeys(map(tuple, starts)):
            try:
                return repair(template, list(sizes), signs, attempt), signs
            except Fault as fault:
                faults.append(_detached(fault))
    raise faults[0]


def repair(
    template: Template, sizes: list[int], signs: Signs, attempt: Callable[[Trial], object]
) -> list[int]:
    """Sizes near these that `attempt` accepts. Failing that, it raises the first fault."""
    seen: list[list[int]] = []
    pending: list[tuple[list[int], WrongSize | None]] = [(sizes, None)]
    faults = []
    while pending and len(seen) < _MOST_REPAIRS:
        sizes, cause = pending.pop()
        if sizes in seen:
            continue
        seen.append(sizes)
        try:
            attempt(Trial(template.fill(sizes), signs))
        except Fault as fault:
            faults.append(_detached(fault))
            if isinstance(fault, WrongSize) and not (cause and _is_no_better(fault, cause)):
                mended = [*_mended(sizes, fault.found, fault.wanted)]
                pending += [(each, fault) for each in reversed(mended) if max(each) < _LARGEST_SIZE]
        else:
            return sizes
    raise faults[0]


def _detached(fault: Fault) -> Fault:
    """Without its traceback, whose frames hold the arrays of the run."""
    return fault.with_traceback(None)


def _is_no_better(fault: WrongSize, cause: WrongSize) -> bool:
    """Whether the gap does not close, so that chasing one size with the other would never end."""
    is_same_demand = (fault.op, fault.site) == (cause.op, cause.site)
    has_run_ahead = fault.wanted != cause.wanted and fault.found != cause.found
    gap, earlier_gap = abs(fault.wanted - fault.found), abs(cause.wanted - cause.found)
    return is_same_demand and (gap > earlier_gap or (has_run_ahead and gap == earlier_gap))


def _mended(sizes: list[int], found: int, wanted: int) -> Iterator[list[int]]:
    """Likeliest first. Equal sizes change together, since an earlier repair tied them."""
    direct = [(old, new) for old, new in ((found, wanted), (wanted, found)) if old in sizes]
    for old, new in direct:
        yield replaced(sizes, old, new)
    if found in sizes and sizes.count(found) > 1:
        for hole in (n for n, size in enumerate(sizes) if size == found):
            yield [*sizes[:hole], wanted, *sizes[hole + 1 :]]
    for old in () if direct else dict.fromkeys(sizes):  # the size was computed from an argument's
        for new in (old + wanted - found, old + found - wanted):
            if new > 0:
                yield replaced(sizes, old, new)


def untied(sizes: list[int]) -> Iterator[list[int]]:
    """With some of a group of equal sizes off by one, fewest first.

    A repair makes sizes equal where an op may only need one to reach, or be close to, the other.
    """
    groups = [[at for at, size in enumerate(sizes) if size == n] for n in dict.fromkeys(sizes)]
    for how_many in range(1, len(sizes) // 2 + 1):
        for group in (each for each in groups if 2 * how_many <= len(each)):
            for holes in combinations(group, how_many):
                for step in (-1, 1) if sizes[group[0]] else (1,):
                    yield [size + step * (at in holes) for at, size in enumerate(sizes)]


def replaced(sizes: list[int], old: int, new: int) -> list[int]:
    return [new if size == old else size for size in sizes]
