"""The expand-strided-metadata pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_in_one_sweep
from transformd.interpreter.transforms.lowering.strided_metadata import EXPAND
from transformd.ir.core import Operation


class ExpandStridedMetadataPass(Pass, name="expand-strided-metadata"):
    """Spells subviews and reshapes of buffers as arithmetic on offsets, sizes and strides."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        apply_in_one_sweep(step.rewriter, op, EXPAND)
