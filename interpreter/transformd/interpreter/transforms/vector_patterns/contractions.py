"""Lowers `vector.contract` and `vector.outerproduct`, and folds arithmetic into them.

A contraction that its strategy has no form for is unrolled a loop at a time, until it has one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from transformd.interpreter.build.arithmetic import binary, select
from transformd.interpreter.build.vectors import combiner_of, shape_of, vector_type
from transformd.interpreter.transforms.vector_patterns.emit import (
    UNIT_AXIS,
    broadcast,
    combine,
    convert,
    extract,
    insert,
    masked,
    positions,
    replace_by_rows,
    stacked,
    transpose,
    unmask,
    zeros,
)
from transformd.ir.core import (
    AffineMap,
    FloatType,
    IntegerType,
    Type,
    Value,
    VectorType,
    element_of,
)
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

_UNROLL = RuleTable()
_TO_OUTER_PRODUCTS, _TO_DOTS, _TO_ARITHMETIC = (RuleTable(_UNROLL) for _ in range(3))
BY_STRATEGY = {
    "dot": _TO_DOTS,
    "llvmintr": _UNROLL,
    "outerproduct": _TO_OUTER_PRODUCTS,
    "parallelarith": _TO_ARITHMETIC,
}
OUTER_PRODUCTS, OF_EXTENSIONS, OF_PRODUCTS = RuleTable(), RuleTable(), RuleTable()


def loops_of(op: vector.Contract) -> list[list[int]]:
    """The loop of each axis of `lhs`, `rhs` and `acc`."""
    return [[loop for loop in map.positions if loop is not None] for map in op.indexing_maps]


def _is_plain_sum(op: vector.Contract) -> bool:
    element = element_of(op.acc.type)
    if isinstance(op.acc.type, VectorType) and not op.acc.type.rank:
        return False  # its parts would be contractions to a scalar, which may not be valid
    is_uniform = op.lhs.type.element is op.rhs.type.element is element
    return op.kind == "add" and is_uniform and combiner_of("add", element) is not None


def _multiply(rewriter: Rewriter, lhs: Value, rhs: Value) -> Value:
    is_float = isinstance(element_of(lhs.type), FloatType)
    return binary(rewriter, arith.MulF if is_float else arith.MulI, lhs, rhs)


def _multiply_into(
    rewriter: Rewriter, kind: str, lhs: Value, rhs: Value, acc: Value | None, mask: Value | None
) -> Value:
    if not acc:
        return _multiply(rewriter, lhs, rhs)
    if (
        kind == "add"
        and isinstance(acc.type, VectorType)
        and isinstance(acc.type.element, FloatType)
    ):
        total = rewriter.insert(vector.FMA([lhs, rhs, acc], [lhs.type])).results[0]
        return select(rewriter, mask, total, acc) if mask else total
    return combine(rewriter, kind, _multiply(rewriter, lhs, rhs), acc, mask)


class _Factor(NamedTuple):
    value: Value
    loops: list[int]

    def along(self, rewriter: Rewriter, loop: int, *, first: bool) -> Value:
        """With the axis of `loop` first, or last."""
        is_placed = self.loops[0 if first else -1] == loop
        return self.value if is_placed else transpose(rewriter, self.value, (1, 0))


def _matrix_product(op: vector.Contract) -> tuple[_Factor, _Factor, int] | None:
    """The factor with the result's rows, the other one, and the loop that they are summed over."""
    lhs, rhs, acc = loops_of(op)
    kinds = tuple(op.iterator_types)
    if kinds.count("reduction") != 1 or not (len(kinds) == 2 or kinds[2:] == ("reduction",)):
        return None
    if len(acc) != len(kinds) - 1:
        return None
    summed = kinds.index("reduction")
    factors = _Factor(op.lhs, lhs), _Factor(op.rhs, rhs)
    rows, columns = factors if acc[0] in lhs else factors[::-1]
    if set(rows.loops) != {acc[0], summed} or set(columns.loops) != {*acc[1:], summed}:
        return None
    return None if len(acc) == 2 and 0 not in lhs else (rows, columns, summed)


def _widens(narrow: Type, wide: Type) -> bool:
    if not all(combiner_of("add", type) for type in (narrow, wide)):
        return False
    match narrow, wide:
        case (FloatType() as a, FloatType() as b) | (IntegerType() as a, IntegerType() as b):
            return a is b or a.width < b.width
    return narrow is wide


def _widened(rewriter: Rewriter, value: Value, element: Type) -> Value:
    if element_of(value.type) is element:
        return value
    return convert(
        rewriter, arith.ExtF if isinstance(element, FloatType) else arith.ExtSI, value, element
    )


@_TO_OUTER_PRODUCTS.on(vector.Contract)
def as_outer_products(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, acc) -> outerproduct(a[:, k], b[k, :], acc) for each k"""
    found, element = _matrix_product(op), element_of(op.acc.type)
    if not found or not all(_widens(factor.type.element, element) for factor in (op.lhs, op.rhs)):
        return False
    rows, columns, summed = found
    steps, is_scalable = op.loop_extents[summed]
    if is_scalable:
        return False
    root, mask = unmask(rewriter, op)
    operands = [factor.along(rewriter, summed, first=True) for factor in (rows, columns)]
    mask = mask and transpose(rewriter, mask, [summed, *loops_of(op)[2]])
    total = op.acc
    for (at,) in positions(rewriter, [steps]):
        parts = [extract(rewriter, operand, at) for operand in operands]
        lhs, rhs = (_widened(rewriter, part, element) for part in parts)
        lanes = mask and extract(rewriter, mask, at)
        total = masked(
            rewriter,
            lanes,
            vector.OuterProduct,
            lhs=lhs,
            rhs=rhs,
            acc=total,
            kind=op.kind,
            result=total.type,
        )
    rewriter.replace(root, [total])
    return True


@_TO_DOTS.on(vector.Contract)
def as_dot_products(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, acc) -> [reduction(a[i, :] * b[:, j]) for each i, j] + acc"""
    found = _matrix_product(op)
    if not found or op.is_masked or not _is_plain_sum(op) or op.iterator_types[0] != "parallel":
        return False
    rows, columns, summed = found
    type = vector_type(op.result)
    if type.is_scalable:
        return False
    lhs, rhs = (factor.along(rewriter, summed, first=False) for factor in (rows, columns))
    row_at, column_at = (
        cache(partial(extract, rewriter, lhs)),
        cache(partial(extract, rewriter, rhs)),
    )
    total = zeros(rewriter, type)
    for at in positions(rewriter, type.shape):
        terms = _multiply(rewriter, row_at(at[0]), column_at(at[1]) if at[1:] else rhs)
        total = insert(
            rewriter, rewriter.create(vector.Reduction, kind="add", source=terms).result, total, *at
        )
    adder = arith.AddF if isinstance(type.element, FloatType) else arith.AddI
    rewriter.replace(op, [binary(rewriter, adder, total, op.acc)])
    return True


@_TO_ARITHMETIC.on(vector.Contract)
def as_elementwise(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, acc) -> a * b + acc, where each sum has one term"""
    *factors, kept = loops_of(op)
    extents = op.loop_extents
    if op.is_masked or not _is_plain_sum(op):
        return False
    if any(extent != UNIT_AXIS for loop, extent in extents.items() if loop not in kept):
        return False
    values: list[Value] = [op.lhs, op.rhs]
    orders = []
    for n, loops in enumerate(factors):
        lacking = [loop for loop in kept if loop not in loops]
        full = lacking + loops
        if lacking:
            values[n] = broadcast(rewriter, values[n], [extents[loop] for loop in full])
        orders.append([full.index(loop) for loop in [*(k for k in loops if k not in kept), *kept]])
    values = [
        transpose(rewriter, value, order) for value, order in zip(values, orders, strict=True)
    ]
    lhs, rhs = (extract(rewriter, v, *[0] * (len(shape_of(v)) - len(kept))) for v in values)
    rewriter.replace(op, [_multiply_into(rewriter, "add", lhs, rhs, op.acc, None)])
    return True


def _take(rewriter: Rewriter, value: Value, axis: int | None, at: int) -> Value:
    """`value` at index `at` of `axis`."""
    if axis is None:
        return value
    if axis == 0:
        return extract(rewriter, value, at)
    extents = extents_of(value.type)
    start = zeros(rewriter, vector_of(extents[:axis] + extents[axis + 1 :], element_of(value.type)))
    return stacked(
        rewriter, start, lambda row: _take(rewriter, extract(rewriter, value, row), axis - 1, at)
    )


def _put(rewriter: Rewriter, part: Value, whole: Value, axis: int | None, at: int) -> Value:
    """The inverse of `_take`."""
    if axis is None:
        return part
    if axis == 0:
        return insert(rewriter, part, whole, at)
    for row in range(shape_of(whole)[0]):
        old = extract(rewriter, whole, row)
        whole = insert(
            rewriter, _put(rewriter, extract(rewriter, part, row), old, axis - 1, at), whole, row
        )
    return whole


def _axes_of(op: vector.Contract, loop: int) -> list[int | None]:
    """Where `loop` is in `lhs`, `rhs` and `acc`."""
    return [loops.index(loop) if loop in loops else None for loops in loops_of(op)]


def _can_unroll(op: vector.Contract, loop: int) -> bool:
    """`_take` also unrolls the axes in front of the one that it is after."""
    orders = [*loops_of(op), *[list(range(loop + 1))] * op.is_masked]
    unrolled = [
        each for loops in orders if loop in loops for each in loops[: loops.index(loop) + 1]
    ]
    return not any(op.loop_extents[each].scalable for each in unrolled)


def without_loop(
    rewriter: Rewriter,
    op: vector.Contract,
    loop: int,
    acc: Value,
    mask: Value | None,
    take: Callable[[Value, int | None], Value],
) -> Value:
    """One iteration of `loop`, as a contraction. `take` removes that loop's axis from a value."""
    lhs, rhs, acc = map(take, (op.lhs, op.rhs, acc), _axes_of(op, loop))
    kinds = [kind for n, kind in enumerate(op.iterator_types) if n != loop]
    maps = [
        AffineMap.selecting(len(kinds), [each - (each > loop) for each in loops if each != loop])
        for loops in loops_of(op)
    ]
    mask = mask and take(mask, loop)
    return masked(
        rewriter,
        mask,
        vector.Contract,
        lhs=lhs,
        rhs=rhs,
        acc=acc,
        indexing_maps=maps,
        iterator_types=kinds,
        kind=op.kind,
    )


@_UNROLL.on(vector.Contract)
def unroll_free_loop(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, acc) -> [contract(a[i], b[i], acc[i]) for each i], batch loops first"""
    lhs, rhs, acc = loops_of(op)
    batch = sorted(loop for loop in lhs if loop in rhs and op.iterator_types[loop] == "parallel")
    lone = [loop for loop in lhs + rhs if (loop in lhs) != (loop in rhs)]
    free = batch or lone
    if free[:1] == acc:  # what remains gives a scalar, so both factors must have all of its loops
        free = [loop for loop in lone if loop not in acc] or free
    if not free or not _is_plain_sum(op) or not _can_unroll(op, free[0]):
        return False
    loop = free[0]
    size, axis = op.loop_extents[loop].size, _axes_of(op, loop)[2]
    if axis is None and size != 1:
        return False
    root, mask = unmask(rewriter, op)
    total = op.acc if axis is None else zeros(rewriter, vector_type(op.result))
    for (at,) in positions(rewriter, [size]):
        total = _put(
            rewriter,
            without_loop(rewriter, op, loop, op.acc, mask, partial(_take, rewriter, at=at)),
            total,
            axis,
            at,
        )
    rewriter.replace(root, [total])
    return True


@_UNROLL.on(vector.Contract)
def unroll_sum(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, scalar) -> a chain of contract(a[k], b[k]), and at last reduction(a * b)"""
    lhs, rhs, acc = loops_of(op)
    if acc or set(lhs) != set(rhs) or not _is_plain_sum(op):
        return False
    if len(lhs) > 1 and not _can_unroll(op, 0):
        return False
    root, mask = unmask(rewriter, op)
    total = op.acc
    if len(lhs) == 1:
        terms = _multiply(rewriter, op.lhs, op.rhs)
        total = masked(rewriter, mask, vector.Reduction, kind="add", source=terms, acc=total)
    else:
        for (at,) in positions(rewriter, [op.loop_extents[0].size]):
            total = without_loop(rewriter, op, 0, total, mask, partial(_take, rewriter, at=at))
    rewriter.replace(root, [total])
    return True


def _within(line: Value) -> tuple[Value, Sequence[int], Sequence[int]]:
    """The vector that `line` was taken from, and the indices before and after the line's own.

    That saves folding the extract of each element.
    """
    maker = line.defined_by(vector.Extract)
    if maker is None or not (maker.is_static and maker.is_exact):
        return line, (), ()
    turn = maker.source.defined_by(vector.Transpose)
    if turn is None:
        return maker.source, maker.static_position, ()
    *others, axis = turn.permutation
    position = [index for _, index in sorted(zip(others, maker.static_position, strict=True))]
    return turn.source, position[:axis], position[axis:]


@OUTER_PRODUCTS.on(vector.OuterProduct)
def outer_product_by_rows(op: vector.OuterProduct, rewriter: Rewriter) -> bool:
    """outerproduct(a, b, acc) -> [fma(broadcast(a[i]), b, acc[i]) for each i]"""
    type = op.result.type
    if not combiner_of(op.kind, type) or (type.rank > 1 and type.scalable[0]):
        return False
    root, mask = unmask(rewriter, op)
    lanes = extents_of(type)[-1:]
    column, before, after = _within(op.lhs)
    kind, rhs, total = op.kind, op.rhs, op.acc

    def row(at: int) -> Value:
        factor = broadcast(rewriter, extract(rewriter, column, *before, at, *after), lanes)
        acc = total and extract(rewriter, total, at)
        return _multiply_into(
            rewriter, kind, factor, rhs, acc, mask and extract(rewriter, mask, at)
        )

    if type.rank == 1:
        factor = broadcast(rewriter, rhs, lanes)
        rewriter.replace(root, [_multiply_into(rewriter, kind, op.lhs, factor, total, mask)])
    else:
        replace_by_rows(rewriter, root, row)
    return True


@OF_EXTENSIONS.on(vector.Contract)
def contract_of_extensions(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(ext(a), ext(b)) -> contract(a, b), which widens floats and signed integers"""
    lhs, rhs = op.lhs.op, op.rhs.op
    if not isinstance(lhs, arith.ExtF | arith.ExtSI) or not isinstance(rhs, type(lhs)):
        return False
    if element_of(lhs.input.type) is not element_of(rhs.input.type):
        return False
    rewriter.update(op, lhs=lhs.input, rhs=rhs.input)
    return True


def _repeated_row(value: Value) -> Value | None:
    """The row that each row of a matrix is a broadcast of."""
    maker = value.defined_by(vector.Broadcast)
    is_row = maker and extents_of(maker.source.type) == extents_of(value.type)[1:]
    return maker.source if maker and is_row else None


@OF_PRODUCTS.on(arith.MulF, arith.MulI)
def product_of_broadcasts(op: arith.MulF | arith.MulI, rewriter: Rewriter) -> bool:
    """transpose(broadcast(a)) * broadcast(b) -> outerproduct(a, b)"""
    for first, second in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        turned = first.defined_by(vector.Transpose)
        if turned and turned.permutation == (1, 0):
            column, row = _repeated_row(turned.source), _repeated_row(second)
            if (
                column
                and row
                and (vector_type(row).is_scalable or not vector_type(column).is_scalable)
            ):
                rewriter.replace_with(op, vector.OuterProduct, lhs=column, rhs=row)
                return True
    return False
