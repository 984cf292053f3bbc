"""What linalg-fold-unit-extent-dims does once the unit loops are gone."""

from __future__ import annotations

from itertools import pairwise

from transformd.interpreter.build.layouts import expand
from transformd.interpreter.build.shapes import collapsed, sizes_of
from transformd.interpreter.build.slices import StridedBox
from transformd.interpreter.transforms.pattern_sets.boxes import room_before
from transformd.ir.core import RankedTensorType, Region
from transformd.ir.define import split_mixed
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.reassociation import Groups, collapsed_shape
from transformd.ir.rewrite import Point, Rewriter, RuleTable

SLICES = RuleTable()
INITS = RuleTable()


def _without_units(type: RankedTensorType) -> Groups | None:
    """A unit axis joins the next one that stays, or else the last. None if there is none."""
    ends = [axis + 1 for axis, size in enumerate(type.shape) if size != 1]
    if len(ends) == type.rank:
        return None
    cuts = [0, *ends[:-1], type.rank] if ends else []
    return tuple([tuple(range(start, end)) for start, end in pairwise(cuts)])


@SLICES.on(tensor.ExtractSlice)
def slice_without_units(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(x) -> expand_shape(an extract_slice of x that drops its unit axes)"""
    type = op.result.type
    if (groups := _without_units(type)) is None:
        return False
    reduced = type.with_shape(collapsed_shape(type.shape, groups))
    box = StridedBox.of(op)._asdict()
    part = rewriter.create(tensor.ExtractSlice, source=op.source, result=reduced, **box)
    rewriter.replace(op, [expand(rewriter, part.result, groups, type)])
    return True


@SLICES.on(tensor.Insertion)
def insertion_without_units(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(x, y) -> insert_slice(collapse_shape(x), y), less the unit axes of x"""
    if (groups := _without_units(op.source.type)) is None:
        return False
    with rewriter.at(room_before(op)):
        source = collapsed(rewriter, op.source, groups)
    rewriter.replace_with(op, type(op), source=source, dest=op.dest, **StridedBox.of(op)._asdict())
    return True


@INITS.on(linalg.Generic)
def init_as_input(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(xs, y) -> generic(xs, y, empty), if it reads and writes each element of y once"""
    if not op.results or linalg.REDUCTION in op.iterators:
        return False
    read = [n for n in op.init_positions() if op.payload_uses(n) and op.maps[n].is_permutation]
    if not read:
        return False
    count, operands, body = op.num_inputs, list(op.operands), op.payload
    for position in read:
        init = op.operands[position]
        with rewriter.at(Point.after_value(init)):
            sizes = split_mixed(sizes_of(rewriter, init))[1]
            empty = rewriter.create(tensor.Empty, dynamic_sizes=sizes, result=init.type)
        operands[position] = empty.result
    order = [*range(count), *read, *op.init_positions()]
    inputs = [op.operands[n] for n in order[: count + len(read)]]
    maps = [op.maps[n] for n in order]
    new = linalg.Generic.of(
        inputs, operands[count:], maps, op.iterators, Region(), extra=op.discardable
    )
    old = list(body.arguments)
    outs = [
        rewriter.add_argument(body, each.type, each.location) if each.index in read else each
        for each in old[count:]
    ]
    rewriter.set_arguments(body, [*old[:count], *(old[n] for n in read), *outs])
    rewriter.inline_region(op.body, rewriter.insert(new).body)
    rewriter.replace(op, new.results)
    return True
