"""Turns an arith or math op on tensors into a `linalg.generic` of the op on scalars."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_equal
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.shapes import sizes_of
from transformd.interpreter.legality.extents import provable
from transformd.interpreter.legality.judge import holds
from transformd.ir.core import (
    DYNAMIC,
    I1,
    AffineMap,
    Block,
    IRMapping,
    Operation,
    RankedTensorType,
    Region,
    Value,
    element_of,
)
from transformd.ir.core.traits import Elementwise
from transformd.ir.dialects import arith, linalg, tensor
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def maps_over_tensors(op: Operation) -> bool:
    return Elementwise in op.traits and any(
        isinstance(value.type, RankedTensorType) for value in op.operands
    )


@RULES.on(Operation)
def as_generic(op: Operation, rewriter: Rewriter) -> list[Value] | None:
    """A scalar operand, such as a select's condition, serves every element."""
    if isinstance(op, arith.Select) and not _has_one_shape(rewriter, op):
        return None
    tensors = [value for value in op.operands if isinstance(value.type, RankedTensorType)]
    inits = [_init(rewriter, result, tensors) for result in op.results]
    rank, operands = len(linalg.shape_of(tensors[0].type)), [*op.operands, *inits]
    body = Block([element_of(value.type) for value in operands], op.location)
    scalars = [element_of(type) for type in op.result_types]
    inner = body.insert(IRMapping().clone(op, body.arguments[: len(op.operands)], scalars))
    body.insert(linalg.Yield.build(op.location, values=inner.results))
    maps = [AffineMap.selecting(rank, range(len(linalg.shape_of(x.type)))) for x in operands]
    generic = linalg.Generic.of(op.operands, inits, maps, [linalg.PARALLEL] * rank, Region([body]))
    return rewriter.insert(generic).results


def _has_one_shape(rewriter: Rewriter, op: arith.Select) -> bool:
    """A scalar condition chooses a whole tensor, so the two may differ in size."""
    if op.condition.type is not I1 or DYNAMIC not in linalg.shape_of(op.result.type):
        return True

    def statement(reader: BoundsReader) -> Formula:
        return all_equal(reader.sizes(op.true_value), reader.sizes(op.false_value))

    condition = provable(op, "its two tensors have the same sizes", statement)
    return holds(rewriter, condition, "an 'arith.select' of whole tensors is not converted")


def _init(rewriter: Rewriter, result: Value, tensors: list[Value]) -> Value:
    if same := next((value for value in tensors if value.type is result.type), None):
        return same
    pairs = zip(sizes_of(rewriter, tensors[0]), linalg.shape_of(result.type), strict=True)
    sizes = [as_value(rewriter, size) for size, stated in pairs if stated == DYNAMIC]
    return rewriter.create(tensor.Empty, dynamic_sizes=sizes, result=result.type).result
