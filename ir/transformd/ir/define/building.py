"""Makes an op from its fields."""

from __future__ import annotations

from typing import Any

from transformd.ir.core import I32, Attribute, Block, Location, Region, Type, Value
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.core.operation import OpT
from transformd.ir.define.fields import Field, MixedField
from transformd.ir.define.mixed import split_mixed
from transformd.ir.define.schema import Schema


def build(
    kind: type[OpT],
    schema: Schema,
    location: Location,
    extra: dict[str, Attribute] | None,
    given: dict[str, Any],
) -> OpT:
    """See `Op.build`. It empties `given`."""
    attributes = schema.defaults | extra if extra else schema.defaults.copy()
    operands: list[Value] = []
    sizes: list[int] = []
    for field in schema.operands:
        values = _listed(field, given.pop(field.name, None))
        if isinstance(field, MixedField):
            static, values = split_mixed(values)
            if static or field.attributes[0].arity == "one":
                given[field.static] = static
        operands.extend(values)
        sizes.append(len(values))
    for stored in schema.attributes:
        value = given.pop(stored.name, None)
        if value is not None and (value is not False or stored.default is not False):
            attributes[stored.key] = stored.kind.encode(value)
    if key := schema.segments.get("operand"):
        attributes[key] = dense_array_of(I32, tuple(sizes))
    groups = _result_groups(schema, given, operands, sizes)
    if key := schema.segments.get("result"):
        attributes[key] = dense_array_of(I32, tuple([len(group) for group in groups]))
    regions: list[Region] = []
    for body in schema.regions:
        regions += _listed(body, given.pop(body.name, Region() if body.arity == "one" else ()))
    successors: list[Block] = []
    for target in schema.successors:
        successors += _listed(target, given.pop(target.name, None))
    assert not given, f"{kind.name} has no field {', '.join(given)}"
    result_types = [type for group in groups for type in group]
    return kind(operands, result_types, attributes, regions, successors, location)


def _result_groups(
    schema: Schema, given: dict[str, Any], operands: list[Value], sizes: list[int]
) -> list[list[Type]]:
    """The types of each result field."""
    groups: list[list[Type]] = []
    for field in schema.results:
        if field.name in given:
            group = _listed(field, given.pop(field.name))
        else:
            known = {each.name: types for each, types in zip(schema.results, groups, strict=False)}
            start = 0
            for number, source in enumerate(schema.operands):
                known[source.name] = [each.type for each in operands[start : start + sizes[number]]]
                start += sizes[number]
            group = schema.infer(field, None, known) or []
        assert group or field.arity != "one", f"the type of {field.name} is not given"
        groups.append(group)
    return groups


def _listed(field: Field[Any], given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if field.arity == "many" else [given]
