"""Rewrites ops on tensors and memrefs as reads, vector arithmetic and writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from transformd.interpreter.transforms.vectorize.relayouts import vectorize_pack, vectorize_unpack
from transformd.interpreter.transforms.vectorize.request import Request
from transformd.interpreter.transforms.vectorize.slices import vectorize_insertion, vectorize_pad
from transformd.interpreter.transforms.vectorize.structured import vectorize_structured
from transformd.ir.core import Operation, Value
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter

__all__ = ["VECTORIZABLE", "Request", "vectorize"]

_BY_KIND: dict[type[Operation], Callable[[Rewriter, Any, Request], Sequence[Value]]] = {
    linalg.Structured: vectorize_structured,
    linalg.Pack: vectorize_pack,
    linalg.UnPack: vectorize_unpack,
    tensor.Pad: vectorize_pad,
    tensor.InsertSlice: vectorize_insertion,
}
VECTORIZABLE = tuple(_BY_KIND)


def vectorize(rewriter: Rewriter, op: Operation, request: Request) -> None:
    """Replaces an op that is `VECTORIZABLE`, or raises `CannotApply` and changes nothing."""
    rewrite = next(each for kind, each in _BY_KIND.items() if isinstance(op, kind))
    rewriter.set_before(op)
    rewriter.replace(op, rewrite(rewriter, op, request))
