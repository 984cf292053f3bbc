"""The builtin dialect."""

from __future__ import annotations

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
        layouts = [key for key, value in sorted(self.discardable.items()) if value.is_data_layout]
        if len(layouts) > 1:
            raise (
                self.error("expects at most one data layout attribute")
                .note(f"'{layouts[0]}' is a data layout attribute", self.location)
                .note(f"'{layouts[1]}' is a data layout attribute", self.location)
            )


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast", traits=(Pure,)):
    """Stands between two type systems until a conversion is complete."""

    inputs = operands_of(AnyType)
    outputs = results_of(AnyType)
    syntax = "[inputs ':' type(inputs)] 'to' type(outputs) attributes"

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
