"""The arith ops in SMT-LIB. An `i1` is a vector of one bit."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.legality.scalar_solver import SmtTerm, format_of
from transformd.ir.core import IndexType, IntegerType, Operation
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import arith


def spelled(kind: type[Operation], template: str) -> None:
    @model_for(kind)
    class Model(SmtTerm):
        def term(self, operands: Sequence[str]) -> str:
            return template.format(*operands)


spelled(arith.AddI, "(bvadd {0} {1})")
spelled(arith.SubI, "(bvsub {0} {1})")
spelled(arith.MulI, "(bvmul {0} {1})")
spelled(arith.AndI, "(bvand {0} {1})")
spelled(arith.OrI, "(bvor {0} {1})")
spelled(arith.XOrI, "(bvxor {0} {1})")
spelled(arith.MinSI, "(ite (bvslt {0} {1}) {0} {1})")
spelled(arith.MaxSI, "(ite (bvslt {0} {1}) {1} {0})")
spelled(arith.MinUI, "(ite (bvult {0} {1}) {0} {1})")
spelled(arith.MaxUI, "(ite (bvult {0} {1}) {1} {0})")
# Dividing by zero is undefined, so it may as well give zero.
spelled(arith.DivSI, "(ite (= {1} (bvsub {1} {1})) {1} (bvsdiv {0} {1}))")
spelled(arith.DivUI, "(ite (= {1} (bvsub {1} {1})) {1} (bvudiv {0} {1}))")
spelled(arith.RemSI, "(ite (= {1} (bvsub {1} {1})) {1} (bvsrem {0} {1}))")
spelled(arith.RemUI, "(ite (= {1} (bvsub {1} {1})) {1} (bvurem {0} {1}))")
spelled(arith.Select, "(ite (= {0} #b1) {1} {2})")
spelled(arith.NegF, "(fp.neg {0})")
spelled(arith.AddF, "(fp.add RNE {0} {1})")
spelled(arith.SubF, "(fp.sub RNE {0} {1})")
spelled(arith.MulF, "(fp.mul RNE {0} {1})")
spelled(arith.DivF, "(fp.div RNE {0} {1})")
spelled(arith.MaxNumF, "(fp.max {0} {1})")
spelled(arith.MinNumF, "(fp.min {0} {1})")
spelled(arith.MaximumF, "(ite (fp.isNaN {0}) {0} (ite (fp.isNaN {1}) {1} (fp.max {0} {1})))")
spelled(arith.MinimumF, "(ite (fp.isNaN {0}) {0} (ite (fp.isNaN {1}) {1} (fp.min {0} {1})))")

_FLOAT_TESTS = {
    "eq": "(fp.eq {})",
    "ne": "(not (fp.eq {}))",
    "gt": "(fp.gt {})",
    "ge": "(fp.geq {})",
    "lt": "(fp.lt {})",
    "le": "(fp.leq {})",
    "rd": "true",
    "no": "false",
}


@model_for(arith.CmpF)
class CmpF(SmtTerm):
    op: arith.CmpF

    def term(self, operands: Sequence[str]) -> str:
        name = test = self.op.predicate
        if name not in ("true", "false"):
            plain = _FLOAT_TESTS[name[1:]].format(" ".join(operands))
            unordered = "(or (fp.isNaN {}) (fp.isNaN {}))".format(*operands)
            test = f"(ite {unordered} {str(name[0] == 'u').lower()} {plain})"
        return f"(ite {test} #b1 #b0)"


@model_for(arith.CmpI)
class CmpI(SmtTerm):
    op: arith.CmpI

    def term(self, operands: Sequence[str]) -> str:
        name = self.op.predicate
        test = {"eq": "=", "ne": "distinct"}.get(name, f"bv{name}")
        return f"(ite ({test} {' '.join(operands)}) #b1 #b0)"


@model_for(arith.ExtSI, arith.ExtUI, arith.TruncI, arith.IndexCast, arith.IndexCastUI)
class Resize(SmtTerm):
    def term(self, operands: Sequence[str]) -> str:
        source, result = self.op.operands[0].type, self.op.results[0].type
        assert isinstance(source, IntegerType | IndexType)
        assert isinstance(result, IntegerType | IndexType)
        if result.width <= source.width:
            return f"((_ extract {result.width - 1} 0) {operands[0]})"
        how = "zero" if isinstance(self.op, arith.ExtUI | arith.IndexCastUI) else "sign"
        return f"((_ {how}_extend {result.width - source.width}) {operands[0]})"


@model_for(arith.ExtF, arith.SIToFP, arith.UIToFP)
class ToFloat(SmtTerm):
    def term(self, operands: Sequence[str]) -> str:
        function = "to_fp_unsigned" if isinstance(self.op, arith.UIToFP) else "to_fp"
        return f"((_ {function} {format_of(self.op.results[0].type)}) RNE {operands[0]})"
