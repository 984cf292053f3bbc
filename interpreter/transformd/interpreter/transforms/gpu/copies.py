"""Chooses how many threads share each dimension of a copy."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

_WIDEST_LOAD = 128
"""In bits."""


def threads_for_copy(
    shape: Sequence[int], element_bits: int, alignment_bits: int, total: int
) -> Sequence[int] | None:
    """Neighbouring threads take neighbouring vectors of a row. None if a row has too many.

    The vectors are as wide as the alignment allows, or narrower if that leaves no thread idle.
    """
    aligned = 1 if alignment_bits % element_bits else alignment_bits // element_bits
    widest = math.gcd(aligned, shape[-1], max(_WIDEST_LOAD // element_bits, 1))
    for width in (widest >> shift for shift in range(widest.bit_length())):
        counts = _busiest(shape[:-1], shape[-1] // width, total)
        if counts is None or math.prod(counts) == total:
            return counts
    return _busiest(shape[:-1], shape[-1] // widest, total)


def _busiest(outer: Sequence[int], in_row: int, total: int) -> Sequence[int] | None:
    """The even split of the outer dimensions that uses the most threads."""
    if not 0 < in_row <= total:
        return None
    rows = total // in_row
    fitting = (n for n in product(*map(_divisors, outer)) if math.prod(n) <= rows)
    best = max(fitting, key=math.prod, default=None)
    return None if best is None else (*best, in_row)


def _divisors(size: int) -> list[int]:
    small = [n for n in range(1, min(math.isqrt(size), 1 << 16) + 1) if size % n == 0]
    return sorted({*small, *(size // n for n in small)})
