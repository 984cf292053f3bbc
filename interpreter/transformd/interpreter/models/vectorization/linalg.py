"""How the linalg ops vectorize."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.transforms.vectorize import Request, Vectorization
from transformd.interpreter.transforms.vectorize.relayouts import vectorize_pack, vectorize_unpack
from transformd.interpreter.transforms.vectorize.structured import vectorize_structured
from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


@model_for(linalg.Structured)
class StructuredVectorization(Vectorization):
    op: linalg.Structured

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        return vectorize_structured(rewriter, self.op, request)


@model_for(linalg.Pack)
class PackVectorization(Vectorization):
    op: linalg.Pack

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        return vectorize_pack(rewriter, self.op, request)


@model_for(linalg.UnPack)
class UnPackVectorization(Vectorization):
    op: linalg.UnPack

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        return vectorize_unpack(rewriter, self.op, request)
