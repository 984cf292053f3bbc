"""Prints the payload between steps, so that two prints differ only where the IR does.

An op's lines are kept until the rewriter reports a change to it. A step on one op of a model so
costs little more than printing that op.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from transformd.interpreter.trace.input_ops import InputOps, is_script
from transformd.interpreter.trace.stable_names import StableNames
from transformd.interpreter.trace.written_names import WrittenNames
from transformd.ir.core import Budget, InvalidIR, Operation, Region, Value
from transformd.ir.define import verify
from transformd.ir.rewrite import Listener
from transformd.ir.text import Printer, PrintOptions

_HOLE = "\0"  # stands for an op's lines. It is never in printed IR, which escapes it


@dataclass(frozen=True)
class Snapshot:
    lines: list[str]
    owners: list[Operation]
    """For each line, the op that printed it."""
    origins: list[int]
    """For each line, the op of the input that it came from."""

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def line_of(self) -> dict[Operation, int]:
        return dict(zip(reversed(self.owners), range(len(self.owners), 0, -1), strict=True))

    def reads_as(self, other: Snapshot) -> bool:
        return self is other or (self.lines == other.lines and self.origins == other.origins)


class _Printed(NamedTuple):
    snapshot: Snapshot
    indent: str
    parent: Operation | None


class Camera(Listener):
    def __init__(self, root: Operation, written: WrittenNames | None = None) -> None:
        self.root = root
        self.is_stale = True
        self._names = StableNames(root, written or WrittenNames())
        self.inputs = InputOps(root, self._names)
        self._printer = _KeepingPrinter(root, self._names, self.inputs, generic=False)

    def inserted(self, op: Operation) -> None:
        self._outdate(op)
        if self._names.drop_unfit(op):
            self._outdate_users(op.results)

    def erasing(self, op: Operation) -> None:
        self._outdate(op)

    def modified(self, op: Operation) -> None:
        """A type may have changed, which the users of a value print too."""
        self.inserted(op)
        self._outdate_users(op.results)
        for block in (block for region in op.regions for block in region.blocks):
            self._outdate_users(block.arguments)

    def restructured(self, op: Operation) -> None:
        self.modified(op)
        for block in (block for region in op.regions for block in region.blocks):
            for inner in block:
                self.inserted(inner)

    def replacing(self, op: Operation, values: list[Value]) -> None:
        self._names.hand_over(op, values)

    def _outdate(self, op: Operation) -> None:
        self.is_stale = True
        kept = self._printer.kept
        was = kept.pop(op, None)
        for outer in {op.parent, was and was.parent}:  # they differ if it was moved
            while outer:
                kept.pop(outer, None)
                outer = outer.parent

    def _outdate_users(self, values: list[Value]) -> None:
        for value in values:
            for user in value.users:
                self._outdate(user)

    def take(self) -> Snapshot:
        """Verifying would cost more than all the rest, so it waits for a print to go wrong."""
        self.is_stale = False
        try:
            return self._printer.snapshot(self.root)
        except Exception:
            if _is_valid(self.root):
                raise
        return self._take_generic()

    def take_verified(self) -> Snapshot:
        """In the generic form if the payload is not valid, as mlir-opt prints such IR."""
        return self.take() if _is_valid(self.root) else self._take_generic()

    def forget_lines(self) -> None:
        self._printer = _KeepingPrinter(self.root, self._names, self.inputs, generic=False)

    def _take_generic(self) -> Snapshot:
        self.forget_lines()
        printer = _KeepingPrinter(self.root, self._names, self.inputs, generic=True)
        return printer.snapshot(self.root)


class _KeepingPrinter(Printer):
    """Prints a hole for each op, and fills it from `kept`. It leaves an embedded script out."""

    def __init__(
        self, root: Operation, names: StableNames, inputs: InputOps, *, generic: bool
    ) -> None:
        super().__init__(root, PrintOptions(generic=generic, local_scope=True), Budget())
        self.names = names.values
        self.kept: dict[Operation, _Printed] = {}
        self._stable, self._inputs = names, inputs
        self._holes: list[Snapshot] = []

    def snapshot(self, root: Operation) -> Snapshot:
        if root.results and root.results[0] not in self.names:
            self._stable.name_results(root)
        self.budget.output_bytes = 0
        self.operation(root)
        return self._holes.pop()

    def _line(self, indent: str, op: Operation) -> str:
        known = self.kept.get(op)
        if known is None or known.indent != self.indent:
            made = Snapshot([], [], []) if is_script(op) else self._print(op)
            known = self.kept[op] = _Printed(made, self.indent, op.parent)
        self._holes.append(known.snapshot)
        return f"{indent}{_HOLE}{len(self._holes) - 1}"

    def unlocated(self, op: Operation) -> str:
        return self._with_holes(op)

    def region(
        self,
        region: Region,
        *,
        arguments: bool = True,
        implicit: bool = False,
        empty_block: bool = False,
    ) -> str:
        if region.is_implied:
            region.expand()
            self._name_inside(region)
        return super().region(
            region, arguments=arguments, implicit=implicit, empty_block=empty_block
        )

    def _print(self, op: Operation) -> Snapshot:
        holes, first = self._holes, len(self._holes)
        origin = self._inputs.origin(op.location)
        lines: list[str] = []
        owners: list[Operation] = []
        origins: list[int] = []
        for line in (self.indent + self._with_holes(op)).split("\n"):
            if number := line.partition(_HOLE)[2]:
                inner = holes[int(number)]
                lines += inner.lines
                owners += inner.owners
                origins += inner.origins
            else:
                lines.append(f"{line}\n")
                owners.append(op)
                origins.append(origin)
        del holes[first:]
        return Snapshot(lines, owners, origins)

    def _with_holes(self, op: Operation) -> str:
        for region in op.regions:
            if not region.is_implied:
                self._name_inside(region)
        if len(op.results) > 1:
            self.naming.definitions[op] = self._stable.definition(op)
        return super()._line("", op)

    def _name_inside(self, region: Region) -> None:
        self._stable.name_inside(region)
        for number, block in enumerate(region.blocks):
            self.naming.labels[block] = f"^bb{number}"


def _is_valid(root: Operation) -> bool:
    try:
        verify(root)
    except InvalidIR:
        return False
    return True
