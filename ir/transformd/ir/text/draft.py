"""What the custom form has said of an op so far."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from transformd.ir.core import I32, Attribute, Block, Location, Region, Type, Value
from transformd.ir.core.attributes import LocationAttr, dense_array_of
from transformd.ir.core.traits import Terminator
from transformd.ir.define import Op, registry
from transformd.ir.define.fields import ValueField

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

Use = int
"""An operand before its type is known: the number of its token."""


class Argument:
    """A region's argument, named in front of the region."""

    def __init__(self, name: Use, type: Type, declared: LocationAttr | None = None) -> None:
        self.name = name
        self.type = type
        self.declared = declared


class Draft:
    """All but `attributes` are keyed by field name. Leave out the types that the fields imply."""

    __slots__ = ("attributes", "location", "operands", "regions", "successors", "types")

    def __init__(self, location: Location) -> None:
        self.location = location
        self.operands: dict[str, list[Use]] = {}
        self.types: dict[str, list[Type]] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: dict[str, list[Region]] = {}
        self.successors: dict[str, list[Block]] = {}

    def finish(self, p: Parser, kind: type[Op]) -> Op:
        schema = kind.schema
        operands: list[Value] = []
        for field in schema.operands:
            uses = self.operands.get(field.name) or []
            types = self.types.get(field.name)
            if types is None:
                types = self._infer(p, kind, field, len(uses)) if uses else []
                self.types[field.name] = types
            if len(uses) != len(types):
                raise p.error(
                    f"custom op '{kind.name}' number of operands and types do not match: "
                    f"got {len(uses)} operands and {len(types)} types",
                    uses[0] if uses else self.location.index,
                )
            for number, use in enumerate(uses):
                operands.append(p.resolve(use, types[number]))
        result_types: list[Type] = []
        for field in schema.results:
            if field.name not in self.types:
                self.types[field.name] = self._infer(p, kind, field, None)
            result_types += self.types[field.name]
        attributes = schema.defaults | self.attributes if schema.defaults else self.attributes
        for role, key in schema.segments.items():
            sizes = [len(self.types[each.name]) for each in schema.by_role[role]]
            attributes[key] = dense_array_of(I32, tuple(sizes))
        regions: list[Region] = []
        for body in schema.regions:
            group = self.regions.get(body.name) or ([Region()] if body.arity == "one" else [])
            if body.implicit:
                for region in group:
                    self._ensure_terminator(region, body.implicit)
            regions += group
        successors = [b for each in schema.successors for b in self.successors.get(each.name, ())]
        return kind(operands, result_types, attributes, regions, successors, self.location)

    def _infer(
        self, p: Parser, kind: type[Op], field: ValueField[Any], count: int | None
    ) -> list[Type]:
        types = kind.schema.infer(field, count, self.types)
        if types is None and (count or field.arity == "one"):
            source = field.like[0] if field.like else field.name
            declared, given = kind.schema.fields[source], self.types.get(source)
            problem = f"invalid kind of type specified for '{source}'"
            if given and isinstance(declared, ValueField):
                wanted = declared.constraint.description
                problem = f"'{source}' must be {wanted}, but got '{given[0]}'"
            raise p.error(f"custom op '{kind.name}' {problem}", p.at - 1)
        return types or []

    def _ensure_terminator(self, region: Region, name: str) -> None:
        if region.blocks:
            terminator = registry.find_op(name)
            assert terminator
            ensure_terminator(region, terminator, self.location)


def ensure_terminator(region: Region, kind: type[Op], location: Location) -> None:
    """Ends the region with an op of `kind`, unless it has a terminator."""
    block = region.blocks[-1] if region.blocks else region.add(Block())
    if block.last is None or Terminator not in block.last.traits:
        block.insert(kind.build(location))
