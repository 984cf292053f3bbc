"""Runs the body of a structured op once, on vectors that have a lane for each iteration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.vectors import combining_kind, poison
from transformd.interpreter.transforms.affine_expansion import expand
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.vectorize.extracts import widen_extract
from transformd.interpreter.transforms.vectorize.request import Request, is_lane_type
from transformd.interpreter.transforms.vectorize.space import Space
from transformd.interpreter.transforms.vectorize.transfers import (
    as_vector,
    insert_masked,
    origin,
    scalar_of,
    transposed,
    uniform,
)
from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    AffineMap,
    IRMapping,
    Operation,
    ShapedType,
    Value,
    VectorType,
    with_element,
)
from transformd.ir.core.affine_expr import Constant, Dim
from transformd.ir.core.traits import Elementwise
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, linalg, scf, tensor, vector
from transformd.ir.rewrite import Point

_ZERO = Constant(0)
_WITH_OWN_RULE = (arith.Constant, affine.Apply, linalg.Index, tensor.Extract)
_DIVISIONS = (
    arith.DivSI,
    arith.DivUI,
    arith.RemSI,
    arith.RemUI,
    arith.CeilDivSI,
    arith.CeilDivUI,
    arith.FloorDivSI,
)


def loops_of(map: AffineMap) -> list[int]:
    return [loop for loop in map.positions if loop is not None]


def require_vector_forms(op: linalg.Structured, request: Request) -> None:
    for inner in op.payload.without_terminator():
        types = inner.operand_types + inner.result_types
        if isinstance(inner, tensor.Extract):
            types = types[1:]
            if len(inner.indices) != 1 and not request.nd_extract:
                raise CannotApply(
                    f"the body has a tensor.extract with {len(inner.indices)} indices: add "
                    "{vectorize_nd_extract}"
                )
        if Elementwise not in inner.traits and not isinstance(inner, _WITH_OWN_RULE):
            remedy = "compute both sides and choose with arith.select"
            if not isinstance(inner, scf.If):
                remedy = "move it out of the body, or use transform.structured.convert_to_loops"
            raise CannotApply(
                f"the body has a {inner.name}, which has no form for vectors: {remedy}"
            )
        if odd := [type for type in types if not is_lane_type(type)]:
            raise CannotApply(f"the body computes with {odd[0]}, which no vector can hold")


def require_direct_accesses(op: linalg.Structured) -> None:
    for number, map in enumerate(op.maps):
        indexed = map.with_results(each for each in map.results if each is not _ZERO)
        if not indexed.is_projected_permutation or len(map.results) > map.num_dims:
            raise CannotApply(
                f"operand {number} is indexed by {map.body}, and each index has to be a loop of "
                "its own, or 0: tile the other loops of a sum by 1, then apply "
                "transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices"
            )
    for init, map in enumerate(op.maps[op.num_inputs :]):
        if map.is_permutation:
            continue
        if linalg.REDUCTION not in op.iterators:
            raise CannotApply(f"init {init} is indexed by {map.body}, and no loop is a reduction")
        combiner = reduction_combiner(op, init)
        if not combiner or not combining_kind(combiner):
            raise CannotApply(
                f"init {init} is not reduced by a single add, mul, min, max, and, or or xor whose "
                "result is only yielded: move the rest of the body into an op of its own"
            )


def widen_body(space: Space, op: Any, request: Request) -> list[Value]:
    rewriter, body = space.rewriter, op.payload
    for apply in body:
        if isinstance(apply, affine.Apply):
            with rewriter.at(Point.before(apply)):
                rewriter.replace(apply, [expand(rewriter, apply.map, apply.operands)])
    return _Widening(space, op).run()


class _Widening:
    """A value that is the same along leading loops, or along all, is broadcast only when used."""

    def __init__(self, space: Space, op: linalg.Structured) -> None:
        self.space, self.rewriter, self.op = space, space.rewriter, op
        self.wide: dict[Value, Value] = {}
        self.reduced_by: dict[Operation | None, int] = {
            reduction_combiner(op, number - op.num_inputs): number
            for number in op.init_positions()
            if len(loops_of(op.maps[number])) < len(space.loops)
        }

    def run(self) -> list[Value]:
        body, zero = self.op.payload, uniform(self.rewriter, INDEX)
        for number, argument in enumerate(body.arguments):
            self.wide[argument] = self._read(number, zero)
        for number in range(len(body.arguments), len(self.op.operands)):
            self._read(number, zero)
        for inner in body.without_terminator():
            with self.rewriter.at(self.rewriter.point, inner.location):
                self.wide.update(zip(inner.results, self._widen(inner), strict=True))
        yielded = zip(self.op.init_positions(), body.terminator.operands, strict=True)
        return [each for number, value in yielded for each in self._write(number, self._of(value))]

    def _of(self, value: Value) -> Value:
        return self.wide.get(value, value)

    def _transfer(
        self, kind: type[vector.Transfer], number: int, loops: Sequence[int], **fields: Any
    ) -> list[Value]:
        """Moves operand `number` to or from a vector whose axes are `loops`."""
        base, positions = self.op.operands[number], self.op.maps[number].positions
        axes = [positions.index(loop) if loop in positions else None for loop in loops]
        mask = self.space.mask(loops_of(self.op.maps[number]), self_clipping=True)
        shape = shaped_type(base).shape
        assumed = [self.space.is_exact and n is not None and shape[n] == DYNAMIC for n in axes]
        results = tuple(_ZERO if axis is None else Dim(axis) for axis in axes)
        transfer = kind.build(
            self.rewriter.location,
            base=base,
            permutation_map=AffineMap(len(shape), 0, results),
            in_bounds=[mask is not None or each for each in assumed],
            **fields,
        )
        return insert_masked(self.rewriter, transfer, mask)

    def _read(self, number: int, zero: Value) -> Value:
        operand = self.op.operands[number]
        if not isinstance(type := operand.type, ShapedType):
            return operand
        is_input = number < self.op.num_inputs
        loops = self.space.loops if is_input else sorted(loops_of(self.op.maps[number]))
        [read] = self._transfer(
            vector.TransferRead,
            number,
            loops,
            indices=[zero] * type.rank,
            padding=poison(self.rewriter, type.element),
            result=self.space.type(type.element, loops),
        )
        return scalar_of(self.rewriter, read)

    def _write(self, number: int, value: Value) -> list[Value]:
        loops = sorted(loops_of(self.op.maps[number]))
        indices = origin(self.rewriter, self.op.operands[number])
        if loops:
            value = self.space.spread(value, self.space.type(INDEX, loops))
        value = as_vector(self.rewriter, value)
        return self._transfer(vector.TransferWrite, number, loops, value=value, indices=indices)

    def _widen(self, inner: Operation) -> list[Value]:
        if isinstance(inner, linalg.Index):
            return [self._iteration_numbers(inner.dim)]
        if isinstance(inner, tensor.Extract):
            return [widen_extract(self.space, inner, [self._of(each) for each in inner.indices])]
        if inner in self.reduced_by:
            return self._reduce(inner, self.reduced_by[inner])
        operands = [self._of(value) for value in inner.operands]
        if isinstance(inner, _DIVISIONS) and (constant_int(inner.operands[1]) or 0) <= 0:
            operands[1] = self._harmless_divisor(operands[1])
        vectors = [value.type for value in operands if isinstance(value.type, VectorType)]
        types = inner.result_types
        if vectors:
            widest = max(vectors, key=lambda type: type.rank)
            operands = [self.space.spread(value, widest) for value in operands]
            types = [with_element(widest, type) for type in types]
        return self.rewriter.insert(IRMapping().clone(inner, operands, types)).results

    def _harmless_divisor(self, divisor: Value) -> Value:
        """A lane that stands for no iteration may hold 0, and dividing by that is undefined."""
        mask = self.space.mask(self.space.loops)
        if mask is None:
            return divisor
        divisor = self.space.spread(divisor)
        return select(self.rewriter, mask, divisor, uniform(self.rewriter, divisor.type, 1))

    def _iteration_numbers(self, loop: int) -> Value:
        space, order = self.space, list(self.space.loops)
        steps = self.rewriter.create(vector.Step, result=space.type(INDEX, [loop])).result
        if loop == order[-1]:
            return steps
        order[loop], order[-1] = order[-1], loop
        rows = self.rewriter.create(vector.Broadcast, source=steps, result=space.type(INDEX, order))
        return transposed(self.rewriter, rows.result, order)

    def _reduce(self, combiner: Operation, number: int) -> list[Value]:
        space, carried = self.space, self.op.payload.arguments[number]
        [term] = [value for value in combiner.operands if value is not carried]
        kept = self.op.maps[number].positions
        reduced = [loop for loop in space.loops if loop not in kept]
        reduction = vector.MultiReduction.build(
            self.rewriter.location,
            kind=combining_kind(combiner),
            source=space.spread(self._of(term)),
            acc=self._of(carried),
            reduction_dims=reduced,
        )
        overhangs = any(extent.scalable for extent in space.extents_along(reduced))
        return insert_masked(
            self.rewriter, reduction, space.mask(space.loops, self_clipping=not overhangs)
        )
