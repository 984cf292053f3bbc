"""pack and unpack, which move a tensor into a layout of tiles and back."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import DYNAMIC, RankedTensorType, Value, compatible_shapes
from transformd.ir.core.traits import NO_EFFECTS
from transformd.ir.define import (
    OpFoldResult,
    attribute,
    mixed_indices,
    operand,
    optional_operand,
    result_of,
)
from transformd.ir.define.constraints import AnyType, RankedTensor
from transformd.ir.define.kinds import I64Array
from transformd.ir.define.mixed import constant_int
from transformd.ir.interfaces.destination_style import DestinationStyle

_LAYOUT = (
    "['outer_dims_perm' '=' ^outer_dims_perm] 'inner_dims_pos' '=' inner_dims_pos "
    "'inner_tiles' '=' inner_tiles 'into' dest attributes ':' type(source) '->' type(dest)"
)


def packed_shape(
    shape: Sequence[int], tiles: Sequence[int], axes: Sequence[int], order: Sequence[int] = ()
) -> tuple[int, ...]:
    """The shape after cutting `axes` into `tiles`, and putting the outer axes in `order`."""
    outer = list(shape)
    for axis, tile in zip(axes, tiles, strict=True):
        outer[axis] = DYNAMIC if DYNAMIC in (tile, outer[axis]) else -(-outer[axis] // tile)
    return *(outer[axis] for axis in order or range(len(outer))), *tiles


def _static_size(tile: OpFoldResult) -> int:
    known = constant_int(tile)
    return DYNAMIC if known is None else known


class Relayout(DestinationStyle, effects=NO_EFFECTS):
    source = operand(RankedTensor)
    dest = operand(RankedTensor)
    outer_dims_perm = attribute(I64Array, default=(), stored=False)
    inner_dims_pos = attribute(I64Array)
    result = result_of(RankedTensor, like="dest")

    def init_positions(self) -> Sequence[int]:
        return (1,)

    def result_names(self) -> Sequence[str]:
        return (self.name.removeprefix("linalg."),)

    @property
    def tiles(self) -> tuple[OpFoldResult, ...]:
        raise NotImplementedError

    @property
    def packed(self) -> Value[RankedTensorType]:
        return self.dest if isinstance(self, Pack) else self.source

    @property
    def unpacked(self) -> Value[RankedTensorType]:
        return self.source if isinstance(self, Pack) else self.dest

    @property
    def outer_order(self) -> tuple[int, ...]:
        """For each outer axis of the packed tensor, the unpacked axis that it counts tiles of."""
        return self.outer_dims_perm or tuple(range(self.unpacked.type.rank))

    def is_speculatable(self) -> bool:
        outer = self.packed.type.shape[: self.unpacked.type.rank]
        return DYNAMIC not in (
            *map(_static_size, self.tiles),
            *self.packed.type.shape[len(outer) :],
        )

    def verify(self) -> None:
        plain, packed = self.unpacked.type, self.packed.type
        tiles, axes, order = self.tiles, self.inner_dims_pos, self.outer_dims_perm
        if 0 in map(_static_size, tiles):
            raise self.bare_error("invalid zero tile factor")
        for key, listed in (("inner_dims_pos", axes), ("outer_dims_perm", order)):
            if len(set(listed)) != len(listed) or not all(0 <= n < plain.rank for n in listed):
                raise self.bare_error(f"invalid {key} vector")
        if order and len(order) != plain.rank:
            raise self.bare_error("outer_dims_perm must be a permutation or empty")
        if len(tiles) > plain.rank:
            raise self.bare_error(
                "tiling factors must be less than or equal to the input rank for pack or output "
                "rank for unpack"
            )
        if len(tiles) != len(axes):
            raise self.bare_error("tiling factors must equal the number of dimensions to tile")
        if packed.rank != plain.rank + len(tiles):
            raise self.bare_error(
                "packed rank != (unpacked rank + num tiling factors), got "
                f"{packed.rank} != {plain.rank + len(tiles)}"
            )
        static = tuple(tile if isinstance(tile, int) else DYNAMIC for tile in tiles)
        if static != packed.shape[plain.rank :]:
            raise self.bare_error(
                "mismatch in inner tile sizes specified and shaped of tiled dimension in the "
                "packed type"
            )
        shape = packed_shape(plain.shape, static, axes, order)
        if not compatible_shapes(shape, packed.shape):
            wanted = RankedTensorType(shape, plain.element)
            raise self.bare_error(
                f"expected '{wanted}' for the packed domain value, got '{packed}'"
            )


class Pack(Relayout, name="linalg.pack"):
    """Cuts some axes into tiles, which become the innermost axes."""

    padding_value = optional_operand(AnyType)
    inner_tiles = mixed_indices("static_inner_tiles")
    syntax = f"source ['padding_value' '(' ^padding_value ':' type(padding_value) ')'] {_LAYOUT}"

    @property
    def tiles(self) -> tuple[OpFoldResult, ...]:
        return self.inner_tiles

    def is_speculatable(self) -> bool:
        return self.padding_value is not None or super().is_speculatable()

    @property
    def needs_padding(self) -> bool:
        """Whether some tile is known to be partial."""
        for axis, tile in zip(self.inner_dims_pos, map(_static_size, self.tiles), strict=True):
            size = self.source.type.shape[axis]
            divisor = (
                self.dest.type.shape[self.outer_order.index(axis)] if tile == DYNAMIC else tile
            )
            if size != DYNAMIC and divisor not in (DYNAMIC, 0) and size % divisor:
                return True
        return False

    def verify(self) -> None:
        super().verify()
        padding, element = self.padding_value, self.source.type.element
        if padding and padding.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{padding.type}'")
        if not padding and self.needs_padding:
            raise self.error(
                "invalid tile factor or output size provided. Only full tiles are supported when "
                "padding_value is not set"
            )


class UnPack(Relayout, name="linalg.unpack"):
    """Joins tiles back into the axes that they were cut from, and drops any padding."""

    inner_tiles = mixed_indices("static_inner_tiles")
    syntax = f"source {_LAYOUT}"

    @property
    def tiles(self) -> tuple[OpFoldResult, ...]:
        return self.inner_tiles
