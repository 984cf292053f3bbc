"""Recognizes sums of products, and folds the transposes and broadcasts around them into maps."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.layouts import permuted, sorting_order
from transformd.ir.core import I1, AffineMap, Value, VectorType
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.linalg import PARALLEL, REDUCTION
from transformd.ir.dialects.slicing import without
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _contract(
    model: vector.Contract,
    operands: Sequence[Value],
    maps: Sequence[AffineMap],
    iterators: Sequence[str] | None = None,
) -> vector.Contract:
    lhs, rhs, acc = operands
    return vector.Contract.build(
        model.location,
        lhs=lhs,
        rhs=rhs,
        acc=acc,
        indexing_maps=maps,
        iterator_types=iterators or model.iterator_types,
        kind=model.kind,
    )


def _before(transpose: vector.Transpose, map: AffineMap) -> AffineMap:
    """The map that reads from the source what `map` reads from the result."""
    return map.with_results(permuted(map.results, sorting_order(transpose.permutation)))


@RULES.on(vector.MultiReduction)
def sum_of_products(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction<add>(x * y, acc) -> contract(x, y, acc)"""
    product = op.source.op
    if op.kind != "add" or not isinstance(product, arith.MulI | arith.MulF):
        return False
    if not op.reduction_dims:
        return False
    loops = range(op.source.type.rank)
    every = AffineMap.identity(len(loops))
    kept = AffineMap.selecting(len(loops), without(loops, op.reduction_dims))
    rewriter.replace_with(
        op,
        vector.Contract,
        lhs=product.operands[0],
        rhs=product.operands[1],
        acc=op.acc,
        indexing_maps=[every, every, kept],
        iterator_types=[REDUCTION if loop in op.reduction_dims else PARALLEL for loop in loops],
    )
    return True


def _repeated_source(op: vector.Contract, side: int) -> Value | None:
    """What a factor repeats along new leading axes, unless the repetitions are summed."""
    broadcast = op.operands[side].defined_by(vector.Broadcast)
    if not broadcast or not broadcast.added or broadcast.stretched:
        return None
    added = zip(
        op.indexing_maps[side].positions[: broadcast.added],
        extents_of(broadcast.result.type),
        strict=False,
    )
    for loop, extent in added:
        if loop is None or (op.iterator_types[loop] == REDUCTION and extent != Extent(1)):
            return None
    return broadcast.source if extents_of(broadcast.source.type) else None


@RULES.on(vector.Contract)
def contract_of_broadcast(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(broadcast(x), y) -> contract(x, y), less the loops that nothing runs along"""
    operands, maps = list(op.operands), list(op.indexing_maps)
    for side in 0, 1:
        if source := _repeated_source(op, side):
            operands[side] = source
            maps[side] = maps[side].with_results(
                maps[side].results[-len(extents_of(source.type)) :]
            )
    if operands == op.operands:
        return False
    left, right, out = (map.positions for map in maps)
    loops = range(len(op.iterator_types))
    idle = [loop for loop in loops if loop not in left + right]
    summed = [loop for loop in loops if op.iterator_types[loop] == REDUCTION]
    shared = [loop for loop in summed if loop in left and loop in right]
    if not shared or any(loop in out for loop in idle):
        return False
    kept = without(loops, idle)
    # A contraction gives a scalar just where both factors run along every loop, and all are summed.
    if (len(shared) == len(kept)) == isinstance(op.acc.type, VectorType):
        return False
    renumbered = [Dim(kept.index(loop) if loop in kept else 0) for loop in loops]
    maps = [map.substitute(renumbered, (), len(kept), 0) for map in maps]
    new = _contract(op, operands, maps, without(op.iterator_types, idle))
    around = op.parent
    if not isinstance(around, vector.Mask):
        rewriter.replace(op, rewriter.insert(new).results)
        return True
    rewriter.set_before(around)
    mask: Value = around.mask
    if idle:
        fewer = vector_of(without(extents_of(mask.type), idle), I1)
        mask = rewriter.create(vector.ShapeCast, source=mask, result=fewer).result
    rewriter.replace(around, rewriter.insert(vector.Mask.around(new, mask)).results)
    return True


@RULES.on(vector.Contract)
def contract_of_transpose(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(transpose(x), y) -> contract(x, y)"""
    operands, maps = list(op.operands), list(op.indexing_maps)
    for side in 0, 1:
        if transpose := operands[side].defined_by(vector.Transpose):
            operands[side], maps[side] = transpose.source, _before(transpose, maps[side])
    if operands == op.operands:
        return False
    rewriter.replace(op, rewriter.insert(_contract(op, operands, maps)).results)
    return True


@RULES.on(vector.Transpose)
def transpose_of_contract(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(contract(x, y, transpose(acc))) -> contract(x, y, acc), if the two cancel"""
    inner = op.source.defined_by(vector.Contract)
    first = inner.acc.defined_by(vector.Transpose) if inner and op.source.has_one_use else None
    if not inner or not first or sorting_order(first.permutation) != tuple(op.permutation):
        return False
    *factors, out = inner.indexing_maps
    new = _contract(inner, [inner.lhs, inner.rhs, first.source], [*factors, _before(first, out)])
    rewriter.replace(op, rewriter.insert(new).results)
    return True
