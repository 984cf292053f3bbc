"""Tiling, as one driver over an interface that each kind of op implements."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import Any

from transformd.interpreter.transforms.tiling.driver import Nest, tile
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.interpreter.transforms.tiling.loops import ForallOfTiles, ForNest, Loops, Threads
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import Operation
from transformd.ir.define import Op
from transformd.ir.dialects import linalg

__all__ = [
    "Box",
    "ForNest",
    "ForallOfTiles",
    "Loops",
    "Nest",
    "StructuredTiling",
    "Threads",
    "Tile",
    "Tiling",
    "is_tileable",
    "is_tileable_kind",
    "tile",
    "tiling_of",
]

# Each is imported when its op is first tiled.
_OTHER_TILINGS = {
    "tensor.pad": "pad:PadTiling",
    "linalg.pack": "relayout:PackTiling",
    "linalg.unpack": "relayout:UnPackTiling",
    "linalg.softmax": "composite:SoftmaxTiling",
    "linalg.winograd_filter_transform": "composite:WinogradFilterTiling",
    "linalg.winograd_input_transform": "composite:WinogradInputTiling",
    "linalg.winograd_output_transform": "composite:WinogradOutputTiling",
}


def tiling_of(op: Operation) -> Tiling[Any] | None:
    if isinstance(op, linalg.Structured):
        return StructuredTiling(op)
    path = _OTHER_TILINGS.get(op.name)
    return resolve_name(f"{__name__}.{path}")(op) if path else None


def is_tileable(op: Operation) -> bool:
    return isinstance(op, Op) and is_tileable_kind(type(op))


def is_tileable_kind(kind: type[Op]) -> bool:
    return issubclass(kind, linalg.Structured) or kind.name in _OTHER_TILINGS
