"""The condition under which an op may run in front of a loop that may be empty."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from transformd.interpreter.analysis.formulas import FALSE, Formula, all_equal, all_of, negation
from transformd.interpreter.analysis.value_bounds import BoundsReader, Precondition
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.legality.conditions import PROVED, Condition, Verdict, unverified
from transformd.interpreter.legality.extents import BOUND_IT
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question, entering, path_to, precondition
from transformd.ir.core import DYNAMIC, Operation, RankedTensorType, Region, Value
from transformd.ir.core.traits import Elementwise
from transformd.ir.interfaces.subset import SubsetOp


def may_trap(op: Operation) -> bool:
    """Whether it, or an op inside it, is undefined for some operands."""
    inside = op.walk(expand=True)
    return any(Precondition.of(each) or SubsetOp.of(each) or _may_differ(each) for each in inside)


def _may_differ(op: Operation) -> list[Value]:
    """The operands of an elementwise op, if their types do not show that their shapes agree."""
    operands = dict.fromkeys(op.operands if Elementwise in op.traits else ())
    tensors = [each for each in operands if isinstance(each.type, RankedTensorType)]
    is_open = len(tensors) > 1 and any(DYNAMIC in shaped_type(each).shape for each in tensors)
    return tensors if is_open else []


def traps(reader: BoundsReader, op: Operation) -> Iterator[Formula]:
    """Each way in which running `op` is undefined."""
    for each in op.walk(expand=True):
        shapes = [all_equal(*map(reader.sizes, pair)) for pair in pairwise(_may_differ(each))]
        if (fault := negation(all_of([precondition(reader, each), *shapes]))) != FALSE:
            yield all_of([fault, path_to(reader, each, op)])


class Speculatable(Condition):
    """That a region runs at least once, or else that some of its ops cannot trap."""

    way_out = BOUND_IT
    kind = "undefined_behavior"

    def __init__(self, ops: Sequence[Operation], region: Region) -> None:
        super().__init__(ops[0], "the loop runs, or what leaves it cannot trap")
        self.ops, self.region = ops, region

    def decide(self, facts: Facts) -> Verdict:
        loop = self.region.op
        assert loop
        question = Question(facts, loop)
        reader = question.reader
        if (is_empty := negation(entering(reader, loop, self.region))) == FALSE:
            return PROVED
        # One at a time, since each takes for granted that what it is computed from is defined.
        for fault in (each for op in self.ops for each in traps(reader, op)):
            if question.search(all_of([is_empty, fault])) != "impossible":
                return unverified()
        return question.proof
