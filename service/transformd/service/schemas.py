"""The JSON of requests and responses."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from transformd.interpreter import api
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.ir import core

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


class TransformRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"payload": _EXAMPLE_PAYLOAD, "script": _EXAMPLE_SCRIPT, "passes": ["canonicalize"]}
            ]
        },
    )

    payload: str = Field(description="IR text. It may hold the script too.")
    script: str | None = Field(None, description="Script text. It needs no wrapping module.")
    libraries: dict[str, str] = Field({}, description="More named sequences: name to text.")
    entry_point: str | None = Field(DEFAULT_ENTRY_POINT, description="null runs no script.")
    passes: list[str] = Field([], description="Run after the script, such as canonicalize.")
    keep_script: bool = Field(False, description="Leave an embedded script in the output.")
    check: Literal["auto", "on", "off"] = Field("auto", description="Compare the numbers.")
    engine: Literal["auto", "builtin"] = "auto"

    def to_api(self) -> api.Request:
        return api.Request(**self.model_dump(exclude={"engine"}))


class Location(BaseModel):
    file: str
    line: int
    column: int


class Diagnostic(BaseModel):
    severity: core.diagnostics.Severity
    message: str
    location: Location | None
    notes: list[Diagnostic]
    help: str | None

    @classmethod
    def of(cls, found: core.Diagnostic) -> Self:
        at = found.location.position
        return cls.model_validate(
            {
                "severity": found.severity,
                "message": _printable(found.message),
                "location": at
                and {"file": _printable(at.file), "line": at.line, "column": at.column},
                "notes": [Diagnostic.of(note) for note in found.notes],
                "help": found.help and _printable(found.help),
                "code": found.code,
            }
        )


class Hint(Diagnostic):
    code: str


class Check(BaseModel):
    verdict: Literal["same", "different", "not_checked"]
    reason: str | None


class TransformResponse(BaseModel):
    status: api.Status
    ir: str | None = Field(description="null unless the status is ok.")
    output: str = Field(description="What transform.print wrote.")
    engine: Literal["builtin"] = "builtin"
    diagnostics: list[Diagnostic]
    hints: list[Hint]
    check: Check

    @classmethod
    def of(cls, report: api.Report) -> Self:
        return cls(
            status=report.status,
            ir=report.ir and _printable(report.ir),
            output=_printable(report.output),
            diagnostics=[Diagnostic.of(each) for each in report.diagnostics],
            hints=[Hint.of(each) for each in report.hints],
            check=Check.model_validate(report.check, from_attributes=True),
        )


def _printable(text: str) -> str:
    """JSON has no way to hold the bytes of an MLIR string that are not UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()
