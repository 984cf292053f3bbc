"""The index dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import INDEX, Attribute, Speller
from transformd.ir.core.traits import NO_EFFECTS, Commutative, ConstantLike, Pure
from transformd.ir.define import Op, attribute, operand, registry, result_of
from transformd.ir.define.constraints import Bool, Index, Integer
from transformd.ir.define.kinds import Boolean, IndexInt, Kind
from transformd.ir.dialects.arith import INTEGER_PREDICATES
from transformd.ir.text import Parser


class PredicateAttr(Attribute):
    case: str

    def spell(self, speller: Speller) -> str:
        return f"#index<cmp_predicate {self.case}>"


@registry.attribute_parser("index")
def _parse_predicate(p: Parser) -> Attribute:
    p.expect("<")
    p.expect("cmp_predicate")
    predicate = PredicateAttr(p.choice(INTEGER_PREDICATES))
    p.expect(">")
    return predicate


Predicate = Kind(
    "index comparison predicate kind",
    lambda found: isinstance(found, PredicateAttr),
    lambda found: str(found.case),
    PredicateAttr,
    lambda p: PredicateAttr(p.choice(INTEGER_PREDICATES)),
    lambda p, found: found.case,
)


class Binary(Op, effects=NO_EFFECTS):
    lhs = operand(Index)
    rhs = operand(Index)
    result = result_of(Index)
    syntax = "lhs ',' rhs attributes"


class Total(Binary, traits=(Pure,)):
    """Cannot trap."""


class Associative(Total, traits=(Commutative,)):
    """Its operands may be regrouped and reordered."""


class Add(Associative, name="index.add"):
    """Adds indices."""


class Mul(Associative, name="index.mul"):
    """Multiplies indices."""


class MaxS(Associative, name="index.maxs"):
    """The greater of two signed indices."""


class MaxU(Associative, name="index.maxu"):
    """The greater of two unsigned indices."""


class MinS(Associative, name="index.mins"):
    """The lesser of two signed indices."""


class MinU(Associative, name="index.minu"):
    """The lesser of two unsigned indices."""


class And(Associative, name="index.and"):
    """Bitwise and."""


class Or(Associative, name="index.or"):
    """Bitwise or."""


class XOr(Associative, name="index.xor"):
    """Bitwise exclusive or."""


class Sub(Total, name="index.sub"):
    """Subtracts indices."""


class Shl(Total, name="index.shl"):
    """Shifts left."""


class ShrS(Total, name="index.shrs"):
    """Shifts right, filling with the sign."""


class ShrU(Total, name="index.shru"):
    """Shifts right, filling with zeros."""


class DivS(Binary, name="index.divs"):
    """Divides signed indices, rounding towards zero."""


class DivU(Binary, name="index.divu"):
    """Divides unsigned indices, rounding down."""


class CeilDivS(Binary, name="index.ceildivs"):
    """Divides signed indices, rounding up."""


class CeilDivU(Binary, name="index.ceildivu"):
    """Divides unsigned indices, rounding up."""


class FloorDivS(Binary, name="index.floordivs"):
    """Divides signed indices, rounding down."""


class RemS(Binary, name="index.rems"):
    """The remainder of a signed division, which has the dividend's sign."""


class RemU(Binary, name="index.remu"):
    """The remainder of an unsigned division."""


class Cast(Op, traits=(Pure,)):
    input = operand(Integer | Index)
    result = result_of(Integer | Index)
    syntax = "input attributes ':' type(input) 'to' type(result)"

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if (source is INDEX) == (target is INDEX):
            raise self.error(
                f"operand type '{source}' and result type '{target}' are cast incompatible"
            )


class CastS(Cast, name="index.casts"):
    """Converts to or from an index, extending the sign."""


class CastU(Cast, name="index.castu"):
    """Converts to or from an index, extending with zeros."""


class Cmp(Op, name="index.cmp", traits=(Pure,)):
    """Compares indices."""

    pred = attribute(Predicate)
    lhs = operand(Index)
    rhs = operand(Index)
    result = result_of(Bool)
    syntax = "pred '(' lhs ',' rhs ')' attributes"


class SizeOf(Op, name="index.sizeof", traits=(Pure,)):
    """The number of bits in an index on the target."""

    result = result_of(Index)
    syntax = "attributes"


class Constant(Op, name="index.constant", traits=(ConstantLike, Pure)):
    """An index."""

    value = attribute(IndexInt)
    result = result_of(Index)
    syntax = "attributes value"

    def result_names(self) -> Sequence[str]:
        return (f"idx{self.value}",)


class BoolConstant(Op, name="index.bool.constant", traits=(ConstantLike, Pure)):
    """A truth value."""

    value = attribute(Boolean)
    result = result_of(Bool)
    syntax = "attributes value"

    def result_names(self) -> Sequence[str]:
        return ("true" if self.value else "false",)
