"""How an op is written, for people: its `syntax` declaration in the look of the IR."""

from __future__ import annotations

import re
from collections.abc import Sequence

from transformd.ir.define import Op
from transformd.ir.define.fields import AttributeField, MixedField, RegionField, ValueField
from transformd.ir.define.kinds import Unit
from transformd.ir.text.syntax_tree import Element, flatten, read_syntax

_UNWANTED_SPACE = re.compile(r"(?<=[(\[<⟨]) | (?=[)\]>⟩,])")
_QUOTED = re.compile(r"`([^`]*)`")  # a directive's parser may show its text as its docstring


def usage(kind: type[Op]) -> str | None:
    """`⟨x⟩?` may be left out, and `…` may repeat. None for an op that parses itself."""
    if kind.syntax is None:
        return None
    results = ", ".join(map(_value, kind.schema.results))
    words = f"{results and f'{results} = '}{kind.name} {_sequence(kind, read_syntax(kind.syntax))}"
    return _UNWANTED_SPACE.sub("", " ".join(words.split()))


def _sequence(kind: type[Op], elements: Sequence[Element]) -> str:
    return " ".join(_element(kind, each) for each in elements)


def _element(kind: type[Op], element: Element) -> str:
    branches = [_sequence(kind, branch) for branch in element.branches]
    match element.kind:
        case "literal":
            return element.words[0]
        case "type":
            return "TYPES" if _is_many(kind, element.words[0]) else "TYPE"
        case "functional":
            return "(TYPES) -> (TYPES)"
        case "optional":
            return f"⟨{' | '.join(branches)}⟩{'?' if len(branches) == 1 else ''}"
        case "any_order":
            return " ".join(f"⟨{branch}⟩?" for branch in branches)
        case "directive":
            shown = _QUOTED.fullmatch(getattr(kind, f"parse_{element.words[0]}").__doc__ or "")
            return shown[1] if shown else element.words[0].upper()
    return _field(kind, element.words[0])


def _is_many(kind: type[Op], name: str) -> bool:
    field = kind.schema.fields.get(name)
    return field is None or field.arity == "many"


def _field(kind: type[Op], name: str) -> str:
    match field := kind.schema.fields.get(name):
        case None:
            keys = ", ".join(_unspelled_keys(kind))
            return keys and f"{'attributes ' if name.endswith('keyword') else ''}{{{keys}}}"
        case AttributeField() if field.kind is Unit:
            return ""  # the keyword beside it says all
        case MixedField():
            return f"[{name.upper()}]"
        case ValueField():
            return _value(field)
        case RegionField():
            return "{…}"
    return name.upper()


def _value(field: ValueField[object]) -> str:
    return f"%{field.name}{'…' if field.arity == 'many' else ''}"


def _unspelled_keys(kind: type[Op]) -> list[str]:
    elements = flatten(read_syntax(kind.syntax or ""))
    spelled = {word for each in elements if each.kind != "literal" for word in each.words}
    return [
        f"{field.key}{'?' if field.arity == 'optional' else ''}"
        for name, field in kind.schema.fields.items()
        if isinstance(field, AttributeField) and name not in spelled
    ]
