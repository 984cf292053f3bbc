"""The matrices of Winograd's F(m, r), which computes `At (G g * Bt d)` for a filter g and data d.

They come from Toom-Cook multiplication: `G` and `A` evaluate a polynomial at some points, the last
of which is infinity, and `Bt` interpolates. A row of `G` or `A` may have any weight, which `Bt`
then undoes. The points and the weights are those that give MLIR's matrices.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

Matrix = tuple[tuple[Fraction, ...], ...]

# The finite points, the weights of `G`, those of `A`, and the factor that the result lacks.
_CHOICES = {
    (2, 3): ("0 -1 1", "-1 1/2 1/2 1", "1 1 1 1", 1),
    (4, 3): ("0 -1 1 -2 2", "1 -1/3 -1/3 1/12 1/12 1", "1/8 1/4 1/4 1/8 1/8 1/2", 32),
    (2, 5): ("0 -1 1 -1/2 2", "1 1/6 -1/6 -4/15 1/60 1", "1/2 1 1 2 1 1/2", 16),
}


class Matrices(NamedTuple):
    """Each multiplies a column from the left."""

    filter: Matrix
    input: Matrix
    output: Matrix
    scale: int
    """The output is too small by this factor, for each axis that is transformed."""


def transposed(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


@cache
def matrices(m: int, r: int) -> Matrices:
    *rows, scale = _CHOICES[m, r]
    points, of_filter, of_output = ([Fraction(word) for word in str(row).split()] for row in rows)
    bases = [*(_lagrange(points, point) for point in points), _with_roots(points)]
    weights = [
        first * second * int(scale) for first, second in zip(of_filter, of_output, strict=True)
    ]
    interpolation = tuple(
        tuple(entry / weight for entry in basis)
        for basis, weight in zip(bases, weights, strict=True)
    )
    output = transposed(_evaluation(points, of_output, m))
    return Matrices(_evaluation(points, of_filter, r), interpolation, output, int(scale))


def _evaluation(points: Sequence[Fraction], weights: Sequence[Fraction], size: int) -> Matrix:
    finite = [
        tuple(weight * point**power for power in range(size))
        for point, weight in zip(points, weights, strict=False)
    ]
    return (*finite, (*[Fraction(0)] * (size - 1), weights[-1]))


def _with_roots(roots: Sequence[Fraction]) -> list[Fraction]:
    """The coefficients of the monic polynomial, the constant first."""
    found = [Fraction(1)]
    for root in roots:
        pairs = zip([Fraction(0), *found], [*found, Fraction(0)], strict=True)
        found = [lower - root * same for lower, same in pairs]
    return found


def _lagrange(points: Sequence[Fraction], point: Fraction) -> list[Fraction]:
    """The polynomial that is 1 at `point` and 0 at the others."""
    found = _with_roots([other for other in points if other != point])
    value = sum(entry * point**power for power, entry in enumerate(found))
    return [*(entry / value for entry in found), Fraction(0)]
