"""Gives the users of a buffer another that has its shape, but a different layout."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.interpreter.build.casts import is_certain_cast
from transformd.ir.core import (
    InvalidIR,
    MemRefType,
    Operation,
    Symbols,
    Type,
    UnknownOp,
    UnrankedMemRefType,
    Value,
)
from transformd.ir.core.traits import Terminator
from transformd.ir.define import Op
from transformd.ir.dialects import builtin, memref
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.rewrite import Point, Rewriter


def rigid_users(buffer: Value, type: MemRefType) -> Iterator[Operation]:
    """The ops that could not go on with the buffer, or a view of it, if it had this type."""
    for user in buffer.uses:
        viewed = _view_type(user, type)
        if viewed is None and not _takes(user, buffer, type):
            yield user
        elif isinstance(viewed, MemRefType) and viewed is not user.results[0].type:
            yield from rigid_users(user.results[0], viewed)
        elif isinstance(viewed, UnrankedMemRefType):
            yield from filter(_may_restore_layout, user.results[0].uses)


def _may_restore_layout(op: Operation) -> bool:
    """Whether a user of an unranked buffer could cast it to the layout that it used to have."""
    if call := CallLike.of(op):
        name = call.callee()
        callee = Symbols().lookup(op, name) if isinstance(name, str) else None
        return callee is None or any(region.blocks for region in callee.regions)
    return Terminator in op.traits or any(map(is_buffer, op.results))


def replace_buffer(rewriter: Rewriter, old: Value, new: Value) -> None:
    """Views follow the new layout. Rigid users get the old type, by an unrealized cast."""
    assert isinstance(new.type, MemRefType)
    for user in old.users:
        viewed = _view_type(user, new.type)
        if viewed is not None and viewed is not user.results[0].type:
            rewriter.set_before(user)
            view = rewriter.insert(
                type(user)([new, *user.operands[1:]], [viewed], user.attributes.copy())
            )
            replace_buffer(rewriter, user.results[0], view.results[0])
            rewriter.erase(user)
        elif viewed is not None or _takes(user, old, new.type):
            user.replace_operand(old, new)
            rewriter.modified(user)
    if old.uses:
        with rewriter.at(Point.after_value(new)):
            cast = rewriter.insert(builtin.UnrealizedConversionCast([new], [old.type]))
        rewriter.replace_uses(old, cast.results[0])


def _view_type(op: Operation, source: MemRefType) -> Type | None:
    if isinstance(op, memref.SubView):
        return op.view_type(source, op.offsets, op.sizes, op.strides, op.dropped_dims)
    if isinstance(op, memref.ExpandShape):
        return op.expanded_type(source, op.result.type.shape, op.reassociation)
    if isinstance(op, memref.CollapseShape):
        return op.collapsed_type(source, op.reassociation)
    if isinstance(op, memref.Transpose):
        return op.transposed_type(source, op.permutation)
    if isinstance(op, memref.Cast):
        result = op.result.type
        if not isinstance(result, MemRefType) or is_certain_cast(source, result):
            return result
        return MemRefType(result.shape, result.element, source.layout, result.memory_space)
    return None


def is_well_typed(op: Op) -> bool:
    """Whether it meets its own rules, after its operands have changed."""
    try:
        op.verify()
    except InvalidIR:
        return False
    return True


def _takes(op: Operation, buffer: Value, type: MemRefType) -> bool:
    """The op's verifier has the last word: a `vector.load` needs a last stride of 1, for one."""
    if not _follows_layout(op, buffer):
        return False
    was, buffer.type = buffer.type, type
    try:
        return not isinstance(op, Op) or is_well_typed(op)
    finally:
        buffer.type = was


def _follows_layout(op: Operation, buffer: Value) -> bool:
    if any(map(is_buffer, op.results)):
        return False
    if isinstance(op, UnknownOp):
        return True
    access = SubsetOp.of(op)
    is_stored = access and access.is_insertion and access.part is buffer
    is_passed_on = is_stored or Terminator in op.traits or CallLike.of(op)
    return not is_passed_on and not isinstance(op, memref.ExtractAlignedPointerAsIndex)
