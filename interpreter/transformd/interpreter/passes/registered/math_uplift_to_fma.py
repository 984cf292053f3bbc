"""The math-uplift-to-fma pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.ir.core import Operation
from transformd.ir.dialects import arith, math
from transformd.ir.dialects.arith.kinds import FastMath
from transformd.ir.rewrite import Rewriter, RuleTable

_RULES = RuleTable()


@_RULES.on(arith.AddF)
def sum_of_product(op: arith.AddF, rewriter: Rewriter) -> bool:
    """a * b + c -> fma(a, b, c)"""
    for term, other in op.operands, op.operands[::-1]:
        product = term.defined_by(arith.MulF)
        if product and "contract" in (flags := op.fastmath & product.fastmath):
            fused = math.Fma([*product.operands, other], op.result_types)
            fused.attributes["fastmath"] = FastMath.encode(flags)
            rewriter.replace(op, rewriter.insert(fused).results)
            return True
    return False


class MathUpliftToFMA(Pass, name="math-uplift-to-fma"):
    """Joins a float product and the sum that takes it in a math.fma, if both allow `contract`."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, _RULES)
