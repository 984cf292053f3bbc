"""Rules for the ops that make tensors, and that read or write single elements."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.slices import inline_constants
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseElementsAttr,
    FloatAttr,
    IntegerAttr,
    IRMapping,
    RankedTensorType,
    ShapedType,
    Value,
    constant_of,
)
from transformd.ir.core.elements import Scalar, SparseElementsAttr, element_bytes
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define import split_mixed
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, tensor
from transformd.ir.rewrite import Rewriter


@patterns.on(tensor.Empty, tensor.Generate, behind=ConstantLike)
def constant_sizes(op: tensor.Empty | tensor.Generate, rewriter: Rewriter) -> bool:
    """empty(constant) -> cast(empty()), and likewise generate"""
    shape, dynamic = split_mixed(inline_constants(op.sizes))
    if shape == op.result.type.shape:
        return False
    regions = [rewriter.take_region(body) for body in op.regions]
    new = rewriter.insert(type(op)(dynamic, [op.result.type.with_shape(shape)], regions=regions))
    replace_by_cast(rewriter, op, new.result)
    return True


@folds.on(tensor.FromElements, tensor.Splat)
def constant_elements(
    op: tensor.FromElements | tensor.Splat, rewriter: Rewriter
) -> Attribute | None:
    """from_elements(constants) and splat(constant) -> a constant"""
    type, scalars = op.result.type, []
    parts: Sequence[Attribute | None]
    for value in op.operands:
        found = constant_of(value)
        if isinstance(found, ArrayAttr) and isinstance(op, tensor.FromElements):
            parts = found.elements if isinstance(type.element, ComplexType) else (found,)
        else:
            parts = (found,)
        for part in parts:
            if not isinstance(part, IntegerAttr | FloatAttr):
                return None
            scalars.append(part)
    is_dense = type.is_static and isinstance(type.element, Scalar | ComplexType)
    return DenseElementsAttr.of(type, scalars) if is_dense else None


@folds.on(tensor.Extract)
def known_element(op: tensor.Extract, rewriter: Rewriter) -> Value | Attribute | None:
    """extract(constant or from_elements or insert, constants) -> the element that is there"""
    maker, dense = op.tensor.op, constant_of(op.tensor)
    if isinstance(maker, tensor.Insert):
        read, written = (list(map(constant_int, each.indices)) for each in (op, maker))
        return maker.scalar if read == written and None not in read else None
    if isinstance(dense, DenseElementsAttr):
        position = 0 if dense.is_splat else _row_major_position(op)
        return None if position is None else _element(dense, position)
    if isinstance(dense, SparseElementsAttr):
        return _sparse_element(dense, op)
    if isinstance(maker, tensor.FromElements):
        position = _row_major_position(op)
        return None if position is None else maker.operands[position]
    return None


def _row_major_position(op: tensor.Extract) -> int | None:
    position = 0
    for size, index in zip(op.tensor.type.shape, map(constant_int, op.indices), strict=True):
        if index is None or not 0 <= index < size:
            return None
        position = position * size + index
    return position


def _sparse_element(sparse: SparseElementsAttr, op: tensor.Extract) -> Attribute | None:
    values, rank = sparse.values, sparse.type.rank
    if not isinstance(values, DenseElementsAttr) or not rank or _row_major_position(op) is None:
        return None
    wanted, listed = list(map(constant_int, op.indices)), sparse.indices.values()
    for row in range(len(listed) // rank):
        if listed[row * rank : (row + 1) * rank] == wanted:
            return _element(values, 0 if values.is_splat else row)
    return _element(DenseElementsAttr(sparse.type, bytes(element_bytes(sparse.type.element))), 0)


def _element(dense: DenseElementsAttr, position: int) -> Attribute:
    type = dense.type.element
    if not isinstance(type, ComplexType):
        return dense.element(position)
    size = element_bytes(type)
    pair = DenseElementsAttr(
        RankedTensorType((2,), type.element), dense.data[position * size : (position + 1) * size]
    )
    return ArrayAttr((pair.element(0), pair.element(1)))


@patterns.on(tensor.Extract)
def extract_of_cast(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """extract(cast(x)) -> extract(x), and extract(index_cast(x)) -> index_cast(extract(x))"""
    maker = op.tensor.op
    if not isinstance(maker, tensor.Cast | arith.IndexCast):
        return False
    (source,) = maker.operands
    if not isinstance(source.type, RankedTensorType):
        return False
    element = rewriter.create(tensor.Extract, tensor=source, indices=op.indices).results
    if isinstance(maker, arith.IndexCast):
        element = rewriter.insert(arith.IndexCast(element, op.result_types)).results
    rewriter.replace(op, element)
    return True


@patterns.on(tensor.Extract)
def extract_of_generate(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """extract(generate(body), indices) -> body(indices)"""
    maker = op.tensor.defined_by(tensor.Generate)
    # A body that reads memory could see other contents where the extract is.
    if maker is None or maker.effects():
        return False
    body = maker.body.entry
    mapping = IRMapping(zip(body.arguments, op.indices, strict=True))
    for inner in body.without_terminator():
        rewriter.clone(inner, mapping)
    rewriter.replace(op, [mapping[body.terminator.operands[0]]])
    return True


@folds.on(tensor.Insert)
def insert_into_splat(op: tensor.Insert, rewriter: Rewriter) -> Attribute | None:
    """insert(c, splat of c) -> the splat"""
    dense = constant_of(op.dest)
    if isinstance(dense, DenseElementsAttr) and dense.is_splat:
        return dense if _element(dense, 0) is constant_of(op.scalar) else None
    return None


@folds.on(tensor.ExtractSlice, tensor.Gather, tensor.Reshape, benefit=2, behind=ConstantLike)
def part_of_splat(
    op: tensor.ExtractSlice | tensor.Gather | tensor.Reshape, rewriter: Rewriter
) -> Attribute | None:
    """Any choice of a splat constant's elements is a splat constant."""
    dense, type = constant_of(op.operands[0]), op.results[0].type
    if isinstance(dense, DenseElementsAttr) and dense.is_splat and isinstance(type, ShapedType):
        return dense.reshaped(type) if type.is_static else None
    return None
