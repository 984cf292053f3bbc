"""Rules for reshape, expand_shape, collapse_shape and concat."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast, refines, replace_by_cast, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.slices import inline_constants, sizes_known_from
from transformd.ir.core import (
    DYNAMIC,
    Attribute,
    DenseElementsAttr,
    RankedTensorType,
    ShapedType,
    Value,
    constant_of,
)
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor
from transformd.ir.dialects.reassociation import Regrouping, collapsed_shape
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Rewriter


@folds.on(tensor.Reshape)
def needless_reshape(op: tensor.Reshape, rewriter: Rewriter) -> Value | bool | None:
    """reshape(reshape(x), s) -> reshape(x, s), and reshape(x, the shape of x) -> x"""
    source, type = op.source, op.source.type
    if inner := source.defined_by(tensor.Reshape):
        return _skip_reshape(op, inner, rewriter)
    if type is not op.result.type or not isinstance(type, RankedTensorType):
        return None
    if type.rank <= 1:
        return source
    listed = op.shape.defined_by(tensor.FromElements)
    if listed and all(_is_size(size, source, axis) for axis, size in enumerate(listed.elements)):
        return source
    return None


def _skip_reshape(op: tensor.Reshape, inner: tensor.Reshape, rewriter: Rewriter) -> bool:
    counts = {
        type.count
        for type in (inner.source.type, op.result.type)
        if isinstance(type, ShapedType) and type.is_static
    }
    if len(counts) < 2:
        rewriter.set_operand(op, 0, inner.source)
    return len(counts) < 2


def _is_size(size: Value, source: Value, axis: int) -> bool:
    read = size.defined_by(tensor.Dim)
    if read:
        return read.source is source and read.axis == axis
    return constant_int(size) == shaped_type(source).shape[axis]


@folds.on(tensor.ExpandShape, tensor.CollapseShape)
def reshape_of_constant(op: Regrouping, rewriter: Rewriter) -> Attribute | None:
    """reshape(constant) -> the same elements under the new type"""
    dense, type = constant_of(op.src), op.result.type
    return dense.reshaped(type) if isinstance(dense, DenseElementsAttr) and type.is_static else None


@patterns.on(tensor.ExpandShape, tensor.CollapseShape)
def reshape_of_elements(op: Regrouping, rewriter: Rewriter) -> bool:
    """reshape(splat(x)) -> splat(x), and reshape(from_elements(xs)) -> from_elements(xs)"""
    maker = op.src.op
    if not isinstance(maker, tensor.Splat | tensor.FromElements) or not op.result.type.is_static:
        return False
    rewriter.replace(op, rewriter.insert(type(maker)(maker.operands, op.result_types)).results)
    return True


@patterns.on(tensor.ExpandShape)
def expand_of_cast(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(cast(x), constants) -> cast(expand(cast(x), numbers)), where x's size is static"""
    source = uncast(op.src)
    if source is None:
        return False
    type, groups, given = op.result.type, op.reassociation, op.output_shape
    sizes = list(sizes_known_from(given, (), type.shape))
    inlined = inline_constants(sizes)
    for extent, group in zip(shaped_type(source).shape, groups, strict=True):
        for axis in group if extent != DYNAMIC else ():
            sizes[axis] = inlined[axis]
    expanded = type.with_shape(static_shape(sizes))
    collapsed = op.src.type.with_shape(collapsed_shape(expanded.shape, groups))
    if expanded is type or not tensor.Cast.converts(source.type, collapsed):
        return False
    new = rewriter.create(
        tensor.ExpandShape,
        src=cast(rewriter, op.src, collapsed),
        reassociation=groups,
        output_shape=sizes,
        result=expanded,
    )
    replace_by_cast(rewriter, op, new.result)
    return True


@patterns.on(tensor.CollapseShape)
def collapse_of_cast(op: tensor.CollapseShape, rewriter: Rewriter) -> bool:
    """collapse(cast(x)) -> cast(collapse(x))"""
    source, groups = uncast(op.src), op.reassociation
    if source is None:
        return False
    type = op.result.type.with_shape(collapsed_shape(shaped_type(source).shape, groups))
    if type is op.result.type:
        rewriter.set_operand(op, 0, source)
    else:
        new = rewriter.create(tensor.CollapseShape, src=source, reassociation=groups, result=type)
        replace_by_cast(rewriter, op, new.result)
    return True


@folds.on(tensor.Concat)
def concat_of_itself(op: tensor.Concat, rewriter: Rewriter) -> Value | None:
    """concat(x) -> x"""
    return op.operands[0] if op.operand_types == op.result_types else None


@patterns.on(tensor.Concat)
def concat_of_one(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(x) -> cast(x)"""
    if len(op.operands) > 1:
        return False
    replace_by_cast(rewriter, op, op.operands[0])
    return True


@patterns.on(tensor.Concat)
def concat_shares_sizes(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """A size that one input has off the joined axis is that of the others, and of the result."""
    joined = op.joined_shape(op.dim, [value.type for value in op.inputs])
    changed = False
    for position, value in enumerate(op.inputs):
        shape = list(joined)
        shape[op.dim] = value.type.shape[op.dim]
        if (type := value.type.with_shape(shape)) is not value.type:
            rewriter.set_operand(op, position, cast(rewriter, value, type))
            changed = True
    type = op.result.type.with_shape(joined)
    if changed or refines(op.result.type, type):
        return changed
    replace_by_cast(
        rewriter,
        op,
        rewriter.create(tensor.Concat, dim=op.dim, inputs=op.inputs, result=type).result,
    )
    return True
