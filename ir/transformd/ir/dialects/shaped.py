"""What the ops on tensors and the ops on memrefs have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from transformd.ir.core import DYNAMIC, IntegerAttr, Operation, ShapedType, Type, Value, constant_of
from transformd.ir.core.traits import CastLike, Pure
from transformd.ir.core.types import compatible_shapes, element_of
from transformd.ir.define import Op, by_signature, operand, result_of
from transformd.ir.define.constraints import Container, Index


def shapes_agree(first: Type, second: Type) -> bool:
    """Whether the two could have the same shape at run time."""
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        return compatible_shapes(first.shape, second.shape)
    return True


def verify_alike(op: Operation, *, shape: bool = True, element: bool = True) -> None:
    """For an op that has two containers among its operands and results."""
    first, second = op.operand_types + op.result_types
    which = "operands and results" if op.results else "operands"
    if shape and not shapes_agree(first, second):
        raise op.error(f"requires the same shape for all {which}")
    if element and element_of(first) is not element_of(second):
        raise op.error(f"requires the same element type for all {which}")


def verify_dynamic_sizes(op: Operation, type: ShapedType, sizes: Sequence[Value]) -> None:
    wanted = type.shape.count(DYNAMIC)
    if len(sizes) != wanted:
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {wanted}")


class Hinted(Op):
    """Its result prints under the name `hint`, or else under the op's own."""

    hint: ClassVar[str | None] = None

    def result_names(self) -> Sequence[str]:
        return (self.hint or self.name.partition(".")[2],)


class ContainerCast(Op, traits=(Pure, CastLike)):
    """Gives a tensor or memref another type."""

    source = operand(Container)
    result = result_of(Container)
    syntax = "source attributes ':' type(source) 'to' type(result)"

    @staticmethod
    def converts(source: Type, result: Type) -> bool:
        raise NotImplementedError

    @by_signature
    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if not self.converts(source, result):
            raise self.error(
                f"operand type '{source}' and result type '{result}' are cast incompatible"
            )


class DimLike(Hinted, traits=(Pure,)):
    """Reads the size of one dimension."""

    source = operand(Container)
    index = operand(Index)
    result = result_of(Index)
    syntax = "attributes source ',' index ':' type(source)"

    @property
    def axis(self) -> int | None:
        """The index, if it is a constant that names a dimension of a ranked source."""
        known, type = constant_of(self.index), self.source.type
        if isinstance(known, IntegerAttr) and isinstance(type, ShapedType):
            return known.value if 0 <= known.value < type.rank else None
        return None

    def is_speculatable(self) -> bool:
        return self.axis is not None


def has_dimensions(type: Type) -> bool:
    return not isinstance(type, ShapedType) or type.rank > 0
