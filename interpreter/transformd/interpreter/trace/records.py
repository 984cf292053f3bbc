"""What a traced run reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from transformd.interpreter.legality.judge import Finding
from transformd.ir.core import Location
from transformd.ir.core.source import Position

if TYPE_CHECKING:
    from transformd.interpreter.transforms.bufferization.explanations import BufferRecord
    from transformd.interpreter.transforms.gpu.records import MappingRecord

Outcome = Literal["ok", "silenceable_failure", "definite_failure"]


@dataclass(frozen=True)
class InputOp:
    """An op of the input. Other records name one by its place in `Trace.input_ops`."""

    name: str
    label: str | None
    """Its results as the author named them, or its symbol."""
    types: str
    location: Location
    written_at: Position | None
    parent: int | None
    is_scope: bool
    """A module or a function."""


@dataclass(frozen=True)
class Change:
    """How many lines that came from one op of the input a step added and removed."""

    input_op: int
    added: int
    removed: int


@dataclass(frozen=True)
class Target:
    """An op or value that a handle points at, or the value of a param."""

    text: str
    line: int | None = None
    """In the payload: before the step for an operand, and after it for a result."""
    origin: Location | None = None
    """The place in the input that it came from."""
    input_op: int | None = None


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
    mappings: Sequence[MappingRecord] = ()
    time_ms: float = 0.0
    diff: str | None = None
    ir: str | None = None
    """The whole payload after the step, where it is not as the last step to finish left it."""
    origins: list[int] | None = None
    """Of the lines of that payload, in runs: the number of an input op, then a count of lines."""
    changes: list[Change] = field(default_factory=list)


@dataclass
class Trace:
    steps: list[StepRecord] = field(default_factory=list)
    ir_before: str | None = None
    ir_after: str | None = None
    """The result, with the names that the steps use, so that it compares well with `ir_before`."""
    ir_at_failure: str | None = None
    input_ops: list[InputOp] = field(default_factory=list)
    origins_before: list[int] = field(default_factory=list)
    origins_after: list[int] = field(default_factory=list)
    """Of `ir_after`, or else of `ir_at_failure`."""
    trace_omits: list[str] = field(default_factory=list)
    """What was left out to keep the trace bounded."""


@dataclass(frozen=True)
class TiledLoop:
    op: str
    dimension: int
    step: int | None
    """As the IR has it. If `is_scalable`, it is multiplied by `vector.vscale`."""
    is_scalable: bool
    trips: int | None
    idle: int
    """How many of the trips get an empty tile."""
    mapping: str | None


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
    input_op: int | None
