"""The parallel loop band."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from transformd.ir.core import (
    I32,
    AffineMap,
    DenseElementsAttr,
    FloatType,
    IntegerType,
    RankedTensorType,
    Type,
    Value,
)
from transformd.ir.core.affine_expr import AffineExpr, Constant, Dim, Symbol
from transformd.ir.core.traits import AllocationScope
from transformd.ir.define import attribute, operands_of, region, results_of
from transformd.ir.define.constraints import AnyType, Index
from transformd.ir.define.kinds import Int64List, Kind, Map, array_of
from transformd.ir.dialects.affine.control import Structured
from transformd.ir.dialects.affine.operands import (
    parse_subscripts,
    spell_subscripts,
    syntax_error,
    verify_inputs,
)
from transformd.ir.dialects.arith.kinds import AtomicKind
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.affine_parser import AffineReader
from transformd.ir.text.draft import Use

Reductions = array_of(AtomicKind, "Reduction ops")
Groups: Kind[DenseElementsAttr] = Kind(
    "32-bit signless integer elements attribute",
    lambda found: isinstance(found, DenseElementsAttr) and found.type.element is I32,
)


class Parallel(Structured, name="affine.parallel", traits=(AllocationScope,)):
    """Runs its body for each point of a box, in any order, and reduces what it yields.

    The results of each bound map fall into one group for each induction variable.
    """

    reductions = attribute(Reductions)
    lower_map = attribute(Map, key="lowerBoundsMap")
    lower_groups = attribute(Groups, key="lowerBoundsGroups")
    upper_map = attribute(Map, key="upperBoundsMap")
    upper_groups = attribute(Groups, key="upperBoundsGroups")
    steps = attribute(Int64List)
    inputs = operands_of(Index)
    outputs = results_of(AnyType)
    body = region("one", implicit="affine.yield")

    @property
    def induction_variables(self) -> list[Value]:
        return self.body.entry.arguments

    @property
    def lower_operands(self) -> list[Value]:
        return self.operands[: self.lower_map.num_inputs]

    @property
    def upper_operands(self) -> list[Value]:
        return self.operands[self.lower_map.num_inputs :]

    @property
    def lower_maps(self) -> list[AffineMap]:
        """For each induction variable, the map whose greatest result it starts from."""
        return _split(self.lower_map, self.lower_groups)

    @property
    def upper_maps(self) -> list[AffineMap]:
        return _split(self.upper_map, self.upper_groups)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        variables = p.listed("()", p.induction_variable)
        p.expect("=")
        draft.operands["inputs"] = _parse_bounds(p, draft, "lower", "max")
        p.expect("to")
        draft.operands["inputs"] += _parse_bounds(p, draft, "upper", "min")
        steps = [1] * len(variables)
        if p.accept("step"):
            given = parse_subscripts(p, "()")[0].results
            steps = [each.value for each in given if isinstance(each, Constant)]
            if len(steps) != len(given):
                raise syntax_error(p, draft, "steps must be constant integers")
        kinds = p.listed("()", lambda: _parse_reduction(p, draft)) if p.accept("reduce") else []
        draft.attributes["steps"] = Int64List.encode(tuple(steps))
        draft.attributes["reductions"] = Reductions.encode(tuple(kinds))
        draft.types["outputs"] = list(p.result_types()) if p.accept("->") else []
        draft.regions["body"] = [p.region(variables, nonempty=True)]
        draft.attributes = p.optional_dictionary() | draft.attributes

    def print(self, p: Printer) -> str:
        lower = _spell_bounds(p, self.lower_maps, self.lower_operands, "max")
        upper = _spell_bounds(p, self.upper_maps, self.upper_operands, "min")
        text = f" ({p.values(self.induction_variables)}) = ({lower}) to ({upper})"
        if any(step != 1 for step in self.steps):
            text += f" step {p.mixed(self.steps, '()')}"
        if self.results:
            kinds = ", ".join(f'"{kind}"' for kind in self.reductions)
            text += f" reduce ({kinds}) -> ({p.types(self.result_types)})"
        return f"{text} {self.print_region(p)}{p.attributes(self, self.schema.own_keys)}"

    def verify(self) -> None:
        rank, steps = len(self.induction_variables), len(self.steps)
        lower, upper = self.lower_groups.type.count, self.upper_groups.type.count
        if not rank == lower == upper == steps:
            raise self.error(
                f"the number of region arguments ({rank}) and the number of map groups for lower "
                f"({lower}) and upper bound ({upper}), and the number of steps ({steps}) "
                "must all match"
            )
        self._verify_groups("lower", self.lower_map, self.lower_groups)
        self._verify_groups("upper", self.upper_map, self.upper_groups)
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        if not all(map(_can_reduce, self.reductions, self.result_types)):
            raise self.error("result type cannot match reduction attribute")
        if len(self.operands) != self.lower_map.num_inputs + self.upper_map.num_inputs:
            raise self.error("expected an operand for each input of the bound maps")
        verify_inputs(self, self.lower_map.num_dims, self.lower_operands)
        verify_inputs(self, self.upper_map.num_dims, self.upper_operands)

    def _verify_groups(self, side: str, map: AffineMap, groups: DenseElementsAttr) -> None:
        sizes = _sizes(groups)
        if any(size <= 0 for size in sizes):
            raise self.error(f"expected {side} bound map to have at least one result")
        if sum(sizes) != len(map.results):
            raise self.error(f"expected {side} bounds map to have {sum(sizes)} results")


def _can_reduce(kind: str, type: Type) -> bool:
    if kind.endswith("f"):
        return isinstance(type, FloatType)
    signedness = {"s": "s", "u": "u"}.get(kind[-1], "")
    return kind == "assign" or (
        isinstance(type, IntegerType) and type.signedness.startswith(signedness)
    )


def _sizes(groups: DenseElementsAttr) -> list[int]:
    return [int(size) for size in groups.values()]


def _split(map: AffineMap, groups: DenseElementsAttr) -> list[AffineMap]:
    ends = accumulate(_sizes(groups), initial=0)
    return [map.with_results(map.results[start:end]) for start, end in pairwise(ends)]


def _parse_reduction(p: Parser, draft: Draft) -> str:
    at, kind = p.at, p.string()
    try:
        AtomicKind.encode(kind)
    except KeyError:
        raise syntax_error(p, draft, f'invalid reduction value: "{kind}"', at) from None
    return kind


def _parse_bounds(p: Parser, draft: Draft, side: str, prefix: str) -> list[Use]:
    """`(0, max(%i, 4))`. A value may be a dimension in one group and a symbol in another."""
    dims: dict[str, Use] = {}
    symbols: dict[str, Use] = {}

    def positions(uses: list[Use], known: dict[str, Use]) -> list[int]:
        for use in uses:
            known.setdefault(p.tokens[use], use)
        return [list(known).index(p.tokens[use]) for use in uses]

    def group() -> list[AffineExpr]:
        reader = AffineReader(p, values=True)
        results = p.listed("()", reader.expr) if p.accept(prefix) else [reader.expr()]
        new_dims = [Dim(at) for at in positions(reader.dim_uses, dims)]
        new_symbols = [Symbol(at) for at in positions(reader.symbol_uses, symbols)]
        return [each.substitute(new_dims, new_symbols) for each in results]

    groups = p.listed("()", group)
    results = tuple(result for each in groups for result in each)
    draft.attributes[f"{side}BoundsMap"] = AffineMap(len(dims), len(symbols), results)
    draft.attributes[f"{side}BoundsGroups"] = DenseElementsAttr.from_scalars(
        RankedTensorType((len(groups),), I32), [len(each) for each in groups]
    )
    return [*dims.values(), *symbols.values()]


def _spell_bounds(p: Printer, maps: list[AffineMap], operands: Sequence[Value], prefix: str) -> str:
    def group(map: AffineMap) -> str:
        text = spell_subscripts(p, map.results, map.num_dims, operands)
        return text if len(map.results) == 1 else f"{prefix}({text})"

    return ", ".join([group(each) for each in maps])
