"""The math ops that SMT-LIB has."""

from __future__ import annotations

from transformd.interpreter.models.smt.arith import spelled
from transformd.ir.dialects import math

spelled(math.AbsF, "(fp.abs {0})")
spelled(math.AbsI, "(ite (bvslt {0} (bvsub {0} {0})) (bvneg {0}) {0})")
spelled(math.Fma, "(fp.fma RNE {0} {1} {2})")
