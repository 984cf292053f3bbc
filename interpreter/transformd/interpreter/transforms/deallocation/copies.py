"""Spells `bufferization.clone` and `memref.realloc` as an allocation and a copy."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import dim_value
from transformd.interpreter.transforms.deallocation.building import branch, counted_loop
from transformd.interpreter.transforms.deallocation.lowering import not_legalized
from transformd.ir.core import DYNAMIC, INDEX, MemRefType, UnrankedMemRefType, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, bufferization, memref
from transformd.ir.rewrite import Rewriter


def lower_clone(rewriter: Rewriter, op: bufferization.Clone) -> None:
    source, type = op.input, op.output.type
    rewriter.set_before(op)
    if isinstance(type, MemRefType):
        plain = MemRefType(type.shape, type.element, None, type.memory_space)
        if plain is not type and not memref.Cast.converts(plain, type):
            raise not_legalized(op)
        axes = [axis for axis, size in enumerate(type.shape) if size == DYNAMIC]
        sizes = [dim_value(rewriter, source, axis) for axis in axes]
        new = rewriter.create(memref.Alloc, dynamic_sizes=sizes, memref=plain).memref
        copy = cast_if_needed(rewriter, new, type)
    else:
        assert isinstance(type, UnrankedMemRefType)
        copy = _allocate_unranked(rewriter, source, type)
    rewriter.create(memref.Copy, source=source, target=copy)
    rewriter.replace(op, [copy])


def _allocate_unranked(rewriter: Rewriter, like: Value, type: UnrankedMemRefType) -> Value:
    zero, one = index_constant(rewriter, 0), index_constant(rewriter, 1)
    rank = rewriter.create(memref.Rank, memref=like, result=INDEX).result
    sizes = MemRefType((DYNAMIC,), INDEX)
    shape = rewriter.create(memref.Alloca, dynamic_sizes=[rank], memref=sizes).memref

    def measure(axis: Value, count: Value) -> Value:
        size = rewriter.create(memref.Dim, source=like, index=axis).result
        rewriter.create(memref.Store, value=size, memref=shape, indices=[axis])
        return rewriter.create(arith.MulI, lhs=count, rhs=size).results[0]

    counts = counted_loop(rewriter, (zero, rank, one), measure, one).results
    line = MemRefType((DYNAMIC,), type.element, None, type.memory_space)
    flat = rewriter.create(memref.Alloc, dynamic_sizes=counts, memref=line).memref
    return rewriter.create(memref.Reshape, source=flat, shape=shape, result=type).result


def expand_realloc(rewriter: Rewriter, op: memref.Realloc, *, frees: bool) -> None:
    """Only a buffer that grows is copied. `frees` ends the old one then."""
    source, type = op.source, op.result.type
    rewriter.set_before(op)
    old: OpFoldResult = source.type.shape[0]
    if old == DYNAMIC:
        old = rewriter.create(memref.Dim, source=source, index=index_constant(rewriter, 0)).result
    new: OpFoldResult = op.dynamic_result_size or type.shape[0]
    lhs, rhs = as_value(rewriter, old), as_value(rewriter, new)
    grows = rewriter.create(arith.CmpI, predicate="ult", lhs=lhs, rhs=rhs).result

    def moved() -> Value:
        sizes = [new] if isinstance(new, Value) else []
        larger = rewriter.create(
            memref.Alloc, dynamic_sizes=sizes, alignment=op.alignment, memref=type
        ).memref
        part = memref.SubView.view_type(type, [0], [old], [1])
        start = rewriter.create(
            memref.SubView, source=larger, offsets=[0], sizes=[old], strides=[1], result=part
        )
        rewriter.create(memref.Copy, source=source, target=start.result)
        if frees:
            rewriter.create(memref.Dealloc, memref=source)
        return larger

    def shortened() -> Value:
        return rewriter.create(
            memref.ReinterpretCast,
            source=source,
            offsets=[0],
            sizes=[new],
            strides=[1],
            result=type,
        ).result

    rewriter.replace(op, branch(rewriter, grows, moved, shortened, type=type).results)
