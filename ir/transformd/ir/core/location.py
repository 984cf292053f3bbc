"""Where something came from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from transformd.ir.core.source import Position, Source

if TYPE_CHECKING:
    from transformd.ir.core.attributes import LocationAttr


class Location:
    """A place in a source, and the `loc(...)` that the text declared for it, if any."""

    __slots__ = ("declared", "index", "source")

    def __init__(
        self, source: Source | None = None, index: int = 0, declared: LocationAttr | None = None
    ) -> None:
        self.source = source
        self.index = index
        self.declared = declared

    @property
    def written_at(self) -> Position | None:
        """The place in the text that the user sent."""
        return self.source.locate(self.index) if self.source else None

    @property
    def position(self) -> Position | None:
        """The place that a diagnostic reports: the declared one wins, as in mlir-opt."""
        return (self.declared.position if self.declared else None) or self.written_at


UNKNOWN: Final = Location()
