"""Moves a `tensor.pad` of a slice out of the loops around it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.shapes import empty_tensor, slice_of
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.legality.added_iterations import IgnoresPadding
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import carrying_more
from transformd.interpreter.transforms.loops.subsets import hoist_subsets
from transformd.interpreter.transforms.padding.packing_nest import Packing, PackingNest, trip_number
from transformd.interpreter.transforms.transposition import transpose_into
from transformd.ir.core import Value
from transformd.ir.dialects import linalg, scf, tensor
from transformd.ir.rewrite import Point, Rewriter


def loops_around(pad: tensor.Pad) -> list[scf.For]:
    """The unbroken nest of `scf.for` ops, innermost first."""
    nest = takewhile(
        lambda op: isinstance(op, scf.For), (op for op in pad.ancestors() if op is not pad)
    )
    return [loop for loop in nest if isinstance(loop, scf.For)]


def build_packing_nest(
    rewriter: Rewriter, pad: tensor.Pad, depth: int, permutation: Sequence[int]
) -> Packing:
    """Computes the pad's tiles in front of `depth` loops, and leaves the pad as it is."""
    return _plan(rewriter, pad, depth, permutation).build(rewriter)


def hoist_pad(
    rewriter: Rewriter, pad: tensor.Pad, depth: int, permutation: Sequence[int]
) -> tensor.Pad:
    """Replaces `pad` by a read of tiles computed in front of `depth` loops. Gives the new pad."""
    nest = _plan(rewriter, pad, depth, permutation)
    if nest.source is not pad.source:
        return _hoist_accumulator(rewriter, nest)
    packing = nest.build(rewriter)
    with rewriter.at(Point.before(pad), pad.location):
        tile, type = packing.tiles, pad.result.type
        if type.is_static:
            tile = nest.tile_at(
                rewriter, tile, [trip_number(rewriter, loop) for loop in nest.loops]
            )
        if permutation:
            back = [permutation.index(axis) for axis in range(type.rank)]
            tile = transpose_into(
                rewriter, tile, empty_tensor(rewriter, type.shape, type.element), back
            )
    rewriter.replace(pad, [tile])
    return packing.pad


def _plan(
    rewriter: Rewriter, pad: tensor.Pad, depth: int, permutation: Sequence[int]
) -> PackingNest:
    """A slice of a carried tensor first leaves its loop, which is right even if the rest fails."""
    loops = loops_around(pad)[: max(depth, 0)][::-1]
    if not loops:
        raise CannotApply("there is no 'scf.for' directly around the pad to hoist it from")
    source: Value = pad.source
    cut = source.defined_by(tensor.ExtractSlice)
    if cut is None:
        raise CannotApply("only a pad of a 'tensor.extract_slice' can be hoisted")
    if loops[0].defines_inside(cut.source):
        hoist_subsets(rewriter, loops[0])
        loops = loops_around(pad)[:depth][::-1]
    if loops[0].defines_inside(cut.source):
        raise CannotApply(
            "the sliced tensor changes inside the loops: hoist by fewer, or for an accumulator, "
            "run `transform.apply_licm` on the loop first"
        )
    return PackingNest(pad, loops, source, permutation)


def _hoist_accumulator(rewriter: Rewriter, nest: PackingNest) -> tensor.Pad:
    """for(t = cut(f(pad(t)))) -> cut(for(p = f(p)) from pad(t))"""
    pad, loop = nest.pad, nest.outermost
    cut = _cut_back(pad, loop)
    if cut is None or nest.loops or nest.permutation:
        raise CannotApply(
            "the pad of an accumulator leaves only its own loop, untransposed, and must feed the "
            'init of one op whose result is cut back and yielded: pad with copy_back_op = "none"'
        )
    position, whole = pad.source.index - 1, cut.source
    assert isinstance(whole.op, linalg.Structured)
    if not all_equal(pad.high, 0):
        require(rewriter, IgnoresPadding(whole.op))
    hoisted = nest.build(rewriter).pad
    loop = carrying_more(rewriter, loop, [hoisted.result], [whole])
    rewriter.replace(pad, [loop.iter_args[-1]])
    first = nest.source.defined_by(tensor.ExtractSlice)
    assert first
    with rewriter.at(Point.after(loop), cut.location):
        final = slice_of(rewriter, loop.results[-1], cut.offsets, first.part_sizes)
    rewriter.replace_uses(loop.results[position], final)
    return hoisted


def _cut_back(pad: tensor.Pad, loop: scf.For) -> tensor.ExtractSlice | None:
    """The slice that ends the accumulator's trip, if its padding never reaches that slice."""
    carried = pad.source
    if pad.parent is not loop or carried not in loop.iter_args or not all_equal(pad.low, 0):
        return None
    cut = loop.body.entry.terminator.operands[carried.index - 1].defined_by(tensor.ExtractSlice)
    op = cut and cut.source.op
    if not (cut and isinstance(op, linalg.Structured) and pad.result.has_one_use):
        return None
    number = op.num_inputs + cut.source.index
    is_private = len(op.results) == 1 and cut.source.has_one_use
    is_init = op.operands[number] is pad.result and op.maps[number].is_projected_permutation
    is_corner = all_equal(cut.offsets, 0) and all_equal(cut.strides, 1) and not cut.dropped_dims
    start = loop.inits[carried.index - 1]
    is_whole = all(provably_equal(size, Size(start, n)) for n, size in enumerate(cut.part_sizes))
    return cut if is_private and is_init and is_corner and is_whole else None
