"""Recognises what a structured op computes, and the part that each of its loops plays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from transformd.ir.core import (
    AffineExpr,
    AffineMap,
    Block,
    FloatType,
    IndexType,
    IntegerType,
    Operation,
    Value,
)
from transformd.ir.core.affine_expr import Binary, Constant, Dim, split_factor
from transformd.ir.core.traits import ConstantLike, Elementwise
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg import PARALLEL, REDUCTION, Structured
from transformd.ir.interfaces.reduction import is_sum_of

Loops = tuple[int, ...]

_SCALAR_HELPERS = ("tensor.extract", "linalg.yield", "linalg.index", "affine.apply")


class ContractionDims(NamedTuple):
    batch: Loops
    m: Loops
    n: Loops
    k: Loops


class ConvolutionDims(NamedTuple):
    """`strides` pair up with `output_image`, and `dilations` with `filter_loop`."""

    batch: Loops
    output_image: Loops
    output_channel: Loops
    filter_loop: Loops
    input_channel: Loops
    depth: Loops
    strides: tuple[int, ...]
    dilations: tuple[int, ...]


def _ordered(loops: Iterable[int]) -> Loops:
    return tuple(sorted(loops))


def _reads(map: AffineMap) -> Counter[int]:
    return Counter(loop for result in map.results for loop in result.dims)


def _plain_loops(op: Structured, map: AffineMap, iterator: str) -> set[int]:
    """The loops of one kind that index exactly one axis, and do so alone."""
    reads, iterators = _reads(map), op.iterators
    loops = (loop for loop in map.positions if loop is not None)
    return {loop for loop in loops if reads[loop] == 1 and iterators[loop] == iterator}


def contraction_dims(op: Structured) -> ContractionDims | None:
    """Classifies the loops of any op with two inputs and one init, whatever its body."""
    if (op.num_inputs, len(op.operands)) != (2, 3):
        return None
    lhs, rhs, out = (_plain_loops(op, map, PARALLEL) for map in op.maps)
    summed = _plain_loops(op, op.maps[0], REDUCTION) & _plain_loops(op, op.maps[1], REDUCTION)
    groups = lhs & rhs & out, (lhs & out) - rhs, (rhs & out) - lhs, summed
    return ContractionDims(*map(_ordered, groups))


def _through_casts(value: Value) -> Value:
    while value.op and len(value.op.operands) == 1 and not value.op.effects():
        value = value.op.operands[0]
    return value


def _binary(value: Value) -> tuple[Operation, list[Value]] | None:
    op = _through_casts(value).op
    if op is None or (len(op.operands), len(op.results)) != (2, 1):
        return None
    return op, [_through_casts(each) for each in op.operands]


def contraction_ops(body: Block) -> tuple[Operation, Operation] | None:
    """`f` and `g`, if the body yields `g(out, f(lhs, rhs))` up to casts and operand order."""
    found = contraction_ops_or_reason(body)
    return None if isinstance(found, str) else found


def contraction_ops_or_reason(body: Block) -> tuple[Operation, Operation] | str:
    if len(body.arguments) != 3:
        return "expected block with 3 arguments"
    if len(body.terminator.operands) != 1:
        return "expected terminator with 1 operand"
    lhs, rhs, out = body.arguments
    outer, casts = _binary(body.terminator.operands[0]), "(modulo unary casts)"
    if outer is None:
        return "expected reduction op to be binary"
    if out not in outer[1]:
        return f"expected reduction to take block argument #2 as one of the operands {casts}"
    inner = _binary(outer[1][outer[1][0] is out])
    if inner is None:
        return "expected elementwise op to be binary"
    if inner[1] not in ([lhs, rhs], [rhs, lhs]):
        return f"expected elementwise op to apply to block arguments {casts}"
    return inner[0], outer[0]


def has_contraction_maps(op: Structured) -> bool:
    return (
        (op.num_inputs, len(op.operands)) == (2, 3)
        and REDUCTION in op.iterators
        and all(map.is_projected_permutation for map in op.maps)
    )


def is_contraction(op: Operation) -> bool:
    """Whether it sums products of two operands, each read through a projected permutation."""
    if not isinstance(op, Structured) or not has_contraction_maps(op):
        return False
    if isinstance(op, linalg.Named):
        return not isinstance(op, linalg.Windowed)
    found = contraction_ops(op.payload)
    return found is not None and is_sum_of(found[1], found[0])


class _ImageAccess:
    """Splits an image's indices into bare loops, and sums of two scaled loops."""

    def __init__(self, map: AffineMap) -> None:
        self.bare: set[int] = set()
        self.partners: dict[int, int] = {}
        self.factors: dict[int, int] = {}
        reads = _reads(map)
        for index in map.results:
            if all(reads[loop] == 1 for loop in index.dims):
                self._add(index)

    def _add(self, index: AffineExpr) -> None:
        if isinstance(index, Dim):
            self.bare.add(index.position)
        if not isinstance(index, Binary) or index.operator != "+":
            return
        (first, first_factor), (second, second_factor) = map(split_factor, (index.lhs, index.rhs))
        if not isinstance(first, Dim) or not isinstance(second, Dim) or first is second:
            return
        self.partners |= {first.position: second.position, second.position: first.position}
        self.factors |= {first.position: first_factor, second.position: second_factor}


def convolution_dims(op: Structured, *, allow_no_window: bool = False) -> ConvolutionDims | None:
    """Classifies the loops of an op whose operands are an image, a filter and an output."""
    return _classify(op, allow_no_window) if (op.num_inputs, len(op.operands)) == (2, 3) else None


def _classify(op: Structured, allow_no_window: bool) -> ConvolutionDims | None:
    image, filter, *_, output = op.maps
    access = _ImageAccess(image)
    kept, out = _plain_loops(op, filter, PARALLEL), _plain_loops(op, output, PARALLEL)
    summed = _plain_loops(op, filter, REDUCTION)
    positions = _ordered(access.partners.keys() & out)
    if not positions and not allow_no_window:
        return None
    window = _ordered(access.partners.keys() & summed)
    return ConvolutionDims(
        batch=_ordered((access.bare & out) - kept),
        output_image=positions,
        output_channel=_ordered((kept & out) - access.bare),
        filter_loop=window,
        input_channel=_ordered(access.bare & summed),
        depth=_ordered(kept & out & access.bare),
        strides=tuple(access.factors[loop] for loop in positions),
        dilations=tuple(access.factors[loop] for loop in window),
    )


def is_elementwise(op: Operation) -> bool:
    """Whether each element of the inits is computed once, from scalars, with no reduction."""
    if not isinstance(op, Structured) or REDUCTION in op.iterators:
        return False
    zero = Constant(0)
    for map in op.maps:
        indexed = map.with_results(result for result in map.results if result is not zero)
        if len(map.results) > map.num_dims or not indexed.is_projected_permutation:
            return False
    writes_once = all(map.is_permutation for map in op.maps[op.num_inputs :])
    return writes_once and all(_is_scalar_op(inner) for inner in op.payload)


def _is_scalar_op(op: Operation) -> bool:
    is_known = Elementwise in op.traits or ConstantLike in op.traits or op.name in _SCALAR_HELPERS
    scalars = IntegerType | IndexType | FloatType
    return is_known and all(isinstance(type, scalars) for type in op.result_types)


def _passed_through(op: Structured) -> Value | None:
    """What an op of parallel loops and one init yields, if its body does nothing else."""
    if REDUCTION in op.iterators or len(op.inits) != 1:
        return None
    end = op.payload.terminator
    return end.operands[0] if op.payload.first is end else None


def fill_value(op: Operation) -> Value | None:
    """The scalar that `op` writes to every element of its init, if that is all it does."""
    if isinstance(op, linalg.Fill):
        return op.operands[0]
    value = _passed_through(op) if isinstance(op, linalg.Generic) else None
    if not isinstance(op, linalg.Generic) or value is None or not op.maps[-1].is_permutation:
        return None
    if not op.inputs:
        return value if value.op and ConstantLike in value.op.traits else None
    is_input = op.num_inputs == 1 and value is op.payload.arguments[0]
    return op.operands[0] if is_input and op.operands[0].type is value.type else None


def is_copy(op: Operation) -> bool:
    """Whether it writes each element of one input, unchanged, to the same place in its init."""
    if not isinstance(op, Structured) or (op.num_inputs, len(op.operands)) != (1, 2):
        return False
    is_in_place = all(map.is_identity for map in op.maps)
    return is_in_place and _passed_through(op) is op.payload.arguments[0]


def reduction_combiner(op: Structured, init: int = 0) -> Operation | None:
    """The one op that joins an init's old element with a new term, and whose result is yielded.

    There is none if anything else in the body reads the old element or that result.
    """
    body = op.payload
    carried, result = body.arguments[op.num_inputs + init], body.terminator.operands[init]
    combiner = result.op
    if combiner is None or combiner.block is not body or len(combiner.results) != 1:
        return None
    is_private = carried.has_one_use and combiner in carried.uses and result.has_one_use
    if not is_private or combiner.effects():
        return None
    others = body.arguments[op.num_inputs :]
    terms = [value for value in combiner.operands if value is not carried]
    return None if _depends_on(terms, others.__contains__, body) else combiner


def _depends_on(values: list[Value], is_source: Callable[[Value], bool], body: Block) -> bool:
    seen: set[Operation] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if is_source(value):
            return True
        if value.op and value.op.block is body and value.op not in seen:
            seen.add(value.op)
            pending += [each for inner in value.op.walk() for each in inner.operands]
    return False
