"""Ops that read or change a tensor's shape and type."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from transformd.ir.core import DYNAMIC, FloatType, IntegerType, RankedTensorType, Type
from transformd.ir.core.traits import Pure
from transformd.ir.core.types import compatible_shapes, element_of
from transformd.ir.define import attribute, operand, operands_of, result_of
from transformd.ir.define.constraints import (
    Float,
    Index,
    Integer,
    RankedTensor,
    SignlessIntegerOrIndex,
    Tensor,
)
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects.layouts import plus
from transformd.ir.dialects.reassociation import Collapsing, Expanding, Regrouping, collapsed_shape
from transformd.ir.dialects.shaped import (
    ContainerCast,
    DimLike,
    Hinted,
    has_dimensions,
    shapes_agree,
)

_Numbers = Tensor.of(Integer | Float).described(
    "tensor of signless integer or unsigned integer or signed integer or floating-point values"
)
_Extents = RankedTensor.of(SignlessIntegerOrIndex).where(
    "1D tensor of signless integer or index values", lambda type: type.rank == 1
)
_Regrouped = RankedTensor.described("tensor of any type values")


class Cast(ContainerCast, Hinted, name="tensor.cast"):
    """Adds to what the type says of a tensor's shape, or takes from it."""

    source = operand(Tensor)
    result = result_of(Tensor)

    @staticmethod
    def converts(source: Type, result: Type) -> bool:
        return element_of(source) is element_of(result) and shapes_agree(source, result)


class Bitcast(ContainerCast, name="tensor.bitcast"):
    """Reads each element's bits as another type of the same width."""

    source = operand(_Numbers)
    result = result_of(_Numbers)

    @staticmethod
    def converts(source: Type, result: Type) -> bool:
        old, new = element_of(source), element_of(result)
        assert isinstance(old, IntegerType | FloatType) and isinstance(new, IntegerType | FloatType)
        return old.width == new.width and shapes_agree(source, result)


class Dim(DimLike, name="tensor.dim"):
    """The size of one dimension of a tensor."""

    source = operand(Tensor.where("non-0-ranked or unranked tensor", has_dimensions))


class Rank(Hinted, name="tensor.rank", traits=(Pure,)):
    """The number of dimensions of a tensor."""

    tensor = operand(Tensor)
    result = result_of(Index)
    syntax = "tensor attributes ':' type(tensor)"


class Concat(Hinted, name="tensor.concat", traits=(Pure,)):
    """Joins tensors along one dimension."""

    dim = attribute(Int64)
    inputs = operands_of(RankedTensor)
    result = result_of(RankedTensor)
    syntax = "'dim' '(' dim ')' inputs attributes ':' functional(operands, results)"

    @staticmethod
    def joined_shape(axis: int, types: Sequence[RankedTensorType]) -> tuple[int, ...]:
        columns = zip(*(type.shape for type in types), strict=True)
        return tuple(
            reduce(plus, sizes) if at == axis else max(sizes) for at, sizes in enumerate(columns)
        )

    def verify(self) -> None:
        types, result = [value.type for value in self.inputs], self.result.type
        if not types:
            raise self.error("requires at least one input")
        if any(type.rank != result.rank for type in types):
            raise self.error("rank of concatenated inputs must match result rank")
        if any(type.element is not result.element for type in types):
            raise self.error("inputs and result element type must match")
        if not 0 <= self.dim < result.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        for axis in range(result.rank):
            if axis != self.dim and len({type.shape[axis] for type in types} - {DYNAMIC}) > 1:
                raise self.error(
                    f"static concatenation size mismatch along non-concatenated dimension {axis}"
                )
        inferred = RankedTensorType(self.joined_shape(self.dim, types), result.element)
        if not compatible_shapes(inferred.shape, result.shape):
            raise self.error(
                f"result type '{result}'does not match inferred shape '{inferred}' static sizes"
            )


class Reshape(Hinted, name="tensor.reshape", traits=(Pure,)):
    """Gives a tensor the shape that another tensor lists."""

    source = operand(Tensor)
    shape = operand(_Extents)
    result = result_of(Tensor)
    syntax = "source '(' shape ')' attributes ':' functional(operands, results)"

    def verify(self) -> None:
        source, result, (length,) = self.source.type, self.result.type, self.shape.type.shape
        if source.element is not result.element:
            raise self.error(
                "element types of source and destination tensor types should be the same"
            )
        if not isinstance(result, RankedTensorType):
            return
        is_static = isinstance(source, RankedTensorType) and source.is_static and result.is_static
        if is_static and isinstance(source, RankedTensorType) and source.count != result.count:
            raise self.error(
                "source and destination tensor should have the same number of elements"
            )
        if length == DYNAMIC:
            raise self.error(
                "cannot use shape operand with dynamic length to reshape to statically-ranked "
                "tensor type"
            )
        if length != result.rank:
            raise self.error("length of shape operand differs from the result's tensor rank")


class _Regrouping(Regrouping):
    src = operand(_Regrouped)
    result = result_of(_Regrouped)

    def verify_groups(self, collapsed: RankedTensorType, expanded: RankedTensorType) -> None:
        groups = self.reassociation
        if expanded.rank < collapsed.rank:
            raise self.error(
                f"expected the expanded type, '{expanded}' to have a higher (or same) rank than "
                f"the collapsed type, '{collapsed}'."
            )
        if collapsed.rank != len(groups):
            raise self.error(
                f"expected collapsed rank ({collapsed.rank}) to equal the number of reassociation "
                f"maps ({len(groups)})."
            )
        spanned = max((axis + 1 for group in groups for axis in group), default=1)
        if groups and spanned != expanded.rank:
            raise self.error(
                f"expected reassociation map #0 to have size equal to the expanded rank "
                f"({expanded.rank}), but it is  {spanned}."
            )
        start = 0
        for number, group in enumerate(groups):
            if not group or group != tuple(range(start, start + len(group))):
                raise self.error(
                    f"expected reassociation map #{number} to be valid and contiguous."
                )
            start += len(group)
        self.verify_group_sizes(collapsed, expanded)
        expected = RankedTensorType(collapsed_shape(expanded.shape, groups), expanded.element)
        if expected.element is not collapsed.element:
            raise self.error(f"expected collapsed type to be '{expected}', but got '{collapsed}'")
        if not groups and any(size not in (1, DYNAMIC) for size in expanded.shape):
            raise self.error("rank 0 tensors can only be reshaped with unit dimensions")


class ExpandShape(Expanding, _Regrouping, name="tensor.expand_shape"):
    """Splits dimensions of a tensor into groups."""

    hint = "expanded"

    def verify(self) -> None:
        result, count = self.result.type, len(self.output_shape)
        if count != result.rank:
            raise self.error(
                "expected number of static shape dims to be equal to the output rank "
                f"({result.rank}) but found {count} inputs instead"
            )
        self.verify_groups(self.src.type, result)


class CollapseShape(Collapsing, _Regrouping, name="tensor.collapse_shape"):
    """Merges groups of neighbouring dimensions of a tensor."""

    hint = "collapsed"

    def verify(self) -> None:
        if not all(self.reassociation):
            raise self.error("reassociation indices must not be empty")
        self.verify_groups(self.result.type, self.src.type)
