"""Merges ops that compute the same thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from transformd.ir.core import Block, Operation, Region, UnknownOp, Value
from transformd.ir.core.dominance import immediate_dominators
from transformd.ir.core.traits import (
    ANY_EFFECTS,
    READS,
    Commutative,
    CopyOnWrite,
    Isolated,
    QualifiesBody,
    ReadsParent,
    Terminator,
)
from transformd.ir.rewrite.dce import is_dead
from transformd.ir.rewrite.rewriter import Rewriter


def eliminate_common_subexpressions(rewriter: Rewriter, root: Operation) -> bool:
    """Returns whether anything changed."""
    merger = _Merger(rewriter)
    for region in root.regions:
        merger.visit_region(region, {})
    for op in merger.doomed:
        rewriter.erase(op)
    return bool(merger.doomed)


def structure(region: Region) -> Hashable:
    """Equal for two regions that compute the same."""
    return _region_structure(region, {})


def _outline(op: Operation, local: dict[Value | Block, int]) -> Hashable:
    """All that makes two ops the same, but for their regions.

    `local` numbers what is defined inside the ops that are being compared.
    """
    operands: list[Value | int] = [local.get(value, value) for value in op.operands]
    if len(operands) > 1 and Commutative in op.traits:
        operands.sort(key=lambda each: each if isinstance(each, int) else id(each))
    return (
        op.name,
        tuple(operands),
        tuple(op.result_types),
        frozenset(op.peek_attributes().items()),
        tuple([local.get(block, block) for block in op.successors]),
        op.properties if isinstance(op, UnknownOp) else None,
    )


def _structure(op: Operation, local: dict[Value | Block, int]) -> Hashable:
    """Equal for two ops that compute the same."""
    return _outline(op, local), tuple([_region_structure(each, local) for each in op.regions])


def _first_like(op: Operation, known: dict[Hashable, Operation]) -> Operation:
    """Reads regions only where all else agrees, or a nest would be read once for each level."""
    first = known.setdefault(_outline(op, {}), op)
    if first is op or not (op.regions or first.regions):
        return first
    known.setdefault(_structure(first, {}), first)
    return known.setdefault(_structure(op, {}), op)


def _region_structure(region: Region, local: dict[Value | Block, int]) -> Hashable:
    if region.is_implied:
        return None
    for block in region.blocks:
        local[block] = len(local)
        for each in (*block.arguments, *(value for op in block for value in op.results)):
            local[each] = len(local)
    return tuple(
        (*block.argument_types, *(_structure(op, local) for op in block)) for block in region.blocks
    )


def _is_fence(op: Operation) -> bool:
    return Isolated in op.traits or QualifiesBody in op.traits or isinstance(op, UnknownOp)


class _Merger:
    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.doomed: list[Operation] = []

    def visit_region(self, region: Region, known: dict[Hashable, Operation]) -> None:
        if not region.blocks:
            return
        children: defaultdict[Block, list[Block]] = defaultdict(list)
        if len(region.blocks) > 1:
            for block, dominator in list(immediate_dominators(region).items())[1:]:
                children[dominator].append(block)
        # Each entry is a block to visit, or the size that `known` returns to after a subtree.
        pending: list[Block | int] = [region.entry]
        while pending:
            item = pending.pop()
            if isinstance(item, int):
                while len(known) > item:
                    known.popitem()
            else:
                pending += [len(known), *reversed(children[item])]
                self.visit_block(item, known)

    def visit_block(self, block: Block, known: dict[Hashable, Operation]) -> None:
        reads: dict[Hashable, Operation] = {}  # since the last op that may write
        states: dict[Hashable, Operation] = {}  # which no nested region shares
        for op in block:
            for region in op.regions:
                self.visit_region(region, {} if _is_fence(op) else known)
            if Terminator in op.traits:
                continue
            if is_dead(op):
                self.doomed.append(op)
                continue
            effects = ANY_EFFECTS if isinstance(op, UnknownOp) else op.effects()
            if not effects <= READS:
                if "write" in effects:
                    reads.clear()
            elif CopyOnWrite in op.traits and not op.is_speculatable():
                continue
            elif all(len(region.blocks) <= 1 for region in op.regions):
                seen = reads if effects else states if ReadsParent in op.traits else known
                twin = _first_like(op, seen)
                if twin is not op:
                    self.rewriter.supersede(op, twin.results)
                    self.doomed.append(op)
