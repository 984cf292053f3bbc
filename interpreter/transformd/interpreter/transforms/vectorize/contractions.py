"""A named product becomes one `vector.contract`, with no broadcast of its factors."""

from __future__ import annotations

from typing import Any

from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.vectors import combining_kind
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.vectorize.bodies import loops_of
from transformd.interpreter.transforms.vectorize.request import Request
from transformd.interpreter.transforms.vectorize.space import Space
from transformd.interpreter.transforms.vectorize.transfers import (
    as_vector,
    insert_masked,
    read_whole,
    scalar_of,
    uniform,
    write_whole,
)
from transformd.ir.core import IRMapping, Operation, Value, element_of, with_element
from transformd.ir.dialects import arith, linalg, vector
from transformd.ir.dialects.linalg.contractions import Einsum
from transformd.ir.rewrite import Rewriter


def is_named_product(op: linalg.Structured) -> bool:
    return isinstance(op, Einsum) and op.num_inputs == 2


def require_spanning_factors(op: linalg.Structured) -> None:
    left, right = loops_of(op.maps[0]), loops_of(op.maps[1])
    summed = [loop for loop, kind in enumerate(op.iterators) if kind == linalg.REDUCTION]
    is_spanned = len({*left, *right}) == len(op.iterators)
    if not (is_spanned and summed and all(loop in left and loop in right for loop in summed)):
        raise CannotApply(
            "vector.contract cannot broadcast its factors, and this op does: leave out "
            "{create_named_contraction}"
        )


def casts_of(op: linalg.Structured, number: int) -> list[Operation]:
    """The ops that bring an input's element to the type that a named op computes in."""
    casts: list[Operation] = []
    value = op.payload.arguments[number]
    while value.has_one_use and len((user := value.users[0]).operands) == len(user.results) == 1:
        casts.append(user)
        value = user.results[0]
    return casts


def promoted(rewriter: Rewriter, op: linalg.Structured, number: int, value: Value) -> Value:
    """Elements of input `number`, cast as the body casts them."""
    for cast in casts_of(op, number):
        type = with_element(value.type, cast.results[0].type)
        value = rewriter.insert(IRMapping().clone(cast, [value], [type])).results[0]
    return value


def combiner_in(op: linalg.Structured) -> Operation:
    combiner = reduction_combiner(op)
    assert combiner
    return combiner


def emit_contract(space: Space, op: Any, request: Request) -> list[Value]:
    rewriter, vectors = space.rewriter, []
    for operand, map in zip(op.operands, op.maps, strict=True):
        zero = uniform(rewriter, shaped_type(operand).element)
        vectors.append(read_whole(rewriter, operand, space.extents_along(loops_of(map)), zero))
    lhs, rhs, acc = vectors
    # vector.contract widens its factors itself, but only so.
    casts = casts_of(op, 0) + casts_of(op, 1)
    is_alike = element_of(lhs.type) is element_of(rhs.type)
    if not (is_alike and all(isinstance(cast, arith.ExtF | arith.ExtSI) for cast in casts)):
        lhs, rhs = promoted(rewriter, op, 0, lhs), promoted(rewriter, op, 1, rhs)
    contract = vector.Contract.build(
        rewriter.location,
        lhs=lhs,
        rhs=rhs,
        acc=scalar_of(rewriter, acc),
        indexing_maps=op.maps,
        iterator_types=op.iterators,
        kind=combining_kind(combiner_in(op)),
    )
    [result] = insert_masked(rewriter, contract, space.mask(space.loops))
    return write_whole(rewriter, as_vector(rewriter, result), op.inits[0])
