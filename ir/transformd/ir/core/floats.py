"""Converts between numbers, the bits of each float format, and MLIR's float text."""

from __future__ import annotations

import math
import struct
from array import array
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from transformd.ir.core.types import F16, F32, F64, FloatType

_NATIVE = {F16: "<e", F32: "<f", F64: "<d"}
_OVERFLOWS_AT = {F16: 65520.0, F32: 2.0**128 - 2.0**103, F64: math.inf}
_TWO = Fraction(2)


def decode(bits: int, type: FloatType) -> float:
    """The nearest Python float, which is exact for every format of up to 64 bits."""
    if code := _NATIVE.get(type):
        value: float = struct.unpack(code, bits.to_bytes(type.width // 8, "little"))[0]
        return value
    negative, magnitude = split(bits, type)
    nearest = decode(encode(magnitude, F64), F64) if type.width > 64 else float(magnitude)
    return math.copysign(nearest, -1.0 if negative else 1.0)


def encode(value: float | Fraction, type: FloatType) -> int:
    """The bits nearest to `value`, with ties to even.

    What is too large becomes infinite; in a format without infinities NaN, or else the largest.
    """
    if isinstance(value, float) and (type is F64 or abs(value) < _OVERFLOWS_AT.get(type, 0)):
        return int.from_bytes(struct.pack(_NATIVE[type], value), "little")
    negative = value < 0 or (isinstance(value, float) and math.copysign(1, value) < 0)
    beyond = _first_special(type)
    if value != value:
        code = beyond | 1 << (type.mantissa_bits - 1) if type.specials == "ieee" else beyond
    else:
        code = (
            beyond
            if abs(value) == math.inf
            else min(_round(-value if negative else value, type), beyond)
        )
    if type.specials == "none":
        code = min(code, beyond - 1)
    elif type.specials == "negative-zero-nan" and code in (0, beyond):
        return code
    elif not type.mantissa_bits:
        return beyond if value < 0 else code
    if _stores_leading_bit(type):
        exponent, fraction = divmod(code, 1 << type.mantissa_bits)
        code = (exponent << 1 | bool(exponent)) << type.mantissa_bits | fraction
    return negative << (type.width - 1) | code


def pack(values: Iterable[float], type: FloatType) -> bytes:
    """The little-endian bits of each value."""
    if type in (F32, F64):
        return array(_NATIVE[type][1], values).tobytes()
    size = (type.width + 7) // 8
    return b"".join([encode(value, type).to_bytes(size, "little") for value in values])


@lru_cache(maxsize=1024)
def split(bits: int, type: FloatType) -> tuple[bool, Fraction | float]:
    """The sign, and the exact magnitude: a float only for infinities and NaNs."""
    if not type.mantissa_bits:
        return False, math.nan if bits == _first_special(type) else _TWO ** (bits - type.bias)
    negative = bool(bits >> (type.width - 1))
    fraction = bits & ((1 << type.mantissa_bits) - 1)
    exponent = bits >> (type.width - 1 - type.exponent_bits) & ((1 << type.exponent_bits) - 1)
    code = exponent << type.mantissa_bits | fraction
    leading = bits >> type.mantissa_bits & 1 if _stores_leading_bit(type) else bool(exponent)
    if exponent and not leading:
        return negative, math.nan
    if code >= _first_special(type):
        return negative, math.nan if fraction else math.inf
    if type.specials == "negative-zero-nan" and negative and not code:
        return negative, math.nan
    significand = fraction | leading << type.mantissa_bits
    return negative, significand * _TWO ** (max(exponent, 1) - type.bias - type.mantissa_bits)


@lru_cache
def largest(type: FloatType) -> Fraction:
    """The greatest finite number."""
    exponent, fraction = divmod(_first_special(type) - 1, unit := 1 << type.mantissa_bits)
    return Fraction(unit + fraction, unit) * _TWO ** (exponent - type.bias)


def _first_special(type: FloatType) -> int:
    """One past the exponent and fraction of the largest finite number."""
    count = 1 << (type.exponent_bits + type.mantissa_bits)
    return count - {"ieee": 1 << type.mantissa_bits, "all-ones-nan": 1}.get(type.specials, 0)


def _stores_leading_bit(type: FloatType) -> bool:
    return type.width == type.exponent_bits + type.mantissa_bits + 2


def _round(magnitude: Fraction | float, type: FloatType) -> int:
    """The exponent and fraction nearest to `magnitude`, were there no largest exponent."""
    if not magnitude:
        return 0
    least = (1 if type.mantissa_bits else 0) - type.bias
    if isinstance(magnitude, Fraction):
        exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        exponent = max(exponent - (magnitude < _TWO**exponent), least)
        significand = round(magnitude / _TWO ** (exponent - type.mantissa_bits))
    else:
        exponent = max(math.frexp(magnitude)[1] - 1, least)
        significand = round(math.ldexp(magnitude, type.mantissa_bits - exponent))
    return max(((exponent + type.bias - 1) << type.mantissa_bits) + significand, 0)


@lru_cache(maxsize=4096)
def spell(bits: int, type: FloatType) -> str:
    """Six digits if they give these bits back, else all that the format needs, else hex."""
    magnitude: Fraction | float
    if type in _NATIVE:
        negative, magnitude = bool(bits >> (type.width - 1)), abs(decode(bits, type))
    else:
        negative, magnitude = split(bits, type)
    if magnitude < math.inf:
        sign = "-" if negative else ""
        digits, power = _digits(magnitude, 6)
        short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
        if not magnitude or encode((Fraction if type.width > 64 else float)(short), type) == bits:
            return short
        precision = 2 + (type.mantissa_bits + 1) * 59 // 196
        full = _place_point(*_digits(magnitude, precision), precision)
        if "." in full:
            return sign + full
    return f"0x{bits:X}"


def _digits(magnitude: Fraction | float, precision: int) -> tuple[str, int]:
    """Decimal digits and their power of ten. MLIR truncates first, and then rounds half up."""
    if not magnitude:
        return "0", 0
    numerator, denominator = magnitude.as_integer_ratio()
    power = 1 - denominator.bit_length()
    number = numerator * 5**-power
    surplus = max(number.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    digits, power = str(number // 10**surplus), power + surplus
    if len(digits) > precision:
        power += len(digits) - precision
        digits = str(int(digits[:precision]) + (digits[precision] >= "5"))
    kept = digits.rstrip("0")
    return kept, power + len(digits) - len(kept)


def _place_point(digits: str, power: int, precision: int) -> str:
    whole = len(digits) + power
    if 0 <= power <= 3 and whole <= precision:
        return digits + "0" * power
    if power < 0 < whole:
        return f"{digits[:whole]}.{digits[whole:]}"
    if power < 0 and whole >= -2:
        return f"0.{'0' * -whole}{digits}"
    return f"{digits[0]}.{digits[1:] or 0}E{whole - 1:+}"
