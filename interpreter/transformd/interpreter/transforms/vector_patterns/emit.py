"""One-line builders of the ops that vector lowerings are made of. None of them folds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, TypeGuard

from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.vectors import combiner_of, shape_of, vector_type
from transformd.ir.core import (
    I64,
    Attribute,
    Block,
    DenseElementsAttr,
    IRMapping,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
    element_of,
    with_element,
)
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.core.traits import Elementwise
from transformd.ir.define import Op, OpFoldResult, split_mixed
from transformd.ir.dialects import arith, memref, scf, vector
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Point, Rewriter

UNIT_AXIS = Extent(1)


def extract(rewriter: Rewriter, source: Value, *position: OpFoldResult) -> Value:
    # Unrolling makes one for each element, and `create` is several times slower.
    static, dynamic = split_mixed(position)
    part = vector.Extract.part(vector_type(source), len(position))
    attributes: dict[str, Attribute] = {"static_position": dense_array_of(I64, static)}
    return rewriter.insert(vector.Extract([source, *dynamic], [part], attributes)).results[0]


def insert(rewriter: Rewriter, value: Value, dest: Value, *position: OpFoldResult) -> Value:
    static, dynamic = split_mixed(position)
    attributes: dict[str, Attribute] = {"static_position": dense_array_of(I64, static)}
    return rewriter.insert(vector.Insert([value, dest, *dynamic], [dest.type], attributes)).result


def strided_slice(
    rewriter: Rewriter, source: Value, offsets: Sequence[int], sizes: Sequence[int]
) -> Value:
    return rewriter.create(
        vector.ExtractStridedSlice, source=source, offsets=offsets, sizes=sizes
    ).result


def insert_strided(rewriter: Rewriter, value: Value, dest: Value, offsets: Sequence[int]) -> Value:
    return rewriter.create(
        vector.InsertStridedSlice, value=value, dest=dest, offsets=offsets
    ).result


def broadcast(rewriter: Rewriter, source: Value, extents: Iterable[Extent]) -> Value:
    type = vector_of(extents, element_of(source.type))
    return rewriter.insert(vector.Broadcast([source], [type])).results[0]


def shape_cast(rewriter: Rewriter, source: Value, extents: Iterable[Extent]) -> Value:
    type = vector_of(extents, element_of(source.type))
    return rewriter.create(vector.ShapeCast, source=source, result=type).result


def transpose(rewriter: Rewriter, source: Value, order: Sequence[int]) -> Value:
    """`source` itself if `order` moves nothing."""
    if list(order) == sorted(order):
        return source
    return rewriter.create(vector.Transpose, source=source, permutation=order).result


def shuffle(rewriter: Rewriter, first: Value, second: Value, lanes: Iterable[int]) -> Value:
    return rewriter.create(vector.Shuffle, v1=first, v2=second, mask=tuple(lanes)).result


def dense(rewriter: Rewriter, type: VectorType, scalars: Sequence[int]) -> Value:
    """A constant of integers or float bits. One scalar makes a splat."""
    value = DenseElementsAttr.from_scalars(type, list(scalars))
    return rewriter.create(arith.Constant, value=value, result=type).result


def zeros(rewriter: Rewriter, type: VectorType) -> Value:
    return dense(rewriter, type, [0])


def convert(rewriter: Rewriter, kind: type[arith.Cast], value: Value, element: Type) -> Value:
    return rewriter.create(kind, input=value, result=with_element(value.type, element)).result


def combine(
    rewriter: Rewriter, kind: str, value: Value, acc: Value, mask: Value | None = None
) -> Value:
    """One step of a reduction. Lanes that `mask` turns off keep `acc`."""
    combiner = combiner_of(kind, acc.type)
    assert combiner
    total = create_folded(rewriter, combiner, lhs=value, rhs=acc)
    return select(rewriter, mask, total, acc) if mask else total


def row_type(type: VectorType) -> VectorType:
    return vector_of(extents_of(type)[1:], type.element)


def positions(rewriter: Rewriter, shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every position in `shape`, in row-major order, for a caller that builds an op for each."""
    rewriter.budget.reserve_ops(math.prod(shape), rewriter.location)
    return product(*map(range, shape))


def stacked(rewriter: Rewriter, start: Value, row: Callable[[int], Value]) -> Value:
    """`start`, with `row(n)` inserted at each `n` of its leading axis."""
    for (at,) in positions(rewriter, shape_of(start)[:1]):
        start = insert(rewriter, row(at), start, at)
    return start


def replace_by_rows(rewriter: Rewriter, op: Operation, row: Callable[[int], Value]) -> None:
    """Replaces `op` by a stack of rows. Users that all take one row each get theirs directly.

    Folding would get there too, but each extract would first search the whole chain of inserts.
    """
    type, users = vector_type(op.results[0]), op.results[0].users
    takers = [user for user in users if _takes_a_row(user)]
    if len(takers) < len(users):
        rewriter.replace(op, [stacked(rewriter, zeros(rewriter, type), row)])
        return
    rows = [row(at) for (at,) in positions(rewriter, type.shape[:1])]
    for taker in takers:
        rewriter.replace(taker, [rows[taker.static_position[0]]])
    rewriter.erase(op)


def _takes_a_row(op: Operation) -> TypeGuard[vector.Extract]:
    if not isinstance(op, vector.Extract) or len(op.static_position) != 1:
        return False
    return op.static_position[0] >= 0 and op.is_exact


def unrollable_rows(type: VectorType) -> bool:
    """Whether it is a known number of vectors."""
    return type.rank > 1 and not type.scalable[0]


def unmask(rewriter: Rewriter, op: Operation) -> tuple[Operation, Value | None]:
    """The op to replace, which is the `vector.mask` around `op` if there is one, and its mask.

    New ops go in front of that op.
    """
    if isinstance(op.parent, vector.Mask):
        rewriter.set_before(op.parent)
        return op.parent, op.parent.mask
    return op, None


def masked(rewriter: Rewriter, lanes: Value | None, op_kind: type[Op], /, **fields: Any) -> Value:
    """The result of a new op, inside a `vector.mask` if `lanes` gives a mask."""
    op = op_kind.build(rewriter.location, **fields)
    return rewriter.insert(vector.Mask.around(op, lanes) if lanes else op).results[0]


def has_unit_stride(type: Type) -> bool:
    """Whether it is a memref whose last axis, if it has one, is contiguous."""
    layout = strided_layout(type) if isinstance(type, MemRefType) else None
    return layout is not None and layout.strides[-1:] in ((), (1,))


def transfer_like(rewriter: Rewriter, op: vector.Transfer, **changes: Any) -> vector.Transfer:
    """A new transfer with the fields of `op`, but for `changes`."""
    own = ("padding", "result") if isinstance(op, vector.TransferRead) else ("value",)
    names = ("base", "indices", "mask", "permutation_map", "in_bounds", *own)
    fields = {name: op.vector_type if name == "result" else getattr(op, name) for name in names}
    return rewriter.create(type(op), **fields | changes)


Arm = Callable[[], Sequence[Value]]


def branch(
    rewriter: Rewriter,
    condition: Value,
    types: Sequence[Type],
    then: Arm,
    otherwise: Arm | None = None,
) -> list[Value]:
    """The results of an `scf.if`. Each arm builds its ops, and returns what it yields."""
    op = rewriter.create(scf.If, condition=condition, outputs=types)
    for region, arm in zip(op.regions, (then, otherwise), strict=True):
        if arm:
            with rewriter.at(Point.end(rewriter.add_block(region, Block()))):
                rewriter.create(scf.Yield, values=arm())
    return op.results


def subview(
    rewriter: Rewriter,
    source: Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    type: MemRefType | None = None,
) -> Value:
    """With unit strides. Give `type` to drop axes."""
    assert isinstance(source.type, MemRefType)
    strides = [1] * len(sizes)
    type = type or memref.SubView.view_type(source.type, offsets, sizes, strides)
    return rewriter.create(
        memref.SubView, source=source, offsets=offsets, sizes=sizes, strides=strides, result=type
    ).result


def is_lanewise(op: Operation) -> bool:
    """Whether it is an elementwise op with one result, which is a vector."""
    has_one_vector = len(op.results) == 1 and isinstance(op.results[0].type, VectorType)
    return has_one_vector and Elementwise in op.traits and not op.regions


def lanewise_like(
    rewriter: Rewriter, op: Operation, extents: Sequence[Extent], reshape: Callable[[Value], Value]
) -> Value:
    """A copy of an elementwise op, on vectors that `reshape` brings to `extents`."""
    operands = [reshape(v) if isinstance(v.type, VectorType) else v for v in op.operands]
    type = vector_of(extents, element_of(op.results[0].type))
    return rewriter.insert(IRMapping().clone(op, operands, [type])).results[0]
