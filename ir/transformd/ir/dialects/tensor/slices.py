"""Ops that read or write a strided box of a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import RankedTensorType
from transformd.ir.core.traits import Pure
from transformd.ir.define import Op, OpFoldResult, by_signature, operand, result_of
from transformd.ir.define.constraints import RankedTensor
from transformd.ir.dialects.boxed import OffsetSizeAndStride
from transformd.ir.dialects.shaped import Hinted
from transformd.ir.dialects.slicing import dropped_axes, slice_mismatch, static_shape, without
from transformd.ir.interfaces.destination_style import DestinationStyle


class _Source(Op):
    source = operand(RankedTensor)


class _Dest(_Source):
    dest = operand(RankedTensor)


class Slice(_Source, OffsetSizeAndStride):
    """Relates a box of a `whole` tensor to a `part`, which may lack the box's unit dimensions."""

    @property
    def whole(self) -> RankedTensorType:
        raise NotImplementedError

    @property
    def part(self) -> RankedTensorType:
        raise NotImplementedError

    @property
    def dropped_dims(self) -> list[int]:
        sizes = self.sizes
        return dropped_axes(sizes, self.part.shape, sizes)

    @property
    def part_sizes(self) -> tuple[OpFoldResult, ...]:
        return without(self.sizes, self.dropped_dims)

    @by_signature
    def verify(self) -> None:
        whole = self.whole
        self.verify_box(whole.rank)
        expected = whole.with_shape(static_shape(self.sizes))
        match slice_mismatch(expected, self.part):
            case "rank":
                raise self.bare_error("expected rank to be smaller or equal to the other rank. ")
            case "sizes":
                raise self.bare_error(
                    f"expected type to be '{expected}' or a rank-reduced version. (size mismatch) "
                )
            case "element":
                raise self.bare_error(f"expected element type to be '{expected.element}'")
        self.verify_within(whole.shape)


class ExtractSlice(Slice, Hinted, name="tensor.extract_slice", traits=(Pure,)):
    """Takes a strided box out of a tensor."""

    result = result_of(RankedTensor)
    hint = "extracted_slice"
    syntax = "source '' offsets sizes strides attributes ':' type(source) 'to' type(result)"

    @property
    def whole(self) -> RankedTensorType:
        return self.source.type

    @property
    def part(self) -> RankedTensorType:
        return self.result.type


class Insertion(_Dest, Slice):
    """Writes `source` over a box of `dest`."""

    syntax = (
        "source 'into' dest '' offsets sizes strides attributes ':' type(source) 'into' type(dest)"
    )

    @property
    def whole(self) -> RankedTensorType:
        return self.dest.type

    @property
    def part(self) -> RankedTensorType:
        return self.source.type


class InsertSlice(Insertion, Hinted, DestinationStyle, name="tensor.insert_slice", traits=(Pure,)):
    """Gives a tensor with a strided box of it replaced."""

    result = result_of(RankedTensor, like="dest")
    hint = "inserted_slice"

    def init_positions(self) -> Sequence[int]:
        return (1,)


class ParallelInsertSlice(Insertion, name="tensor.parallel_insert_slice"):
    """Says which box of a shared result one thread of a parallel loop writes."""

    def verify(self) -> None:
        parent = self.parent
        if parent is None or parent.name != "scf.forall.in_parallel":
            raise self.bare_error(
                f"expected InParallelOpInterface parent, got:{parent.name if parent else ''}"
            )
        super().verify()
