"""Copies the steps that cross, with what only this engine knows written into them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import Step
from transformd.interpreter.ops.core.registered_pass import ApplyRegisteredPass
from transformd.interpreter.ops.dlti import DltiQuery
from transformd.interpreter.ops.tune.constraints import ConstrainParams
from transformd.interpreter.ops.tune.knobs import Knob
from transformd.ir.core import DictionaryAttr, IRMapping, Operation, StringAttr, Unsupported, Value


def as_sent(step: Step, group: Sequence[Operation]) -> tuple[list[Operation], dict[Value, Value]]:
    """One detached op for each step, and for each of the steps' results, its copy."""
    mapping, copies = IRMapping(), []
    for op in group:
        for inner in op.walk()[:-1]:
            _require_settled(step, inner)
        copy = mapping.clone(op)
        for inner in op.walk()[:-1]:
            if chosen := step.interpreter.knobs.get(inner):
                key = "selected" if isinstance(inner, Knob) else "selected_region_attr"
                mapping.ops[inner].attributes[key] = chosen
                mapping.ops[inner].set_operands(())
        if isinstance(op, ApplyRegisteredPass) and op.dynamic_options:
            # The screening must see the value of each option.
            texts = {
                key: StringAttr(op.option_text(step, each)) for key, each in op.options.entries
            }
            copy.attributes["options"] = DictionaryAttr.of(texts)
            copy.set_operands(copy.operands[:1])
        copies.append(copy)
    return copies, mapping.values


def _require_settled(step: Step, op: Operation) -> None:
    """Inside an op of the other tool, these would not get this engine's answer."""
    if isinstance(op, ConstrainParams) or (isinstance(op, DltiQuery) and step.interpreter.target):
        message = f"'{op.name}' cannot stand inside an op that runs in the other tool"
        raise Unsupported(message, op.location, "move it in front of that op: its params cross")
