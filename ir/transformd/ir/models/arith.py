"""Which arith ops combine the terms of a reduction."""

from __future__ import annotations

import math
from collections.abc import Callable

from transformd.ir.core import (
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    floats,
)
from transformd.ir.define import Op
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import arith
from transformd.ir.interfaces.reduction import ROUNDS, Accumulating, Combining

INTEGER_COMBINERS: dict[str, type[Op]] = {}
FLOAT_COMBINERS: dict[str, type[Op]] = {}
"""By combining kind."""


def _of_integers(
    op: type[Op],
    name: str,
    identity: Callable[[int], int],
    times: type[Operation] | None = None,
) -> None:
    """`identity` takes the width."""
    INTEGER_COMBINERS[name] = op

    @model_for(op)
    class Model(Combining):
        kind, product, is_idempotent = name, times, name not in ("add", "mul", "xor")

        def neutral(self) -> IntegerAttr | None:
            type = self.op.results[0].type
            if not isinstance(type, IntegerType | IndexType):
                return None
            return IntegerAttr(identity(type.width), type)


def _of_floats(
    op: type[Op], name: str, identity: float, times: type[Operation] | None = None
) -> None:
    FLOAT_COMBINERS[name] = op

    @model_for(op)
    class Model(Combining):
        kind, product, is_idempotent = name, times, name not in ("add", "mul")
        is_exact = math.isinf(identity)

        def neutral(self) -> FloatAttr | None:
            type, value = self.op.results[0].type, identity
            if not isinstance(type, FloatType):
                return None
            flags = getattr(self.op, "fastmath", ())
            if math.isnan(value) and "nnan" in flags:
                value = math.copysign(math.inf, value)
            if math.isinf(value) and ("ninf" in flags or type.specials != "ieee"):
                value = math.copysign(floats.largest(type), value)
            if not type.mantissa_bits and value <= 0:  # it has only positive powers of two
                return FloatAttr(0, type) if value else None
            return FloatAttr.of(value, type)


_of_integers(arith.AddI, "add", lambda width: 0, arith.MulI)
_of_integers(arith.MulI, "mul", lambda width: 1)
_of_integers(arith.AndI, "and", lambda width: -1)
_of_integers(arith.OrI, "or", lambda width: 0, arith.AndI)
_of_integers(arith.XOrI, "xor", lambda width: 0)
_of_integers(arith.MinSI, "minsi", lambda width: (1 << width - 1) - 1)
_of_integers(arith.MinUI, "minui", lambda width: -1)
_of_integers(arith.MaxSI, "maxsi", lambda width: -(1 << width - 1))
_of_integers(arith.MaxUI, "maxui", lambda width: 0)
_of_floats(arith.AddF, "add", 0.0, arith.MulF)
_of_floats(arith.MulF, "mul", 1.0)
_of_floats(arith.MinNumF, "minnumf", math.nan)
_of_floats(arith.MaxNumF, "maxnumf", -math.nan)
_of_floats(arith.MinimumF, "minimumf", math.inf)
_of_floats(arith.MaximumF, "maximumf", -math.inf)


@model_for(arith.SubI, arith.SubF)
class Difference(Accumulating):
    def kind_at(self, position: int) -> str | None:
        return None if position else "add"


@model_for(arith.ExtF, arith.TruncF)
class Rounding(Accumulating):
    def kind_at(self, position: int) -> str:
        return ROUNDS
