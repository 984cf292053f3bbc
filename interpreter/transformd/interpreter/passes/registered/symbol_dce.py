"""The symbol-dce pass."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import (
    Operation,
    StringAttr,
    SymbolRefAttr,
    Symbols,
)
from transformd.ir.core.symbols import symbol_name, symbol_references
from transformd.ir.core.traits import SymbolTable
from transformd.ir.rewrite import Rewriter


class SymbolDCE(Pass, name="symbol-dce"):
    """Erases the symbols that cannot be seen from outside, and that nothing live names."""

    is_cleanup = True

    def run(self, step: Step, op: Operation) -> None:
        erase_dead_symbols(step.rewriter, op)


def erase_dead_symbols(rewriter: Rewriter, root: Operation) -> None:
    if SymbolTable not in root.traits:
        raise root.error(
            " was scheduled to run under SymbolDCE, but does not define a symbol table"
        )
    symbols, candidates = Symbols(), _hidden_symbols(root, is_hidden=root.block is None)
    dead, pending = dict.fromkeys(candidates), [root]
    while pending:
        op = pending.pop()
        inner = (each for region in op.regions for block in region.blocks for each in block)
        pending += [each for each in inner if each not in dead]
        for reference in symbol_references(op):
            for length in range(len(reference.nested) + 1):
                path = SymbolRefAttr(reference.root, reference.nested[:length])
                if (named := symbols.lookup(op.parent or op, path)) and named in dead:
                    del dead[named]
                    pending.append(named)
    for op in dead:
        if op.block:
            rewriter.erase(op)


def _hidden_symbols(table: Operation, *, is_hidden: bool) -> Iterator[Operation]:
    """`nested` symbols are hidden too, where their table `is_hidden`."""
    hiding = [StringAttr("private"), *[StringAttr("nested")] * is_hidden]
    for op in table.regions[0].entry:
        visibility = op.attributes.get("sym_visibility")
        if symbol_name(op) is not None and visibility in hiding and not op.is_used:
            yield op
        if SymbolTable in op.traits:
            is_closed = is_hidden or visibility is hiding[0] or symbol_name(op) is None
            yield from _hidden_symbols(op, is_hidden=is_closed)
