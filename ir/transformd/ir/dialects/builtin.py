"""The builtin dialect."""

from __future__ import annotations

from transformd.ir.core import Diagnostic, Operation
from transformd.ir.core.traits import (
    AffineScope,
    GraphRegions,
    Isolated,
    NoTerminator,
    Pure,
    SymbolTable,
)
from transformd.ir.define import Op, Symbol, operands_of, optional_attribute, region, results_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import String, SymbolName


class Module(
    Op,
    name="builtin.module",
    traits=(AffineScope, GraphRegions, Isolated, NoTerminator, Symbol, SymbolTable),
):
    """Holds functions and other symbols."""

    sym_name = optional_attribute(SymbolName)
    sym_visibility = optional_attribute(String)
    body = region("one")
    default_dialect = "builtin"
    syntax = "[sym_name] attributes_with_keyword body"

    def verify(self) -> None:
        if self.body.entry.arguments:
            raise self.error("region should have no arguments")
        for key in self.discardable:
            if "." not in key:
                raise self.error(
                    f"can only contain attributes with dialect-prefixed names, found: '{key}'"
                )
        if "tf.devices" in self.attributes:
            from transformd.ir.dialects import tf_devices

            tf_devices.read(self)


def layout_conflicts(module: Operation) -> list[Diagnostic]:
    """The one error after which mlir-opt goes on, for `module` and the modules in it."""
    found: list[Diagnostic] = []
    layouts = [key for key, value in sorted(module.attributes.items()) if value.is_data_layout]
    for other in layouts[1:]:
        error = module.error("expects at most one data layout attribute")
        for key in (layouts[0], other):
            error.note(f"'{key}' is a data layout attribute", module.location)
        found.append(error.diagnostic)
    for op in module.regions[0].entry:
        if isinstance(op, Module):
            found += layout_conflicts(op)
    return found


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast", traits=(Pure,)):
    """Stands between two type systems until a conversion is complete."""

    inputs = operands_of(AnyType)
    outputs = results_of(AnyType)
    syntax = "[inputs ':' type(inputs)] 'to' type(outputs) attributes"

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
