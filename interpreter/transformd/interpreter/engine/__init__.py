"""The transform interpreter: handles, invalidation, tracking and failures."""

from transformd.interpreter.engine.declare import (
    CountsPayload,
    EachOp,
    Matcher,
    Navigation,
    RelaysPayload,
    StrictTracking,
    Tiles,
    TransformOp,
    consumes,
    consumes_many,
    produces,
    produces_many,
    reads,
    reads_many,
    reads_mixed,
    reads_optional,
)
from transformd.interpreter.engine.failures import Definite, Silenceable
from transformd.interpreter.engine.handles import (
    Entity,
    Handle,
    OpHandle,
    Param,
    ParamOrHandle,
    ValueHandle,
)
from transformd.interpreter.engine.step import Step

__all__ = [
    "CountsPayload",
    "Definite",
    "EachOp",
    "Entity",
    "Handle",
    "Matcher",
    "Navigation",
    "OpHandle",
    "Param",
    "ParamOrHandle",
    "RelaysPayload",
    "Silenceable",
    "Step",
    "StrictTracking",
    "Tiles",
    "TransformOp",
    "ValueHandle",
    "consumes",
    "consumes_many",
    "produces",
    "produces_many",
    "reads",
    "reads_many",
    "reads_mixed",
    "reads_optional",
]
