"""The ops that run one of their regions once."""

from __future__ import annotations

from transformd.ir.core import I64, UNIT, DenseArrayAttr
from transformd.ir.core.traits import RecursiveEffects
from transformd.ir.define import Op, attribute, flag, operand, region, regions_of, results_of
from transformd.ir.define.constraints import AnyType, Bool, Index
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects.scf.flow import Yield, check_exits
from transformd.ir.text import Draft, Parser, Printer


class If(Op, name="scf.if", traits=(RecursiveEffects,)):
    """Runs one of two regions. The second may be empty if there are no results."""

    condition = operand(Bool)
    outputs = results_of(AnyType)
    then_region = region("one", implicit="scf.yield")
    else_region = region("at most one", implicit="scf.yield")

    def is_speculatable(self) -> bool:
        blocks = [block for each in self.regions for block in each.blocks]
        return all(op.is_speculatable() for block in blocks for op in block)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["condition"] = [p.use()]
        draft.types["outputs"] = p.optional_result_types()
        draft.regions["then_region"] = [p.region(nonempty=True)]
        if p.accept("else"):
            draft.regions["else_region"] = [p.region(nonempty=True)]
        draft.attributes |= p.optional_dictionary()

    def print(self, p: Printer) -> str:
        types = f" -> ({p.types_of(self.results)})" if self.results else ""
        arms = " else ".join(p.region(arm, implicit=True) for arm in self.regions if arm.blocks)
        return f" {p.value(self.condition)}{types} {arms}{p.attributes(self)}"

    def verify(self) -> None:
        for number, arm in enumerate(self.regions):
            if arm.blocks and arm.entry.arguments:
                raise self.error(f"region #{number} should have no arguments")
        if self.results and not self.else_region.blocks:
            raise self.error("must have an else block if defining values")

    def verify_regions(self) -> None:
        check_exits(self)


class ExecuteRegion(Op, name="scf.execute_region", traits=(RecursiveEffects,)):
    """Runs a region, which may have several blocks, where only one op fits."""

    no_inline = flag()
    outputs = results_of(AnyType)
    body = region()

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.types["outputs"] = p.optional_result_types()
        if p.accept("no_inline"):
            draft.attributes["no_inline"] = UNIT
        draft.regions["body"] = [p.region()]
        draft.attributes |= p.optional_dictionary()

    def print(self, p: Printer) -> str:
        return (
            f"{p.result_types(self.result_types)}{' no_inline' * self.no_inline} "
            f"{p.region(self.body)}{p.attributes(self, ('no_inline',))}"
        )

    def verify(self) -> None:
        if not self.body.blocks:
            raise self.error("region needs to have at least one block")
        if self.body.entry.arguments:
            raise self.error("region cannot have any arguments")

    def verify_regions(self) -> None:
        check_exits(self)


class IndexSwitch(Op, name="scf.index_switch", traits=(RecursiveEffects,)):
    """Runs the region whose case equals an index, or else the default one."""

    arg = operand(Index)
    cases = attribute(I64Array)
    outputs = results_of(AnyType)
    default_region = region("one", implicit="scf.yield")
    case_regions = regions_of("one")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["arg"] = [p.use()]
        draft.attributes |= p.optional_dictionary()
        draft.types["outputs"] = p.types() if p.accept("->") else []
        cases, regions = [], []
        while p.accept("case"):
            cases.append(p.integer())
            regions.append(p.region())
        p.expect("default")
        draft.attributes["cases"] = DenseArrayAttr(I64, tuple(cases))
        draft.regions |= {"case_regions": regions, "default_region": [p.region(nonempty=True)]}

    def print(self, p: Printer) -> str:
        types = f" -> {p.types_of(self.results)}" if self.results else ""
        lines = [f" {p.value(self.arg)}{p.attributes(self, ('cases',))}{types} "]
        for case, arm in zip(self.cases, self.case_regions, strict=True):
            lines.append(f"case {case} {p.region(arm)}")
        lines.append(f"default {p.region(self.default_region, implicit=True)}")
        return f"\n{p.indent}".join(lines)

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise self.error(
                f"has {len(self.case_regions)} case regions but {len(self.cases)} case values"
            )
        seen: set[int] = set()
        for case in self.cases:
            if case in seen:
                raise self.error(f"has duplicate case value: {case}")
            seen.add(case)
        for number, arm in enumerate(self.regions):
            which = f"case region #{number - 1}" if number else "default region"
            last = arm.entry.last
            if last is None:
                raise self.error("expects a non-empty block")
            if not isinstance(last, Yield):
                raise self.error(f"expected region to end with scf.yield, but got {last.name}")
            if len(last.operands) != len(self.results):
                raise self.error(
                    f"expected each region to return {len(self.results)} values, "
                    f"but {which} returns {len(last.operands)}"
                ).note("see yield operation here", last.location)
            for value, result in zip(last.operands, self.results, strict=True):
                if value.type is not result.type:
                    raise self.error(
                        f"expected result #{result.index} of each region to be '{result.type}'"
                    ).note(f"{which} returns '{value.type}' here", last.location)
            if arm.entry.arguments:
                raise self.error(f"{which} should have no arguments")
