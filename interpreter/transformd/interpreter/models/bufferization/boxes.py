"""Insertions into a strided box, which the tensor and vector dialects share."""

from __future__ import annotations

from collections.abc import Callable

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.transforms.bufferization.interface import Insertion
from transformd.ir.core import Value
from transformd.ir.dialects import tensor
from transformd.ir.interfaces.subset import SubsetOp


class IntoBox(Insertion):
    """For an op that has a `SubsetOp` model, and overwrites all of its box."""

    def is_part(self, value: Value, are_same: Callable[[Value, Value], bool]) -> bool:
        taken, model = value.defined_by(tensor.ExtractSlice), SubsetOp.of(self.op)
        if taken is None or model is None or not are_same(taken.source, model.container):
            return False
        box = model.subset()
        if box is None:
            return False
        pairs = zip(
            (*taken.offsets, *taken.sizes, *taken.strides),
            (*box.offsets, *box.sizes, *box.strides),
            strict=True,
        )
        return all(first == second or provably_equal(first, second) for first, second in pairs)

    def needs(self) -> list[Value]:
        return self.op.operands[1:]
