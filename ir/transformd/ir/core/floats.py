"""Converts between numbers, the bits of each float format, and MLIR's float text."""

from __future__ import annotations

import math
import struct
from fractions import Fraction
from functools import lru_cache

from transformd.ir.core.types import F16, F32, F64, FloatType

_NATIVE = {F16: "<e", F32: "<f", F64: "<d"}


def decode(bits: int, type: FloatType) -> float:
    if code := _NATIVE.get(type):
        value: float = struct.unpack(code, bits.to_bytes(type.width // 8, "little"))[0]
        return value
    negative, magnitude = _split(bits, type)
    return math.copysign(float(magnitude), -1.0 if negative else 1.0)


def encode(value: float | Fraction, type: FloatType) -> int:
    """The bits nearest to `value`, with ties to even."""
    if isinstance(value, float) and type in _NATIVE and (type is F64 or abs(value) < 65504):
        return int.from_bytes(struct.pack(_NATIVE[type], value), "little")
    negative = value < 0 or (isinstance(value, float) and math.copysign(1, value) < 0)
    sign = negative << (type.width - 1)
    fraction_bits = type.mantissa_bits
    top = ((1 << type.exponent_bits) - 1) << fraction_bits
    if value != value:
        return sign | top | 1 << (fraction_bits - 1)
    if abs(value) == math.inf:
        return sign | top
    magnitude = abs(Fraction(value))
    if not magnitude:
        return sign
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent = max(exponent - (magnitude < Fraction(2) ** exponent), 1 - type.bias)
    significand = round(magnitude / Fraction(2) ** (exponent - fraction_bits))
    return sign | min(((exponent + type.bias - 1) << fraction_bits) + significand, top)


def _split(bits: int, type: FloatType) -> tuple[bool, Fraction | float]:
    """The sign, and the exact magnitude: a float only for infinities and NaNs."""
    fraction = bits & ((1 << type.mantissa_bits) - 1)
    exponent = bits >> type.mantissa_bits & ((1 << type.exponent_bits) - 1)
    negative = bool(bits >> (type.width - 1))
    if exponent == (1 << type.exponent_bits) - 1:
        return negative, math.nan if fraction else math.inf
    significand = fraction | bool(exponent) << type.mantissa_bits
    scale = max(exponent, 1) - type.bias - type.mantissa_bits
    return negative, significand * Fraction(2) ** scale


@lru_cache(maxsize=4096)
def spell(bits: int, type: FloatType) -> str:
    """Six digits if they give these bits back, else all that the format needs, else hex."""
    negative, magnitude = _split(bits, type)
    if isinstance(magnitude, Fraction):
        sign = "-" if negative else ""
        digits, power = _digits(magnitude, 6)
        short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
        if not magnitude or encode(Fraction(short), type) == bits:
            return short
        precision = 2 + (type.mantissa_bits + 1) * 59 // 196
        full = _place_point(*_digits(magnitude, precision), precision)
        if "." in full:
            return sign + full
    return f"0x{bits:X}"


def _digits(magnitude: Fraction, precision: int) -> tuple[str, int]:
    """Decimal digits and their power of ten. MLIR truncates first, and then rounds half up."""
    if not magnitude:
        return "0", 0
    power = 1 - magnitude.denominator.bit_length()
    number = magnitude.numerator * 5**-power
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
