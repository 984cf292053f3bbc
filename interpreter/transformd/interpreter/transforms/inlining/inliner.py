"""Inlines the calls of a module, callees first, and erases the functions that are left unused."""

from __future__ import annotations

from collections.abc import Callable

from transformd.interpreter.analysis.stack_frames import repeats_in_frame, stack_buffers
from transformd.interpreter.transforms.inlining.bodies import (
    can_inline,
    inline_call,
    unknown_obstacle,
)
from transformd.interpreter.transforms.inlining.call_graph import CallGraph
from transformd.ir.core import Operation
from transformd.ir.dialects import func
from transformd.ir.rewrite import Rewriter

NO_THRESHOLD = (1 << 32) - 1


class CallInliner:
    """`optimize` cleans a function up. `threshold` is the most that a callee may hold, in percent
    of the ops of its caller.
    """

    def __init__(
        self,
        rewriter: Rewriter,
        root: Operation,
        optimize: Callable[[func.Func], None],
        threshold: int,
    ) -> None:
        self.rewriter, self.optimize, self.threshold = rewriter, optimize, threshold
        self.graph = CallGraph(root)
        self._is_whole = root.block is None
        self.obstacles: dict[Operation, Operation] = {}
        """For each call that stays because of an op that is not built, that op."""
        self.keep_frames: list[Operation] = []
        """The calls that stay because only their return gives a loop its stack back."""
        self._dead: dict[func.Func, None] = {}

    def run(self, rounds: int) -> None:
        for component in self.graph.components():
            for _ in range(max(rounds, 1)):
                for function in component:
                    if function not in self._dead:
                        self._optimize(function)
                if not self._inline_into(component):
                    break
        for function in self._dead:
            self.rewriter.erase(function)

    def _optimize(self, function: func.Func) -> None:
        graph = self.graph
        graph.uses.subtract(graph.named_by(function.walk()))
        self.optimize(function)
        graph.uses.update(graph.named_by(function.walk()))

    def _inline_into(self, component: list[func.Func]) -> bool:
        graph, changed = self.graph, False
        pending: list[tuple[Operation, func.Func, func.Func, tuple[func.Func, ...]]] = []
        for function in component:
            if function in self._dead:
                continue
            if self._is_hidden(function) and not graph.uses[function]:
                graph.uses.subtract(graph.named_by(function.walk()))
                self._dead[function] = None
            else:
                calls = graph.calls(function.walk())
                if self.threshold == NO_THRESHOLD and len(component) == 1:
                    calls.reverse()  # A call that splits its block then has few ops behind it.
                pending += [(*call, function, ()) for call in calls]
        for call, callee, source, history in pending:  # The calls that come along join the list.
            if callee in history or not self._should_inline(call, callee, source):
                continue
            is_last = self._is_hidden(callee) and graph.uses[callee] == 1
            ops = inline_call(self.rewriter, call, callee, take_body=is_last)
            graph.uses[callee] -= 1
            if is_last:
                self._dead[callee] = None
            else:
                graph.uses.update(graph.named_by(ops))
            pending += [(*inner, source, (*history, callee)) for inner in graph.calls(ops)]
            changed = True
        return changed

    def _should_inline(self, call: Operation, callee: func.Func, source: func.Func) -> bool:
        onward = self.graph.callees[callee]
        if call.block is None or callee in onward or source in onward or callee.contains(call):
            return False
        if self.threshold != NO_THRESHOLD:
            share = (len(callee.walk()) - 1) * 100 // max(len(source.walk()) - 1, 1)
            if not self.threshold or share > self.threshold:
                return False
        if obstacle := unknown_obstacle(call, callee):
            self.obstacles[call] = obstacle
            return False
        if not can_inline(call, callee):
            return False
        if stack_buffers(callee) and repeats_in_frame(call):
            self.keep_frames.append(call)
            return False
        return True

    def _is_hidden(self, function: func.Func) -> bool:
        """Whether all of its uses lie under the root."""
        visibility = function.sym_visibility
        return visibility == "private" or (visibility == "nested" and self._is_whole)
