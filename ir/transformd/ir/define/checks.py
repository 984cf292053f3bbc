"""Traits that several dialects share and that come with a check."""

from __future__ import annotations

from transformd.ir.core import ContainerType, Operation, ShapedType, StringAttr, UnknownOp
from transformd.ir.core.traits import SymbolTable, Trait
from transformd.ir.core.types import VectorType, compatible_shapes


def has_parent(*names: str) -> Trait:
    def verify(op: Operation) -> None:
        if op.parent is None or op.parent.name not in names:
            which = "to be one of " if len(names) > 1 else ""
            raise op.error(f"expects parent op {which}'{', '.join(names)}'")

    return Trait(f"lies directly in {' or '.join(names)}", verify)


def _verify_symbol(op: Operation) -> None:
    if "sym_name" not in op.attributes:
        return
    visibility = op.attributes.get("sym_visibility")
    if isinstance(visibility, StringAttr) and visibility.value not in VISIBILITIES:
        raise op.error(
            'visibility expected to be one of ["public", "private", "nested"], '
            f"but got {visibility}"
        )
    parent = op.parent
    if parent and not isinstance(parent, UnknownOp) and SymbolTable not in parent.traits:
        raise op.error("symbol's parent must have the SymbolTable trait")


def verify_elementwise(op: Operation) -> None:
    operands = [each for each in op.operand_types if isinstance(each, ContainerType)]
    results = [each for each in op.result_types if isinstance(each, ContainerType)]
    if results and not operands:
        raise op.error("if a result is non-scalar, then at least one operand must be non-scalar")
    if operands and not results:
        raise op.error(
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        )
    if operands and len(results) != len(op.results):
        raise op.error("if an operand is non-scalar, then all results must be non-scalar")
    every = operands + results
    if not all(_same_container(every[0], other) for other in every[1:]):
        raise op.error("all non-scalar operands/results must have the same shape and base type")


def _same_container(first: ContainerType, second: ContainerType) -> bool:
    if type(first) is not type(second):
        return False
    if isinstance(first, VectorType) and isinstance(second, VectorType):
        return first.shape == second.shape and first.scalable == second.scalable
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        return compatible_shapes(first.shape, second.shape)
    return True


VISIBILITIES = ("public", "private", "nested")
Symbol = Trait("defines the symbol `sym_name`", _verify_symbol)
