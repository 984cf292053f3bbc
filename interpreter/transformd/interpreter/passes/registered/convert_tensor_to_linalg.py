"""The convert-tensor-to-linalg pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import convert
from transformd.interpreter.transforms.pattern_sets.insertions import pad_as_insertion
from transformd.ir.core import Operation
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter, RuleTable

_RULES = RuleTable()


@_RULES.on(tensor.Pad)
def lower_pad(op: tensor.Pad, rewriter: Rewriter) -> None:
    if not pad_as_insertion(op, rewriter):
        raise op.bare_error(
            "failed to legalize operation 'tensor.pad' that was explicitly marked illegal",
            "a negative amount of padding cannot be spelled as an insertion",
        )


def _is_legal(op: Operation) -> bool:
    return op.dialect in ("arith", "linalg", "tensor") and not isinstance(op, tensor.Pad)


class ConvertTensorToLinalgPass(Pass, name="convert-tensor-to-linalg", anchor="builtin.module"):
    """Spells each tensor.pad as an insertion into a filled tensor."""

    def run(self, step: Step, op: Operation) -> None:
        convert(step.rewriter, op, _RULES, _is_legal)
