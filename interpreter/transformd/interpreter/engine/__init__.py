"""The transform interpreter: handles, invalidation, tracking and failures."""

from transformd.interpreter.engine.declare import (
    EachOp,
    Matcher,
    Navigation,
    StrictTracking,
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
    "Definite",
    "EachOp",
    "Entity",
    "Handle",
    "Matcher",
    "Navigation",
    "OpHandle",
    "Param",
    "ParamOrHandle",
    "Silenceable",
    "Step",
    "StrictTracking",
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
