"""Ops that split, join, filter, count and retype handles, and leave the payload alone."""

from __future__ import annotations

from transformd.interpreter.engine import (
    CountsPayload,
    Matcher,
    Navigation,
    OpHandle,
    Param,
    ParamOrHandle,
    RelaysPayload,
    Step,
    TransformOp,
    produces,
    produces_many,
    reads,
    reads_many,
)
from transformd.interpreter.engine.handles import misfit, same_kind
from transformd.ir.core import I64, IntegerAttr
from transformd.ir.define import attribute, flag, optional_attribute
from transformd.ir.define.kinds import Boolean, Int64, String


class SplitHandle(TransformOp, name="transform.split_handle", traits=(Navigation,)):
    """Gives each entity of a handle its own result. Those left over go to `overflow_result`."""

    handle = reads(ParamOrHandle)
    pass_through_empty_handle = attribute(Boolean, default=True)
    fail_on_payload_too_small = attribute(Boolean, default=True)
    overflow_result = optional_attribute(Int64)
    parts = produces_many(ParamOrHandle)
    syntax = "handle attributes ':' functional(operands, results)"

    def verify(self) -> None:
        if self.overflow_result is not None and not 0 <= self.overflow_result < len(self.parts):
            raise self.error("overflow_result is not a valid result index")
        if not all(same_kind(part.type, self.handle.type) for part in self.parts):
            raise self.error(
                "expects result types to implement the same transform interface as the operand type"
            )

    def apply(self, step: Step) -> None:
        payload, count = step.payload(self.handle), len(self.parts)
        advice = None
        if len(payload) > count and self.overflow_result is None:
            advice = f"{{overflow_result = {max(count - 1, 0)}}} gathers the rest in one result"
        may_lack = not self.fail_on_payload_too_small
        if (
            len(payload) < count
            and not may_lack
            and (payload or not self.pass_through_empty_handle)
        ):
            advice = "{fail_on_payload_too_small = false} leaves the last results empty"
        if advice:
            raise step.fail(
                f"{step.show_handle(self.handle)} expected to contain {count} payloads but it "
                f"contains {len(payload)} payloads",
                advice,
            )
        parts = [payload[at : at + 1] for at in range(count)]
        if self.overflow_result is not None:
            parts[self.overflow_result] += payload[count:]
        step.bind_all(self.parts, parts)


class MergeHandles(TransformOp, name="transform.merge_handles", traits=(Matcher, RelaysPayload)):
    """Joins handles in order. `deduplicate` keeps only the first of each entity."""

    handles = reads_many(ParamOrHandle, like="merged")
    deduplicate = flag()
    merged = produces(ParamOrHandle)
    syntax = "['deduplicate' ^deduplicate] handles attributes ':' type(merged)"

    def verify_types(self) -> None:
        if not self.handles:
            raise self.error("expected 1 or more operands, but found 0")
        if any(type is not self.merged.type for type in self.operand_types):
            raise self.error("requires the same type for all operands and results")

    def apply(self, step: Step) -> None:
        parts = [step.payload(handle) for handle in self.handles]
        step.reserve_entities(sum(map(len, parts)))
        joined = [each for part in parts for each in part]
        step.bind(self.merged, dict.fromkeys(joined) if self.deduplicate else joined)


class Replicate(TransformOp, name="transform.replicate", traits=(Navigation,)):
    """Repeats each handle's whole list once for each op of `pattern`."""

    pattern = reads(OpHandle)
    handles = reads_many(ParamOrHandle)
    replicated = produces_many(ParamOrHandle, like="handles")
    syntax = "'num' '(' pattern ')' handles attributes ':' type(pattern) ',' type(handles)"

    def apply(self, step: Step) -> None:
        times = len(step.ops(self.pattern))
        for handle, result in zip(self.handles, self.replicated, strict=True):
            payload = step.payload(handle)
            step.reserve_entities(len(payload) * times)
            step.bind(result, payload * times)


class Select(TransformOp, name="transform.select", traits=(Navigation, RelaysPayload)):
    """Keeps the ops that have the given name."""

    target = reads(OpHandle)
    op_name = attribute(String)
    selected = produces(OpHandle)
    syntax = "op_name 'in' target attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        step.bind(self.selected, [op for op in step.ops(self.target) if op.name == self.op_name])


class Cast(TransformOp, name="transform.cast", traits=(Navigation, RelaysPayload)):
    """Gives the same ops under another handle type, which they must fit."""

    input = reads(OpHandle)
    output = produces(OpHandle)
    syntax = "input attributes ':' type(input) 'to' type(output)"

    def apply(self, step: Step) -> None:
        step.bind(self.output, step.ops(self.input))


class NumAssociations(
    TransformOp, name="transform.num_associations", traits=(Matcher, CountsPayload)
):
    """Counts the entities of a handle."""

    handle = reads(ParamOrHandle)
    num = produces(Param)
    syntax = "handle attributes ':' functional(operands, results)"

    def verify(self) -> None:
        if fault := misfit(self.num.type, [IntegerAttr(0, I64)]):
            raise self.bare_error(fault[0], "the count is a !transform.param<i64>")

    def apply(self, step: Step) -> None:
        step.bind(self.num, [IntegerAttr(len(step.payload(self.handle)), I64)])
