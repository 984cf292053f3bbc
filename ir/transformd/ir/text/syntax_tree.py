"""Reads an op's `syntax`, from which both its parser and its printer are made.

    source '' offsets sizes strides attributes ':' type(source) 'to' type(result)

'to'                Punctuation or a keyword. Spaces are placed as MLIR places them; '' withholds
                    one, and ' ' adds one.
source              An operand, attribute, region, successor or mixed index list. `attributes` is
                    the dictionary of whatever the syntax spells nowhere else, and
                    `attributes_with_keyword` is the same after the word `attributes`.
type(source)        The types of a field. `operands` and `results` stand for all of them.
functional(a, b)    `(inputs) -> results`.
semi_functional(a, b)
                    `(input) -> result`, with one of each: MLIR's `SemiFunctionType`.
<bounds low high>   Calls the op's `parse_bounds(p, draft)` and `print_bounds(p)`, whose text brings
                    its own leading space. The later names are the attributes that it spells.
[a ^b | c]          Read if its first element is next. Printed if its anchor is present, or differs
                    from its default; the anchor is the field marked `^`, else the first. After `|`
                    comes the alternative.
{a | b}             Optional clauses that each begin with a keyword, and may come in any order.

Every start of the command reads some of these, and loading lark takes longer than a small job.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"'(?P<literal>[^']*)'|type\((?P<type>\w+)\)|functional\((?P<functional>\w+,\s*\w+)\)"
    r"|semi_functional\((?P<semi_functional>\w+,\s*\w+)\)"
    r"|<(?P<directive>[\w\s]+)>|\^(?P<anchor>\w+)|(?P<field>\w+)|(?P<mark>\S)"
)
_GROUPS = {"[": ("optional", "]"), "{": ("any_order", "}")}


class Element(NamedTuple):
    """`kind` names a group of `_TOKEN`, and has `words`; or one of `_GROUPS`, with `branches`."""

    kind: str
    words: tuple[str, ...] = ()
    branches: tuple[tuple[Element, ...], ...] = ()


@cache
def read_syntax(text: str) -> tuple[Element, ...]:
    (elements,) = _branches(_TOKEN.finditer(text), closing=None)
    return elements


def _branches(
    tokens: Iterator[re.Match[str]], closing: str | None
) -> tuple[tuple[Element, ...], ...]:
    branches: list[list[Element]] = [[]]
    for token in tokens:
        kind = str(token.lastgroup)
        text = token[kind]
        if kind == "semi_functional":
            spelled = "' ' '(' type({}) ')' '->' type({})".format(*text.replace(",", " ").split())
            branches[-1] += read_syntax(spelled)
        elif kind != "mark":
            words = [text] if kind == "literal" else text.replace(",", " ").split()
            branches[-1].append(Element(kind, tuple(words)))
        elif text == closing:
            break
        elif text == "|":
            branches.append([])
        else:
            group, end = _GROUPS[text]
            branches[-1].append(Element(group, branches=_branches(tokens, end)))
    else:
        assert closing is None, f"a syntax lacks '{closing}'"
    return tuple(map(tuple, branches))


def flatten(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        for branch in element.branches:
            yield from flatten(branch)


def is_plain(syntax: str) -> bool:
    """Whether it calls no method of its op, and so spells only the op's own fields."""
    return all(each.kind != "directive" for each in flatten(read_syntax(syntax)))
