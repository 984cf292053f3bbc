"""Gives values the names that mlir-opt gives them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Block, Operation, Region, Value


class Names:
    """A region is numbered whole before the regions inside it, which each go on from there.

    Siblings reuse numbers, unless `unique`. The `generic` form is unique, and takes no hints.
    """

    def __init__(self, root: Operation, *, generic: bool = False, unique: bool = False) -> None:
        self.values: dict[Value, str] = {}
        self.definitions: dict[Operation, str] = {}  # only for ops with several results
        self.labels: dict[Block, str] = {}
        self._generic = generic
        self._unique = unique or generic
        self._taken: set[str] = set()
        self._added: list[str] = []
        self._next_value = self._next_argument = self._next_conflict = 0
        self._name_results(root)
        self._name_regions(root.regions)

    def _name_regions(self, regions: Sequence[Region]) -> None:
        if not regions:
            return
        counters = self._next_value, self._next_argument, self._next_conflict
        for region in reversed(regions):
            if region.deferred is not None and not self._generic:
                continue
            outer, self._added = self._added, []
            self._name_regions(self._name_region(region))
            self._taken.difference_update(self._added)
            self._added = outer
            if not self._unique:
                self._next_value, self._next_argument, self._next_conflict = counters

    def _name_region(self, region: Region) -> list[Region]:
        """Returns the regions directly inside."""
        values = self.values
        inner: list[Region] = []
        if self._generic:
            region.expand()
        elif region.blocks and region.op:
            hints = region.op.argument_names(region)
            for argument, hint in zip(region.blocks[0].arguments, hints, strict=False):
                if hint:
                    values[argument] = self._claim(hint)
        for number, block in enumerate(region.blocks):
            self.labels[block] = f"^bb{number}" if number else "^bb0"
            for argument in block.arguments:
                if argument in values:
                    continue
                if number:
                    values[argument] = self._number()
                else:
                    values[argument] = self._claim(f"arg{self._next_argument}")
                    self._next_argument += 1
            op = block.first
            while op is not None:
                if op.results:
                    self._name_results(op)
                if op.regions:
                    inner += op.regions
                op = op.next
        return inner

    def _name_results(self, op: Operation) -> None:
        results = op.results
        hints = () if self._generic else op.result_names()
        if len(results) == 1:
            self.values[results[0]] = (
                self._claim(hints[0]) if hints and hints[0] else self._number()
            )
            return
        named = {index: self._claim(hint) for index, hint in enumerate(hints) if hint}
        if results and 0 not in named:
            named = {0: self._number()} | named
        groups = []
        for (start, name), end in zip(named.items(), [*named, len(results)][1:], strict=True):
            is_pack = end - start > 1
            groups.append(f"{name}:{end - start}" if is_pack else name)
            for number, value in enumerate(results[start:end]):
                self.values[value] = f"{name}#{number}" if is_pack else name
        self.definitions[op] = ", ".join(groups)

    def _number(self) -> str:
        self._next_value += 1
        return f"%{self._next_value - 1}"

    def _claim(self, hint: str) -> str:
        name = hint
        while name in self._taken:
            name = f"{hint}_{self._next_conflict}"
            self._next_conflict += 1
        self._taken.add(name)
        self._added.append(name)
        return f"%{name}"
