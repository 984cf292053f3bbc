"""`transform.apply_patterns`, and the base of the ops that name a set of patterns in it.

A set with no options takes one call, which names a `RuleTable` that is imported on first use:

    pattern_set("tensor.fold_tensor_empty", "transforms.empties:RULES", "Folds tensor.empty.")

A set with options is a subclass of `PatternSet`, with attribute fields and a `rules` method.
"""

from __future__ import annotations

from collections.abc import Sequence
from pkgutil import resolve_name
from types import new_class

from transformd.interpreter.build.rules import folder, patterns
from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    reads,
)
from transformd.interpreter.engine.declare import Cleanup, Foreign
from transformd.interpreter.transforms.block_merging import simplify_and_merge
from transformd.ir.core import Operation
from transformd.ir.core.traits import GraphRegions, Isolated, NoTerminator
from transformd.ir.define import Op, attribute, flag, region
from transformd.ir.define.kinds import Int64
from transformd.ir.rewrite import GreedyDriver, RuleTable
from transformd.ir.rewrite.cse import eliminate_common_subexpressions
from transformd.ir.text import Draft, Parser, Printer

_ROUNDS = 50
_UNLIMITED_ITERATIONS = 1000


class PatternSet(Op):
    """Stands in the region of `transform.apply_patterns`."""

    syntax = "attributes"

    @property
    def emits_target_code(self) -> bool:
        """Whether it does so in MLIR. It then crosses to the other tool, where there is one."""
        return Foreign in self.traits

    def rules(self, step: Step) -> RuleTable:
        """Import the rules in here, so that only the scripts that use them pay for it.

        `step` is that of the `apply_patterns`.
        """
        raise NotImplementedError


def pattern_set(name: str, table: str, summary: str) -> type[PatternSet]:
    """Declares `transform.apply_patterns.NAME`. `table` is relative to `transformd.interpreter`."""

    def rules(self: PatternSet, step: Step) -> RuleTable:
        found: RuleTable = resolve_name(f"transformd.interpreter.{table}")
        return found

    return new_class(
        name.title().replace(".", "").replace("_", ""),
        (PatternSet,),
        {"name": f"transform.apply_patterns.{name}"},
        lambda body: body.update(rules=rules, __doc__=summary, __module__=__name__),
    )


class Canonicalization(PatternSet, name="transform.apply_patterns.canonicalization"):
    """The canonicalization patterns of every dialect."""

    def rules(self, step: Step) -> RuleTable:
        return patterns


class ApplyPatterns(
    EachOp,
    name="transform.apply_patterns",
    traits=(StrictTracking, Cleanup, NoTerminator, GraphRegions),
):
    """Folds and rewrites inside each target until none of the listed patterns applies."""

    target = reads(OpHandle)
    apply_cse = flag()
    max_iterations = attribute(Int64, default=-1)
    max_num_rewrites = attribute(Int64, default=-1)
    sets = region("at most one")
    syntax = "'to' target <sets> attributes ':' type(target)"

    @classmethod
    def parse_sets(cls, p: Parser, draft: Draft) -> None:
        """`{ PATTERN_OPS }`"""
        draft.regions["sets"] = [p.region(nonempty=True)]

    def print_sets(self, p: Printer) -> str:
        return f" {p.region(self.sets)}"

    def verify(self) -> None:
        for op in self._children():
            if not isinstance(op, PatternSet):
                raise self.error(
                    "expected children ops to implement PatternDescriptorOpInterface",
                    "only `transform.apply_patterns.*` ops may stand in this region",
                ).note("op without interface", op.location)

    def _children(self) -> list[Operation]:
        return [op for block in self.sets.blocks for op in block]

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        step.require_outside(target)
        tables = [op.rules(step) for op in self._children() if isinstance(op, PatternSet)]
        iterations, rewrites = self.max_iterations, self.max_num_rewrites
        driver = GreedyDriver(
            step.rewriter,
            folder,
            tables[0] if len(tables) == 1 else RuleTable(*tables),
            max_iterations=_UNLIMITED_ITERATIONS if iterations < 0 else iterations,
            max_rewrites=None if rewrites < 0 else rewrites,
            simplify_region=simplify_and_merge,
        )
        run = driver.run if Isolated in target.traits else driver.run_in_place
        for _ in range(_ROUNDS):
            if not run(target):
                raise Silenceable(
                    "greedy pattern application failed",
                    target.location,
                    f"the patterns at {self.location.position} still applied at the limit: raise "
                    "`max_iterations`, or look for two sets that undo each other",
                )
            if not (self.apply_cse and eliminate_common_subexpressions(step.rewriter, target)):
                return ()
        raise step.abort(f"greedy pattern application and CSE did not settle in {_ROUNDS} rounds")
