"""Turns a perfect nest of loops into one loop over all its points."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import prod

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.formulas import Formula, all_of, any_of, equal, less, negation
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.regions import only_op, replace_by_block
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.legality.extents import Bounded, fits_type, positive
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import (
    apply_map,
    as_scf,
    control_operands,
    number,
    require_fits,
    require_forward,
)
from transformd.ir.core import INDEX, AffineMap, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, scf
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike
from transformd.ir.rewrite import Point, Rewriter

Band = Sequence[ForLoop]

_TIMES, _MODULO, _OVER = (
    AffineMap(1, 1, (result,))
    for result in (Dim(0) * Symbol(0), Dim(0) % Symbol(0), Dim(0) // Symbol(0))
)


def bands_under(root: ForLoop) -> list[Band]:
    """The runs of the nest at `root` that can each become one loop, innermost first."""
    nest = [root]
    while inner := only_op(nest[-1].body.entry, type(root)):
        nest.append(inner)
    bands: list[Band] = []
    reason = "its body holds something other than one loop of the same kind"
    while len(nest) > 1:
        start = len(nest) - 1
        while start and not (reason := _obstacle(nest[start - 1 :])):
            start -= 1
        if start < len(nest) - 1:
            bands.append(nest[start:])
        del nest[start:]
    if not bands:
        raise CannotApply(reason)
    return bands


def _obstacle(band: Band) -> str:
    """Why the first loop cannot join the others; empty if it can."""
    outer, inner = band[:2]
    if any(outer.defines_inside(each) for loop in band[1:] for each in control_operands(loop)):
        return "the bounds of an inner loop depend on an outer one"
    if isinstance(outer, affine.For):
        loops = [loop for loop in band if isinstance(loop, affine.For)]
        is_plain = all((each.constant_lower, each.step, each.inits) == (0, 1, []) for each in loops)
        if not all(affine.is_valid_symbol(v) for each in loops for v in each.upper_operands):
            return "the bounds of affine loops must be symbols, since they are multiplied"
        return "" if is_plain else "affine loops must count from 0 by 1, and carry no values"
    outer, inner = as_scf(outer), as_scf(inner)
    if (outer.step.type, outer.is_unsigned) != (inner.step.type, inner.is_unsigned):
        return "the loops must count in one type, and compare alike"
    known = map(constant_int, [*control_operands(outer), *control_operands(inner)])
    if outer.is_unsigned and any(each is None or each < 0 for each in known):
        return "unsigned loops must have constant bounds and steps, below the sign bit"
    if inner.inits != outer.iter_args or outer.yielded != inner.results:
        return "the carried values must pass in order from the outer loop through the inner one"
    if not all(value.has_one_use for value in outer.iter_args):
        return "the body reads a value that the outer loop carries, which one loop would not keep"
    return ""


def _require_countable(rewriter: Rewriter, band: Band) -> None:
    type = band[0].induction_variable.type

    def counts(reader: BoundsReader) -> tuple[list[Form], list[Form]]:
        """The span of each loop, and its trip count, which is negative if the span is."""
        spans, trips = [], []
        for loop in band:
            model = LoopLike.of(loop)
            assert model
            [each] = model.ranges() or ()
            lower, upper = (reader.results(*bound) for bound in (each.lower, each.upper))
            is_empty = isinstance(loop, scf.For) and trip_counts(loop) == [0]
            spans.append(Form(0) if is_empty else reader.least(upper) - reader.most(lower))
            trips.append(reader.combine("ceildiv", spans[-1], reader.form(each.step)))
        return spans, trips

    def is_forward(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        """Two ranges that run backwards are empty, yet their sizes have a positive product."""
        _, trips = counts(reader)
        backwards = (
            all_of([less(one, 0), less(other, 0)]) for one, other in combinations(trips, 2)
        )
        return any_of([negation(any_of(backwards)), *(equal(each, 0) for each in trips)]), ()

    def has_room(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        spans, trips = counts(reader)
        total = reader.product(trips)
        return all_of(fits_type(each, type) for each in (*spans, total)), [total]

    for inner in band[1:]:  # its step is divided by, even where an outer loop is empty
        if isinstance(inner, scf.For) and constant_int(inner.step) is None:
            require(rewriter, positive(band[0], inner.step, "the step of an inner loop"))
    claim = "no two of the coalesced loops have an upper bound below the lower one"
    require(rewriter, Bounded(band[0], claim, is_forward, "two empty loops become one that runs"))
    if type is not INDEX:
        claim = f"the trip count of the whole nest fits '{type}'"
        require(rewriter, Bounded(band[0], claim, has_room, f"a count of {{}} wraps in '{type}'"))


def coalesce(rewriter: Rewriter, bands: Sequence[Band]) -> None:
    """The outermost loop of each band takes over the whole of it."""
    counted = [[loop for loop in band if isinstance(loop, scf.For)] for band in bands]
    for loops in filter(None, counted):
        for loop in loops:
            require_forward(loop)
        require_fits(loops[0], prod(trip_counts(loop)[0] or 1 for loop in loops), "the trip count")
    for band, loops in zip(bands, counted, strict=True):
        _require_countable(rewriter, band)
        outer = band[0]
        users = dict(outer.induction_variable.uses)
        with rewriter.at(Point.before(outer), outer.location):
            if loops:
                first, *others = _merge_counted(rewriter, loops)
            else:
                first, *others = _merge_affine(
                    rewriter, [e for e in band if isinstance(e, affine.For)]
                )
        rewriter.replace_uses(outer.induction_variable, first, users.__contains__)
        for inner, variable in zip(band[1:], others, strict=True):
            replace_by_block(rewriter, inner, inner.body.entry, [variable, *inner.inits])


def _merge_counted(rewriter: Rewriter, band: Sequence[scf.For]) -> list[Value]:
    """Gives the first loop the whole range, and returns what stands for each loop's variable."""
    outer, is_index = band[0], band[0].step.type is INDEX
    ranges = [(loop.lower_bound, loop.step) for loop in band]
    normal = [_normalized(rewriter, loop) for loop in band]
    sizes = [size for _, size, _ in normal]
    total = _index_product(rewriter, sizes) if is_index else _integer_product(rewriter, sizes)
    rewriter.update(outer, lower_bound=normal[0][0], upper_bound=total, step=normal[0][2])
    with rewriter.at(Point.start(outer.body.entry)):
        digits = _digits(rewriter, outer.induction_variable, sizes)
        pairs = reversed(list(zip(digits, ranges, strict=True)))
        return [_scaled(rewriter, digit, *range) for digit, range in pairs][::-1]


def _normalized(rewriter: Rewriter, loop: scf.For) -> tuple[Value, Value, Value]:
    """Zero, the trip count and one."""
    lower, upper, step = loop.operands[:3]
    is_empty = trip_counts(loop) == [0]
    if step.type is INDEX:
        span = (Symbol(1) - Symbol(0)).ceildiv(Symbol(2))
        count = 0 if is_empty else affine_apply(rewriter, span, [lower, upper, step])
        return as_value(rewriter, 0), as_value(rewriter, count), as_value(rewriter, 1)
    if is_empty:
        size = number(rewriter, 0, step.type)
    elif (constant_int(lower), constant_int(step)) == (0, 1):
        return lower, upper, step
    else:
        size = create_folded(rewriter, arith.SubI, lhs=upper, rhs=lower)
        size = create_folded(rewriter, arith.CeilDivSI, lhs=size, rhs=step)
    return number(rewriter, 0, step.type), size, number(rewriter, 1, step.type)


def _index_product(rewriter: Rewriter, sizes: Sequence[Value]) -> Value:
    total: OpFoldResult = 1
    for size in sizes:
        total = affine_apply(rewriter, Symbol(0) * Symbol(1), [total, size])
    return as_value(rewriter, total)


def _integer_product(rewriter: Rewriter, sizes: Sequence[Value]) -> Value:
    total, *others = [size for size in sizes if constant_int(size) != 1] or sizes[:1]
    for size in others:
        total = binary(rewriter, arith.MulI, total, size)
    return total


def _digits(rewriter: Rewriter, count: Value, sizes: Sequence[Value]) -> list[Value]:
    if count.type is INDEX:
        basis = [as_mixed(size) or 1 for size in sizes]  # with a size of 0, this never runs
        types = [INDEX] * len(sizes)
        return rewriter.create(
            affine.DelinearizeIndex, linear_index=count, basis=basis, multi_index=types
        ).results
    leading = next((at for at, size in enumerate(sizes) if constant_int(size) != 1), None)
    digits = []
    for at, size in reversed(list(enumerate(sizes))):
        if constant_int(size) == 1:
            digits.append(number(rewriter, 0, count.type))
        elif at == leading:
            digits.append(count)
        else:
            digits.append(binary(rewriter, arith.RemSI, count, size))
            count = binary(rewriter, arith.DivSI, count, size)
    return digits[::-1]


def _scaled(rewriter: Rewriter, digit: Value, lower: Value, step: Value) -> Value:
    if digit.type is INDEX:
        return as_value(
            rewriter, affine_apply(rewriter, Dim(0) * Symbol(1) + Symbol(0), [digit, lower, step])
        )
    scaled = digit if constant_int(step) == 1 else binary(rewriter, arith.MulI, digit, step)
    return scaled if constant_int(lower) == 0 else binary(rewriter, arith.AddI, scaled, lower)


def _merge_affine(rewriter: Rewriter, band: Sequence[affine.For]) -> list[Value]:
    outer, sizes = band[0], []
    total = _upper_bound(rewriter, outer)
    for loop in band[1:]:
        sizes.append(_upper_bound(rewriter, loop))
        total = apply_map(rewriter, _TIMES, [total, sizes[-1]])
    rewriter.update(outer, upper_map=AffineMap(0, 1, (Symbol(0),)), upper_operands=[total])
    count, digits = outer.induction_variable, []
    with rewriter.at(Point.start(outer.body.entry)):
        for size in reversed(sizes):
            digits.append(apply_map(rewriter, _MODULO, [count, size]))
            count = apply_map(rewriter, _OVER, [count, size])
    return [count, *reversed(digits)]


def _upper_bound(rewriter: Rewriter, loop: affine.For) -> Value:
    kind = affine.Apply if len(loop.upper_map.results) == 1 else affine.Min
    return rewriter.create(kind, map=loop.upper_map, inputs=loop.upper_operands).result
