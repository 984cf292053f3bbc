"""Tiling, as one driver over an interface that each kind of op implements."""

from __future__ import annotations

from typing import Any

from transformd.interpreter.transforms.tiling.driver import Nest, tile
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import Operation
from transformd.ir.dialects import linalg

__all__ = ["Box", "Nest", "Tile", "Tiling", "is_tileable", "tile", "tiling_of"]

_TILINGS: dict[type[Operation], type[Tiling[Any]]] = {linalg.Structured: StructuredTiling}


def tiling_of(op: Operation) -> Tiling[Any] | None:
    return next((tiling(op) for kind, tiling in _TILINGS.items() if isinstance(op, kind)), None)


def is_tileable(op: Operation) -> bool:
    return isinstance(op, tuple(_TILINGS))
