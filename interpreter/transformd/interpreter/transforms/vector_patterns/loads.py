"""Turns simple transfers into loads and stores, and narrows those to the part that is used."""

from __future__ import annotations

from functools import partial

from transformd.interpreter.analysis.formulas import Formula, all_of, at_most, less
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.legality.extents import provable
from transformd.interpreter.legality.judge import holds
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    broadcast,
    has_unit_stride,
)
from transformd.ir.core import INDEX, FloatType, IntegerType, Type, Value, VectorType
from transformd.ir.core.dominance import Dominance
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, memref, vector
from transformd.ir.dialects.vector import extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

NARROWING = RuleTable()


def _is_direct(op: vector.Transfer, moved: VectorType, max_rank: int) -> bool:
    """Whether a load or store of `moved` does what `op` does."""
    base, first = op.base.type, len(op.indices) - len(op.axes)
    if op.is_masked or not op.is_in_bounds or op.vector_type.rank > max_rank or first < 0:
        return False
    return (
        has_unit_stride(base)
        and all(axis in (None, first + n) for n, axis in enumerate(op.axes))
        and base.element in (moved, moved.element)
        and not (op.mask and moved.rank != 1)
    )


def read_as_load(op: vector.TransferRead, rewriter: Rewriter, *, max_rank: int) -> bool:
    """read(m), in bounds along the last axes -> broadcast(load(m))"""
    extents = extents_of(op.vector_type)
    repeated = [n for n, axis in enumerate(op.axes) if axis is None]
    loaded = [UNIT_AXIS if n in repeated else extent for n, extent in enumerate(extents)]
    type = vector_of(loaded, op.vector_type.element)
    if not _is_direct(op, type, max_rank):
        return False
    place = {"base": op.base, "indices": op.indices, "result": type}
    if op.mask:
        fill = broadcast(rewriter, op.padding, loaded)
        value: Value = rewriter.create(
            vector.MaskedLoad, mask=op.mask, pass_thru=fill, **place
        ).result
    else:
        value = rewriter.create(vector.Load, **place).result
    rewriter.replace(op, [broadcast(rewriter, value, extents) if repeated else value])
    return True


def write_as_store(op: vector.TransferWrite, rewriter: Rewriter, *, max_rank: int) -> bool:
    """write(v, m), in bounds along the last axes -> store(v, m)"""
    if not _is_direct(op, op.vector_type, max_rank):
        return False
    fields = {"value": op.value, "base": op.base, "indices": op.indices}
    if op.mask:
        rewriter.replace_with(op, vector.MaskedStore, mask=op.mask, **fields)
    else:
        rewriter.replace_with(op, vector.Store, **fields)
    return True


def of_transfers(max_rank: int) -> RuleTable:
    table = RuleTable()
    table.on(vector.TransferRead)(partial(read_as_load, max_rank=max_rank))
    table.on(vector.TransferWrite)(partial(write_as_store, max_rank=max_rank))
    return table


def _is_addressable(element: Type) -> bool:
    """Elements of less than whole bytes are packed in a vector, and not in memory."""
    return element is INDEX or (
        isinstance(element, IntegerType | FloatType) and element.width % 8 == 0
    )


def _is_a_lane(rewriter: Rewriter, op: vector.Extract, load: vector.Load) -> bool:
    """Whether the position lies in the vector wherever `load` runs, even if `op` then does not.

    Outside it an extraction gives poison, but a load may trap.
    """

    def statement(reader: BoundsReader) -> Formula:
        pairs = zip(reader.forms(op.position), op.source.type.shape, strict=False)
        return all_of(all_of([at_most(0, at), less(at, size)]) for at, size in pairs)

    condition = provable(load, "the extracted position lies in the vector", statement)
    return holds(rewriter, condition, "a 'vector.load' is not narrowed to the part that is used")


@NARROWING.on(vector.Extract)
def extract_of_load(op: vector.Extract, rewriter: Rewriter) -> bool:
    """load(m[i])[j] -> load(m[i + j])"""
    load = op.source.defined_by(vector.Load)
    if not load or not op.source.has_one_use or op.source.type.is_scalable:
        return False
    first = len(load.indices) - op.source.type.rank
    if first < 0 or not _is_addressable(load.base.type.element) or -1 in op.static_position:
        return False
    if not all(Dominance().is_available(each, load) for each in op.operands[1:]):
        return False
    if not op.is_static and not _is_a_lane(rewriter, op, load):
        return False
    rewriter.set_before(load)
    indices = list[Value](load.indices)
    for axis, offset in enumerate(op.position, first):
        if constant_int(offset) != 0:
            step = as_value(rewriter, offset)
            indices[axis] = rewriter.create(
                arith.AddI, lhs=indices[axis], rhs=step, overflow_flags=frozenset({"nsw"})
            ).result
    if isinstance(op.result.type, VectorType):
        rewriter.replace_with(
            op, vector.Load, base=load.base, indices=indices, result=op.result.type
        )
    else:
        rewriter.replace_with(op, memref.Load, memref=load.base, indices=indices)
    rewriter.erase(load)
    return True


@NARROWING.on(vector.Store)
def store_of_broadcast(op: vector.Store, rewriter: Rewriter) -> bool:
    """store(broadcast(x), m) -> store(x, m), for one element"""
    type, maker = op.value.type, op.value.defined_by(vector.Broadcast)
    if not maker or not op.value.has_one_use or type.is_scalable or type.count != 1:
        return False
    if isinstance(op.base.type.element, VectorType):
        return False
    if isinstance(maker.source.type, VectorType):
        rewriter.replace_with(
            op, vector.Store, value=maker.source, base=op.base, indices=op.indices
        )
    else:
        rewriter.replace_with(
            op, memref.Store, value=maker.source, memref=op.base, indices=op.indices
        )
    rewriter.erase(maker)
    return True
