"""How a pack cuts a tensor into tiles, apart from the tensors that it works on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from transformd.interpreter.build.indices import affine_apply, index_constant
from transformd.interpreter.build.layouts import is_permutation, permuted, sorting_order
from transformd.interpreter.build.shapes import empty_tensor, shaped_type
from transformd.ir.core import DYNAMIC, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter


class Layout(NamedTuple):
    rank: int
    """Of the plain tensor."""
    axes: tuple[int, ...]
    tiles: tuple[OpFoldResult, ...]
    outer: tuple[int, ...] = ()
    """As `outer_dims_perm`: empty if the outer axes keep their order."""

    @staticmethod
    def of(op: linalg.Relayout) -> Layout:
        return Layout(op.unpacked.type.rank, op.inner_dims_pos, op.tiles, op.outer_dims_perm)

    @property
    def outer_order(self) -> tuple[int, ...]:
        return self.outer or tuple(range(self.rank))

    def with_packed_axes(self, order: Sequence[int]) -> Layout | None:
        """The layout that gives the packed tensor transposed, if the tiles stay innermost."""
        outer, inner = order[: self.rank], [axis - self.rank for axis in order[self.rank :]]
        if not is_permutation(outer):
            return None
        axes, tiles = permuted(self.axes, inner), permuted(self.tiles, inner)
        return Layout(self.rank, axes, tiles, permuted(self.outer_order, outer))

    def with_plain_axes(self, order: Sequence[int]) -> Layout:
        """The layout that gives the same packed tensor from the plain one transposed."""
        moved = sorting_order(order)
        return self._replace(
            axes=permuted(moved, self.axes), outer=permuted(moved, self.outer_order)
        )

    def destination(self, rewriter: Rewriter, source: Value) -> Value:
        """An empty tensor that `source` can be packed into. As in mlir-opt, each `?` stays one."""
        sizes: list[OpFoldResult] = [
            rewriter.create(tensor.Dim, source=source, index=index_constant(rewriter, axis)).result
            if size == DYNAMIC
            else size
            for axis, size in enumerate(shaped_type(source).shape)
        ]
        for axis, tile in zip(self.axes, self.tiles, strict=True):
            sizes[axis] = affine_apply(rewriter, Dim(0).ceildiv(Symbol(0)), [sizes[axis], tile])
        packed = [*permuted(sizes, self.outer_order), *self.tiles]
        return empty_tensor(rewriter, packed, shaped_type(source).element)

    def pack(
        self, rewriter: Rewriter, source: Value, dest: Value, padding: Value | None
    ) -> linalg.Pack:
        return rewriter.create(
            linalg.Pack, source=source, dest=dest, padding_value=padding, **self._attributes()
        )

    def pack_anew(self, rewriter: Rewriter, source: Value, padding: Value | None) -> linalg.Pack:
        return self.pack(rewriter, source, self.destination(rewriter, source), padding)

    def unpack(self, rewriter: Rewriter, source: Value, dest: Value) -> linalg.UnPack:
        return rewriter.create(linalg.UnPack, source=source, dest=dest, **self._attributes())

    def _attributes(self) -> dict[str, Any]:
        return {
            "outer_dims_perm": self.outer or None,
            "inner_dims_pos": self.axes,
            "inner_tiles": self.tiles,
        }
