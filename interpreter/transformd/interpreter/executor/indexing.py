"""Affine maps at run time: on integers, and as views of an operand over a loop nest."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import reach, strided
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Shape,
    point_in,
    rearrange,
    require_within,
)
from transformd.ir.core import AffineMap
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Evaluate = Callable[[Sequence[Array]], Array]

_OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda x, y: -(-x // y),
}


def evaluator(expr: AffineExpr, num_dims: int) -> Evaluate:
    """A function of the dims and then the symbols, be they integers or arrays."""
    if isinstance(expr, Dim | Symbol):
        return operator.itemgetter(expr.position + num_dims * isinstance(expr, Symbol))
    if isinstance(expr, Constant):
        return lambda inputs: expr.value
    assert isinstance(expr, Binary)
    apply, divides = _OPERATORS[expr.operator], expr.operator not in "+*"
    lhs, rhs = evaluator(expr.lhs, num_dims), evaluator(expr.rhs, num_dims)
    if isinstance(expr.rhs, Constant) and ((number := expr.rhs.value) > 0 or not divides):
        return lambda inputs: apply(lhs(inputs), number)

    def evaluate(inputs: Sequence[Array]) -> Array:
        right = rhs(inputs)
        if divides and np.any(right <= 0 if expr.operator == "mod" else right == 0):
            raise Fault("divides by a number that is not positive")
        return apply(lhs(inputs), right)

    return evaluate


def map_evaluator(map: AffineMap) -> Callable[[Sequence[Array]], list[Array]]:
    results = [evaluator(expr, map.num_dims) for expr in map.results]
    return lambda inputs: [result(inputs) for result in results]


@lru_cache(maxsize=256)
def _grid_shapes(extents: Shape) -> list[Shape]:
    loops = range(len(extents))
    return [tuple(extents[loop] if axis == loop else 1 for axis in loops) for loop in loops]


def grids(extents: Shape) -> list[Array]:
    """Each loop's index at every point of a nest, in shapes that broadcast together."""
    return [np.arange(math.prod(shape)).reshape(shape) for shape in _grid_shapes(extents)]


def spreader(machine: Machine, map: AffineMap) -> Callable[[Datum, Shape], Datum]:
    """Gives an operand an axis for each loop, of size 1 for the loops that it does not follow."""
    loops = range(map.num_dims)
    if map.is_projected_permutation:
        positions = map.positions
        order = [positions.index(loop) for loop in loops if loop in positions]
        index = tuple(slice(None) if loop in positions else None for loop in loops)
        return lambda value, extents: rearrange(
            lambda array: np.asarray(array).transpose(order)[index], value
        )
    evaluate = map_evaluator(map)
    used = [any(loop in expr.dims for expr in map.results) for loop in loops]

    def gather(value: Datum, extents: Shape) -> Datum:
        shape = [extent if used[loop] else 1 for loop, extent in enumerate(extents)]
        machine.meter.allocate(gather, math.prod(shape), 8, 3 * len(map.results))
        index = point_in(value.shape, evaluate(grids(tuple(shape))))
        return rearrange(lambda array: np.broadcast_to(array[index], shape), value)

    nodes = [node for expr in map.results for node in expr.walk() if isinstance(node, Binary)]
    if any(node.operator not in "+*" for node in nodes):
        return gather
    origin = evaluate([0 for _ in loops])
    units = [evaluate([int(other == loop) for other in loops]) for loop in loops]
    slopes = [[unit[axis] - start for unit in units] for axis, start in enumerate(origin)]

    def slide(value: Datum, extents: Shape) -> Datum:
        shape = [extent if used[loop] else 1 for loop, extent in enumerate(extents)]
        for axis, (start, slope) in enumerate(zip(origin, slopes, strict=True)):
            require_within(*reach(start, shape, slope), value.shape[axis], axis)

        def view(array: Array) -> Array:
            pairs = [*zip(slopes, array.strides, strict=True)]
            steps = [sum(slope[loop] * stride for slope, stride in pairs) for loop in loops]
            return strided(array[tuple(slice(start, None) for start in origin)], shape, steps)

        return rearrange(view, value)

    return slide


def collector(map: AffineMap) -> Callable[[Datum], Datum]:
    """Undoes the spreading by a projected permutation."""
    positions = [position for position in map.positions if position is not None]
    order = [*positions, *(loop for loop in range(map.num_dims) if loop not in positions)]
    index: Array = (..., *[0] * (map.num_dims - len(positions)))
    return lambda value: rearrange(lambda array: np.asarray(array).transpose(order)[index], value)
