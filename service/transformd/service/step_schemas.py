"""The JSON that says what the steps of a script did: the trace, findings and tilings."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from transformd.interpreter.legality import conditions
from transformd.interpreter.trace.records import Outcome
from transformd.interpreter.transforms.bufferization.reasons import Cause
from transformd.service.diagnostic_schemas import (
    Answer,
    Place,
    Text,
)

OpNumber = Annotated[int | None, Field(description="With trace: its place in `input_ops`.")]
Origins = Annotated[
    list[int],
    Field(description="For a text's lines: an input op's number or -1, then a count, and so on."),
]


class InputOp(Answer):
    """An op of the input. A terminator or a scalar body counts as the op around it."""

    name: Text
    label: Text | None = Field(description="Its results as they were named, or its symbol.")
    types: Text
    location: Place
    written_at: Place = Field(description="In the request, wherever a loc(...) points.")
    parent: OpNumber
    is_scope: bool = Field(description="Whether it is isolated, as a module or a function is.")


class Change(Answer):
    """The lines that a step added and removed, of those that came from one op of the input."""

    input_op: int
    added: int
    removed: int


class Target(Answer):
    text: Text = Field(description="An op's name, a value's place, or a param's value.")
    line: int | None = Field(description="Before the step for an operand, after it for a result.")
    origin: Place = Field(description="The place in the input that it came from.")
    input_op: OpNumber = None


class HandleState(Answer):
    name: str
    kind: Literal["op", "value", "param"]
    count: int
    targets: list[Target] = Field(description="The first 100.")
    is_invalidated: bool = Field(description="An earlier step consumed its payload.")


class Finding(Answer):
    """What became of a condition that a step needs in order to be right."""

    step: str = Field(description="A transform op, or a pass.")
    step_location: Place
    outcome: conditions.Outcome
    condition: Text
    count: int = Field(description="How many payload ops it was stated for, with this outcome.")
    op: Text = Field(description="The first of those ops.")
    location: Place
    function: Text | None
    detail: Text | None = Field(description="A witness, or what stood in the way of a proof.")
    way_out: Text | None = Field(description="How to make it provable.")


class BufferSite(Answer):
    role: Literal["definition", "write", "read", "loop"]
    op: Text
    location: Place
    message: Text


class Buffer(Answer):
    """An allocation or a copy that bufferization added."""

    kind: Literal["allocation", "copy"]
    cause: Cause
    op: Text = Field(description="The op on tensors that it is for.")
    location: Place
    type: Text
    in_loop: bool
    message: Text
    help: Text | None = Field(description="What would avoid it.")
    sites: list[BufferSite] = Field(description="The ops that have a part in it.")


class MappedLoop(Answer):
    """An scf.forall that went to the threads of a block, or to the blocks of a grid."""

    location: Place
    level: Literal["block", "warpgroup", "warp", "lane", "thread"]
    sizes: list[int]
    ids: list[str] = Field(description="The id that each dimension went to, such as `x`.")
    busy: int = Field(description="How many threads, or blocks, run an iteration.")
    idle: int
    iterations: list[list[int] | None] = Field(
        description="What each of the first 1,024 runs, x fastest. Null for an idle one."
    )
    has_barrier: bool = Field(description="A barrier follows it.")


class MappingRepair(Answer):
    kind: Literal["barrier", "one_thread", "shared_memory"]
    op: Text = Field(description="What a barrier now precedes, one thread runs, or all share.")
    location: Place


class GpuMapping(Answer):
    """What a step did to one gpu.launch. A size that is no constant is null."""

    location: Place
    over: Literal["blocks", "threads"]
    grid: list[int | None]
    block: list[int | None]
    warp_size: int | None
    loops: list[MappedLoop]
    repairs: list[MappingRepair]


class Step(Answer):
    name: str
    location: Place
    depth: int
    engine: Literal["builtin", "mlir-opt"] = "builtin"
    outcome: Outcome
    message: Text | None
    consumed: list[str]
    operands: list[HandleState]
    results: list[HandleState]
    legality: list[Finding] = Field([], description="Empty for a step that needs no condition.")
    buffers: list[Buffer] = Field([], description="The allocations and copies that it added.")
    mappings: list[GpuMapping] = Field([], description="The launches that it mapped.")
    time_ms: float
    diff: Text | None = Field(description="A unified diff of the payload, if it changed.")
    ir: Text | None = Field(description="The payload, if not as the last step to end left it.")
    origins: Origins | None = Field(None, description="Of the payload, if it has changed so.")
    changes: list[Change] = Field([], description="The diff, by the ops of the input.")


class TiledLoop(Answer):
    op: str
    dimension: int
    step: int | None = Field(description="As the IR has it; null if it is not a constant.")
    is_scalable: bool = Field(description="Whether the step is multiplied by vector.vscale.")
    trips: int | None = Field(description="Its number of iterations, or of threads.")
    idle: int = Field(description="How many of those get an empty tile.")
    mapping: Text | None = Field(description="Such as #gpu.thread<x>.")


class Tiling(Answer):
    """Static figures. Extents and sizes are upper bounds, or null where the IR gives none."""

    op: str
    location: Place
    step: int = Field(description="The number of the step that made it, from 0.")
    step_location: Place
    iterators: list[str]
    extents: list[int | None]
    is_static: list[bool] = Field(description="Whether each extent is exact, and not just a bound.")
    sizes: list[int | None]
    loops: list[TiledLoop] = Field(description="Outermost first.")
    tile_bytes: int | None = Field(description="What one tile reads and writes.")
    fits: Text | None = Field(description="The smallest cache that holds one tile.")
    caches: dict[Text, int]
    input_op: OpNumber = None
