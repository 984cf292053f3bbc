"""Decides where a tensor can be dropped, and where it can be updated in place.

The latter is what lets a loop of insertions take linear time.
"""

from __future__ import annotations

from transformd.ir.core import Block, Operation, RankedTensorType, Value
from transformd.ir.dialects import func, linalg, scf, tensor
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.interfaces.subset import SubsetOp


def _copies(op: Operation) -> bool:
    """Whether its tensors share memory with nothing, and it keeps no view of its operands."""
    is_listed = isinstance(op, ForLoop | scf.Forall | tensor.Dim | linalg.Structured)
    # A parallel insertion happens only once the rest of its iteration has run.
    return is_listed or (SubsetOp.of(op) is not None and type(op) is not tensor.ParallelInsertSlice)


def can_take(op: Operation, value: Value) -> bool:
    """Whether nothing can see the memory of `value` once `op` has started."""
    block = value.block
    if block is None or block is not op.block or op.operands.count(value) > 1:
        return False
    if not (_copies(value.op) if value.op else isinstance(block.parent, ForLoop)):
        return False
    for user in value.users:
        if user is not op:
            peer = block.ancestor_of(user)
            if not (_copies(user) and peer and peer is not op and peer.is_before(op)):
                return False
    return True


def last_uses(block: Block) -> dict[Operation, list[Value]]:
    """The tensors of a straight-line function that are dead after each of its ops."""
    if not isinstance(block.parent, func.Func) or len(block.parent.body.blocks) > 1:
        return {}
    last = {value: op for op in block for inner in op.walk() for value in inner.operands}
    dying: dict[Operation, list[Value]] = {}
    for value, op in last.items():
        if value.block is block and isinstance(value.type, RankedTensorType):
            dying.setdefault(op, []).append(value)
    return dying
