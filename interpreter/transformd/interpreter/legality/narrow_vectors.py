"""Vectors of `i1`, `i4` and the like, which mean one thing in memory here and another to LLVM.

A buffer gives each element whole bytes, and LLVM's loads and stores of a vector pack its bits. So a
step that makes such an access assumes a lowering that goes an element at a time.
"""

from __future__ import annotations

from collections.abc import Iterable

from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.legality.judge import Judge, require
from transformd.ir.core import FloatType, IntegerType, Operation, Type, VectorType, element_of
from transformd.ir.dialects import vector
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.rewrite import Rewriter

_CLAIM = "go to and from memory an element at a time"


def is_narrow(element: Type) -> bool:
    """Whether it has fewer bits than the memory that it takes."""
    if not isinstance(element, IntegerType | FloatType):
        return False
    return element.width < 8 or element.width.bit_count() > 1


def packed_element(op: Operation) -> Type | None:
    """The narrow type of which `op` reads or writes several elements as one vector."""
    container: Type
    if isinstance(op, vector.Gather):  # a clean-up makes a load of one whose lanes are in a row
        container, part = op.base.type, op.results[0].type
    elif access := SubsetOp.of(op):
        container, part = access.container.type, access.part.type
    else:
        return None
    if not (isinstance(part, VectorType) and (part.count > 1 or part.is_scalable)):
        return None
    return (
        part.element if is_narrow(part.element) and part.element is element_of(container) else None
    )


def claim_about(element: Type) -> str:
    return f"vectors of {element} {_CLAIM}"


def assume_unpacked(rewriter: Rewriter, made: Iterable[Operation]) -> None:
    """For the ops that a step has made in place of accesses to single elements."""
    accesses = {element: op for op in made if (element := packed_element(op))}
    for element, op in accesses.items():
        require(rewriter, Assumption(op, claim_about(element)))


def claims_made(judge: Judge) -> set[str]:
    """Those of the steps so far. To trust a step says nothing of the lowering that follows it."""
    return {each.condition for each in judge.findings if each.condition.endswith(_CLAIM)}
