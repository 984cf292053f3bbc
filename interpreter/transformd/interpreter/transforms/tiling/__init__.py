"""Tiling, as one driver over an interface that each kind of op implements."""

from __future__ import annotations

from typing import Any

from transformd.interpreter.transforms.tiling.driver import Nest, tile
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.interpreter.transforms.tiling.loops import ForallOfTiles, ForNest, Loops, Threads
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import Operation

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
    "tile",
    "tiling_of",
]


def tiling_of(op: Operation) -> Tiling[Any] | None:
    return Tiling.of(op)


def is_tileable(op: Operation) -> bool:
    return Tiling.of(op) is not None
