"""The JSON of requests and responses."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from transformd.interpreter import api
from transformd.interpreter.crossing.tool import Release
from transformd.interpreter.executor import verdicts
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.ir.text import PrintOptions
from transformd.service.diagnostic_schemas import (
    Answer,
    Diagnostic,
    Hint,
    Place,
    Text,
    printable,
)
from transformd.service.escapes import escape, throughout, unescape
from transformd.service.request_fields import BoundedDict, BoundedList, Closed, model_of_fields
from transformd.service.request_fields import Device as Device
from transformd.service.request_fields import Printing as Printing
from transformd.service.step_schemas import (
    Finding,
    InputOp,
    Origins,
    Step,
    Tiling,
)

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


class Query(Answer):
    keys: list[Text]
    location: Place
    source: Literal["target", "payload", "devices", "none"]
    value: Text | None
    origin: Place = Field(description="The payload op that held the answer.")


class Knob(Answer):
    name: Text
    location: Place
    options: list[Annotated[KnobValue, BeforeValidator(printable)]] | None = Field(
        description="null if they are not a list."
    )
    selected: Annotated[KnobValue | None, BeforeValidator(printable)]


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
