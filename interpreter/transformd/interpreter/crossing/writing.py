"""Writes IR in generic form, with its locations, for the other tool to read.

Nobody else sees this text, so values, blocks and aliases are numbered as they come. To number them
as mlir-opt does takes two printings, and several times as long.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from transformd.interpreter.crossing.tool import WITH_LOCATIONS, Generic
from transformd.ir.core import (
    Block,
    Budget,
    Limits,
    Location,
    OpaqueAttr,
    OpaqueType,
    Operation,
    Region,
    UnknownOp,
    Value,
)
from transformd.ir.core.attributes import quote
from transformd.ir.core.interned import Interned
from transformd.ir.core.location_attributes import attribute_of
from transformd.ir.core.memo import Memo
from transformd.ir.core.signature import signature_of
from transformd.ir.core.types import spell_result_types
from transformd.ir.define import Op
from transformd.ir.text.aliases import Aliases, AliasSpeller
from transformd.ir.text.resources import spell_metadata


def write_generic(
    root: Operation, limits: Limits, stand_ins: Mapping[Operation, Location] | None = None
) -> Generic:
    """`stand_ins` give each op a location in place of its own."""
    return _Writer(Budget(limits), stand_ins).file(root)


class _Writer:
    """The screening relies on the layout: each op starts a line, and is indented by its depth."""

    def __init__(self, budget: Budget, stand_ins: Mapping[Operation, Location] | None) -> None:
        self._stand_ins = stand_ins
        self._budget, self._aliases = budget, Aliases(WITH_LOCATIONS, budget)
        self._speller = AliasSpeller(self._aliases)
        self._lines: list[str] = []
        self._values: dict[Value, str] = {}
        self._labels: dict[Block, str] = {}
        self._locations: dict[Location, str] = {}
        self._places: list[str] = []
        self._quoted = Memo(quote)
        self._frames: dict[object, tuple[str, str, str]] = {}
        self._written: set[Interned] = set()

    def file(self, root: Operation) -> Generic:
        self._op("", root)
        aliases = self._aliases
        head = self._speller.definitions([*aliases.names])  # each was named after its parts
        metadata = spell_metadata(aliases.resources, root.location.source, None)
        places = "".join(self._places)
        self._budget.charge_output(len(places) + len(metadata), root.location)
        text = head + places + "\n".join([*self._lines, metadata])
        return Generic(text, _has_raw_strings(self._written))

    def _op(self, indent: str, op: Operation) -> None:
        key: object = signature_of(op)
        if isinstance(op, UnknownOp):
            key = key, op.name, op.properties
        frame = self._frames.get(key)
        if frame is None:
            frame = self._frames[key] = self._frame(op)
        name, properties, ending = frame
        results = f"{self._names(op.results)} = " if op.results else ""
        line = f"{indent}{results}{name}({self._names(op.operands)})"
        if op.successors:
            line += f"[{', '.join([self._label(each) for each in op.successors])}]"
        line += properties
        if op.regions:
            line += " ({"
            for region in op.regions:
                self._add(line, op.location)
                self._region(indent, region)
                line = f"{indent}}}, {{"
            line = f"{indent}}})"
        place = op.location if self._stand_ins is None else self._stand_ins[op]
        self._add(f"{line}{ending}{self._location(place)}", op.location)

    def _region(self, indent: str, region: Region) -> None:
        region.expand()
        inner = indent + "  "
        for block in region.blocks:
            arguments = ", ".join([self._argument(each) for each in block.arguments])
            self._lines.append(f"{indent}{self._label(block)}{arguments and f'({arguments})'}:")
            for op in block:
                self._op(inner, op)

    def _argument(self, value: Value) -> str:
        text = f"{self._name(value)}: {self._spell(value.type)}{self._location(value.location)}"
        self._budget.charge_output(len(text), value.location)
        return text

    def _add(self, line: str, at: Location) -> None:
        self._budget.charge_output(len(line), at)
        self._lines.append(line)

    def _frame(self, op: Operation) -> tuple[str, str, str]:
        """The name, what comes before the regions, and what after: alike for one signature."""
        speller, spent = self._speller, self._budget.output_bytes
        self._aliases.location = op.location
        attributes = op.peek_attributes() | (op.derived_attributes() if isinstance(op, Op) else {})
        own_keys: Collection[str] = op.schema.own_keys if isinstance(op, Op) else ()
        own = sorted([entry for entry in attributes.items() if entry[0] in own_keys])
        others = sorted([entry for entry in attributes.items() if entry[0] not in own_keys])
        self._written.update(attributes.values(), op.operand_types, op.result_types)
        properties = speller.entries(own) if own else ""
        if isinstance(op, UnknownOp) and op.properties:
            properties = self._spell(op.properties)
        dictionary = f" {speller.entries(others)}" if others else ""
        inputs = ", ".join(map(speller, op.operand_types))
        ending = f"{dictionary} : ({inputs}) -> {spell_result_types(op.result_types, speller)}"
        self._budget.output_bytes = spent  # each line pays for itself
        return quote(op.name), properties and f" <{properties}>", ending

    def _location(self, location: Location) -> str:
        text = self._locations.get(location)
        if text is None:
            text = self._locations[location] = f" {self._spell_location(location)}"
        return text

    def _spell_location(self, location: Location) -> str:
        at = None if location.declared else location.written_at
        if at is not None:  # most are such, and to make an attribute of each is slow
            alias = f"#loc_{len(self._places)}"
            self._places.append(f"{alias} = loc({self._quoted[at.file]}:{at.line}:{at.column})\n")
            return f"loc({alias})"
        text = self._spell(attribute_of(location))
        return f"loc({text})" if text[0] == "#" else text

    def _names(self, values: Sequence[Value]) -> str:
        return ", ".join([self._name(value) for value in values])

    def _name(self, value: Value) -> str:
        return self._values.get(value) or self._values.setdefault(value, f"%{len(self._values)}")

    def _label(self, block: Block) -> str:
        return self._labels.get(block) or self._labels.setdefault(block, f"^bb{len(self._labels)}")

    def _spell(self, value: Interned) -> str:
        self._written.add(value)
        return self._speller(value)


def _has_raw_strings(found: set[Interned]) -> bool:
    pending = [*found]
    while pending:
        value = pending.pop()
        if isinstance(value, OpaqueAttr | OpaqueType) and any(
            isinstance(piece, str) and '"' in piece for piece in (value.spelling, *value.rest)
        ):
            return True
        new = set(value.parts()) - found
        found |= new
        pending += new
    return False
