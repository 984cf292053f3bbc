"""What the trace says of a mapping, so that it can be drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from transformd.ir.core import Location


@dataclass(frozen=True)
class MappedLoop:
    location: Location
    level: str
    sizes: Sequence[int]
    ids: Sequence[str]
    busy: int
    idle: int
    iterations: Sequence[Sequence[int] | None]
    has_barrier: bool


@dataclass(frozen=True)
class Repair:
    kind: Literal["barrier", "one_thread", "shared_memory"]
    op: str
    location: Location


@dataclass(frozen=True)
class MappingRecord:
    location: Location
    over: Literal["blocks", "threads"]
    grid: Sequence[int | None]
    block: Sequence[int | None]
    warp_size: int | None
    loops: Sequence[MappedLoop]
    repairs: Sequence[Repair]
