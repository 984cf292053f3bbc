"""Conversions between a linear index and its digits in a mixed radix.

The basis may leave out the outermost size, which never affects the arithmetic.
"""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import DYNAMIC
from transformd.ir.core.attributes import FALSE, UNIT
from transformd.ir.core.traits import Pure
from transformd.ir.define import (
    Op,
    OpFoldResult,
    attribute,
    mixed_indices,
    operand,
    operands_of,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import Index
from transformd.ir.define.kinds import I64Array, Kind
from transformd.ir.text import Draft, Parser, Printer

_Disjoint: Kind[bool] = Kind(
    "unit property",
    lambda found: found in (UNIT, FALSE),
    lambda found: found is UNIT,
    lambda is_set: UNIT if is_set else FALSE,
)


class MixedRadix(Op, traits=(Pure,)):
    @classmethod
    def parse_sizes(cls, p: Parser, draft: Draft) -> None:
        static, draft.operands["basis"] = p.mixed("()")
        draft.attributes["static_basis"] = I64Array.encode(static)

    def verify_basis(self) -> None:
        static = I64Array.decode(self.attributes["static_basis"])
        if static.count(DYNAMIC) != len(self.positions("basis")):
            raise self.error(
                "mismatch between dynamic and static basis (kDynamic marker but no corresponding "
                "dynamic basis entry) -- this can only happen due to an incorrect fold/rewrite"
            )


def _padded(basis: Sequence[OpFoldResult], digits: int) -> list[OpFoldResult | None]:
    return [*basis] if len(basis) == digits else [None, *basis]


class DelinearizeIndex(MixedRadix, name="affine.delinearize_index"):
    """Splits an index into its digits."""

    linear_index = operand(Index)
    basis = mixed_indices("static_basis")
    multi_index = results_of(Index)
    syntax = "linear_index 'into' <sizes static_basis> attributes ':' type(multi_index)"

    @property
    def padded_basis(self) -> list[OpFoldResult | None]:
        """A size for each digit."""
        return _padded(self.basis, len(self.results))

    def print_sizes(self, p: Printer) -> str:
        return f" {p.mixed(self.basis, '()')}"

    def verify(self) -> None:
        static = I64Array.decode(self.attributes["static_basis"])
        if len(self.results) - len(static) not in (0, 1):
            raise self.error(
                "should return an index for each basis element and up to one extra index"
            )
        self.verify_basis()
        if any(size <= 0 and size != DYNAMIC for size in static):
            raise self.error("no basis element may be statically non-positive")


class LinearizeIndex(MixedRadix, name="affine.linearize_index"):
    """Joins digits into one index. `disjoint` promises that each is less than its size."""

    multi_index = operands_of(Index)
    basis = mixed_indices("static_basis")
    disjoint = attribute(_Disjoint, default=False)
    linear_index = result_of(Index)
    syntax = "<digits disjoint> 'by' <sizes static_basis> attributes ':' type(linear_index)"

    @property
    def padded_basis(self) -> list[OpFoldResult | None]:
        return _padded(self.basis, len(self.multi_index))

    @classmethod
    def parse_digits(cls, p: Parser, draft: Draft) -> None:
        draft.attributes["disjoint"] = _Disjoint.encode(p.accept("disjoint"))
        draft.operands["multi_index"] = p.uses("[]")

    def print_digits(self, p: Printer) -> str:
        return f"{' disjoint' * self.disjoint} [{p.values(self.multi_index)}]"

    def print_sizes(self, p: Printer) -> str:
        return f" {p.mixed(self.basis, '()')}"

    def verify(self) -> None:
        static = I64Array.decode(self.attributes["static_basis"])
        if len(self.multi_index) - len(static) not in (0, 1):
            raise self.error(
                "should be passed a basis element for each index except possibly the first"
            )
        self.verify_basis()
