"""What `loc(...)` can hold."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from transformd.ir.core.attributes import Attribute, LocationAttr, quote
from transformd.ir.core.location import Location
from transformd.ir.core.source import Position
from transformd.ir.core.speller import Speller


class UnknownLoc(LocationAttr):
    def spell(self, speller: Speller) -> str:
        return "loc(unknown)"


UNKNOWN_LOC = UnknownLoc()


class FileLoc(LocationAttr):
    """A range of a file. It is a point where both ends are the same."""

    file: str
    start: tuple[int, int]
    end: tuple[int, int]

    @cached_property
    def position(self) -> Position:
        return Position(self.file, *self.start)

    def spell(self, speller: Speller) -> str:
        (line, column), (last_line, last_column) = self.start, self.end
        end = f" to {'' if last_line == line else last_line}:{last_column}"
        return f"loc({quote(self.file)}:{line}:{column}{'' if self.end == self.start else end})"


class NameLoc(LocationAttr):
    name: str
    child: LocationAttr | None = None

    @cached_property
    def position(self) -> Position | None:
        return self.child.position if self.child else None

    @property
    def callers(self) -> list[LocationAttr]:
        return self.child.callers if self.child else []

    def spell(self, speller: Speller) -> str:
        child = f"({_nested(self.child, speller)})" if self.child else ""
        return f"loc({quote(self.name)}{child})"


class CallSiteLoc(LocationAttr):
    callee: LocationAttr
    caller: LocationAttr

    @cached_property
    def position(self) -> Position | None:
        return self.callee.position or self.caller.position

    @property
    def callers(self) -> list[LocationAttr]:
        return [self.caller, *self.caller.callers]

    def spell(self, speller: Speller) -> str:
        return f"loc(callsite({_nested(self.callee, speller)} at {_nested(self.caller, speller)}))"


class FusedLoc(LocationAttr):
    """Build one with `fuse`."""

    metadata: Attribute | None
    members: tuple[LocationAttr, ...]

    @cached_property
    def position(self) -> Position | None:
        return next((part.position for part in self.members if part.position), None)

    def spell(self, speller: Speller) -> str:
        metadata = f"<{speller(self.metadata)}>" if self.metadata else ""
        parts = ", ".join([_nested(part, speller) for part in self.members])
        return f"loc(fused{metadata}[{parts}])"


def fuse(locations: Iterable[LocationAttr], metadata: Attribute | None = None) -> LocationAttr:
    """Flattens fusions of the same metadata, and drops what is unknown or repeated."""
    parts: dict[LocationAttr, None] = {}
    for each in dict.fromkeys(locations):
        if isinstance(each, FusedLoc) and each.metadata is metadata:
            parts |= dict.fromkeys(each.members)
        elif each is not UNKNOWN_LOC:
            parts[each] = None
    kept = tuple(parts) or (UNKNOWN_LOC,)
    return FusedLoc(metadata, kept) if metadata or len(kept) > 1 else kept[0]


def attribute_of(location: Location) -> LocationAttr:
    """What the text declared, or else the place where it was written."""
    if location.declared:
        return location.declared
    at = location.written_at
    return FileLoc(at.file, at[1:], at[1:]) if at else UNKNOWN_LOC


def _nested(location: LocationAttr, speller: Speller) -> str:
    text = speller(location)
    return text if text[0] == "#" else text[len("loc(") : -1]
