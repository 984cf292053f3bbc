"""How the types and attributes inside another are spelled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import mypyc_attr

if TYPE_CHECKING:
    from transformd.ir.core.elements import Resource
    from transformd.ir.core.interned import Interned

MOST_ELEMENTS_IN_DECIMAL: Final = 100


@mypyc_attr(allow_interpreted_subclasses=True)
class Speller:
    """Spells nested values in full. The printer's speller puts aliases in their place."""

    def __init__(
        self,
        most_elements: int | None = None,
        most_in_decimal: int | None = MOST_ELEMENTS_IN_DECIMAL,
    ) -> None:
        self.most_elements = most_elements
        self.most_in_decimal = most_in_decimal

    def __call__(self, value: Interned) -> str:
        return value.text

    def distinct_number(self, value: Interned, written: int) -> int:
        return written

    def resource_name(self, resource: Resource) -> str:
        return resource.name


def spell_pieces(pieces: tuple[str | Interned, ...], speller: Speller) -> str:
    return "".join([each if isinstance(each, str) else speller(each) for each in pieces])


PLAIN: Final = Speller()
