"""Looks keys up in the DLTI attributes around an op.

As in MLIR 22, only one attribute is ever consulted: the alphabetically first one on the nearest op
that has any.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transformd.ir.core import Attribute, Operation
from transformd.ir.dialects.dlti import Queryable


class Scope(NamedTuple):
    op: Operation
    name: str
    attribute: Queryable


class Walk(NamedTuple):
    """How far a list of keys leads: `reached` is the attribute after the first `depth` of them."""

    reached: Attribute
    depth: int


def scopes(op: Operation) -> Iterator[Scope]:
    """Every DLTI attribute on `op` or around it. The first shadows the rest."""
    for holder in (op, *op.ancestors()):
        for name, attribute in sorted(holder.attributes.items()):
            if isinstance(attribute, Queryable):
                yield Scope(holder, name, attribute)


def follow(attribute: Attribute, keys: Sequence[Attribute]) -> Walk:
    for depth, key in enumerate(keys):
        if not isinstance(attribute, Queryable) or key not in attribute.mapping:
            return Walk(attribute, depth)
        attribute = attribute.mapping[key]
    return Walk(attribute, len(keys))
