"""What the author asks of vectorization, and whether the sizes asked for fit an op."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from transformd.interpreter.analysis.bounds import constant_lower_bound
from transformd.interpreter.analysis.formulas import Formula, equal
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, Quantity, Size
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.legality.extents import Bounded, fits
from transformd.interpreter.legality.judge import require
from transformd.interpreter.models.bounds.vector import lanes
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import (
    DYNAMIC,
    FloatType,
    IndexType,
    IntegerType,
    Operation,
    Type,
    Value,
    element_of,
)
from transformd.ir.dialects.vector import Extent
from transformd.ir.rewrite import Rewriter


@dataclass
class Request:
    sizes: tuple[Extent, ...] = ()
    """None at all means those of the op."""
    nd_extract: bool = False
    flatten_depthwise: bool = False
    assume_exact_sizes: bool = False
    named_contraction: bool = False

    def extents_for(
        self, rewriter: Rewriter, op: Operation, covered: Sequence[Size], what: str
    ) -> tuple[Extent, ...]:
        """A vector extent that holds each of `covered`. `what` names one of them, as "loop"."""
        static = [shaped_type(each.value).shape[each.axis] for each in covered]
        if 0 in static:
            raise CannotApply(f"{what} {static.index(0)} is empty, which no vector can be")
        if not self.sizes:
            if DYNAMIC in static:
                raise CannotApply(
                    f"the extent of {what} {static.index(DYNAMIC)} is dynamic: tile the op and "
                    "give the tile sizes as `vector_sizes`, or pad or peel it to a static shape"
                )
            return tuple(map(Extent, static))
        if len(self.sizes) != len(covered):
            raise CannotApply(
                f"`vector_sizes` has {len(self.sizes)} entries, and needs {len(covered)}: "
                f"one for each {what}"
            )
        for number, (size, extent) in enumerate(zip(covered, self.sizes, strict=True)):
            self._require_room(size, static[number], extent, f"{what} {number}")
        for number, (size, extent) in enumerate(zip(covered, self.sizes, strict=True)):
            if static[number] == DYNAMIC:
                claim = f"{what} {number} has at most {spell(extent)} elements"
                room = partial(lanes, extent=extent)
                require(rewriter, fits(op, size, room, f"{what} {number}", claim))
        return self.sizes

    def _require_room(self, size: Size, static: int, extent: Extent, name: str) -> None:
        if extent.size <= 0:
            raise CannotApply(f"the vector size for {name} is {extent.size}, and must be positive")
        least = static
        if static == DYNAMIC:
            least = 0 if extent.scalable else constant_lower_bound(size) or 0
        if least > extent.size:
            raise CannotApply(
                f"{name} has {least} elements, and a vector of {extent.size} would drop the rest: "
                f"tile it by {extent.size} first, or raise its vector size"
            )

    def require_fixed(self, name: str) -> None:
        if any(extent.scalable for extent in self.sizes):
            raise CannotApply(f"{name} takes no scalable vector sizes: drop the inner brackets")


def has_exactly(
    kind: type[Bounded], op: Operation, size: Quantity, extent: Extent, name: str
) -> Bounded:
    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        return equal(reader.form(size), lanes(reader, extent)), [reader.form(size)]

    claim = f"{name} has exactly {spell(extent)} elements"
    return kind(op, claim, statement, f"{name} has {{}} elements, and not {spell(extent)}")


def spell(extent: Extent) -> str:
    return f"{extent.size} x vscale" if extent.scalable else str(extent.size)


def axes_of(value: Value) -> list[Size]:
    return [Size(value, axis) for axis in range(shaped_type(value).rank)]


def is_lane_type(type: Type) -> bool:
    return isinstance(type, IntegerType | IndexType | FloatType)


def require_lane_elements(value: Value) -> None:
    if not is_lane_type(element := element_of(value.type)):
        raise CannotApply(f"a vector holds integers, indices or floats, and not {element}")
