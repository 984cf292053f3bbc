"""What a traced run reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from transformd.interpreter.legality.judge import Finding
from transformd.ir.core import Location

if TYPE_CHECKING:
    from transformd.interpreter.transforms.bufferization.explanations import BufferRecord

Outcome = Literal["ok", "silenceable_failure", "definite_failure"]


@dataclass(frozen=True)
class Target:
    """An op or value that a handle points at, or the value of a param."""

    text: str
    line: int | None = None
    """In the payload: before the step for an operand, and after it for a result."""
    origin: Location | None = None
    """The place in the input that it came from."""


@dataclass(frozen=True)
class HandleState:
    name: str
    kind: Literal["op", "value", "param"]
    count: int
    targets: list[Target]
    is_invalidated: bool = False


@dataclass
class StepRecord:
    name: str
    location: Location
    depth: int
    consumed: list[str]
    engine: Literal["builtin", "mlir-opt"] = "builtin"
    outcome: Outcome = "ok"
    message: str | None = None
    operands: list[HandleState] = field(default_factory=list)
    results: list[HandleState] = field(default_factory=list)
    legality: list[Finding] = field(default_factory=list)
    buffers: Sequence[BufferRecord] = ()
    time_ms: float = 0.0
    diff: str | None = None
    ir: str | None = None
    """The whole payload after the step, where it is not as the last step to finish left it."""


@dataclass
class Trace:
    steps: list[StepRecord] = field(default_factory=list)
    ir_before: str | None = None
    ir_after: str | None = None
    """The result, with the names that the steps use, so that it compares well with `ir_before`."""
    ir_at_failure: str | None = None
    trace_omits: list[str] = field(default_factory=list)
    """What was left out to keep the trace bounded."""


@dataclass(frozen=True)
class TiledLoop:
    op: str
    dimension: int


@dataclass(frozen=True)
class TilingRecord:
    """Extents and sizes are upper bounds, or None where the IR gives none."""

    op: str
    location: Location
    step: int
    step_location: Location
    iterators: list[str]
    extents: list[int | None]
    is_static: list[bool]
    sizes: list[int | None]
    loops: list[TiledLoop]
    tile_bytes: int | None
    fits: str | None
    caches: dict[str, int]
