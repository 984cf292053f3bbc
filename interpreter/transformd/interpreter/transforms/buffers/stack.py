"""Moves buffers from the heap to the stack, and from the stack to globals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.interpreter.analysis.aliases import exposes_memory, outlives
from transformd.interpreter.analysis.buffer_flow import Fate, names_of
from transformd.interpreter.analysis.data_layout import size_in_bits
from transformd.interpreter.build.symbols import unused_names
from transformd.interpreter.legality.buffers import RunsAlone
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import Operation, Symbols
from transformd.ir.core.symbols import nearest_symbol_table
from transformd.ir.core.traits import AllocationScope
from transformd.ir.dialects import memref
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch, exits
from transformd.ir.rewrite import Point, Rewriter, RuleTable


def needed_alignment(op: memref.AllocLike) -> int | None:
    """Its alignment, if an op that uses the buffer counts on one."""
    if op.alignment is None:
        return None
    users = (user for name in names_of(op.memref) for user in name.uses)
    return op.alignment if any("alignment" in user.attributes for user in users) else None


def promote_to_stack(rewriter: Rewriter, root: Operation, most_bytes: int, most_rank: int) -> None:
    """For each small buffer that nothing frees, and that ends with its allocation scope."""
    symbols = Symbols()
    for op in root.walk():
        if isinstance(op, memref.Alloc) and _is_small(op, most_bytes, most_rank):
            fate = Fate(op.memref, symbols)
            if not fate.freed_by and not fate.is_stored and _stays_in_scope(op, fate):
                rewriter.set_before(op)
                new = memref.Alloca(op.operands, op.result_types, op.attributes.copy())
                rewriter.replace(op, rewriter.insert(new).results)


def _is_small(op: memref.Alloc, most_bytes: int, most_rank: int) -> bool:
    type = op.memref.type
    if not type.is_static:  # A rank is never large.
        return type.rank <= most_rank and all(v.defined_by(memref.Rank) for v in op.operands)
    bits = size_in_bits(type.element, op)
    return bits is not None and type.count * bits <= most_bytes * 8


def _stays_in_scope(op: Operation, fate: Fate) -> bool:
    if any(exposes_memory(user) and outlives(user, op.block) for user in fate.users):
        return False
    for outer in op.ancestors():
        if AllocationScope in outer.traits:
            ends = {end for region in outer.regions for end in exits(region)}
            return ends.isdisjoint(fate.users)
        if LoopLike.of(outer) or not RegionBranch.of(outer):
            break
    return False


def alloc_to_alloca(size_limit: int | None) -> RuleTable:
    """`size_limit` is the fewest bytes that stay on the heap."""
    table = RuleTable()

    @table.on(memref.Alloc)
    def freed_in_its_block(op: memref.Alloc, rewriter: Rewriter) -> bool:
        """alloc ... dealloc -> alloca"""
        type = op.memref.type
        frees = [user for user in op.memref.uses if isinstance(user, memref.Dealloc)]
        bits = size_in_bits(type.element, op)
        if not type.is_static or len(frees) != 1 or frees[0].block is not op.block:
            return False
        if size_limit and (bits is None or type.count * -(-bits // 8) >= size_limit):
            return False
        if not any(AllocationScope in outer.traits for outer in op.ancestors()):
            return False
        rewriter.replace_with(
            op,
            memref.Alloca,
            symbol_operands=op.symbol_operands,
            alignment=needed_alignment(op),
            memref=type,
        )
        rewriter.erase(frees[0])
        return True

    return table


def allocas_to_globals(
    rewriter: Rewriter, ops: Sequence[memref.Alloca]
) -> list[tuple[memref.GetGlobal, memref.Global]]:
    if any(op.operands for op in ops):
        raise CannotApply("a global needs a static shape and layout")
    names: dict[Operation, Iterator[str]] = {}
    made = []
    for op in ops:
        require(rewriter, RunsAlone(op))
    for op in ops:
        table, type = nearest_symbol_table(op), op.memref.type
        assert table
        if table not in names:
            names[table] = unused_names(Symbols().table(table), "alloca")
        name = next(names[table])
        with rewriter.at(Point.end(table.regions[0].entry), op.location):
            declared = rewriter.create(
                memref.Global,
                sym_name=name,
                sym_visibility="private",
                type=type,
                alignment=needed_alignment(op),
            )
        rewriter.set_before(op)
        made.append(
            (rewriter.replace_with(op, memref.GetGlobal, symbol=name, result=type), declared)
        )
    return made
