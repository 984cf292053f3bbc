"""Spells types and attributes for one printing: with aliases, and within the limit on output.

Aliases are numbered by depth, then by kind, then in order of first use. A first printing guesses
that order of use is enough, which it is for maps and sets. Where it was not, `settle` says so, and
the IR is printed once more.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mypy_extensions import mypyc_attr

from transformd.ir.core import UNKNOWN, Attribute, Budget, Speller, Type
from transformd.ir.core.attributes import spell_entries
from transformd.ir.core.elements import Resource
from transformd.ir.core.interned import Interned
from transformd.ir.core.speller import MOST_ELEMENTS_IN_DECIMAL

_LONGEST_UNCHARGED = 200
_ROOM_FOR_LONG_TEXTS = 16 << 20


@dataclass(frozen=True)
class PrintOptions:
    generic: bool = False
    local_scope: bool = False
    """Spell everything in place, with no aliases and no resource section."""
    debug_info: bool = False
    unique_names: bool = False
    """Never reuse a value's number in a sibling region."""
    most_elements: int | None = None
    """A larger constant is elided, unless it is a splat."""
    most_in_decimal: int | None = MOST_ELEMENTS_IN_DECIMAL
    longest_resource: int | None = None
    bytecode: bool = False
    """For a request: MLIR's bytecode in place of text, which only another tool can write."""


class Aliases:
    """What the spellers of one printing share."""

    def __init__(self, options: PrintOptions, budget: Budget) -> None:
        self.options = options
        self.budget = budget
        self.location = UNKNOWN  # of the op being printed
        self.names: dict[Interned, str] = {}
        self.numbers: dict[Interned, int] = {}
        self.resources: dict[Resource, str] = {}
        self.resource_names = Counter[str]()
        self.passed_over: list[Interned] = []
        self._counts = Counter[str]()

    def add(self, value: Interned) -> str:
        if value not in self.names:
            prefix = _prefix(value)
            self.names[value] = f"{prefix}{self._counts[prefix] or ''}"
            self._counts[prefix] += 1
        return self.names[value]

    def settle(self) -> bool:
        """Gives the aliases their final order and names. True if the text so far is stale."""
        depths: dict[Interned, int] = {}
        guessed, self.names = self.names, {}
        self._counts.clear()
        for value in sorted(guessed, key=lambda each: (_depth(each, depths), _prefix(each))):
            self.add(value)
        is_stale = self.names != guessed or any(each in guessed for each in self.passed_over)
        if self.numbers and self.names:  # those in the definitions come first in the text
            self.numbers.clear()
            return True
        return is_stale


def _depth(value: Interned, known: dict[Interned, int]) -> int:
    if value not in known:
        inside = max([_depth(part, known) for part in value.parts()], default=0)
        known[value] = inside + 1 if inside or value.alias_prefix else 0
    return known[value]


def _prefix(value: Interned) -> str:
    return f"{'!' if isinstance(value, Type) else '#'}{value.alias_prefix}"


@mypyc_attr(allow_interpreted_subclasses=True)
class AliasSpeller(Speller):
    """One that `borrows` uses the aliases that others define, and defines none of its own."""

    def __init__(self, aliases: Aliases, *, borrows: bool = False) -> None:
        super().__init__(aliases.options.most_elements, aliases.options.most_in_decimal)
        self.aliases = aliases
        self.options = aliases.options
        self.budget = aliases.budget
        self.spelled: dict[Interned, str] = {}
        self._dictionaries: dict[tuple[tuple[str, Attribute], ...], str] = {}
        self._long: dict[Interned, str] = {}
        self._room = _ROOM_FOR_LONG_TEXTS
        self._borrows = borrows

    def forget(self) -> None:
        self.spelled.clear()
        self._dictionaries.clear()
        self._long.clear()

    def __call__(self, value: Interned) -> str:
        return self.spelled.get(value) or self._spell(value)

    def _spell(self, value: Interned) -> str:
        aliases, text = self.aliases, self._long.get(value) or self.in_place(value)
        prefix = None if self.options.local_scope else value.alias_prefix
        if prefix and self._borrows and value not in aliases.names:
            aliases.passed_over.append(value)
        elif prefix:
            text = aliases.add(value)
        if len(text) > _LONGEST_UNCHARGED:  # each use pays, so that no op outgrows the limit
            self.budget.charge_output(len(text), aliases.location)
            if len(text) <= self._room and value not in self._long:
                self._long[value] = text
                self._room -= len(text)
        else:
            self.spelled[value] = text
        return text

    def entries(self, entries: Iterable[tuple[str, Attribute]]) -> str:
        """`{a = 1}`, in the order given."""
        key = tuple(entries)
        text = self._dictionaries.get(key)
        if text is None:
            text = spell_entries(key, self)
            if len(text) <= _LONGEST_UNCHARGED:
                self._dictionaries[key] = text
        return text

    def in_place(self, value: Interned) -> str:
        """With no alias for `value` itself."""
        before = self.budget.output_bytes
        text = value.spell(self)
        self.budget.output_bytes = before
        return text

    def distinct_number(self, value: Interned, written: int) -> int:
        return self.aliases.numbers.setdefault(value, len(self.aliases.numbers))

    def resource_name(self, resource: Resource) -> str:
        names, taken = self.aliases.resources, self.aliases.resource_names
        if resource not in names:
            name = resource.name
            while resource.data is not None and taken[name]:  # the same name in another file
                name = f"{resource.name}_{taken[resource.name]}"
                taken[resource.name] += 1
            names[resource] = name
            taken[name] += 1
        return names[resource]

    def definitions(self, values: list[Interned]) -> str:
        lines = []
        for value in values:
            lines.append(f"{self.aliases.names[value]} = {self.in_place(value)}\n")
            self.budget.charge_output(len(lines[-1]), self.aliases.location)
        return "".join(lines)
