"""The choices that a script leaves open, and a request's values for them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from transformd.interpreter.engine.libraries import named_sequences
from transformd.interpreter.tuning.target import field_location, from_json
from transformd.ir.core import (
    I1,
    INDEX,
    ArrayAttr,
    Attribute,
    Budget,
    DenseArrayAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    InvalidIR,
    Location,
    Operation,
    StringAttr,
    floats,
)
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.record import record

KnobValue = bool | int | float | str

_KNOB, _ALTERNATIVES = "transform.tune.knob", "transform.tune.alternatives"


@record
class Knob:
    name: str
    location: Location
    options: list[KnobValue] | None
    """None where the script gives them in a form that is not a list."""
    selected: KnobValue | None


def settle(
    modules: Iterable[Operation], given: Mapping[str, KnobValue], budget: Budget
) -> tuple[list[Knob], dict[Operation, Attribute]]:
    """The script's knobs, and the attribute that each tune op gets from `given`."""
    knobs: dict[str, Knob] = {}
    chosen: dict[Operation, Attribute] = {}
    sequences = [each for module in modules for each in named_sequences(module)]
    for op in [
        op for each in sequences for op in each.walk_preorder() if op.name in (_KNOB, _ALTERNATIVES)
    ]:
        name, options = str(_as_json(op.attributes["name"])), _options(op)
        if name in given:
            chosen[op] = _choose(op, name, given[name], options, budget)
        own = (
            chosen.get(op)
            or op.attributes.get("selected")
            or op.attributes.get("selected_region_attr")
        )
        listed = None if options is None else [_as_json(each) for each in options]
        if name in given or not op.operands:  # one that a param selects is not open
            knobs.setdefault(name, Knob(name, op.location, listed, _as_json(own) if own else None))
    for name in given:
        if name not in knobs:
            advice = " ".join(
                filter(
                    None,
                    [f"the knobs are: {', '.join(knobs) or 'none'}.", did_you_mean(name, knobs)],
                )
            )
            raise InvalidIR(
                f"`knobs.{name}`: the script has no such knob", field_location("knobs"), advice
            )
    return list(knobs.values()), chosen


def _options(op: Operation) -> list[Attribute] | None:
    if op.name == _ALTERNATIVES:
        return [IntegerAttr(number, INDEX) for number in range(len(op.regions))]
    match op.attributes["options"]:
        case ArrayAttr(elements):
            return list(elements)
        case DenseArrayAttr(FloatType() as type, values):
            return [FloatAttr(bits, type) for bits in values]
        case DenseArrayAttr(IntegerType() as type, values):
            return [IntegerAttr(value, type) for value in values]
    return None


def _choose(
    op: Operation, name: str, value: KnobValue, options: list[Attribute] | None, budget: Budget
) -> Attribute:
    if options is None:
        found, wanted = (
            from_json(value, f"knobs.{name}", budget),
            getattr(op.results[0].type, "holds", None),
        )
        if isinstance(found, IntegerAttr) and isinstance(wanted, IntegerType):
            typed = IntegerAttr(found.value, wanted)
            return typed if typed.value == found.value else found
        return found
    for option in options:
        known = _as_json(option)
        if known == value and isinstance(known, bool) == isinstance(value, bool):
            return option
    import json

    raise InvalidIR(
        f"`knobs.{name}`: {json.dumps(value)} is not one of this knob's options",
        op.location,
        f"the options are: {', '.join(json.dumps(_as_json(each)) for each in options)}",
    )


def _as_json(attribute: Attribute) -> KnobValue:
    """A number, a boolean or a string as itself; any other attribute as its text."""
    if isinstance(attribute, IntegerAttr):
        return bool(attribute.value) if attribute.type is I1 else attribute.value
    if isinstance(attribute, FloatAttr) and math.isfinite(attribute.value):
        spelled = floats.spell(attribute.bits, attribute.type)  # 0.1, and not 0.10000000149
        return attribute.value if spelled.startswith("0x") else float(spelled)
    return attribute.value if isinstance(attribute, StringAttr) else attribute.text
