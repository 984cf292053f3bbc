"""Which definitions are available where."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from transformd.ir.core.blocks import Block, Region
from transformd.ir.core.diagnostics import Unsupported
from transformd.ir.core.operation import Operation, UnknownOp
from transformd.ir.core.traits import GraphRegions
from transformd.ir.core.value import Value


def is_graph(region: Region) -> bool:
    """Whether order is free here. Nothing is known of an unknown op's single block."""
    op = region.op
    if op is None or len(region.blocks) > 1:
        return False
    return isinstance(op, UnknownOp) or GraphRegions in op.traits


def refuse_cycles(used_early: list[Operation]) -> None:
    """Rewrites follow operands back to where they start, and stop only at an unknown op."""
    makers: dict[Operation, list[Operation]] = {}
    pending = used_early.copy()
    while pending:
        op = pending.pop()
        if op not in makers and not isinstance(op, UnknownOp):
            makers[op] = [value.op for value in op.operands if value.op]
            pending += makers[op]
    try:
        TopologicalSorter(makers).prepare()
    except CycleError as cycle:
        op = cycle.args[1][0]
        message = f"'{op.name}' depends on its own result, so this IR cannot be transformed"
        raise Unsupported(message, op.location) from None


def reverse_postorder(region: Region) -> list[Block]:
    """The reachable blocks, each before those that it dominates."""
    entry = region.blocks[0]
    seen, order, stack = {entry}, [], [(entry, iter(entry.successors))]
    while stack:
        block, successors = stack[-1]
        following = next((each for each in successors if each not in seen), None)
        if following:
            seen.add(following)
            stack.append((following, iter(following.successors)))
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def immediate_dominators(region: Region) -> dict[Block, Block]:
    """Maps each reachable block to its immediate dominator, and the entry to itself."""
    order = reverse_postorder(region)
    rank = {block: number for number, block in enumerate(order)}
    predecessors = region.predecessors()
    parents = {order[0]: order[0]}
    changed = True
    while changed:
        changed = False
        for block in order[1:]:
            reached = [each for each in predecessors[block] if each in parents]
            # Deepest first, so that a long chain of them is climbed only once.
            common, *others = sorted(reached, key=rank.__getitem__, reverse=True)
            for other in others:
                while common is not other:
                    if rank[common] > rank[other]:
                        common = parents[common]
                    else:
                        other = parents[other]
            changed |= parents.get(block) is not common
            parents[block] = common
    return parents


class Dominance:
    """Caches each region's dominator tree, so it is stale once control flow changes."""

    def __init__(self) -> None:
        self._spans: dict[Region, dict[Block, range]] = {}

    def is_available(self, value: Value, at: Operation) -> bool:
        """Whether `at` may use `value`."""
        home = value.block
        user: Operation | None = at
        while user and user.block and home and user.block.region is not home.region:
            user = user.parent
        if not (user and user.block and home and home.region):
            return False
        if user.block is not home:
            return self.block_dominates(home, user.block)
        return value.op is None or is_graph(home.region) or value.op.is_before(user)

    def is_reachable(self, block: Block) -> bool:
        return block.region is not None and block in self._tree(block.region)

    def block_dominates(self, first: Block, second: Block) -> bool:
        """For two blocks of one region. Every block dominates an unreachable one."""
        assert first.region
        spans = self._tree(first.region)
        return second not in spans or (first in spans and spans[second].start in spans[first])

    def _tree(self, region: Region) -> dict[Block, range]:
        """Numbers the dominator tree so that each block's range holds its descendants'."""
        if region not in self._spans:
            parents = immediate_dominators(region)
            entry, *rest = parents
            sizes = dict.fromkeys(parents, 1)
            for block in reversed(rest):
                sizes[parents[block]] += sizes[block]
            spans, free = {entry: range(sizes[entry])}, {entry: 1}
            for block in rest:
                start = free[parents[block]]
                free[parents[block]] += sizes[block]
                spans[block], free[block] = range(start, start + sizes[block]), start + 1
            self._spans[region] = spans
        return self._spans[region]
