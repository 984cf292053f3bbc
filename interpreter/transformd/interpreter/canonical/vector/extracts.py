"""Rules for vector.extract."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from transformd.interpreter.analysis.constants import is_poison
from transformd.interpreter.analysis.insert_chains import InsertChains, has_row
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.vectors import (
    constant_part,
    linear_index,
    mask_state,
    position_of,
    replace_by_broadcast,
    replace_by_shape_cast,
    replace_by_truth,
    shape_of,
    uniform_as,
)
from transformd.ir.core import DYNAMIC, I64, Operation, Type, Value, VectorType, constant_of
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define import OpFoldResult, split_mixed
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import ub, vector
from transformd.ir.dialects.vector import POISON_INDEX, Extent, extents_of
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_SHORT_CHAIN = 8
_MOVERS = (
    vector.Broadcast,
    vector.Extract,
    vector.ExtractStridedSlice,
    vector.FromElements,
    vector.Insert,
    vector.InsertStridedSlice,
    vector.ShapeCast,
    vector.Shuffle,
    vector.Transpose,
)

_Place = tuple[Value, Sequence[OpFoldResult]]
"""A vector and a position in it."""


@folds.on(vector.Extract)
def extract_of_all(op: vector.Extract, rewriter: Rewriter) -> Folded | None:
    """x[] -> x, and poison[p] -> poison"""
    source = op.operands[0]
    if source.type is op.results[0].type:
        return source
    return ub.POISON if is_poison(source) else None


@folds.on(vector.Extract, vector.Insert)
def known_position(op: vector.Extract | vector.Insert, rewriter: Rewriter) -> Folded | bool:
    """Constant indices that are in range become literals, and an index of -1 gives poison"""
    static = op.static_position
    if DYNAMIC in static:
        shape = shape_of(op.dest if isinstance(op, vector.Insert) else op.source)
        position = tuple(
            known if known is not None and POISON_INDEX <= known < size else index
            for index, size in zip(op.position, shape, strict=False)
            for known in [constant_int(index)]
        )
        if position != op.position:
            rewriter.update(op, position=position)
            return True
    return POISON_INDEX in static and ub.POISON


@folds.on(vector.Extract, behind=ConstantLike)
def extract_of_constant(op: vector.Extract, rewriter: Rewriter) -> Folded | None:
    """constant[p] -> constant"""
    if constant_of(op.operands[0]) is None:
        return None
    if op.is_static and op.is_exact:
        return constant_part(op.source, op.static_position, op.result.type)
    return uniform_as(op.source, op.result.type)


@folds.on(vector.Extract, behind=_MOVERS)
def extract_at_origin(op: vector.Extract, rewriter: Rewriter) -> Folded | bool | None:
    """f(x)[p] -> x[q], where f only moves elements"""
    maker = op.operands[0].op
    if maker is None or not op.is_exact:
        return None
    place = _behind_broadcast(op)
    if place is None and op.is_static:
        if isinstance(maker, (vector.Insert, vector.Transpose)):
            place = _behind_inserts(maker, op.static_position, rewriter)
        elif trace := _TRACES.get(type(maker)):
            place = trace(maker, op.static_position)
    if place is None:
        return None
    source, position = place
    if not position and source.type is op.result.type:
        return source
    # Unrolled code comes here for each element, and `update` is several times slower.
    static, dynamic = split_mixed(position)
    op.attributes["static_position"] = dense_array_of(I64, static)
    rewriter.set_operands(op, [source, *dynamic])
    return True


def _broadcast_source(value: Value) -> Value | None:
    """A shape_cast that only adds leading dimensions counts as a broadcast."""
    maker = value.op
    if isinstance(maker, vector.ShapeCast):
        return maker.source if _ends_with(value.type, extents_of(maker.source.type)) else None
    return maker.source if isinstance(maker, vector.Broadcast) else None


def _ends_with(type: Type, extents: Sequence[Extent]) -> bool:
    own = extents_of(type)
    return len(own) >= len(extents) and own[len(own) - len(extents) :] == tuple(extents)


def _behind_broadcast(op: vector.Extract) -> _Place | None:
    source = _broadcast_source(op.source)
    if source is None or not _ends_with(source.type, extents_of(op.result.type)):
        return None
    own = extents_of(source.type)
    pairs = zip(op.position[op.source.type.rank - len(own) :], own, strict=False)
    return source, [0 if extent == Extent(1) else index for index, extent in pairs]


def _behind_extract(maker: vector.Extract, position: Sequence[int]) -> _Place | None:
    is_plain = maker.is_static and maker.is_exact
    return (maker.source, (*maker.static_position, *position)) if is_plain else None


def _behind_inserts(
    maker: vector.Insert | vector.Transpose, position: Sequence[int], rewriter: Rewriter
) -> _Place | None:
    """Passes transposes and the inserts that lie elsewhere. Negative entries are whole axes."""
    value: Value = maker.result
    whole = list(range(-1, len(position) - maker.result.type.rank - 1, -1))
    at, passed = [*position, *whole], 0
    while isinstance(step := value.op, (vector.Insert, vector.Transpose)):
        if isinstance(step, vector.Transpose):
            at = [index for _, index in sorted(zip(step.permutation, at, strict=True))]
            value = step.source
            continue
        written = step.static_position
        if has_row(step) and 0 <= at[0] != written[0]:  # nearly every step of a long chain
            passed += 1
            # A rewriter with no listeners serves one fold, which would not repay the index.
            is_long = passed > _SHORT_CHAIN and bool(rewriter.listeners)
            value = InsertChains.of(rewriter).past_other_rows(step, at[0]) if is_long else step.dest
            continue
        if POISON_INDEX in written or not step.is_exact:
            return None
        if tuple(at[: len(written)]) == written:
            value, at = step.value, at[len(written) :]
            break
        if all(min(pair) < 0 or pair[0] == pair[1] for pair in zip(at, written, strict=False)):
            return None
        value = step.dest
    fixed = len(at) - len(whole)
    return (value, at[:fixed]) if at[fixed:] == whole else None


def _behind_shuffle(maker: vector.Shuffle, position: Sequence[int]) -> _Place | None:
    if maker.v1.type.rank != 1:
        return None
    row, rows = maker.mask[position[0]], maker.v1.type.shape[0]
    return (maker.v1, [row]) if row < rows else (maker.v2, [row - rows])


def _behind_shape_cast(maker: vector.ShapeCast, position: Sequence[int]) -> _Place | None:
    before, after = maker.source.type, maker.result.type
    kept = extents_of(after)[len(position) :]
    if not _ends_with(before, kept):
        return None
    leading = before.rank - len(kept)
    if any(before.scalable[1:leading] + after.scalable[1 : len(position)]):
        return None
    index = linear_index(position, after.shape[: len(position)])
    return maker.source, position_of(index, before.shape[:leading])


def _behind_slice(maker: vector.ExtractStridedSlice, position: Sequence[int]) -> _Place | None:
    if maker.source.type.shape[len(position) :] != maker.result.type.shape[len(position) :]:
        return None
    offsets = maker.offsets[: len(position)]
    return maker.source, list(map(sum, zip_longest(position, offsets, fillvalue=0)))


def _behind_inserted_slices(
    maker: vector.InsertStridedSlice | None, position: Sequence[int]
) -> _Place | None:
    while maker:
        whole, part = maker.dest.type.shape, maker.value.type.shape
        lacking = len(whole) - len(part)
        if len(position) < lacking:
            return None
        box = (1,) * lacking + part
        inside = [at - offset for at, offset in zip(position, maker.offsets, strict=False)]
        if all(0 <= at < size for at, size in zip(inside, box, strict=False)):
            is_covered = box[len(position) :] == whole[len(position) :]
            return (maker.value, inside[lacking:]) if is_covered else None
        maker = maker.dest.defined_by(vector.InsertStridedSlice)
    return None


def _among_elements(maker: vector.FromElements, position: Sequence[int]) -> _Place | None:
    shape = maker.result.type.shape
    is_scalar = len(position) == len(shape)
    return (maker.operands[linear_index(position, shape)], ()) if is_scalar else None


_TRACES: dict[type[Operation], Callable[[Any, Sequence[int]], _Place | None]] = {
    vector.Extract: _behind_extract,
    vector.Shuffle: _behind_shuffle,
    vector.ShapeCast: _behind_shape_cast,
    vector.ExtractStridedSlice: _behind_slice,
    vector.InsertStridedSlice: _behind_inserted_slices,
    vector.FromElements: _among_elements,
}


@patterns.on(vector.Extract, behind=(vector.Broadcast, vector.ShapeCast))
def extract_of_broadcast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """broadcast(x)[p] -> broadcast(x), where the part holds all of x"""
    source = _broadcast_source(op.operands[0])
    return source is not None and replace_by_broadcast(rewriter, op, source)


@patterns.on(vector.Extract, behind=vector.CreateMask)
def extract_of_mask(op: vector.Extract, rewriter: Rewriter) -> bool:
    """create_mask(m, n)[i] -> create_mask(n) if i < m, and false if not"""
    mask = op.operands[0].defined_by(vector.CreateMask)
    if mask is None or not isinstance(op.result.type, VectorType):
        return False
    rows = zip(op.position, mask.sizes, extents_of(op.source.type), strict=False)
    inside = [_is_below(index, constant_int(size), extent) for index, size, extent in rows]
    if False in inside or mask_state(op.source) is False:
        replace_by_truth(rewriter, op, False)
    elif all(inside):
        sizes = mask.sizes[len(inside) :]
        if len(sizes) != op.result.type.rank:
            return False
        rewriter.replace_with(op, vector.CreateMask, sizes=sizes, result=op.result.type)
    else:
        return False
    return True


def _is_below(index: OpFoldResult, bound: int | None, extent: Extent) -> bool | None:
    if bound is None:
        return None
    if isinstance(index, int):
        return index < bound
    return (bound >= extent.size and not extent.scalable) or None


@patterns.on(vector.Extract, behind=vector.ShapeCast)
def extract_of_whole_shape_cast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """shape_cast(x)[0] -> shape_cast(x), where that is every element"""
    cast = op.operands[0].defined_by(vector.ShapeCast)
    return cast is not None and replace_by_shape_cast(rewriter, op, cast.source)


@patterns.on(vector.Extract, behind=vector.FromElements)
def extract_of_elements(op: vector.Extract, rewriter: Rewriter) -> bool:
    """from_elements(xs)[p] -> from_elements(some xs)"""
    maker, type = op.operands[0].defined_by(vector.FromElements), op.results[0].type
    if maker is None or not op.is_static or not isinstance(type, VectorType):
        return False
    start = linear_index(op.static_position, op.source.type.shape)
    elements = maker.operands[start : start + type.count]
    rewriter.replace_with(op, vector.FromElements, elements=elements, result=type)
    return True
