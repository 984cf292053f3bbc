"""How an op's declared fields map onto its flat lists of operands, results and regions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from transformd.ir.core import Attribute, Operation, Type, Value
from transformd.ir.define.fields import (
    AttributeField,
    Field,
    MixedField,
    RegionField,
    Role,
    ValueField,
    same_type,
)
from transformd.ir.define.kinds import unchanged
from transformd.ir.define.mixed import OpFoldResult, merge_mixed

if TYPE_CHECKING:
    from transformd.ir.define.op import Op

SEGMENTS = {"operand": "operandSegmentSizes", "result": "resultSegmentSizes"}


class Schema:
    """`self_sized` are the roles whose groups the op sizes itself, in place of a segment array."""

    def __init__(self, fields: Iterable[Field[Any]], self_sized: Sequence[Role]) -> None:
        self.fields = {field.name: field for field in fields}
        every = list(self.fields.values())
        values = [field for field in every if isinstance(field, ValueField)]
        self.operands = [field for field in values if field.role == "operand"]
        self.results = [field for field in values if field.role == "result"]
        self.regions = [field for field in every if isinstance(field, RegionField)]
        self.successors = [field for field in every if field.role == "successor"]
        self.tied = [field for field in (*self.operands, *self.results) if field.like]
        self.mixed = [field for field in values if isinstance(field, MixedField)]
        self.attributes = [field for field in every if isinstance(field, AttributeField)]
        self.attributes += [each for field in self.mixed for each in field.attributes]
        self.by_role: dict[Role, Sequence[Field[Any]]] = {
            "operand": self.operands,
            "result": self.results,
            "region": self.regions,
            "successor": self.successors,
        }
        self.self_sized = self_sized
        self.segments = {
            role: SEGMENTS[role]
            for role, group in self.by_role.items()
            if sum(field.arity != "one" for field in group) > 1 and role not in self_sized
        }
        self.defaults: dict[str, Attribute] = {
            field.key: field.default_attribute
            for field in self.attributes
            if field.stored and field.default_attribute
        }
        self.own_keys = frozenset([*(f.key for f in self.attributes), *self.segments.values()])

    def sizes(self, op: Op, role: Role) -> Sequence[int]:
        """How many of the op's operands, say, each operand field holds."""
        if key := self.segments.get(role):
            stored: Any = op.get_attr(key)
            return stored.values  # type: ignore[no-any-return]
        if role in self.self_sized:
            return op.operand_group_sizes() if role == "operand" else op.result_group_sizes()
        group = self.by_role[role]
        rest = len(_all_of(op, role)) - len(group) + 1
        return [1 if field.arity == "one" else rest for field in group]

    def span(self, op: Op, name: str) -> range:
        """The positions that a field covers."""
        field = self.fields[name]
        sizes, index = self.sizes(op, field.role), self.by_role[field.role].index(field)
        start = sum(sizes[:index])
        return range(start, start + sizes[index])

    def items(self, field: Field[Any]) -> Callable[[Any], Sequence[Any]]:
        """Reads a field as a list, whatever its arity."""
        role, group = field.role, self.by_role[field.role]
        index, key = group.index(field), self.segments.get(role)
        fixed_before = all(each.arity == "one" for each in group[:index])
        if fixed_before and (field.arity == "one" or field is group[-1]):
            end = index + 1 if field.arity == "one" else None
            return _range_getter(role, index, end)
        if key:
            return _segment_getter(role, key, index)
        return lambda op: _segment(_all_of(op, role), tuple(self.sizes(op, role)), index)

    def getter(self, field: Field[Any]) -> Callable[[Any], Any]:
        if isinstance(field, AttributeField):
            return _attribute_getter(field.key, field.kind.decode, field.default)
        items, group = self.items(field), self.by_role[field.role]
        if isinstance(field, MixedField):
            return _mixed_getter(field.static, items)
        if field.arity == "many":
            return items
        index = group.index(field)
        if any(each.arity != "one" for each in group[: index + 1]):
            return lambda op: found[0] if (found := items(op)) else None
        return _single_getter(field.role, index)

    def infer(
        self, field: ValueField[Any], count: int | None, known: dict[str, list[Type]]
    ) -> list[Type] | None:
        """The types that the declaration implies for `count` values, given other fields' types."""
        if field.constraint.only:
            return [field.constraint.only] * (int(field.arity == "one") if count is None else count)
        if field.like is None:
            return None
        name, derive = field.like
        source = self.fields[name]
        assert isinstance(source, ValueField)
        types = known[name] if name in known else self.infer(source, None, known)
        if types is None or not (derive is same_type or all(map(source.constraint.accepts, types))):
            return None
        derived = [derive(each) for each in types]
        return derived if source.arity == "many" or count is None else derived * count


def _all_of(op: Operation, role: str) -> list[Any]:
    if role == "operand":
        return op.operands
    if role == "result":
        return op.results
    return list(op.regions) if role == "region" else list(op.successors)


def _segment(items: list[Any], sizes: tuple[int, ...], index: int) -> list[Any]:
    start = 0
    for before in range(index):
        start += sizes[before]
    return items[start : start + sizes[index]]


def _range_getter(role: str, start: int, end: int | None) -> Callable[[Operation], list[Any]]:
    def last_operands(op: Operation) -> list[Any]:
        return op.operands[start:]

    def others(op: Operation) -> list[Any]:
        return _all_of(op, role)[start:end]

    return last_operands if role == "operand" and end is None else others


def _segment_getter(role: str, key: str, index: int) -> Callable[[Operation], list[Any]]:
    is_operand = role == "operand"

    def read(op: Operation) -> list[Any]:
        sizes: Any = op.get_attr(key)
        return _segment(op.operands if is_operand else op.results, sizes.values, index)

    return read


def _single_getter(role: str, index: int) -> Callable[[Operation], Any]:
    def operand(op: Operation) -> Any:
        return op.operands[index]

    def result(op: Operation) -> Any:
        return op.results[index]

    def region(op: Operation) -> Any:
        return op.regions[index]

    def successor(op: Operation) -> Any:
        return op.successors[index]

    return {"operand": operand, "result": result, "region": region, "successor": successor}[role]


def _attribute_getter(
    key: str, decode: Callable[[Any], Any], default: Any
) -> Callable[[Operation], Any]:
    is_raw = decode is unchanged

    def read(op: Operation) -> Any:
        stored = op.get_attr(key)
        return default if stored is None else stored if is_raw else decode(stored)

    return read


def _mixed_getter(
    key: str, dynamic: Callable[[Operation], Sequence[Value]]
) -> Callable[[Operation], tuple[OpFoldResult, ...]]:
    def read(op: Operation) -> tuple[OpFoldResult, ...]:
        stored: Any = op.get_attr(key)
        if stored is None:
            return ()
        static: tuple[int, ...] = stored.values
        return merge_mixed(static, dynamic(op)) if stored.dynamic_places else static

    return read
