"""Removes what cannot affect the result."""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from transformd.ir.core import Operation, Region, UnknownOp, Value
from transformd.ir.core.dominance import reverse_postorder
from transformd.ir.core.traits import ALLOCATES, READS, Pure, RecursiveEffects, Terminator
from transformd.ir.rewrite.rewriter import Rewriter

_HARMLESS: Final = READS | ALLOCATES
_REMOVABLE: Final[dict[object, bool]] = {}
"""For the kinds of op whose traits settle it."""


def is_removable(op: Operation) -> bool:
    """Whether `op` could go once its results are unused."""
    kind = type(op)
    known = _REMOVABLE.get(kind)
    if known is None:
        if Terminator in op.traits or isinstance(op, UnknownOp):
            known = _REMOVABLE[kind] = False
        elif Pure in op.traits:
            known = _REMOVABLE[kind] = True
        elif kind.effects is not Operation.effects:
            return op.effects() <= _HARMLESS
        elif RecursiveEffects in op.traits:
            return _holds_only_harmless(op)
        else:
            known = _REMOVABLE[kind] = op.own_effects <= _HARMLESS
    return known


def _holds_only_harmless(op: Operation) -> bool:
    """Stops at the first write, where `effects` would read the whole loop nest."""
    for region in op.regions:
        for block in region.blocks:
            inner = block.last
            while inner is not None:
                if RecursiveEffects in inner.traits and type(inner).effects is Operation.effects:
                    if not _holds_only_harmless(inner):
                        return False
                elif not inner.effects() <= _HARMLESS:
                    return False
                inner = inner.previous
    return True


def is_dead(op: Operation) -> bool:
    return not op.is_used and is_removable(op)


def eliminate_dead_code(rewriter: Rewriter, root: Operation) -> None:
    """Erases the dead ops inside `root`, and those that die with them."""
    pending = root.walk()
    pending.pop()
    while pending:
        op = pending.pop()
        if op.block is not None and is_dead(op):
            for each in op.walk():
                for value in each.operands:
                    if value.op is not None and value.op is not root and root.contains(value.op):
                        pending.append(value.op)
            rewriter.erase(op)


def erase_unreachable_blocks(rewriter: Rewriter, region: Region) -> bool:
    reachable = set(reverse_postorder(region))
    unreachable = [block for block in region.blocks if block not in reachable]
    for block in unreachable:
        rewriter.erase_block(block)
    return bool(unreachable)


def simplify_control_flow(rewriter: Rewriter, region: Region) -> bool:
    """Erases the blocks that never run, and the values that feed nothing but one another."""
    changed = erase_unreachable_blocks(rewriter, region)
    live = _live_parts(region)
    for block in region.blocks:
        if block.last and (spans := block.last.successor_operands()):
            jump = block.last
            dropped = {
                span[argument.index]
                for successor, span in zip(jump.successors, spans, strict=True)
                for argument in successor.arguments
                if argument not in live
            }
            if dropped:
                jump.drop_operands(dropped)
                rewriter.modified(jump)
    for block in reversed(region.blocks):
        for op in reversed([op for op in block if op not in live]):
            rewriter.erase(op)
            changed = True
        kept = [argument for argument in block.arguments if argument in live]
        if len(kept) < len(block.arguments):
            rewriter.set_arguments(block, kept)
            changed = True
    return changed


def _live_parts(region: Region) -> set[Operation | Value]:
    """The ops that must stay, and all that they need, through block arguments too."""
    needs: dict[Operation | Value, list[Value]] = defaultdict(list)
    pending: list[Operation | Value] = [*region.entry.arguments]
    for op in (op for block in region.blocks for op in block):
        if not is_removable(op):
            pending.append(op)
        spans = op.successor_operands()
        if spans is None:
            needs[op] = [value for each in op.walk() for value in each.operands]
            pending += [argument for block in op.successors for argument in block.arguments]
            continue
        passed = {at for span in spans for at in span}
        needs[op] = [value for at, value in enumerate(op.operands) if at not in passed]
        for successor, span in zip(op.successors, spans, strict=True):
            for argument, at in zip(successor.arguments, span, strict=True):
                needs[argument].append(op.operands[at])
    live: set[Operation | Value] = set()
    while pending:
        part = pending.pop()
        if part not in live:
            live.add(part)
            pending += needs.get(part, ())
            if isinstance(part, Value) and part.op:
                pending.append(part.op)
    return live
