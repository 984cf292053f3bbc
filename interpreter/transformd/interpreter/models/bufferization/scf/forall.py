"""`scf.forall`, whose threads write straight into its shared outputs."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import Access, Alias, Bufferizable
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.core import Region, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Point


@model_for(scf.Forall)
class Forall(Bufferizable):
    op: scf.Forall

    def access(self, position: int, flow: Dataflow) -> Access:
        op = self.op
        result = op.results[position - len(op.operands)]
        return Access(True, True, (Alias(result),), lends=True)

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return True

    def repeats(self, region: Region) -> bool:
        return any(count is None or count > 1 for count in trip_counts(self.op))

    def type_sources(self, value: Value) -> Sequence[Value]:
        op = self.op
        return [op.inits[value.index if value.op else value.index - op.rank]]

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter, body = self.op, b.rewriter, self.op.body.entry
        buffers = [b.buffer(init) for init in op.inits]
        with rewriter.at(Point.start(body)):
            for argument, buffer in zip(op.region_outs, buffers, strict=True):
                rewriter.replace_uses(argument, b.to_tensor(buffer, argument.type))
        rewriter.set_arguments(body, op.induction_variables)
        new = rewriter.create(
            scf.Forall,
            extra=op.discardable,
            lower_bounds=op.lower_bounds,
            upper_bounds=op.upper_bounds,
            steps=op.steps,
            mapping=op.mapping,
            outputs=[],
        )
        rewriter.inline_region(op.body, new.body)
        b.replace(op, buffers)
