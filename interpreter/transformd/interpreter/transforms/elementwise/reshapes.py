"""Moves reshapes through linalg ops and pads, which then work on the finer of the two shapes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.layouts import pad_with, padding_outside
from transformd.interpreter.build.shapes import as_stated, collapsed, dim, shaped_type, sizes_of
from transformd.interpreter.canonical.regrouping import count_tells_sizes
from transformd.interpreter.transforms.elementwise.fusion import has_one_use
from transformd.ir.core import DYNAMIC, AffineMap, IRMapping, Operation, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.reassociation import Groups, collapsed_shape, groups_of
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Point, Rewriter, RuleTable

T = TypeVar("T")
RULES = RuleTable()


def _grouped(items: Sequence[T], groups: Groups) -> list[list[T]]:
    return [[items[axis] for axis in group] for group in groups]


def _expanded(rewriter: Rewriter, value: Value, sizes: Sequence[Sequence[OpFoldResult]]) -> Value:
    """`sizes` has, for each axis of `value`, the sizes that it splits into."""
    flat = [*chain(*sizes)]
    return rewriter.create(
        tensor.ExpandShape,
        src=value,
        reassociation=groups_of(map(len, sizes)),
        output_shape=flat,
        result=shaped_type(value).with_shape(static_shape(flat)),
    ).result


class _Expansion:
    """Splits each loop of `op` as `groups` splits the axes of its operand `number`."""

    def __init__(self, op: linalg.Structured, number: int, groups: Groups) -> None:
        self.op, self.number, self.groups = op, number, groups
        lengths = dict(zip(op.maps[number].positions, map(len, groups), strict=True))
        self.loops = groups_of(lengths.get(loop, 1) for loop in range(len(op.iterators)))
        """For each loop, the loops that it becomes."""

    @staticmethod
    def of(op: Operation | None, number: int, groups: Groups, fine: Value) -> _Expansion | None:
        """`fine` has the operand's shape once it is split."""
        if not isinstance(op, linalg.Structured) or not op.results or not groups:
            return None
        if not all(map.is_projected_permutation for map in op.maps):
            return None
        expansion = _Expansion(op, number, groups)
        return expansion if expansion._fits(shaped_type(fine).shape) else None

    def _by_loop(self, fine: Sequence[T]) -> dict[int | None, list[T]]:
        positions = self.op.maps[self.number].positions
        return dict(zip(positions, _grouped(fine, self.groups), strict=True))

    def _fits(self, shape: Sequence[int]) -> bool:
        """Whether every operand's type says of each loop just what the split sizes do."""
        extents = list(self.op.static_loop_ranges)
        for loop, sizes in self._by_loop(shape).items():
            assert loop is not None
            extents[loop] = DYNAMIC if DYNAMIC in sizes else math.prod(sizes)
        return all(
            linalg.shape_of(value.type) == tuple(_along(map, extents))
            for value, map in zip(self.op.operands, self.op.maps, strict=True)
        )

    def apply(
        self, rewriter: Rewriter, sizes: Sequence[OpFoldResult], ready: Value | None
    ) -> list[Value]:
        """Builds the finer op, and gives its results. `ready` is the operand, already split."""
        op, given = self.op, self._by_loop(sizes)
        read = {
            source: dim(rewriter, op.operands[source[0]], source[1])
            for source, loop in sorted((s, loop) for loop, s in enumerate(op.loop_sources))
            if loop not in given
        }
        extents = [given.get(n) or [read[source]] for n, source in enumerate(op.loop_sources)]
        operands = []
        for number, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
            parts = _along(map, extents)
            if ready and number == self.number:
                value = ready
            elif any(len(part) > 1 for part in parts):
                value = _expanded(rewriter, value, parts)
            operands.append(value)
        new = rewriter.insert(self._finer_op(operands))
        if op.has_index_semantics:
            self._join_indices(rewriter, new, extents)
        return new.results

    def coarse_results(self, rewriter: Rewriter, results: Sequence[Value]) -> list[Value]:
        maps = self.op.maps[self.op.num_inputs :]
        return [
            new
            if new.type is old.type
            else collapsed(rewriter, new, groups_of(map(len, _along(indexing, self.loops))))
            for old, new, indexing in zip(self.op.results, results, maps, strict=True)
        ]

    def _finer_op(self, operands: list[Value]) -> linalg.Structured:
        op, count = self.op, self.op.num_inputs
        inputs, inits = operands[:count], operands[count:]
        if isinstance(op, linalg.Transpose):
            axes = groups_of(map(len, _along(op.maps[0], self.loops)))
            order = [axis for source in op.permutation for axis in axes[source]]
            return linalg.Transpose.build(input=inputs[0], init=inits[0], permutation=order)
        if isinstance(op, linalg.Fill | linalg.Copy):
            return IRMapping().clone(op, operands, [inits[0].type])
        iterators = [
            kind for kind, loops in zip(op.iterators, self.loops, strict=True) for _ in loops
        ]
        maps = [AffineMap.selecting(len(iterators), chain(*_along(m, self.loops))) for m in op.maps]
        op.body.expand()
        body = IRMapping().clone_region(op.body)
        body.is_implied = False
        return linalg.Generic.of(inputs, inits, maps, iterators, body)

    def _join_indices(
        self, rewriter: Rewriter, new: linalg.Structured, extents: Sequence[Sequence[OpFoldResult]]
    ) -> None:
        for index in [op for op in new.payload if isinstance(op, linalg.Index)]:
            outer, *inner = self.loops[index.dim]
            if not inner and outer == index.dim:
                continue
            with rewriter.at(Point.after(index)):
                digits = [rewriter.create(linalg.Index, dim=loop).result for loop in inner]
                total: OpFoldResult = rewriter.create(linalg.Index, dim=outer).result
                for digit, size in zip(digits, extents[index.dim][1:], strict=True):
                    total = affine_apply(
                        rewriter, Dim(0) + Dim(1) * Symbol(0), [digit, total, size]
                    )
                rewriter.replace(index, [as_value(rewriter, total)])


def _along(map: AffineMap, by_loop: Sequence[T]) -> list[T]:
    """An entry for each axis of an operand that is indexed by bare loops."""
    return [by_loop[loop] for loop in map.positions if loop is not None]


def _move_above(rewriter: Rewriter, values: Sequence[Value], op: Operation) -> bool:
    """Moves what computes `values` in front of `op`, if none of it has effects or needs `op`."""
    dominance, pending = Dominance(), list(values)
    late: dict[Operation, None] = {}
    while pending:
        value = pending.pop()
        maker = value.op
        if maker in late or dominance.is_available(value, op):
            continue
        if maker is None or maker is op or maker.block is not op.block or maker.regions:
            return False
        if maker.effects() or not maker.is_speculatable():
            return False
        late[maker] = None
        pending += maker.operands
    following = op.next
    while late and following:
        current, following = following, following.next
        if current in late:
            del late[current]
            rewriter.move(current, Point.before(op))
    return True


@RULES.on(tensor.ExpandShape)
def expansion_of_result(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand_shape(linalg(xs)) -> linalg(expand_shape(xs))"""
    producer = op.src.op
    if not isinstance(producer, linalg.Structured) or not has_one_use(producer):
        return False
    number = op.src.index
    expansion = _Expansion.of(producer, producer.num_inputs + number, op.reassociation, op.result)
    if expansion is None or not _move_above(rewriter, op.operands[1:], producer):
        return False
    with rewriter.at(Point.before(producer), producer.location):
        results = expansion.apply(rewriter, _stated_sizes(rewriter, op), None)
        coarse = expansion.coarse_results(rewriter, results)
    rewriter.replace(op, [results[number]])
    rewriter.replace(producer, coarse)
    return True


def _stated_sizes(rewriter: Rewriter, op: tensor.ExpandShape) -> list[OpFoldResult]:
    return as_stated(rewriter, op.output_shape, op.result.type.shape)


@RULES.on(linalg.Structured)
def input_from_collapse(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """linalg(collapse_shape(x), ys) -> collapse_shape(linalg(x, expand_shape(ys)))"""
    for number, value in enumerate(op.inputs):
        reshape = value.op
        if not isinstance(reshape, tensor.CollapseShape) or not value.has_one_use:
            continue
        if expansion := _Expansion.of(op, number, reshape.reassociation, reshape.src):
            results = expansion.apply(rewriter, sizes_of(rewriter, reshape.src), reshape.src)
            rewriter.replace(op, expansion.coarse_results(rewriter, results))
            return True
    return False


def _finer_pad(
    rewriter: Rewriter, pad: tensor.Pad, source: Value, groups: Groups, shape: Sequence[int]
) -> Value:
    low, high = (
        [
            amount if len(group) == 1 else 0
            for amount, group in zip(side, groups, strict=True)
            for _ in group
        ]
        for side in (pad.low, pad.high)
    )
    value = padding_outside(rewriter, pad)
    return pad_with(rewriter, source, value, shape, high, low, nofold=pad.nofold).result


def _pads_no_split_axis(pad: tensor.Pad, groups: Groups) -> bool:
    return pad.padding_value is not None and all(
        len(group) == 1 or constant_int(low) == constant_int(high) == 0
        for group, low, high in zip(groups, pad.low, pad.high, strict=True)
    )


@RULES.on(tensor.Pad)
def pad_of_collapse(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(collapse_shape(x)) -> collapse_shape(pad(x)), if no merged axis is padded"""
    reshape = op.source.defined_by(tensor.CollapseShape)
    if reshape is None or not op.source.has_one_use:
        return False
    groups, shape = reshape.reassociation, list(reshape.src.type.shape)
    if not _pads_no_split_axis(op, groups):
        return False
    for group, size in zip(groups, op.result.type.shape, strict=True):
        if len(group) == 1:
            shape[group[0]] = size
    if collapsed_shape(shape, groups) != op.result.type.shape:
        return False
    padded = _finer_pad(rewriter, op, reshape.src, groups, shape)
    rewriter.replace(op, [collapsed(rewriter, padded, groups)])
    return True


@RULES.on(tensor.ExpandShape)
def expansion_of_pad(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand_shape(pad(x)) -> pad(expand_shape(x)), if no split axis is padded"""
    pad, groups = op.src.defined_by(tensor.Pad), op.reassociation
    if pad is None or not op.src.has_one_use or not _pads_no_split_axis(pad, groups):
        return False
    rows = zip(groups, pad.source.type.shape, op.src.type.shape, strict=True)
    if any(len(group) > 1 and before != after for group, before, after in rows):
        return False
    sizes = [
        part if len(part) > 1 else [dim(rewriter, pad.source, axis)]
        for axis, part in enumerate(_grouped(_stated_sizes(rewriter, op), groups))
    ]
    if not sizes:
        return False
    source = _expanded(rewriter, pad.source, sizes)
    rewriter.replace(op, [_finer_pad(rewriter, pad, source, groups, op.result.type.shape)])
    return True


@RULES.on(tensor.ExpandShape)
def expansion_of_other_axes(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand_shape(collapse_shape(x)) -> collapse_shape(expand_shape(x)), on different axes"""
    inner = op.src.defined_by(tensor.CollapseShape)
    if inner is None or not op.reassociation:
        return False
    merged = _grouped(inner.src.type.shape, inner.reassociation)
    split = _grouped(op.result.type.shape, op.reassociation)
    for before, after in zip(merged, split, strict=True):
        if len(before) == len(after):
            if before != after or not count_tells_sizes(before):
                return False
        elif 1 not in (len(before), len(after)):
            return False
    sizes: list[list[OpFoldResult]] = []
    lengths: list[int] = []
    old = _grouped(sizes_of(rewriter, inner.src), inner.reassociation)
    new = _grouped(_stated_sizes(rewriter, op), op.reassociation)
    for was, becomes in zip(old, new, strict=True):
        if len(was) > len(becomes):
            sizes += [[size] for size in was]
            lengths.append(len(was))
        else:
            sizes += [becomes] if len(was) == 1 else [[size] for size in becomes]
            lengths += [1] * len(becomes)
    finest = _expanded(rewriter, inner.src, sizes)
    rewriter.replace(op, [collapsed(rewriter, finest, groups_of(lengths))])
    return True
