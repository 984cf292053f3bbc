"""Rules for tensor ops whose operands come from linalg ops."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast_if_needed, refines
from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.build.shapes import empty_tensor, insert_slice, result_sizes, sizes_of
from transformd.interpreter.canonical.linalg.casts import replace_operands
from transformd.interpreter.canonical.linalg.copies import refill
from transformd.ir.core import IRMapping, Value, constant_of
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Point, Rewriter


@patterns.on(tensor.Cast, benefit=2, behind=linalg.Structured)
def cast_into_init(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(linalg(xs, init)) -> linalg(xs, cast(init)), where the cast learns sizes"""
    producer, number = op.source.defined_by(linalg.Structured), op.source.index
    if producer is None or producer.block is not op.block:
        return False
    if not refines(op.result.type, op.source.type):
        return False
    operands, position = list(producer.operands), producer.init_positions()[number]
    with rewriter.at(Point.before(producer), producer.location):
        operands[position] = cast_if_needed(rewriter, operands[position], op.result.type)
        new = replace_operands(rewriter, producer, operands)
    rewriter.replace(op, [new.results[number]])
    return True


@patterns.on(tensor.Extract)
def extract_of_fill(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """extract(fill(v)) -> v"""
    if fill := op.tensor.defined_by(linalg.Fill):
        rewriter.replace(op, fill.inputs)
    return fill is not None


@patterns.on(tensor.CollapseShape, tensor.ExpandShape, benefit=2)
def reshape_of_fill(op: tensor.CollapseShape | tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """reshape(fill(v, y)) -> fill(v, reshape(y))"""
    if fill := op.src.defined_by(linalg.Fill):
        init = rewriter.insert(IRMapping().clone(op, [*fill.inits, *op.operands[1:]]))
        rewriter.replace(op, [refill(rewriter, fill, init.results[0])])
    return fill is not None


def _fill_with(source: Value, value: Value | None) -> linalg.Fill | None:
    fill = source.defined_by(linalg.Fill)
    return fill if fill and fill.operands[0] is value else None


@patterns.on(tensor.Pad, benefit=2)
def pad_of_fill(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(fill(v), v) -> fill(v, empty)"""
    fill = _fill_with(op.source, op.padding_value)
    sizes = result_sizes(rewriter, op.result) if fill else None
    if fill is None or sizes is None:
        return False
    filled = refill(rewriter, fill, empty_tensor(rewriter, sizes, op.result.type.element))
    rewriter.replace(op, [cast_if_needed(rewriter, filled, op.result.type)])
    return True


@patterns.on(tensor.Concat, benefit=2)
def concat_of_fills(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(fill(v, x), fill(v, y)) -> fill(v, concat(x, y))"""
    fills = [each.op for each in op.inputs if isinstance(each.op, linalg.Fill)]
    values = {constant_of(fill.operands[0]) or fill.operands[0] for fill in fills}
    if len(fills) != len(op.inputs) or len(values) != 1:
        return False
    inits = [fill.operands[1] for fill in fills]
    joined = rewriter.create(tensor.Concat, dim=op.dim, inputs=inits, result=op.result.type)
    rewriter.replace(op, [refill(rewriter, fills[0], joined.result)])
    return True


def _are_apart(first: tensor.InsertSlice, second: tensor.InsertSlice) -> bool:
    """As in mlir-opt, only literal entries count."""

    def spans(op: tensor.InsertSlice) -> list[range | None]:
        return [
            range(start, start + (size - 1) * step + 1)
            if isinstance(start, int)
            and isinstance(size, int)
            and isinstance(step, int)
            and step > 0
            else None
            for start, size, step in zip(op.offsets, op.sizes, op.strides, strict=True)
        ]

    pairs = zip(spans(first), spans(second), strict=True)
    return any(
        one is not None
        and other is not None
        and (one.stop <= other.start or other.stop <= one.start)
        for one, other in pairs
    )


@patterns.on(tensor.InsertSlice, benefit=2, behind=tensor.Pad)
def insert_pad_into_fill(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert_slice(pad(x, v), fill(v)) -> insert_slice(x, fill(v)), past inserts elsewhere"""
    pad = op.source.defined_by(tensor.Pad)
    if pad is None or op.source.type.rank != (rank := op.dest.type.rank):
        return False
    below = op.dest
    while (earlier := below.defined_by(tensor.InsertSlice)) and _are_apart(earlier, op):
        if earlier.source.type.rank != rank:
            return False
        below = earlier.dest
    if _fill_with(below, pad.padding_value) is None:
        return False
    low, start, stride = map(Symbol, range(3))
    offsets = [
        affine_apply(rewriter, low * stride + start, each)
        for each in zip(pad.low, op.offsets, op.strides, strict=True)
    ]
    sizes = sizes_of(rewriter, pad.source)
    rewriter.replace(op, [insert_slice(rewriter, pad.source, op.dest, offsets, sizes, op.strides)])
    return True
