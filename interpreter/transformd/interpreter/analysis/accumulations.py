"""Finds updates that join terms to a running value, and so may happen in any order."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.ir.core import Operation, Value
from transformd.ir.dialects import linalg, memref
from transformd.ir.interfaces.effects import Effect
from transformd.ir.interfaces.reduction import ROUNDS, accumulation_kind
from transformd.ir.interfaces.subset import SubsetOp


def running(value: Value) -> tuple[str | None, Value]:
    """Follows a value through ops that alone use it, and all accumulate onto it in one way.

    Gives that way, and the last value.
    """
    found = None
    while value.has_one_use:
        [user] = value.uses
        kind = accumulation_kind(user, user.operands.index(value))
        is_alike = kind == ROUNDS or found in (None, kind)
        if kind is None or user.block is not value.block or not is_alike:
            break
        found, value = found if kind == ROUNDS else kind, user.results[0]
    return found, value


def init_kind(op: linalg.Structured, init: int) -> str | None:
    """How the body joins terms to an init, if nothing else in it sees the running value."""
    body = op.payload
    kind, last = running(body.arguments[op.num_inputs + init])
    return kind if last is body.terminator.operands[init] and last.has_one_use else None


def atomic_kind(effect: Effect) -> str | None:
    """As `update_kind`, for an update that threads may make at once."""
    op = effect.op
    is_update = isinstance(op, memref.AtomicRMW) and op.kind != "assign" and not op.is_used
    return f"atomic {op.attributes['kind']}" if is_update else None


def update_kind(effect: Effect) -> str | None:
    """For the read or the write of an accumulation into memory, the way that it accumulates."""
    op = effect.op
    if isinstance(op, linalg.Structured) and isinstance(effect.target, Value):
        is_init = op.operands.count(effect.target) == 1 and effect.target in op.inits
        return init_kind(op, op.inits.index(effect.target)) if is_init else None
    if kind := atomic_kind(effect):
        return kind
    access = SubsetOp.of(op)
    if access is None:
        return None
    for read in _loads_before(access) if access.is_insertion else [op]:
        kind, last = running(read.results[0])
        write = SubsetOp.of(next(iter(last.uses))) if last.has_one_use else None
        if write and op in (read, write.op) and _writes_back(read, write, last):
            return kind
    return None


def _loads_before(write: SubsetOp) -> Iterator[Operation]:
    """Those of its container, with no other write or loop in between."""
    op = write.op.previous
    while op and not op.regions and "write" not in op.effects():
        model = SubsetOp.of(op)
        if model and not model.is_insertion and model.container is write.container:
            yield op
        op = op.previous


def _writes_back(read: Operation, write: SubsetOp, value: Value) -> bool:
    """Whether it puts `value` where `read` read, with no other write or loop in between."""
    source = SubsetOp.of(read)
    if not (source and write.is_insertion and write.part is value and read.block is write.op.block):
        return False
    if (source.container, source.arrangement()) != (write.container, write.arrangement()):
        return False
    if read not in _loads_before(write):
        return False
    return source.subset() is not None and source.subset() == write.subset()


def carrying_loops(op: linalg.Structured, number: int) -> list[int]:
    """The loops along which a result takes in the running value of another, as a scan does."""
    if len(op.inits) == 1:
        return []
    body = op.payload
    yielded = dict(zip(body.arguments[op.num_inputs :], body.terminator.operands, strict=True))
    pending, seen = [body.terminator.operands[number]], set()
    while pending:
        if (value := pending.pop()) not in seen:
            seen.add(value)
            if value in yielded:
                pending.append(yielded[value])
            elif value.op and value.block is body:
                pending += [each for inner in value.op.walk() for each in inner.operands]
    maps = [op.maps[each.index] for each in yielded if each in seen]
    loops = range(len(op.iterators))
    return [loop for loop in loops if any(loop not in map.positions for map in maps)]
