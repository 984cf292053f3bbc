"""The JSON of `/v1/compile` and `/v1/measure`. The commands use the same in their own process."""

# ruff: noqa: RUF012

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, JsonValue

from transformd.interpreter import api
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.service.diagnostic_schemas import Answer, Diagnostic, Hint, Text
from transformd.service.request_fields import BoundedDict, BoundedList
from transformd.service.schemas import EXAMPLE, JobFields, TransformRequest

MOST_POINTS = 8
MOST_THREADS = 1024

Knobs = BoundedDict[KnobValue]


class _NativeFields(JobFields):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    target: BoundedDict[JsonValue] | str | None = Field(
        default=None,
        description="For dlti.query. With none, the payload answers, or else this machine.",
    )
    threads: int = Field(
        default=1, ge=1, le=MOST_THREADS, description="For each outermost scf.forall."
    )

    if TYPE_CHECKING:

        def __init__(self, **fields: Any) -> None: ...

    def job(self, **fields: Any) -> api.Request:
        shared = {name: getattr(self, name) for name in (*JobFields.model_fields, "target")}
        given: dict[str, Any] = shared | fields
        return TransformRequest.model_construct(**given).to_api()


class CompileRequest(_NativeFields):
    knobs: Knobs = {}
    emit: Literal["assembly", "llvm"] = "assembly"
    cpu: str = Field(
        default="native",
        max_length=100,
        description="LLVM's name, after TRIPLE: for another architecture.",
    )


class CompileResponse(Answer):
    status: api.Status
    code: Text | None = Field(default=None, description="null unless the status is ok.")
    cpu: str | None = None
    diagnostics: list[Diagnostic] = []
    hints: list[Hint] = []


class MeasureRequest(_NativeFields):
    points: Annotated[list[Knobs], Field(max_length=MOST_POINTS)] = Field(
        default=[{}], description="Settings of the knobs. They are timed in turns, in one process."
    )
    function: str | None = Field(default=None, description="Needed where several could be meant.")
    baselines: BoundedList[Literal["unscheduled", "numpy"]] = ["unscheduled", "numpy"]
    seconds: float = Field(default=1, gt=0, le=86400, description="How long to go on repeating.")
    patience: float = Field(
        default=10, gt=0, le=86400, description="The most seconds for one call."
    )
    give_up_after: float | None = Field(
        default=None,
        gt=0,
        description="A point whose first call takes more seconds is not called again.",
    )
    known: BoundedList[str] = Field(
        default=[], description="The digests of points not to time again."
    )
    cpu: str | None = Field(
        default=None, description="An answer's `cpu`: any other kind refuses at once."
    )
    with_ir: bool = Field(default=False, description="Give each point's IR and pinned script.")


class Timing(Answer):
    seconds: float = Field(description="Of one call: the median of the samples.")
    least: float
    spread: float = Field(description="The interquartile range over the median.")
    samples: int = Field(
        description="With 0, the call was stopped, and `seconds` is a lower bound."
    )
    is_noisy: bool
    gflops: float | None


class Measurement(Answer):
    knobs: dict[str, KnobValue]
    status: api.Status = Field(description="mismatch: wrong output. limit: it did not finish.")
    stage: Literal["script", "compile", "run"] = Field(description="The last that it reached.")
    digest: str | None = Field(default=None, description="Equal for points that give the same IR.")
    timing: Timing | None = None
    vs_unscheduled: float | None = Field(
        default=None, description="Its speed over that baseline's."
    )
    vs_numpy: float | None = None
    diagnostics: list[Diagnostic] = []
    hints: list[Hint] = []
    ir: Text | None = None
    pinned_script: Text | None = None

    @property
    def error(self) -> str:
        errors = [each.message for each in self.diagnostics if each.severity == "error"]
        return errors[-1].partition("\n")[0] if errors else ""


class MeasureResponse(Answer):
    status: api.Status = Field(description="ok if the points could be tried: read their own.")
    diagnostics: list[Diagnostic] = []
    cpu: str = Field(default="", description="Times compare only where this is the same.")
    threads: int = 1
    function: Text | None = None
    flops: int | None = Field(default=None, description="Of the payload before the script.")
    points: list[Measurement] = []
    unscheduled: Timing | None = None
    numpy: Timing | None = None
    numpy_calls: list[str] = []
