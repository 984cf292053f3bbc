"""Rules for tensor ops whose operands come from vector ops."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.rules import patterns
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter


@patterns.on(tensor.InsertSlice, behind=tensor.ExtractSlice)
def write_into_destination(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert(slice(write(v, t)), u) -> insert(write(v, slice(u)), u), where v covers t"""
    part = op.source.defined_by(tensor.ExtractSlice)
    write = part.source.op if part else None
    if part is None or write is None or write.name != "vector.transfer_write":
        return False
    from transformd.ir.dialects import vector

    assert isinstance(write, vector.TransferWrite)
    if not (part.result.has_one_use and part.source.has_one_use and write.mask is None):
        return False
    if any(constant_int(stride) != 1 for stride in (*op.strides, *part.strides)):
        return False
    if any(constant_int(offset) != 0 for offset in part.offsets):
        return False
    from transformd.interpreter.build.transfers import box_extents, starts_at_origin

    covered = tuple(extent.size for extent in box_extents(write))
    if covered != part.source.type.shape or not starts_at_origin(write):
        return False
    if not op.source.type.rank == len(write.axes) == len(covered):
        return False
    if list(map(as_mixed, op.sizes)) != list(map(as_mixed, part.sizes)):
        return False
    target = rewriter.create(
        tensor.ExtractSlice,
        source=op.dest,
        offsets=op.offsets,
        sizes=op.sizes,
        strides=op.strides,
        result=op.source.type,
    )
    written = rewriter.create(
        vector.TransferWrite,
        value=write.value,
        base=target.result,
        indices=write.indices,
        permutation_map=write.permutation_map,
    )
    rewriter.set_operand(op, 0, written.results[0])
    return True
