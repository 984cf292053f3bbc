"""Decides where a tensor can be updated in place, so that a loop of inserts takes linear time."""

from __future__ import annotations

from transformd.ir.core import Operation, Value
from transformd.ir.dialects import linalg

_LOOPS = ("scf.for", "affine.for")
# These make tensors that share memory with nothing, and keep no view of their operands.
_COPYING = frozenset(
    (
        *_LOOPS,
        "scf.forall",
        "tensor.dim",
        "tensor.extract",
        "tensor.extract_slice",
        "tensor.insert",
        "tensor.insert_slice",
        "vector.transfer_read",
        "vector.transfer_write",
    )
)


def _copies(op: Operation) -> bool:
    return op.name in _COPYING or isinstance(op, linalg.Structured)


def can_take(op: Operation, value: Value) -> bool:
    """Whether nothing can see the memory of `value` once `op` has started."""
    block = value.block
    if block is None or block is not op.block or op.operands.count(value) > 1:
        return False
    if not (_copies(value.op) if value.op else block.parent and block.parent.name in _LOOPS):
        return False
    for user in value.users:
        if user is not op:
            peer = block.ancestor_of(user)
            if not (_copies(user) and peer and peer is not op and peer.is_before(op)):
                return False
    return True
