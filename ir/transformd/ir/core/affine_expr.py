"""Affine expressions. The operators simplify as they build, to the forms that MLIR prints."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from transformd.ir.core.interned import Interned
from transformd.ir.core.memo import cached_property
from transformd.ir.core.speller import Speller

Operator = Literal["+", "*", "mod", "floordiv", "ceildiv"]

MOST_NODES = 600
"""The largest `size` that is read or derived, since the code that walks expressions recurses."""


class AffineExpr(Interned):
    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return _add(self, as_expr(other))

    def __radd__(self, other: int) -> AffineExpr:
        return self + other

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return _multiply(self, as_expr(other))

    def __rmul__(self, other: int) -> AffineExpr:
        return self * other

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -other

    def __rsub__(self, other: int) -> AffineExpr:
        return -self + other

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return _divide("floordiv", self, as_expr(other))

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        return _divide("ceildiv", self, as_expr(other))

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return _modulo(self, as_expr(other))

    @cached_property
    def dims(self) -> tuple[int, ...]:
        """The positions of the dimensions that this reads, ascending."""
        return ()

    @cached_property
    def symbols(self) -> tuple[int, ...]:
        return ()

    @cached_property
    def measure(self) -> tuple[int, int]:
        return 3 * self.size, 0

    @cached_property
    def size(self) -> int:
        """The number of operators and leaves."""
        return 1

    @cached_property
    def known_divisor(self) -> int:
        """The largest number known to divide every value of this; 0 for the constant 0."""
        return 1

    @property
    def is_well_formed(self) -> bool:
        """Whether it can be read back: no dimension multiplies another, or divides anything."""
        return True

    def walk(self) -> Iterator[AffineExpr]:
        """Every subexpression, operands first."""
        yield self

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()
    ) -> AffineExpr:
        """Replaces dimensions and symbols by position. Those past the lists' ends stay."""
        return self

    def spell(self, speller: Speller) -> str:
        return self.spell_with(lambda leaf: leaf.text)

    def spell_with(self, name: Callable[[Dim | Symbol], str], tight: bool = False) -> str:
        """The text with dimensions and symbols named by `name`; `tight` asks for parentheses."""
        return name(self) if isinstance(self, Dim | Symbol) else self.text


class Dim(AffineExpr):
    position: int

    @cached_property
    def dims(self) -> tuple[int, ...]:
        return (self.position,)

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()
    ) -> AffineExpr:
        return dims[self.position] if self.position < len(dims) else self

    def spell(self, speller: Speller) -> str:
        return f"d{self.position}"


class Symbol(AffineExpr):
    position: int

    @cached_property
    def symbols(self) -> tuple[int, ...]:
        return (self.position,)

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()
    ) -> AffineExpr:
        return symbols[self.position] if self.position < len(symbols) else self

    def spell(self, speller: Speller) -> str:
        return f"s{self.position}"


class Constant(AffineExpr):
    value: int

    @cached_property
    def known_divisor(self) -> int:
        return abs(self.value)

    def spell(self, speller: Speller) -> str:
        return str(self.value)


class Binary(AffineExpr):
    """Built unsimplified: use the operators, or `combine`."""

    operator: Operator
    lhs: AffineExpr
    rhs: AffineExpr

    @cached_property
    def dims(self) -> tuple[int, ...]:
        return tuple(sorted({*self.lhs.dims, *self.rhs.dims}))

    @cached_property
    def symbols(self) -> tuple[int, ...]:
        return tuple(sorted({*self.lhs.symbols, *self.rhs.symbols}))

    @cached_property
    def size(self) -> int:
        return 1 + self.lhs.size + self.rhs.size

    @cached_property
    def is_well_formed(self) -> bool:
        if self.operator != "+" and self.rhs.dims and (self.operator != "*" or self.lhs.dims):
            return False
        return self.lhs.is_well_formed and self.rhs.is_well_formed

    @cached_property
    def known_divisor(self) -> int:
        left, right = self.lhs.known_divisor, self.rhs.known_divisor
        if self.operator == "*":
            return left * right
        if self.operator in ("+", "mod"):
            return math.gcd(left, right)
        divides = isinstance(self.rhs, Constant) and right and left % right == 0
        return left // right if divides else 1

    def walk(self) -> Iterator[AffineExpr]:
        yield from self.lhs.walk()
        yield from self.rhs.walk()
        yield self

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()
    ) -> AffineExpr:
        lhs, rhs = self.lhs.substitute(dims, symbols), self.rhs.substitute(dims, symbols)
        return self if lhs is self.lhs and rhs is self.rhs else combine(self.operator, lhs, rhs)

    def spell_with(self, name: Callable[[Dim | Symbol], str], tight: bool = False) -> str:
        lhs = self.lhs.spell_with(name, tight=self.operator != "+")
        match self.operator, self.rhs:
            case "*", Constant(-1):
                text = f"-{lhs}"
            case "+", Binary("*", term, Constant(-1)):
                text = f"{lhs} - {term.spell_with(name, tight=_operands(term, '+') is not None)}"
            case "+", Binary("*", term, Constant(factor)) if factor < -1:
                text = f"{lhs} - {term.spell_with(name, tight=True)} * {-factor}"
            case "+", Constant(value) if value < 0:
                text = f"{lhs} - {-value}"
            case operator, rhs:
                text = f"{lhs} {operator} {rhs.spell_with(name, tight=operator != '+')}"
        return f"({text})" if tight else text


def as_expr(value: AffineExpr | int) -> AffineExpr:
    return Constant(value) if isinstance(value, int) else value


def combine(operator: Operator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if operator == "+":
        return _add(lhs, rhs)
    if operator == "*":
        return _multiply(lhs, rhs)
    return _modulo(lhs, rhs) if operator == "mod" else _divide(operator, lhs, rhs)


def split_factor(expr: AffineExpr) -> tuple[AffineExpr, int]:
    """`expr` as a term and its constant factor."""
    return _with_constant(expr, "*") or (expr, 1)


def _operands(expr: AffineExpr, operator: Operator) -> tuple[AffineExpr, AffineExpr] | None:
    return (expr.lhs, expr.rhs) if isinstance(expr, Binary) and expr.operator == operator else None


def _with_constant(expr: AffineExpr, operator: Operator) -> tuple[AffineExpr, int] | None:
    if isinstance(expr, Binary) and expr.operator == operator and isinstance(expr.rhs, Constant):
        return expr.lhs, expr.rhs.value
    return None


def _folded(value: int, operator: Operator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return Constant(value) if -(1 << 63) <= value < 1 << 63 else Binary(operator, lhs, rhs)


def _commutative(operator: Operator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if isinstance(lhs, Dim | Symbol) and isinstance(rhs, Dim | Symbol):
        lhs, rhs = sorted((lhs, rhs), key=lambda leaf: (isinstance(leaf, Symbol), leaf.position))
    return Binary(operator, lhs, rhs)


def _add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if isinstance(lhs, Constant) and isinstance(rhs, Constant):
        return _folded(lhs.value + rhs.value, "+", lhs, rhs)
    if isinstance(lhs, Constant) or (rhs.dims and not lhs.dims):
        return _add(rhs, lhs)
    offset = _with_constant(lhs, "+")
    if isinstance(rhs, Constant):
        if rhs.value == 0:
            return lhs
        if offset and isinstance(total := Constant(offset[1]) + rhs, Constant):
            return offset[0] + total
        return Binary("+", lhs, rhs)
    (left, left_factor), (right, right_factor) = split_factor(lhs), split_factor(rhs)
    if left is right:
        return left * (Constant(left_factor) + right_factor)
    if offset:
        return offset[0] + rhs + offset[1]
    match right, right_factor:  # e - (e floordiv q) * q is e mod q
        case Binary("*", Binary("floordiv", e, q), scale), -1 if e is lhs and q is scale:
            return lhs % q
        case Binary("floordiv", e, Constant(step)), factor if e is lhs and step == -factor > 0:
            return lhs % step
    match lhs, rhs:  # so a + e - (e floordiv q) * q is a + e mod q
        case Binary("+", first, last), Binary("*", Binary("floordiv")):
            if (tail := last + rhs) is not Binary("+", last, rhs):
                return first + tail
    return _commutative("+", lhs, rhs)


def _multiply(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if isinstance(lhs, Constant) and isinstance(rhs, Constant):
        return _folded(lhs.value * rhs.value, "*", lhs, rhs)
    if lhs.dims and rhs.dims:
        return _commutative("*", lhs, rhs)
    if isinstance(lhs, Constant) or rhs.dims:
        return _multiply(rhs, lhs)
    scaled = _with_constant(lhs, "*")
    if isinstance(rhs, Constant):
        if rhs.value in (0, 1):
            return lhs if rhs.value else rhs
        if scaled and isinstance(product := Constant(scaled[1]) * rhs, Constant):
            return scaled[0] * product
        return Binary("*", lhs, rhs)
    return scaled[0] * rhs * scaled[1] if scaled else _commutative("*", lhs, rhs)


def _divide(operator: Operator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if not isinstance(rhs, Constant) or rhs.value == 0:
        return Binary(operator, lhs, rhs)
    by = rhs.value
    if isinstance(lhs, Constant):
        quotient = lhs.value // by if operator == "floordiv" else -(-lhs.value // by)
        return _folded(quotient, operator, lhs, rhs)
    if by == 1:
        return lhs
    if (scaled := _with_constant(lhs, "*")) and scaled[1] % by == 0:
        return scaled[0] * (scaled[1] // by)
    terms = _operands(lhs, "+") if operator == "floordiv" else None
    if terms and any(term.known_divisor % by == 0 for term in terms):
        return terms[0] // by + terms[1] // by
    return Binary(operator, lhs, rhs)


def _modulo(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if not isinstance(rhs, Constant) or rhs.value < 1:
        return Binary("mod", lhs, rhs)
    by = rhs.value
    if isinstance(lhs, Constant):
        return Constant(lhs.value % by)
    if lhs.known_divisor % by == 0:
        return Constant(0)
    if terms := _operands(lhs, "+"):
        for multiple, rest in (terms, terms[::-1]):
            if multiple.known_divisor % by == 0:
                return rest % by
    if (inner := _with_constant(lhs, "mod")) and inner[1] >= 1 and inner[1] % by == 0:
        return inner[0] % by
    return Binary("mod", lhs, rhs)
