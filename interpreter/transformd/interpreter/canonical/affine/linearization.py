"""Rules for `affine.delinearize_index` and `affine.linearize_index`.

`sizes` here has an entry for each digit; the first is None where the op has no outer bound.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import INDEX, AffineMap, Attribute, IntegerAttr, Value
from transformd.ir.core.affine_expr import AffineExpr, Constant, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine
from transformd.ir.dialects.affine import DelinearizeIndex, LinearizeIndex
from transformd.ir.rewrite import Point, Rewriter

Sizes = Sequence[OpFoldResult | None]


def _split(rewriter: Rewriter, index: Value, sizes: Sizes) -> list[Value]:
    basis = [size for size in sizes if size is not None]
    return rewriter.create(
        DelinearizeIndex, linear_index=index, basis=basis, multi_index=[INDEX] * len(sizes)
    ).results


def _join(rewriter: Rewriter, digits: Sequence[Value], sizes: Sizes, disjoint: bool) -> Value:
    basis = [size for size in sizes if size is not None]
    return rewriter.create(
        LinearizeIndex, multi_index=digits, basis=basis, disjoint=disjoint
    ).linear_index


@folds.on(DelinearizeIndex, LinearizeIndex)
def inline_constant_sizes(op: DelinearizeIndex | LinearizeIndex, rewriter: Rewriter) -> bool:
    """by (%c4) -> by (4)"""
    known = [constant_int(size) for size in op.basis]
    basis = tuple(n if n and n > 0 else size for n, size in zip(known, op.basis, strict=True))
    if basis == op.basis:
        return False
    rewriter.update(op, basis=basis)
    return True


@folds.on(DelinearizeIndex)
def fold_delinearize(
    op: DelinearizeIndex, rewriter: Rewriter
) -> Sequence[Value | Attribute] | None:
    """One digit is the index itself, and the digits of a constant are constants."""
    if len(op.results) == 1:
        return [op.linear_index]
    rest = constant_int(op.linear_index)
    if rest is None or len(op.operands) > 1 or not op.results:
        return None
    digits = []
    for size in reversed(op.padded_basis[1:]):
        assert isinstance(size, int)
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [IntegerAttr(digit, INDEX) for digit in (rest, *reversed(digits))]


@patterns.on(DelinearizeIndex)
def cancel_common_tail(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [a.., x] by (A.., n)) into (B.., n) -> (.., x)"""
    joined = op.linear_index.defined_by(LinearizeIndex)
    if joined is None or not joined.disjoint:
        return False
    pairs = list(zip(reversed(joined.basis), reversed(op.basis), strict=False))
    common = next((n for n, (left, right) in enumerate(pairs) if left != right), len(pairs))
    if not common:
        return False
    digits = joined.multi_index
    if common == len(joined.basis) == len(op.basis) and len(digits) == len(op.results):
        rewriter.replace(op, digits)
        return True
    with rewriter.at(rewriter.point, joined.location):
        head = _join(rewriter, digits[:-common], joined.padded_basis[:-common], True)
    rewriter.replace(op, [*_split(rewriter, head, op.padded_basis[:-common]), *digits[-common:]])
    return True


@patterns.on(DelinearizeIndex)
def drop_unit_sizes(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """A digit of size 1 is 0."""
    sizes = op.padded_basis
    is_unit = [size is not None and constant_int(size) == 1 for size in sizes]
    if not any(is_unit):
        return False
    zero = index_constant(rewriter, 0)
    kept = [size for size, unit in zip(sizes, is_unit, strict=True) if not unit]
    digits = iter(_split(rewriter, op.linear_index, kept) if kept else ())
    rewriter.replace(op, [zero if unit else next(digits) for unit in is_unit])
    return True


@patterns.on(DelinearizeIndex)
def split_last_digit(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [.., x] by (.., m * n)) into (.., m, n) splits x alone."""
    joined = op.linear_index.defined_by(LinearizeIndex)
    if joined is None or not joined.disjoint or not joined.basis:
        return False
    target, product, count = joined.basis[-1], 1, 0
    for size in reversed(op.basis):
        if isinstance(size, Value) or isinstance(target, Value) or product >= target:
            break
        product, count = product * size, count + 1
    *leading, last = joined.multi_index
    if product != target or count < 2:
        return False
    with rewriter.at(rewriter.point, joined.location):
        head = _join(rewriter, leading, joined.padded_basis[:-1], True)
    high = _split(rewriter, head, op.padded_basis[:-count])
    rewriter.replace(op, high + _split(rewriter, last, op.basis[-count:]))
    return True


@folds.on(LinearizeIndex)
def fold_linearize(op: LinearizeIndex, rewriter: Rewriter) -> Value | Attribute | None:
    """One digit is the index itself, and constant digits make a constant."""
    if len(op.multi_index) == 1:
        return op.multi_index[0]
    total = 0
    for value, size in zip(op.multi_index, op.padded_basis, strict=True):
        digit = constant_int(value)
        if digit is None or isinstance(size, Value):
            return None
        total = total * (size or 0) + digit
    return IntegerAttr(total, INDEX)


class _Run(NamedTuple):
    """Digits of a linearization, from `start`, that are the results of `source` from `first`."""

    source: DelinearizeIndex
    start: int
    first: int
    length: int


def _run_at(op: LinearizeIndex, start: int) -> _Run | None:
    digits, sizes = op.multi_index[start:], op.padded_basis[start:]
    source, first = digits[0].defined_by(DelinearizeIndex), digits[0].index
    if source is None:
        return None
    results, source_sizes = source.results[first:], source.padded_basis[first:]
    if sizes[0] != source_sizes[0]:
        is_free = start == first == 0 or (op.disjoint and source_sizes[0] is None)
        is_late = isinstance(sizes[0], Value) and not Dominance().is_available(sizes[0], source)
        if not is_free or is_late:
            return None
    length, most = 1, min(len(digits), len(results))
    while length < most and (digits[length], sizes[length]) == (
        results[length],
        source_sizes[length],
    ):
        length += 1
    return _Run(source, start, first, length) if length > 1 else None


def _product(rewriter: Rewriter, sizes: Sizes) -> OpFoldResult | None:
    if None in sizes:
        return None
    values = [size for size in sizes if isinstance(size, Value)]
    literal = math.prod(size for size in sizes if isinstance(size, int))
    if not values:
        return literal
    product: AffineExpr = Constant(literal)
    for position in range(len(values)):
        product *= Symbol(position)
    return rewriter.create(
        affine.Apply, map=AffineMap(0, len(values), (product,)), inputs=values
    ).result


@patterns.on(LinearizeIndex)
def merge_delinearized_runs(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """Neighbouring digits that one delinearization made, with the same sizes, are one digit."""
    runs: dict[DelinearizeIndex, _Run] = {}
    digits: list[Value] = []
    sizes: list[OpFoldResult | None] = []
    regrouped: list[tuple[DelinearizeIndex, list[Value]]] = []
    at = 0
    while at < len(op.multi_index):
        run = _run_at(op, at)
        if run is None or runs.setdefault(run.source, run) is not run:
            digits.append(op.multi_index[at])
            sizes.append(op.padded_basis[at])
            at += 1
            continue
        source, _, first, length = run
        merged, at = op.padded_basis[at : at + length], at + length
        with rewriter.at(Point.before(source)):
            sizes.append(_product(rewriter, merged))
            if length == len(source.results):
                digits.append(source.linear_index)
                continue
            rewriter.location, coarse = source.location, source.padded_basis
            coarse[first : first + length] = sizes[-1:]
            results = _split(rewriter, source.linear_index, coarse).copy()
            digits.append(results[first])
            results[first : first + 1] = _split(rewriter, results[first], merged)
            regrouped.append((source, results))
    if not runs:
        return False
    rewriter.replace(op, [_join(rewriter, digits, sizes, op.disjoint)])
    for source, results in regrouped:
        rewriter.replace(source, results)
    return True


@patterns.on(LinearizeIndex)
def drop_leading_zero(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """linearize [0, xs..] -> linearize [xs..]"""
    digits = op.multi_index
    if not digits or constant_int(digits[0]) != 0:
        return False
    rewriter.replace(op, [_join(rewriter, digits[1:], op.padded_basis[1:], op.disjoint)])
    return True


@patterns.on(LinearizeIndex)
def drop_unit_digits(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """A digit of size 1 adds nothing, if it is 0 or is promised to be."""
    kept = [
        (digit, size)
        for digit, size in zip(op.multi_index, op.padded_basis, strict=True)
        if size != 1 or not (op.disjoint or constant_int(digit) == 0)
    ]
    if len(kept) == len(op.multi_index):
        return False
    digits, sizes = [digit for digit, _ in kept], [size for _, size in kept]
    joined = _join(rewriter, digits, sizes, op.disjoint) if kept else index_constant(rewriter, 0)
    rewriter.replace(op, [joined])
    return True
