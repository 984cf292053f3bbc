"""Names for the payload's values that stay from step to step.

mlir-opt's names shift with every new op, which would make every line of a diff a change. Here a
value keeps the name that its author gave it, and a replacement takes over the name of what it
replaces.
"""

from __future__ import annotations

from collections import Counter
from itertools import count

from transformd.interpreter.trace.written_names import WrittenNames
from transformd.ir.core import Operation, Region, Value


class StableNames:
    def __init__(self, root: Operation, written: WrittenNames) -> None:
        self.values: dict[Value, str] = {}
        for op in root.walk_preorder():
            self._adopt(op.results, written)
            for region in op.regions:
                for block in () if region.is_implied else region.blocks:
                    self._adopt(block.arguments, written)
        self._taken = {name.partition("#")[0] for name in self.values.values()}
        self._serials: dict[str, count[int]] = {}

    def _adopt(self, values: list[Value], written: WrittenNames) -> None:
        for value in values:
            if name := written.get(value):
                self.values[value] = name

    def hand_over(self, op: Operation, values: list[Value]) -> None:
        heir = values[0].op if values else None
        if not heir or heir.results != values or values[0] in self.values:
            return
        name, hint = self.values.get(op.results[0]), next(iter(op.result_names()), None)
        # A matmul that replaces `%extracted_slice` would only mislead under that name.
        if name and not (hint and name.startswith(f"%{hint}") and heir.name != op.name):
            self.values.update(zip(values, [self.values[old] for old in op.results], strict=True))

    def name_inside(self, region: Region) -> None:
        """All that the ops of a region may use, since a use can come before its definition."""
        for number, block in enumerate(region.blocks):
            hints = region.op.argument_names(region) if region.op and not number else ()
            for at, argument in enumerate(block.arguments):
                if argument not in self.values:
                    hint = hints[at] if at < len(hints) else None
                    self.values[argument] = self._unused(hint or "arg", is_numbered=not hint)
            op = block.first
            while op:
                if op.results and op.results[0] not in self.values:
                    self.name_results(op)
                op = op.next

    def name_results(self, op: Operation) -> None:
        hint = next(iter(op.result_names()), None)
        name = self._unused(hint or "", is_numbered=not hint)
        for value in op.results:
            self.values[value] = f"{name}#{value.index}" if len(op.results) > 1 else name

    def definition(self, op: Operation) -> str:
        """What stands before the `=`."""
        sizes = Counter(self.values[value].partition("#")[0] for value in op.results)
        return ", ".join(f"{name}:{size}" if size > 1 else name for name, size in sizes.items())

    def _unused(self, hint: str, *, is_numbered: bool) -> str:
        name, stem = f"%{hint}", f"%{hint}" if is_numbered else f"%{hint}_"
        serial = self._serials.setdefault(stem, count())
        while name in self._taken or (is_numbered and name == stem):
            name = f"{stem}{next(serial)}"
        self._taken.add(name)
        return name
