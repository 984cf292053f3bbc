"""The arith dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.ir.core import I1, INDEX, ElementsAttr, FloatAttr, IntegerAttr
from transformd.ir.core.traits import ConstantLike, Pure
from transformd.ir.define import Op, attribute, result_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import Kind
from transformd.ir.text import Draft, Parser, Printer

Typed: Kind[Any] = Kind(
    "TypedAttr instance", lambda found: isinstance(found, IntegerAttr | FloatAttr | ElementsAttr)
)


class Constant(Op, name="arith.constant", traits=(ConstantLike, Pure)):
    """An integer, a float, or a vector or tensor of them."""

    value = attribute(Typed)
    result = result_of(AnyType)
    syntax = "attributes <typed value>"

    @classmethod
    def parse_typed(cls, p: Parser, draft: Draft) -> None:
        value: Any = p.attribute()
        if not Typed.accepts(value):
            raise p.error("custom op 'arith.constant' invalid kind of attribute specified")
        draft.attributes["value"] = value
        draft.types["result"] = [value.type]

    def print_typed(self, p: Printer) -> str:
        return f" {p(self.value)}"

    def result_names(self) -> Sequence[str]:
        value = self.value
        if not isinstance(value, IntegerAttr):
            return ("cst",)
        if value.type is I1:
            return (value.text,)
        return (f"c{value.value}" if value.type is INDEX else f"c{value.value}_{value.type}",)
