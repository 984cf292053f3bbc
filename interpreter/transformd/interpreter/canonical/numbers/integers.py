"""Two's-complement arithmetic. A kernel takes a width and unsigned bits; its result may wrap."""

from __future__ import annotations

import operator
from collections.abc import Callable

from transformd.ir.core.attributes import as_signed

Kernel = Callable[[int, int, int], int | None]
"""Gives None where the operation is undefined."""

_Function = Callable[[int, int], int]


def _unsigned(function: _Function) -> Kernel:
    return lambda width, a, b: function(a, b)


def _signed(function: _Function) -> Kernel:
    return lambda width, a, b: function(as_signed(a, width), as_signed(b, width))


def _dividing(kernel: Kernel) -> Kernel:
    return lambda width, a, b: kernel(width, a, b) if b else None


def _signed_quotient(function: _Function) -> Kernel:
    def divide(width: int, a: int, b: int) -> int | None:
        quotient = function(as_signed(a, width), as_signed(b, width))
        return quotient if quotient == as_signed(quotient, width) else None

    return _dividing(divide)


def _shifting(kernel: Kernel) -> Kernel:
    return lambda width, a, b: kernel(width, a, b) if b < width else None


def _ceiling(a: int, b: int) -> int:
    return -(-a // b)


def _towards_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else _ceiling(a, b)


add = _unsigned(operator.add)
subtract = _unsigned(operator.sub)
multiply = _unsigned(operator.mul)
multiply_signed = _signed(operator.mul)
bitwise_and = _unsigned(operator.and_)
bitwise_or = _unsigned(operator.or_)
bitwise_xor = _unsigned(operator.xor)
max_signed = _signed(max)
min_signed = _signed(min)
max_unsigned = _unsigned(max)
min_unsigned = _unsigned(min)
divide_unsigned = _dividing(_unsigned(operator.floordiv))
ceil_divide_unsigned = _dividing(_unsigned(_ceiling))
divide_signed = _signed_quotient(_towards_zero)
ceil_divide_signed = _signed_quotient(_ceiling)
floor_divide_signed = _signed_quotient(operator.floordiv)
remainder_unsigned = _dividing(_unsigned(operator.mod))
remainder_signed = _dividing(_signed(lambda a, b: a - b * _towards_zero(a, b)))
shift_left = _shifting(_unsigned(operator.lshift))
shift_right_unsigned = _shifting(_unsigned(operator.rshift))
shift_right_signed = _shifting(lambda width, a, b: as_signed(a, width) >> b)

RELATIONS: dict[str, Callable[..., bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
"""By the last two letters of a predicate."""


def compare(predicate: str, width: int, a: int, b: int) -> bool:
    if predicate[0] == "s":
        a, b = as_signed(a, width), as_signed(b, width)
    return RELATIONS[predicate[-2:]](a, b)


def bounds(width: int, *, signed: bool) -> tuple[int, int]:
    """The least and the greatest integer of a width."""
    least = -(1 << width >> 1) if signed else 0
    return least, least + (1 << width) - 1
