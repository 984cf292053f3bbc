"""The two ways in which a pass applies its rules: greedily, or once to each op."""

from __future__ import annotations

from collections.abc import Callable, Collection

from transformd.interpreter.build.rules import folder, patterns
from transformd.interpreter.transforms.block_merging import simplify_and_merge
from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import memref
from transformd.ir.rewrite import GreedyDriver, Rewriter, RuleTable
from transformd.ir.rewrite.rules import Pattern


def apply_greedily(
    rewriter: Rewriter, root: Operation, rules: RuleTable, *, top_down: bool = False
) -> bool:
    """MLIR's applyPatternsGreedily, with its defaults. Returns whether that converged."""
    return GreedyDriver(
        rewriter,
        folder,
        RuleTable(_FOLDS_THAT_BUILD, rules),
        top_down=top_down,
        simplify_region=simplify_and_merge,
    ).run(root)


def apply_in_one_sweep(rewriter: Rewriter, root: Operation, rules: RuleTable) -> bool:
    """As `apply_greedily`, for rules that look only at an op and at what makes its operands.

    The worklist misses nothing that those would match, so no second sweep has to confirm it.
    Returns whether a rule or a fold applied.
    """
    table = RuleTable(_FOLDS_THAT_BUILD, rules)
    driver = GreedyDriver(
        rewriter, folder, table, max_iterations=1, simplify_region=simplify_and_merge
    )
    if driver.run(root):
        return False
    if any(len(region.blocks) > 1 for op in root.walk() for region in op.regions):
        apply_greedily(rewriter, root, rules)  # Merging blocks gives their ops other operands.
    else:
        driver.max_rewrites = 0  # This only gathers the new constants.
        driver.run(root)
    return True


def canonical_patterns(*kinds: type[Operation], but: Collection[Pattern] = ()) -> RuleTable:
    """A table with the canonicalization patterns of just these ops."""

    def canonicalize(op: Operation, rewriter: Rewriter) -> bool:
        for pattern in patterns.for_op(op):  # noqa: SIM110 (a generator costs more)
            if pattern not in but and pattern(op, rewriter):
                return True
        return False

    table = RuleTable()
    table.on(*kinds)(canonicalize)
    return table


_FOLDS_THAT_BUILD = canonical_patterns(memref.ExtractStridedMetadata)
"""What MLIR does in a fold, and so in every pass, and we in a pattern, since it creates ops."""


def convert(
    rewriter: Rewriter, root: Operation, rules: RuleTable, is_legal: Callable[[Operation], bool]
) -> None:
    """MLIR's applyPartialConversion: folds each op that is not legal, or else applies its rule.

    A rule takes `(op, rewriter)`, and gives the values that replace the results, or None to leave
    the op. Ops are replaced only at the end, so a fold or a rule sees its operands as they were.
    """
    replaced: dict[Operation, list[Value]] = {}
    folded_away: set[Operation] = set()
    for op in root.walk_preorder()[1:]:
        if is_legal(op) or ConstantLike in op.traits or op.block is None:
            continue
        if op in folded_away:
            continue
        rewriter.set_before(op)
        values = _folded(rewriter, op)
        if values is not None and op.regions:
            folded_away.update(op.walk())
        for rule in rules.for_op(op):
            if values is None:
                values = rule(op, rewriter)
        if values is not None:
            replaced[op] = values
    for op, values in replaced.items():
        if values and op.block:
            rewriter.supersede(op, [_final(value, replaced) for value in values])
    for op in reversed(replaced):
        if op.block:
            rewriter.erase(op)


def _folded(rewriter: Rewriter, op: Operation) -> list[Value] | None:
    while (folded := folder.fold(op, rewriter)) is True:
        pass
    return folder.as_values(op, folded, rewriter) if folded else None


def _final(value: Value, replaced: dict[Operation, list[Value]]) -> Value:
    while value.op is not None and value.op in replaced:
        value = replaced[value.op][value.index]
    return value
