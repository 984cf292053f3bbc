"""Finds the functions of two payloads, and which of them may behave differently."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial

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


def symbols_named(user: Operation, symbols: Symbols | None = None) -> list[Operation]:
    """The functions and globals that an op, or an op inside it, names."""
    symbols = symbols or Symbols()
    found = (
        symbols.lookup(op, attribute)
        for op in user.walk()
        for attribute in op.attributes.values()
        if isinstance(attribute, SymbolRefAttr)
    )
    return [each for each in dict.fromkeys(found) if each and each is not user]


def reached_from(
    function: Operation, uses: Callable[[Operation], list[Operation]] | None = None
) -> list[Operation]:
    """The function, then all that it names, however indirectly."""
    uses = uses or partial(symbols_named, symbols=Symbols())
    reached = {function: None}
    pending = [function]
    while pending:
        new = [each for each in uses(pending.pop()) if each not in reached]
        reached.update(dict.fromkeys(new))
        pending += new
    return list(reached)


class Payload:
    def __init__(self, root: Operation) -> None:
        self.ops = list(_top_level(root))
        self.functions: dict[Key, func.Func] = {}
        seen: Counter[str] = Counter()
        for op in self.ops:
            if isinstance(op, func.Func) and not op.is_declaration:
                self.functions[op.sym_name, seen[op.sym_name]] = op
                seen[op.sym_name] += 1
        self.key_of = {function: key for key, function in self.functions.items()}.get
        self.uses = cache(partial(symbols_named, symbols=Symbols()))

    def reached(self, function: Operation) -> list[Operation]:
        return reached_from(function, self.uses)

    @cached_property
    def helpers(self) -> set[Operation]:
        """The private functions that have callers, and so owe nothing to any other inputs."""
        functions = self.functions.values()
        used = {callee for function in functions for callee in self.uses(function)}
        return {each for each in functions if each in used and each.sym_visibility == "private"}

    def loose_code(self) -> list[str]:
        """What computes something outside any `func.func`."""
        return [
            print_ir(op, PrintOptions())
            for op in self.ops
            if not isinstance(op, func.Func) and (op.regions or symbol_name(op) is None)
        ]
