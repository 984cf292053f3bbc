"""Finds the functions of two payloads, and which of them may behave differently."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from transformd.ir.core import Operation
from transformd.ir.core.attributes import SymbolRefAttr
from transformd.ir.core.symbols import Symbols, symbol_name
from transformd.ir.dialects import builtin, func
from transformd.ir.text import PrintOptions, print_ir

Key = tuple[str, int]
"""A function's name, and how many functions of that name come before it in other modules."""


def _top_level(op: Operation) -> Iterator[Operation]:
    if isinstance(op, builtin.Module):
        for child in op.body.entry:
            yield from _top_level(child)
    elif op.dialect != "transform":
        yield op


class Payload:
    def __init__(self, root: Operation) -> None:
        self.ops = list(_top_level(root))
        self.functions: dict[Key, func.Func] = {}
        seen: Counter[str] = Counter()
        for op in self.ops:
            if isinstance(op, func.Func) and not op.is_declaration:
                self.functions[op.sym_name, seen[op.sym_name]] = op
                seen[op.sym_name] += 1
        self._symbols = Symbols()
        self._texts: dict[Operation, str] = {}
        self._uses: dict[Operation, list[Operation]] = {}

    def text(self, op: Operation) -> str:
        if op not in self._texts:
            self._texts[op] = print_ir(op, PrintOptions())
        return self._texts[op]

    def uses(self, user: Operation) -> list[Operation]:
        """The functions and globals that an op names."""
        if user not in self._uses:
            found = (
                self._symbols.lookup(op, attribute)
                for op in user.walk()
                for attribute in op.attributes.values()
                if isinstance(attribute, SymbolRefAttr)
            )
            self._uses[user] = [each for each in dict.fromkeys(found) if each and each is not user]
        return self._uses[user]

    def reached_from(self, function: Operation) -> list[Operation]:
        reached = {function: None}
        pending = [function]
        while pending:
            new = [each for each in self.uses(pending.pop()) if each not in reached]
            reached.update(dict.fromkeys(new))
            pending += new
        return list(reached)

    def behaviour(self, function: Operation) -> list[str]:
        """Equal for two functions that cannot differ."""
        return [self.text(op) for op in self.reached_from(function)]

    @cached_property
    def helpers(self) -> set[Operation]:
        """The private functions that have callers, and so owe nothing to any other inputs."""
        functions = self.functions.values()
        used = {callee for function in functions for callee in self.uses(function)}
        return {each for each in functions if each in used and each.sym_visibility == "private"}

    def loose_code(self) -> list[str]:
        """What computes something outside any `func.func`."""
        return [
            self.text(op)
            for op in self.ops
            if not isinstance(op, func.Func) and (op.regions or symbol_name(op) is None)
        ]
