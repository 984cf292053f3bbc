"""The dlti dialect: attributes that describe a target as nested maps."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from transformd.ir.core import (
    I64,
    INDEX,
    TRUE,
    Attribute,
    DenseElementsAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    OpaqueType,
    Operation,
    Speller,
    StringAttr,
    Type,
    TypeAttr,
)
from transformd.ir.define import registry
from transformd.ir.define.verifier import attribute_checks
from transformd.ir.text import Parser

Key = StringAttr | TypeAttr


class Entry(Attribute):
    key: Key
    value: Attribute

    def spell(self, speller: Speller) -> str:
        return f"#dlti.dl_entry<{speller(self.key)}, {speller(self.value)}>"


class Queryable(Attribute):
    """Entries with distinct keys, which `transform.dlti.query` looks up."""

    mnemonic: ClassVar[str]
    allows_type_keys: ClassVar[bool] = True
    may_be_empty: ClassVar[bool] = False

    entries: tuple[Entry, ...]

    @cached_property
    def mapping(self) -> Mapping[Attribute, Attribute]:
        return {entry.key: entry.value for entry in self.entries}

    def spell(self, speller: Speller) -> str:
        body = ", ".join(f"{speller(each.key)} = {speller(each.value)}" for each in self.entries)
        return f"#{self.mnemonic}<{body}>"

    def fault(self) -> str | None:
        seen = set()
        for entry in self.entries:
            if entry.key is StringAttr(""):
                return "empty string as DLTI key is not allowed"
            if isinstance(entry.key, TypeAttr) and not self.allows_type_keys:
                return f"{self.mnemonic} does not allow type as a key: '{entry.key}'"
            if entry.key in seen:
                return f"repeated DLTI key: {entry.key}"
            seen.add(entry.key)
        return None

    @classmethod
    def parse(cls, p: Parser) -> Attribute:
        def entry() -> Entry:
            if p.token.startswith('"') or (cls.allows_type_keys and p.at_type()):
                key = _parse_key(p)
                p.expect("=")
                return Entry(key, p.attribute())
            at, found = p.at, p.attribute()
            if not isinstance(found, Entry):
                raise p.error("invalid kind of attribute specified", at)
            return found

        start, found = p.at, cls(tuple(p.listed("<>", entry)))
        if not found.entries and not cls.may_be_empty:
            raise p.error("no DLTI entries provided", start)
        if fault := found.fault():
            raise p.error(fault, start)
        return found


class Map(Queryable):
    mnemonic = "dlti.map"
    may_be_empty = True


class LayoutSpec(Queryable):
    mnemonic = "dlti.dl_spec"
    may_be_empty = True

    @property
    def is_data_layout(self) -> bool:
        return True


class DeviceSpec(Queryable):
    mnemonic = "dlti.target_device_spec"
    allows_type_keys = False


class SystemSpec(Queryable):
    mnemonic = "dlti.target_system_spec"
    allows_type_keys = False

    def fault(self) -> str | None:
        for entry in self.entries:
            if not isinstance(entry.value, DeviceSpec):
                return f"value associated with key {entry.key} is not a DLTI device spec"
        fault = super().fault()
        return fault and fault.replace("DLTI key:", f"device ID in {self.mnemonic}:")


class FunctionPointerAlignment(Attribute):
    alignment: int
    function_dependent: bool

    def spell(self, speller: Speller) -> str:
        dependent = str(self.function_dependent).lower()
        return (
            f"#dlti.function_pointer_alignment<{self.alignment}, function_dependent = {dependent}>"
        )


def _parse_key(p: Parser) -> Key:
    if p.token.startswith('"'):
        return StringAttr(p.string())
    if not p.at_type():
        raise p.error("expected a type or a quoted string")
    return TypeAttr(p.type())


@registry.attribute_parser("dlti.dl_entry")
def _parse_entry(p: Parser) -> Attribute:
    p.expect("<")
    key = _parse_key(p)
    p.expect(",")
    entry = Entry(key, p.attribute())
    p.expect(">")
    return entry


@registry.attribute_parser("dlti.function_pointer_alignment")
def _parse_alignment(p: Parser) -> Attribute:
    p.expect("<")
    at, alignment = p.at, p.integer()
    if alignment.bit_count() != 1:
        raise p.error("alignment must be a power of 2", at)
    for token in (",", "function_dependent", "="):
        p.expect(token)
    found = FunctionPointerAlignment(alignment, p.attribute() is TRUE)
    p.expect(">")
    return found


_BY_ATTRIBUTE_NAME = {kind.mnemonic: kind for kind in (Map, LayoutSpec, SystemSpec)}
_LAYOUT_NAMES = {
    f"dlti.{name}"
    for name in (
        "alloca_memory_space",
        "default_memory_space",
        "endianness",
        "function_pointer_alignment",
        "global_memory_space",
        "legal_int_widths",
        "mangling_mode",
        "program_memory_space",
        "stack_alignment",
    )
}


def _verify_attribute(op: Operation, name: str, value: Attribute) -> None:
    if name not in _BY_ATTRIBUTE_NAME:
        raise op.bare_error(f"attribute '{name}' not supported by dialect")
    if not isinstance(value, _BY_ATTRIBUTE_NAME[name]):
        raise op.bare_error(f"'{name}' is expected to be a #{name} attribute")
    if isinstance(value, LayoutSpec) and op.name == "builtin.module":
        for entry in value.entries:
            if fault := _layout_fault(entry):
                raise op.bare_error(fault)
        _verify_nesting(op, value)


def _layout_fault(entry: Entry) -> str | None:
    key = entry.key.value
    if isinstance(key, Type):
        return _type_layout_fault(entry, key)
    if key.startswith("dlti.") and key not in _LAYOUT_NAMES:
        return f"unknown data layout entry name: {key}"
    if key == "dlti.endianness" and entry.value not in (StringAttr("big"), StringAttr("little")):
        return f"'{key}' data layout entry is expected to be either 'big' or 'little'"
    return None


def _type_layout_fault(entry: Entry, type: Type) -> str | None:
    value = entry.value
    if type is INDEX:
        is_width = isinstance(value, IntegerAttr)
        return (
            None if is_width else "expected integer attribute in the data layout entry for 'index'"
        )
    if not isinstance(type, IntegerType | FloatType):
        return (
            None if isinstance(type, OpaqueType) else "unexpected data layout for a built-in type"
        )
    if not isinstance(value, DenseElementsAttr) or value.type.element is not I64:
        return f"expected a dense i64 elements attribute in the data layout entry {entry}"
    if value.type.count not in (1, 2):
        return f"expected 1 or 2 elements in the data layout entry {entry}"
    if value.values()[-1] < value.values()[0]:
        return (
            "preferred alignment is expected to be greater than or equal to the abi alignment in "
            f"data layout entry {entry}"
        )
    return None


def _verify_nesting(op: Operation, spec: LayoutSpec) -> None:
    named = {key: value for key, value in spec.mapping.items() if isinstance(key, StringAttr)}
    for outer in op.ancestors():
        around = outer.attributes.get(LayoutSpec.mnemonic)
        if isinstance(around, LayoutSpec) and any(
            around.mapping.get(key, value) is not value for key, value in named.items()
        ):
            raise op.bare_error("data layout does not combine with layouts of enclosing ops").note(
                "enclosing op with data layout", outer.location
            )


attribute_checks["dlti"] = _verify_attribute
for _kind in (Map, LayoutSpec, DeviceSpec, SystemSpec):
    registry.attribute_parser(_kind.mnemonic)(_kind.parse)
