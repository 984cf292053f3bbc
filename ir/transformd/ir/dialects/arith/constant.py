"""arith.constant."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.ir.core import (
    I1,
    INDEX,
    DenseElementsAttr,
    IntegerAttr,
    IntegerType,
    VectorType,
    element_of,
)
from transformd.ir.core.traits import ConstantLike, Pure
from transformd.ir.define import Op, attribute, by_signature, result_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.dialects.arith.kinds import Typed
from transformd.ir.text import Draft, Parser, Printer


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

    @by_signature
    def verify(self) -> None:
        value, type = self.value, self.result.type
        if value.type is not type:
            raise self.error("failed to verify that all of {value, result} have same type")
        element = element_of(type)
        if element is type and isinstance(element, IntegerType) and element.signedness:
            raise self.error("integer return type must be signless")
        is_splat = isinstance(value, DenseElementsAttr) and value.is_splat
        if isinstance(type, VectorType) and type.is_scalable and not is_splat:
            raise self.error(  # spelled as mlir-opt spells it, since tests match on the words
                "intializing scalable vectors with elements attribute is not supported "
                "unless it's a vector splat"
            )
