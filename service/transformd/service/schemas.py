"""The JSON of requests and responses."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from transformd.interpreter import api
from transformd.interpreter.crossing.tool import Release
from transformd.interpreter.executor import verdicts
from transformd.interpreter.legality import conditions
from transformd.interpreter.trace.records import Outcome
from transformd.interpreter.transforms.bufferization.reasons import Cause
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.ir import core
from transformd.ir.core.location_attributes import CallSiteLoc, FileLoc
from transformd.ir.core.source import Position, Source
from transformd.ir.text import PrintOptions
from transformd.service.escapes import escape, throughout, unescape
from transformd.service.request_fields import BoundedDict, BoundedList, Closed, model_of_fields
from transformd.service.request_fields import Device as Device
from transformd.service.request_fields import Printing as Printing

_EXAMPLE_PAYLOAD = """\
func.func @matmul(%a: tensor<64x64xf32>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<64x64xf32>, tensor<64x64xf32>)
                     outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
"""
_EXAMPLE_SCRIPT = """\
!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled, %loop = transform.structured.tile_using_for %matmul tile_sizes [16] : (!op) -> (!op, !op)
  transform.yield
}
"""
EXAMPLE: dict[str, Any] = {
    "payload": _EXAMPLE_PAYLOAD,
    "script": _EXAMPLE_SCRIPT,
    "passes": ["canonicalize"],
}


Shapes = Annotated[
    BoundedDict[BoundedList[BoundedList[int]]],
    Field(description="For the check: by function name, a list of sizes for each argument."),
]


Engine = Annotated[
    Literal["auto", "builtin", "mlir-opt"],
    Field(description="auto: builtin, else the server's mlir-opt."),
]
Timeout = Annotated[int | None, Field(gt=0, description="May only lower the server's limit.")]
FileName = Annotated[
    str, Field(min_length=1, max_length=4096, description="For locations. It is never opened.")
]
EscapedBytes = Annotated[
    bool,
    Field(description="Both ways, U+10FE80 to U+10FEFF stand for bytes that are not UTF-8."),
]


class CheckRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"before": _EXAMPLE_PAYLOAD, "after": _EXAMPLE_PAYLOAD}]},
    )

    before: str = Field(description="IR text: the original.")
    after: str = Field(description="IR text that should compute the same.")
    shapes: Shapes = {}

    def to_api(self) -> api.CompareRequest:
        return api.CompareRequest(**self.model_dump())


class _Delivery(Closed):
    """The fields that are the service's own. The others are declared by the engine's `Request`."""

    timeout_ms: Timeout = None
    escaped_bytes: EscapedBytes = False


if TYPE_CHECKING:

    class JobFields(_Delivery):
        payload: str
        payload_name: str = "payload"

        def __init__(self, **fields: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    class _SingleJobFields(JobFields): ...

else:
    JobFields = model_of_fields("JobFields", _Delivery, in_sweep=True)
    _SingleJobFields = model_of_fields("SingleJobFields", JobFields, in_sweep=False)


class TransformRequest(_SingleJobFields):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    engine: Engine = "auto"

    if TYPE_CHECKING:

        def __init__(self, **fields: Any) -> None: ...

    @classmethod
    def of(cls, request: api.Request, engine: Engine = "auto") -> Self:
        """The server's limits stand in for the request's."""
        usual = asdict(api.Request("", limits=request.limits)) | {"payload": None}
        fields = {name: value for name, value in asdict(request).items() if value != usual[name]}
        return cls(**throughout(escape, fields), engine=engine, escaped_bytes=True)

    def to_api(self) -> api.Request:
        fields = self.model_dump(exclude={"engine", "timeout_ms", "escaped_bytes"})
        fields = throughout(unescape, fields) if self.escaped_bytes else fields
        return api.Request(**fields | {"printing": PrintOptions(**fields["printing"])})


def _printable(text: Any, info: ValidationInfo) -> Any:
    """JSON has no way to hold the bytes of an MLIR string that are not UTF-8."""
    if not isinstance(text, str) or text.isascii():
        return text
    return escape(text) if info.context else text.encode(errors="replace").decode()


def _resolved(location: Any) -> Any:
    return location.position if isinstance(location, core.Location) else location


Text = Annotated[str, BeforeValidator(_printable)]


class Answer(BaseModel):
    """A part of a response, which is read off the engine's object of the same shape."""

    model_config = ConfigDict(from_attributes=True)


class Location(Answer):
    file: Text
    line: int
    column: int

    def to_core(self) -> FileLoc:
        return FileLoc(unescape(self.file), (self.line, self.column), (self.line, self.column))


class _Written(Source):
    """A place in a text that only the server has read."""

    def __init__(self, at: Location) -> None:
        super().__init__(at.file, "")
        self.at = at

    def locate(self, index: int) -> Position:
        return self.at.to_core().position


Place = Annotated[Location | None, BeforeValidator(_resolved)]


class Diagnostic(Answer):
    severity: core.diagnostics.Severity
    message: Text
    location: Place
    notes: list[Diagnostic]
    help: Text | None
    called_from: list[Location] = Field([], description="Of a callsite location, innermost first.")
    written_at: Place = Field(None, description="In the request, if a loc(...) points elsewhere.")

    def to_core(self) -> core.Diagnostic:
        declared: Any = None
        for at in filter(None, reversed([self.location, *self.called_from])):
            declared = CallSiteLoc(at.to_core(), declared) if declared else at.to_core()
        source = _Written(self.written_at) if self.written_at else None
        return core.Diagnostic(
            self.severity,
            unescape(self.message),
            core.Location(source, declared=declared),
            [note.to_core() for note in self.notes],
            self.help and unescape(self.help),
            getattr(self, "code", None),
        )

    def as_text(self) -> str:
        """`file:line:col: severity: message`, with a line for each note and for the help."""
        at = self.location
        place = f"{at.file}:{at.line}:{at.column}: " if at else ""
        lines = [f"{place}{self.severity}: {self.message}", *(n.as_text() for n in self.notes)]
        return "\n".join([*lines, f"help: {self.help}"] if self.help else lines)


class Hint(Diagnostic):
    code: str


class Example(Answer):
    output: Text = Field(description="Such as `result 0`, or `argument 2` for a memref.")
    index: list[int]
    before: str = Field(description="Text, since JSON has no NaN.")
    after: str


class BadStep(Answer):
    name: str = Field(description="A transform op, or `passes`.")
    location: Place


class Check(Answer):
    verdict: Literal["same", "different", "not_checked"]
    reason: Text | None
    kind: verdicts.DifferenceKind | None = Field(
        description="This and the rest describe a difference."
    )
    function: Text | None
    shapes: list[list[int]] | None = Field(description="The arguments' sizes, as in a request.")
    wrong_elements: int | None
    total_elements: int | None
    example: Example | None
    first_bad_step: BadStep | None


class CheckResponse(Answer):
    status: api.Status = Field(description="ok does not mean same: read the verdict.")
    diagnostics: list[Diagnostic]
    check: Check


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


class Query(Answer):
    keys: list[Text]
    location: Place
    source: Literal["target", "payload", "devices", "none"]
    value: Text | None
    origin: Place = Field(description="The payload op that held the answer.")


class Knob(Answer):
    name: Text
    location: Place
    options: list[Annotated[KnobValue, BeforeValidator(_printable)]] | None = Field(
        description="null if they are not a list."
    )
    selected: Annotated[KnobValue | None, BeforeValidator(_printable)]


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


class Dump(Answer):
    text: Text
    diagnostics_before: int = Field(description="How many of the diagnostics came before it.")


class Tool(Answer):
    name: Text
    version: str = Field(description="Of its MLIR, such as 22.1.8, or `unknown`.")


class TransformResponse(Answer):
    status: api.Status
    ir: Text | None = Field(description="null unless the status is ok.")
    output: Text = Field(description="What transform.print wrote.")
    engine: Literal["builtin", "mlir-opt"] = Field(
        "builtin", description="mlir-opt if that had any part in the run. Each step has its own."
    )
    tool: Tool | None = Field(None, description="The mlir-opt that had a part, and its version.")
    diagnostics: list[Diagnostic]
    hints: list[Hint]
    check: Check
    legality: list[Finding] = Field([], description="Each condition that a step needed.")
    queries: list[Query] = Field([], description="Each dlti.query, and where its answer came from.")
    knobs: list[Knob] = Field([], description="The choices that the script leaves open.")
    dumps: list[Dump] = Field([], description="What print_ir_*, dump_pipeline and timing ask for.")
    tilings: list[Tiling] | None = None
    pinned_script: Text | None = Field(None, description="With pin: one that mlir-opt can run.")
    steps: list[Step] | None = Field(None, description="With trace: in the order they began.")
    ir_before: Text | None = Field(None, description="With trace: what the first diff applies to.")
    ir_after: Text | None = Field(None, description="With trace: the result, named as in steps.")
    ir_at_failure: Text | None = Field(None, description="With trace: the payload when it failed.")
    input_ops: list[InputOp] = Field([], description="With trace: the ops that can be followed.")
    origins_before: Origins = Field([], description="With trace: of ir_before.")
    origins_after: Origins = Field([], description="With trace: of ir_after or ir_at_failure.")
    trace_omits: list[str] = Field([], description="What the trace left out, to stay bounded.")

    @classmethod
    def of(cls, report: api.Report, escaped_bytes: bool = False) -> Self:
        fields = vars(report) | (vars(report.trace) if report.trace else {})
        return cls.model_validate(fields, context=escaped_bytes)

    def unescaped(self) -> Self:
        """As it would be without `escaped_bytes`."""
        return self.model_validate(throughout(unescape, self.model_dump()))

    def to_api(self) -> api.Report:
        """For an answer with `escaped_bytes`. It has only what a terminal shows as text."""
        return api.Report(
            self.status,
            self.ir and unescape(self.ir),
            unescape(self.output),
            [each.to_core() for each in self.diagnostics],
            [each.to_core() for each in self.hints],
            verdicts.Check(self.check.verdict, self.check.reason and unescape(self.check.reason)),
            engine=self.engine,
            tool=Release(self.tool.name, self.tool.version) if self.tool else None,
            pinned_script=self.pinned_script and unescape(self.pinned_script),
            dumps=[api.Dump(unescape(each.text), each.diagnostics_before) for each in self.dumps],
        )

    @classmethod
    def refusal(cls, status: api.Status, message: str, file: str = "payload") -> Self:
        """The answer for a job that never gave one. It is located at the payload as a whole."""
        whole = {"file": file, "line": 0, "column": 0}
        error: dict[str, Any] = {
            "severity": "error",
            "message": message,
            "location": whole,
            "notes": [],
            "help": None,
        }
        check = verdicts.Check("not_checked", "the job did not finish")
        return cls.model_validate(
            {
                "status": status,
                "ir": None,
                "output": "",
                "diagnostics": [error],
                "hints": [],
                "check": check,
            }
        )


class BatchResponse(TransformResponse):
    index: int = Field(description="The job's place in the batch, from 0.")


class Version(BaseModel):
    version: str
    mlir: int = 22
    engines: list[str]
    tool: Tool | None = Field(default=None, description="The server's mlir-opt, and its version.")
    assembly: bool = Field(default=False, description="Whether /v1/compile is on.")
    measure: bool = Field(default=False, description="Whether /v1/measure is on.")
