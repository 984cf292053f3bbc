"""Drops the results of `affine.min` and `affine.max` that are never the one taken."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from transformd.interpreter.analysis.linear_forms import Form, greatest, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.rules import folder
from transformd.interpreter.transforms.drivers import canonical_patterns
from transformd.ir.core import Value
from transformd.ir.core.affine_expr import AffineExpr
from transformd.ir.dialects import affine
from transformd.ir.rewrite import GreedyDriver, Rewriter, RuleTable


def _contenders(op: affine.Extremum, reader: BoundsReader) -> list[AffineExpr]:
    """Of results that are always equal, the first stays."""
    sign = 1 if isinstance(op, affine.Min) else -1

    def beats(form: Form, other: Form) -> bool:
        most = greatest((form - other) * sign)
        return most is not None and most <= 0

    kept: list[tuple[AffineExpr, Form]] = []
    for result, form in zip(op.map.results, reader.results(op.map, op.operands), strict=True):
        if not any(beats(other, form) for _, other in kept):
            kept = [*(each for each in kept if not beats(form, each[1])), (result, form)]
    return [result for result, _ in kept]


def _simplify(
    rewriter: Rewriter,
    ops: Sequence[affine.Extremum],
    contenders: Callable[[affine.Extremum], Sequence[AffineExpr]],
) -> bool:
    table = RuleTable()

    @table.on(affine.Extremum)
    def drop_outdone(op: affine.Extremum, rewriter: Rewriter) -> bool:
        kept = contenders(op)
        if is_shorter := len(kept) < len(op.map.results):
            rewriter.update(op, map=op.map.with_results(kept))
        return is_shorter

    rules = RuleTable(canonical_patterns(affine.Extremum, affine.Apply), table)
    return GreedyDriver(rewriter, folder, rules).run_on(ops)


def simplify_extrema(rewriter: Rewriter, ops: Sequence[affine.Extremum]) -> bool:
    """By the bounds that the payload implies. Returns whether anything changed."""
    return _simplify(rewriter, ops, lambda op: _contenders(op, BoundsReader()))


def simplify_within(
    rewriter: Rewriter, ops: Sequence[affine.Extremum], ranges: Mapping[Value, range]
) -> None:
    """By `ranges` alone, and only where they leave one result."""

    def winner(op: affine.Extremum) -> Sequence[AffineExpr]:
        reader = BoundsReader()
        for value in op.operands:
            stated = ranges.get(value)
            reader.define(
                value, unknown([Form(stated[0])], [Form(stated[-1])]) if stated else unknown()
            )
        kept = _contenders(op, reader)
        return kept if len(kept) == 1 else op.map.results

    _simplify(rewriter, ops, winner)
