"""A sweep: one script over every combination of knob values and targets."""

from __future__ import annotations

import math
from itertools import product
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue

from transformd.interpreter import api
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.service import jobs
from transformd.service.schemas import (
    EXAMPLE,
    Answer,
    Check,
    Diagnostic,
    JobFields,
    Tiling,
    TransformRequest,
    TransformResponse,
)

MOST_POINTS = 1_000


class SweepRequest(JobFields):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    knobs: dict[str, list[KnobValue]] = Field(
        {}, description="The values to try. A knob left out tries every option."
    )
    targets: dict[str, dict[str, JsonValue] | str] = Field(
        {}, description="Name to target. With none, the payload's own is used."
    )
    check: Literal["auto", "on", "off"] = "on"

    def job(self, **fields: Any) -> TransformRequest:
        shared = {name: getattr(self, name) for name in JobFields.model_fields}
        given: dict[str, Any] = shared | {"engine": "builtin", "check": self.check} | fields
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


def plan(sweep: SweepRequest) -> list[Choice] | TransformResponse:
    """The points, or the answer that says why there are none. No script is run."""

    def read(**fields: Any) -> TransformResponse:
        return jobs.respond(sweep.job(entry_point=None, passes=[], check="off", **fields), None)

    script = read()
    if script.status != "ok":
        return script
    axes = {knob.name: knob.options for knob in script.knobs if knob.options} | sweep.knobs
    names: list[str | None] = [*sweep.targets] or [None]
    total = len(names) * math.prod(map(len, axes.values()))
    if not 0 < total <= MOST_POINTS:
        sizes = ", ".join(f"{name} has {len(values)}" for name, values in axes.items())
        limit = f"a sweep has 1 to {MOST_POINTS:,} points, and this one has {total:,} ({sizes})"
        return TransformResponse.refusal(
            "limit" if total else "invalid",
            f"{limit}: choose values in `knobs`",
            sweep.payload_name,
        )
    known = {knob.name: knob.options or () for knob in script.knobs}
    doubtful: list[dict[str, Any]] = [{"target": target} for target in sweep.targets.values()]
    doubtful += [
        {"knobs": {name: v}}
        for name, values in sweep.knobs.items()
        for v in values
        if v not in known.get(name, ())
    ]
    for fields in doubtful:
        if (answer := read(**fields)).status != "ok":
            return answer
    return [
        Choice(index=index, total=total, knobs=dict(zip(axes, values, strict=True)), target=target)
        for index, (target, values) in enumerate(product(names, product(*axes.values())))
    ]


def run_point(sweep: SweepRequest, choice: Choice) -> Point:
    target = None if choice.target is None else sweep.targets[choice.target]
    return as_point(
        choice, jobs.respond(sweep.job(knobs=choice.knobs, target=target, tilings=True), None)
    )


def as_point(choice: Choice, answer: TransformResponse) -> Point:
    return Point(
        **dict(choice),
        status=answer.status,
        check=answer.check,
        tilings=answer.tilings or [],
        diagnostics=answer.diagnostics,
    )
