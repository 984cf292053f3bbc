"""Checks an op against its declared fields, which is what makes them safe to read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from transformd.ir.core import DYNAMIC, I32, DenseArrayAttr, Operation, Type
from transformd.ir.core.traits import Elementwise
from transformd.ir.define.checks import verify_elementwise
from transformd.ir.define.fields import Field, Role, ValueField
from transformd.ir.define.op import Op
from transformd.ir.define.schema import Schema


def check_signature(op: Operation, schema: Schema) -> None:
    """Everything that follows from the op's types and attributes alone."""
    for stored in schema.attributes:
        value = op.get_attr(stored.key)
        if value is None and stored.arity == "one":
            raise op.error(f"requires attribute '{stored.key}'")
        if value is not None and not stored.kind.accepts(value):
            wanted = stored.kind.description
            raise op.error(f"attribute '{stored.key}' failed to satisfy constraint: {wanted}")
    types = _check_values(op, schema, "operand", schema.operands, op.operand_types)
    types |= _check_values(op, schema, "result", schema.results, op.result_types)
    for mixed in schema.mixed:
        wanted_count = getattr(op, mixed.static).count(DYNAMIC)
        if wanted_count != len(types[mixed.name]):
            raise op.error(f"expected {wanted_count} dynamic {mixed.name.removesuffix('s')} values")
    cast(Op, op).verify_types()
    for field in schema.tied:
        own = types[field.name]
        if field.like and schema.infer(field, len(own), types) != own:
            raise op.error(
                f"failed to verify that the type of '{field.name}' follows from '{field.like[0]}'"
            )
    if Elementwise in op.traits:
        verify_elementwise(op)


def check_region_and_successor_counts(op: Operation, schema: Schema) -> None:
    _check_count(op, "successor", schema.successors, len(op.successors))
    _check_count(op, "region", schema.regions, len(op.regions))


def check_region_shapes(op: Operation, schema: Schema) -> None:
    for number, region in enumerate(op.regions):
        field, count = schema.regions[min(number, len(schema.regions) - 1)], len(region.blocks)
        if region.deferred:
            continue
        if (field.blocks == "at most one" or field.implicit) and count > 1:
            raise op.error(f"expects region #{number} to have 0 or 1 blocks")
        if field.implicit and count and not region.entry.last:
            raise op.error("expects a non-empty block")


def check_block_counts(op: Operation, schema: Schema) -> None:
    fields = schema.regions
    for number, region in enumerate(op.regions):
        field = fields[min(number, len(fields) - 1)]
        if field.blocks == "one" and len(region.blocks) != 1 and not region.deferred:
            raise op.error(
                f"region #{number} ('{field.name}') failed to verify constraint: "
                "region with 1 blocks"
            )


def check_implicit_terminators(op: Operation, schema: Schema) -> None:
    fields = schema.regions
    for number, region in enumerate(op.regions):
        wanted = fields[min(number, len(fields) - 1)].implicit
        if wanted and region.blocks and (found := region.entry.terminator.name) != wanted:
            raise op.error(f"expects regions to end with '{wanted}', found '{found}'").note(
                f"in custom textual format, the absence of terminator implies '{wanted}'",
                op.location,
            )


def _check_count(op: Operation, role: Role, fields: Sequence[Field[Any]], count: int) -> None:
    if not fields and not count:
        return
    fixed = len([field for field in fields if field.arity == "one"])
    if fixed == len(fields) and count != fixed:
        if role == "region" and fixed > 1:
            raise op.error(f"expected {fixed} regions")
        if role == "operand" and fixed > 1:
            raise op.error(f"expected {fixed} operands, but found {count}")
        amount = {0: f"zero {role}s", 1: f"one {role}"}.get(fixed, f"{fixed} {role}s")
        raise op.error(f"requires {amount}" + (f", but found {count}" if fixed > 1 else ""))
    if count < fixed:
        raise op.error(f"expected {fixed} or more {role}s, but found {count}")


def _check_values(
    op: Operation, schema: Schema, role: Role, fields: list[ValueField[Any]], types: list[Type]
) -> dict[str, list[Type]]:
    _check_count(op, role, fields, len(types))
    key = schema.segments.get(role)
    if key:
        stored = op.get_attr(key)
        if not isinstance(stored, DenseArrayAttr) or stored.element is not I32:
            raise op.error(f"requires dense i32 array attribute '{key}'")
        if len(stored.values) != len(fields):
            raise op.error(
                f"'{key}' attribute for specifying {role} segments must have "
                f"{len(fields)} elements, but got {len(stored.values)}"
            )
    sizes = schema.sizes(cast(Op, op), role)
    total, is_negative = 0, False
    for size in sizes:
        total, is_negative = total + size, is_negative or size < 0
    if is_negative or total != len(types):
        origin = f"specified in attribute '{key}'" if key else "of its groups"
        raise op.error(
            f"{role} count ({len(types)}) does not match with the total size ({total}) {origin}"
        )
    groups: dict[str, list[Type]] = {}
    start = 0
    for index, field in enumerate(fields):
        size = sizes[index]
        if (field.arity == "one" and size != 1) or (field.arity == "optional" and size > 1):
            amount = "1" if field.arity == "one" else "0 or 1"
            raise op.error(
                f"{role} group starting at #{start} requires {amount} element, but found {size}"
            )
        groups[field.name] = types[start : start + size]
        for number in range(start, start + size):
            type = types[number]
            if not field.constraint.accepts(type):
                wanted = "variadic of " * (field.arity == "many") + field.constraint.description
                raise op.error(f"{role} #{number} must be {wanted}, but got '{type}'")
        start += size
    return groups
