"""Cuts a loop over tiles down to its first and last iteration, for a run that is too long whole.

A loop is cut only if each iteration provably writes nothing but a band of its own. The bands of
the iterations left out are marked undefined, so whatever a sampled run does define is exactly what
the whole run would have given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING, Any, NamedTuple

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.values import Datum, assign, data_of, undefined
from transformd.ir.core import Block, MemRefType, Operation, UnrankedMemRefType, Value
from transformd.ir.core.affine_expr import Binary, Constant
from transformd.ir.core.traits import FREES, WRITES, Terminator
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Thin = Callable[[range, list[Datum]], range]
"""From a loop's indices and carried values to the indices to run. It marks what they leave out."""

_FOR_LOOPS = ("scf.for", "affine.for")
_REACH_BEYOND_OPERANDS = ("func.call", "func.call_indirect", "memref.get_global", "vector.print")
_POINT_WRITES = ("tensor.insert", "memref.store", "vector.transfer_write")


class _Band(NamedTuple):
    """Along `axis`, an iteration writes at most `width` elements, from `scale` times its index."""

    axis: int
    scale: int
    width: int


_Bands = dict[int, _Band]
"""By axis."""


def thinner(machine: Machine, body: Block, number: int, carried: int = 0) -> Thin:
    """For the induction variable that is argument `number`, in a loop that carries some values."""
    writes = _writes(body, body.arguments[number], carried) if machine.is_sampled else None

    def thin(indices: range, values: list[Datum]) -> range:
        if writes is None or len(indices) < 3 or indices.start < 0:
            return indices
        if any(band.width > band.scale * indices.step for band in writes.values()):
            return indices
        buffers = [machine.values[each] for each in writes if isinstance(each, Value)]
        if len({buffer.storage for buffer in buffers}) < len(buffers):  # their bands may overlap
            return indices
        for target, (axis, scale, _) in writes.items():
            index = (*[slice(None)] * axis, slice(indices[1] * scale, indices[-1] * scale))
            whole = values[target] if isinstance(target, int) else machine.values[target]
            machine.meter.charge(whole.size)
            if isinstance(whole, Buffer):
                whole.undefined[index] = True
            elif isinstance(target, int):
                values[target] = assign(whole, index, undefined((), data_of(whole).dtype))
        return indices[:: len(indices) - 1]

    return thin


def _writes(body: Block, variable: Value, carried: int) -> dict[int | Value, _Band] | None:
    """A band for each carried tensor, by its number, and for each outer buffer that is written."""
    if any(map(_is_buffer, body.arguments)):
        return None
    found: dict[int | Value, list[_Bands]] = {
        n: [*_updates(body.terminator.operands[n], body.arguments[n - carried], variable)]
        for n in range(carried)
    }
    ops = [op for outer in body for op in outer.walk()]
    inner = {body, *(block for op in ops for region in op.regions for block in region.blocks)}
    for op in ops:
        if op.name in _REACH_BEYOND_OPERANDS:
            return None
        for operand in op.operands:
            if _is_buffer(operand) and operand.block not in inner and _may_write(op, operand):
                found.setdefault(operand, []).append(_bands(op, variable))
    writes = {}
    for target, options in found.items():
        if options:
            axes = reduce(and_, ({(b.axis, b.scale) for b in each.values()} for each in options))
            if not axes:
                return None
            axis, _ = min(axes)
            writes[target] = max(each[axis] for each in options)
    return writes


def _updates(last: Value, first: Value, variable: Value) -> Iterator[_Bands]:
    """The bands of each write on the way from a carried tensor to what is yielded for it."""
    while last is not first:
        op: Any = last.op
        if op is not None and op.name in _FOR_LOOPS:
            body, back = op.regions[0].entry, op.results.index(last) - len(op.results)
            yield from _updates(body.terminator.operands[back], body.arguments[back], variable)
            last = op.operands[back]
        elif op is not None and (bands := _bands(op, variable)):
            yield bands
            last = op.operands[1]
        else:
            yield {}
            return


def _is_buffer(value: Value) -> bool:
    return isinstance(value.type, MemRefType | UnrankedMemRefType)


def _may_write(op: Operation, buffer: Value) -> bool:
    if isinstance(op, linalg.Structured):
        return buffer in op.operands[op.num_inputs :]
    if op.name == "memref.copy":
        return buffer is op.operands[1]
    if op.regions or Terminator in op.traits or op.effects() & (WRITES | FREES):
        return True
    views = filter(_is_buffer, op.results)
    return any(_may_write(user, view) for view in views for user in view.users)


def _bands(op: Any, variable: Value) -> _Bands:
    if op.name in ("tensor.insert_slice", "memref.subview"):
        starts = op.offsets
        pairs = zip(op.sizes, op.strides, strict=True)
        widths = [_at_most(size) if constant_int(stride) == 1 else None for size, stride in pairs]
    elif op.name in _POINT_WRITES:
        starts = op.indices
        lanes = {}
        if op.dialect == "vector":
            if op.vector_type.is_scalable:
                return {}
            lanes = dict(zip(op.axes, op.vector_type.shape, strict=True))
        widths = [lanes.get(axis, 1) for axis in range(len(starts))]
    else:
        return {}
    return {
        axis: _Band(axis, scale, width)
        for axis, (start, width) in enumerate(zip(starts, widths, strict=True))
        if width is not None and (scale := _multiple(start, variable)) > 0
    }


def _multiple(start: int | Value, variable: Value) -> int:
    """`start` over `variable`, or 0 if it is no plain multiple of it."""
    if start is variable:
        return 1
    op: Any = None if isinstance(start, int) else start.op
    if op is None or op.name != "affine.apply" or [*op.operands] != [variable]:
        return 0
    (expr,) = op.map.results
    is_scaled = isinstance(expr, Binary) and expr.operator == "*"
    if is_scaled and isinstance(expr.rhs, Constant) and not isinstance(expr.lhs, Binary | Constant):
        return expr.rhs.value
    return 0


def _at_most(size: int | Value) -> int | None:
    op: Any = None if isinstance(size, int) else size.op
    if op is not None and op.name == "affine.min":
        return min((e.value for e in op.map.results if isinstance(e, Constant)), default=None)
    return constant_int(size)
