"""Writes out every linalg op on buffers as loops.

The text is that of a greedy rewrite, but most of the new ops are built in their final form and
never visited: a model has several times more of them than it had ops.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby, takewhile
from typing import Literal

from transformd.interpreter.analysis.affine_composition import Applied, canonicalize
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import create_folded, folder
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.block_merging import simplify_and_merge
from transformd.interpreter.transforms.drivers import (
    apply_in_one_sweep,
    canonical_patterns,
)
from transformd.interpreter.transforms.loops.from_linalg import compute_point, indexes_only_buffers
from transformd.interpreter.transforms.loops.parallel import open_nest
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.interpreter.transforms.reordering import by_tiles
from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    AffineMap,
    Block,
    MemRefType,
    Operation,
    Region,
    Value,
)
from transformd.ir.core.affine_expr import Constant
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, linalg, memref, scf
from transformd.ir.dialects.affine.scopes import scope_of
from transformd.ir.dialects.shaped import DimLike
from transformd.ir.rewrite import GreedyDriver, Point, Rewriter
from transformd.ir.rewrite.dce import is_dead
from transformd.ir.rewrite.greedy import constant_home

LoopKind = Literal["for", "affine", "parallel"]

_CLEANUP = canonical_patterns(DimLike, affine.Apply)


def lower_linalg(rewriter: Rewriter, root: Operation, kind: LoopKind) -> None:
    is_clean = GreedyDriver(
        rewriter, folder, _CLEANUP, max_iterations=1, simplify_region=simplify_and_merge
    ).run(root)
    ops = [
        op
        for op in root.walk()
        if isinstance(op, linalg.Structured)
        and op.has_buffer_semantics
        and indexes_only_buffers(op)
    ]
    for op in ops if kind == "parallel" else ():
        _require_parallel(rewriter, op)
    lowering = _Lowering(rewriter, kind, gathers_constants=is_clean)
    may_fold = not is_clean or kind == "affine" or any(map(_body_may_fold, ops))
    for op in ops:
        lowering.lower(op)
    if may_fold:
        apply_in_one_sweep(rewriter, root, _CLEANUP)
    else:
        GreedyDriver(rewriter, folder, _CLEANUP).run_on(lowering.index_ops)


def _require_parallel(rewriter: Rewriter, op: linalg.Structured) -> None:
    from transformd.interpreter.legality.iteration_order import IsParallel

    if loops := {n: 1 for n, each in enumerate(op.iterators) if each == linalg.PARALLEL}:
        require(rewriter, IsParallel(op, by_tiles(loops)))


def _body_may_fold(op: linalg.Structured) -> bool:
    """Whether it will see more in its loops: a scalar operand itself, or what is behind a cast."""
    for value, argument in zip(op.operands, op.payload.arguments, strict=True):
        is_scalar = not isinstance(value.type, MemRefType)
        if isinstance(value.op, memref.Cast) or (
            is_scalar and any(user is not op.payload.last for user in argument.uses)
        ):
            return True
    return False


def _erase_if_dead(rewriter: Rewriter, values: Sequence[Value]) -> None:
    pending = list(values)
    while pending:
        op = pending.pop().op
        if op and op.block and is_dead(op):
            pending += op.operands
            rewriter.erase(op)


class _Lowering:
    def __init__(self, rewriter: Rewriter, kind: LoopKind, gathers_constants: bool) -> None:
        self.rewriter, self.kind, self.gathers_constants = rewriter, kind, gathers_constants
        self.index_ops: list[Operation] = []
        """The new ops that compute a size or an index."""
        self._constants: dict[Region, dict[int | None, Value]] = {}
        self._home = Region()

    def lower(self, op: linalg.Structured) -> None:
        rewriter, sources = self.rewriter, op.loop_sources
        rewriter.set_before(op)
        self._home = constant_home(op)
        # Sizes are read in the order of the operands, which need not be that of the loops.
        read = {(n, axis): self._size(op.operands[n], axis) for n, axis in sorted(sources)}
        sizes = [read[source] for source in sources]
        # A size that varies with an `scf.for`, for one, cannot bound an affine loop.
        is_affine = self.kind == "affine" and all(
            isinstance(size, int) or affine.is_valid_dim(size, scope_of(op)) for size in sizes
        )
        if is_affine:
            point = self._open_affine_nest(sizes)
        else:
            together = [self.kind == "parallel" and it == linalg.PARALLEL for it in op.iterators]
            point = self._open_scf_nest(sizes, together)
        compute_point(rewriter, op, point, partial(self._indices, point), is_affine=is_affine)
        operands = op.operands
        rewriter.erase(op)
        _erase_if_dead(rewriter, operands)

    def _size(self, buffer: Value, axis: int) -> OpFoldResult:
        if (known := shaped_type(buffer).shape[axis]) != DYNAMIC:
            return known
        index = index_constant(self.rewriter, axis)
        size = create_folded(self.rewriter, memref.Dim, source=buffer, index=index)
        is_read = bool(index.uses)
        _erase_if_dead(self.rewriter, [size, index] if is_read else [index])
        if is_read:  # Only now is it known that the constant is needed.
            op = self.rewriter.create(memref.Dim, source=buffer, index=self._value(axis))
            self.index_ops.append(op)
            return op.result
        return size

    def _value(self, index: OpFoldResult) -> Value:
        if isinstance(index, Value):
            return index
        if not self.gathers_constants:
            return index_constant(self.rewriter, index)
        if self._home not in self._constants:
            self._constants[self._home] = {
                constant_int(op.result): op.result
                for op in takewhile(lambda op: ConstantLike in op.traits, self._home.entry)
                if isinstance(op, arith.Constant) and op.result.type is INDEX
            }
        known = self._constants[self._home]
        if index not in known or known[index].block is None:
            # As the greedy driver has it, a constant stays behind those that open the block.
            here, entry = self.rewriter.point, self._home.entry
            previous = here.following and here.following.previous
            stays = here.block is entry and (previous is None or ConstantLike in previous.traits)
            with self.rewriter.at(here if stays else Point.start(entry)):
                known[index] = index_constant(self.rewriter, index)
        return known[index]

    def _indices(self, point: list[Value], map: AffineMap) -> list[Value]:
        found = []
        for result, loop in zip(map.results, map.positions, strict=True):
            if loop is not None:
                found.append(point[loop])
            elif isinstance(result, Constant):
                found.append(self._value(result.value))
            else:
                applied = canonicalize(Applied(map.with_results([result]), point))
                found.append(apply_map(self.rewriter, *applied))
                self.index_ops += filter(None, [found[-1].op])
        return found

    def _open_scf_nest(
        self, sizes: Sequence[OpFoldResult], together: Sequence[bool]
    ) -> list[Value]:
        """Neighbouring loops that run `together` share an `scf.parallel`."""
        if not sizes:
            return []
        rewriter = self.rewriter
        zero, first, one, *rest = [self._value(each) for each in (0, sizes[0], 1, *sizes[1:])]
        uppers = [first, *rest]
        point: list[Value] = []
        for is_parallel, run in groupby(together):
            ends = uppers[len(point) : len(point) + len(list(run))]
            if is_parallel:
                count = len(ends)
                loop = scf.Parallel.empty(rewriter.location, [zero] * count, ends, [one] * count)
                rewriter.point = Point.end(rewriter.insert(loop).body.entry)
                rewriter.point = Point.before(rewriter.create(scf.Reduce))
                point += loop.induction_variables
            else:
                nest = open_nest(rewriter, [(zero, end, one) for end in ends])
                point += [each.induction_variable for each in nest]
        return point

    def _open_affine_nest(self, sizes: Sequence[OpFoldResult]) -> list[Value]:
        rewriter, point = self.rewriter, list[Value]()
        for size in sizes:
            known, body = constant_int(size), Block([INDEX], rewriter.location)
            end = body.insert(affine.Yield.build(rewriter.location))
            rewriter.create(
                affine.For,
                lower_map=AffineMap.constant(0),
                upper_map=AffineMap.identity(1) if known is None else AffineMap.constant(known),
                upper_operands=[self._value(size)] if known is None else [],
                step=1,
                outputs=[],
                body=Region([body]),
            )
            rewriter.point = Point.before(end)
            point += body.arguments
        return point
