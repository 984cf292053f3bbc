"""The condition that the slices of a nest of loops share no element, or leave none out."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.formulas import (
    Formula,
    all_equal,
    all_of,
    any_of,
    at_most,
    less,
    negation,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.subsets import Span, spans_of
from transformd.interpreter.analysis.sweeps import moving_with
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size
from transformd.interpreter.legality.conditions import Condition, Verdict, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question, path_to
from transformd.ir.core import Operation, Value
from transformd.ir.dialects import tensor
from transformd.ir.interfaces.loop_like import LoopLike, LoopRange
from transformd.ir.interfaces.subset import Subset


class Partition(Condition):
    """About the box of `part`, over all iterations of `outermost` and of the loops inside it."""

    way_out = "fuse the producer into loops that each step along one axis of its result"

    def __init__(
        self, part: tensor.ExtractSlice, outermost: Operation, *, covers: bool, is_disjoint: bool
    ) -> None:
        wanted = ["cover the fused producer's result"] * covers + ["share no element"] * is_disjoint
        super().__init__(part, f"the loop's slices {', and '.join(wanted)}")
        self.part, self.outermost = part, outermost
        self.covers, self.is_disjoint = covers, is_disjoint

    def decide(self, facts: Facts) -> Verdict:
        question = Question(facts, self.outermost)
        reader, is_guarded = question.reader, False
        ranges: list[LoopRange] = []
        for op in self.part.ancestors():
            if self.outermost.contains(op):
                loop = LoopLike.of(op)
                counted = loop.ranges() if loop else None
                if loop and counted is None:
                    return unverified(f"'{op.name}' does not count its iterations")
                ranges += counted or ()
                is_guarded |= loop is None
        if self.is_disjoint and question.search(self._overlap(reader, ranges)) != "impossible":
            return unverified("two iterations may take the same element")
        if self.covers and (
            is_guarded or question.search(self._gap(reader, ranges)) != "impossible"
        ):
            return unverified("an element may lie in no slice")
        return question.proof

    def _spans(self, reader: BoundsReader) -> list[Span]:
        return spans_of(reader, Subset(self.part.offsets, self.part.sizes, self.part.strides))

    def _overlap(self, outer: BoundsReader, ranges: Sequence[LoopRange]) -> Formula:
        readers = [outer.another_run(self.outermost) for _ in range(2)]
        points = [reader.forms([each.variable for each in ranges]) for reader in readers]
        found = [negation(all_equal(*points))]
        found += [path_to(reader, self.part, self.outermost) for reader in readers]
        for one, other in zip(*map(self._spans, readers), strict=True):
            found += [at_most(one.start, other.last), at_most(other.start, one.last)]
            found += [less(0, one.size), less(0, other.size)]
        return all_of(found)

    def _gap(self, reader: BoundsReader, ranges: Sequence[LoopRange]) -> Formula:
        """Goes by induction along each axis, which one loop at most may move."""
        by_variable, part, found = {each.variable: each for each in ranges}, self.part, []
        extents = [reader.form(Size(part.source, axis)) for axis in range(len(part.sizes))]
        unused = dict(by_variable)
        for axis, extent in enumerate(extents):
            match moving_with([part.offsets[axis], part.sizes[axis]], by_variable):
                case []:
                    span = self._spans(reader)[axis]
                    found += [less(0, span.start), less(span.last + 1, extent)]
                case [variable] if variable in unused:
                    found.append(self._gap_along(reader, unused.pop(variable), axis, extent))
                case _:
                    return reader.undecidable()
        for loop in unused.values():
            lower, upper = self._ends(reader, loop)
            found.append(at_most(upper, lower))
        return all_of([any_of(found), *(less(0, extent) for extent in extents)])

    def _gap_along(self, reader: BoundsReader, loop: LoopRange, axis: int, extent: Form) -> Formula:
        def span_at(position: Form) -> Span:
            run = reader.another_run(self.outermost)
            run.define(loop.variable, position)
            return self._spans(run)[axis]

        lower, upper = self._ends(reader, loop)
        step = reader.form(loop.step)
        count = unknown([Form(0)])
        position = lower + reader.combine("*", count, step)
        own, following = span_at(position), span_at(position + step)
        stops_short = any_of([at_most(upper, position + step), less(own.last + 1, following.start)])
        inner_gap = all_of([less(position, upper), less(own.last + 1, extent), stops_short])
        return any_of([at_most(upper, lower), less(0, span_at(lower).start), inner_gap])

    def _ends(self, reader: BoundsReader, loop: LoopRange) -> tuple[Form, Form]:
        """A bound that hangs on another loop of the nest is taken to be anything."""
        operands = [v for v in (*loop.lower.operands, *loop.upper.operands) if isinstance(v, Value)]
        if loop.is_unsigned or any(map(self.outermost.defines_inside, operands)):
            known = [reader.results(*bound) for bound in (loop.lower, loop.upper)]
            if loop.is_unsigned or any(each.terms for forms in known for each in forms):
                return unknown(is_exact=False), unknown(is_exact=False)
        return reader.most(reader.results(*loop.lower)), reader.least(reader.results(*loop.upper))
