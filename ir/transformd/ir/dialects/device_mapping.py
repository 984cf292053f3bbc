"""What may stand in the `mapping` of a parallel loop."""

from __future__ import annotations

from transformd.ir.core import Attribute
from transformd.ir.core.attributes import OpaqueAttr
from transformd.ir.define.kinds import AnyAttr, array_of


class DeviceMappingAttr(Attribute):
    """Says what runs one dimension of the loop: MLIR's DeviceMappingAttrInterface."""


class DeviceMaskingAttr(Attribute):
    """Says which units take part: MLIR's DeviceMaskingAttrInterface."""


DeviceMapping = array_of(
    AnyAttr.where(
        "device mapping",
        lambda entry: isinstance(entry, DeviceMappingAttr | DeviceMaskingAttr | OpaqueAttr),
    ),
    "Device Mapping array attribute",
)
