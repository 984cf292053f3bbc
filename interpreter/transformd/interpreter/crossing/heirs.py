"""Finds what became of the ops and values that a run holds, and the other tool does not track.

All that comes back is text, so an op is known by its kind and by the location that it carries. That
follows an op to any block, and cannot tell it from a copy.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from transformd.interpreter.crossing.merging import Merge
from transformd.interpreter.engine.bindings import Heir, Tracked
from transformd.ir.core import Operation, Value
from transformd.ir.core.location_attributes import attribute_of
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import ConstantLike

Key = TypeVar("Key")
Origins = Mapping[Operation, Operation]
"""For new ops, the old op that each is, or was made from."""


def owner_of(entity: Tracked) -> Operation | None:
    if isinstance(entity, Operation):
        return entity
    return entity.op or (entity.block.parent if entity.block else None)


def present(root: Operation, entities: Iterable[Tracked]) -> list[Tracked]:
    """Those that are in the tree as it crosses, each once."""
    ops = set(root.walk(expand=True))
    blocks = {block for op in ops for region in op.regions for block in region.blocks}
    return [
        each
        for each in dict.fromkeys(entities)
        if (each in ops if isinstance(each, Operation) else each.block in blocks)
    ]


def origins_by_location(merge: Merge, held: Sequence[Tracked]) -> Origins | None:
    """Enough of them to follow `held`, or None if the ops' own locations do not tell."""
    olds, news = merge.old.walk(expand=True), merge.new.walk(expand=True)
    sources = _grouped(olds, _place)
    origins = {op: found[0] for op in news if len(found := sources.get(_place(op), [])) == 1}
    orphans = _orphans(merge, origins)
    was, now = Counter(map(_label, olds)), _grouped(news, _label)
    for op in filter(None, map(owner_of, held)):
        alike = now.get(_label(op), [])
        if not alike and _kind(op) in orphans:
            return None
        if alike and len(sources[_place(op)]) > 1:
            if was[_label(op)] > 1 or len(alike) > 1 or not merge.keeps(op, alike[0]):
                return None
            origins[alike[0]] = op
    return origins


class Heirs:
    """`origins` must be those of every new op that carries the location of a held one."""

    def __init__(self, merge: Merge, origins: Origins) -> None:
        self._merge, self._origins = merge, origins
        news = merge.new.walk(expand=True)
        self._made = _grouped(news, lambda op: (op.name, origins.get(op)))
        self._orphans = _orphans(merge, origins)

    def of(self, entity: Tracked) -> Heir:
        """In the tree that came back."""
        return self._of_op(entity) if isinstance(entity, Operation) else self._of_value(entity)

    def in_doubt(self, entity: Tracked) -> Operation | None:
        """The op that must get no pair, or `entity` would pass for one that is still there."""
        op = owner_of(entity)
        is_argument = isinstance(entity, Value) and entity.op is None
        return op if op and isinstance(self.of(op if is_argument else entity), str) else None

    def _of_op(self, op: Operation) -> Operation | str | None:
        if op is self._merge.old:
            return self._merge.new
        found = self._made.get((op.name, op), [])
        if len(found) > 1:
            found = [each for each in found if symbol_name(each) == symbol_name(op)] or found
        if not found and (orphans := self._orphans.get(_kind(op))):
            if ConstantLike in op.traits:  # it loses its location as it is hoisted
                return orphans[0]
            return f"the other tool may have given this '{op.name}' another location"
        if len(found) > 1:
            return f"the other tool copied this '{op.name}', and the copies cannot be told from it"
        return found[0] if found else None

    def _of_value(self, value: Value) -> Heir:
        op = owner_of(value)
        assert op
        heir = self._of_op(op)
        if isinstance(heir, str) or (heir is None and not value.uses):
            return heir
        found = heir and (self._result(value, op, heir) if value.op else _argument(value, heir))
        return found or f"the other tool replaced or erased this '{op.name}', which gave the value"

    def _result(self, value: Value, op: Operation, heir: Operation) -> Value | None:
        """None if `heir` may be only one part of what replaced the op."""
        if heir.result_types != op.result_types:
            return None
        result = heir.results[value.index]
        is_inner = any(self._origins.get(user) is op for user in result.uses)
        return None if is_inner and not self._merge.keeps(op, heir) else result


def _argument(value: Value, heir: Operation) -> Value | None:
    block = value.block
    assert block and block.region and block.region.op
    for was, now in zip(block.region.op.regions, heir.regions, strict=False):
        if was is block.region and now.blocks:
            place = was.blocks.index(block)
            if place == 0 or len(was.blocks) == len(now.blocks):
                twin = now.blocks[place]
                if twin.argument_types == block.argument_types:
                    return twin.arguments[value.index]
    return None


def _orphans(merge: Merge, origins: Origins) -> dict[object, list[Operation]]:
    """The new ops that come from no known op, by kind."""
    news = merge.new.walk(expand=True)
    return _grouped([op for op in news if op not in origins and op not in merge.kept], _kind)


def _place(op: Operation) -> object:
    return attribute_of(op.location)


def _label(op: Operation) -> object:
    return op.name, _place(op), symbol_name(op)


def _kind(op: Operation) -> object:
    return op.name, frozenset(op.peek_attributes().items()), *op.result_types


def _grouped(
    ops: Iterable[Operation], key: Callable[[Operation], Key]
) -> dict[Key, list[Operation]]:
    groups: dict[Key, list[Operation]] = {}
    for op in ops:
        groups.setdefault(key(op), []).append(op)
    return groups
