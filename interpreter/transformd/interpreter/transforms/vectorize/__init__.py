"""Rewrites ops on tensors and memrefs as reads, vector arithmetic and writes."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.legality.narrow_vectors import assume_unpacked
from transformd.interpreter.transforms.vectorize.request import Request
from transformd.ir.core import Operation, Value
from transformd.ir.define.interface import Interface
from transformd.ir.rewrite import Listener, Rewriter

__all__ = ["Request", "Vectorization", "vectorize"]


class Vectorization(Interface):
    """An op that `transform.structured.vectorize` takes."""

    home = "transformd.interpreter.models.vectorization.{dialect}"

    def vectorize(self, rewriter: Rewriter, request: Request) -> Sequence[Value]:
        """Builds what replaces each result, or raises `CannotApply` and builds nothing."""
        raise NotImplementedError


def vectorize(rewriter: Rewriter, op: Operation, request: Request) -> None:
    """Replaces an op that has a `Vectorization`, or raises `CannotApply` and changes nothing."""
    model = Vectorization.of(op)
    assert model
    rewriter.set_before(op)
    made = _Made()
    with rewriter.listening(made):
        values = model.vectorize(rewriter, request)
    assume_unpacked(rewriter, made.ops)
    rewriter.replace(op, values)


class _Made(Listener):
    def __init__(self) -> None:
        self.ops: dict[Operation, None] = {}

    def inserted(self, op: Operation) -> None:
        self.ops |= dict.fromkeys(op.walk())

    def erasing(self, op: Operation) -> None:
        self.ops.pop(op, None)
