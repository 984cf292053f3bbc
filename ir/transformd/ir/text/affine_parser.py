"""Reads affine expressions, maps and sets from the shared token stream."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from transformd.ir.core.affine_expr import (
    MOST_NODES,
    AffineExpr,
    Constant,
    Dim,
    Operator,
    Symbol,
    combine,
)
from transformd.ir.core.affine_map import AffineMap, IntegerSet
from transformd.ir.core.diagnostics import LimitExceeded
from transformd.ir.text.cursor import Cursor

_TIGHT_OPERATORS = ("*", "floordiv", "ceildiv", "mod")


class AffineReader:
    """Names stand for the declared dimensions and symbols.

    With `values`, operands stand in the expressions instead, as in `[%i + 1, symbol(%n)]`, and
    gather in `dim_uses` and `symbol_uses`.
    """

    def __init__(self, cursor: Cursor, *, values: bool = False) -> None:
        self.p = cursor
        self.reads_values = values
        self.names: dict[str, AffineExpr] = {}
        self.dim_uses: list[int] = []
        self.symbol_uses: list[int] = []

    def map_of(self, results: list[AffineExpr]) -> AffineMap:
        return AffineMap(len(self.dim_uses), len(self.symbol_uses), tuple(results))

    def map_or_set(self) -> AffineMap | IntegerSet:
        p = self.p
        p.listed("()", lambda: self._declare(Dim, self.dim_uses), "in dimensional identifier list")
        if p.token == "[":
            p.listed("[]", lambda: self._declare(Symbol, self.symbol_uses), "in symbol list")
        if p.accept("->"):
            return self.map_of(p.listed("()", self.expr, "in affine map range"))
        if not p.accept(":"):
            raise p.missing("expected '->' or ':'")
        rows = p.listed("()", self._constraint, "in integer set constraint list")
        exprs, equalities = zip(*(rows or [(Constant(0), True)]), strict=True)
        return IntegerSet(len(self.dim_uses), len(self.symbol_uses), exprs, equalities)

    def _declare(self, leaf: Callable[[int], AffineExpr], uses: list[int]) -> None:
        p = self.p
        if not p.at_keyword():
            raise p.missing("expected bare identifier")
        if p.token in self.names:
            raise p.error(f"redefinition of identifier '{p.token}'")
        self.names[p.token] = leaf(len(uses))
        uses.append(p.at)
        p.take()

    def _constraint(self) -> tuple[AffineExpr, bool]:
        p, lhs = self.p, self.expr()
        if p.token not in (">", "<", "=") or p.peek() != "=":
            raise p.error(
                "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"
            )
        relation, _ = p.take(), p.take()
        rhs = self.expr()
        return (rhs - lhs if relation == "<" else lhs - rhs), relation == "="

    def expr(self) -> AffineExpr:
        p, total = self.p, self._term()
        while p.token in ("+", "-"):
            total = self._bounded(total + (self._term() if p.take() == "+" else -self._term()))
        return total

    def _bounded(self, expr: AffineExpr) -> AffineExpr:
        if expr.size > MOST_NODES:
            limit = f"{MOST_NODES} operators and operands in an affine expression"
            raise LimitExceeded(f"exceeded the limit of {limit}", self.p.location())
        return expr

    def _term(self) -> AffineExpr:
        p, lhs = self.p, self._operand()
        while p.token in _TIGHT_OPERATORS:
            at, operator, rhs = p.at, cast(Operator, p.take()), self._operand()
            if operator == "*" and lhs.dims and rhs.dims:
                raise p.error(
                    "non-affine expression: at least one of the multiply operands has to be "
                    "either a constant or symbolic",
                    at,
                )
            if operator != "*" and rhs.dims:
                raise p.error(
                    f"non-affine expression: right operand of {operator} has to be either a "
                    "constant or symbolic",
                    at,
                )
            lhs = self._bounded(combine(operator, lhs, rhs))
        return lhs

    def _operand(self) -> AffineExpr:
        p = self.p
        if p.accept("-"):
            return -p.nested(self._operand)
        if p.accept("("):
            if p.token == ")":
                raise p.error("no expression inside parentheses")
            inner = p.nested(self.expr)
            p.expect(")")
            return inner
        if p.at_integer():
            return Constant(p.integer())
        if self.reads_values and p.accept("symbol"):
            p.expect("(")
            symbol = self._value(Symbol, self.symbol_uses)
            p.expect(")")
            return symbol
        if self.reads_values and p.token.startswith("%"):
            return self._value(Dim, self.dim_uses)
        follows_operator = p.tokens[p.at - 1] in ("+", "-", *_TIGHT_OPERATORS)
        if p.token in ("+", "*") or (follows_operator and not p.at_keyword()):
            raise p.error(
                f"missing {'right' if follows_operator else 'left'} operand of binary operator"
            )
        if not p.at_keyword():
            raise p.error("expected affine expression")
        if p.token not in self.names:
            raise p.missing("use of undeclared identifier")
        return self.names[p.take()]

    def _value(self, leaf: Callable[[int], AffineExpr], uses: list[int]) -> AffineExpr:
        p = self.p
        if not p.token.startswith("%"):
            raise p.missing("expected ssa identifier")
        if p.token not in self.names:
            self.names[p.token] = leaf(len(uses))
            uses.append(p.at)
        return self.names[p.take()]
