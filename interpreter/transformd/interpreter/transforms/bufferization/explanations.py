"""Puts into words why a buffer is allocated or copied, and what would avoid that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from transformd.interpreter.transforms.bufferization.interface import owner_of
from transformd.interpreter.transforms.bufferization.reasons import Cause, Operand, Reason
from transformd.ir.core import Diagnostic, InvalidIR, Location, Operation, Value
from transformd.ir.dialects import bufferization, func, memref, tensor
from transformd.ir.interfaces.loop_like import LoopLike


@dataclass(frozen=True)
class Site:
    """An op on tensors that has a part in a conflict."""

    role: Literal["definition", "write", "read", "loop"]
    op: str
    location: Location
    message: str


@dataclass(frozen=True)
class BufferRecord:
    """One allocation or copy that bufferization added, for the op on tensors named `op`."""

    kind: Literal["allocation", "copy"]
    cause: Cause
    op: str
    location: Location
    type: str
    in_loop: bool
    message: str
    help: str | None
    sites: list[Site]


def explain(op: Operation, reason: Reason) -> BufferRecord:
    """For an op that allocates or copies."""
    is_allocation = _is_allocation(op)
    type = (op.results[0] if is_allocation else op.operands[1]).type
    why, help = _why_and_help(reason)
    return BufferRecord(
        "allocation" if is_allocation else "copy",
        reason.cause,
        reason.op.name,
        reason.op.location,
        str(type),
        any(LoopLike.of(outer) for outer in op.ancestors()),
        f"{'allocates' if is_allocation else 'copies into'} {type}: {why}",
        help,
        _sites(reason),
    )


def remarks(reasons: Mapping[Operation, Reason]) -> Iterator[Diagnostic]:
    """One for each allocation, with the copies that fill it, and one for each other copy."""
    groups: dict[Reason, list[Operation]] = {}
    for op, reason in reasons.items():
        groups.setdefault(reason, []).append(op)
    for reason, (first, *others) in groups.items():
        record = explain(first, reason)
        message = record.message
        if record.kind == "allocation" and not all(map(_is_allocation, others)):
            message = message.replace(f"{record.type}:", f"{record.type} and copies into it:", 1)
        notes = [Diagnostic("note", site.message, site.location) for site in record.sites]
        yield Diagnostic("remark", message, record.location, notes, record.help)
        for other in filter(_is_allocation, others):
            yield Diagnostic("remark", explain(other, reason).message, record.location)


def _is_allocation(op: Operation) -> bool:
    return isinstance(op, memref.AllocLike | bufferization.AllocTensor)


def with_explanation(error: InvalidIR, reason: Reason) -> InvalidIR:
    """mlir-opt gives such an error no notes, so the places go into its help."""
    error.diagnostic.help = describe(reason)
    return error


def describe(reason: Reason) -> str:
    return ", ".join(f"{site.message}{_line(site.location)}" for site in _sites(reason))


def _line(location: Location) -> str:
    at = location.written_at
    return f" (line {at.line})" if at else ""


def _name(operand: Operand | None) -> str:
    assert operand
    return f"'{operand.op.name}'"


def _describe(value: Value) -> str:
    if value.op:
        return f"result #{value.index} of '{value.op.name}'"
    return f"argument #{value.index} of '{owner_of(value).name}'"


def _sites(reason: Reason) -> list[Site]:
    found = []
    if value := reason.value:
        op = owner_of(value)
        state = "is read-only" if reason.cause == "read-only" else "holds the elements"
        found.append(Site("definition", op.name, op.location, f"{_describe(value)} {state}"))
    if write := reason.write:
        said = f"{_name(write)} writes its operand #{write.position}"
        found.append(Site("write", write.op.name, write.op.location, said))
    if read := reason.read:
        said = f"{_name(read)} needs its operand #{read.position} unchanged"
        found.append(Site("read", read.op.name, read.op.location, said))
    if loop := reason.loop:
        said = f"'{loop.name}' runs this more than once"
        found.append(Site("loop", loop.name, loop.location, said))
    return found


def _why_and_help(reason: Reason) -> tuple[str, str | None]:
    name = f"'{reason.op.name}'"
    match reason.cause:
        case "conflict":
            return _conflict(reason)
        case "read-only":
            return _read_only(reason)
        case "parallel":
            return (
                f"each thread's {_name(reason.write)} would write the one buffer",
                "write into a slice of one of the loop's `shared_outs`",
            )
        case "loop-carried":
            return (
                f"{name} passes on a buffer that has another name, which may be written",
                "yield an update of the loop's own argument",
            )
        case "copy-before-write":
            return (
                f"no analysis was run, so {name} gets a buffer of its own",
                "drop `copy-before-write`, or take the function out of `no-analysis-func-filter`",
            )
        case "layout":
            return (
                f"{name} needs a layout that its operand's buffer is not known to have",
                "give it a whole tensor rather than a slice; for a function's argument, set "
                "`function-boundary-type-conversion=identity-layout-map`",
            )
        case "insertion":
            return (
                f"the source of {name} is not computed in the place that it goes to",
                "compute it in a `tensor.extract_slice` of that place; `eliminate-empty-tensors` "
                "arranges that if it starts from a `tensor.empty`",
            )
        case "new-tensor":
            is_empty = isinstance(reason.op, tensor.Empty | bufferization.AllocTensor)
            advice = "write into a tensor that exists, such as an argument of the function"
            return f"{name} makes a new tensor", advice if is_empty else None
        case "requested":
            return f"the script or the payload asks for that, for {name}", None


def _conflict(reason: Reason) -> tuple[str, str]:
    write, read = _name(reason.write), _name(reason.read)
    assert reason.write and reason.read
    if reason.loop:
        return (
            f"{write} would overwrite a tensor that {read} reads in the next iteration",
            "carry the tensor through the loop's `iter_args`, if the iterations are meant to "
            "build on each other",
        )
    if reason.write.op is reason.read.op:
        return (
            f"{write} would overwrite a tensor that it also takes as operand "
            f"#{reason.read.position}",
            "give it a destination that is none of its other operands",
        )
    return (
        f"{write} would overwrite a tensor that {read} reads later",
        f"have {read} come first or take the updated tensor, or give {write} a destination that "
        "is no longer needed",
    )


def _read_only(reason: Reason) -> tuple[str, str]:
    assert reason.value
    owner = owner_of(reason.value)
    why = f"{_name(reason.write)} would write {_describe(reason.value)}, which is read-only"
    if isinstance(owner, func.Func):
        return why, (
            "set `bufferize-function-boundaries`, and do not mark the argument "
            "`bufferization.writable = false`"
        )
    if isinstance(owner, bufferization.ToTensor):
        return why, "mark the `to_tensor` as `writable`"
    return why, "start from a `tensor.empty` and fill it, or from an argument of the function"
