"""Moves allocations up: to where all of a buffer's names can see it, or out of loops.

A buffer that is already freed somewhere stays, since its `dealloc` would no longer match it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_

from transformd.interpreter.analysis.aliases import exposes_memory, outlives
from transformd.interpreter.analysis.buffer_flow import is_freed_or_stored, names_of, over_names
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.extents import provable
from transformd.interpreter.legality.judge import holds
from transformd.interpreter.legality.questions import entering
from transformd.ir.core import Block, Operation, Region, Symbols, Value
from transformd.ir.core.dominance import Dominance, immediate_dominators
from transformd.ir.dialects import memref
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.rewrite import Point, Rewriter


def hoist_to_dominators(rewriter: Rewriter, root: Operation) -> None:
    """A buffer that leaves a branch is allocated in front of the branch."""
    _hoist(rewriter, root, out_of_loops=False)


def hoist_out_of_loops(rewriter: Rewriter, root: Operation) -> None:
    """A buffer that no iteration hands on is allocated once for all of them."""
    _hoist(rewriter, root, out_of_loops=True)


def _hoist(rewriter: Rewriter, root: Operation, *, out_of_loops: bool) -> None:
    tree, symbols = _BlockTree(root), Symbols()
    kind = memref.AllocLike if out_of_loops else memref.Alloc
    ops = [op for op in root.walk() if isinstance(op, kind) and op.block and tree.above(op.block)]
    buffers = [op.results[0] for op in ops]
    commons = over_names(buffers, tree.above_uses, tree.common)
    is_pinned = over_names(buffers, lambda name: is_freed_or_stored(name, symbols), or_)
    is_exposed = over_names(buffers, lambda name: any(map(exposes_memory, name.uses)), or_)
    for op, buffer in zip(ops, buffers, strict=True):
        common = commons[buffer]
        found = (
            _outside_loops(rewriter, tree, op, common)
            if out_of_loops
            else _dominator(tree, op, common)
        )
        if not out_of_loops and found and _is_carried_around(op, found):
            continue
        stays = is_pinned[buffer] or (is_exposed[buffer] and _lives_on_as_tensor(op))
        if found and (not stays or _may_move_anyway(rewriter, op)):
            rewriter.move(op, Point.before(found.ancestor_of(op) or found.terminator))


def _lives_on_as_tensor(op: Operation) -> bool:
    users = (user for name in names_of(op.results[0]) for user in name.uses)
    return any(exposes_memory(user) and outlives(user, op.block) for user in users)


def _may_move_anyway(rewriter: Rewriter, op: Operation) -> bool:
    condition = Condition(op, "nothing frees the buffer or stores it: hoist before deallocating")
    return holds(rewriter, condition, f"a {op.results[0].type} is not hoisted")


class _BlockTree:
    """Dominance across regions: above an entry block lies the block that holds its region."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self._dominance = Dominance()
        self._parents: dict[Region, dict[Block, Block]] = {}

    def above(self, block: Block) -> Block | None:
        region = block.region
        assert region and region.op
        if block is region.entry:
            return None if region.op is self.root else region.op.block
        if region not in self._parents:
            self._parents[region] = immediate_dominators(region)
        return self._parents[region].get(block)

    def dominates(self, first: Block, second: Block) -> bool:
        block: Block | None = second
        while block and block.region is not first.region:
            block = block.parent.block if block.parent else None
        return block is first or bool(block and self._dominance.block_dominates(first, block))

    def common(self, first: Block, second: Block) -> Block:
        while not self.dominates(first, second) and (higher := self.above(first)):
            first = higher
        return first

    def above_uses(self, value: Value) -> Block:
        """The nearest block that dominates a value and its users."""
        blocks = dict.fromkeys([value.block, *(user.block for user in value.uses)])
        return reduce(self.common, filter(None, blocks))

    def steps(self, op: Operation) -> Iterator[tuple[Block, Block, Operation | None]]:
        """Each step up that keeps its operands in sight: from, to, and the op that is left."""
        block = op.block
        homes = {value.block for value in op.operands}
        while block and block not in homes and (higher := self.above(block)):
            yield block, higher, block.parent if higher.region is not block.region else None
            block = higher


def _dominator(tree: _BlockTree, op: Operation, common: Block) -> Block | None:
    found = None
    for block, higher, left in tree.steps(op):
        if block is common or (left and (LoopLike.of(left) or not RegionBranch.of(left))):
            break
        found = higher
    return found


def _outside_loops(
    rewriter: Rewriter, tree: _BlockTree, op: Operation, common: Block
) -> Block | None:
    found = None
    for block, higher, left in tree.steps(op):
        if left:
            loop = LoopLike.of(left)
            if loop is None or loop.is_parallel or tree.dominates(common, higher):
                break
            if isinstance(op, memref.Alloca) and op.dynamic_sizes and not _runs(rewriter, block):
                break  # in a loop that never runs, its size may be more than the stack holds
            found = higher
    return found


def _runs(rewriter: Rewriter, body: Block) -> bool:
    loop, region = body.parent, body.region
    assert loop and region
    condition = provable(loop, "the loop runs", lambda reader: entering(reader, loop, region))
    return holds(rewriter, condition, "a memref.alloca of dynamic size is not hoisted")


def _is_carried_around(op: Operation, target: Block) -> bool:
    """Whether branches can bring a buffer back to its allocation, other than through `target`."""
    pending = [each.block for each in (op, *op.ancestors()) if each.block and each.block.jumps]
    leading: set[Block] = set()
    while pending:
        block = pending.pop()
        if block is not target and block not in leading:
            leading.add(block)
            pending += [jump.block for jump in block.jumps if jump.block]
    if not any(is_buffer(each) for block in leading for each in block.arguments):
        return False
    return any(name.op is None and name.block in leading for name in names_of(op.results[0]))
