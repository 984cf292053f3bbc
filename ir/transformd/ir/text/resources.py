"""The `{-# ... #-}` section that ends a file: the data of `dense_resource`, and others' entries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from transformd.ir.core.attributes import quote, spell_name
from transformd.ir.core.elements import Resource
from transformd.ir.core.source import Source
from transformd.ir.define import registry

if TYPE_CHECKING:
    from transformd.ir.text.attribute_parser import AttributeParser

Sections = dict[str, dict[str, dict[str, str]]]
"""The text of each value, by section, owner and key."""

_DIALECT, _EXTERNAL = _SECTIONS = "dialect_resources", "external_resources"
_ALIGNMENT_BYTES = 4

_foreign: WeakKeyDictionary[Source, Sections] = WeakKeyDictionary()
"""The entries that no attribute refers to. They pass through with the file that held them."""


def read_metadata(p: AttributeParser) -> None:
    def section() -> None:
        at = p.at
        if not p.at_keyword():
            raise p.error("expected identifier key in file metadata dictionary")
        name = p.take()
        p.expect(":")
        if name not in _SECTIONS:
            raise p.error(f"unknown key '{name}' in file metadata dictionary", at)
        _entries(p, lambda owner, _: _entries(p, lambda key, at: _value(p, name, owner, key, at)))

    p.expect("{-#")
    if p.token != "#-}":
        p.separated(section)
    p.expect("#-}")


def _entries(p: AttributeParser, read: Callable[[str, int], None]) -> None:
    def entry() -> None:
        at, key = p.at, p.key("expected identifier key for 'resource' entry")
        p.expect(":")
        read(key, at)

    p.listed("{}", entry)


def _value(p: AttributeParser, section: str, owner: str, key: str, at: int) -> None:
    if section == _EXTERNAL and p.token in ("true", "false"):
        text = p.take()
    elif section == _EXTERNAL and not p.token.startswith('"0x'):
        text = quote(p.string())
    elif section == _DIALECT and owner == "builtin":
        p.resources[key].alignment, p.resources[key].data = _blob(p, key)
        return
    elif section == _DIALECT and owner in registry.dialects:
        raise p.error(f"unknown 'resource' key '{key}' for dialect '{owner}'", at)
    else:
        text = _spell_blob(*_blob(p, key))
    _foreign.setdefault(p.source, {}).setdefault(section, {}).setdefault(owner, {})[key] = text


def _blob(p: AttributeParser, key: str) -> tuple[int, bytes]:
    wanted = f"expected hex string blob for key '{key}'"
    at, data = p.at, p.hex_string(wanted)
    if len(data) < _ALIGNMENT_BYTES:
        raise p.error(f"{wanted} to encode alignment in first 4 bytes", at)
    alignment = int.from_bytes(data[:_ALIGNMENT_BYTES], "little")
    if alignment & (alignment - 1):
        problem = f"but got non-power-of-2 value: {alignment}"
        raise p.error(f"{wanted} to encode alignment in first 4 bytes, {problem}", at)
    return alignment, data[_ALIGNMENT_BYTES:]


def _spell_blob(alignment: int, data: bytes) -> str:
    return f'"0x{(alignment.to_bytes(_ALIGNMENT_BYTES, "little") + data).hex().upper()}"'


def spell_metadata(used: Mapping[Resource, str], source: Source | None, longest: int | None) -> str:
    """The section, or nothing. Values of more than `longest` characters are left out."""
    foreign = _foreign.get(source, {}) if source else {}
    blobs = {
        name: _spell_blob(each.alignment, each.data)
        for each, name in used.items()
        if each.data is not None
    }
    sections = {
        _DIALECT: {"builtin": blobs, **foreign.get(_DIALECT, {})},
        _EXTERNAL: foreign.get(_EXTERNAL, {}),
    }

    def lines(entries: Mapping[str, object], indent: str) -> str:
        spelled = []
        for key, value in entries.items():
            if isinstance(value, dict):
                if inside := lines(value, f"{indent}  "):
                    spelled.append(f"{indent}{spell_name(key)}: {{\n{inside}\n{indent}}}")
            elif longest is None or len(str(value)) <= longest:
                spelled.append(f"{indent}{spell_name(key)}: {value}")
        return ",\n".join(spelled)

    body = lines(sections, "  ")
    return body and f"\n{{-#\n{body}\n#-}}\n"
