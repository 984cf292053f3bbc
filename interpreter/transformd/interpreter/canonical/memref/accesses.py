"""Rules for the ops that read and write what a buffer holds."""

from __future__ import annotations

from transformd.interpreter.build.casts import skip_memref_casts, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import MemRefType, Value
from transformd.ir.dialects import bufferization, memref, tensor
from transformd.ir.dialects.shaped import shapes_agree
from transformd.ir.rewrite import Rewriter

# Each load looks at every use of its buffer. This keeps the time linear.
_MOST_USES = 256

folds.on(
    memref.Load, memref.Prefetch, memref.AtomicRMW, memref.DmaStart, memref.DmaWait, memref.Dealloc
)(skip_memref_casts)


@folds.on(memref.Store)
def store_to_cast(op: memref.Store, rewriter: Rewriter) -> bool:
    """store(v, cast(x)) -> store(v, x)"""
    return skip_memref_casts(op, rewriter, keep=0)


@folds.on(memref.Copy)
def copy_of_cast(op: memref.Copy, rewriter: Rewriter) -> bool:
    """copy(cast(x), cast(y)) -> copy(x, y), for casts that only forget"""
    source, target = (uncast(value) or value for value in op.operands)
    if [source, target] == op.operands or not shapes_agree(source.type, target.type):
        return False
    rewriter.set_operands(op, (source, target))
    return True


@patterns.on(memref.Copy)
def copy_without_effect(op: memref.Copy, rewriter: Rewriter) -> bool:
    """copy(x, x) and a copy of no elements -> nothing"""
    is_empty = any(isinstance(type, MemRefType) and 0 in type.shape for type in op.operand_types)
    if not is_empty and op.source is not op.target:
        return False
    rewriter.erase(op)
    return True


def _is_only_read(buffer: Value) -> bool:
    if buffer.num_users > _MOST_USES:
        return False
    from transformd.interpreter.analysis.buffer_flow import names_of

    users = (user for name in names_of(buffer) for user in name.uses)
    return all(user.effects() <= {"read"} for user in users)


@patterns.on(memref.Load)
def load_of_tensor(op: memref.Load, rewriter: Rewriter) -> bool:
    """load(to_buffer(t)) -> extract(t), if nothing writes the buffer"""
    maker = op.memref.defined_by(bufferization.ToBuffer)
    if maker is None or not (maker.read_only or _is_only_read(op.memref)):
        return False
    rewriter.replace_with(op, tensor.Extract, tensor=maker.tensor, indices=op.indices)
    return True
