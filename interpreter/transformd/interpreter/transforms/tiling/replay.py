"""Tiles an op as an op of the same signature was tiled before, since a model repeats its layers.

With static shapes and literal sizes, the ops that tiling creates depend on nothing else. They are
created again in the same order, so the IR, its use lists and what listeners hear are the same.
"""

from __future__ import annotations

from typing import Any

from transformd.interpreter.transforms.tiling.driver import Nest, tile
from transformd.interpreter.transforms.tiling.interface import Tile, Tiling
from transformd.interpreter.transforms.tiling.loops import ForNest
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import Block, IRMapping, Operation, Region, ShapedType, Value
from transformd.ir.core.signature import signature_of
from transformd.ir.rewrite import Listener, Point, Rewriter


class Replayer:
    """Serves the targets of one step."""

    def __init__(self) -> None:
        self._plans: dict[tuple[object, ...], _Plan] = {}

    def tile(self, rewriter: Rewriter, tiling: Tiling[Any], loops: ForNest) -> Nest:
        """As the driver's `tile`."""
        key = _key(tiling, loops)
        if key is None:
            return tile(rewriter, tiling, loops)
        if plan := self._plans.get(key):
            return plan.replay(rewriter, tiling.op)
        recorder = _Recorder()
        with rewriter.listening(recorder):
            nest = tile(rewriter, tiling, loops)
        if nest.loops:
            self._plans[key] = _Plan(tiling.op, nest, recorder.ops)
        return nest


def _key(tiling: Tiling[Any], loops: ForNest) -> tuple[object, ...] | None:
    if type(tiling).tile is not StructuredTiling.tile or not _is_plain(type(tiling)):
        return None
    op = tiling.op
    if loops.scaled or any(isinstance(number, Value) for number in loops.numbers):
        return None
    operands: list[Value] = op.operands
    for value in operands:
        if isinstance(value.type, ShapedType) and not value.type.is_static:
            return None
    if op.has_index_semantics:
        return None
    repeats = tuple([operands.index(value) for value in operands])
    return signature_of(op), repeats, tuple(loops.numbers), tuple(loops.interchange)


def _is_plain(model: type[Tiling[Any]]) -> bool:
    """A plugin's model may look at more than the signature."""
    return model.__module__.startswith("transformd.")


class _Recorder(Listener):
    def __init__(self) -> None:
        self.ops: list[Operation] = []

    def inserted(self, op: Operation) -> None:
        self.ops.append(op)


class _Creation:
    """One op of a plan. Values are numbered as they appear, and `depth` counts the new loops."""

    def __init__(self, op: Operation, numbers: dict[Value, int], depth: int, is_loop: bool) -> None:
        self.signature = signature_of(op)
        self.operands = [numbers[value] for value in op.operands]
        self.depth = depth
        self.argument_types = op.regions[0].entry.argument_types if is_loop else None


class _Plan:
    def __init__(self, target: Operation, nest: Nest, created: list[Operation]) -> None:
        numbers = {value: at for at, value in enumerate(target.operands)}
        count, made = len(target.operands), nest.tile.op
        depths = {loop.regions[0].entry: depth for depth, loop in enumerate(nest.loops, 1)}
        self.creations: list[_Creation] = []
        for op in created:
            if op is not made and made.contains(op):
                continue
            assert op.block is not None
            is_loop = op is not made and bool(op.regions)
            self.creations.append(_Creation(op, numbers, depths.get(op.block, 0), is_loop))
            if op is made:
                self.tiled = self.creations[-1]
            for value in (*op.results, *op.regions[0].entry.arguments) if is_loop else op.results:
                numbers[value], count = count, count + 1
        self.slices = [numbers[value] for value in nest.tile.slices]

    def replay(self, rewriter: Rewriter, target: Operation) -> Nest:
        rewriter.set_before(target)
        values, points, made = target.operands.copy(), [rewriter.point], target
        loops: list[Any] = []
        for each in self.creations:
            operands = [values[number] for number in each.operands]
            rewriter.point = points[each.depth]
            if each is self.tiled:
                made = IRMapping().clone(target, operands, each.signature.result_types)
                rewriter.insert(made).last_signature = each.signature
                values.extend(made.results)
            elif each.argument_types is None:
                op = each.signature.create(operands, ())
                values.extend(rewriter.insert(op).results)
            else:
                body = Block(each.argument_types, rewriter.location)
                op = each.signature.create(operands, (Region([body]),))
                values.extend(rewriter.insert(op).results)
                values.extend(body.arguments)
                loops.append(op)
                points.append(Point.end(body))
        rewriter.point = points[0]
        slices = [values[number] for number in self.slices]
        return Nest(Tile(made, made.results, slices), loops, loops[0].results)
