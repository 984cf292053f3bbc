"""Help for `inf` and `nan`, which MLIR has no literal for."""

from __future__ import annotations

import math
import re

from transformd.ir.core import F32, Diagnostic, floats
from transformd.ir.core.source import Source
from transformd.ir.core.types import FLOAT_TYPES

_SPECIAL = re.compile(r"\s*([-+]?(?:inf|infinity|nan))\b", re.IGNORECASE)
_FLOAT = r"(b?f[0-9]\w*|tf32)\b"
_TYPE_AFTER = re.compile(rf"[^:]*+:\s*(?:\w+<[-\d?x\[\] ]*(?:complex<)?)?{_FLOAT}")
_TYPE_BEFORE = re.compile(rf"array<\s*{_FLOAT}[^<>]*+\Z")


def advice_on_special_float(source: Source, error: Diagnostic) -> str | None:
    at = error.location.written_at
    if not at or not at.line or not error.message.startswith("expected"):
        return None
    rest = source.text.split("\n", at.line - source.first_line)[-1]
    start = at.column - 1 - rest[: at.column - 1].endswith("-")
    literal = _SPECIAL.match(rest, start)
    if not literal:
        return None
    named = _TYPE_BEFORE.search(rest, 0, start) or _TYPE_AFTER.match(rest, start)
    type, value = FLOAT_TYPES.get(named[1], F32) if named else F32, float(literal[1])
    bits = floats.encode(value, type)
    stored = floats.decode(bits, type)
    if stored != value and not (math.isnan(stored) and math.isnan(value)):
        return f"{type} has no {literal[1]}"
    digits = -(-type.width // 4)
    return f"write {literal[1]} as its bits in hexadecimal: 0x{bits:0{digits}X} for {type}"
