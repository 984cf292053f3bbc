"""A `tensor.extract` in a body becomes one element repeated, a row, or a gather."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.shapes import collapsed
from transformd.interpreter.build.vectors import poison
from transformd.interpreter.legality.judge import holds
from transformd.interpreter.transforms.vectorize.space import Space, unfolded_dim
from transformd.interpreter.transforms.vectorize.transfers import (
    insert_masked,
    origin,
    reshaped,
    uniform,
)
from transformd.ir.core import DYNAMIC, I1, AffineMap, Block, MemRefType, Value, VectorType
from transformd.ir.core.affine_expr import Constant, Dim
from transformd.ir.dialects import arith, bufferization, linalg, tensor, vector
from transformd.ir.dialects.layouts import is_plain
from transformd.ir.dialects.reassociation import groups_of
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.interfaces.region_branch import incoming
from transformd.ir.rewrite import Rewriter


def widen_extract(space: Space, op: tensor.Extract, indices: Sequence[Value]) -> Value:
    """`indices` are those of `op`, already widened."""
    rewriter, type = space.rewriter, space.type(op.result.type)
    every, zeros = uniform(rewriter, space.type(I1), 1), uniform(rewriter, type)
    start = origin(rewriter, op.tensor)
    stride = _stride_along_row(space, op)
    if stride is None or not _may_read_when_idle(space, op, stride):
        base: Value = op.tensor
        if len(indices) > 1 and _is_slice(base):  # its buffer will have gaps between the rows
            base, start = collapsed(rewriter, base, groups_of([len(indices)])), start[:1]
        gather = vector.Gather.build(
            rewriter.location,
            base=base,
            offsets=start,
            indices=_linearized(space, op.tensor, indices),
            mask=every,
            pass_thru=zeros,
        )
        return insert_masked(rewriter, gather, space.mask(space.loops))[0]
    rank = len(indices)
    moving = min(rank, type.rank) if stride else 0
    axes = (*[Constant(0)] * (type.rank - moving), *map(Dim, range(rank - moving, rank)))
    read = vector.TransferRead.build(
        rewriter.location,
        base=op.tensor,
        indices=[_first_lane(rewriter, index) for index in indices],
        padding=poison(rewriter, type.element),
        permutation_map=AffineMap(rank, 0, axes),
        in_bounds=[True] * type.rank,
        result=type,
    )
    if stride:
        return insert_masked(rewriter, read, space.mask(space.loops[-moving:]))[0]
    one = rewriter.create(vector.ConstantMask, sizes=[1], result=vector_of([Extent(1)], I1))
    return insert_masked(rewriter, read, one.result)[0]


def _is_slice(value: Value) -> bool:
    """Whether it may be a slice, or be computed in the place of one."""
    pending = [value]
    for each in pending:
        op = each.op
        if isinstance(op, tensor.ExtractSlice):
            return True
        if isinstance(op, bufferization.ToTensor):
            type = op.buffer.type
            if not (isinstance(type, MemRefType) and is_plain(type)):
                return True
        if isinstance(op, DestinationStyle):
            sources: Sequence[Value] = [op.inits[each.index]]
        elif isinstance(op, tensor.Cast | tensor.ExpandShape | tensor.CollapseShape):
            sources = op.operands[:1]
        else:
            sources = incoming(each) or ()
        pending += [source for source in sources if source not in pending]
    return False


def _may_read_when_idle(space: Space, op: tensor.Extract, stride: int) -> bool:
    """No mask holds a read back along the loops that it does not run along, which may be empty."""
    unmasked = space.ranges[: -len(op.indices)] if stride else space.ranges
    if space.is_exact or DYNAMIC not in unmasked:
        return True
    from transformd.interpreter.legality.speculation import Speculatable

    assert op.block and op.block.region
    return holds(space.rewriter, Speculatable([op], op.block.region))


def _stride_along_row(space: Space, op: tensor.Extract) -> int | None:
    """0 if every lane reads one element, 1 if the lanes are a row that reads a row."""
    if not op.indices or not space.loops:
        return 0
    wide = [loop for loop in space.loops if space.extents[loop] != Extent(1)]
    if len(wide) != 1:
        return None
    assert op.block
    strides = _strides(space, op.block)
    *leading, last = (strides.get(index, 0) for index in op.indices)
    sizes = op.tensor.type.shape
    if any(stride != 0 and size != 1 for stride, size in zip(leading, sizes, strict=False)):
        return None
    return last if last == 0 or (last == 1 and wide[0] == space.loops[-1]) else None


def _strides(space: Space, body: Block) -> dict[Value, int | None]:
    """How much each value of the body grows with the last loop; None if it varies otherwise."""
    strides: dict[Value, int | None] = dict.fromkeys(body.arguments)
    for op in body:
        given = [strides.get(value, 0) for value in op.operands]
        found = None
        if isinstance(op, linalg.Index):
            found = 0 if space.ranges[op.dim] == 1 else 1 if op.dim == space.loops[-1] else None
        elif None not in given and (isinstance(op, arith.AddI) or not any(given)):
            found = sum(filter(None, given))
        strides.update(dict.fromkeys(op.results, found))
    return strides


def _first_lane(rewriter: Rewriter, index: Value) -> Value:
    if not isinstance(index.type, VectorType):
        return index
    extents = extents_of(index.type)
    if extents and all(extent == Extent(1) for extent in extents[:-1]):
        index, extents = reshaped(rewriter, index, extents[-1:]), extents[-1:]
    return rewriter.create(vector.Extract, source=index, position=[0] * len(extents)).result


def _linearized(space: Space, source: Value, indices: Sequence[Value]) -> Value:
    rewriter, offset = space.rewriter, space.spread(indices[0])
    for axis, index in enumerate(indices[1:], 1):
        size = space.spread(unfolded_dim(rewriter, source, axis))
        rows = rewriter.create(arith.MulI, lhs=offset, rhs=size).result
        offset = rewriter.create(arith.AddI, lhs=space.spread(index), rhs=rows).result
    return offset
