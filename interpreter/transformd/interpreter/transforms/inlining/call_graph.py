"""Which function calls which, and how often each is named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from transformd.ir.core import Operation, Symbols
from transformd.ir.core.symbols import symbol_references
from transformd.ir.dialects import func
from transformd.ir.interfaces.call import CallLike


class CallGraph:
    """Its nodes are the functions with a body. The edges stay as they were when it was built."""

    def __init__(self, root: Operation) -> None:
        self._symbols = Symbols()
        ops = root.walk_preorder()
        functions = [op for op in ops if isinstance(op, func.Func) and not op.is_declaration]
        self.callees: dict[func.Func, dict[func.Func, None]] = {each: {} for each in functions}
        for function in functions:
            self.callees[function] = {callee: None for _, callee in self.calls(function.walk())}
        self.uses = self.named_by(ops)

    def calls(self, ops: Iterable[Operation]) -> list[tuple[Operation, func.Func]]:
        """The ops that call a node by its name, each with that node."""
        found: list[tuple[Operation, func.Func]] = []
        for op in ops:
            if (call := CallLike.of(op)) and isinstance(op, func.Call):
                name = call.callee()
                callee = self._symbols.lookup(op, name) if isinstance(name, str) else None
                if isinstance(callee, func.Func) and callee in self.callees:
                    found.append((op, callee))
        return found

    def named_by(self, ops: Iterable[Operation]) -> Counter[Operation | None]:
        return Counter(
            self._symbols.lookup(op.parent or op, reference)
            for op in ops
            for reference in symbol_references(op)
        )

    def components(self) -> Iterator[list[func.Func]]:
        """The sets of functions that call each other, callees first: Tarjan's algorithm."""
        lowest: dict[func.Func, float] = {}
        stack: list[func.Func] = []
        path: list[tuple[func.Func, int, Iterator[func.Func]]] = []

        def enter(node: func.Func) -> None:
            lowest[node] = len(stack)
            path.append((node, len(stack), iter(self.callees[node])))
            stack.append(node)

        for start in self.callees:
            if start not in lowest:
                enter(start)
            while path:
                node, depth, rest = path[-1]
                if unseen := next((each for each in rest if each not in lowest), None):
                    enter(unseen)
                    continue
                path.pop()
                lowest[node] = min([depth, *(lowest[each] for each in self.callees[node])])
                if lowest[node] == depth:
                    component = stack[depth:][::-1]
                    del stack[depth:]
                    lowest.update(dict.fromkeys(component, float("inf")))
                    yield component
