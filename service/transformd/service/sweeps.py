"""A sweep: one script over every combination of knob values and targets."""

from __future__ import annotations

import math
from itertools import product
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue

from transformd.interpreter import api
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.service.delegation import engines
from transformd.service.diagnostic_schemas import Answer, Diagnostic, Hint
from transformd.service.request_fields import BoundedDict, BoundedList
from transformd.service.schemas import (
    EXAMPLE,
    Check,
    JobFields,
    TransformRequest,
    TransformResponse,
)
from transformd.service.step_schemas import Tiling

MOST_POINTS = 1_000
_MOST_SPELLED = 10**12  # Python refuses to print a number of thousands of digits


class SweepRequest(JobFields):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    knobs: BoundedDict[BoundedList[KnobValue]] = Field(
        {}, description="The values to try. A knob left out tries every option."
    )
    targets: BoundedDict[BoundedDict[JsonValue] | str] = Field(
        {}, description="Name to target. With none, the payload's own is used."
    )
    check: Literal["auto", "on", "off"] = "on"

    def job(self, **fields: Any) -> TransformRequest:
        shared = {name: getattr(self, name) for name in JobFields.model_fields}
        given: dict[str, Any] = shared | fields
        return TransformRequest.model_construct(**given)


class Choice(Answer):
    index: int
    total: int = Field(description="How many points the sweep has.")
    knobs: dict[str, KnobValue]
    target: str | None


class Point(Choice):
    status: api.Status
    check: Check
    tilings: list[Tiling]
    diagnostics: list[Diagnostic]
    hints: list[Hint]


def plan(sweep: SweepRequest, mlir_opt: engines.Other = None) -> list[Choice] | TransformResponse:
    """The points, or the answer that says why there are none. No script is run."""

    def read(**fields: Any) -> TransformResponse:
        return _answer(sweep, mlir_opt, entry_point=None, passes=[], check="off", **fields)

    script = read()
    if script.status != "ok":
        return script
    axes = {knob.name: knob.options for knob in script.knobs if knob.options} | sweep.knobs
    axes = {name: _distinct(values) for name, values in axes.items()}
    names: list[str | None] = [*sweep.targets] or [None]
    total = len(names) * math.prod(map(len, axes.values()))
    if not 0 < total <= MOST_POINTS:
        count = f"{total:,}" if total <= _MOST_SPELLED else f"over {_MOST_SPELLED:,}"
        sizes = [f"{name} has {len(values)}" for name, values in axes.items()]
        sizes += [f"and there are {len(names)} targets"] if len(names) > 1 else []
        return TransformResponse.refusal(
            "limit" if total else "invalid",
            f"a sweep has 1 to {MOST_POINTS:,} points, and this one has {count} "
            f"({', '.join(sizes)}): choose values in `knobs`",
            sweep.payload_name,
        )
    for name, target in sweep.targets.items():
        if (answer := read(target=target)).status != "ok":
            answer.diagnostics[-1].message += f", in the target '{name}'"
            return answer
    offered = {knob.name: set(map(_identity, knob.options or ())) for knob in script.knobs}
    for name in sweep.knobs:
        for value in (each for each in axes[name] if _identity(each) not in offered.get(name, ())):
            if (answer := read(knobs={name: value})).status != "ok":
                return answer
    return [
        Choice(index=index, total=total, knobs=dict(zip(axes, values, strict=True)), target=target)
        for index, (target, values) in enumerate(product(names, product(*axes.values())))
    ]


def _identity(value: KnobValue) -> tuple[bool, KnobValue]:
    """To Python, true is 1."""
    return isinstance(value, bool), value


def _distinct(values: list[KnobValue]) -> list[KnobValue]:
    return [value for _, value in dict.fromkeys(map(_identity, values))]


def _answer(sweep: SweepRequest, mlir_opt: engines.Other, **fields: Any) -> TransformResponse:
    report = engines.run(sweep.job(tilings=True, **fields).to_api(), "auto", mlir_opt)
    return TransformResponse.of(report, sweep.escaped_bytes)


def run_point(sweep: SweepRequest, choice: Choice, mlir_opt: engines.Other = None) -> Point:
    target = None if choice.target is None else sweep.targets[choice.target]
    return as_point(choice, _answer(sweep, mlir_opt, knobs=choice.knobs, target=target))


def as_point(choice: Choice, answer: TransformResponse) -> Point:
    return Point(
        **dict(choice),
        status=answer.status,
        check=answer.check,
        tilings=answer.tilings or [],
        diagnostics=answer.diagnostics,
        hints=answer.hints,
    )
