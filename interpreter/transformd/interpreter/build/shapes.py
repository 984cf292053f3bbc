"""Reads the sizes of tensors and memrefs, and builds slices of them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.result_shapes import ResultShapes
from transformd.interpreter.build.rules import create_folded
from transformd.ir.core import DYNAMIC, INDEX, MemRefType, RankedTensorType, ShapedType, Type, Value
from transformd.ir.define import OpFoldResult, split_mixed
from transformd.ir.dialects import arith, memref, tensor
from transformd.ir.dialects.reassociation import Groups, collapsed_shape
from transformd.ir.dialects.slicing import new_slice, static_shape
from transformd.ir.rewrite import Rewriter


def shaped_type(value: Value) -> ShapedType:
    """For a value that is known to have a rank."""
    assert isinstance(value.type, ShapedType)
    return value.type


def dim_value(rewriter: Rewriter, value: Value, axis: int) -> Value:
    """A folded `dim`, which is a new constant if the size is static."""
    kind = memref.Dim if isinstance(value.type, MemRefType) else tensor.Dim
    return create_folded(rewriter, kind, source=value, index=index_constant(rewriter, axis))


def dim(rewriter: Rewriter, value: Value, axis: int) -> OpFoldResult:
    """The number if the type has it, else a folded `dim`."""
    size = shaped_type(value).shape[axis]
    return dim_value(rewriter, value, axis) if size == DYNAMIC else size


def sizes_of(rewriter: Rewriter, value: Value) -> list[OpFoldResult]:
    return [dim(rewriter, value, axis) for axis in range(shaped_type(value).rank)]


def result_sizes(rewriter: Rewriter, value: Value) -> list[OpFoldResult] | None:
    """The sizes of an op's result in terms of the op's operands, if it has a model for that."""
    model = ResultShapes.of(value.op)
    found = model.reify(rewriter) if model else None
    return None if found is None else list(found[value.index])


def legal_offsets(
    rewriter: Rewriter, whole: Value, offsets: Sequence[OpFoldResult]
) -> Sequence[OpFoldResult]:
    """Any static offset into an empty axis is out of bounds, so those become values."""
    shape = shaped_type(whole).shape
    if 0 not in shape:
        return offsets
    return [at if size else as_value(rewriter, at) for at, size in zip(offsets, shape, strict=True)]


def slice_of(
    rewriter: Rewriter,
    source: Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult] | None = None,
) -> Value:
    """A `tensor.extract_slice` or `memref.subview` of the source's rank."""
    type, steps = shaped_type(source), strides or [1] * len(sizes)
    offsets = legal_offsets(rewriter, source, offsets)
    box = offsets, sizes, steps
    if isinstance(type, MemRefType):
        viewed = memref.SubView.view_type(type, offsets, sizes, steps)
        return rewriter.insert(new_slice(memref.SubView, [source], box, [viewed])).result
    part = type.with_shape(static_shape(sizes))
    return rewriter.insert(new_slice(tensor.ExtractSlice, [source], box, [part])).result


def insert_slice(
    rewriter: Rewriter,
    source: Value,
    dest: Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult] | None = None,
) -> Value:
    box = legal_offsets(rewriter, dest, offsets), sizes, strides or [1] * len(sizes)
    return rewriter.insert(new_slice(tensor.InsertSlice, [source, dest], box, [dest.type])).result


def empty_tensor(rewriter: Rewriter, sizes: Sequence[OpFoldResult], element: Type) -> Value:
    shape, dynamic = split_mixed(sizes)
    return rewriter.create(
        tensor.Empty, dynamic_sizes=dynamic, result=RankedTensorType(shape, element)
    ).result


def collapsed(rewriter: Rewriter, source: Value, groups: Groups) -> Value:
    type = shaped_type(source)
    merged = type.with_shape(collapsed_shape(type.shape, groups))
    return rewriter.create(
        tensor.CollapseShape, src=source, reassociation=groups, result=merged
    ).result


def as_stated(
    rewriter: Rewriter, sizes: Sequence[OpFoldResult], shape: Sequence[int]
) -> list[OpFoldResult]:
    """The sizes that give a type this very shape: values where it has `?`, else numbers."""
    pairs = zip(sizes, shape, strict=True)
    return [as_value(rewriter, size) if stated == DYNAMIC else stated for size, stated in pairs]


def as_operand(size: OpFoldResult) -> Value | None:
    return size if isinstance(size, Value) else None


def as_index(rewriter: Rewriter, size: Value) -> Value:
    """An integer of any type, as an index."""
    if size.type is INDEX:
        return size
    return rewriter.insert(arith.IndexCast([size], [INDEX])).results[0]
