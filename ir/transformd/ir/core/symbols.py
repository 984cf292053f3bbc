"""Finding ops by their symbol names."""

from __future__ import annotations

from transformd.ir.core.attributes import ArrayAttr, DictionaryAttr, StringAttr, SymbolRefAttr
from transformd.ir.core.operation import Operation, UnknownOp
from transformd.ir.core.traits import SymbolTable


def symbol_name(op: Operation) -> str | None:
    name = op.get_attr("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def nearest_symbol_table(op: Operation) -> Operation | None:
    return next((each for each in (op, *op.ancestors()) if SymbolTable in each.traits), None)


def symbol_references(op: Operation) -> list[SymbolRefAttr]:
    """Those in the attributes of `op` itself, at any depth."""
    pending, found = list(op.attributes.values()), []
    if isinstance(op, UnknownOp) and op.properties:
        pending.append(op.properties)
    while pending:
        value = pending.pop()
        if isinstance(value, SymbolRefAttr):
            found.append(value)
        elif isinstance(value, ArrayAttr):
            pending += value.elements
        elif isinstance(value, DictionaryAttr):
            pending += value.mapping.values()
    return found


class Symbols:
    """Caches each table that it reads, so it is stale once symbols are added or renamed."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}

    def table(self, holder: Operation) -> dict[str, Operation]:
        if holder not in self._tables:
            ops = [op for region in holder.regions for block in region.blocks for op in block]
            named = [(symbol_name(op), op) for op in ops]
            self._tables[holder] = {name: op for name, op in named if name is not None}
        return self._tables[holder]

    def lookup(self, user: Operation, reference: SymbolRefAttr | str) -> Operation | None:
        """What `reference` names in the table nearest to `user`."""
        path = [reference] if isinstance(reference, str) else [reference.root, *reference.nested]
        found = nearest_symbol_table(user)
        for name in path:
            if found is None or SymbolTable not in found.traits:
                return None
            found = self.table(found).get(name)
        return found
