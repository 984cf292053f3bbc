"""How the tensor ops vectorize."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.transforms.vectorize import Request, Vectorization
from transformd.interpreter.transforms.vectorize.slices import vectorize_insertion, vectorize_pad
from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter


@model_for(tensor.Pad)
class PadVectorization(Vectorization):
    op: tensor.Pad

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        return vectorize_pad(rewriter, self.op, request)


@model_for(tensor.InsertSlice)
class InsertSliceVectorization(Vectorization):
    op: tensor.InsertSlice

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        return vectorize_insertion(rewriter, self.op, request)
