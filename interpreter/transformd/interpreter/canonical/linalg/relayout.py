"""Rules for pack and unpack."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.casts import cast_if_needed, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import shaped_type, slice_of
from transformd.interpreter.canonical.linalg.copies import refill
from transformd.ir.core import DYNAMIC, Attribute, DenseElementsAttr, Type, Value, constant_of
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, tensor
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Point, Rewriter


@folds.on(linalg.Relayout)
def relayout_of_splat(op: linalg.Relayout, rewriter: Rewriter) -> Attribute | None:
    """pack(splat) -> splat, if any padding is the same value; and likewise unpack"""
    source, type = constant_of(op.source), op.result.type
    if not isinstance(source, DenseElementsAttr) or not source.is_splat or not type.is_static:
        return None
    padding = op.padding_value if isinstance(op, linalg.Pack) else None
    if padding and (source.splat is None or constant_of(padding) is not source.splat):
        return None
    return source.reshaped(type) if type.element is source.type.element else None


def _rebuild(
    rewriter: Rewriter, op: linalg.Relayout, source: Value, dest: Value, *, keep_attributes: bool
) -> Value:
    """`op` on other tensors. A tile becomes static where the packed type has its size."""
    packed = shaped_type(dest if isinstance(op, linalg.Pack) else source)
    stated = packed.shape[op.unpacked.type.rank :]
    tiles = [tile if n == DYNAMIC else n for tile, n in zip(op.tiles, stated, strict=True)]
    padding = {"padding_value": op.padding_value} if isinstance(op, linalg.Pack) else {}
    return rewriter.create(
        type(op),
        extra=op.discardable if keep_attributes else None,
        source=source,
        dest=dest,
        outer_dims_perm=op.outer_dims_perm or None,
        inner_dims_pos=op.inner_dims_pos,
        inner_tiles=tiles,
        **padding,
    ).result


@patterns.on(linalg.Relayout)
def absorb_operand_casts(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(cast(x), cast(y)) -> cast(pack(x, y)), where the casts forget sizes; likewise unpack"""
    source, dest = uncast(op.source), uncast(op.dest)
    if source is None and dest is None:
        return False
    new = _rebuild(rewriter, op, source or op.source, dest or op.dest, keep_attributes=True)
    rewriter.replace(op, [cast_if_needed(rewriter, new, op.result.type)])
    return True


@patterns.on(linalg.Pack)
def pack_of_fill(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(fill(v), y) -> fill(v, y), if any padding is v"""
    fill, padding = op.source.defined_by(linalg.Fill), op.padding_value
    if fill is None or not op.dest.has_one_use:
        return False
    if padding and as_mixed(padding) != as_mixed(fill.operands[0]):
        return False
    rewriter.replace(op, [refill(rewriter, fill, op.dest)])
    return True


@patterns.on(linalg.Relayout)
def cancel_inverse(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(unpack(x)) -> x and unpack(pack(x)) -> x, for one layout with no padding"""
    inner = op.source.defined_by(linalg.Relayout)
    if inner is None or type(inner) is type(op) or inner.source.type is not op.dest.type:
        return False
    if any(isinstance(each, linalg.Pack) and each.padding_value for each in (op, inner)):
        return False
    if _layout(op) != _layout(inner):
        return False
    if isinstance(op, linalg.UnPack) and not _keeps_sizes(op, inner.source):
        return False
    rewriter.replace(op, [inner.source])
    return True


def _keeps_sizes(op: linalg.UnPack, plain: Value) -> bool:
    """An unpack may drop the end of its last tiles, which a `?` does not show."""
    from transformd.interpreter.analysis.bounds import provably_equal
    from transformd.interpreter.analysis.value_bounds import Size

    return all(provably_equal(Size(plain, n), Size(op.dest, n)) for n in op.inner_dims_pos)


def _layout(op: linalg.Relayout) -> Sequence[object]:
    return op.inner_dims_pos, op.outer_order, [as_mixed(tile) for tile in op.tiles]


@patterns.on(linalg.Pack)
def drop_unused_padding(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """A pack whose tiles are all full needs no padding value."""
    if op.padding_value is None:
        return False
    for axis, tile in zip(op.inner_dims_pos, op.tiles, strict=True):
        size = op.source.type.shape[axis]
        if isinstance(tile, Value) or size == DYNAMIC or size % tile:
            return False
    rewriter.update(op, padding_value=None)
    return True


@patterns.on(linalg.UnPack)
def unpack_into_init(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """unpack(x, f(init)) -> unpack(x, init), since every element is overwritten"""
    if producer := op.dest.defined_by(DestinationStyle):
        rewriter.set_operand(op, 1, producer.inits[op.dest.index])
    return producer is not None


@patterns.on(linalg.UnPack)
def absorb_slice(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """slice(unpack(x, y)) -> unpack(x, slice(y)), if the slice drops less than a tile"""
    user = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(user, tensor.ExtractSlice) or not only_trims_padding(op, user):
        return False
    dest = slice_of(rewriter, op.dest, [0] * op.dest.type.rank, user.result.type.shape)
    rewriter.set_operand(op, 1, dest)
    rewriter.set_type(op.result, dest.type)
    rewriter.replace(user, op.results)
    return True


def only_trims_padding(op: linalg.UnPack, slice: tensor.ExtractSlice) -> bool:
    kept = slice.result.type
    if kept.rank != op.dest.type.rank or not kept.is_static or not op.source.type.is_static:
        return False
    if any(constant_int(n) != 0 for n in slice.offsets):
        return False
    if any(constant_int(n) != 1 for n in slice.strides):
        return False
    tiles = op.source.type.shape[kept.rank :]
    needed = linalg.packed_shape(kept.shape, tiles, op.inner_dims_pos, op.outer_dims_perm)
    return needed == op.source.type.shape


def _shared_types(op: linalg.Relayout) -> tuple[Type, Type] | None:
    """The source and dest types once each has the other's untiled sizes, if that is news."""
    plain, packed = list(op.unpacked.type.shape), list(op.packed.type.shape)
    for outer, axis in enumerate(op.outer_order):
        if axis not in op.inner_dims_pos and DYNAMIC in (plain[axis], packed[outer]):
            plain[axis] = packed[outer] = max(plain[axis], packed[outer])
    source, dest = (plain, packed) if isinstance(op, linalg.Pack) else (packed, plain)
    types = op.source.type.with_shape(source), op.dest.type.with_shape(dest)
    return None if types == (op.source.type, op.dest.type) else types


@patterns.on(linalg.Relayout)
def share_static_sizes(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """An axis that is not tiled has one size in the source and the dest."""
    types = _shared_types(op)
    if types is None:
        return False
    old = op.result.type
    source, dest = (
        cast_if_needed(rewriter, op.source, types[0]),
        cast_if_needed(rewriter, op.dest, types[1]),
    )
    if isinstance(op, linalg.UnPack):
        new = _rebuild(rewriter, op, source, dest, keep_attributes=False)
        rewriter.replace_with(op, tensor.Cast, source=new, result=old)
        return True
    rewriter.set_operands(op, [source, dest, *op.operands[2:]])
    if dest.type is not old:
        rewriter.set_type(op.result, dest.type)
        with rewriter.at(Point.after(op)):
            cast = cast_if_needed(rewriter, op.result, old)
        rewriter.replace_uses(op.result, cast, lambda user: user is not cast.op)
    return True
