"""Sequential loops and conditionals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from transformd.ir.core import INDEX, AffineMap, IntegerAttr, IntegerSet, Value
from transformd.ir.core.affine_expr import Constant, Symbol
from transformd.ir.core.traits import AllocationScope, Pure, RecursiveEffects, Terminator
from transformd.ir.define import Op, attribute, operands_of, region, results_of
from transformd.ir.define.constraints import AnyType, Index
from transformd.ir.define.kinds import IndexInt, Map, attribute_of
from transformd.ir.dialects.affine.operands import (
    parse_attribute,
    parse_inputs_of,
    spell_inputs,
    syntax_error,
    verify_inputs,
)
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.draft import Argument, Use

_SYMBOL_IDENTITY = AffineMap(0, 1, (Symbol(0),))
_BOUND_KEYS = ("lowerBoundMap", "upperBoundMap", "step")


class Yield(Op, name="affine.yield", traits=(Pure, Terminator)):
    """Ends the body of an affine loop or conditional, with its results."""

    values = operands_of(AnyType)
    syntax = "attributes [values ':' type(values)]"

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, Structured):
            raise self.error("only terminates affine.if/for/parallel regions")
        if len(parent.results) != len(self.operands):
            raise self.error(
                "parent of yield must have same number of results as the yield operands"
            )
        if parent.result_types != self.operand_types:
            raise self.error("types mismatch between yield op and its parent")


class Structured(Op, traits=(RecursiveEffects,)):
    """An op whose regions end in `affine.yield`."""

    def is_speculatable(self) -> bool:
        blocks = [block for each in self.regions for block in each.blocks]
        return all(op.is_speculatable() for block in blocks for op in block)

    def print_region(self, p: Printer, number: int = 0) -> str:
        return p.region(self.regions[number], arguments=False, implicit=not self.results)


class For(Structured, ForLoop, name="affine.for", traits=(AllocationScope,)):
    """Counts from the greatest of its lower bounds up to the least of its upper bounds."""

    lower_operands = operands_of(Index)
    upper_operands = operands_of(Index)
    inits = operands_of(AnyType)
    lower_map = attribute(Map, key="lowerBoundMap")
    upper_map = attribute(Map, key="upperBoundMap")
    step = attribute(IndexInt)
    outputs = results_of(AnyType)
    body = region("one", implicit="affine.yield")

    @property
    def constant_lower(self) -> int | None:
        return _single_constant(self.lower_map)

    @property
    def constant_upper(self) -> int | None:
        return _single_constant(self.upper_map)

    @property
    def trip_count(self) -> int | None:
        """Where both bounds are literal."""
        lower, upper = self.constant_lower, self.constant_upper
        if lower is None or upper is None:
            return None
        return max(0, -((lower - upper) // self.step))

    def is_speculatable(self) -> bool:
        return self.step == 1 and super().is_speculatable()

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        arguments = [p.induction_variable()]
        p.expect("=")
        lower, draft.operands["lower_operands"] = _parse_bound(p, draft, "max")
        if not p.accept("to"):
            raise syntax_error(p, draft, "expected 'to' between bounds", p.at)
        upper, draft.operands["upper_operands"] = _parse_bound(p, draft, "min")
        at, step = p.at + 1, p.integer() if p.accept("step") else 1
        if step < 0:
            message = "expected step to be representable as a positive signed integer"
            raise syntax_error(p, draft, message, at)
        if p.accept("iter_args"):
            names, draft.operands["inits"] = p.assignments()
            p.expect("->")
            types = draft.types["inits"] = draft.types["outputs"] = list(p.result_types())
            if len(names) != len(types):
                message = "mismatch between the number of loop-carried values and results"
                raise syntax_error(p, draft, message)
            arguments += map(Argument, names, types)
        draft.regions["body"] = [p.region(arguments)]
        own = zip(_BOUND_KEYS, (lower, upper, IntegerAttr(step, INDEX)), strict=True)
        draft.attributes = p.optional_dictionary() | dict(own)

    def print(self, p: Printer) -> str:
        lower = _spell_bound(p, self.lower_map, self.lower_operands, "max")
        upper = _spell_bound(p, self.upper_map, self.upper_operands, "min")
        variable = self.induction_variable
        text = f" {p.value(variable)}{p.argument_location(variable)} = {lower} to {upper}"
        if self.step != 1:
            text += f" step {self.step}"
        if self.results:
            carried = p.assignments(self.iter_args, self.inits)
            text += f" iter_args{carried} -> ({p.types(self.result_types)})"
        return f"{text} {self.print_region(p)}{p.attributes(self, _BOUND_KEYS)}"

    def verify_regions(self) -> None:
        if self.body.entry.argument_types[:1] != [INDEX]:
            raise self.error(
                "expected body to have a single index argument for the induction variable"
            )
        if self.step <= 0:
            raise self.error(f"expected step to be a positive integer, got {self.step}")
        bounds = {
            "lower": (self.lower_map, self.lower_operands),
            "upper": (self.upper_map, self.upper_operands),
        }
        for map, operands in bounds.values():
            verify_inputs(self, map.num_dims, operands)
        for side, (map, operands) in bounds.items():
            if not map.results:
                raise self.error(f"expected {side} bound map to have at least one result")
            if map.num_inputs != len(operands):
                raise self.error(f"expected an operand for each input of the {side} bound map")
        if len(self.inits) != len(self.results):
            raise self.error("mismatch between the number of loop-carried values and results")
        if len(self.iter_args) != len(self.results):
            raise self.error("mismatch between the number of basic block args and results")
        _verify_carried_types(self)


def _verify_carried_types(loop: For) -> None:
    for number, (init, argument, result) in enumerate(
        zip(loop.inits, loop.iter_args, loop.results, strict=True)
    ):
        if not init.type is argument.type is result.type:
            raise loop.error(
                f"{number}-th init and {number}-th region iter_arg have different type: "
                f"'{init.type}' != '{argument.type}'"
                if init.type is not argument.type
                else f"{number}-th region iter_arg and {number}-th loop result have different "
                f"type: '{argument.type}' != '{result.type}'"
            )


def _single_constant(map: AffineMap) -> int | None:
    results = map.results
    return results[0].value if len(results) == 1 and isinstance(results[0], Constant) else None


def _parse_bound(
    p: Parser, draft: Draft, prefix: Literal["min", "max"]
) -> tuple[AffineMap, list[Use]]:
    has_prefix = p.accept(prefix)
    if uses := p.uses():
        if len(uses) > 1:
            raise syntax_error(p, draft, "expected only one loop bound operand")
        return _SYMBOL_IDENTITY, uses
    at, bound = p.at, p.attribute(INDEX)
    if isinstance(bound, IntegerAttr):
        return AffineMap.constant(bound.signed), []
    if not isinstance(bound, AffineMap):
        raise syntax_error(p, draft, "expected valid affine map representation for loop bounds")
    uses = parse_inputs_of(p, draft, bound)
    if len(bound.results) > 1 and not has_prefix:
        side = "lower" if prefix == "max" else "upper"
        message = f"{side} loop bound affine map with multiple results requires '{prefix}' prefix"
        raise syntax_error(p, draft, message, at)
    return bound, uses


def _spell_bound(p: Printer, map: AffineMap, operands: Sequence[Value], prefix: str) -> str:
    if map is _SYMBOL_IDENTITY:
        return p.value(operands[0])
    if not operands and (literal := _single_constant(map)) is not None:
        return str(literal)
    text = spell_inputs(p, map, operands)
    return text if len(map.results) == 1 else f"{prefix} {text}"


class If(Structured, name="affine.if"):
    """Runs one region where its inputs lie in an integer set, and the other where they do not."""

    inputs = operands_of(AnyType)
    condition = attribute(attribute_of(IntegerSet, "IntegerSet attribute"))
    outputs = results_of(AnyType)
    then_region = region("one", implicit="affine.yield")
    else_region = region("at most one", implicit="affine.yield")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        condition = parse_attribute(p, draft, IntegerSet)
        uses = draft.operands["inputs"] = parse_inputs_of(p, draft, condition)
        draft.types["inputs"] = [INDEX] * len(uses)
        draft.types["outputs"] = list(p.result_types()) if p.accept("->") else []
        draft.regions["then_region"] = [p.region(nonempty=True)]
        if p.accept("else"):
            draft.regions["else_region"] = [p.region(nonempty=True)]
        draft.attributes = p.optional_dictionary() | {"condition": condition}

    def print(self, p: Printer) -> str:
        text = f" {spell_inputs(p, self.condition, self.operands)}"
        text += f"{p.result_types(self.result_types)} {self.print_region(p)}"
        if self.else_region.blocks:
            text += f" else {self.print_region(p, 1)}"
        return text + p.attributes(self, ("condition",))

    def verify(self) -> None:
        for number, each in enumerate(self.regions):
            if each.blocks and each.entry.arguments:
                raise self.error(f"region #{number} should have no arguments")
        if len(self.operands) != self.condition.num_inputs:
            raise self.error(
                "operand count and condition integer set dimension and symbol count must match"
            )
        verify_inputs(self, self.condition.num_dims, self.operands)

    def verify_regions(self) -> None:
        if self.results and not self.else_region.blocks:
            raise self.error("must have an else block if defining values")
