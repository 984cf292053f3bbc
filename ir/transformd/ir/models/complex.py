"""Complex sums may be regrouped."""

from __future__ import annotations

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import complex
from transformd.ir.interfaces.reduction import Combining


@model_for(complex.Add)
class Sum(Combining):
    op: complex.Add
    is_exact, product = False, complex.Mul
