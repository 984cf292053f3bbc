"""The parts of the custom form that the structured ops share."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Region
from transformd.ir.define import Op
from transformd.ir.dialects.linalg.structured import MEMOIZED_MAPS, Structured
from transformd.ir.text import Draft, Parser, Printer


def parse_operands(p: Parser, draft: Draft) -> None:
    """`{attributes} ins(...) outs(...)`, each of which may be absent."""
    if p.accept("<"):
        draft.attributes |= p.dictionary()
        p.expect(">")
    if p.token == "{":
        draft.attributes |= p.dictionary()
    _parse_group(p, draft, "ins", "inputs")
    _parse_group(p, draft, "outs", "outputs")


def _parse_group(p: Parser, draft: Draft, keyword: str, field: str) -> None:
    if not p.accept(keyword):
        draft.operands[field], draft.types[field] = [], []
        return
    p.expect("(")
    draft.operands[field] = p.uses()
    p.expect(":")
    draft.types[field] = p.types()
    p.expect(")")


def print_operands(op: Structured, p: Printer) -> str:
    count = op.num_inputs
    inputs, inits = op.operands[:count], op.operands[count:]
    text = f" ins({p.values(inputs)} : {p.types_of(inputs)})" if inputs else ""
    return f"{text} outs({p.values(inits)} : {p.types_of(inits)})" if inits else text


def print_attributes(op: Op, p: Printer, spelled: Sequence[str] = ()) -> str:
    """Unlike most ops, these print an attribute that is stated at its default value."""
    hidden = ("operandSegmentSizes", MEMOIZED_MAPS, *spelled)
    entries = [entry for entry in op.peek_attributes().items() if entry[0] not in hidden]
    return p.dictionary(sorted(entries)) if entries else ""


def role_names(op: Structured, region: Region, init: str) -> list[str | None]:
    """Hints for a body's arguments."""
    inputs: list[str | None] = ["in"] * op.num_inputs
    return inputs + [init] * (len(region.entry.arguments) - len(inputs))
