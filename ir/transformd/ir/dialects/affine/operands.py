"""The syntax and checks for the operands of maps and sets, which most affine ops share."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import AffineMap, IntegerSet, Value
from transformd.ir.text import Parser, Printer
from transformd.ir.text.draft import Use


def parse_inputs(p: Parser) -> tuple[list[Use], list[Use]]:
    """`(%dims)[%symbols]`."""
    return p.uses("()"), p.uses("[]") if p.token == "[" else []


def spell_inputs(p: Printer, function: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    """`#map(%dims)[%symbols]`."""
    dims, symbols = operands[: function.num_dims], operands[function.num_dims :]
    return f"{p(function)}({p.values(dims)})" + (f"[{p.values(symbols)}]" if symbols else "")
