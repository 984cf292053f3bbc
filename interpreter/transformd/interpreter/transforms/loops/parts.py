"""What the loop transforms share: counter arithmetic, and copying and inlining loops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from transformd.interpreter.analysis.accumulations import update_kind
from transformd.interpreter.analysis.affine_composition import Applied, canonicalize
from transformd.interpreter.analysis.bounds import provably_le
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.regions import replace_by_block, with_results
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.overflow_flags import allow_wrapping
from transformd.ir.core import (
    AffineMap,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    Value,
    constant_of,
)
from transformd.ir.core.affine_expr import AffineExpr, Constant, Symbol
from transformd.ir.dialects import affine, arith, linalg, scf
from transformd.ir.dialects.affine.scopes import scope_of
from transformd.ir.interfaces.effects import effects_within
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.rewrite import Point, Rewriter

LoopT = TypeVar("LoopT", bound=ForLoop)

_INDEX_WIDTH = 64


def as_scf(loop: ForLoop) -> scf.For:
    """For a transform that builds new bounds, which it can do only for scf.for and affine.for."""
    if not isinstance(loop, scf.For):
        raise CannotApply(f"it does not know how to change the bounds of '{loop.name}'")
    return loop


def number(rewriter: Rewriter, value: int, type: Type) -> Value:
    """A constant, wrapped to the width of its type."""
    assert isinstance(type, IntegerType | IndexType)
    half = 1 << (_width(type) - 1)
    wrapped = (value + half) % (2 * half) - half
    return rewriter.create(arith.Constant, value=IntegerAttr(wrapped, type), result=type).result


def apply_map(rewriter: Rewriter, map: AffineMap, operands: Sequence[Value]) -> Value:
    """An `affine.apply` exactly as given, with nothing composed or folded."""
    return rewriter.create(affine.Apply, map=map, inputs=operands).result


def apply_to_symbols(rewriter: Rewriter, expr: AffineExpr, symbols: Sequence[Value]) -> Value:
    """As `apply_map`, but for a loop's variable, which may only stand as a dimension."""
    applied = Applied(AffineMap(0, len(symbols), (expr,)), list(symbols))
    if any(affine.is_valid_dim(each) and not affine.is_valid_symbol(each) for each in symbols):
        applied = canonicalize(applied)
    return apply_map(rewriter, *applied)


def _width(type: Type) -> int:
    return type.width if isinstance(type, IntegerType) else _INDEX_WIDTH


def literal(loop: scf.For, value: Value) -> int | None:
    """A constant bound or step, read as the loop compares."""
    found = constant_of(value)
    if not isinstance(found, IntegerAttr):
        return None
    return found.unsigned if loop.is_unsigned else found.signed


def fits(loop: scf.For, value: int) -> bool:
    """Whether the loop's type holds it, read as the loop compares."""
    half = 1 << (_width(loop.step.type) - 1)
    return 0 <= value < 2 * half if loop.is_unsigned else -half <= value < half


def require_fits(loop: scf.For, value: int, what: str) -> None:
    if value < 0 or not fits(loop, value):
        raise CannotApply(f"{what}, {value}, does not fit the loop's type '{loop.step.type}'")


def require_forward(loop: scf.For) -> None:
    if (step := literal(loop, loop.step)) is not None and step <= 0:
        raise CannotApply(f"the loop's step is {step}, and it must be positive")


def has_ordered_bounds(loop: scf.For) -> bool:
    """Whether the upper bound is sure not to lie below the lower one."""
    lower, upper = literal(loop, loop.lower_bound), literal(loop, loop.upper_bound)
    if lower is not None and upper is not None:
        return lower <= upper
    return lower == 0 if loop.is_unsigned else provably_le(loop.lower_bound, loop.upper_bound)


def allow_regrouped_updates(rewriter: Rewriter, loop: Operation) -> None:
    """For a loop whose sums into memory may take in their terms in another order."""
    flagged = [op for op in loop.walk() if getattr(op, "overflow_flags", None)]
    for effect in [*effects_within(loop)] if flagged else ():
        op = effect.op
        if effect.kind == "read" and update_kind(effect):
            totals: Sequence[Value] = op.results
            if isinstance(op, linalg.Structured):
                totals = op.payload.arguments[op.num_inputs :]
            for running in totals:
                allow_wrapping(rewriter, running)


def size_of(ops: Iterable[Operation]) -> int:
    return sum(len(op.walk()) for op in ops)


def carried_positions(loop: ForLoop) -> range:
    """Where the inits lie among the operands."""
    return range(len(loop.operands) - len(loop.results), len(loop.operands))


def control_operands(loop: ForLoop) -> list[Value]:
    return loop.operands[: carried_positions(loop).start]


def continued(rewriter: Rewriter, loop: LoopT) -> LoopT:
    """A copy behind `loop` that starts from its results, and takes over their uses."""
    rewriter.budget.reserve_ops(size_of([loop]), loop.location)
    with rewriter.at(Point.after(loop)):
        copy = rewriter.clone(loop)
    for at, old, new in zip(carried_positions(loop), loop.results, copy.results, strict=True):
        rewriter.replace_uses(old, new)
        rewriter.set_operand(copy, at, old)
    return copy


def carrying_more(
    rewriter: Rewriter, loop: LoopT, inits: Sequence[Value], yielded: Sequence[Value]
) -> LoopT:
    """Replaces `loop` by one with the same body and further iteration arguments."""
    wider = with_results(rewriter, loop, [*loop.result_types, *(init.type for init in inits)])
    field = "init_args" if isinstance(wider, scf.For) else "inits"
    rewriter.update(wider, **{field: [*loop.inits, *inits]})
    for init in inits:
        rewriter.add_argument(wider.body.entry, init.type, init.location)
    end: Operation = wider.body.entry.terminator
    rewriter.set_operands(end, [*end.operands, *yielded])
    rewriter.replace(loop, wider.results[: len(loop.results)])
    return wider


def inline_trips(rewriter: Rewriter, loop: scf.For, trips: int | None) -> None:
    """Removes a loop that runs once or never."""
    if trips == 0:
        rewriter.replace(loop, loop.inits)
    elif trips == 1:
        replace_by_block(rewriter, loop, loop.body.entry, [loop.lower_bound, *loop.inits])


def inline_if_short(rewriter: Rewriter, loop: scf.For) -> None:
    inline_trips(rewriter, loop, trip_counts(loop)[0])


def inline_affine_trip(rewriter: Rewriter, loop: affine.For) -> None:
    """Replaces a loop that runs once, and has one lower bound, by its body."""
    start = loop.induction_variable
    if start.uses:
        with rewriter.at(Point.before(loop), loop.location):
            start = _lower_bound(rewriter, loop)
    replace_by_block(rewriter, loop, loop.body.entry, [start, *loop.inits])


def _lower_bound(rewriter: Rewriter, loop: affine.For) -> Value:
    [bound] = loop.lower_map.results
    if isinstance(bound, Constant):
        scope = scope_of(loop)
        with rewriter.at(Point.start(scope.entry) if scope else rewriter.point):
            return index_constant(rewriter, bound.value)
    if loop.lower_map is AffineMap(0, 1, (Symbol(0),)):
        return loop.lower_operands[0]
    return apply_map(rewriter, loop.lower_map, loop.lower_operands)
