"""The tf-layout-assignment pass."""

from __future__ import annotations

from typing import Literal

from transformd.interpreter.engine import Step
from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.tf_layout import assign_layouts
from transformd.ir.core import Operation


class LayoutAssignmentPass(Pass, name="tf-layout-assignment"):
    """Gives each TensorFlow op the data format that suits its devices."""

    force_data_format: Literal["", "NHWC", "NCHW"] = ""

    def run(self, step: Step, op: Operation) -> None:
        if assign_layouts(step.rewriter, op, self.force_data_format):
            step.require(Assumption(op, "the ops that it changed are valid TensorFlow"))
