"""The strides and offset of a memref's layout, and arithmetic in which `?` absorbs the rest."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from transformd.ir.core import DYNAMIC, AffineMap, MemRefType, StridedLayoutAttr
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim
from transformd.ir.core.attributes import as_signed


def times(first: int, second: int) -> int:
    if first == 0 or second == 0:
        return 0
    return DYNAMIC if DYNAMIC in (first, second) else as_signed(first * second, 64)


def plus(first: int, second: int) -> int:
    return DYNAMIC if DYNAMIC in (first, second) else as_signed(first + second, 64)


def product(sizes: Iterable[int]) -> int:
    """Is `?` if any size is, even beside a zero."""
    total = 1
    for size in sizes:
        if size == DYNAMIC:
            return DYNAMIC
        total = times(total, size)
    return total


def row_major(shape: Sequence[int]) -> StridedLayoutAttr:
    """The identity layout, written out."""
    strides, running = [], 1
    for size in reversed(shape):
        strides.append(running)
        running = times(running, size) if size > 0 else DYNAMIC
    return StridedLayoutAttr(tuple(reversed(strides)), 0)


def is_plain(type: MemRefType) -> bool:
    """Whether the layout's map is the identity, as that of `strided<[1]>` also is."""
    return type.layout is None or type.layout is StridedLayoutAttr((1,), 0)


def strided_layout(type: MemRefType) -> StridedLayoutAttr | None:
    """None if an element's address is not linear in its indices."""
    layout = type.layout
    if layout is None:
        return row_major(type.shape)
    if isinstance(layout, StridedLayoutAttr):
        return layout
    if not isinstance(layout, AffineMap) or len(layout.results) != 1:
        return None
    coefficients = [0] * (type.rank + 1)
    if not _add_terms(layout.results[0], 1, coefficients):
        return None
    return StridedLayoutAttr(tuple(coefficients[:-1]), coefficients[-1])


def layout_of(type: MemRefType) -> StridedLayoutAttr:
    """For a type that is known to be strided."""
    layout = strided_layout(type)
    assert layout
    return layout


def with_layout(
    type: MemRefType, shape: Iterable[int], layout: StridedLayoutAttr | None
) -> MemRefType:
    return MemRefType(tuple(shape), type.element, layout, type.memory_space)


def _add_terms(expr: AffineExpr, factor: int, coefficients: list[int]) -> bool:
    """Adds `expr * factor` to a coefficient for each dimension, and a last one for the offset."""
    if isinstance(expr, Binary):
        if expr.operator == "+":
            return all(_add_terms(side, factor, coefficients) for side in (expr.lhs, expr.rhs))
        if expr.operator != "*":
            return False
        term, scale = (expr.rhs, expr.lhs) if expr.rhs.dims else (expr.lhs, expr.rhs)
        return _add_terms(term, times(factor, _number(scale)), coefficients)
    if isinstance(expr, Dim):
        coefficients[expr.position] = plus(coefficients[expr.position], factor)
    else:
        coefficients[-1] = plus(coefficients[-1], times(factor, _number(expr)))
    return True


def _number(expr: AffineExpr) -> int:
    return expr.value if isinstance(expr, Constant) else DYNAMIC
