"""Reads what is inside `loc(...)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transformd.ir.core.attributes import LocationAttr
from transformd.ir.core.location_attributes import (
    UNKNOWN_LOC,
    CallSiteLoc,
    FileLoc,
    FusedLoc,
    NameLoc,
    fuse,
)

if TYPE_CHECKING:
    from transformd.ir.text.attribute_parser import AttributeParser

_BYTES_A_PART = 256


def read_location(p: AttributeParser) -> LocationAttr:
    return p.bounded(p.nested(lambda: _read(p)))


def _read(p: AttributeParser) -> LocationAttr:
    if p.token.startswith("#"):
        at, found = p.at, p.attribute()
        if not isinstance(found, LocationAttr):
            raise p.error(f"expected location attribute, but got {found}", at)
        return found
    if p.token.startswith('"'):
        return _file_or_name(p)
    if p.accept("unknown"):
        return UNKNOWN_LOC
    if p.accept("callsite"):
        p.expect("(", "in callsite location")
        callee = read_location(p)
        p.expect("at", "in callsite location")
        caller = read_location(p)
        p.expect(")", "in callsite location")
        return CallSiteLoc(callee, caller)
    if p.accept("fused"):
        return _fused(p)
    raise p.missing("expected location instance")


def _fused(p: AttributeParser) -> LocationAttr:
    metadata = None
    if p.accept("<"):
        metadata = p.attribute()
        p.expect(">", "after fused location metadata")
    parts = p.listed("[]", lambda: read_location(p), "in fused location")
    p.charge_growth(_BYTES_A_PART * sum(len(f.members) for f in parts if isinstance(f, FusedLoc)))
    return fuse(parts, metadata)


def _file_or_name(p: AttributeParser) -> LocationAttr:
    name = p.string()
    if p.accept("("):
        child = read_location(p)
        p.expect(")", "after child location of NameLoc")
        return NameLoc(name, None if child is UNKNOWN_LOC else child)
    if not p.accept(":"):
        return NameLoc(name)
    line = _number(p, "line")
    if not p.accept(":"):
        return FileLoc(name, (line, 0), (line, 0))
    start = end = line, _number(p, "column")
    if p.accept("to"):
        line = _number(p, "line") if p.at_integer() else line
        if not p.accept(":"):
            raise p.missing("expected either integer or `:` post `to` in FileLineColRange")
        end = line, _number(p, "column")
    return FileLoc(name, start, end)


def _number(p: AttributeParser, what: str) -> int:
    if p.at_integer() and 0 <= (number := p.unbounded_integer()) < 1 << 32:
        return number
    raise p.missing(f"expected integer {what} number in FileLineColRange")


class LaterAlias(LocationAttr):
    """Stands for a location whose alias is defined further down."""

    name: str
