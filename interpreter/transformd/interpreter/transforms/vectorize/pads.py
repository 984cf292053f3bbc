"""Merges a pad into the transfers and insertions that use it: a read pads by itself."""

from __future__ import annotations

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.layouts import padding_outside
from transformd.interpreter.build.transfers import is_unmasked
from transformd.interpreter.legality.narrow_vectors import assume_unpacked
from transformd.interpreter.transforms.vectorize.request import is_lane_type
from transformd.interpreter.transforms.vectorize.transfers import origin
from transformd.ir.core import Operation, Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor, vector
from transformd.ir.dialects.vector import Extent, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _users(op: tensor.Pad) -> list[Operation]:
    """None, unless the pad appends one value."""
    appends = op.padding_value and all(constant_int(low) == 0 for low in op.low)
    return op.result.users if appends and is_lane_type(op.result.type.element) else []


def _clips_all_padding(transfer: vector.Transfer, op: tensor.Pad) -> bool:
    """A transfer may leave its base only along the axes of its vector."""
    return all(
        axis in transfer.axes or constant_int(high) == 0 for axis, high in enumerate(op.high)
    )


@RULES.on(tensor.Pad, benefit=2)
def read_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """read(pad(x, v)) -> read(x, v), where the read stays inside the padded tensor"""
    reads = [
        user
        for user in _users(op)
        if isinstance(user, vector.TransferRead)
        and user.is_in_bounds
        and is_unmasked(user)
        and _clips_all_padding(user, op)
    ]
    for read in reads:
        padding = padding_outside(rewriter, op)
        rewriter.update(read, base=op.source, padding=padding, in_bounds=[False] * len(read.axes))
    return bool(reads)


def _undoes(trim: tensor.ExtractSlice, op: tensor.Pad) -> bool:
    is_corner = all(constant_int(each) == 0 for each in trim.offsets)
    if not is_corner or any(constant_int(stride) != 1 for stride in trim.strides):
        return False
    return trim.part.rank == trim.whole.rank and all(
        _is_size_of(size, op.source, axis) for axis, size in enumerate(trim.sizes)
    )


def _is_size_of(size: int | Value, source: Value, axis: int) -> bool:
    if provably_equal(size, Size(source, axis)):
        return True
    # Tiling computes each bound twice, and only CSE makes the two one value.
    slice = source.defined_by(tensor.ExtractSlice)
    other = slice.part_sizes[axis] if slice else None
    if not (isinstance(size, Value) and isinstance(other, Value) and size.op and other.op):
        return False
    first, second = size.op, other.op
    is_same_bound = first.name == second.name == "affine.min"
    return is_same_bound and (first.operands, first.attributes) == (
        second.operands,
        second.attributes,
    )


@RULES.on(tensor.Pad, benefit=2)
def write_into_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """extract_slice(write(v, pad(x))) -> write(v, x), where the slice removes the padding"""
    changed = False
    for write in _users(op):
        if not isinstance(write, vector.TransferWrite) or write.is_masked or not write.axes:
            continue
        trim = write.results[0].users[0] if write.results[0].has_one_use else None
        if (
            isinstance(trim, tensor.ExtractSlice)
            and _undoes(trim, op)
            and _clips_all_padding(write, op)
        ):
            rewriter.set_before(write)
            [result] = rewriter.create(
                vector.TransferWrite,
                value=write.value,
                base=op.source,
                indices=write.indices,
                mask=write.mask,
                permutation_map=write.permutation_map,
            ).results
            if result.type is not trim.part:
                result = rewriter.create(tensor.Cast, source=result, result=trim.part).result
            rewriter.replace(trim, [result])
            rewriter.erase(write)
            changed = True
    return changed


@RULES.on(tensor.Pad, benefit=2)
def insertion_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """insert_slice(pad(x, v), t) -> write(read(x, v), t), for a static pad on the last axes"""
    type = op.result.type
    insertions = [
        user
        for user in (_users(op) if type.is_static and type.count else ())
        if isinstance(user, tensor.InsertSlice)
        and user.dest is not op.result
        and all(constant_int(stride) == 1 for stride in user.strides)
        and user.sizes == (1,) * (user.whole.rank - type.rank) + type.shape
    ]
    for insertion in insertions:
        rewriter.set_before(insertion)
        read = rewriter.create(
            vector.TransferRead,
            base=op.source,
            indices=origin(rewriter, op.source),
            padding=padding_outside(rewriter, op),
            result=vector_of(map(Extent, type.shape), type.element),
        )
        assume_unpacked(rewriter, [read])
        rewriter.replace_with(
            insertion,
            vector.TransferWrite,
            value=read.result,
            base=insertion.dest,
            indices=[as_value(rewriter, offset) for offset in insertion.offsets],
            in_bounds=[True] * type.rank,
        )
    return bool(insertions)
