"""Who runs which iteration of a mapped loop.

A *team* is the threads of one block, or the blocks of a grid. Its *members* have three ids. A
*unit* is what one iteration goes to: a member, a warp, a warpgroup, or one lane of each warp.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core.affine_expr import AffineExpr
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import gpu, scf

MOST_THREADS = 1024
_WARPS_IN_GROUP = 4
_MASK_BITS = 64
_TILE_MORE = "tile the loop into fewer iterations, or give larger sizes here"

Point = tuple[int, ...]
Number = TypeVar("Number", int, AffineExpr)


class CannotMap(CannotApply):
    def __init__(self, message: str, loop: scf.Forall, help: str | None = None) -> None:
        super().__init__(message)
        self.loop, self.help = loop, help


@dataclass(frozen=True)
class Distribution:
    """`ids` and `sizes` have an entry for each dimension of the loop."""

    loop: scf.Forall
    ids: Sequence[gpu.Mapping]
    sizes: Point
    given_mask: int | None
    team: Point
    warp_size: int

    @property
    def level(self) -> gpu.Level:
        return self.ids[0].level

    @property
    def is_linear(self) -> bool:
        return self.ids[0].is_linear or self.level == "lane"

    @property
    def width(self) -> int:
        """How many neighbouring members make one unit."""
        widths = {"warp": self.warp_size, "warpgroup": self.warp_size * _WARPS_IN_GROUP}
        return widths.get(self.level, 1)

    @property
    def count(self) -> int:
        return math.prod(self.sizes)

    @cached_property
    def basis(self) -> Point:
        """The number of iterations along each id, fastest first."""
        sizes = {id.axis: size for id, size in zip(self.ids, self.sizes, strict=True)}
        rank = max(sizes) + 1 if self.is_linear else len(gpu.DIMENSIONS)
        return tuple(sizes.get(axis, 1) for axis in range(rank))

    @cached_property
    def masked_units(self) -> list[int] | None:
        """Those that the mask names and that exist. MLIR pays no heed to a mask of lanes."""
        if self.given_mask is None or self.level == "lane":
            return None
        units = range(-(-math.prod(self.team) // self.width))
        return [unit for unit in units if self.given_mask >> unit & 1]

    @property
    def mask(self) -> int | None:
        """Without the units for which there is no iteration."""
        if self.given_mask is None or self.masked_units is None:
            return None
        return self.given_mask - sum(1 << unit for unit in self.masked_units[self.count :])

    def linear_id(self, member: Sequence[Number]) -> Number:
        x, y, z = member
        return x + y * self.team[0] + z * (self.team[0] * self.team[1])

    def unit(self, linear_id: Number) -> Number:
        return linear_id % self.warp_size if self.level == "lane" else linear_id // self.width

    def digits(self, unit: Number) -> list[Number]:
        """A unit's place in `basis`. One that is past the end overflows the last digit."""
        found = []
        for axis in reversed(range(len(self.basis))):
            stride = max(math.prod(self.basis[:axis]), 1)
            found.append(unit // stride)
            unit = unit % stride
        return found[::-1]

    def place(self, member: Sequence[Number]) -> list[Number]:
        """Its place in `basis`, with no mask. The member is idle if that lies outside."""
        if self.is_linear:
            return self.digits(self.unit(self.linear_id(member)))
        x, y, z = member
        return [x // self.width, y, z]

    def iteration(self, member: Point) -> Point | None:
        """What the member runs."""
        place = self.place(member)
        if (units := self.masked_units) is not None:
            if (unit := self.unit(self.linear_id(member))) not in units:
                return None
            place = self.digits(units.index(unit))
        if any(at >= size for at, size in zip(place, self.basis, strict=True)):
            return None
        return tuple(place[id.axis] for id in self.ids)

    @cached_property
    def iterations(self) -> list[Point | None]:
        """Of each member in order, x fastest. Of a grid, only the first `MOST_THREADS` blocks."""
        x, y, z = self.team
        members = ((i, j, k) for k in range(z) for j in range(y) for i in range(x))
        return [*map(self.iteration, islice(members, MOST_THREADS))]

    @property
    def busy(self) -> int:
        if math.prod(self.team) > MOST_THREADS:
            return self.count
        return sum(each is not None for each in self.iterations)

    @property
    def idle(self) -> int:
        return math.prod(self.team) - self.busy


def distribute_over_blocks(loop: scf.Forall, grid: Point) -> Distribution:
    """With no `grid`, it has a block for each iteration."""
    ids, sizes, mask = _read(loop, is_over_blocks=True)
    if not grid:
        x, y, *rest = *Distribution(loop, ids, sizes, mask, (), 1).basis, 1, 1
        grid = x, y, math.prod(rest)
    return _fitted(Distribution(loop, ids, sizes, mask, grid, 1))


def distribute_over_threads(loop: scf.Forall, block: Point, warp_size: int) -> Distribution:
    found = Distribution(loop, *_read(loop, is_over_blocks=False), block, warp_size)
    if not found.is_linear and block[0] % found.width:
        raise CannotMap(
            f"3-D mapping: size of threadIdx.x must be a multiple of {found.width}",
            loop,
            f"or map to `#gpu.{found.level}<linear_dim_0>`, which numbers the whole block",
        )
    if (needed := found.count * found.width) > math.prod(block):
        raise CannotMap(
            f"the number of required parallel resources (blocks or threads) {needed} overflows "
            f"the number of available resources {math.prod(block)}",
            loop,
            _TILE_MORE,
        )
    return _fitted(found)


def _fitted(found: Distribution) -> Distribution:
    total = math.prod(found.team)
    if found.mask is not None and total > _MASK_BITS * found.width:
        message = f"mask representation too short to capture all physical ids: {_MASK_BITS}"
        raise CannotMap(message, found.loop)
    needs = [found.count] if found.is_linear else [*found.basis]
    needs[0] *= found.width
    has = [total] if found.is_linear else [*found.team]
    if any(need > size for need, size in zip(needs, has, strict=True)):
        raise CannotMap(
            "Trying to map to fewer GPU threads than loop iterations but overprovisioning is not "
            "yet supported. Try additional tiling before mapping or map to more threads.",
            found.loop,
            f"the loop needs {needs}, and there are {has}",
        )
    return found


def _read(loop: scf.Forall, *, is_over_blocks: bool) -> tuple[list[gpu.Mapping], Point, int | None]:
    ids = [each for each in loop.mapping or () if isinstance(each, gpu.Mapping)]
    mask = next((each.bits for each in loop.mapping or () if isinstance(each, gpu.Mask)), None)
    example = f"`mapping = [#gpu.{'block' if is_over_blocks else 'thread'}<x>]`"
    if not loop.mapping:
        advice = f"give one where the loop is made, as {example}; or make it an scf.for"
        raise CannotMap("scf.forall op requires a mapping attribute", loop, advice)
    levels = {each.level for each in ids}
    if len(levels) > 1:
        raise CannotMap("cannot mix different mapping types, use nesting", loop)
    if not ids or len(ids) != loop.rank or ("block" in levels) != is_over_blocks:
        kind = "'block'" if is_over_blocks else "'thread' or 'warp'"
        is_early = "block" in levels and not is_over_blocks
        advice = "run `gpu.map_forall_to_blocks` first" if is_early else f"such as {example}"
        raise CannotMap(f"scf.forall op requires a mapping attribute of kind {kind}", loop, advice)
    if len(set(ids)) < len(ids):
        message = "duplicate attribute, cannot map different loops to the same mapping id"
        raise CannotMap(message, loop)
    if len({each.is_linear for each in ids}) > 1:
        raise CannotMap("cannot mix linear and non-linear mapping modes", loop)
    if mask is not None and not ids[0].is_linear:
        raise CannotMap("device masking is only available in linear mapping mode", loop)
    if not loop.is_normalized:
        advice = "the loop must count from 0 by 1"
        raise CannotMap("unsupported non-normalized loops", loop, advice)
    if loop.results:
        advice = "run `bufferization.one_shot_bufferize` first"
        raise CannotMap("only bufferized scf.forall can be mapped", loop, advice)
    sizes = [size for size in map(constant_int, loop.upper_bounds) if size is not None]
    if len(sizes) < loop.rank:
        advice = "`num_threads` gives a constant count where `tile_sizes` does not"
        raise CannotMap("requires statically sized, normalized forall op", loop, advice)
    return ids, tuple(max(size, 0) for size in sizes), mask
