"""Copies the steps that cross, with what only this engine knows written into them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import Step
from transformd.interpreter.ops.core.registered_pass import ApplyRegisteredPass
from transformd.ir.core import DictionaryAttr, IRMapping, Operation, StringAttr, Value


def as_sent(step: Step, group: Sequence[Operation]) -> tuple[list[Operation], dict[Value, Value]]:
    """One detached op for each step, and for each of the steps' results, its copy."""
    mapping, copies = IRMapping(), []
    for op in group:
        copy = mapping.clone(op)
        if isinstance(op, ApplyRegisteredPass) and op.dynamic_options:
            # The screening must see the value of each option.
            texts = {
                key: StringAttr(op.option_text(step, each)) for key, each in op.options.entries
            }
            copy.attributes["options"] = DictionaryAttr.of(texts)
            copy.set_operands(copy.operands[:1])
        copies.append(copy)
    return copies, mapping.values
