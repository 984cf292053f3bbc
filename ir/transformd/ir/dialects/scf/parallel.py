"""The parallel loop over scalars, and its reductions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from transformd.ir.core import INDEX, Block, Location, Region, Value
from transformd.ir.core.traits import Pure, RecursiveEffects, Terminator
from transformd.ir.define import (
    Op,
    has_parent,
    operand,
    operands_of,
    region,
    regions_of,
    results_of,
)
from transformd.ir.define.constraints import AnyType, Index
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.loop_like import CountedLoop
from transformd.ir.text import Draft, Parser, Printer


class Parallel(CountedLoop, name="scf.parallel"):
    """Runs its iterations in any order, and reduces what they give."""

    lower_bounds = operands_of(Index)
    upper_bounds = operands_of(Index)
    steps = operands_of(Index)
    init_vals = operands_of(AnyType)
    outputs = results_of(AnyType)
    body = region("one", implicit="scf.reduce")

    @classmethod
    def empty(
        cls,
        location: Location,
        lowers: Sequence[Value],
        uppers: Sequence[Value],
        steps: Sequence[Value],
        inits: Sequence[Value] = (),
    ) -> Self:
        """A detached loop, whose block has its arguments and no terminator yet."""
        return cls.build(
            location,
            lower_bounds=lowers,
            upper_bounds=uppers,
            steps=steps,
            init_vals=inits,
            outputs=[init.type for init in inits],
            body=Region([Block([INDEX] * len(steps), location)]),
        )

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        variables = p.listed("()", p.induction_variable)
        for field, word in {"lower_bounds": "=", "upper_bounds": "to", "steps": "step"}.items():
            p.expect(word)
            at, draft.operands[field] = p.at, p.uses("()")
            if len(draft.operands[field]) != len(variables):
                raise p.error(f"custom op 'scf.parallel' expected {len(variables)} operands", at)
        if p.accept("init"):
            draft.operands["init_vals"] = p.uses("()")
        draft.types["init_vals"] = draft.types["outputs"] = p.optional_result_types()
        arguments = [*variables]
        draft.regions["body"] = [p.region(arguments, nonempty=True)]
        draft.attributes |= p.optional_dictionary()

    def print(self, p: Printer) -> str:
        inits = f" init ({p.values(self.init_vals)})" if self.init_vals else ""
        return (
            f" ({p.values(self.induction_variables)}) = ({p.values(self.lower_bounds)}) "
            f"to ({p.values(self.upper_bounds)}) step ({p.values(self.steps)}){inits}"
            f"{p.result_types(self.result_types)} {p.region(self.body, arguments=False)}"
            f"{p.attributes(self)}"
        )

    def verify(self) -> None:
        if not self.steps:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if not len(self.lower_bounds) == len(self.upper_bounds) == self.rank:
            raise self.error("expects as many lower and upper bounds as steps")
        for step in self.steps:
            if (known := constant_int(step)) is not None and known <= 0:
                raise self.error("constant step operand must be positive")
        block = self.body.entry
        if len(block.arguments) != self.rank:
            raise self.error(
                f"expects the same number of induction variables: {len(block.arguments)} "
                f"as bound and step values: {self.rank}"
            )
        if any(type is not INDEX for type in block.argument_types):
            raise self.error("expects arguments for the induction variable to be of index type")
        if not isinstance(block.last, Reduce):
            error = self.error(
                "expects body to terminate with 'scf.reduce'",
                "today it ends in one scf.reduce, with a region a result, and no scf.yield",
            )
            raise error.note("terminator here", block.terminator.location)
        self._verify_reductions(block.last)

    def _verify_reductions(self, reduce: Reduce) -> None:
        counts = {"reductions": len(reduce.regions), "initial values": len(self.init_vals)}
        for what, count in counts.items():
            if count != len(self.results):
                raise self.error(
                    f"expects number of results: {len(self.results)} to be the same as "
                    f"number of {what}: {count}"
                )
        for value, result, init in zip(reduce.operands, self.results, self.inits, strict=False):
            if value.type is not result.type:
                raise reduce.error(
                    f"expects type of {result.index}-th reduction operand: '{value.type}' to be "
                    f"the same as the {result.index}-th result type: '{result.type}'"
                )
            if init.type is not result.type:
                raise self.error(f"types mismatch between {result.index}th init and result")


class Reduce(
    Op, name="scf.reduce", traits=(Terminator, RecursiveEffects, has_parent("scf.parallel"))
):
    """Ends an iteration, with values to reduce and a region that combines two of each."""

    values = operands_of(AnyType)
    reductions = regions_of("one")
    syntax = "['(' ^values ':' type(values) ')'] reductions attributes"

    def verify_regions(self) -> None:
        if len(self.regions) != len(self.operands):
            raise self.error(
                f"expects number of reduction regions: {len(self.regions)} to be the same as "
                f"number of reduction operands: {len(self.operands)}"
            )
        for number, (value, reduction) in enumerate(zip(self.values, self.regions, strict=True)):
            if reduction.entry.argument_types != [value.type] * 2:
                raise self.error(
                    f"expected two block arguments with type '{value.type}' "
                    f"in the {number}-th reduction region"
                )
            if not isinstance(reduction.entry.last, ReduceReturn):
                raise self.error(
                    "reduction bodies must be terminated with an 'scf.reduce.return' op"
                )


class ReduceReturn(
    Op, name="scf.reduce.return", traits=(Pure, Terminator, has_parent("scf.reduce"))
):
    """Gives the combination of a reduction's two arguments."""

    value = operand(AnyType)
    syntax = "value attributes ':' type(value)"

    def verify(self) -> None:
        assert self.block
        for wanted in self.block.argument_types[:1]:
            if self.value.type is not wanted:
                raise self.error(f"must have type '{wanted}' (the type of the reduction inputs)")
