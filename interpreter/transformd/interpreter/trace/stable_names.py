"""Names for the payload's values that stay from step to step.

mlir-opt's names shift with every new op, which would make every line of a diff a change. Here a
value keeps the name that its author gave it, and a replacement takes over the name of what it
replaces.
"""

from __future__ import annotations

from collections import Counter
from itertools import count, groupby

from transformd.interpreter.trace.written_names import WrittenNames
from transformd.ir.core import Location, Operation, Region, Value
from transformd.ir.core.traits import Isolated


class StableNames:
    def __init__(self, root: Operation, written: WrittenNames) -> None:
        self.values: dict[Value, str] = {}
        self._homes: dict[Value, Location | None] = {}
        """For a value whose name another one in its function has too, where it was."""
        self._adopt(root, written, {})
        self._taken = {_stem(name) for name in self.values.values()}
        self._serials: dict[str, count[int]] = {}

    def _adopt(self, op: Operation, written: WrittenNames, seen: dict[str, Value]) -> None:
        blocks = [
            block for region in op.regions if not region.is_implied for block in region.blocks
        ]
        inner_seen = {} if Isolated in op.traits else seen
        for value in [*op.results, *(each for block in blocks for each in block.arguments)]:
            if name := written.get(value):
                self.values[value] = name
                first = (seen if value.op else inner_seen).setdefault(name, value)
                if first is not value:
                    self._homes |= {first: _home(first), value: _home(value)}
        for block in blocks:
            for inner in block:
                self._adopt(inner, written, inner_seen)

    def drop_unfit(self, op: Operation) -> bool:
        """Takes an op's names away if it has other results now, or has moved where they clash."""
        names = [self.values.get(each) for each in op.results]
        if not any(names):
            return False
        has_left = any(
            self._homes[each] is not _home(each) for each in op.results if each in self._homes
        )
        if not has_left and _are_whole_groups(names):
            return False
        for value in op.results:
            self.values.pop(value, None)
            self._homes.pop(value, None)
        return True

    def hand_over(self, op: Operation, values: list[Value]) -> None:
        heir = values[0].op if values else None
        if not heir or heir.results != values or values[0] in self.values:
            return
        name, hint = self.values.get(op.results[-1]), next(iter(op.result_names()), None)
        # A matmul that replaces `%extracted_slice` would only mislead under that name.
        if name and not (hint and name.startswith(f"%{hint}") and heir.name != op.name):
            for old, new in zip(op.results, values, strict=True):
                self.values[new] = self.values[old]
                if old in self._homes:
                    self._homes[new] = self._homes[old]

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
                if op.results and op.results[-1] not in self.values:
                    self.name_results(op)
                op = op.next

    def name_results(self, op: Operation) -> None:
        hint = next(iter(op.result_names()), None)
        name = self._unused(hint or "", is_numbered=not hint)
        for value in op.results:
            self.values[value] = f"{name}#{value.index}" if len(op.results) > 1 else name

    def definition(self, op: Operation) -> str:
        """What stands before the `=`."""
        sizes = Counter(_stem(self.values[value]) for value in op.results)
        return ", ".join(f"{name}:{size}" if size > 1 else name for name, size in sizes.items())

    def _unused(self, hint: str, *, is_numbered: bool) -> str:
        name, stem = f"%{hint}", f"%{hint}" if is_numbered else f"%{hint}_"
        serial = self._serials.setdefault(stem, count())
        while name in self._taken or (is_numbered and name == stem):
            name = f"{stem}{next(serial)}"
        self._taken.add(name)
        return name


def _home(value: Value) -> Location | None:
    """Of the op around it, which a replacement of that op shares."""
    owner = value.block.parent if value.block else None
    return owner.location if owner else None


def _stem(name: str) -> str:
    return name.partition("#")[0]


def _are_whole_groups(names: list[str | None]) -> bool:
    """Such as `%a, %b#0, %b#1`."""
    for stem, group in groupby(names, lambda name: name and _stem(name)):
        found = [*group]
        if not stem or found not in ([stem], [f"{stem}#{at}" for at in range(max(2, len(found)))]):
            return False
    return True
