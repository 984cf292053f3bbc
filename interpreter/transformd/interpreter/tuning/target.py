"""A request's description of the hardware, which `dlti.query` consults before the payload's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

from transformd.ir.core import (
    F64,
    FALSE,
    I1,
    TRUE,
    ArrayAttr,
    Attribute,
    Budget,
    FloatAttr,
    IntegerAttr,
    InvalidIR,
    Location,
    StringAttr,
    TypeAttr,
)
from transformd.ir.core.record import record
from transformd.ir.core.source import Source
from transformd.ir.dialects import dlti
from transformd.ir.text import Parser
from transformd.ir.text.characters import admit
from transformd.ir.text.scanner import ScannedSource

_CACHE_SIZE = re.compile(r"(?:(.*)\.)?(?:cache\.([^.]+)\.|([^.]+)_cache_)size_in_bytes")
_FORMS = 'give a JSON object, with no comments, or text such as #dlti.map<"tile" = 32>'
_DIGITS = re.compile(r"\d+")


@record
class Target:
    attribute: dlti.Queryable
    is_json: bool
    """JSON has no integer types and no type keys, so its integers and keys fit any."""

    @staticmethod
    def read(given: Mapping[str, Any] | str, budget: Budget) -> Target:
        found = (
            _parse(given, budget) if isinstance(given, str) else from_json(given, "target", budget)
        )
        if not isinstance(found, dlti.Queryable):
            raise InvalidIR("`target` is not a DLTI attribute", field_location("target"), _FORMS)
        return Target(found, not isinstance(given, str))

    def require_cache_sizes(self) -> None:
        for path, size in _leaves(self.attribute, ""):
            if _CACHE_SIZE.fullmatch(path) and not _is_size(size):
                raise InvalidIR(
                    f"`target.{path}` is {size}, which is not a size",
                    field_location("target"),
                    "give a number of bytes, such as 32768",
                )

    def keys_for(self, keys: Sequence[Attribute]) -> list[Attribute]:
        return [
            StringAttr(key.text) if self.is_json and isinstance(key, TypeAttr) else key
            for key in keys
        ]


def field_location(name: str) -> Location:
    return Location(Source(name, ""))


def from_json(value: Any, path: str, budget: Budget, depth: int = 0) -> Attribute:
    """`path` names the value in errors, from its request field down."""
    field = path.partition(".")[0]
    where = field_location(field)
    budget.check_nesting(depth, where)
    match value:
        case bool():
            return TRUE if value else FALSE
        case int() if IntegerAttr(value).value == value:
            return IntegerAttr(value)
        # JSON has one kind of number. A knob's float is left as it is: its op has a type.
        case float() if field == "target" and value.is_integer() and abs(value) < 2**63:
            return IntegerAttr(int(value))
        case float():
            return FloatAttr.of(value, F64)
        case str():
            return StringAttr(value)
        case list():
            return ArrayAttr(
                tuple(
                    from_json(each, f"{path}.{n}", budget, depth + 1)
                    for n, each in enumerate(value)
                )
            )
        case Mapping() if "" not in value:
            return dlti.Map(
                tuple(
                    dlti.Entry(StringAttr(key), from_json(each, f"{path}.{key}", budget, depth + 1))
                    for key, each in value.items()
                )
            )
    kinds = (
        "a 64-bit integer, a number, a string, a boolean, a list, or an object with no empty key"
    )
    raise InvalidIR(f"`{path}` is not a value that an attribute can hold", where, f"give {kinds}")


def _parse(text: str, budget: Budget) -> Attribute:
    source = ScannedSource("target", text.removeprefix("\ufeff"))
    admit(source, budget)
    p = Parser(source, budget)
    if not p.token.startswith("#dlti"):
        raise p.error("`target` is not a DLTI attribute", help=_FORMS)
    found = p.attribute()
    if p.token:
        raise p.error("expected the end of the attribute")
    return found


def cache_levels(description: Attribute) -> dict[str, int]:
    """Each cache's size in bytes, smallest first.

    A cache is `cache.NAME.size_in_bytes` or `NAME_cache_size_in_bytes`, under any device.
    """
    found = [
        (match, size.value)
        for path, size in _leaves(description, "")
        if _is_size(size) and (match := _CACHE_SIZE.fullmatch(path))
    ]
    has_one_device = len({match[1] for match, _ in found}) == 1
    levels = {
        (match[2] or match[3]) if has_one_device else f"{match[1]} {match[2] or match[3]}": size
        for match, size in found
    }
    return dict(sorted(levels.items(), key=lambda level: level[1]))


def _is_size(value: Attribute) -> TypeGuard[IntegerAttr]:
    return isinstance(value, IntegerAttr) and value.type is not I1 and value.value >= 0


def _leaves(attribute: Attribute, path: str) -> Iterator[tuple[str, Attribute]]:
    if not isinstance(attribute, dlti.Queryable):
        yield path[1:], attribute
        return
    for entry in attribute.entries:
        yield from _leaves(entry.value, f"{path}.{entry.key.value}")


def misspelling(key: str, given: Iterable[str]) -> str | None:
    """The given key that was probably meant for `key`. L1 and L2 are not alike."""
    from difflib import get_close_matches

    digits = _DIGITS.findall(key)
    alike = {each.lower(): each for each in given if _DIGITS.findall(each) == digits}
    near = get_close_matches(key.lower()[:200], alike, n=1, cutoff=0.9)
    return alike[near[0]] if near else None
