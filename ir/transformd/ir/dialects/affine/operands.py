"""The syntax and checks for the operands of maps and sets, which most affine ops share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from transformd.ir.core import AffineMap, Attribute, IntegerSet, InvalidIR, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim, Symbol
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol, scope_of
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.affine_parser import AffineReader
from transformd.ir.text.draft import Use

AttrT = TypeVar("AttrT", bound=Attribute)


def syntax_error(p: Parser, draft: Draft, message: str, at: int | None = None) -> InvalidIR:
    """An error that names the op as it was written. It points at that name by default."""
    start = draft.location.index
    return p.error(f"custom op '{p.tokens[start]}' {message}", start if at is None else at)


def parse_attribute(p: Parser, draft: Draft, kind: type[AttrT]) -> AttrT:
    at, found = p.at, p.attribute()
    if not isinstance(found, kind):
        raise syntax_error(p, draft, "invalid kind of attribute specified", at)
    return found


def parse_inputs(p: Parser) -> tuple[list[Use], list[Use]]:
    """`(%dims)[%symbols]`."""
    return p.uses("()"), p.uses("[]") if p.token == "[" else []


def parse_inputs_of(p: Parser, draft: Draft, function: AffineMap | IntegerSet) -> list[Use]:
    dims, symbols = parse_inputs(p)
    what = "affine map" if isinstance(function, AffineMap) else "integer set"
    for role, uses, count in (
        ("dim", dims, function.num_dims),
        ("symbol", symbols, function.num_symbols),
    ):
        if len(uses) != count:
            raise syntax_error(p, draft, f"{role} operand count and {what} {role} count must match")
    return dims + symbols


def spell_inputs(p: Printer, function: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    """`#map(%dims)[%symbols]`."""
    dims, symbols = operands[: function.num_dims], operands[function.num_dims :]
    return f"{p(function)}({p.values(dims)})" + (f"[{p.values(symbols)}]" if symbols else "")


def parse_subscripts(p: Parser, brackets: str = "[]") -> tuple[AffineMap, list[Use]]:
    """`[%i + 1, symbol(%n)]`."""
    reader = AffineReader(p, values=True)
    map = reader.map_of(p.listed(brackets, reader.expr, "in affine map"))
    return map, reader.dim_uses + reader.symbol_uses


def spell_subscripts(
    p: Printer, results: Iterable[AffineExpr], num_dims: int, operands: Sequence[Value]
) -> str:
    def name(leaf: Dim | Symbol) -> str:
        if isinstance(leaf, Dim):
            return p.value(operands[leaf.position])
        return f"symbol({p.value(operands[num_dims + leaf.position])})"

    return ", ".join([each.spell_with(name) for each in results])


def verify_inputs(op: Operation, num_dims: int, operands: Sequence[Value]) -> None:
    scope = scope_of(op)
    if not all(is_valid_dim(value, scope) for value in operands[:num_dims]):
        raise op.error("operand cannot be used as a dimension id")
    if not all(is_valid_symbol(value, scope) for value in operands[num_dims:]):
        raise op.error("operand cannot be used as a symbol")
