"""Makes explicit the tensor or buffer that an op writes into."""

from __future__ import annotations

import itertools
from typing import Any

from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import insert_slice, result_sizes, sizes_of
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import (
    DYNAMIC,
    AffineMap,
    Attribute,
    Block,
    Operation,
    RankedTensorType,
    Region,
    ShapedType,
    Value,
)
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import bufferization, linalg, tensor
from transformd.ir.rewrite import Point, Rewriter

Constructor = tensor.FromElements | tensor.Generate | tensor.Pad


def to_destination_style(rewriter: Rewriter, op: Constructor) -> Operation | None:
    """Replaces `op` by ops that write into a new tensor, and gives the last of them."""
    if isinstance(op, tensor.FromElements):
        result = _insert_each(rewriter, op)
    elif isinstance(op, tensor.Generate):
        empty = rewriter.create(tensor.Empty, dynamic_sizes=op.dynamic_sizes, result=op.result.type)
        result = _compute_each(rewriter, op.body.entry, empty.result).results[0]
    else:
        result = _fill_and_insert(rewriter, op)
    rewriter.replace(op, [result])
    return result.op


def _insert_each(rewriter: Rewriter, op: tensor.FromElements) -> Value:
    shape = op.result.type.shape
    result: Value = rewriter.create(tensor.Empty, result=op.result.type).result
    if not op.elements:
        return result
    indices = [index_constant(rewriter, n) for n in range(max(shape, default=0))]
    places = itertools.product(*(indices[:size] for size in shape))
    for element, place in zip(op.elements, places, strict=True):
        result = rewriter.create(tensor.Insert, scalar=element, dest=result, indices=place).result
    return result


def _compute_each(rewriter: Rewriter, body: Block, init: Value[ShapedType]) -> Operation:
    """Moves `body`, which takes indices and yields an element, into a generic."""
    rank, end = init.type.rank, body.terminator
    block = Block([init.type.element], rewriter.location)
    maps, iterators = [AffineMap.identity(rank)], [linalg.PARALLEL] * rank
    generic = rewriter.insert(linalg.Generic.of([], [init], maps, iterators, Region([block])))
    with rewriter.at(Point.end(block)):
        indices = [rewriter.create(linalg.Index, dim=loop).result for loop in range(rank)]
        rewriter.inline_block(body, Point.end(block), indices)
        rewriter.replace_with(end, linalg.Yield, values=end.operands)
    return generic


def _fill_and_insert(rewriter: Rewriter, op: tensor.Pad) -> Value:
    type = op.result.type
    pairs = zip(result_sizes(rewriter, op.result) or (), type.shape, strict=True)
    dynamic = [as_value(rewriter, size) for size, stated in pairs if stated == DYNAMIC]
    if op.nofold and all_equal([*op.low, *op.high], 0):
        fresh = rewriter.create(
            bufferization.AllocTensor, dynamic_sizes=dynamic, result=type
        ).result
        return copy_into(rewriter, op.source, fresh).results[0]
    empty = rewriter.create(tensor.Empty, dynamic_sizes=dynamic, result=type).result
    filled = fill_with_padding(rewriter, op, empty).results[0]
    return insert_slice(rewriter, op.source, filled, op.low, sizes_of(rewriter, op.source))


def fill_with_padding(rewriter: Rewriter, op: tensor.Pad, dest: Value[Any]) -> Operation:
    """Writes the padding to every element of a tensor or a buffer. It may take the op's body."""
    filler = op.padding_value
    if filler is None:
        return _compute_each(rewriter, op.body.entry, dest)
    if filler.op and ConstantLike in filler.op.traits:
        filler = rewriter.clone(filler.op).results[0]
    return rewriter.create(linalg.Fill, inputs=[filler], outputs=[dest])


def copy_into(rewriter: Rewriter, source: Value, dest: Value) -> linalg.Copy:
    return rewriter.create(linalg.Copy, inputs=[source], outputs=[dest])


def copy_before_inserting(
    rewriter: Rewriter, op: tensor.InsertSlice | tensor.ParallelInsertSlice
) -> linalg.Copy:
    """insert(x into d[box]) -> insert(copy(x into d[box]) into d[box])"""
    if copy := op.source.defined_by(linalg.Copy):
        return copy
    holder = op.parent if isinstance(op, tensor.ParallelInsertSlice) else None
    with rewriter.at(Point.before(holder or op), op.location):
        box = {"offsets": op.offsets, "sizes": op.sizes, "strides": op.strides}
        place = rewriter.create(tensor.ExtractSlice, source=op.dest, result=op.source.type, **box)
        copy = copy_into(rewriter, op.source, place.result)
    rewriter.set_operand(op, 0, copy.results[0])
    return copy


def promote_tensor(rewriter: Rewriter, value: Value, memory_space: Attribute | None) -> Value:
    """Gives the uses of a ranked tensor to a new allocation, with its elements if they matter."""
    assert isinstance(value.type, RankedTensorType)
    require_readable(rewriter, value)
    users = dict.fromkeys(value.users)
    with rewriter.at(Point.after_value(value), value.location):
        sizes = [
            rewriter.create(tensor.Dim, source=value, index=index_constant(rewriter, axis)).result
            for axis, size in enumerate(value.type.shape)
            if size == DYNAMIC
        ]
        promoted: Value = rewriter.create(
            bufferization.AllocTensor,
            dynamic_sizes=sizes,
            memory_space=memory_space,
            result=value.type,
        ).result
        if any(_needs_elements(user, value) for user in users):
            promoted = materialize(rewriter, value, promoted)
    rewriter.replace_uses(value, promoted, users.__contains__)
    return promoted


def materialize(rewriter: Rewriter, source: Value, dest: Value) -> Value:
    kind = bufferization.MaterializeInDestination
    return rewriter.create(kind, source=source, dest=dest, result=dest.type).results[0]


def _needs_elements(user: Operation, value: Value) -> bool:
    return not isinstance(user, linalg.Structured) or any(
        elements_matter(user, n) for n, operand in enumerate(user.operands) if operand is value
    )


def elements_matter(op: linalg.Structured, number: int) -> bool:
    """Whether an operand is read. An init that is only partly overwritten passes the rest on."""
    is_partial = number >= op.num_inputs and not op.maps[number].is_permutation
    return is_partial or op.payload_uses(number)
