"""Folds and patterns of scf.if, scf.index_switch and scf.execute_region."""

from __future__ import annotations

from functools import partial

from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.build.regions import (
    is_bare,
    only_op,
    replace_by_block,
    replace_some,
    shed_attributes,
    splice,
    with_results,
)
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import I1, Block, IntegerAttr, Operation, Region, Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, scf
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Point, Rewriter

_USERS_AN_OP = 16
"""A search inside a branch may look at one op for this many users of its condition."""


def truth(rewriter: Rewriter, holds: bool) -> Value:
    return rewriter.create(arith.Constant, value=IntegerAttr(holds, I1), result=I1).result


def _negated(condition: Value) -> Value | None:
    """c, for xori(c, true)"""
    xor = condition.defined_by(arith.XOrI)
    return xor.lhs if xor and constant_int(xor.rhs) else None


def _yielded(arm: Region) -> list[Value]:
    return list(arm.entry.terminator.operands) if arm.blocks else []


def _is_within(op: Operation, arm: Region) -> bool:
    return any(block.ancestor_of(op) for block in arm.blocks)


@folds.on(scf.If)
def swap_negated_arms(op: scf.If, rewriter: Rewriter) -> bool | None:
    """if !c { a } else { b } -> if c { b } else { a }"""
    plain = _negated(op.condition)
    if plain is None or not op.else_region.blocks:
        return None
    first = rewriter.take_region(op.then_region)
    rewriter.inline_region(op.else_region, op.then_region)
    rewriter.inline_region(first, op.else_region)
    rewriter.set_operand(op, 0, plain)
    return True


@patterns.on(scf.If)
def join_adjacent_ifs(op: scf.If, rewriter: Rewriter) -> bool:
    """if c { a } else { b }; if c { d } else { e } -> if c { a; d } else { b; e }"""
    earlier = op.previous
    if not isinstance(earlier, scf.If):
        return False
    if op.condition is earlier.condition:
        arms = list(op.regions)
    elif _negated(op.condition) is earlier.condition or _negated(earlier.condition) is op.condition:
        arms = list(reversed(op.regions))
    else:
        return False
    count = len(earlier.results)
    joined = with_results(rewriter, earlier, earlier.result_types + op.result_types)
    shed_attributes(joined)
    for head, tail in zip(joined.regions, arms, strict=True):
        if not tail.blocks:
            continue
        if not head.blocks:
            rewriter.inline_region(tail, head)
            continue
        end = head.entry.terminator
        for result, value in zip(earlier.results, end.operands, strict=True):
            rewriter.replace_uses(result, value, partial(_is_within, arm=tail))
        rewriter.set_operands(end, end.operands + splice(rewriter, tail.entry, Point.before(end)))
    rewriter.replace(earlier, joined.results[:count])
    rewriter.replace(op, joined.results[count:])
    return True


@patterns.on(scf.If)
def join_nested_ifs(op: scf.If, rewriter: Rewriter) -> bool:
    """if c { if d { a } } -> if c & d { a }, where the other ways out do nothing and agree"""
    inner = only_op(op.then_region.entry, scf.If)
    if not inner or not all(map(is_bare, op.else_region.blocks + inner.else_region.blocks)):
        return False
    taken, skipped = _yielded(op.then_region), _yielded(op.else_region)
    inner_taken, inner_skipped = map(_yielded, inner.regions)
    pairs = list(zip(taken, skipped, strict=True))
    if any(yes.op is inner and inner_skipped[yes.index] is not no for yes, no in pairs):
        return False
    both = rewriter.create(arith.AndI, lhs=op.condition, rhs=inner.condition).result
    selected = {
        lane: select(rewriter, op.condition, yes, no)
        for lane, (yes, no) in enumerate(pairs)
        if yes.op is not inner
    }
    joined = rewriter.create(scf.If, condition=both, outputs=op.result_types)
    body = rewriter.add_block(joined.then_region, Block())
    rewriter.inline_block(inner.then_region.entry, Point.end(body))
    values = [inner_taken[yes.index] if yes.op is inner else yes for yes in taken]
    rewriter.set_operands(body.terminator, values)
    if skipped:
        rewriter.inline_region(op.else_region, joined.else_region)
    rewriter.replace(op, [selected.get(result.index, result) for result in joined.results])
    return True


def _may_use_inside(op: Operation, value: Value) -> bool:
    """Gives up where going through the users costs less. Many branches may share a condition."""
    pending, room = [op], value.num_users // _USERS_AN_OP
    while pending:
        for region in pending.pop().regions:
            for block in region.blocks:
                for inner in block:
                    room -= 1
                    if room < 0 or inner in value.uses:
                        return True
                    pending.append(inner)
    return False


@patterns.on(scf.If)
def assume_condition(op: scf.If, rewriter: Rewriter) -> bool:
    """Inside `if c`, c is true in the first arm and false in the second."""
    condition = op.condition
    if condition.num_users == 1 or constant_int(condition) is not None:
        return False
    if not _may_use_inside(op, condition):
        return False
    known: dict[bool, Value] = {}
    block = op.block
    for user in [each for each in condition.users if each.block is not block]:
        for holds, arm in (True, op.then_region), (False, op.else_region):
            if _is_within(user, arm):
                known[holds] = known.get(holds) or truth(rewriter, holds)
                user.replace_operand(condition, known[holds])
                rewriter.modified(user)
    return bool(known)


@patterns.on(scf.If)
def select_outer_values(op: scf.If, rewriter: Rewriter) -> bool:
    """if c { yield a } else { yield b } -> select(c, a, b), where a and b come from outside"""
    if not op.results:
        return False
    arms = op.then_region.entry, op.else_region.entry
    known: dict[int, Value | None] = {}
    for lane, (yes, no) in enumerate(zip(*map(_yielded, op.regions), strict=True)):
        if yes.block not in arms and no.block not in arms:
            known[lane] = yes if yes is no else select(rewriter, op.condition, yes, no)
    if not known:
        return False
    for end in (arm.terminator for arm in arms):
        rewriter.set_operands(end, [each for n, each in enumerate(end.operands) if n not in known])
    shed_attributes(op)
    replace_some(rewriter, op, known)
    return True


@patterns.on(scf.If)
def drop_empty_else(op: scf.If, rewriter: Rewriter) -> bool:
    """if c { a } else { } -> if c { a }"""
    if op.results or not op.else_region.blocks or not is_bare(op.else_region.entry):
        return False
    rewriter.erase_block(op.else_region.entry)
    rewriter.modified(op)
    return True


@patterns.on(scf.If)
def take_known_arm(op: scf.If, rewriter: Rewriter) -> bool:
    """if true { a } else { b } -> a"""
    holds = constant_int(op.condition)
    if holds is None:
        return False
    arm = op.then_region if holds else op.else_region
    if arm.blocks:
        replace_by_block(rewriter, op, arm.entry)
    else:
        rewriter.erase(op)
    return True


@patterns.on(scf.If)
def result_is_condition(op: scf.If, rewriter: Rewriter) -> bool:
    """if c { yield true } else { yield false } -> c, and the other way round -> !c"""
    changed = False
    for result, yes, no in zip(op.results, *map(_yielded, op.regions), strict=True):
        if result.type is not I1 or not result.uses:
            continue
        first, second = constant_int(yes), constant_int(no)
        if first is None or second is None or first == second:
            continue
        value: Value = op.condition
        if second:
            value = rewriter.create(arith.XOrI, lhs=value, rhs=truth(rewriter, True)).result
        rewriter.replace_uses(result, value)
        changed = True
    return changed


@patterns.on(scf.IndexSwitch)
def take_known_case(op: scf.IndexSwitch, rewriter: Rewriter) -> bool:
    """A switch on a constant is the region that it picks."""
    index = constant_int(op.arg)
    if index is None:
        return False
    arms = dict(zip(op.cases, op.case_regions, strict=True))
    replace_by_block(rewriter, op, arms.get(index, op.default_region).entry)
    return True


@patterns.on(scf.ExecuteRegion)
def inline_single_block(op: scf.ExecuteRegion, rewriter: Rewriter) -> bool:
    """execute_region { a } -> a"""
    if op.no_inline or len(op.body.blocks) > 1 or not isinstance(op.body.entry.last, scf.Yield):
        return False
    replace_by_block(rewriter, op, op.body.entry)
    return True


@patterns.on(scf.ExecuteRegion)
def inline_blocks(op: scf.ExecuteRegion, rewriter: Rewriter) -> bool:
    """Where the region around may branch, control goes through the blocks and comes back."""
    if op.no_inline or not isinstance(op.parent, FunctionLike | scf.ExecuteRegion):
        return False
    assert op.block and op.block.region
    outer, blocks = op.block.region, [*op.body.blocks]
    at = outer.blocks.index(op.block) + 1
    rest = rewriter.add_block(outer, Block(op.result_types, op.location), at)
    rewriter.inline_region(op.body, outer, at)
    while op.next:
        rewriter.move(op.next, Point.end(rest))
    from transformd.ir.dialects import cf

    rewriter.create(cf.Branch, dest=blocks[0])
    for end in [block.terminator for block in blocks]:
        if isinstance(end, scf.Yield):
            rewriter.set_before(end)
            rewriter.replace_with(end, cf.Branch, dest=rest, dest_operands=end.values)
    rewriter.replace(op, rest.arguments)
    return True
