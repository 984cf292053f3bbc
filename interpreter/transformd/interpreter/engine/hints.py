"""Hints that concern every transform op. docs/scripts.md lists all the codes."""

from __future__ import annotations

from transformd.interpreter.engine.declare import TransformOp
from transformd.interpreter.engine.log import Log
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.define import Op

_RETIRED = {
    ("transform.structured.pad", "pack_paddings"): "today it is 'nofold_flags'",
    ("transform.structured.pad", "pad_to_multiple_of"): (
        "today it is a clause after the target: `%op pad_to_multiple_of [8] {...}`"
    ),
}


def hint_unknown_attributes(log: Log, op: Op) -> None:
    """A name with a dialect's prefix is deliberate. Covers the inner ops that are never steps."""
    for key in op.discardable:
        if "." not in key:
            known = [field.key for field in op.schema.attributes]
            advice = f"its attributes are: {', '.join(known)}" if known else "it takes none"
            message = f"'{op.name}' has no attribute '{key}', so it is ignored"
            advice = _RETIRED.get((op.name, key)) or did_you_mean(key, known) or advice
            log.hint("unknown-attribute", message, op.location, advice, key)
    for inner in (each for region in op.regions for block in region.blocks for each in block):
        if isinstance(inner, Op) and not isinstance(inner, TransformOp):
            hint_unknown_attributes(log, inner)
