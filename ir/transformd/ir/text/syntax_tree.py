"""Reads a `syntax` declaration into its elements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from lark import Lark


class Element(NamedTuple):
    """`kind` is a rule of `syntax.lark`. It has either `words` or `branches`."""

    kind: str
    words: tuple[str, ...] = ()
    branches: tuple[tuple[Element, ...], ...] = ()


@cache
def _grammar() -> Lark:
    from lark import Lark

    return Lark.open("syntax.lark", rel_to=__file__, parser="lalr")


@cache
def read_syntax(text: str) -> tuple[Element, ...]:
    return _sequence(_grammar().parse(text).children[0])


def _sequence(tree: Any) -> tuple[Element, ...]:
    return tuple(map(_element, tree.children))


def _element(tree: Any) -> Element:
    if tree.data in ("optional", "any_order"):
        return Element(str(tree.data), branches=tuple(map(_sequence, tree.children)))
    return Element(str(tree.data), tuple(str(word).strip("'") for word in tree.children))


def flatten(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        for branch in element.branches:
            yield from flatten(branch)
