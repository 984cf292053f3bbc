"""IEEE arithmetic in any float format. A kernel takes the format and bits, and gives bits."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from transformd.ir.core import FloatType, floats

Real = Fraction | float
Kernel = Callable[[FloatType, int, int], int | None]


def exact(bits: int, type: FloatType) -> Real:
    """The number, as a `Fraction` only where a Python float might not hold it."""
    if type.width > 64:
        negative, size = floats.split(bits, type)
        if isinstance(size, Fraction) and size:
            return -size if negative else size
    return floats.decode(bits, type)


def is_nan(value: Real) -> bool:
    return value != value


def magnitude(value: Real) -> Real:
    return -value if value < 0 else value


def is_finite(value: Real) -> bool:
    return -math.inf < value < math.inf


def is_negative(bits: int, type: FloatType) -> bool:
    return floats.split(bits, type)[0]


def with_sign(bits: int, type: FloatType, *, negative: bool) -> int | None:
    """None in a format that has no sign."""
    if not type.mantissa_bits:
        return None
    sign = 1 << (type.width - 1)
    if type.specials == "negative-zero-nan" and not bits & ~sign:
        return bits
    return bits | sign if negative else bits & ~sign


def quieted(bits: int, type: FloatType) -> int:
    """The NaN that arithmetic makes of a NaN."""
    return bits | 1 << (type.mantissa_bits - 1) if type.specials == "ieee" else bits


def _arithmetic(function: Callable[[Any, Any], Real]) -> Kernel:
    """A double has over twice the digits of any narrower format, so rounding twice is exact."""

    def kernel(type: FloatType, a: int, b: int) -> int | None:
        x, y = exact(a, type), exact(b, type)
        if is_nan(x) or is_nan(y):
            return quieted(a if is_nan(x) else b, type)
        result = function(x, y) if type.width <= 64 else _wide(function, x, y)
        if is_nan(result):
            return None if type.specials == "none" else floats.encode(math.nan, type)
        return floats.encode(result, type)

    return kernel


def _wide(function: Callable[[Any, Any], Real], x: Real, y: Real) -> Real:
    """Zeros and infinities come out as they do for any finite operands of the same signs."""
    if y and is_finite(x) and is_finite(y) and (result := function(Fraction(x), Fraction(y))):
        return result
    units = [(1.0 if each > 0 else -1.0) if isinstance(each, Fraction) else each for each in (x, y)]
    result = function(*units)
    return x if abs(result) == 1 else result


def _divide(x: Real, y: Real) -> Real:
    return x / y if y else x * math.copysign(math.inf, y)


def _remainder(x: Real, y: Real) -> Real:
    if not y or not is_finite(x):
        return math.nan
    return x - y * math.trunc(x / y) if isinstance(x, Fraction) else math.fmod(x, y)


def _extremum(choose: Callable[..., int], *, keeps_nan: bool) -> Kernel:
    def kernel(type: FloatType, a: int, b: int) -> int:
        for one, other in ((a, b), (b, a)):
            if is_nan(exact(one, type)):
                is_signalling = quieted(one, type) != one
                return quieted(one, type) if keeps_nan or is_signalling else other
        return choose(a, b, key=lambda bits: (exact(bits, type), not is_negative(bits, type)))

    return kernel


add = _arithmetic(operator.add)
subtract = _arithmetic(operator.sub)
multiply = _arithmetic(operator.mul)
divide = _arithmetic(_divide)
remainder = _arithmetic(_remainder)
maximum = _extremum(max, keeps_nan=True)
minimum = _extremum(min, keeps_nan=True)
maximum_number = _extremum(max, keeps_nan=False)
minimum_number = _extremum(min, keeps_nan=False)


@lru_cache(256)  # each sweep asks again about the constants that it could not convert
def convert_exactly(source: FloatType, target: FloatType, bits: int) -> int | None:
    """The same number in another format, if it has that number."""
    value = exact(bits, source)
    if is_nan(value):
        return _convert_nan(source, target, bits)
    converted = floats.encode(value, target)
    is_same_sign = is_negative(converted, target) == is_negative(bits, source)
    return converted if is_same_sign and exact(converted, target) == value else None


def _convert_nan(source: FloatType, target: FloatType, bits: int) -> int | None:
    if target.specials == "none" or quieted(bits, source) != bits:
        return None
    is_signed = source.specials != "negative-zero-nan" and is_negative(bits, source)
    plain = floats.encode(-math.nan if is_signed else math.nan, target)
    if target.specials != "ieee":
        return None if source.specials == "ieee" else plain
    unit = 1 << source.mantissa_bits
    payload, lost = divmod(bits % unit << target.mantissa_bits, unit)
    return None if lost else plain | payload


def holds_every(wide: FloatType, narrow: FloatType) -> bool:
    """Whether each finite number of `narrow` is one of `wide`."""
    return wide.mantissa_bits >= narrow.mantissa_bits and all(
        convert_exactly(narrow, wide, bits) is not None
        for bits in (1, floats.encode(floats.largest(narrow), narrow))
    )
