"""The globals that hold tensor constants."""

from __future__ import annotations

import itertools

from transformd.ir.core import Attribute, MemRefType, Operation
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects import memref
from transformd.ir.rewrite import Point, Rewriter


class _Table:
    def __init__(self, module: Operation, alignment: int | None) -> None:
        self.block = module.regions[0].entry
        self.names = {symbol_name(op) for op in self.block}
        self.suffixes = itertools.count()
        self.holders: dict[tuple[Attribute | None, MemRefType], str] = {}
        for op in self.block:
            # A global that is not constant may have changed by the time that it is read.
            if isinstance(op, memref.Global) and op.constant and op.alignment == alignment:
                assert isinstance(op.type, MemRefType)
                self.holders.setdefault((op.initial_value, op.type), op.sym_name)

    def fresh_name(self, stem: str) -> str:
        name = stem
        while name in self.names:
            name = f"{stem}_{next(self.suffixes)}"
        self.names.add(name)
        return name


class Globals:
    """Equal constants of one module share a global."""

    def __init__(self, rewriter: Rewriter, alignment: int) -> None:
        self._rewriter = rewriter
        self._alignment = alignment or None
        self._tables: dict[Operation, _Table] = {}

    def name_of(self, module: Operation, value: Attribute, type: MemRefType) -> str:
        if module not in self._tables:
            self._tables[module] = _Table(module, self._alignment)
        table = self._tables[module]
        if (value, type) not in table.holders:
            name = table.fresh_name(f"__constant_{'x'.join(map(str, type.shape))}x{type.element}")
            table.holders[value, type] = name
            with self._rewriter.at(Point.start(table.block)):
                self._rewriter.create(
                    memref.Global,
                    sym_name=name,
                    sym_visibility="private",
                    type=type,
                    initial_value=value,
                    constant=True,
                    alignment=self._alignment,
                )
        return table.holders[value, type]
