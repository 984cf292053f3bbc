"""Ops that make tensors, and that read or write their elements."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from transformd.ir.core import DYNAMIC, INDEX, RankedTensorType, Type, Value
from transformd.ir.core.traits import ConstantLike, Pure, RecursiveEffects, Terminator
from transformd.ir.core.types import element_of
from transformd.ir.define import (
    Op,
    OpFoldResult,
    attribute,
    by_signature,
    flag,
    has_parent,
    merge_mixed,
    mixed_indices,
    operand,
    operands_of,
    region,
    result_of,
)
from transformd.ir.define.constraints import AnyType, Index, RankedTensor, SignlessIntegerOrIndex
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects.layouts import plus
from transformd.ir.dialects.shaped import Hinted, verify_dynamic_sizes
from transformd.ir.dialects.slicing import static_shape, without
from transformd.ir.interfaces.destination_style import DestinationStyle

_Static = RankedTensor.where(
    "statically shaped tensor of any type values", lambda type: type.is_static
)
_Coordinates = RankedTensor.of(SignlessIntegerOrIndex)


class Sized(Op):
    """Makes a tensor from an operand for each `?` of its type."""

    dynamic_sizes = operands_of(Index)
    result = result_of(RankedTensor)

    @property
    def sizes(self) -> tuple[OpFoldResult, ...]:
        return merge_mixed(self.result.type.shape, self.dynamic_sizes)

    @by_signature
    def verify(self) -> None:
        verify_dynamic_sizes(self, self.result.type, self.dynamic_sizes)


class Empty(Sized, name="tensor.empty", traits=(Pure,)):
    """A tensor of a given shape, whose contents are unspecified."""

    syntax = "'(' dynamic_sizes ')' attributes ':' type(result)"


class _Filler(Op):
    input = operand(AnyType, like=("result", element_of))


class Splat(_Filler, Sized, Hinted, name="tensor.splat", traits=(Pure,)):
    """A tensor with the same value everywhere."""

    syntax = "input ['[' ^dynamic_sizes ']'] attributes ':' type(result)"


class Generate(Sized, Hinted, name="tensor.generate", traits=(RecursiveEffects,)):
    """A tensor whose body computes each element from its indices."""

    body = region("one", implicit="tensor.yield")
    hint = "generated"
    syntax = "dynamic_sizes body attributes ':' type(result)"

    def verify_regions(self) -> None:
        block, result = self.body.entry, self.result.type
        if any(type is not INDEX for type in block.argument_types):
            raise self.bare_error("all body arguments must be index")
        if len(block.arguments) != result.rank:
            raise self.bare_error("must have one body argument per input dimension")
        if block.terminator.operand_types != [result.element]:
            raise self.error(
                "body must be terminated with a `yield` operation of the tensor element type"
            )


class FromElements(Hinted, name="tensor.from_elements", traits=(Pure,)):
    """A tensor of the given elements, in row-major order."""

    elements = operands_of(AnyType, like=("result", element_of))
    result = result_of(_Static)
    syntax = "elements attributes ':' type(result)"

    def verify(self) -> None:
        if len(self.operands) != self.result.type.count:
            raise self.error("failed to verify that operand types match result element type")


class Extract(Hinted, name="tensor.extract", traits=(Pure,)):
    """Reads one element."""

    tensor = operand(RankedTensor)
    indices = operands_of(Index)
    result = result_of(AnyType, like=("tensor", element_of))
    hint = "extracted"
    syntax = "tensor '[' indices ']' attributes ':' type(tensor)"

    def verify(self) -> None:
        if len(self.indices) != self.tensor.type.rank:
            raise self.error("incorrect number of indices for extract_element")


class Insert(Hinted, DestinationStyle, name="tensor.insert", traits=(Pure,)):
    """Gives a tensor with one element replaced."""

    scalar = operand(AnyType, like=("dest", element_of))
    dest = operand(RankedTensor)
    indices = operands_of(Index)
    result = result_of(RankedTensor, like="dest")
    hint = "inserted"
    syntax = "scalar 'into' dest '[' indices ']' attributes ':' type(dest)"

    def init_positions(self) -> Sequence[int]:
        return (1,)

    def verify(self) -> None:
        if len(self.indices) != self.dest.type.rank:
            raise self.error("incorrect number of indices")


class Pad(Hinted, name="tensor.pad", traits=(Pure,)):
    """Surrounds a tensor with elements that its body computes."""

    source = operand(RankedTensor)
    low = mixed_indices("static_low")
    high = mixed_indices("static_high")
    nofold = flag()
    body = region("one", implicit="tensor.yield")
    result = result_of(RankedTensor)
    hint = "padded"
    syntax = (
        "source ['nofold' ^nofold] 'low' '' low 'high' '' high body attributes "
        "':' type(source) 'to' type(result)"
    )

    @staticmethod
    def padded_type(
        source: RankedTensorType, low: Sequence[OpFoldResult], high: Sequence[OpFoldResult]
    ) -> RankedTensorType:
        rows = zip(source.shape, static_shape(low), static_shape(high), strict=True)
        shape = tuple([plus(plus(size, before), after) for size, before, after in rows])
        return RankedTensorType(shape, source.element)

    @property
    def padding_value(self) -> Value | None:
        """What the body yields, if that is a constant or comes from outside it."""
        value = self.body.entry.terminator.operands[0]
        is_constant = value.op is not None and ConstantLike in value.op.traits
        return value if is_constant or value.block is not self.body.entry else None

    @by_signature
    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if not source.rank == len(self.low) == len(self.high):
            raise self.bare_error(
                f"failed to infer expectedType from sourceType '{source}', specified resultType "
                f"is '{result}'"
            )
        expected = self.padded_type(source, self.low, self.high)
        if result.rank != expected.rank or any(
            wanted not in (size, DYNAMIC)
            for size, wanted in zip(result.shape, expected.shape, strict=True)
        ):
            raise self.bare_error(
                f"specified type '{result}' does not match the inferred type '{expected}'"
            )

    @by_signature
    def verify_regions(self) -> None:
        block, result = self.body.entry, self.result.type
        if len(block.arguments) != result.rank:
            raise self.bare_error(f"expected the block to have {result.rank} arguments")
        for number, type in enumerate(block.argument_types, 1):
            if type is not INDEX:
                raise self.error(f"expected block argument {number} to be an index")
        if block.terminator.operand_types != [result.element]:
            raise self.error("expected yield type to match shape element type")


class Yield(
    Op, name="tensor.yield", traits=(Pure, Terminator, has_parent("tensor.generate", "tensor.pad"))
):
    """Gives the element that a body computed."""

    value = operand(AnyType)
    syntax = "value attributes ':' type(value)"


class Gather(Hinted, name="tensor.gather", traits=(Pure,)):
    """Collects the slices of a tensor that a tensor of coordinates points to."""

    source = operand(RankedTensor)
    indices = operand(_Coordinates)
    gather_dims = attribute(I64Array)
    unique = flag()
    result = result_of(RankedTensor)
    syntax = (
        "source '[' indices ']' 'gather_dims' '(' gather_dims ')' ['unique' ^unique] attributes "
        "':' functional(operands, results)"
    )

    def verify(self) -> None:
        _verify_axes(self, self.gather_dims, self.source.type, self.indices.type, "source")
        _verify_gathered(
            self, self.gather_dims, self.source.type, self.indices.type, self.result.type, "result"
        )


class Scatter(Hinted, name="tensor.scatter", traits=(Pure,)):
    """Writes slices into a tensor, where a tensor of coordinates points."""

    source = operand(RankedTensor)
    dest = operand(RankedTensor)
    indices = operand(_Coordinates)
    scatter_dims = attribute(I64Array)
    unique = flag()
    result = result_of(RankedTensor)
    syntax = (
        "source 'into' dest '[' indices ']' 'scatter_dims' '(' scatter_dims ')' "
        "['unique' ^unique] attributes ':' functional(operands, results)"
    )

    def verify(self) -> None:
        _verify_axes(self, self.scatter_dims, self.dest.type, self.indices.type, "dest")
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
        _verify_gathered(
            self, self.scatter_dims, self.dest.type, self.indices.type, self.source.type, "source"
        )


def _verify_axes(
    op: Op, axes: Sequence[int], whole: RankedTensorType, indices: RankedTensorType, noun: str
) -> None:
    for is_wrong, complaint in (
        (not axes, "must be non-empty"),
        (len(axes) > whole.rank, f"overflow {noun} rank"),
        (
            indices.shape[-1:] != (len(axes),),
            "length must match the size of last dimension of indices",
        ),
        (any(axis < 0 for axis in axes), "value must be non-negative"),
        (any(axis >= whole.rank for axis in axes), f"value must be smaller than {noun} rank"),
        (any(a >= b for a, b in pairwise(axes)), "values must be strictly increasing"),
    ):
        if is_wrong:
            raise op.error(f"{op.name.partition('.')[2]}_dims {complaint}")


def _verify_gathered(
    op: Op,
    axes: Sequence[int],
    whole: RankedTensorType,
    indices: RankedTensorType,
    found: Type,
    noun: str,
) -> None:
    batch = indices.shape[:-1]
    full = whole.with_shape([*batch, *(1 if at in axes else n for at, n in enumerate(whole.shape))])
    reduced = whole.with_shape(batch + without(whole.shape, axes))
    if found not in (full, reduced):
        raise op.error(
            f"{noun} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' "
            f"(got: '{found}')"
        )
