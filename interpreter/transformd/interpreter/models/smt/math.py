"""The math ops that SMT-LIB has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from transformd.interpreter.legality.scalar_solver import SmtTerm, format_of
from transformd.interpreter.models.smt.arith import spelled
from transformd.ir.define.interface import model_for
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import math

_MOST_FACTORS = 8

spelled(math.AbsF, "(fp.abs {0})")
spelled(math.AbsI, "(ite (bvslt {0} (bvsub {0} {0})) (bvneg {0}) {0})")
spelled(math.Fma, "(fp.fma RNE {0} {1} {2})")
spelled(math.Sqrt, "(fp.sqrt RNE {0})")
spelled(math.ClampF, "(ite (fp.lt {0} {1}) {1} (ite (fp.gt {0} {2}) {2} {0}))")


@model_for(math.Rsqrt)
class Rsqrt(SmtTerm):
    def term(self, operands: Sequence[str]) -> str:
        one = f"((_ to_fp {format_of(self.op.results[0].type)}) RNE 1.0)"
        return f"(fp.div RNE {one} (fp.sqrt RNE {operands[0]}))"


@model_for(math.FPowI)
class SmallPower(SmtTerm):
    def term(self, operands: Sequence[str]) -> str | None:
        count = constant_int(self.op.operands[1]) or 0
        if not 0 < count <= _MOST_FACTORS:
            return None
        return reduce("(fp.mul RNE {} {})".format, [operands[0]] * count)
