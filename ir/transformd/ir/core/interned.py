"""Immutable values that exist once, so that equality is identity and hashing is free."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from transformd.ir.core import uniquer
from transformd.ir.core.memo import cached_property
from transformd.ir.core.speller import PLAIN, Speller

_LONGEST_QUOTED = 1 << 20
_ABRIDGED_LENGTH = 200


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned:
    """Declare fields as on a frozen dataclass. Every field must be hashable."""

    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        own = vars(cls).get("__annotations__", {})
        added = [name for name, kind in own.items() if "ClassVar" not in str(kind)]
        cls._fields = tuple(dict.fromkeys([*cls._fields, *added]))
        cls.__match_args__ = cls._fields  # type: ignore[misc,attr-defined]

    if not TYPE_CHECKING:
        __new__ = staticmethod(uniquer.new)

    @classmethod
    def _complete(cls, given: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        rest = cls._fields[len(given) :]
        return (*given, *[named[name] if name in named else getattr(cls, name) for name in rest])

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        """Maps field values that mean the same to one spelling."""
        return fields

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self._fields)

    def spell(self, speller: Speller) -> str:
        """This value's text, with each nested type or attribute spelled by `speller`."""
        raise NotImplementedError

    @cached_property
    def text(self) -> str:
        return self.spell(PLAIN)

    @property
    def alias_prefix(self) -> str | None:
        """The printer hoists values that have one, as `#map` or `#map1`."""
        return None

    def parts(self) -> list[Interned]:
        """The types and attributes directly inside."""
        return [each for each in self._leaves() if isinstance(each, Interned)]

    @cached_property
    def measure(self) -> tuple[int, int]:
        """The rough length of the text, and how deeply it nests, found without building it."""
        length, depth = 2, 0
        for each in self._leaves():
            if isinstance(each, Interned):
                length += each.measure[0] + 2
                depth = max(depth, each.measure[1] + 1)
            else:
                length += len(each) if isinstance(each, str | bytes) else 2
        return length, depth

    def _leaves(self) -> Iterator[object]:
        return _flatten(tuple([getattr(self, name) for name in self._fields]))

    def __repr__(self) -> str:
        """The text as a diagnostic quotes it: abridged if it is huge."""
        if self.measure[0] <= _LONGEST_QUOTED:
            return self.text
        return f"{self.spell(_Abridger())[:_ABRIDGED_LENGTH]}..."


def _flatten(items: tuple[object, ...]) -> Iterator[object]:
    for each in items:
        if isinstance(each, tuple):
            yield from _flatten(each)
        else:
            yield each


class _Abridger(Speller):
    def __call__(self, value: Interned) -> str:
        return value.text if value.measure[0] < _ABRIDGED_LENGTH // 8 else "..."
