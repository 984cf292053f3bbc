"""Applies folds and patterns until none applies.

Ops are visited in MLIR's order, since the order decides where constants end up and so the text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from transformd.ir.core import Operation, Region, UnknownOp
from transformd.ir.core.traits import Isolated
from transformd.ir.rewrite.builder import Listener, Point
from transformd.ir.rewrite.dce import (
    eliminate_dead_code,
    erase_unreachable_blocks,
    is_dead,
    simplify_control_flow,
)
from transformd.ir.rewrite.rewriter import Rewriter
from transformd.ir.rewrite.rules import Folder, RuleTable, try_folds

# No set of rules that converges comes near this; it ends those that undo each other.
_REWRITES_PER_OP = 2_000


class GreedyDriver(Listener):
    def __init__(
        self,
        rewriter: Rewriter,
        folder: Folder,
        patterns: RuleTable,
        *,
        top_down: bool = False,
        max_iterations: int = 10,
        max_rewrites: int | None = None,
        simplify_region: Callable[[Rewriter, Region], bool] | None = simplify_control_flow,
    ) -> None:
        self.rewriter = rewriter
        self.folder = folder
        self.patterns = patterns
        self.top_down = top_down
        self.max_iterations = max_iterations
        self.max_rewrites = max_rewrites
        self.simplify_region = simplify_region
        self.starts_from: Callable[[Operation], bool] | None = None
        """Picks the ops that a sweep tries. The others are tried only once they change."""
        self._worklist: dict[Operation, None] = {}
        self._scope: Operation | None = None
        self._allowed: set[Operation] | None = None
        self._erased: list[Operation] | None = None

    def run(self, root: Operation) -> bool:
        """Rewrites everything inside `root`. Returns whether that converged."""
        self._scope, self._allowed, self._erased = root, None, []
        with self.rewriter.listening(self), self.rewriter.at(self.rewriter.point):
            for _ in range(self.max_iterations):
                holders = self._start_sweep(root)
                changed = self._drain()
                if self.simplify_region:
                    if changed:  # A change in place leaves what it stopped using off the worklist.
                        eliminate_dead_code(self.rewriter, root)
                    changed |= self._simplify_regions(self.simplify_region, holders)
                if not changed:
                    return True
        return False

    def _start_sweep(self, root: Operation) -> list[Operation]:
        """Gathers the constants and fills the worklist. Returns the ops that have regions."""
        ops = self._ops_inside(root)
        holders = [root, *[op for op in ops if op.regions]]
        # An op that never runs may use its own result, which no rule expects.
        if self._simplify_regions(erase_unreachable_blocks, holders):
            ops = self._ops_inside(root)
            holders = [root, *[op for op in ops if op.regions]]
        constants, worklist = _Constants(self.rewriter), self._worklist
        worklist.clear()
        for op in ops:
            if op.is_constant_like:
                if constants.keep(op):
                    worklist[op] = None
            elif self.starts_from is None or self.starts_from(op):
                worklist[op] = None
        if self.top_down:
            self._worklist = dict.fromkeys(reversed(worklist))
        self._release_erased()
        return holders

    def _release_erased(self) -> None:
        """An op and its results point at each other, so only the collector would free them."""
        if self._erased:
            for op in self._erased:
                op.results = []
            self._erased.clear()

    def run_on(self, ops: Iterable[Operation]) -> bool:
        """Rewrites only `ops` and what is made from them. Returns whether anything changed."""
        self._worklist = dict.fromkeys(ops)
        self._scope, self._allowed, self._erased = None, set(self._worklist), None
        with self.rewriter.listening(self), self.rewriter.at(self.rewriter.point):
            return self._drain()

    def run_in_place(self, root: Operation) -> bool:
        """As `run`, in one pass that changes nothing outside `root`: constants are not gathered."""
        self._scope, self._allowed, self._erased, self._worklist = root, None, None, {}
        for op in root.walk()[:-1]:
            self.modified(op)
        with self.rewriter.listening(self), self.rewriter.at(self.rewriter.point):
            self._drain()
        return not self._worklist

    def _ops_inside(self, root: Operation) -> list[Operation]:
        return root.walk_preorder()[1:] if self.top_down else root.walk()[:-1]

    def _simplify_regions(
        self, simplify: Callable[[Rewriter, Region], bool], ops: list[Operation]
    ) -> bool:
        regions = [region for op in ops for region in op.regions if len(region.blocks) > 1]
        return any([simplify(self.rewriter, region) for region in regions])  # noqa: C419

    def _drain(self) -> bool:
        worklist, rewrites = self._worklist, 0
        most = self.max_rewrites
        if most is None:
            most = _REWRITES_PER_OP * (len(worklist) + 100)
        while worklist and rewrites < most:
            if self._rewrite(worklist.popitem()[0]):
                rewrites += 1
                self._release_erased()
        return rewrites > 0

    def _rewrite(self, op: Operation) -> bool:
        rewriter = self.rewriter
        if is_dead(op):
            rewriter.erase(op)
            return True
        patterns = self.patterns.for_op(op)
        if not patterns and op.is_constant_like:
            return False
        folds = self.folder.for_op(op)
        if not (patterns or folds):
            return False
        rewriter.set_before(op)
        folded = try_folds(folds, op, rewriter)
        if folded is True:
            self.modified(op)
            return True
        if folded and (values := self.folder.as_values(op, folded, rewriter)):
            rewriter.replace(op, values)
            return True
        for pattern in patterns:  # noqa: SIM110 (a generator costs more)
            if pattern(op, rewriter):
                return True
        return False

    # Hearing of changes.

    def inserted(self, op: Operation) -> None:
        if self._allowed is not None:
            self._allowed.add(op)
        self.modified(op)

    def modified(self, op: Operation) -> None:
        if self._allowed is not None:
            if op in self._allowed:
                self._worklist[op] = None
            return
        scope, worklist = self._scope, self._worklist
        if scope is None or not scope.contains(op):
            return
        current: Operation | None = op
        while current is not None and current is not scope:
            worklist[current] = None
            current = current.parent

    def erasing(self, op: Operation) -> None:
        for value in op.operands:
            if value.op is not None and value.num_users <= 2:
                self.modified(value.op)
        self._worklist.pop(op, None)
        if self._erased is not None:
            self._erased.append(op)


class _Constants:
    """Gathers constants, once each, at the top of the nearest isolated region."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.first: dict[tuple[object, ...], Operation] = {}
        self.kept: set[Operation] = set()

    def keep(self, op: Operation) -> bool:
        """Hoists `op`, or replaces it by its twin and returns False."""
        region = constant_home(op)
        key = region, type(op), op.get_attr("value"), op.results[0].type
        twin = self.first.setdefault(key, op)
        if twin is not op:
            self.rewriter.replace(op, twin.results)
            return False
        entry = region.entry
        if op.block is not entry or (op.previous and op.previous not in self.kept):
            self.rewriter.move(op, Point.start(entry))
        self.kept.add(op)
        return True


def constant_home(op: Operation) -> Region:
    """The region at whose top the constants that stand beside `op` are gathered."""
    while True:
        assert op.block and op.block.region and op.block.region.op
        region, op = op.block.region, op.block.region.op
        if Isolated in op.traits or isinstance(op, UnknownOp) or not op.block:
            return region
