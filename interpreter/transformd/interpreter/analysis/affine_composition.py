"""Maps together with their operands: composing them, and giving them one canonical spelling.

Each step looks at the IR only to describe the operands by small tuples. The algebra then runs on
those, behind a cache, since tiling asks the same few questions for every loop and operand.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from transformd.interpreter.analysis.affine_sums import CACHE_SIZE, simplify_map, summands
from transformd.ir.core import AffineMap, Value
from transformd.ir.core.affine_expr import (
    MOST_NODES,
    AffineExpr,
    Binary,
    Constant,
    Dim,
    Symbol,
    combine,
)
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine


class Applied(NamedTuple):
    """`operands` are the map's dimensions and then its symbols."""

    map: AffineMap
    operands: list[Value]

    @property
    def dims(self) -> list[Value]:
        return self.operands[: self.map.num_dims]

    @property
    def symbols(self) -> list[Value]:
        return self.operands[self.map.num_dims :]

    def operand_for(self, expr: AffineExpr) -> Value | None:
        """The operand that a bare dimension or symbol stands for."""
        if isinstance(expr, Dim):
            return self.operands[expr.position]
        return (
            self.operands[self.map.num_dims + expr.position] if isinstance(expr, Symbol) else None
        )


def bind(map: AffineMap, operands: Sequence[OpFoldResult]) -> Applied:
    """Writes the literal operands into the map."""
    values = [each for each in operands if isinstance(each, Value)]
    if len(values) != len(operands):
        literals = tuple([None if isinstance(each, Value) else each for each in operands])
        map = _without_literals(map, literals)
    return Applied(map, values)


@lru_cache(CACHE_SIZE)
def _without_literals(map: AffineMap, literals: tuple[int | None, ...]) -> AffineMap:
    plan = [at if value is None else Constant(value) for at, value in enumerate(literals)]
    return _renumber(map, plan)[0]


def _renumber(
    map: AffineMap, plan: Sequence[int | Constant | None]
) -> tuple[AffineMap, tuple[int, ...]]:
    """Each input becomes a constant, is dropped, or is shared with those of the same number.

    Also gives the old positions of the inputs that remain.
    """
    kept: list[int] = []

    def replacements(leaf: type[Dim | Symbol], span: range) -> tuple[list[AffineExpr], int]:
        leaves: dict[int, AffineExpr] = {}
        found: list[AffineExpr] = []
        for at in span:
            entry = plan[at]
            if isinstance(entry, int) and entry not in leaves:
                leaves[entry] = leaf(len(leaves))
                kept.append(at)
            found.append(leaves[entry] if isinstance(entry, int) else entry or Constant(0))
        return found, len(leaves)

    dims, num_dims = replacements(Dim, range(map.num_dims))
    symbols, num_symbols = replacements(Symbol, range(map.num_dims, map.num_inputs))
    return map.substitute(dims, symbols, num_dims, num_symbols), tuple(kept)


@lru_cache(CACHE_SIZE)
def used_inputs(map: AffineMap) -> frozenset[int]:
    dims = [at for result in map.results for at in result.dims]
    return frozenset(dims + [map.num_dims + at for result in map.results for at in result.symbols])


def canonicalize(applied: Applied) -> Applied:
    """Promotes what may be a symbol, inlines constants, and drops unused and repeated operands."""
    map, operands = applied
    if not operands:
        return applied
    firsts: dict[Value, int] = {}
    identities: list[int | Constant] = []
    symbolic: list[bool] = []
    for at, value in enumerate(operands):
        known = constant_int(value)
        identities.append(firsts.setdefault(value, at) if known is None else Constant(known))
        symbolic.append(
            known is not None
            or affine.is_valid_symbol(value)
            or (at >= map.num_dims and not affine.is_valid_dim(value))
        )
    map, kept = _canonical(map, tuple(identities), tuple(symbolic))
    return Applied(map, [operands[at] for at in kept])


@lru_cache(CACHE_SIZE)
def _canonical(
    map: AffineMap, identities: tuple[int | Constant, ...], symbolic: tuple[bool, ...]
) -> tuple[AffineMap, tuple[int, ...]]:
    dims, symbols = range(map.num_dims), range(map.num_dims, map.num_inputs)
    new_dims = [at for at in (*dims, *symbols) if not symbolic[at]]
    new_symbols = [at for at in (*symbols, *dims) if symbolic[at]]
    leaves: dict[int, AffineExpr] = {at: Dim(n) for n, at in enumerate(new_dims)}
    leaves |= {at: Symbol(n) for n, at in enumerate(new_symbols)}
    map = map.substitute(
        [leaves[at] for at in dims], [leaves[at] for at in symbols], len(new_dims), len(new_symbols)
    )
    order, used = new_dims + new_symbols, used_inputs(map)
    map, kept = _renumber(
        map, [identities[at] if n in used else None for n, at in enumerate(order)]
    )
    return map, tuple([order[n] for n in kept])


def compose(applied: Applied) -> Applied:
    """Inlines the `affine.apply` ops behind the operands, then canonicalizes and simplifies."""
    while applied.map.results and (inlined := _inline_first(applied)):
        applied = inlined
    map, operands = canonicalize(applied)
    return Applied(simplify_map(map), operands)


def _inline_first(applied: Applied) -> Applied | None:
    for at, value in enumerate(applied.operands):
        if isinstance(value.op, affine.Apply):
            inner = canonicalize(Applied(value.op.map, value.op.operands))
            map = _inlined(applied.map, at, inner.map)
            if map is None:
                continue
            operands = applied.dims + inner.dims + applied.symbols + inner.symbols
            del operands[at if at < applied.map.num_dims else at + inner.map.num_dims]
            return Applied(map, operands)
        split = value.op
        is_last_digit = isinstance(split, affine.DelinearizeIndex) and value is split.results[-1]
        if is_last_digit and (joined := _rejoin_digits(applied, value)):
            return joined
    return None


def _rejoin_digits(applied: Applied, digit: Value) -> Applied | None:
    """sum(digit * stride for each digit of delinearize(x)) -> x"""
    split = digit.defined_by(affine.DelinearizeIndex)
    assert split
    map, sizes = applied.map, [size for size in split.basis if isinstance(size, int)]
    leaves: dict[Value, AffineExpr] = {value: Dim(n) for n, value in enumerate(applied.dims)}
    leaves |= {value: Symbol(n) for n, value in enumerate(applied.symbols)}
    if len(sizes) != len(split.basis) or not all(each in leaves for each in split.results):
        return None
    strides = accumulate(reversed(sizes), mul, initial=1)
    terms = [leaves[each] * n for each, n in zip(reversed(split.results), strides, strict=False)]
    is_dim = not any(term.symbols for term in terms)
    whole = Dim(map.num_dims) if is_dim else Symbol(map.num_symbols)
    results = tuple([_replace_sum(each, terms, whole) for each in map.results])
    if results == map.results:
        return None
    operands = applied.operands.copy()
    operands.insert(map.num_dims if is_dim else map.num_inputs, split.linear_index)
    return Applied(
        AffineMap(map.num_dims + is_dim, map.num_symbols + (not is_dim), results), operands
    )


def _replace_sum(expr: AffineExpr, terms: list[AffineExpr], whole: AffineExpr) -> AffineExpr:
    if not isinstance(expr, Binary):
        return expr
    if expr.operator == "+" and Counter(terms) <= (present := Counter(summands(expr))):
        return sum((present - Counter(terms)).elements(), whole)
    lhs, rhs = _replace_sum(expr.lhs, terms, whole), _replace_sum(expr.rhs, terms, whole)
    return expr if lhs is expr.lhs and rhs is expr.rhs else combine(expr.operator, lhs, rhs)


@lru_cache(CACHE_SIZE)
def _inlined(outer: AffineMap, at: int, inner: AffineMap) -> AffineMap | None:
    """Input `at` becomes the result of `inner`, whose inputs follow those of `outer`.

    None if that would multiply two dimensions, or be too large: a chain doubles it with each link.
    """
    dims: list[AffineExpr] = [Dim(n) for n in range(outer.num_dims - (at < outer.num_dims))]
    symbols: list[AffineExpr] = [Symbol(n) for n in range(outer.num_inputs - 1 - len(dims))]
    joined = shifted(inner, len(dims), len(symbols))
    if at < outer.num_dims:
        dims.insert(at, joined.results[0])
    else:
        symbols.insert(at - outer.num_dims, joined.results[0])
    map = outer.substitute(dims, symbols, joined.num_dims, joined.num_symbols)
    return map if all(e.size <= MOST_NODES and e.is_well_formed for e in map.results) else None


@lru_cache(CACHE_SIZE)
def shifted(map: AffineMap, num_dims: int, num_symbols: int) -> AffineMap:
    """The same map, behind that many unused dimensions and symbols."""
    dims = [Dim(num_dims + n) for n in range(map.num_dims)]
    symbols = [Symbol(num_symbols + n) for n in range(map.num_symbols)]
    return map.substitute(dims, symbols, num_dims + len(dims), num_symbols + len(symbols))


def concatenate(parts: Sequence[Applied]) -> Applied:
    """One map with the results of all the parts, each over its own operands."""
    dims: list[Value] = []
    symbols: list[Value] = []
    results: list[AffineExpr] = []
    for part in parts:
        results += shifted(part.map, len(dims), len(symbols)).results
        dims += part.dims
        symbols += part.symbols
    return Applied(AffineMap(len(dims), len(symbols), tuple(results)), dims + symbols)


def compose_if_needed(applied: Applied) -> Applied:
    """As `compose`, but a map with nothing to inline is not simplified."""
    if any(isinstance(value.op, affine.Apply) for value in applied.operands):
        applied = compose(applied)
    return canonicalize(applied)


def compose_each(applied: Applied) -> Applied:
    """Composes each result on its own, so that operands come in the order of the results."""
    map, operands = applied
    parts = [Applied(map.with_results([result]), operands) for result in map.results]
    return canonicalize(concatenate([compose_if_needed(part) for part in parts]))
