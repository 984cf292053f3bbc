"""What several memref ops ask of their operands and attributes."""

from __future__ import annotations

from transformd.ir.define.constraints import MemRef
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects.layouts import strided_layout

Strided = MemRef.where(
    "strided memref of any type values", lambda type: strided_layout(type) is not None
)
Alignment = Int64.where(
    "64-bit signless integer attribute whose value is positive and whose value is a power of two "
    "> 0",
    lambda value: value > 0 and value.bit_count() == 1,
)
