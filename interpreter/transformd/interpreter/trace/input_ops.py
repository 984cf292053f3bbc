"""The ops of the input, and which of them a later op came from.

A rewrite gives what it builds the location of the op that it rewrites, so the location tells.
"""

from __future__ import annotations

from transformd.interpreter.engine.libraries import NAMED_SEQUENCE
from transformd.interpreter.trace.records import InputOp
from transformd.interpreter.trace.stable_names import StableNames
from transformd.interpreter.transforms.tiling import is_tileable
from transformd.ir.core import Location, Operation
from transformd.ir.core.source import Position
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import Isolated, Terminator

NO_OP = -1
_LONGEST_TYPE = 200


class InputOps:
    """A terminator, and the scalar body of an op that can be tiled, count as the op around them."""

    def __init__(self, root: Operation, names: StableNames) -> None:
        self.records: list[InputOp] = []
        self._names = names
        self._numbers: dict[Location, int] = {}
        self._by_position: dict[Position | None, int] | None = None
        self._add(root, None)

    def origin(self, location: Location) -> int:
        """The number of an op in `records`, or `NO_OP`."""
        if location not in self._numbers:  # as for an op that came back from another tool
            if self._by_position is None:
                known = reversed(self._numbers.items())
                self._by_position = {each.position: number for each, number in known}
                self._by_position[None] = NO_OP
            self._numbers[location] = self._by_position.get(location.position, NO_OP)
        return self._numbers[location]

    def number(self, location: Location) -> int | None:
        return None if (found := self.origin(location)) == NO_OP else found

    def _add(self, op: Operation, parent: int | None) -> None:
        number = self._numbers[op.location] = len(self.records)
        is_scope, symbol = Isolated in op.traits, symbol_name(op)
        is_named = op.results and op.results[0] in self._names.values
        label = self._names.definition(op) if is_named else f"@{symbol}" if symbol else None
        types = ", ".join(map(str, op.result_types))[:_LONGEST_TYPE]
        at = op.location
        self.records.append(InputOp(op.name, label, types, at, at.written_at, parent, is_scope))
        is_whole = bool(op.regions) and not is_scope and is_tileable(op)
        for region in op.regions:
            for inner in (each for block in region.blocks for each in block):
                if is_whole or Terminator in inner.traits:
                    self._numbers |= {each.location: number for each in inner.walk_preorder()}
                elif not is_script(inner):
                    self._add(inner, number)


def is_script(op: Operation) -> bool:
    """A named sequence, or a module of nothing else."""
    if op.name == "builtin.module" and op.parent and op.regions[0].entry.first:
        return all(each.name == NAMED_SEQUENCE for each in op.regions[0].entry)
    return op.name == NAMED_SEQUENCE
