"""Rules that merge two reshapes, for tensors and memrefs alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.casts import cast
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import shaped_type
from transformd.ir.core import DYNAMIC, MemRefType, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, memref, tensor
from transformd.ir.dialects.layouts import is_plain, times
from transformd.ir.dialects.reassociation import (
    Collapsing,
    Expanding,
    Groups,
    Regrouping,
    groups_of,
)
from transformd.ir.rewrite import Rewriter


def count_tells_sizes(shape: Sequence[int]) -> bool:
    """Whether the number of elements settles each `?`. Beside a 0, it settles none."""
    return shape.count(DYNAMIC) <= (0 not in shape)


@folds.on(Regrouping)
def reshape_undone(op: Regrouping, rewriter: Rewriter) -> Value | None:
    """reshape(x) -> x and expand(collapse(x)) -> x, or the reverse, where the sizes must be x's"""
    type, inner = op.result.type, op.src.op
    if op.src.type is type:
        return op.src
    if not isinstance(inner, Regrouping) or inner.name == op.name or inner.src.type is not type:
        return None
    if count_tells_sizes(type.shape):
        return inner.src
    if inner.reassociation != op.reassociation:
        return None
    is_determined = isinstance(op, Collapsing) or all(
        count_tells_sizes(_select(type.shape, group)) for group in op.reassociation
    )
    return inner.src if is_determined else None


@patterns.on(Regrouping)
def reshape_of_same_kind(op: Regrouping, rewriter: Rewriter) -> bool:
    """expand(expand(x)) -> expand(x), and collapse(collapse(x)) -> collapse(x)"""
    inner = _contiguous_producer(op)
    if inner is None or inner.name != op.name or len(inner.reassociation) == len(op.reassociation):
        return False
    coarse, fine = (inner, op) if isinstance(op, Expanding) else (op, inner)
    lengths = [len(group) for group in fine.reassociation]
    groups = groups_of(sum(_select(lengths, group)) for group in coarse.reassociation)
    _replace(rewriter, op, inner.src, groups, op.output_shape if isinstance(op, Expanding) else ())
    return True


@patterns.on(Collapsing)
def collapse_of_expand(op: Collapsing, rewriter: Rewriter) -> bool:
    """collapse(expand(x)) -> one reshape or cast of x, if one's groups are unions of the other's"""
    inner = _contiguous_producer(op)
    if not isinstance(inner, Expanding) or inner.src.type is op.result.type:
        return False
    coarse, fine = sorted((inner.reassociation, op.reassociation), key=len)
    ends = {group[-1]: count for count, group in enumerate(fine, 1)}
    if any(group[-1] not in ends for group in coarse):
        return False
    if len(coarse) == len(fine):
        rewriter.replace(op, [cast(rewriter, inner.src, op.result.type)])
        return True
    groups = _between([0, *(ends[group[-1]] for group in coarse)])
    grows = inner.src.type.rank < op.result.type.rank
    sizes = [
        _product(rewriter, [inner.output_shape[at] for at in group]) for group in fine if grows
    ]
    _replace(rewriter, op, inner.src, groups, sizes)
    return True


@patterns.on(Expanding)
def expand_of_collapse(op: Expanding, rewriter: Rewriter) -> bool:
    """expand(collapse(x)) -> one reshape of x, if each group only merges or only splits"""
    inner = _contiguous_producer(op)
    if not isinstance(inner, Collapsing) or inner.src.type.rank == op.result.type.rank:
        return False
    sides = [(inner.src.type.shape, inner.reassociation), (op.result.type.shape, op.reassociation)]
    (short, short_groups), (long, long_groups) = sorted(sides, key=lambda side: len(side[0]))
    pieces = [
        (_select(long, many), _select(short, few))
        for many, few in zip(long_groups, short_groups, strict=True)
    ]
    lengths: list[int] = []
    for many_sizes, few_sizes in pieces or [(long, short)]:
        if not (count_tells_sizes(many_sizes) or count_tells_sizes(few_sizes)):
            return False
        found = collapsing_groups(many_sizes, few_sizes)
        if found is None:
            return False
        lengths += map(len, found)
    _replace(rewriter, op, inner.src, groups_of(lengths), op.output_shape)
    return True


def collapsing_groups(source: Sequence[int], target: Sequence[int]) -> Groups | None:
    """The groups that collapse `source` to `target`, unless a non-unit size could go two ways."""
    if len(source) <= len(target):
        return groups_of([1] * len(source)) if tuple(source) == tuple(target) else None
    if not target:
        return () if all(size in (1, DYNAMIC) for size in source) else None
    earliest, mirrored = _earliest_cuts(source, target), _earliest_cuts(source[::-1], target[::-1])
    if earliest is None or mirrored is None:
        return None
    for early, late in zip(earliest, reversed(mirrored), strict=True):
        if any(size != 1 for size in source[early : len(source) - late]):
            return None
    return _between(earliest)


def _earliest_cuts(source: Sequence[int], target: Sequence[int]) -> list[int] | None:
    """Where each group starts, and the last one ends. A `?` takes what its neighbours leave."""
    cuts, is_open = [0], False
    for size in target:
        for start in range(cuts[-1], len(source) if is_open else cuts[-1] + 1):
            if length := _shortest_run(source[start:], size):
                cuts[-1:] = start, start + length
                break
        else:
            return None
        is_open = size == DYNAMIC
    if not is_open and any(size != 1 for size in source[cuts[-1] :]):
        return None
    return [*cuts[:-1], len(source)]


def _shortest_run(sizes: Sequence[int], wanted: int) -> int | None:
    products = accumulate(sizes, times)
    return next((length for length, total in enumerate(products, 1) if total == wanted), None)


def _between(cuts: Sequence[int]) -> Groups:
    return groups_of(end - start for start, end in pairwise(cuts))


def _select(sizes: Sequence[int], group: Sequence[int]) -> tuple[int, ...]:
    return tuple(sizes[axis] for axis in group)


def _contiguous_producer(op: Regrouping) -> Regrouping | None:
    inner = op.src.op
    if not isinstance(inner, Regrouping):
        return None
    types = inner.src.type, op.src.type, op.result.type
    return (
        None
        if any(isinstance(type, MemRefType) and not is_plain(type) for type in types)
        else inner
    )


def _product(rewriter: Rewriter, sizes: Sequence[OpFoldResult]) -> OpFoldResult:
    known = math.prod(size for size in sizes if isinstance(size, int))
    factors = [size for size in sizes if isinstance(size, Value)]
    if not factors:
        return known
    total = factors[0]
    rest: list[OpFoldResult] = [*factors[1:], known]
    for factor in rest:
        if factor != 1:
            total = rewriter.create(arith.MulI, lhs=total, rhs=as_value(rewriter, factor)).results[
                0
            ]
    return as_mixed(total)


def _replace(
    rewriter: Rewriter, op: Regrouping, source: Value, groups: Groups, sizes: Sequence[OpFoldResult]
) -> None:
    dialect, result = memref if op.dialect == "memref" else tensor, op.result.type
    fields = {"src": source, "reassociation": groups, "result": result}
    if shaped_type(source).rank < result.rank:
        rewriter.replace_with(op, dialect.ExpandShape, output_shape=sizes, **fields)
    else:
        rewriter.replace_with(op, dialect.CollapseShape, **fields)
