"""Rules for strided slices of vectors."""

from __future__ import annotations

from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.vectors import (
    MOST_ELEMENTS,
    constant_part,
    constant_with,
    replace_by_broadcast,
    replace_by_shape_cast,
    shape_of,
    splatted,
)
from transformd.interpreter.canonical.vector.masks import clipped_sizes
from transformd.ir.dialects import arith, vector
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded


def _offsets(op: vector.ExtractStridedSlice) -> tuple[int, ...]:
    """One for each dimension."""
    return op.offsets + (0,) * (op.source.type.rank - len(op.offsets))


@folds.on(vector.ExtractStridedSlice)
def known_slice(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> Folded | None:
    """slice(x) -> x where that is all of it, and slice(constant) -> constant"""
    if op.source.type is op.result.type:
        return op.source
    return constant_part(op.source, op.offsets, op.result.type)


@folds.on(vector.ExtractStridedSlice)
def slice_of_inserted(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(insert(x, v)) -> slice(x), where the box lies within x; other inserts are passed"""
    sizes, source = op.result.type.shape, op.source
    while (insert := source.defined_by(vector.InsertStridedSlice)) and (
        insert.value.type.rank == len(sizes)
    ):
        starts = [own - other for own, other in zip(_offsets(op), insert.offsets, strict=True)]
        spans = list(zip(starts, sizes, insert.value.type.shape, strict=True))
        if all(0 <= start <= room - size for start, size, room in spans):
            rewriter.update(op, source=insert.value, offsets=starts[: len(op.offsets)])
            return True
        if all(-size < start < room for start, size, room in spans):
            break
        source = insert.dest
    return False


@patterns.on(vector.ExtractStridedSlice)
def slice_of_mask(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(mask(n), offset) -> mask(n - offset)"""
    mask, type = op.source.op, op.result.type
    if isinstance(mask, vector.ConstantMask):
        left = [size - offset for size, offset in zip(mask.sizes, _offsets(op), strict=True)]
        rewriter.replace_with(op, vector.ConstantMask, sizes=clipped_sizes(left, type), result=type)
    elif isinstance(mask, vector.CreateMask):
        sizes = list(mask.operands)
        for axis, offset in enumerate(op.offsets):
            skipped = index_constant(rewriter, offset)
            sizes[axis] = rewriter.create(arith.SubI, lhs=sizes[axis], rhs=skipped).result
        rewriter.replace_with(op, vector.CreateMask, sizes=sizes, result=type)
    else:
        return False
    return True


@patterns.on(vector.ExtractStridedSlice)
def slice_of_broadcast(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(broadcast(x)) -> broadcast(slice(x))"""
    maker = op.source.defined_by(vector.Broadcast)
    if maker is None:
        return False
    source, own = maker.source, shape_of(maker.source)
    box = zip(own, _offsets(op)[maker.added :], op.result.type.shape[maker.added :], strict=True)
    cuts = [(0, 1) if whole == 1 else (offset, size) for whole, offset, size in box]
    if tuple(size for _, size in cuts) != own:
        offsets, sizes = zip(*cuts[: len(op.offsets) - maker.added], strict=True)
        part = rewriter.create(
            vector.ExtractStridedSlice, source=source, offsets=offsets, sizes=sizes
        )
        source = part.result
    return replace_by_broadcast(rewriter, op, source)


@patterns.on(vector.ExtractStridedSlice)
def slice_as_extract(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(x) -> shape_cast(x[p]), where the box is one whole row"""
    whole, sizes = op.source.type, op.sizes
    cut = max((axis + 1 for axis, size in enumerate(sizes) if size != whole.shape[axis]), default=0)
    if whole.is_scalable or cut in (0, whole.rank) or any(size != 1 for size in sizes[:cut]):
        return False
    while cut < len(sizes) - 1 and sizes[cut] == 1:
        cut += 1
    row = rewriter.create(vector.Extract, source=op.source, position=op.offsets[:cut])
    return replace_by_shape_cast(rewriter, op, row.result)


@patterns.on(vector.InsertStridedSlice)
def insert_of_what_is_there(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert(slice(v, p), v, p) -> v, and insert(broadcast(s), broadcast(s)) -> broadcast(s)"""
    part, scalar = op.value.defined_by(vector.ExtractStridedSlice), splatted(op.value)
    is_own_slice = part and part.source is op.dest and part.offsets == op.offsets
    if not is_own_slice and not (scalar and scalar is splatted(op.dest)):
        return False
    rewriter.replace(op, [op.dest])
    return True


@patterns.on(vector.InsertStridedSlice)
def inserted_constants(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert(constant, constant) -> constant"""
    if op.dest.type.count > MOST_ELEMENTS and not op.dest.has_one_use:
        return False
    value = constant_with(op.dest, op.offsets, op.value)
    if value:
        rewriter.replace_with(op, arith.Constant, value=value, result=op.result.type)
    return value is not None
