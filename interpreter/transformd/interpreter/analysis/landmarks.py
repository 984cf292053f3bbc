"""Finds a payload's calls and assertions once, so that a question need not search for them."""

from __future__ import annotations

from transformd.interpreter.analysis.value_bounds import Precondition
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    Operation,
    StringAttr,
    SymbolRefAttr,
    Symbols,
    Value,
)
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import Isolated
from transformd.ir.dialects import gpu
from transformd.ir.interfaces.call import CallLike
from transformd.ir.rewrite import Listener, Rewriter

_PRIVATE = StringAttr("private")


class Landmarks(Listener):
    """It starts to listen to `rewriter` with the first question, so most runs pay nothing."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._root: Operation | None = None
        self.symbols = Symbols()
        self._mentions: dict[str, dict[Operation, None]] = {}
        self._assertions: dict[Operation | None, dict[Operation, None]] = {}
        self._with_barriers: set[Operation | None] = set()

    def calls(self, function: Operation) -> list[CallLike]:
        models = map(CallLike.of, self._users(function))
        return [call for call in models if call and self.callee(call) is function]

    def possible_calls(self, function: Operation) -> list[CallLike]:
        """Its calls, and if its address is taken, each indirect call of a function of its type."""
        calls, users = self.calls(function), self._users(function)
        types = {type for op in users if not CallLike.of(op) for type in op.result_types}
        for call in map(CallLike.of, self._survey(function).walk() if types else ()):
            if call and isinstance(callee := call.callee(), Value) and callee.type in types:
                calls.append(call)
        return calls

    def has_other_callers(self, function: Operation) -> bool:
        """Whether it may be called in a way that `calls` does not show."""
        calls = self.calls(function)
        is_private = function.attributes.get("sym_visibility") is _PRIVATE
        return not (is_private and calls) or len(calls) < len(self._users(function))

    def callee(self, call: CallLike) -> Operation | None:
        self._survey(call.op)
        name = call.callee()
        return self.symbols.lookup(call.op, name) if isinstance(name, str) else None

    def assertions_in(self, function: Operation) -> list[Operation]:
        self._survey(function)
        return [op for op in self._assertions.get(function, ()) if function.contains(op)]

    def checks_beside(self, op: Operation) -> list[Operation]:
        """The assertions of its function, and its calls of functions that have some."""
        root, own = self._survey(op), _isolating(op)
        holders = [each for each in self._assertions if each and root.contains(each)]
        calls = [call.op for each in holders for call in self.calls(each)]
        return [*self.assertions_in(own), *filter(own.contains, calls)] if own else []

    def has_barrier(self, op: Operation) -> bool:
        """Whether the function that it is, or is in, waits for other threads."""
        self._survey(op)
        return (op if Isolated in op.traits else _isolating(op)) in self._with_barriers

    def _users(self, function: Operation) -> list[Operation]:
        root = self._survey(function)
        mentions = self._mentions.get(symbol_name(function) or "", ())
        return [op for op in mentions if root.contains(op)]

    def _survey(self, inside: Operation) -> Operation:
        *_, root = inside, *inside.ancestors()
        if root is not self._root:
            self._root, self.symbols = root, Symbols()
            self._mentions, self._assertions, self._with_barriers = {}, {}, set()
            for op in root.walk():
                self._note(op)
            if self not in self._rewriter.listeners:
                self._rewriter.listeners.append(self)
        return root

    def _note(self, op: Operation) -> None:
        for attribute in op.peek_attributes().values():
            if type(attribute) is SymbolRefAttr or type(attribute) is ArrayAttr:
                for name in _names_in(attribute):
                    self._mentions.setdefault(name, {})[op] = None
        if is_assertion(op):
            self._assertions.setdefault(_isolating(op), {})[op] = None
        if isinstance(op, gpu.Barrier):
            self._with_barriers.add(_isolating(op))

    def inserted(self, op: Operation) -> None:
        if Isolated in op.traits:  # its ops may have come along unannounced
            self._root = None
        else:
            self._note(op)

    def modified(self, op: Operation) -> None:
        self.inserted(op)

    def restructured(self, op: Operation) -> None:
        self.inserted(op)


def is_assertion(op: Operation) -> bool:
    model = None if op.results else Precondition.of(op)
    return model is not None and model.is_assertion


def _names_in(attribute: Attribute) -> list[str]:
    if isinstance(attribute, ArrayAttr):
        return [name for each in attribute.elements for name in _names_in(each)]
    return [attribute.root, *attribute.nested] if isinstance(attribute, SymbolRefAttr) else []


def _isolating(op: Operation) -> Operation | None:
    return next((each for each in op.ancestors() if Isolated in each.traits), None)
