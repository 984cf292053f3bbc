"""Puts the body of a function in the place of one call."""

from __future__ import annotations

from functools import cache

from transformd.ir.core import (
    INDEX,
    Block,
    BlockArgument,
    IRMapping,
    Location,
    Operation,
    UnknownOp,
    Value,
)
from transformd.ir.core.location_attributes import CallSiteLoc, attribute_of
from transformd.ir.core.traits import AffineScope, ConstantLike, Isolated
from transformd.ir.define import Op
from transformd.ir.dialects import affine, cf, func
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol, scope_of
from transformd.ir.dialects.shaped import DimLike
from transformd.ir.rewrite import Point, Rewriter


def unknown_obstacle(call: Operation, callee: func.Func) -> Operation | None:
    """An op that is not built, around the call or in the callee: it may not allow inlining."""
    return next((op for op in (call.parent, *callee.walk()) if isinstance(op, UnknownOp)), None)


def can_inline(call: Operation, callee: func.Func) -> bool:
    """Whether the callee's ops, all of which are known, are valid where the call stands."""
    host, ops = call.parent, callee.walk()[:-1]
    if host is None or "no_inline" in call.attributes or callee.no_inline:
        return False
    is_straight = len(callee.body.blocks) == 1 and isinstance(callee.body.entry.last, func.Return)
    if not is_straight and not _takes_blocks(host):
        return False
    if any(Isolated in op.traits for op in ops):
        return False
    if isinstance(host, affine.For | affine.If | affine.Parallel):
        return all(_stays_affine(op, call) for op in callee.body.entry)
    return AffineScope in host.traits or not any(op.dialect == "affine" for op in ops)


def _takes_blocks(op: Operation) -> bool:
    return isinstance(op, Op) and all(field.blocks == "any" for field in op.schema.regions)


def _stays_affine(op: Operation, call: Operation) -> bool:
    """Inside an affine loop, what was a symbol may vary, and every access must stay affine."""
    if not isinstance(op, affine.Access | affine.Apply):
        return not op.effects() and not any(e.dialect == "affine" for e in op.walk())
    if isinstance(op, affine.Prefetch):
        return False
    scope = scope_of(call)

    def is_valid(value: Value, as_dim: bool) -> bool:
        if value.op:
            return ConstantLike in value.op.traits or (
                isinstance(value.op, DimLike) and all(is_valid(v, False) for v in value.op.operands)
            )
        given = call.operands[value.index]
        if given.type is not INDEX:
            return given.block is not None and given.block.region is scope
        return (is_valid_dim if as_dim else is_valid_symbol)(given, scope)

    indices = op.indices if isinstance(op, affine.Access) else op.operands
    return all(is_valid(value, n < op.map.num_dims) for n, value in enumerate(indices))


def inline_call(
    rewriter: Rewriter, call: Operation, callee: func.Func, *, take_body: bool
) -> list[Operation]:
    """Returns the ops that now stand for the call, and those inside them."""
    body = rewriter.take_region(callee.body) if take_body else IRMapping().clone_region(callee.body)
    entry, *others = blocks = body.take_blocks()
    ops = [each for block in blocks for op in block for each in op.walk_preorder()]
    _record_call_site(call, ops, others)
    rewriter.set_before(call)
    for argument, value in zip(entry.arguments, call.operands, strict=True):
        rewriter.replace_uses(argument, value)
    if not take_body:
        rewriter.budget.reserve_ops(len(ops), call.location)

    def place(source: Block, point: Point) -> None:
        for op in source:
            if take_body:
                rewriter.move(op, point)
            else:
                op.detach()
                with rewriter.at(point):
                    rewriter.insert(op)

    end = entry.terminator
    place(entry, Point.before(call))
    if not others and isinstance(end, func.Return):
        rewriter.replace(call, end.operands)
        rewriter.erase(end)
        return ops[:-1]
    assert call.block and call.block.region
    region, after = call.block.region, Block(call.result_types, call.location)
    for number, block in enumerate([*others, after], region.blocks.index(call.block) + 1):
        held = Block()
        for op in block:
            op.detach()
            held.insert(op)
        place(held, Point.end(rewriter.add_block(region, block, number)))
    while call.next:
        rewriter.move(call.next, Point.end(after))
    rewriter.replace(call, after.arguments)
    for exit in [op for op in ops if isinstance(op, func.Return)]:
        rewriter.set_before(exit)
        rewriter.replace_with(exit, cf.Branch, dest=after, dest_operands=exit.operands)
    return [op for op in ops if op.block]


def _record_call_site(call: Operation, ops: list[Operation], blocks: list[Block]) -> None:
    caller = attribute_of(call.location)

    @cache
    def called(place: Location) -> Location:
        return Location(place.source, place.index, CallSiteLoc(attribute_of(place), caller))

    for op in ops:
        op.location = called(op.location)
    for block in [*blocks, *(b for op in ops for region in op.regions for b in region.blocks)]:
        for argument in block.arguments:
            assert isinstance(argument, BlockArgument)
            argument.relocate(called(argument.location))
