"""Aggressive region simplification: blocks that differ only in the values they read become one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from transformd.ir.core import Block, Operation, Region, UnknownOp, Value
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.dce import simplify_control_flow

Edge = tuple[Operation, int]
"""A terminator, and the number of one of its successors."""


def simplify_and_merge(rewriter: Rewriter, region: Region) -> bool:
    changed = simplify_control_flow(rewriter, region)
    while _merge_blocks(rewriter, region):
        changed = True
    return _drop_redundant_arguments(rewriter, region) or changed


def _edges_into(region: Region) -> dict[Block, list[Edge]]:
    edges: dict[Block, list[Edge]] = defaultdict(list)
    for jump in (block.last for block in region.blocks if block.last):
        for number, successor in enumerate(jump.successors):
            edges[successor].append((jump, number))
    return edges


def _passed(edge: Edge) -> range | None:
    """The positions of the operands that go along an edge, if the op says."""
    spans = edge[0].successor_operands()
    return None if spans is None else spans[edge[1]]


def _outline(block: Block) -> Hashable | None:
    """Equal for blocks that can merge. None for one with regions, or values that escape."""
    own = [*block.arguments, *(value for op in block for value in op.results)]
    escapes = any(user.block is not block for value in own for user in value.uses)
    if escapes or any(op.regions for op in block):
        return None
    numbers = {value: number for number, value in enumerate(own)}
    return *block.argument_types, *(
        (
            op.name,
            frozenset(op.attributes.items()),
            op.properties if isinstance(op, UnknownOp) else None,
            tuple(numbers.get(value, value.type) for value in op.operands),
            tuple(op.result_types),
            tuple(op.successors),
        )
        for op in block
    )


def _merge_blocks(rewriter: Rewriter, region: Region) -> bool:
    groups: dict[Hashable, list[Block]] = defaultdict(list)
    for block in region.blocks[1:]:
        if outline := _outline(block):
            groups[outline].append(block)
    edges, touched = _edges_into(region), set[Block | None]()
    for twins in groups.values():
        # A merge rewrites the jumps into it, so their blocks wait for the next round.
        if len(twins) > 1 and touched.isdisjoint(twins) and _merge(rewriter, twins, edges):
            touched.update(twins, (jump.block for each in twins for jump, _ in edges[each]))
    return bool(touched)


def _merge(rewriter: Rewriter, twins: Sequence[Block], edges: Mapping[Block, list[Edge]]) -> bool:
    """The first twin serves all, and takes each operand that differs as a new argument."""
    from transformd.ir.dialects import cf

    leader = twins[0]
    places: dict[tuple[Value, ...], list[tuple[Operation, int]]] = defaultdict(list)
    for ops in zip(*twins, strict=True):
        for at, values in enumerate(zip(*(op.operands for op in ops), strict=True)):
            if values[0].block is not leader and len(set(values)) > 1:
                places[values].append((ops[0], at))
    incoming = [(n, edge) for n, each in enumerate(twins) for edge in edges[each] if edge[0].block]
    jumps = [jump for _, (jump, _) in incoming]
    if places and not all(isinstance(op, cf.Jump) and op.block not in twins for op in jumps):
        return False
    for values, uses in places.items():
        argument = rewriter.add_argument(leader, values[0].type, values[0].location)
        for op, at in uses:
            rewriter.set_operand(op, at, argument)
    for twin, (jump, number) in incoming:
        if isinstance(jump, cf.Jump):
            jump.pass_also(number, [values[twin] for values in places])
        rewriter.set_successor(jump, number, leader)
    for block in twins[1:]:
        rewriter.erase_block(block)
    return True


def _drop_redundant_arguments(rewriter: Rewriter, region: Region) -> bool:
    """An argument that every edge gives the same value is that value."""
    changed = False
    for block, edges in _edges_into(region).items():
        for argument in reversed(block.arguments):
            slots = [(edge[0], span[argument.index]) for edge in edges if (span := _passed(edge))]
            given = [jump.operands[at] for jump, at in slots]
            if len(slots) == len(edges) and len(set(given)) == 1 and given[0] is not argument:
                rewriter.replace_uses(argument, given[0])
                for jump, at in reversed(slots):
                    jump.drop_operands([at])
                    rewriter.modified(jump)
                rewriter.set_arguments(
                    block, [each for each in block.arguments if each is not argument]
                )
                changed = True
    return changed
