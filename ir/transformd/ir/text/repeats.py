"""Reads an op as an earlier one was read whose text differs only in the names of its values.

A model repeats its layers, and unrolled code its lines. Where an op's text ends is known only once
it has been read, so the lengths that its name has had so far are tried in turn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from transformd.ir.core import Location, Operation, Region
from transformd.ir.core.memo import Memo
from transformd.ir.core.signature import signature_of
from transformd.ir.define import Op
from transformd.ir.define.op import signature_checks
from transformd.ir.text.draft import Draft
from transformd.ir.text.syntax_tree import is_plain

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

_MOST_LENGTHS: Final = 4
_LONGEST: Final = 64
_MOST_READINGS: Final = 20_000
_LOOKAHEAD: Final = 2
"""The tokens after an op that may have decided where it ends."""


def _reads_only_tokens(kind: type[Op]) -> bool:
    if kind.syntax is None:
        return getattr(kind.parse, "__func__", None) in signature_checks
    return is_plain(kind.syntax) and not (kind.schema.regions or kind.schema.successors)


may_repeat: Final = Memo(_reads_only_tokens)


class _Reading:
    def __init__(self, op: Op, draft: Draft, start: int) -> None:
        fields = op.schema.operands
        self.offsets = [use - start for each in fields for use in draft.operands.get(each.name, ())]
        self.signature = signature_of(op)


class Repeats:
    def __init__(self) -> None:
        self._lengths: dict[object, list[int]] = {}
        self._readings: dict[tuple[object, ...], _Reading] = {}

    def read(self, p: Parser, kind: type[Op], location: Location) -> Operation | None:
        """The op whose name was just read, if its text has been seen before."""
        start, lengths = p.at, self._lengths.get(kind)
        if lengths is None:
            return None
        for length in lengths:
            found = self._readings.get(_key(kind, p.tokens, start, length))
            if found is not None:
                p.at = start + length
                signature = found.signature
                operands = [
                    p.resolve(start + offset, signature.operand_types[number])
                    for number, offset in enumerate(found.offsets)
                ]
                regions = [Region(deferred=body) for body in signature.bodies]
                return signature.create(operands, regions, location)
        return None

    def remember(self, p: Parser, op: Op, draft: Draft, start: int) -> None:
        length, lengths = p.at - start, self._lengths.setdefault(type(op), [])
        if length > _LONGEST or len(self._readings) >= _MOST_READINGS:
            return
        if any(region.deferred is None for region in op.regions):
            return
        if length not in lengths:
            lengths.insert(0, length)
            del lengths[_MOST_LENGTHS:]
        self._readings[_key(type(op), p.tokens, start, length)] = _Reading(op, draft, start)


def _key(kind: object, tokens: list[str], start: int, length: int) -> tuple[object, ...]:
    parts: list[object] = [kind, length]
    for at in range(start, min(start + length + _LOOKAHEAD, len(tokens))):
        token = tokens[at]
        parts.append(None if token.startswith("%") else token)
    return tuple(parts)
