"""Copies the subviews that a structured op works on into small buffers of their own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from transformd.interpreter.analysis.bounds import constant_lower_bound, constant_upper_bound
from transformd.interpreter.analysis.formulas import Formula
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import dim_value, slice_of
from transformd.interpreter.legality.added_iterations import AddsNothing
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.idle_stores import parallel_loops_around
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.promoted_buffers import CopiesBackSafely
from transformd.interpreter.models.bounds.linalg import agreement
from transformd.interpreter.transforms.buffers.retyping import is_well_typed
from transformd.interpreter.transforms.destinations import copy_into, elements_matter
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.gpu.common_copies import CopiedInCommon
from transformd.interpreter.transforms.padding.fillers import constant, zero_of
from transformd.interpreter.transforms.reordering import require_independent
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import (
    DYNAMIC,
    I8,
    Attribute,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
)
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, complex, func, gpu, linalg, memref
from transformd.ir.rewrite import Point, Rewriter

_HEAP_ALIGNMENT = 16
"""What `malloc` gives."""
_WORD = 8


@dataclass(frozen=True)
class PromoteOptions:
    """`operands` are the numbers of those to promote, and `full` of those to use at full size."""

    operands: Sequence[int]
    full: Sequence[int] = ()
    uses_exact_sizes: bool = False
    uses_stack: bool = False
    alignment: int | None = None
    memory_space: Attribute | None = None
    gpu_memory: str | None = None
    """`workgroup` or `private`. Such a buffer lasts for its function, or its parallel iteration."""


class _Buffer(NamedTuple):
    """`full` has the largest size that the subview may have, and `part` its actual size."""

    allocation: Value
    full: Value
    part: Value


def promote(rewriter: Rewriter, op: linalg.Structured, options: PromoteOptions) -> None:
    """Changes `op` in place."""
    if not op.has_buffer_semantics:
        raise CannotApply("the op must be on memrefs: `structured.promote_tensor` takes tensors")
    views = {
        number: view
        for number, value in enumerate(op.operands)
        if number in options.operands and (view := value.defined_by(memref.SubView))
    }
    if not views:
        raise CannotApply(
            "none of the operands to promote is a 'memref.subview': tile the op first"
        )
    for number, view in views.items():
        _check(number, view, options)
    for view in views.values():
        require_readable(rewriter, view.result)
    require_independent(rewriter, op, "through copies")
    _require_harmless_growth(rewriter, op, views, options)
    _require_harmless_copies(rewriter, op, views, options)
    buffers = {
        number: _allocate(rewriter, op, view, options, number in options.full)
        for number, view in views.items()
    }
    for number, buffer in buffers.items():
        if not isinstance(op, linalg.Generic) or elements_matter(op, number):
            _copy(rewriter, views[number].result, buffer.part, options)
        rewriter.set_operand(op, number, buffer.full if number in options.full else buffer.part)
    if not is_well_typed(op):
        _spell_extents_alike(rewriter, op)
    with rewriter.at(Point.after(op)):
        for number, buffer in buffers.items():
            if number >= op.num_inputs:
                _copy(rewriter, buffer.part, views[number].result, options)
        for buffer in () if options.uses_stack or options.gpu_memory else buffers.values():
            rewriter.create(memref.Dealloc, memref=buffer.allocation)


def _spell_extents_alike(rewriter: Rewriter, op: linalg.Structured) -> None:
    """Some ops, as `linalg.reduce`, allow no `?` for a loop whose size another operand states."""
    axes = [
        [*zip(map.positions, linalg.shape_of(value.type), strict=True)]
        for value, map in zip(op.operands, op.maps, strict=True)
    ]
    stated = {loop: n for each in axes for loop, n in each if loop is not None and n != DYNAMIC}
    for number, value in enumerate(op.operands):
        if isinstance(value.type, MemRefType):
            shape = [stated[at] if n == DYNAMIC and at in stated else n for at, n in axes[number]]
            type = value.type.with_shape(tuple(shape))
            rewriter.set_operand(op, number, cast_if_needed(rewriter, value, type))


def _check(number: int, view: memref.SubView, options: PromoteOptions) -> None:
    element = view.result.type.element
    if number in options.full and zero_of(element) is None:
        raise CannotApply(f"a full tile is padded with zero, and '{element}' has none")
    if not options.gpu_memory:
        bytes_of(element)
        return
    if not view.enclosing(func.Func):
        raise CannotApply("GPU memory is allocated in a 'func.func', and there is none around")
    bound = constant_int if options.uses_exact_sizes else constant_upper_bound
    if any(bound(size) is None for size in view.part_sizes):
        raise CannotApply(f"GPU memory needs a constant size, and operand #{number} has none")


def _require_harmless_growth(
    rewriter: Rewriter,
    op: linalg.Structured,
    views: dict[int, memref.SubView],
    options: PromoteOptions,
) -> None:
    """A full buffer that may be larger than its subview pads the op with zeros."""
    larger = {
        (number, axis): most
        for number, view in views.items()
        if number in options.full and not options.uses_exact_sizes
        for axis, size in enumerate(view.part_sizes)
        if (most := constant_upper_bound(size)) is not None and most != constant_lower_bound(size)
    }
    if not larger:
        return

    def sizes_agree(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        sizes = [reader.sizes(v) if isinstance(v.type, MemRefType) else [] for v in op.operands]
        for (number, axis), most in larger.items():
            sizes[number][axis] = Form(most)
        return agreement(reader, op, sizes), ()

    claim = "the operands still agree on the length of each loop, as full tiles"
    agreeing = Bounded(op, claim, sizes_agree, "the full tiles have other sizes than the rest")
    agreeing.way_out = "promote every operand to a full tile, or none"
    require(rewriter, agreeing)
    growing = sorted(
        {loop for n, axis in larger if (loop := op.maps[n].positions[axis]) is not None}
    )
    zeros = [
        zero_of(linalg.scalar_of(value.type))
        if number in views and number in options.full
        else None
        for number, value in enumerate(op.operands)
    ]
    require(rewriter, AddsNothing(op, growing, zeros))


def _require_harmless_copies(
    rewriter: Rewriter,
    op: linalg.Structured,
    views: dict[int, memref.SubView],
    options: PromoteOptions,
) -> None:
    if inits := [number for number in views if number >= op.num_inputs]:
        require(rewriter, CopiesBackSafely(op, inits))
    memory = options.gpu_memory or gpu.address_space_of(
        MemRefType((), I8, None, options.memory_space)
    )
    if memory == "workgroup":
        is_synced = bool(options.gpu_memory) and not any(n in options.full for n in views)
        copied = [view.result for view in views.values()]
        require(rewriter, CopiedInCommon(op, copied, is_synced=is_synced))


def _allocate(
    rewriter: Rewriter,
    op: linalg.Structured,
    view: memref.SubView,
    options: PromoteOptions,
    is_full: bool,
) -> _Buffer:
    ranges = [
        [as_value(rewriter, each) for each in axis]
        for axis in zip(view.offsets, view.sizes, view.strides, strict=True)
    ]
    kept = [size for axis, (_, size, _) in enumerate(ranges) if axis not in view.dropped_dims]
    largest, actual = [], []
    for axis, size in enumerate(kept):
        bound = None if options.uses_exact_sizes else constant_upper_bound(size)
        largest.append(size if bound is None else index_constant(rewriter, max(bound, 0)))
        actual.append(dim_value(rewriter, view.result, axis))
    element = view.result.type.element
    if options.gpu_memory:
        allocation = full = _on_gpu(rewriter, op, element, largest, options.gpu_memory)
    else:
        start = index_constant(rewriter, 0)
        allocation = _bytes_for(rewriter, largest, element, options)
        type = MemRefType((DYNAMIC,) * len(kept), element, None, options.memory_space)
        full = rewriter.create(
            memref.View, source=allocation, byte_shift=start, sizes=largest, result=type
        ).result
    part = slice_of(rewriter, full, [0] * len(kept), actual) if kept else full
    if is_full:
        rewriter.create(linalg.Fill, inputs=[_zero(rewriter, element)], outputs=[full])
    return _Buffer(allocation, full, part)


def _bytes_for(
    rewriter: Rewriter, sizes: Sequence[Value], element: Type, options: PromoteOptions
) -> Value:
    count = index_constant(rewriter, 1)
    for size in sizes:
        count = create_folded(rewriter, arith.MulI, lhs=count, rhs=size)
    known, width = constant_int(count), bytes_of(element)
    dynamic = []
    if known is None:
        dynamic = [
            create_folded(rewriter, arith.MulI, lhs=index_constant(rewriter, width), rhs=count)
        ]
    type = MemRefType(
        (DYNAMIC if known is None else known * width,), I8, None, options.memory_space
    )
    kind = memref.Alloca if options.uses_stack else memref.Alloc
    alignment = _alignment(element, options)
    return rewriter.create(kind, dynamic_sizes=dynamic, alignment=alignment, memref=type).results[0]


def _alignment(element: Type, options: PromoteOptions) -> int | None:
    """Bytes need none, but a vector or a wide number is moved by instructions that do."""
    if isinstance(element, VectorType):
        needed = bytes_of(element) // max(math.prod(element.shape[:-1]), 1)
    else:
        needed = bytes_of(element.element if isinstance(element, ComplexType) else element)
    given = options.alignment or (1 if options.uses_stack else _HEAP_ALIGNMENT)
    return needed if needed > max(given, _WORD) else options.alignment


def bytes_of(element: Type) -> int:
    """How far apart elements lie: LLVM rounds an odd width up to a power of two."""
    match element:
        case IntegerType() | IndexType() | FloatType():
            return 1 << ((max(element.width, 1) - 1) // 8).bit_length()
        case ComplexType():
            return 2 * bytes_of(element.element)
        case VectorType() if not element.is_scalable:
            *rows, lanes = element.shape or (1,)
            return math.prod(rows) * bytes_of(element.element) << (lanes - 1).bit_length()
    raise CannotApply(f"the size of '{element}' in bytes is not known")


def _on_gpu(
    rewriter: Rewriter, op: Operation, element: Type, sizes: Sequence[Value], memory: str
) -> Value:
    owner = next(parallel_loops_around(op), None) or op.enclosing(func.Func)
    assert owner
    shape = tuple(constant_int(size) or 0 for size in sizes)
    space = gpu.AddressSpace(memory)
    kind = memref.Alloca if memory == "private" else memref.Alloc
    with rewriter.at(Point.start(owner.regions[0].entry)):
        return rewriter.create(kind, memref=MemRefType(shape, element, None, space)).results[0]


def _zero(rewriter: Rewriter, type: Type) -> Value:
    if isinstance(type, ComplexType):
        part = _zero(rewriter, type.element)
        return rewriter.insert(complex.Create([part, part], [type])).results[0]
    zero = zero_of(type)
    assert zero
    return constant(rewriter, zero, type)


def _copy(rewriter: Rewriter, source: Value, target: Value, options: PromoteOptions) -> None:
    if not options.gpu_memory:
        copy_into(rewriter, source, target)
        return
    _synchronize(rewriter, options)
    rewriter.create(memref.Copy, source=source, target=target)
    _synchronize(rewriter, options)


def _synchronize(rewriter: Rewriter, options: PromoteOptions) -> None:
    if options.gpu_memory == "workgroup":
        rewriter.create(gpu.Barrier)
