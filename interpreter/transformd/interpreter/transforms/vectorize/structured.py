"""Decides whether a structured op can be vectorized, and in which of three ways."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.structured import is_elementwise
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.legality.extents import Believed
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_independent
from transformd.interpreter.transforms.vectorize import bodies, contractions, convolutions
from transformd.interpreter.transforms.vectorize.request import (
    Request,
    has_exactly,
    require_lane_elements,
)
from transformd.interpreter.transforms.vectorize.space import Space
from transformd.ir.core import DYNAMIC, MemRefType, RankedTensorType, Value, VectorType
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg import PARALLEL, REDUCTION
from transformd.ir.dialects.linalg.convolutions import Windowed
from transformd.ir.dialects.vector import Extent
from transformd.ir.rewrite import Rewriter

_SCALABLE_NAMED = (
    "matmul",
    "batch_matmul",
    "matvec",
    "mmt4d",
    "batch_mmt4d",
    "reduce",
    "depthwise_conv_1d_nwc_wc",
)


def vectorize_structured(
    rewriter: Rewriter, op: linalg.Structured, request: Request
) -> list[Value]:
    _require_plain_operands(op)
    bodies.require_vector_forms(op, request)
    if isinstance(op, Windowed):
        convolutions.require_one_window(op, request)
        rewrite = convolutions.unroll_window
    else:
        bodies.require_direct_accesses(op)
        rewrite = bodies.widen_body
        if request.named_contraction and contractions.is_named_product(op):
            contractions.require_spanning_factors(op)
            rewrite = contractions.emit_contract
    covered = [Size(op.operands[number], axis) for number, axis in op.loop_sources]
    extents = request.extents_for(rewriter, op, covered, "loop")
    _require_lowerable_scalables(op, extents)
    require_independent(rewriter, op, "at once")
    for loop, extent in enumerate(extents if request.assume_exact_sizes else ()):
        if op.static_loop_ranges[loop] == DYNAMIC:
            require(rewriter, has_exactly(Believed, op, covered[loop], extent, f"loop {loop}"))
    return rewrite(Space(rewriter, op, extents, exact=request.assume_exact_sizes), op, request)


def _require_plain_operands(op: linalg.Structured) -> None:
    for number, value in enumerate(op.operands):
        require_lane_elements(value)
        if isinstance(value.type, VectorType):
            raise CannotApply(f"operand {number} is a vector already")
        if isinstance(value.type, RankedTensorType | MemRefType) and 0 in value.type.shape:
            raise CannotApply(f"operand {number} is empty, which no vector can be")


def _require_lowerable_scalables(op: linalg.Structured, extents: Sequence[Extent]) -> None:
    """Hardware has scalable rows, and scalable tiles of two parallel axes."""
    scalable = [loop for loop, extent in enumerate(extents) if extent.scalable]
    if not scalable:
        return
    iterators, last = op.iterators, scalable[-1]
    is_reducing_generic = isinstance(op, linalg.Generic) and REDUCTION in iterators
    is_listed = op.name.removeprefix("linalg.") in _SCALABLE_NAMED
    if not (is_listed or is_reducing_generic or is_elementwise(op)):
        raise CannotApply(f"{op.name} takes no scalable sizes: generalize it, or use fixed ones")
    kinds = [iterators[loop] for loop in scalable]
    if len(scalable) > 1 and (scalable != [last - 1, last] or REDUCTION in kinds):
        raise CannotApply("only one loop, or two parallel loops in a row, may be scalable")
    later = range(last + 1, len(extents))
    if iterators[last] == REDUCTION:
        if later or isinstance(op, linalg.Matmul):
            raise CannotApply(
                f"the scalable loop {last} is a reduction, which has to be the last loop, and not "
                "that of a linalg.matmul: make the last parallel loop scalable instead"
            )
    elif wide := [n for n in later if iterators[n] == PARALLEL and extents[n].size != 1]:
        raise CannotApply(
            f"the parallel loop {wide[0]} follows the scalable loop {last}: make that one "
            "scalable instead, or tile it by 1"
        )
