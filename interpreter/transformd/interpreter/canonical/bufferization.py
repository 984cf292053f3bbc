"""Folds and patterns of the bufferization dialect."""

from __future__ import annotations

from transformd.interpreter.analysis.buffer_flow import Fate, frees
from transformd.interpreter.build.casts import (
    absorb_tensor_casts,
    cast,
    is_certain_cast,
    replace_by_cast,
    skip_memref_casts,
)
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.slices import inline_constants
from transformd.ir.core import (
    DYNAMIC,
    FALSE,
    I1,
    MemRefType,
    Operation,
    RankedTensorType,
    Symbols,
    Value,
)
from transformd.ir.core.traits import ANY_EFFECTS, FREES
from transformd.ir.define import merge_mixed, split_mixed
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, bufferization, memref, tensor
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.dialects.reassociation import Regrouping
from transformd.ir.dialects.shaped import ContainerCast
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.rewrite import Rewriter

_VIEWS = (
    ContainerCast,
    Regrouping,
    memref.AssumeAlignment,
    memref.ExtractStridedMetadata,
    memref.ReinterpretCast,
    memref.Reshape,
    memref.SubView,
    memref.View,
)

folds.on(bufferization.Clone)(skip_memref_casts)
patterns.on(bufferization.MaterializeInDestination, behind=tensor.Cast)(absorb_tensor_casts)


@patterns.on(bufferization.AllocTensor)
def allocation_of_constant_size(op: bufferization.AllocTensor, rewriter: Rewriter) -> bool:
    """alloc_tensor(constant) -> cast(alloc_tensor())"""
    type = op.result.type
    shape, dynamic = split_mixed(inline_constants(merge_mixed(type.shape, op.dynamic_sizes)))
    if shape == type.shape:
        return False
    new = rewriter.create(
        bufferization.AllocTensor,
        dynamic_sizes=dynamic,
        size_hint=op.size_hint,
        memory_space=op.memory_space,
        result=type.with_shape(shape),
    )
    replace_by_cast(rewriter, op, new.result)
    return True


@folds.on(bufferization.ToTensor)
def tensor_of_its_buffer(op: bufferization.ToTensor, rewriter: Rewriter) -> Value | None:
    """to_tensor(to_buffer(t)) -> t, with no op in between to write the buffer"""
    maker = op.buffer.defined_by(bufferization.ToBuffer)
    return maker.tensor if maker and maker.next is op else None


def _stands_for(op: bufferization.ToBuffer) -> bufferization.ToTensor | None:
    """The op behind its tensor, unless bufferization would copy that one's buffer to spare it."""
    maker = op.tensor.defined_by(bufferization.ToTensor)
    is_spared = maker and maker.restrict and not maker.writable and op.may_be_written
    return None if is_spared else maker


@folds.on(bufferization.ToBuffer)
def buffer_of_its_tensor(op: bufferization.ToBuffer, rewriter: Rewriter) -> Value | None:
    """to_buffer(to_tensor(m)) -> m"""
    maker = _stands_for(op)
    return maker.buffer if maker and maker.buffer.type is op.buffer.type else None


@patterns.on(bufferization.ToBuffer)
def buffer_of_cast(op: bufferization.ToBuffer, rewriter: Rewriter) -> bool:
    """to_buffer(cast(t)) -> cast(to_buffer(t))"""
    maker, wanted = op.tensor.defined_by(tensor.Cast), op.buffer.type
    if (
        maker is None
        or not isinstance(maker.source.type, RankedTensorType)
        or not isinstance(wanted, MemRefType)
    ):
        return False
    type = wanted.with_shape(maker.source.type.shape)
    new = rewriter.create(
        bufferization.ToBuffer, tensor=maker.source, read_only=op.read_only, buffer=type
    )
    rewriter.replace(op, [cast(rewriter, new.buffer, wanted)])
    return True


@patterns.on(bufferization.ToBuffer)
def buffer_under_another_type(op: bufferization.ToBuffer, rewriter: Rewriter) -> bool:
    """to_buffer(to_tensor(m)) -> cast(m), or a copy of m where that cast could fail"""
    maker, wanted = _stands_for(op), op.buffer.type
    if maker is None:
        return False
    source, type = maker.buffer, maker.buffer.type
    if not isinstance(type, MemRefType) or not isinstance(wanted, MemRefType):
        return False
    if is_certain_cast(type, wanted):
        replace_by_cast(rewriter, op, source)
    elif _is_allocatable(wanted):
        sizes = [
            rewriter.create(memref.Dim, source=source, index=index_constant(rewriter, axis)).result
            for axis, size in enumerate(wanted.shape)
            if size == DYNAMIC
        ]
        copy = rewriter.create(memref.Alloc, dynamic_sizes=sizes, memref=wanted).memref
        rewriter.create(memref.Copy, source=source, target=copy)
        rewriter.replace(op, [copy])
    else:
        return False
    return True


def _is_allocatable(type: MemRefType) -> bool:
    return memref.Alloc.symbol_count(type) == 0


@patterns.on(bufferization.Clone)
def clone_of_dying_buffer(op: bufferization.Clone, rewriter: Rewriter) -> bool:
    """clone(m) -> m, less one deallocation, if one of the two is freed before it is used again"""
    if not op.is_used:
        rewriter.erase(op)
        return True
    source = op.input
    root: Value = source
    if source.type is not op.output.type and not memref.Cast.converts(source.type, op.output.type):
        return False
    while isinstance(root.op, _VIEWS):
        root = root.op.operands[0]
    ends = [[*filter(_surely_frees, buffer.uses)] for buffer in (op.output, root)]
    if any(len(each) > 1 or not all(map(_only_frees, each)) for each in ends):
        return False
    local = [free for each in ends for free in each if free.block is op.block]
    if len(local) != 1 or not op.is_before(local[0]):
        return False
    between = op.next
    while between and not _surely_frees(between):
        between = between.next
    if between is not local[0] or _is_freed_sooner(op, root, local[0]):
        return False
    replace_by_cast(rewriter, op, source)
    rewriter.erase(local[0])
    return True


def _may_free(op: Operation) -> bool:
    return any(frees(op, buffer) for buffer in op.operands if is_buffer(buffer))


def _surely_frees(op: Operation) -> bool:
    """Not an op that decides at run time, and so declares no effects of its own."""
    return _may_free(op) and op.effects() != ANY_EFFECTS


def _only_frees(op: Operation) -> bool:
    return op.effects() == FREES and len(op.operands) == 1 and not op.results


def _is_freed_sooner(op: bufferization.Clone, root: Value, free: Operation) -> bool:
    """Whether a region, a callee or another kind of op may free either buffer before `free`."""
    assert op.block
    symbols, function = Symbols(), op.enclosing(FunctionLike)
    for other in (each for buffer in (root, op.output) for each in Fate(buffer, symbols).freed_by):
        if function and not function.contains(other):
            return True
        holder = op.block.ancestor_of(other)
        if holder and holder is not free and op.is_before(holder) and holder.is_before(free):
            return True
    # A source that no allocation makes here has other names, which a region may free.
    between = None if isinstance(root.op, memref.AllocLike | bufferization.Clone) else op.next
    while between and between is not free:
        if any(map(_may_free, between.walk())):
            return True
        between = between.next
    return False


@patterns.on(bufferization.Dealloc)
def buffer_listed_twice(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(m if a, m if b) -> dealloc(m if a or b)"""
    merged: dict[Value, Value] = {}
    for buffer, condition in op.entries:
        earlier = merged.setdefault(buffer, condition)
        if earlier is not condition:
            merged[buffer] = rewriter.create(arith.OrI, lhs=earlier, rhs=condition).results[0]
    return _set_entries(rewriter, op, list(merged.items()))


@patterns.on(bufferization.Dealloc)
def buffer_retained_twice(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """retain(m, m) -> retain(m)"""
    distinct = list(dict.fromkeys(op.retained))
    if len(distinct) == len(op.retained):
        return False
    new = rewriter.create(
        bufferization.Dealloc,
        memrefs=op.memrefs,
        conditions=op.conditions,
        retained=distinct,
        updated_conditions=[I1] * len(distinct),
    )
    owned = dict(zip(distinct, new.results, strict=True))
    rewriter.replace(op, [owned[buffer] for buffer in op.retained])
    return True


@patterns.on(bufferization.Dealloc)
def dealloc_of_nothing(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc() -> false for each retained buffer"""
    if op.memrefs:
        return False
    rewriter.replace(
        op, rewriter.create(arith.Constant, value=FALSE, result=I1).results * len(op.results)
    )
    return True


@patterns.on(bufferization.Dealloc)
def never_freed(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(m if false, rest) -> dealloc(rest)"""
    return _set_entries(
        rewriter, op, [(m, when) for m, when in op.entries if constant_int(when) != 0]
    )


@patterns.on(bufferization.Dealloc)
def base_of_allocation(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(base of alloc) -> dealloc(alloc)"""

    def whole(buffer: Value) -> Value:
        parts = buffer.defined_by(memref.ExtractStridedMetadata)
        return parts.source if parts and isinstance(parts.source.op, memref.Alloc) else buffer

    return _set_entries(rewriter, op, [(whole(buffer), when) for buffer, when in op.entries])


@patterns.on(bufferization.Dealloc)
def allocated_only_to_be_freed(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(alloc, rest) -> dealloc(rest), if nothing else uses the allocation"""
    unused = {m: m.op for m in op.memrefs if isinstance(m.op, memref.AllocLike) and m.has_one_use}
    _set_entries(
        rewriter, op, [(buffer, when) for buffer, when in op.entries if buffer not in unused]
    )
    for alloc in unused.values():
        rewriter.erase(alloc)
    return bool(unused)


def _set_entries(
    rewriter: Rewriter, op: bufferization.Dealloc, entries: list[tuple[Value, Value]]
) -> bool:
    if entries == op.entries:
        return False
    rewriter.update(
        op, memrefs=[buffer for buffer, _ in entries], conditions=[when for _, when in entries]
    )
    return True
