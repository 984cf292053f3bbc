"""Binary ops that are associative and commutative, rounding aside: their terms may regroup."""

from __future__ import annotations

from typing import ClassVar

from transformd.ir.core import FloatAttr, IntegerAttr, Operation
from transformd.ir.define.interface import Interface


class Combining(Interface):
    kind: ClassVar[str | None] = None
    """MLIR's vector::CombiningKind."""
    is_idempotent: ClassVar[bool] = False
    """Whether a term may count twice."""
    is_exact: ClassVar[bool] = True
    """Whether every order of the terms gives the same bits."""
    product: ClassVar[type[Operation] | None] = None
    """For a sum, the multiplication with which it forms a contraction."""

    def neutral(self) -> FloatAttr | IntegerAttr | None:
        """The term that changes nothing, if the op works on scalars."""
        return None


class Accumulating(Interface):
    """An op that is not `Combining`, yet joins terms to one of its operands, lane by lane."""

    def kind_at(self, position: int) -> str | None:
        """The combining kind, if that operand is the accumulator. `ROUNDS` only converts it."""
        raise NotImplementedError


ROUNDS = "rounds"


def accumulation_kind(op: Operation, position: int) -> str | None:
    if combining := Combining.of(op):
        return combining.kind or "add"
    model = Accumulating.of(op)
    return model.kind_at(position) if model else None


def is_sum_of(total: Operation, product: Operation) -> bool:
    """Whether the two are the addition and the multiplication of one kind of number."""
    model = Combining.of(total)
    return model is not None and model.product is type(product)
