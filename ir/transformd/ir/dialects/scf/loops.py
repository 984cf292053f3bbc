"""The sequential loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from transformd.ir.core import (
    INDEX,
    UNIT,
    Attribute,
    Block,
    Location,
    Operation,
    Region,
    Type,
    Value,
)
from transformd.ir.core.traits import Pure, RecursiveEffects, Terminator
from transformd.ir.define import (
    Op,
    by_signature,
    flag,
    has_parent,
    operand,
    operands_of,
    region,
    results_of,
)
from transformd.ir.define.constraints import AnyType, Bool, SignlessIntegerOrIndex
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.loop_like import CountedLoop
from transformd.ir.dialects.region_flow import check_edge
from transformd.ir.dialects.scf.flow import Yield, check_carried
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.draft import Argument, Use


class For(CountedLoop, ForLoop, name="scf.for"):
    """Counts from a lower bound up to an upper one, carrying values between iterations."""

    lower_bound = operand(SignlessIntegerOrIndex)
    upper_bound = operand(SignlessIntegerOrIndex)
    step = operand(SignlessIntegerOrIndex)
    init_args = operands_of(AnyType)
    is_unsigned = flag(key="unsignedCmp")
    outputs = results_of(AnyType)
    body = region("one", implicit="scf.yield")

    @classmethod
    def empty(
        cls,
        location: Location,
        lower: Value,
        upper: Value,
        step: Value,
        inits: Sequence[Value] = (),
        *,
        is_unsigned: bool = False,
    ) -> Self:
        """A detached loop, whose block has its arguments and no terminator yet."""
        types = [init.type for init in inits]
        body = Region([Block([lower.type, *types], location)])
        attributes: dict[str, Attribute] | None = {"unsignedCmp": UNIT} if is_unsigned else None
        return cls([lower, upper, step, *inits], types, attributes, [body], (), location)

    @property
    def lower_bounds(self) -> Sequence[Value]:
        return (self.lower_bound,)

    @property
    def upper_bounds(self) -> Sequence[Value]:
        return (self.upper_bound,)

    @property
    def rank(self) -> int:
        return 1

    @property
    def steps(self) -> Sequence[Value]:
        return (self.step,)

    def is_speculatable(self) -> bool:
        """Only a step of 1 is sure to reach the upper bound."""
        return constant_int(self.step) == 1 and all(op.is_speculatable() for op in self.body.entry)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        if p.accept("unsigned"):
            draft.attributes["unsignedCmp"] = UNIT
        variable = p.use()
        bounds = {"lower_bound": "=", "upper_bound": "to", "step": "step"}
        for field, word in bounds.items():
            p.expect(word)
            draft.operands[field] = [p.use()]
        names: list[Use] = []
        types: list[Type] = []
        if p.accept("iter_args"):
            names, draft.operands["init_args"] = p.assignments()
            p.expect("->")
            types = p.result_types()
        if len(names) != len(types):
            raise p.error(
                "custom op 'scf.for' mismatch in number of loop-carried values and defined values",
                draft.location.index,
            )
        counter = p.type() if p.accept(":") else INDEX
        draft.types |= {field: [counter] for field in bounds}
        draft.types["init_args"] = draft.types["outputs"] = types
        arguments = [Argument(variable, counter), *map(Argument, names, types)]
        draft.regions["body"] = [p.region(arguments)]
        draft.attributes |= p.optional_dictionary()

    def print(self, p: Printer) -> str:
        region = self.regions[0]
        text = p.like_others(self, For._print_head, self.operands + region.blocks[0].arguments)
        text += p.region(region, arguments=False, implicit=True)
        if not self.peek_attributes():
            return text
        return f"{' unsigned' * self.is_unsigned}{text}{p.attributes(self, ('unsignedCmp',))}"

    def _print_head(self, p: Printer) -> str:
        lower, upper, step, *inits = self.operands
        names, (variable, *carried) = p.names, self.body.entry.arguments
        text = f" {names[variable]} = {names[lower]} to {names[upper]} step {names[step]}"
        if inits:
            text += f" iter_args{p.assignments(carried, inits)} -> ({p.types_of(inits)})"
        return f"{text} " if step.type is INDEX else f"{text}  : {p(step.type)} "

    @by_signature
    def verify(self) -> None:
        if not self.lower_bound.type is self.upper_bound.type is self.step.type:
            raise self.error(
                "failed to verify that all of {lowerBound, upperBound, step} have same type"
            )
        if len(self.init_args) != len(self.results):
            raise self.error("mismatch in number of loop-carried values and defined values")

    @by_signature
    def verify_regions(self) -> None:
        check_carried(self, self.iter_args, self.init_args, self.yielded, self.results)
        if self.body.entry.argument_types[:1] != [self.step.type]:
            raise self.error("expected induction variable to be same type as bounds and step")


class Condition(Op, name="scf.condition", traits=(Pure, Terminator, has_parent("scf.while"))):
    """Passes values on to the body of an `scf.while` if a condition holds, else to its results."""

    condition = operand(Bool)
    args = operands_of(AnyType)
    syntax = "'(' condition ')' attributes [args ':' type(args)]"


class While(Op, name="scf.while", traits=(RecursiveEffects,)):
    """Runs its two regions in turn, until the first ends with a false condition."""

    inits = operands_of(AnyType)
    outputs = results_of(AnyType)
    before = region("one")
    after = region("one")

    @property
    def condition(self) -> Condition:
        terminator = self.before.entry.terminator
        assert isinstance(terminator, Condition)
        return terminator

    @property
    def yielded(self) -> list[Value]:
        return list(self.after.entry.terminator.operands)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        names, draft.operands["inits"] = p.assignments() if p.token == "(" else ([], [])
        at = p.at
        p.expect(":")
        signature = p.function_type()
        if len(signature.inputs) != len(names):
            raise p.error(
                "custom op 'scf.while' expected as many input types as operands "
                f"(expected {len(names)} got {len(signature.inputs)})",
                at,
            )
        draft.types |= {"inits": list(signature.inputs), "outputs": list(signature.results)}
        draft.regions["before"] = [p.region(list(map(Argument, names, signature.inputs)))]
        p.expect("do")
        draft.regions["after"] = [p.region()]
        draft.attributes |= p.optional_dictionary(keyword=True)

    def print(self, p: Printer) -> str:
        inits = f" {p.assignments(self.before.entry.arguments, self.inits)}" if self.inits else ""
        return (
            f"{inits} : {p.functional(self.operands, self.results)} "
            f"{p.region(self.before, arguments=False)} do {p.region(self.after)}"
            f"{p.attributes(self, keyword=True)}"
        )

    def verify(self) -> None:
        ends: list[tuple[str, Region, type[Operation]]] = [
            ("before", self.before, Condition),
            ("after", self.after, Yield),
        ]
        if not (self.before.entry.last and self.after.entry.last):
            raise self.error("expects a non-empty block")
        for which, body, kind in ends:
            last = body.entry.terminator
            if not isinstance(last, kind):
                error = self.error(f"expects the '{which}' region to terminate with '{kind.name}'")
                raise error.note("terminator here", last.location)

    def verify_regions(self) -> None:
        before, after, test = self.before.entry, self.after.entry, self.condition
        check_edge(self, self, self.inits, self.before, before.arguments)
        check_edge(self, test, test.args, None, self.results)
        check_edge(self, test, test.args, self.after, after.arguments)
        check_edge(self, after.terminator, self.yielded, self.before, before.arguments)
