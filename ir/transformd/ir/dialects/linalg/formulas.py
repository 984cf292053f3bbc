"""The scalar formulas of named ops, and the bodies that they stand for.

A formula is run once for each list of element types, to give a `Recipe`: plain data, which shows
that a body exists without building it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from transformd.ir.core import (
    F64,
    I1,
    I32,
    I64,
    INDEX,
    Attribute,
    Block,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Location,
    Type,
)
from transformd.ir.define import registry

UNARY = {
    "exp": "math.exp",
    "log": "math.log",
    "abs": "math.absf",
    "ceil": "math.ceil",
    "floor": "math.floor",
    "negf": "arith.negf",
    "reciprocal": "arith.divf",
    "round": "math.round",
    "sqrt": "math.sqrt",
    "rsqrt": "math.rsqrt",
    "square": "arith.mulf",
    "tanh": "math.tanh",
    "erf": "math.erf",
}
# The op for floats, for integers, for i1 and for complex numbers.
BINARY = {
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", None, "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", None, "complex.div"),
    "div_unsigned": (None, "arith.divui", None, None),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", None),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", None),
    "max_unsigned": (None, "arith.maxui", "arith.maxui", None),
    "min_unsigned": (None, "arith.minui", "arith.minui", None),
    "powf": ("math.powf", None, None, None),
}
ARITY = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"select": 3}


class NoBodyError(Exception):
    """The formula means nothing for these element types."""


class Term(NamedTuple):
    """A value of the body: the arguments are numbered first, then the steps."""

    number: int
    type: Type


class Step(NamedTuple):
    op: str
    operands: tuple[int, ...]
    type: Type
    attributes: dict[str, Attribute]


class Recipe:
    def __init__(self, types: tuple[Type, ...], formula: Formula, unsigned: bool) -> None:
        self.types = types
        self.unsigned = unsigned
        self.steps: list[Step] = []
        self.result = formula(self, *(Term(*each) for each in enumerate(types)))
        self.has_constants = any(step.op == "arith.constant" for step in self.steps)

    def build(self, location: Location) -> Block:
        block = Block(self.types, location)
        values = list(block.arguments)
        for name, numbers, type, attributes in self.steps:
            kind = registry.find_op(name)
            assert kind
            operands = [values[number] for number in numbers]
            op = kind(operands, [type], kind.schema.defaults | attributes, location=location)
            values += block.insert(op).results
        block.insert(registry.ops["linalg.yield"]([values[self.result.number]], location=location))
        return block

    def emit(self, op: str, type: Type, *operands: Term, **attributes: Attribute) -> Term:
        self.steps.append(Step(op, tuple(each.number for each in operands), type, attributes))
        return Term(len(self.types) + len(self.steps) - 1, type)

    def constant(self, value: IntegerAttr | FloatAttr) -> Term:
        return self.emit("arith.constant", value.type, value=value)

    def unary(self, function: str, x: Term) -> Term:
        if not isinstance(x.type, FloatType):
            raise NoBodyError("unsupported non numeric type")
        if function == "reciprocal":
            return self.binary("div", self.constant(FloatAttr.of(1, x.type)), x)
        return self.emit(UNARY[function], x.type, *[x] * (2 if function == "square" else 1))

    def binary(self, function: str, x: Term, y: Term) -> Term:
        if type(x.type) is not type(y.type) or not isinstance(
            x.type, FloatType | IntegerType | ComplexType
        ):
            raise NoBodyError(
                "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, "
                f"or allInteger, got '{x.type}' and '{y.type}'"
            )
        if x.type is not y.type:
            raise NoBodyError(f"requires operands of one type, got '{x.type}' and '{y.type}'")
        on_floats, on_integers, on_bools, on_complex = BINARY[function]
        op = None
        if isinstance(x.type, FloatType):
            op = on_floats
        elif _is_signless(x.type):
            op = on_bools if x.type is I1 else on_integers
        elif isinstance(x.type, ComplexType) and isinstance(x.type.element, FloatType):
            op = on_complex
        if op:
            return self.emit(op, x.type, x, y)
        base, _, sign = function.partition("_")
        if sign == "unsigned":
            raise NoBodyError(f"unsupported operation: unsigned {base} not on uint")
        operands = "bools" if x.type is I1 else f"'{x.type}'"
        raise NoBodyError(f"unsupported operation: {base} with {operands}")

    def select(self, condition: Term, x: Term, y: Term) -> Term:
        if condition.type is not I1 or x.type is not y.type:
            raise NoBodyError("expects a condition of type 'i1' and two operands of one type")
        return self.emit("arith.select", x.type, condition, x, y)

    def cast(self, x: Term, to: Type) -> Term:
        if x.type is to:
            return x
        if isinstance(to, ComplexType) and isinstance(to.element, FloatType):
            if isinstance(x.type, ComplexType) and isinstance(x.type.element, FloatType):
                parts = [self.emit(op, x.type.element, x) for op in ("complex.re", "complex.im")]
                parts = [self.cast(part, to.element) for part in parts]
            else:
                parts = [self.cast(x, to.element), self.constant(FloatAttr.of(0, to.element))]
            return self.emit("complex.create", to, *parts)
        op = _conversion(x.type, to, "ui" if self.unsigned else "si")
        if op is None:
            raise NoBodyError(f"could not cast operand of type '{x.type}' to '{to}'")
        return self.emit(f"arith.{op}", to, x)


Formula = Callable[..., Term]
"""Takes the recipe, then a term for each operand."""

recipe_for = lru_cache(maxsize=1024)(Recipe)


def _is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


def _conversion(source: Type, to: Type, sign: str) -> str | None:
    match source, to:
        case IntegerType(width, ""), IntegerType(wanted, ""):
            return f"ext{sign}" if wanted > width else "trunci"
        case IntegerType(_, ""), FloatType():
            return f"{sign}tofp"
        case FloatType(), IntegerType(_, ""):
            return f"fpto{sign}"
        case FloatType(width=width), FloatType(width=wanted) if width != wanted:
            return "extf" if wanted > width else "truncf"
    return "index_cast" if source is INDEX and _is_signless(to) else None


def move(r: Recipe, x: Term, out: Term) -> Term:
    return x


def convert(r: Recipe, x: Term, out: Term) -> Term:
    return r.cast(x, out.type)


def multiply_add(r: Recipe, x: Term, y: Term, out: Term) -> Term:
    return r.binary("add", out, r.binary("mul", r.cast(x, out.type), r.cast(y, out.type)))


def quantized(r: Recipe, x: Term, y: Term, x_zero: Term, y_zero: Term, out: Term) -> Term:
    def centred(value: Term, zero: Term) -> Term:
        return r.binary("sub", r.cast(value, out.type), r.cast(zero, out.type))

    return multiply_add(r, centred(x, x_zero), centred(y, y_zero), out)


def pool(function: str) -> Formula:
    return lambda r, x, window, out: r.binary(function, out, r.cast(x, out.type))


def _pointwise(function: str) -> Formula:
    if function in UNARY:
        return lambda r, x, out: r.unary(function, x)
    if function in BINARY:
        return lambda r, x, y, out: r.binary(function, x, y)
    return lambda r, condition, x, y, out: r.select(condition, x, y)


POINTWISE = {function: _pointwise(function) for function in ARITY}


def random_uniform(r: Recipe, low: Term, high: Term, seed: Term, out: Term) -> Term:
    """A linear congruential step for each of the two indices, scaled to lie in [low, high]."""

    def integer(value: int, type: Type) -> Term:
        return r.cast(r.constant(IntegerAttr(value, I64)), type)

    half_range = integer(2**31 - 1, F64)
    column, row = (r.cast(r.emit("linalg.index", INDEX, dim=IntegerAttr(n)), I32) for n in (1, 0))
    state = seed
    for index in (row, column):
        state = r.binary("mul", r.binary("add", index, state), integer(1103515245, I32))
        state = r.binary("add", state, integer(12345, I32))
    sample = r.binary("add", half_range, r.cast(state, F64))
    span = r.binary("sub", high, low)
    scale = r.binary("mul", span, r.constant(FloatAttr.of(2.3283064e-10, F64)))
    return r.cast(r.binary("add", r.binary("mul", sample, scale), low), out.type)
