"""Dimensions, address spaces, and the attributes that map loops to the hardware."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, get_args

from transformd.ir.core import Attribute, IntegerAttr, MemRefType, Type, UnrankedMemRefType
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.speller import Speller
from transformd.ir.define import registry
from transformd.ir.define.kinds import Kind
from transformd.ir.dialects.device_mapping import DeviceMappingAttr, DeviceMaskingAttr
from transformd.ir.text import Parser

Level = Literal["block", "warpgroup", "warp", "lane", "thread"]

DIMENSIONS = ("x", "y", "z")
_LINEAR_IDS = tuple(f"linear_dim_{number}" for number in range(10))
_SPACES = ("global", "workgroup", "private")
_NUMBERED_SPACES = {3: "workgroup", 5: "private"}
"""As NVVM and ROCDL both number them."""


class Dimension(Attribute):
    axis: int

    def spell(self, speller: Speller) -> str:
        return f"#gpu<dim {DIMENSIONS[self.axis]}>"


class AddressSpace(Attribute):
    space: str

    def spell(self, speller: Speller) -> str:
        return f"#gpu.address_space<{self.space}>"


class MemorySpaceMapping(DeviceMappingAttr):
    space: str

    def spell(self, speller: Speller) -> str:
        return f"#gpu.memory_space<{self.space}>"


class Mapping(DeviceMappingAttr):
    """`#gpu.thread<x>`, `#gpu.warp<linear_dim_0>` and the like."""

    level: Level
    id: str

    @property
    def is_linear(self) -> bool:
        return self.id in _LINEAR_IDS

    @property
    def axis(self) -> int:
        """Its place among the ids of its kind. Axis 0 varies fastest."""
        return (_LINEAR_IDS if self.is_linear else DIMENSIONS).index(self.id)

    def spell(self, speller: Speller) -> str:
        return f"#gpu.{self.level}<{self.id}>"


class Mask(DeviceMaskingAttr):
    """Bit `n` says whether the `n`th unit takes part."""

    bits: int

    def spell(self, speller: Speller) -> str:
        return f"#gpu.mask<{self.bits}>"


def address_space_of(type: Type) -> str:
    """Where a buffer of this type lies: `global`, `workgroup` or `private`."""
    space = type.memory_space if isinstance(type, MemRefType | UnrankedMemRefType) else None
    if isinstance(space, IntegerAttr):
        return _NUMBERED_SPACES.get(space.value, "global")
    return space.space if isinstance(space, AddressSpace) else "global"


def _case(p: Parser, enum: str, cases: Sequence[str]) -> str:
    word = p.token.strip('"')
    if word not in cases:
        message = f"expected ::mlir::gpu::{enum} to be one of: {', '.join(cases)}"
        raise p.error(message, help=did_you_mean(word, cases) or f"write one, such as `{cases[0]}`")
    p.take()
    return word


def _declare(name: str, enum: str, cases: Sequence[str], make: Callable[[str], Attribute]) -> None:
    @registry.attribute_parser(f"gpu.{name}")
    def parse(p: Parser) -> Attribute:
        p.expect("<")
        case = _case(p, enum, cases)
        p.expect(">")
        return make(case)


_declare("address_space", "AddressSpace", _SPACES, AddressSpace)
_declare("memory_space", "AddressSpace", _SPACES, MemorySpaceMapping)
for _level in get_args(Level):
    _declare(_level, "MappingId", DIMENSIONS + _LINEAR_IDS, partial(Mapping, _level))


@registry.attribute_parser("gpu.mask")
def _parse_mask(p: Parser) -> Attribute:
    p.expect("<")
    at, bits = p.at, p.unbounded_integer()
    if not -(1 << 63) <= bits < 1 << 64:
        raise p.error("integer value too large", at, "a mask has 64 bits")
    p.expect(">")
    return Mask(bits % (1 << 64))


@registry.attribute_parser("gpu.dim")
def _parse_dimension(p: Parser) -> Attribute:
    return Dimension(DIMENSIONS.index(_case(p, "Dimension", DIMENSIONS)))


Axis: Kind[int] = Kind(
    "a dimension, either 'x', 'y', or 'z'",
    lambda attribute: isinstance(attribute, Dimension),
    lambda attribute: attribute.axis,
    Dimension,
    lambda p: p.attribute() if p.token.startswith("#") else _parse_dimension(p),
    lambda p, attribute: f" {DIMENSIONS[attribute.axis]}",
)
