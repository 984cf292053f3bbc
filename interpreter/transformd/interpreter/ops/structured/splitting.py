"""Splitting an op along one loop, and choosing sizes so that each part tiles evenly."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    ParamOrHandle,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads,
    reads_optional,
)
from transformd.interpreter.engine.handles import ParamType
from transformd.interpreter.ops.structured.tiling_support import numbers_in, refusals
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling import StructuredTiling, splitting
from transformd.ir.core import DYNAMIC, I64, INDEX, IntegerAttr, Operation, Value
from transformd.ir.define import OpFoldResult, attribute, flag
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects import linalg
from transformd.ir.text import Draft, Parser, Printer

_Count = Int64.where(f"{Int64.description} whose value is non-negative", lambda n: n >= 0)


class Split(TransformOp, name="transform.structured.split", traits=(StrictTracking,)):
    """Cuts each target in two along a loop, or with `multiway`, one target into many chunks."""

    target = consumes(OpHandle)
    dynamic_chunk_sizes = reads_optional(ParamOrHandle)
    dimension = attribute(Int64)
    static_chunk_sizes = attribute(Int64)
    multiway = flag()
    split_list = produces(OpHandle)
    syntax = "target 'after' <point static_chunk_sizes> attributes ':' <types>"

    @classmethod
    def parse_point(cls, p: Parser, draft: Draft) -> None:
        """`⟨NUMBER | %dynamic_chunk_sizes⟩`"""
        if is_dynamic := p.at_use():
            draft.operands["dynamic_chunk_sizes"] = [p.use()]
        draft.attributes["static_chunk_sizes"] = Int64.encode(
            DYNAMIC if is_dynamic else p.integer()
        )

    def print_point(self, p: Printer) -> str:
        handle = self.dynamic_chunk_sizes
        return f" {p.value(handle) if handle else self.static_chunk_sizes} "

    @classmethod
    def parse_types(cls, p: Parser, draft: Draft) -> None:
        draft.types["target"] = draft.types["split_list"] = [p.type()]
        if "dynamic_chunk_sizes" in draft.operands:
            p.expect(",")
            draft.types["dynamic_chunk_sizes"] = [p.type()]

    def print_types(self, p: Printer) -> str:
        return f" {p.types_of(self.operands)}"

    def verify(self) -> None:
        if (self.static_chunk_sizes == DYNAMIC) == (self.dynamic_chunk_sizes is None):
            raise self.error("expects either a dynamic or a static split point to be provided")

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        step.require_innermost_first(targets)
        if self.multiway and len(targets) != 1:
            raise step.fail(
                f"requires exactly one target when multiway split is enabled (got {len(targets)})"
            )
        points = self._points(step, len(targets))
        if self.multiway:
            step.bind(self.split_list, self._chunks(step, targets[0], points))
            return
        pairs = [self._split(step, *each) for each in zip(targets, points, strict=True)]
        seconds = [second for _, second in pairs if second]
        if 0 < len(seconds) < len(pairs):
            whole = next(first for first, second in pairs if second is None)
            raise (
                step.fail("splitting does not produce the second part for a subset of targets")
                .note(
                    "expected splitting to produce the second part of all or none of the targets",
                    self.location,
                )
                .note("first target with no second part", whole.location)
            )
        step.bind(self.split_list, [*(first for first, _ in pairs), *seconds])

    def _points(self, step: Step, count: int) -> list[OpFoldResult]:
        handle = self.dynamic_chunk_sizes
        if handle is None:
            return [self.static_chunk_sizes] * count
        for each in step.payload(handle):
            if isinstance(each, Operation) and each.result_types != [INDEX]:
                raise step.fail(
                    "expected dynamic split point handle to point to a single-result index-typed op"
                ).note("dynamic split point", each.location)
        points = numbers_in(step, handle)
        if not self.multiway and len(points) != count:
            raise step.abort(
                "expected the dynamic split point handle to point to as many operations "
                f"({len(points)}) as the target handle ({count})"
            )
        return points

    def _chunks(
        self, step: Step, target: Operation, sizes: Sequence[OpFoldResult]
    ) -> list[Operation]:
        chunks = [target]
        for size in sizes:
            chunks[-1], rest = self._split(step, chunks[-1], size)
            if rest is None:
                break
            chunks.append(rest)
        return chunks

    def _split(
        self, step: Step, op: Operation, point: OpFoldResult
    ) -> tuple[Operation, Operation | None]:
        if not isinstance(op, linalg.Structured):
            raise step.fail("only applies to structured ops").note("target op", op.location)
        loop = self.dimension
        if not 0 <= loop < len(op.iterators):
            raise step.fail(f"dimension {loop} does not exist in target op").note(
                "target op", op.location
            )
        tiling = StructuredTiling(op)
        with refusals(step, op, "split"):
            return splitting.split(step.rewriter, tiling, loop, point)


class _Sizes(TransformOp, traits=(StrictTracking,)):
    """Its results have one type: params if they are known now, else handles to payload ops."""

    target = reads(OpHandle)
    syntax = "target attributes ':' <types>"

    @classmethod
    def parse_types(cls, p: Parser, draft: Draft) -> None:
        """`(TYPE) -> TYPE`"""
        type = p.function_type()
        if (len(type.inputs), len(type.results)) != (1, 1):
            raise p.error("expects a trailing functional type with one argument and one result")
        draft.types["target"] = list(type.inputs)
        draft.types.update({field.name: list(type.results) for field in cls.schema.results})

    def print_types(self, p: Printer) -> str:
        return f" {p.functional(self.operands, self.results[:1])}"

    def result_names(self) -> Sequence[str]:
        return [field.name for field in self.schema.results]

    def verify(self) -> None:
        if len(set(self.result_types)) > 1:
            raise self.error("expects all results type to be the same")

    def changes_payload(self) -> bool:
        return not isinstance(self.results[0].type, ParamType)

    def _check(self, step: Step, op: Operation, extents: Sequence[int], loop: int) -> None:
        if not 0 <= loop < len(extents):
            raise step.fail(f"dimension {loop} does not exist in target op").note(
                "target op", op.location
            )
        if not self.changes_payload() and extents[loop] == DYNAMIC:
            raise step.fail(
                "cannot compute parametric tile sizes for dynamically shaped payload op",
                "give the results the type !transform.any_op, and the payload computes them",
            ).note("payload op", op.location)


def _entities(numbers: Sequence[OpFoldResult]) -> list[Entity]:
    return [_definer(n) if isinstance(n, Value) else IntegerAttr(n, I64) for n in numbers]


def _definer(value: Value) -> Operation:
    assert value.op
    return value.op


class MultiTileSizes(_Sizes, EachOp, name="transform.structured.multitile_sizes"):
    """Gives two tile sizes that together cover a loop exactly, and the point to split it at."""

    dimension = attribute(Int64)
    target_size = attribute(Int64)
    divisor = attribute(Int64, default=1)
    low_size = produces(ParamOrHandle)
    high_size = produces(ParamOrHandle)
    split_point = produces(ParamOrHandle)
    accepts = linalg.Structured

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity]:
        tiling, loop, goal = StructuredTiling(target), self.dimension, self.target_size
        self._check(step, target, tiling.extents(), loop)
        if min(goal, self.divisor) <= 0:
            raise step.fail("expected strictly positive tile size and divisor")
        extent, sizes = tiling.extents()[loop], (0, 0, 0)
        try:
            if extent != DYNAMIC:
                sizes = splitting.two_sizes(extent, goal, self.divisor)
        except CannotApply as reason:
            raise step.fail("failed to compute multi-size tiling sizes", str(reason)) from None
        if not self.changes_payload():
            return _entities(sizes)
        if extent == DYNAMIC and self.divisor > 1:
            splitting.require_multiple(step.rewriter, target, loop, self.divisor)
        return _entities(splitting.build_two_sizes(step.rewriter, tiling, loop, goal, self.divisor))


class ContinuousTileSizes(_Sizes, name="transform.structured.continuous_tile_sizes"):
    """Gives falling tile sizes for a loop, and the chunk of it that each one tiles exactly."""

    dimension = attribute(_Count)
    target_size = attribute(_Count)
    tile_sizes = produces(ParamOrHandle)
    chunk_sizes = produces(ParamOrHandle)

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        if len(targets) != 1:
            raise step.fail(f"requires exactly one target (got {len(targets)})")
        (op,), loop, goal = targets, self.dimension, self.target_size
        if not isinstance(op, linalg.Structured):
            raise step.abort("expected Linalg Op", f"'{op.name}' has no indexing maps")
        tiling = StructuredTiling(op)
        self._check(step, op, tiling.extents(), loop)
        if goal == 0:
            raise step.fail("expected a strictly positive `target_size`")
        step.rewriter.set_before(op)
        rows: Sequence[Sequence[OpFoldResult]] = (
            splitting.build_falling_sizes(step.rewriter, tiling, loop, goal)
            if self.changes_payload()
            else splitting.falling_sizes(tiling.extents()[loop], goal)
        )
        step.bind_columns(self.results, [_entities(row) for row in rows])
