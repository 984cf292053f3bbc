"""Prints the payload between steps, so that two prints differ only where the IR does.

mlir-opt's names shift with every new op, which would make every line of a diff a change. Here a
value keeps its name, and a replacement takes over the name of what it replaces.
"""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from transformd.interpreter.engine.libraries import NAMED_SEQUENCE
from transformd.ir.core import Budget, InvalidIR, Operation, Value
from transformd.ir.define import verify
from transformd.ir.rewrite import Listener
from transformd.ir.text import Printer, PrintOptions
from transformd.ir.text.naming import Names

_MARK = "\0"  # never in printed IR, which escapes it
_HIDDEN = f"{_MARK}hidden"


class Snapshot(NamedTuple):
    lines: list[str]
    line_of: dict[Operation, int]

    @property
    def text(self) -> str:
        return "".join(self.lines)


class Camera(Listener):
    def __init__(self, root: Operation) -> None:
        self.root = root
        self.is_stale = True
        self._names: dict[Value, str] = {}
        self._taken: set[str] = set()
        self._serial = count(1)

    def inserted(self, op: Operation) -> None:
        self.is_stale = True

    modified = restructured = erasing = inserted

    def replacing(self, op: Operation, values: list[Value]) -> None:
        heir = values[0].op if values else None
        if heir and heir.results == values and values[0] not in self._names:
            known = zip(values, op.results, strict=True)
            self._names |= {new: self._names[old] for new, old in known if old in self._names}

    def take(self) -> Snapshot:
        self.is_stale = False
        printer = _MarkingPrinter(self.root, generic=not _is_valid(self.root))
        self._keep_names(printer.naming)
        snapshot = Snapshot([], {})
        for line in printer.operation(self.root).split("\n"):
            if line.endswith(_HIDDEN):
                continue
            indent, *marked = line.split(_MARK)
            snapshot.lines.append(f"{indent}{marked[1]}\n" if marked else f"{line}\n")
            if marked:
                snapshot.line_of[printer.ops[int(marked[0])]] = len(snapshot.lines)
        return snapshot

    def _keep_names(self, fresh: Names) -> None:
        kept, is_first = self._names, not self._names
        for value, name in fresh.values.items():
            if value not in kept:
                stem, hash, number = name.partition("#")
                if value.op and number not in ("", "0"):
                    stem = kept[value.op.results[value.index - int(number)]].partition("#")[0]
                elif not is_first:
                    stem = self._unused(stem)
                self._taken.add(stem)
                kept[value] = stem + hash + number
            fresh.values[value] = kept[value]
        for op in fresh.definitions:
            stems = [kept[value].partition("#")[0] for value in op.results]
            sizes = {stem: stems.count(stem) for stem in dict.fromkeys(stems)}
            fresh.definitions[op] = ", ".join(f"{s}:{n}" if n > 1 else s for s, n in sizes.items())

    def _unused(self, name: str) -> str:
        stem = "%" if name[1:].isdigit() else f"{name}_"
        stem = "%arg" if name.startswith("%arg") else stem
        while name in self._taken:
            name = f"{stem}{next(self._serial)}"
        return name


class _MarkingPrinter(Printer):
    """Puts a number in front of each op, and leaves an embedded script out."""

    def __init__(self, root: Operation, *, generic: bool) -> None:
        super().__init__(root, PrintOptions(generic=generic, local_scope=True), Budget())
        self.ops: list[Operation] = []

    def operation(self, op: Operation) -> str:
        if op.name == NAMED_SEQUENCE or (op.parent and _holds_only_script(op)):
            return _HIDDEN
        self.ops.append(op)
        return f"{_MARK}{len(self.ops) - 1}{_MARK}{super().operation(op)}"


def _holds_only_script(op: Operation) -> bool:
    inside = list(op.regions[0].entry) if op.name == "builtin.module" else []
    return bool(inside) and all(each.name == NAMED_SEQUENCE for each in inside)


def _is_valid(root: Operation) -> bool:
    try:
        verify(root)
    except InvalidIR:
        return False
    return True
