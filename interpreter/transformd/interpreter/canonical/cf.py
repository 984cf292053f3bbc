"""Patterns of the cf dialect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from transformd.interpreter.build.rules import patterns
from transformd.ir.core import FALSE, I1, TRUE, Block, Operation, Value, constant_of
from transformd.ir.core.attributes import wrap_integer
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, cf, ub
from transformd.ir.rewrite import Point, Rewriter


class Edge(NamedTuple):
    block: Block
    values: list[Value]


def _edges(op: cf.Jump) -> list[Edge]:
    return [
        Edge(block, op.operands[span.start : span.stop])
        for block, span in zip(op.successors, op.successor_operands(), strict=True)
    ]


def _sole_jump_to(block: Block | None) -> Operation | None:
    """The op that holds the only edge into `block`."""
    jumps = block.jumps if block else {}
    return next(iter(jumps)) if len(jumps) == 1 and 1 in jumps.values() else None


def _branch(op: cf.Jump, edge: Edge, rewriter: Rewriter) -> bool:
    rewriter.replace_with(op, cf.Branch, dest=edge.block, dest_operands=edge.values)
    return True


def _forwarder(block: Block) -> cf.Branch | None:
    """The branch of a block that does nothing else."""
    return block.first if isinstance(block.first, cf.Branch) else None


def _shortened(edge: Edge) -> Edge:
    """Skips a block that only branches on, unless that leads round an empty loop."""
    onward = _forwarder(edge.block)
    arguments = edge.block.arguments
    if onward is None or any(user is not onward for each in arguments for user in each.uses):
        return edge
    seen, step = {edge.block}, _forwarder(edge.block)
    while step:
        if step.dest in seen:
            return edge
        seen.add(step.dest)
        step = _forwarder(step.dest)
    passed = dict(zip(arguments, edge.values, strict=True))
    return Edge(onward.dest, [passed.get(value, value) for value in onward.operands])


@patterns.on(cf.Assert)
def assert_true(op: cf.Assert, rewriter: Rewriter) -> bool:
    """An assertion of true does nothing."""
    if constant_of(op.arg) is not TRUE:
        return False
    rewriter.erase(op)
    return True


@patterns.on(cf.Branch)
def merge_successor(op: cf.Branch, rewriter: Rewriter) -> bool:
    """A block that only one branch reaches continues that branch's block."""
    block, (successor, values) = op.block, _edges(op)[0]
    if block is None or successor is block or not _sole_jump_to(successor):
        return False
    if any(value.block is successor for value in values):
        return False
    rewriter.erase(op)
    rewriter.inline_block(successor, Point.end(block), values)
    return True


@patterns.on(cf.Branch)
def branch_past_forwarder(op: cf.Branch, rewriter: Rewriter) -> bool:
    """br ^a, where ^a is br ^b -> br ^b"""
    [edge] = _edges(op)
    shorter = _shortened(edge)
    return shorter is not edge and _branch(op, shorter, rewriter)


@patterns.on(cf.CondBranch)
def constant_condition(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """cond_br true, ^a, ^b -> br ^a"""
    known = constant_int(op.condition)
    return known is not None and _branch(op, _edges(op)[not known], rewriter)


@patterns.on(cf.CondBranch)
def choose_past_forwarders(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """Either edge skips a block that only branches on."""
    edges = _edges(op)
    taken, other = shorter = list(map(_shortened, edges))
    if shorter == edges:
        return False
    rewriter.replace_with(
        op,
        cf.CondBranch,
        condition=op.condition,
        true_dest=taken.block,
        true_dest_operands=taken.values,
        false_dest=other.block,
        false_dest_operands=other.values,
        branch_weights=op.branch_weights,
    )
    return True


@patterns.on(cf.CondBranch)
def same_destination(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """cond_br c, ^a(x), ^a(y) -> br ^a(select(c, x, y))"""
    taken, other = _edges(op)
    if taken.block is not other.block or (taken != other and len(taken.block.jumps) > 1):
        return False

    def chosen(x: Value, y: Value) -> Value:
        if x is y:
            return x
        select = rewriter.create(arith.Select, condition=op.condition, true_value=x, false_value=y)
        return select.result

    return _branch(op, Edge(taken.block, list(map(chosen, taken.values, other.values))), rewriter)


@patterns.on(cf.CondBranch)
def repeated_condition(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """The edge that led here settles a second branch on the same condition."""
    earlier = _sole_jump_to(op.block)
    if not isinstance(earlier, cf.CondBranch) or earlier.condition is not op.condition:
        return False
    return _branch(op, _edges(op)[op.block is earlier.false_dest], rewriter)


@patterns.on(cf.CondBranch)
def propagate_condition(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """In a block that only one edge reaches, the condition is a constant."""
    condition, changed = op.condition, False
    for block, truth in zip(op.successors, (TRUE, FALSE), strict=True):
        users = [each for each in block if each in condition.uses] if _sole_jump_to(block) else []
        if users and op not in users:
            constant = rewriter.create(arith.Constant, value=truth, result=I1).result
            rewriter.replace_uses(condition, constant, set(users).__contains__)
            changed = True
    return changed


@patterns.on(cf.CondBranch)
def avoid_unreachable(op: cf.CondBranch, rewriter: Rewriter) -> bool:
    """An edge to a block that is only `ub.unreachable` is never taken."""
    edges = _edges(op)
    for edge, other in (edges, edges[::-1]):
        if isinstance(edge.block.first, ub.Unreachable):
            return _branch(op, other, rewriter)
    return False


def _cases(op: cf.Switch) -> tuple[Edge, list[tuple[int, Edge]]]:
    default, *edges = _edges(op)
    return default, list(zip(op.cases, edges, strict=True))


def _switch(
    op: cf.Switch, default: Edge, cases: Iterable[tuple[int, Edge]], rewriter: Rewriter
) -> bool:
    """Rebuilds `op` with these edges, unless it has them already."""
    kept = list(cases)
    if (default, kept) == _cases(op):
        return False
    rewriter.replace_with(
        op,
        cf.Switch,
        flag=op.flag,
        default_destination=default.block,
        default_operands=default.values,
        case_values=cf.case_values([value for value, _ in kept], op.flag.type) if kept else None,
        case_destinations=[edge.block for _, edge in kept],
        case_operands=[value for _, edge in kept for value in edge.values],
        case_operand_segments=[len(edge.values) for _, edge in kept],
    )
    return True


def _take_case(op: cf.Switch, flag: int, rewriter: Rewriter) -> bool:
    default, cases = _cases(op)
    return _branch(op, next((edge for value, edge in cases if value == flag), default), rewriter)


@patterns.on(cf.Switch)
def needless_cases(op: cf.Switch, rewriter: Rewriter) -> bool:
    """A case that does what the default does goes, and a switch with no case is a branch."""
    default, cases = _cases(op)
    if not cases:
        return _branch(op, default, rewriter)
    if len(dict(cases)) < len(cases):
        return False  # a later case of the same value would take over
    return _switch(op, default, (case for case in cases if case[1] != default), rewriter)


@patterns.on(cf.Switch)
def constant_flag(op: cf.Switch, rewriter: Rewriter) -> bool:
    """A switch on a constant is a branch."""
    known = constant_int(op.flag)
    return known is not None and _take_case(op, wrap_integer(known, op.flag.type), rewriter)


@patterns.on(cf.Switch)
def switch_past_forwarders(op: cf.Switch, rewriter: Rewriter) -> bool:
    """Each edge skips a block that only branches on."""
    default, cases = _cases(op)
    shorter = ((value, _shortened(edge)) for value, edge in cases)
    return _switch(op, _shortened(default), shorter, rewriter)


@patterns.on(cf.Switch)
def repeated_flag(op: cf.Switch, rewriter: Rewriter) -> bool:
    """The case that led here settles a second switch on the flag; a default rules cases out."""
    earlier = _sole_jump_to(op.block)
    if not isinstance(earlier, cf.Switch) or earlier.flag is not op.flag:
        return False
    if earlier.default_destination is not op.block:
        flag = next(value for value, edge in _cases(earlier)[1] if edge.block is op.block)
        return _take_case(op, flag, rewriter)
    excluded, (default, cases) = set(earlier.cases), _cases(op)
    return _switch(op, default, (case for case in cases if case[0] not in excluded), rewriter)
