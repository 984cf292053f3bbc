"""The ub dialect."""

from __future__ import annotations

from transformd.ir.core import Attribute, Speller
from transformd.ir.core.traits import ConstantLike, Pure, Terminator
from transformd.ir.define import Op, attribute, registry, result_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import attribute_of


class PoisonAttr(Attribute):
    def spell(self, speller: Speller) -> str:
        return "#ub.poison"


POISON = PoisonAttr()
registry.attribute_parser("ub.poison")(lambda p: POISON)


class Poison(Op, name="ub.poison", traits=(ConstantLike, Pure)):
    """A value on which nothing may depend."""

    value = attribute(attribute_of(PoisonAttr, "PoisonAttrInterface instance"), default=POISON)
    result = result_of(AnyType)
    syntax = "attributes ['<' ^value '>'] ':' type(result)"


class Unreachable(Op, name="ub.unreachable", traits=(Terminator,)):
    """Ends a block that never runs."""

    syntax = "attributes"
