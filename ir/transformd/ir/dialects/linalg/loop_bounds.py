"""What indexing maps and operand shapes say of the loops, and whether they agree."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from transformd.ir.core import DYNAMIC, AffineMap, MemRefType, RankedTensorType, Type, Value

_INDEXED: Final = (RankedTensorType, MemRefType)


def shape_of(type: Type) -> tuple[int, ...]:
    """The shape that the loops index. A vector operand counts as a scalar."""
    return type.shape if isinstance(type, _INDEXED) else ()


def scalar_of(type: Type) -> Type:
    """The type that the body sees for an operand of `type`."""
    return type.element if isinstance(type, _INDEXED) else type


@lru_cache(maxsize=1024)
def loop_sources(maps: tuple[AffineMap, ...]) -> tuple[tuple[int, int], ...] | None:
    """For each loop, the first operand and axis that it alone indexes; None if a loop has none."""
    found: dict[int | None, tuple[int, int]] = {}
    for number, map in enumerate(maps):
        for axis, loop in enumerate(map.positions):
            found.setdefault(loop, (number, axis))
    loops = range(maps[0].num_dims if maps else 0)
    return tuple(found[loop] for loop in loops) if all(loop in found for loop in loops) else None


def loop_ranges(maps: tuple[AffineMap, ...], operands: list[Value]) -> tuple[int, ...]:
    sources: tuple[tuple[int, int], ...] = loop_sources(maps) or ()
    return tuple([shape_of(operands[number].type)[axis] for number, axis in sources])


@lru_cache(maxsize=4096)
def indexing_fault(maps: tuple[AffineMap, ...], loops: int, types: tuple[Type, ...]) -> str | None:
    """Why `maps` cannot index operands of `types`, if they cannot."""
    if len(maps) != len(types):
        return (
            f"expected the number of indexing_map ({len(maps)}) to be equal to the number of "
            f"input/output operands ({len(types)})"
        )
    sources = loop_sources(maps)
    if sources is None:
        joined = maps[0].with_results(result for map in maps for result in map.results)
        return f"invalid indexing maps are non-invertible: ({joined.body})"
    shapes = [shape_of(type) for type in types]
    for number, (map, shape) in enumerate(zip(maps, shapes, strict=True)):
        if map.num_symbols:
            return f"unexpected symbols in indexing_map #{number}"
        if map.num_dims != len(sources):
            return _wrong_loop_count(number, len(sources))
        if len(map.results) != len(shape):
            return (
                f"expected operand #{number} rank ({len(shape)}) to match the result rank of "
                f"indexing_map ({len(map.results)})"
            )
    ranges = [shapes[number][axis] for number, axis in sources]
    if DYNAMIC not in ranges:
        for number, (map, shape) in enumerate(zip(maps, shapes, strict=True)):
            if fault := _out_of_bounds(number, map, shape, ranges):
                return fault
    return _wrong_loop_count(0, loops) if maps and loops != len(sources) else None


def _wrong_loop_count(number: int, loops: int) -> str:
    return f"expected indexing_map #{number} to have {loops} dim(s) to match the number of loops"


def _out_of_bounds(
    number: int, map: AffineMap, shape: Sequence[int], ranges: Sequence[int]
) -> str | None:
    """Looks at the first and last iterations only."""
    firsts: Sequence[int] | None
    lasts: Sequence[int] | None
    if map.is_projected_permutation:
        firsts, lasts = [0] * len(shape), [ranges[result.dims[0]] - 1 for result in map.results]
    else:
        firsts, lasts = map.evaluate([0] * len(ranges)), map.evaluate([n - 1 for n in ranges])
    if firsts is None or lasts is None:
        return f"indexing_map #{number} has an undefined result"
    for axis, (size, first, last) in enumerate(zip(shape, firsts, lasts, strict=True)):
        if size in (DYNAMIC, 0):
            continue
        if min(first, last) < 0:
            return f"unexpected result less than 0 at expression #{axis} in {map.body}"
        needed, is_exact = max(first, last) + 1, map.positions[axis] is not None
        if needed != size if is_exact else needed > size:
            return (
                f"inferred input/output operand #{number} has shape's dimension #{axis} to be "
                f"{'' if is_exact else 'greater than or equal to '}{needed}, but found {size}"
            )
    return None
