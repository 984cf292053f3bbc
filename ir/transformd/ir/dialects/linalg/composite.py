"""Ops that stand for several loop nests: softmax, and the stages of a Winograd convolution."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import DYNAMIC, I32, ShapedType, compatible_shapes, element_of
from transformd.ir.core.traits import NO_EFFECTS, READS, WRITES, Effects
from transformd.ir.define import attribute, operand, result_of, results_of
from transformd.ir.define.constraints import Constraint, Container, RankedTensor
from transformd.ir.define.kinds import Int64, integer_enum
from transformd.ir.dialects.linalg.structured import BUFFERS, verify_destinations
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.text import Draft, Parser, Printer


def _operands(input: str) -> str:
    return f"'ins' '(' {input} ':' type({input}) ')' 'outs' '(' output ':' type(output) ')'"


class _Composite(DestinationStyle):
    """Has one input, and then an output with the same element type."""

    def init_positions(self) -> Sequence[int]:
        return (1,)

    def verify_regions(self) -> None:
        verify_destinations(self)

    @property
    def _elements_differ(self) -> bool:
        return element_of(self.operands[0].type) is not element_of(self.operands[1].type)


class Softmax(_Composite, name="linalg.softmax"):
    """Scales the exponentials of its input to sum to one along `dimension`."""

    input = operand(Container)
    output = operand(Container)
    dimension = attribute(Int64)
    result_tensors = results_of(RankedTensor)
    syntax = f"attributes 'dimension' '(' dimension ')' {_operands('input')} <results>"

    @classmethod
    def parse_results(cls, p: Parser, draft: Draft) -> None:
        draft.types["result_tensors"] = p.types() if p.accept("->") else []

    def print_results(self, p: Printer) -> str:
        return p.result_types(self.result_types)

    def effects(self) -> Effects:
        reads, writes = (isinstance(type, BUFFERS) for type in self.operand_types)
        return READS | WRITES if writes else READS if reads else NO_EFFECTS

    def verify(self) -> None:
        if self._elements_differ:
            raise self.error("failed to verify that input and output have same element type")
        source, output = self.operand_types
        if not isinstance(source, ShapedType) or not isinstance(output, ShapedType):
            raise self.error("expected ranked operands")
        if not compatible_shapes(source.shape, output.shape):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < source.rank:
            raise self.error("incorrect dimension specified")


def _tensor(rank: int) -> Constraint[ShapedType]:
    return RankedTensor.where(f"{rank}D tensor of any type values", lambda type: type.rank == rank)


class Winograd(_Composite):
    """A stage of F(m, r), which makes `m` outputs at a time with a filter of size `r`."""

    fmr = attribute(integer_enum(("F_2_3", "F_4_3", "F_2_5"), I32))

    @property
    def m_and_r(self) -> tuple[int, int]:
        _, m, r = self.fmr.split("_")
        return int(m), int(r)

    def output_shape(self, m: int, r: int) -> Sequence[int]:
        raise NotImplementedError

    def verify(self) -> None:
        if self._elements_differ:
            names = f"{self.schema.operands[0].name}, output"
            raise self.error(f"failed to verify that all of {{{names}}} have same element type")
        output = self.operands[1].type
        assert isinstance(output, ShapedType)
        if not compatible_shapes(self.output_shape(*self.m_and_r), output.shape):
            raise self.error("the output shape is not expected")


def _winograd_syntax(input: str) -> str:
    return f"attributes 'fmr' '(' fmr ')' {_operands(input)} '->' type(result)"


class WinogradFilterTransform(Winograd, name="linalg.winograd_filter_transform"):
    """Takes an `fhwc` filter to the Winograd domain."""

    filter = operand(_tensor(4))
    output = operand(_tensor(4))
    result = result_of(_tensor(4))
    syntax = _winograd_syntax("filter")

    def output_shape(self, m: int, r: int) -> Sequence[int]:
        filters, height, width, channels = self.filter.type.shape
        for axis, size in (("height", height), ("width", width)):
            if size not in (r, 1):
                raise self.error(f"expect filter {axis} either equals to r or 1")
        if height == width == 1:
            raise self.error("expect either filter height or width equals to r")
        return *(m + r - 1 if size == r else 1 for size in (height, width)), channels, filters


class WinogradInputTransform(Winograd, name="linalg.winograd_input_transform"):
    """Takes the tiles of an `nhwc` image to the Winograd domain."""

    input = operand(_tensor(4))
    output = operand(_tensor(6))
    result = result_of(_tensor(6))
    syntax = _winograd_syntax("input")

    def output_shape(self, m: int, r: int) -> Sequence[int]:
        batch, *image, channels = self.input.type.shape
        tile, counts = [], []
        for size, stated in zip(image, self.output.type.shape, strict=False):
            is_tiled = stated != 1 or size == DYNAMIC
            tile.append(m + r - 1 if is_tiled else 1)
            counts.append((size - r + 1) // m if is_tiled and size != DYNAMIC else size)
        return *tile, *counts, batch, channels


class WinogradOutputTransform(Winograd, name="linalg.winograd_output_transform"):
    """Takes tiles from the Winograd domain back to an `nhwf` image."""

    value = operand(_tensor(6))
    output = operand(_tensor(4))
    result = result_of(_tensor(4))
    syntax = _winograd_syntax("value")

    def output_shape(self, m: int, r: int) -> Sequence[int]:
        shape, image = self.value.type.shape, []
        for axis, tile, count in zip(("height", "width"), shape[:2], shape[2:4], strict=True):
            if DYNAMIC in (tile, count):
                image.append(DYNAMIC)
            elif tile in (1, m + r - 1):
                image.append(count if tile == 1 else count * m)
            else:
                raise self.error(f"expect input {axis} equals to input tile size")
        return shape[4], *image, shape[5]
