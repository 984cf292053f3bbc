"""The complex dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import (
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Speller,
    Type,
    floats,
)
from transformd.ir.core.elements import scalar_of
from transformd.ir.core.traits import ConstantLike, Pure
from transformd.ir.define import Op, attribute, operand, optional_attribute, registry, result_of
from transformd.ir.define.constraints import AnyType, Bool, Complex, Float, SignlessInteger
from transformd.ir.define.kinds import AttrList
from transformd.ir.dialects.arith import FASTMATH, NO_FLAGS, ElementwiseOp, FastMath, SameTypes
from transformd.ir.text import Parser

FloatComplex = Complex.where(
    "complex type with floating-point elements", lambda type: isinstance(type.element, FloatType)
)


class NumberAttr(Attribute):
    """`real` and `imaginary` are bits."""

    real: int
    imaginary: int
    element: FloatType
    repeats_type = True

    def spell(self, speller: Speller) -> str:
        type = self.element
        parts = ", ".join(floats.spell(bits, type) for bits in (self.real, self.imaginary))
        return f"#complex.number<:{type} {parts}> : complex<{type}>"


@registry.attribute_parser("complex.number")
def _parse_number(p: Parser) -> Attribute:
    p.expect("<")
    at, type = p.at, p.colon_type()
    if not isinstance(type, FloatType):
        raise p.error("element type of the complex attribute must be float like type.", at)
    real = p.scalar(type)
    p.expect(",")
    imaginary = p.scalar(type)
    p.expect(">")
    return NumberAttr(real, imaginary, type)


def _part(type: ComplexType) -> Type:
    return type.element


class Unary(ElementwiseOp):
    input = operand(FloatComplex)
    fastmath = attribute(FastMath, default=NO_FLAGS)
    syntax = f"input {FASTMATH} attributes ':' type(input)"


class Function(SameTypes, Unary):
    result = result_of(FloatComplex, like="input")


class Projection(Unary):
    result = result_of(Float, like=("input", _part))


class Binary(SameTypes, ElementwiseOp):
    lhs = operand(FloatComplex)
    rhs = operand(FloatComplex, like="lhs")
    fastmath = attribute(FastMath, default=NO_FLAGS)
    result = result_of(FloatComplex, like="lhs")
    syntax = f"lhs ',' rhs {FASTMATH} attributes ':' type(lhs)"


class Comparison(ElementwiseOp):
    lhs = operand(FloatComplex)
    rhs = operand(FloatComplex, like="lhs")
    result = result_of(Bool)
    syntax = "lhs ',' rhs attributes ':' type(lhs)"


class Abs(Projection, name="complex.abs"):
    """The distance from zero."""


class Angle(Projection, name="complex.angle"):
    """The angle to the positive real axis."""


class Im(Projection, name="complex.im"):
    """The imaginary part."""


class Re(Projection, name="complex.re"):
    """The real part."""


class Conj(Function, name="complex.conj"):
    """The conjugate."""


class Cos(Function, name="complex.cos"):
    """The cosine."""


class Exp(Function, name="complex.exp"):
    """e to a power."""


class Expm1(Function, name="complex.expm1"):
    """e to a power, minus one."""


class Log(Function, name="complex.log"):
    """The natural logarithm."""


class Log1p(Function, name="complex.log1p"):
    """The natural logarithm of one plus a number."""


class Neg(Function, name="complex.neg"):
    """Negates both parts."""


class Rsqrt(Function, name="complex.rsqrt"):
    """One over the square root."""


class Sign(Function, name="complex.sign"):
    """The number of magnitude one with the same angle."""


class Sin(Function, name="complex.sin"):
    """The sine."""


class Sqrt(Function, name="complex.sqrt"):
    """The principal square root."""


class Tan(Function, name="complex.tan"):
    """The tangent."""


class Tanh(Function, name="complex.tanh"):
    """The hyperbolic tangent."""


class Add(Binary, name="complex.add"):
    """Adds complex numbers."""


class Sub(Binary, name="complex.sub"):
    """Subtracts complex numbers."""


class Mul(Binary, name="complex.mul"):
    """Multiplies complex numbers."""


class Div(Binary, name="complex.div"):
    """Divides complex numbers."""


class Pow(Binary, name="complex.pow"):
    """A complex number to a complex power."""


class Atan2(Binary, name="complex.atan2"):
    """The inverse tangent of lhs / rhs."""


class Equal(Comparison, name="complex.eq"):
    """Whether both parts are equal."""


class NotEqual(Comparison, name="complex.neq"):
    """Whether either part differs."""


class Powi(ElementwiseOp, name="complex.powi"):
    """A complex number to a signed integer power."""

    lhs = operand(FloatComplex)
    rhs = operand(SignlessInteger)
    fastmath = optional_attribute(FastMath)
    result = result_of(FloatComplex, like="lhs")
    syntax = f"lhs ',' rhs {FASTMATH} attributes ':' type(lhs) ',' type(rhs)"


class Create(Op, name="complex.create", traits=(Pure,)):
    """Joins a real and an imaginary part."""

    real = operand(Float, like=("result", _part))
    imaginary = operand(Float, like=("result", _part))
    result = result_of(FloatComplex)
    syntax = "real ',' imaginary attributes ':' type(result)"


class Bitcast(Op, name="complex.bitcast", traits=(Pure,)):
    """The bits of a complex number as one integer or float, or the reverse."""

    input = operand(AnyType)
    result = result_of(AnyType)
    syntax = "input attributes ':' type(input) 'to' type(result)"

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if source is target:
            return
        for role, type in (("operand", source), ("result", target)):
            if not isinstance(type, IntegerType | FloatType | ComplexType):
                raise self.error(f"{role} must be int/float/complex")
        pair, whole = (source, target) if isinstance(source, ComplexType) else (target, source)
        if not isinstance(pair, ComplexType) or not isinstance(whole, IntegerType | FloatType):
            raise self.error("requires that either input or output has a complex type")
        if 2 * scalar_of(pair).width != whole.width:
            raise self.error("casting bitwidths do not match")


class Constant(Op, name="complex.constant", traits=(ConstantLike, Pure)):
    """A complex number."""

    value = attribute(AttrList)
    result = result_of(Complex)
    syntax = "value attributes ':' type(result)"

    def result_names(self) -> Sequence[str]:
        return ("cst",)

    def verify(self) -> None:
        if len(self.value) != 2:
            raise self.error(
                "requires 'value' to be a complex constant, represented as array of two values"
            )
        types = [each.type for each in self.value if isinstance(each, FloatAttr | IntegerAttr)]
        if len(types) != 2:
            raise self.error("requires attribute's elements to be float or integer attributes")
        if types != [wanted := self.result.type.element] * 2:
            raise self.error(
                f"requires attribute's element types ('{types[0]}', '{types[1]}') to match the "
                f"element type of the op's return type ('{wanted}')"
            )
