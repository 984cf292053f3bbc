"""Affine maps and integer sets. Both are attributes themselves, with no wrapper."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence

from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol
from transformd.ir.core.attributes import Attribute
from transformd.ir.core.interned import Interned
from transformd.ir.core.memo import cached_property
from transformd.ir.core.speller import Speller

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda lhs, rhs: -(-lhs // rhs),
}


class AffineMap(Attribute):
    num_dims: int
    num_symbols: int
    results: tuple[AffineExpr, ...]

    @staticmethod
    def identity(rank: int) -> AffineMap:
        return AffineMap.selecting(rank, range(rank))

    @staticmethod
    def selecting(num_dims: int, positions: Iterable[int]) -> AffineMap:
        """The map whose results are the dimensions at `positions`."""
        return AffineMap(num_dims, 0, tuple(map(Dim, positions)))

    @staticmethod
    def constant(value: int) -> AffineMap:
        return AffineMap(0, 0, (Constant(value),))

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @cached_property
    def positions(self) -> tuple[int | None, ...]:
        """For each result, its position if it is a bare dimension."""
        return tuple(each.position if isinstance(each, Dim) else None for each in self.results)

    @cached_property
    def is_identity(self) -> bool:
        return self.positions == tuple(range(self.num_dims))

    @cached_property
    def is_projected_permutation(self) -> bool:
        distinct = len(set(self.positions) - {None})
        return not self.num_symbols and distinct == len(self.results)

    @property
    def is_permutation(self) -> bool:
        return self.is_projected_permutation and len(self.results) == self.num_dims

    @property
    def is_identity_layout(self) -> bool:
        return self.is_identity

    @property
    def alias_prefix(self) -> str:
        return "map"

    def parts(self) -> list[Interned]:
        return []

    @cached_property
    def measure(self) -> tuple[int, int]:
        return 4 * self.num_inputs + sum([each.measure[0] for each in self.results]), 0

    def with_results(self, results: Iterable[AffineExpr]) -> AffineMap:
        return AffineMap(self.num_dims, self.num_symbols, tuple(results))

    def substitute(
        self,
        dims: Sequence[AffineExpr],
        symbols: Sequence[AffineExpr],
        num_dims: int,
        num_symbols: int,
    ) -> AffineMap:
        results = tuple([each.substitute(dims, symbols) for each in self.results])
        return AffineMap(num_dims, num_symbols, results)

    def compose(self, inner: AffineMap) -> AffineMap:
        """`self` after `inner`. The symbols of `self` come first."""
        shifted = [Symbol(self.num_symbols + n) for n in range(inner.num_symbols)]
        dims = [each.substitute((), shifted) for each in inner.results]
        return self.substitute(dims, (), inner.num_dims, self.num_symbols + inner.num_symbols)

    def evaluate(self, inputs: Sequence[int]) -> tuple[int, ...] | None:
        """The results for dimensions and then symbols, or None where one is undefined."""
        try:  # on plain numbers, since interning each step costs ten times as much
            return tuple([self._number(result, inputs) for result in self.results])
        except (ArithmeticError, IndexError):
            pass
        given = [Constant(value) for value in inputs]
        folded = self.substitute(given[: self.num_dims], given[self.num_dims :], 0, 0).results
        values = tuple(each.value for each in folded if isinstance(each, Constant))
        return values if len(values) == len(folded) else None

    def _number(self, expr: AffineExpr, inputs: Sequence[int]) -> int:
        if isinstance(expr, Constant):
            return expr.value
        if isinstance(expr, Dim):
            return inputs[expr.position]
        if isinstance(expr, Symbol):
            return inputs[self.num_dims + expr.position]
        assert isinstance(expr, Binary)
        lhs, rhs = self._number(expr.lhs, inputs), self._number(expr.rhs, inputs)
        number = _OPERATORS[expr.operator](lhs, rhs)
        if not -(1 << 63) <= number < 1 << 63 or (expr.operator == "mod" and rhs < 1):
            raise ArithmeticError
        return number

    @property
    def body(self) -> str:
        """The text without `affine_map<>`, as diagnostics quote it."""
        results = ", ".join([each.text for each in self.results])
        return f"{_spell_inputs(self.num_dims, self.num_symbols)} -> ({results})"

    def spell(self, speller: Speller) -> str:
        return f"affine_map<{self.body}>"


class IntegerSet(Attribute):
    """Each constraint is `== 0` where its flag in `equalities` is set, else `>= 0`."""

    num_dims: int
    num_symbols: int
    constraints: tuple[AffineExpr, ...]
    equalities: tuple[bool, ...]

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @property
    def alias_prefix(self) -> str:
        return "set"

    @cached_property
    def measure(self) -> tuple[int, int]:
        return AffineMap(self.num_dims, self.num_symbols, self.constraints).measure

    def spell(self, speller: Speller) -> str:
        pairs = zip(self.constraints, self.equalities, strict=True)
        body = ", ".join(f"{expr} {'==' if equal else '>='} 0" for expr, equal in pairs)
        return f"affine_set<{_spell_inputs(self.num_dims, self.num_symbols)} : ({body})>"


def _spell_inputs(num_dims: int, num_symbols: int) -> str:
    dims = ", ".join([f"d{n}" for n in range(num_dims)])
    symbols = ", ".join([f"s{n}" for n in range(num_symbols)])
    return f"({dims})[{symbols}]" if symbols else f"({dims})"
