"""The JSON of `POST /v1/test`."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from transformd.interpreter.api import Status
from transformd.service.diagnostic_schemas import Answer, Diagnostic, Text
from transformd.service.request_fields import BoundedDict, BoundedList
from transformd.service.schemas import Engine, EscapedBytes, FileName, Timeout, TransformResponse

_EXAMPLE = """\
// RUN: mlir-opt -canonicalize %s | FileCheck %s
// CHECK-LABEL: func @f
// CHECK-NEXT: return
func.func @f(%a: i32) {
  %unused = arith.addi %a, %a : i32
  return
}
"""


class LitRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"text": _EXAMPLE}]})

    text: str = Field(description="The test file.")
    name: FileName = "test.mlir"
    libraries: BoundedDict[str] = Field({}, description="The other files that RUN lines name.")
    run: BoundedList[str] = Field([], description="RUN lines to use in place of the file's own.")
    features: BoundedList[str] = Field([], description="What holds in a REQUIRES or XFAIL line.")
    check: Literal["auto", "on", "off"] = Field("off", description="Compare the numbers.")
    engine: Engine = "auto"
    timeout_ms: Timeout = None
    escaped_bytes: EscapedBytes = False


class CaseResult(Answer):
    run_line: int = Field(description="Where its RUN line is; counts from 1 in a given `run`.")
    line: int = Field(description="Where the case starts.")
    status: Status = Field(description="ok, failed, unsupported or limit.")
    diagnostics: list[Diagnostic] = Field(description="Why it did not pass.")

    @property
    def title(self) -> str:
        return f"case at line {self.line}, RUN line {self.run_line}"


class LitResponse(Answer):
    name: Text = ""
    status: Status = Field(description="ok if every case is; failed if any is.")
    cases: list[CaseResult] = Field([], description="For each RUN line, each case of the file.")
    diagnostics: list[Diagnostic] = Field([], description="Why the file could not run at all.")

    @classmethod
    def refusal(cls, name: str, status: Status, message: str) -> Self:
        diagnostics: Any = TransformResponse.refusal(status, message, name).diagnostics
        return cls(name=name, status=status, cases=[], diagnostics=diagnostics)

    def results(self) -> list[tuple[str, Status, list[Diagnostic]]]:
        """Each case's title, status and reasons. A file that could not run counts as one."""
        cases = [(case.title, case.status, case.diagnostics) for case in self.cases]
        return cases or [("whole file", self.status, self.diagnostics)]
