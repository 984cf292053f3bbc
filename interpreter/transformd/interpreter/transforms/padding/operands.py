"""Pads the operands of a structured op to a bounding box, or to multiples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from transformd.interpreter.analysis.bounds import constant_upper_bound
from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.shapes import sizes_of
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.legality.added_iterations import AddsNothing
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.speculation import may_trap
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.padding.fillers import constant, filler_for, pad_high
from transformd.interpreter.transforms.padding.padded_op import (
    Padded,
    compute_on,
    ramp_of,
    require_paddable,
)
from transformd.ir.core import DYNAMIC, Attribute, RankedTensorType, Value, constant_of
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter


@dataclass(frozen=True)
class PadOptions:
    """`multiples` has an entry for each loop to pad. `fillers` and `nofold` go by operand."""

    multiples: Mapping[int, int]
    fillers: Sequence[Attribute] = ()
    nofold: Sequence[int] = ()
    rounds_dynamic_sizes: bool = False
    """Whether a dynamic size stays dynamic, rather than rising to its constant bound."""


def pad_operands(rewriter: Rewriter, op: linalg.Structured, options: PadOptions) -> Padded:
    """Builds the padded op. The caller replaces `op`."""
    require_paddable(op, ())
    plan = _Plan(op, options)
    require_paddable(op, plan.growing)
    numbers = [number for number in range(len(op.operands)) if plan.needs_pad(number)]
    fillers = {number: filler_for(op, number, options.fillers) for number in numbers}
    require(rewriter, AddsNothing(op, plan.growing, [*map(fillers.get, range(len(op.operands)))]))
    operands = list(op.operands)
    known = [
        sizes_of(rewriter, value) if options.rounds_dynamic_sizes and shape else None
        for value, shape in zip(operands, plan.shapes, strict=True)
    ]
    for number, filler in fillers.items():
        source = operands[number]
        value = constant(rewriter, filler, linalg.scalar_of(source.type))
        sizes = plan.sizes(rewriter, number, known[number])
        whole = _padded_earlier(source, plan.shapes[number], filler)
        if whole and not _reads_padding(op, number, plan.growing):
            operands[number] = whole
        else:
            operands[number] = pad_high(
                rewriter, source, sizes, value, nofold=plan.is_nofold(number)
            )
    return compute_on(rewriter, op, operands)


class _Plan:
    """The padded shape of each operand, and the loops that may run further for it."""

    def __init__(self, op: linalg.Structured, options: PadOptions) -> None:
        self.op, self.options = op, options
        self.shapes = [
            [self._rounded(number, axis) for axis in range(len(map.results))]
            for number, map in enumerate(op.maps)
        ]
        extents = [self._extent(loop) for loop in range(len(op.iterators))]
        self.growing = [
            loop
            for loop, old in enumerate(op.static_loop_ranges)
            if loop in options.multiples and self._may_grow(loop, old, extents[loop])
        ]
        for number, map in enumerate(op.maps):
            for axis, index in enumerate(map.results):
                if any(loop in self.growing for loop in index.dims):
                    self._make_room(number, axis, extents)

    def needs_pad(self, number: int) -> bool:
        type = self.op.operands[number].type
        return isinstance(type, RankedTensorType) and (
            self.is_nofold(number)
            or tuple(self.shapes[number]) != type.shape
            or any(
                size == DYNAMIC and self._multiple(number, n) for n, size in enumerate(type.shape)
            )
        )

    def is_nofold(self, number: int) -> bool:
        return any(self.options.nofold[number : number + 1])

    def sizes(
        self, rewriter: Rewriter, number: int, known: Sequence[OpFoldResult] | None
    ) -> list[OpFoldResult | None]:
        def dynamic(axis: int) -> OpFoldResult | None:
            multiple = self._multiple(number, axis) or 1
            rounded = Symbol(0).ceildiv(multiple) * multiple
            return affine_apply(rewriter, rounded, [known[axis]]) if known else None

        return [
            dynamic(n) if size == DYNAMIC else size for n, size in enumerate(self.shapes[number])
        ]

    def _multiple(self, number: int, axis: int) -> int | None:
        """That of the last padded loop that indexes the axis."""
        loops = self.op.maps[number].results[axis].dims
        found = [multiple for loop, multiple in self.options.multiples.items() if loop in loops]
        return found[-1] if found else None

    def _rounded(self, number: int, axis: int) -> int:
        value, multiple = self.op.operands[number], self._multiple(number, axis)
        size = linalg.shape_of(value.type)[axis]
        if multiple is None or (size == DYNAMIC and self.options.rounds_dynamic_sizes):
            return size
        bound = constant_upper_bound(Size(value, axis))
        if bound is None:
            raise CannotApply(
                f"dimension {axis} of operand #{number} has no constant upper bound: tile that "
                "loop first, or add `use_prescribed_tensor_shapes` to round it up at run time"
            )
        return -(-max(bound, 0) // multiple) * multiple

    def _extent(self, loop: int) -> int:
        """The operands may have different bounds for one loop. The largest serves them all."""
        pairs = zip(self.shapes, self.op.maps, strict=True)
        return max(
            size
            for shape, map in pairs
            for size, at in zip(shape, map.positions, strict=True)
            if at == loop
        )

    def _may_grow(self, loop: int, old: int, new: int) -> bool:
        return self.options.multiples[loop] > 1 if new == DYNAMIC else new != old

    def _make_room(self, number: int, axis: int, extents: Sequence[int]) -> None:
        map, shape = self.op.maps[number], self.shapes[number]
        ramp = ramp_of(map.results[axis], map.num_dims)
        if ramp is None:
            return
        if DYNAMIC not in (shape[axis], *(extents[loop] for loop in ramp.factors)):
            shape[axis] = max(shape[axis], ramp.size_for(extents))
        elif map.positions[axis] is None:
            raise CannotApply(
                f"dimension {axis} of operand #{number} is indexed by `{map.results[axis]}`, whose "
                "reach is not constant: `structured.pad_tiling_interface` can pad it"
            )


def _reads_padding(op: linalg.Structured, number: int, loops: Sequence[int]) -> bool:
    """Whether what lies in an operand's padding could matter, when `loops` run further."""
    if any(inner.effects() or may_trap(inner) for inner in op.payload):
        return True
    reached = [loop for index in op.maps[number].results for loop in index.dims if loop in loops]
    return any(loop not in map.positions for map in op.maps[op.num_inputs :] for loop in reached)


def _padded_earlier(source: Value, shape: Sequence[int], filler: Attribute) -> Value | None:
    """The tensor that `source` was cut from, if that was computed into a pad like the new one."""
    cut = source.defined_by(tensor.ExtractSlice)
    if cut is None or cut.source.type.shape != tuple(shape) or DYNAMIC in shape:
        return None
    origin: Value = cut.source
    while isinstance(origin.op, linalg.Structured):
        origin = origin.op.inits[origin.index]
    pad = origin.defined_by(tensor.Pad)
    first = pad and pad.source.defined_by(tensor.ExtractSlice)
    if not (pad and first and pad.padding_value and constant_of(pad.padding_value) is filler):
        return None
    is_corner = all_equal([*pad.low, *cut.offsets], 0) and all_equal(cut.strides, 1)
    is_same = [*map(as_mixed, first.sizes)] == [*map(as_mixed, cut.sizes)]
    return cut.source if is_corner and is_same else None
