"""Rules for the ops that put a vector together from parts, or take it apart."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.rules import create_folded, folds, patterns
from transformd.interpreter.build.vectors import (
    MOST_ELEMENTS,
    constant_with,
    linear_index,
    position_of,
    replace_by_broadcast,
    replace_by_shape_cast,
    replace_by_truth,
    splatted,
    strides_of,
    walk_box,
)
from transformd.ir.core import DenseElementsAttr, IntegerAttr, Value, VectorType
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded


@folds.on(vector.Insert, vector.InsertStridedSlice, benefit=2)
def insert_of_all(
    op: vector.Insert | vector.InsertStridedSlice, rewriter: Rewriter
) -> Folded | None:
    """insert(x, y) -> x, where x covers y"""
    return op.value if op.value.type is op.dest.type else None


@folds.on(vector.Insert)
def overwritten_insert(op: vector.Insert, rewriter: Rewriter) -> bool:
    """insert(x, insert(y, v, p), p) -> insert(x, v, p)"""
    earlier = op.dest.defined_by(vector.Insert)
    if earlier is None or earlier.position != op.position:
        return False
    rewriter.set_operand(op, 1, earlier.dest)
    return True


@folds.on(vector.Insert, benefit=0)
def insert_of_constants(op: vector.Insert, rewriter: Rewriter) -> Folded | None:
    """insert(constant, constant) -> constant"""
    is_costly = op.dest.type.count > MOST_ELEMENTS and not op.result.has_one_use
    if is_costly or not (op.is_static and op.is_exact):
        return None
    return constant_with(op.dest, op.static_position, op.value)


@patterns.on(vector.Insert)
def insert_as_broadcast(op: vector.Insert, rewriter: Rewriter) -> bool:
    """insert(x, v) -> broadcast(x), where x has every element"""
    leading = extents_of(op.dest.type)[: len(op.static_position)]
    is_whole = isinstance(op.value.type, VectorType) and all(e == Extent(1) for e in leading)
    return is_whole and replace_by_broadcast(rewriter, op, op.value)


@patterns.on(vector.Insert, vector.Shuffle)
def mixture_of_one_splat(op: vector.Insert | vector.Shuffle, rewriter: Rewriter) -> bool:
    """op(broadcast(s), broadcast(s)) -> broadcast(s)"""
    first, second = map(splatted, op.operands[:2])
    return first is second and replace_by_broadcast(rewriter, op, first)


@patterns.on(vector.Insert)
def inserts_as_elements(op: vector.Insert, rewriter: Rewriter) -> bool:
    """A chain of inserts that writes every element -> from_elements"""
    type = op.result.type
    is_last = not any(
        isinstance(user, vector.Insert) and user.dest is op.result for user in op.result.users
    )
    chain = _covering_inserts(op) if is_last and not type.is_scalable else []
    if not chain:
        return False
    rewriter.budget.reserve_ops(type.count, op.location)
    elements: list[Value] = [op.value] * type.count
    for insert in reversed(chain):
        parts = [insert.value]
        if isinstance(insert.value.type, VectorType):
            parts = rewriter.create(vector.ToElements, source=insert.value).results
        start = linear_index(insert.static_position, type.shape)
        elements[start : start + len(parts)] = parts
    rewriter.replace_with(op, vector.FromElements, elements=elements, result=type)
    return True


def _covering_inserts(last: vector.Insert) -> list[vector.Insert]:
    """The fewest inserts, newest first, that leave nothing of their destination; else none."""
    chain = [last]
    while earlier := chain[-1].dest.defined_by(vector.Insert):
        chain.append(earlier)
    if not all(insert.is_exact for insert in chain):
        return []
    positions = [insert.static_position for insert in chain]
    if any(not insert.result.has_one_use for insert in chain[1:]) or any(
        index < 0 for position in positions for index in position
    ):
        return []
    # A row counts as written once all of its parts do, up to the whole vector: position ().
    shape, written = last.result.type.shape, set[tuple[int, ...]]()
    parts: Counter[tuple[int, ...]] = Counter()
    for count, position in enumerate(positions, 1):
        row = position
        while row not in written:
            if not row:
                return chain[:count]
            written.add(row)
            row = row[:-1]
            parts[row] += 1
            if parts[row] < shape[len(row)]:
                break
    return []


@folds.on(vector.ToElements)
def known_elements(op: vector.ToElements, rewriter: Rewriter) -> Sequence[Folded] | None:
    """to_elements(from_elements(xs)) -> xs, and to_elements(broadcast(s)) -> s, s, ..."""
    if scalar := splatted(op.source):
        return [scalar] * len(op.results)
    maker = op.source.defined_by(vector.FromElements)
    return list(maker.operands) if maker else None


@patterns.on(vector.ToElements)
def elements_of_broadcast(op: vector.ToElements, rewriter: Rewriter) -> bool:
    """to_elements(broadcast(x)) -> to_elements(x), repeated"""
    maker = op.source.defined_by(vector.Broadcast)
    if maker is None or not isinstance(maker.source.type, VectorType):
        return False
    own = (1,) * maker.added + maker.source.type.shape
    strides = [stride * (size != 1) for size, stride in zip(own, strides_of(own), strict=True)]
    elements = rewriter.create(vector.ToElements, source=maker.source).results
    rewriter.replace(op, [elements[number] for number in walk_box(op.source.type.shape, strides)])
    return True


@folds.on(vector.FromElements)
def known_vector(op: vector.FromElements, rewriter: Rewriter) -> Folded | None:
    """from_elements(to_elements(x)) -> x, and from_elements(constants) -> constant"""
    maker = op.operands[0].defined_by(vector.ToElements)
    if maker and maker.results == op.operands and maker.source.type is op.result.type:
        return maker.source
    known = list(takewhile(bool, map(constant_scalar, op.operands)))
    if len(known) < len(op.operands):
        return None
    return DenseElementsAttr.of(op.result.type, [each for each in known if each])


@patterns.on(vector.FromElements)
def elements_as_broadcast(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements(s, s, ...) -> broadcast(s)"""
    first = op.operands[0]
    return all(each is first for each in op.operands) and replace_by_broadcast(rewriter, op, first)


@patterns.on(vector.FromElements)
def elements_as_shape_cast(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements(x[p, 0], x[p, 1], ...) -> shape_cast(x[p])"""
    first = op.operands[0].defined_by(vector.Extract)
    if first is None or not first.is_static or first.source.type.is_scalable:
        return False
    shape, count = first.source.type.shape, len(op.operands)
    start = linear_index(first.static_position, shape)
    leading = [n for n in range(len(shape)) if math.prod(shape[n:]) == count]
    if not leading or start % count:
        return False
    for number, element in enumerate(op.operands, start):
        extract = element.defined_by(vector.Extract)
        if extract is None or extract.source is not first.source:
            return False
        if list(extract.static_position) != position_of(number, shape):
            return False
    position = first.static_position[: leading[-1]]
    part = create_folded(rewriter, vector.Extract, source=first.source, position=position)
    return replace_by_shape_cast(rewriter, op, part)


# For each predicate, its answer when the bound is past the last step by at least this much.
_PAST_THE_STEPS = {
    "ult": (1, True),
    "uge": (1, False),
    "ule": (0, True),
    "ugt": (0, False),
    "ne": (1, True),
    "eq": (1, False),
}


@patterns.on(vector.Step)
def step_below_bound(op: vector.Step, rewriter: Rewriter) -> bool:
    """cmpi(step, c) -> constant, where c is past every step"""
    for user in () if op.result.type.is_scalable else op.result.users:
        if isinstance(user, arith.CmpI) and user.predicate in _PAST_THE_STEPS:
            margin, truth = _PAST_THE_STEPS[user.predicate]
            bound = constant_scalar(user.rhs)
            if isinstance(bound, IntegerAttr) and bound.signed >= op.result.type.count - 1 + margin:
                replace_by_truth(rewriter, user, truth)
                return True
    return False
