"""Makes a transfer in bounds: where it would not be, it works on a buffer on the stack."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from transformd.interpreter.analysis.formulas import Formula, all_of, at_most
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import affine_apply, as_value, index_constant
from transformd.interpreter.build.shapes import dim, dim_value
from transformd.interpreter.build.vectors import poison
from transformd.interpreter.legality.extents import Believed, Bounded
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.vector_patterns.emit import branch, subview, transfer_like
from transformd.ir.core import (
    DYNAMIC,
    I1,
    INDEX,
    AffineMap,
    IntegerAttr,
    MemRefType,
    Operation,
    StridedLayoutAttr,
    Value,
    VectorType,
)
from transformd.ir.core.affine_expr import Dim
from transformd.ir.core.traits import AllocationScope
from transformd.ir.dialects import affine, arith, linalg, memref, scf, vector
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.dialects.vector import extents_of
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.rewrite import Point, Rewriter, RuleTable

_ALIGNMENT = 32


def _fits(rewriter: Rewriter, op: vector.Transfer) -> Value | None:
    """Whether the whole vector lies in the memref; None if it always does."""
    fits: Value | None = None
    for axis, (size, is_inside) in enumerate(zip(op.vector_type.shape, op.in_bounds, strict=True)):
        if is_inside:
            continue
        end, limit = (
            affine_apply(rewriter, Dim(0) + size, [op.indices[axis]]),
            dim(rewriter, op.base, axis),
        )
        if not (isinstance(end, int) and isinstance(limit, int) and end <= limit):
            test = rewriter.create(
                arith.CmpI,
                predicate="sle",
                lhs=as_value(rewriter, end),
                rhs=as_value(rewriter, limit),
            ).result
            fits = binary(rewriter, arith.AndI, fits, test) if fits else test
    return fits


def _common_type(base: MemRefType, buffer: MemRefType) -> MemRefType | None:
    """A type that both can be cast to."""
    if memref.Cast.converts(base, buffer) and all(
        n in (DYNAMIC, m) for n, m in zip(base.shape, buffer.shape, strict=True)
    ):
        return base
    own, plain = strided_layout(base), strided_layout(buffer)
    if own is None or plain is None:
        return None

    def shared(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...]:
        return tuple(n if n == m else DYNAMIC for n, m in zip(first, second, strict=True))

    layout = StridedLayoutAttr(shared(own.strides, plain.strides), *shared([own.offset], [0]))
    return MemRefType(shared(base.shape, buffer.shape), base.element, layout)


def _scope(op: Operation) -> Operation | None:
    """The nearest op with a stack of its own, beyond the sequential loops around `op`."""
    scope = None
    for each in op.ancestors():
        scope = each if AllocationScope in each.traits else scope
        if not isinstance(each, ForLoop) and scope:
            break
    return scope


def _overlap(rewriter: Rewriter, op: vector.Transfer, buffer: Value) -> tuple[Value, Value]:
    """The views of the memref and of the buffer that hold the lanes which are in bounds."""
    sizes = []
    for axis, size in enumerate(op.vector_type.shape):
        inputs = [
            dim_value(rewriter, op.base, axis),
            op.indices[axis],
            index_constant(rewriter, size),
        ]
        room = AffineMap(3, 0, (Dim(0) - Dim(1), Dim(2)))
        sizes.append(rewriter.create(affine.Min, map=room, inputs=inputs).result)
    return subview(rewriter, op.base, op.indices, sizes), subview(
        rewriter, buffer, [0] * len(sizes), sizes
    )


def _is_dense(type: VectorType) -> bool:
    """Whether it lies in memory as a memref of its shape does. LLVM rounds up the size of a row."""
    row, width = type.shape[-1], getattr(type.element, "width", 0)
    return width in (8, 16, 32, 64) and (type.rank == 1 or row.bit_count() == 1)


def _whole(rewriter: Rewriter, op: vector.Transfer, buffer: Value) -> dict[str, Any]:
    rank = op.vector_type.rank
    origin = [index_constant(rewriter, 0)] * rank
    return {"base": buffer, "indices": origin, "in_bounds": [True] * rank}


def _as_vector(rewriter: Rewriter, op: vector.Transfer, buffer: Value) -> Value:
    return rewriter.create(
        vector.TypeCast, source=buffer, result=MemRefType((), op.vector_type)
    ).result


def _fill_buffer(rewriter: Rewriter, op: vector.TransferRead, buffer: Value, by_copy: bool) -> None:
    if by_copy:
        rewriter.create(linalg.Fill, inputs=[op.padding], outputs=[buffer])
        source, target = _overlap(rewriter, op, buffer)
        rewriter.create(memref.Copy, source=source, target=target)
    elif not _is_dense(op.vector_type):
        value = rewriter.clone(op).result
        rewriter.create(vector.TransferWrite, value=value, **_whole(rewriter, op, buffer))
    else:
        rewriter.create(
            memref.Store, value=rewriter.clone(op).result, memref=_as_vector(rewriter, op, buffer)
        )


def _drain_buffer(
    rewriter: Rewriter, op: vector.Transfer, buffer: Value, by_copy: bool
) -> Sequence[Value]:
    if by_copy:
        target, source = _overlap(rewriter, op, buffer)
        rewriter.create(memref.Copy, source=source, target=target)
    elif not _is_dense(type := op.vector_type):
        padding, place = poison(rewriter, type.element), _whole(rewriter, op, buffer)
        read = rewriter.create(vector.TransferRead, padding=padding, result=type, **place)
        transfer_like(rewriter, op, value=read.result)
    else:
        transfer_like(
            rewriter,
            op,
            value=rewriter.create(memref.Load, memref=_as_vector(rewriter, op, buffer)).result,
        )
    return ()


def _may_split(op: vector.Transfer) -> bool:
    """The slow path of a split is in an `scf.if`, and is not split again."""
    is_simple = op.is_minor_identity and not (op.mask or op.is_masked or op.is_in_bounds)
    return is_simple and not isinstance(op.parent, scf.If)


def split(op: vector.Transfer, rewriter: Rewriter, *, by_copy: bool) -> bool:
    """transfer(m) -> transfer(m if it fits, else a padded copy of its part), in bounds"""
    base, moved, scope = op.base.type, op.vector_type, _scope(op)
    if not _may_split(op) or not isinstance(base, MemRefType) or scope is None:
        return False
    if base.rank != moved.rank or base.element is not moved.element or moved.is_scalable:
        return False
    type = MemRefType(moved.shape, moved.element)
    common = _common_type(base, type)
    if common is None or (fits := _fits(rewriter, op)) is None:
        return False
    if by_copy:
        claim = "no transfer starts past the end of its memref"
        require(rewriter, _reaching(Bounded, op, claim, [0] * moved.rank))
    with rewriter.at(Point.start(scope.regions[0].entry)):
        buffer = rewriter.create(memref.Alloca, memref=type, alignment=_ALIGNMENT).memref
    origin = [index_constant(rewriter, 0)] * moved.rank

    def place(memory: Value, indices: Sequence[Value]) -> Sequence[Value]:
        if memory is op.base and base.memory_space:
            generic = MemRefType(base.shape, base.element, base.layout)
            memory = rewriter.create(memref.MemorySpaceCast, source=memory, result=generic).result
        if memory.type is not common:
            memory = rewriter.create(memref.Cast, source=memory, result=common).result
        return [memory, *indices]

    def in_buffer() -> Sequence[Value]:
        if isinstance(op, vector.TransferRead):
            _fill_buffer(rewriter, op, buffer, by_copy)
        return place(buffer, origin)

    types = [common, *[INDEX] * moved.rank]
    memory, *indices = branch(rewriter, fits, types, partial(place, op.base, op.indices), in_buffer)
    inside = transfer_like(
        rewriter, op, base=memory, indices=indices, in_bounds=[True] * moved.rank
    )
    if isinstance(op, vector.TransferWrite):
        true = rewriter.create(arith.Constant, value=IntegerAttr(1, I1), result=I1).result
        branch(
            rewriter,
            binary(rewriter, arith.XOrI, fits, true),
            (),
            partial(_drain_buffer, rewriter, op, buffer, by_copy),
        )
    rewriter.replace(op, inside.results)
    return True


def _reaching(
    kind: type[Bounded], op: vector.Transfer, claim: str, reach: Sequence[int]
) -> Bounded:
    """That the last axes of the base have room for `reach` elements after the transfer's start."""

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        starts, sizes = reader.forms(op.indices), reader.sizes(op.base)
        rows = zip(starts[::-1], reach[::-1], sizes[::-1], strict=False)
        return all_of(at_most(start + length, size) for start, length, size in rows), starts

    return kind(op, claim, statement, f"one starts at [{', '.join(['{}'] * len(op.indices))}]")


def assume_in_bounds(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer -> transfer, in bounds on the author's word"""
    if not _may_split(op):
        return False
    extents = extents_of(op.vector_type)[: len(op.in_bounds)]
    claim = "each transfer stays in bounds"
    require(rewriter, _reaching(Believed, op, claim, [each.size for each in extents]))
    rewriter.update(op, in_bounds=[True] * len(op.in_bounds))
    return True


BY_STRATEGY = {
    name: RuleTable() for name in ("none", "vector-transfer", "linalg-copy", "force-in-bounds")
}
BY_STRATEGY["vector-transfer"].on(vector.Transfer)(partial(split, by_copy=False))
BY_STRATEGY["linalg-copy"].on(vector.Transfer)(partial(split, by_copy=True))
BY_STRATEGY["force-in-bounds"].on(vector.Transfer)(assume_in_bounds)
