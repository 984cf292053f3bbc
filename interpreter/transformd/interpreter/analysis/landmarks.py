"""Finds a payload's calls and assertions once, so that a question need not search for them."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.interpreter.analysis.value_bounds import Precondition
from transformd.ir.core import ArrayAttr, Attribute, Operation, StringAttr, SymbolRefAttr, Symbols
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import Isolated
from transformd.ir.interfaces.call import CallLike
from transformd.ir.rewrite import Listener, Rewriter

_PRIVATE = StringAttr("private")


class Landmarks(Listener):
    """It starts to listen to `rewriter` with the first question, so most runs pay nothing."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._root: Operation | None = None
        self._symbols = Symbols()
        self._mentions: dict[str, dict[Operation, None]] = {}
        self._assertions: dict[Operation | None, dict[Operation, None]] = {}

    def calls(self, function: Operation) -> list[CallLike]:
        models = map(CallLike.of, self._users(function))
        return [call for call in models if call and self.callee(call) is function]

    def has_other_callers(self, function: Operation) -> bool:
        """Whether it may be called in a way that `calls` does not show."""
        calls = self.calls(function)
        is_private = function.attributes.get("sym_visibility") is _PRIVATE
        return not (is_private and calls) or len(calls) < len(self._users(function))

    def callee(self, call: CallLike) -> Operation | None:
        self._survey(call.op)
        name = call.callee()
        return self._symbols.lookup(call.op, name) if isinstance(name, str) else None

    def assertions_before(self, op: Operation) -> Iterator[Operation]:
        """Those that lie ahead of it in its block, or in a block around it."""
        self._survey(op)
        for assertion in self._assertions.get(_isolating(op), ()):
            peer = assertion.block.ancestor_of(op) if assertion.block else None
            if peer and assertion.is_before(peer):
                yield assertion

    def _users(self, function: Operation) -> list[Operation]:
        root = self._survey(function)
        mentions = self._mentions.get(symbol_name(function) or "", ())
        return [op for op in mentions if root.contains(op)]

    def _survey(self, inside: Operation) -> Operation:
        *_, root = inside, *inside.ancestors()
        if root is not self._root:
            self._root, self._symbols = root, Symbols()
            self._mentions, self._assertions = {}, {}
            for op in root.walk():
                self._note(op)
            if self not in self._rewriter.listeners:
                self._rewriter.listeners.append(self)
        return root

    def _note(self, op: Operation) -> None:
        for attribute in op.attributes.values():
            if type(attribute) is SymbolRefAttr or type(attribute) is ArrayAttr:
                for name in _names_in(attribute):
                    self._mentions.setdefault(name, {})[op] = None
        if not op.results and (model := Precondition.of(op)) and model.is_assertion:
            self._assertions.setdefault(_isolating(op), {})[op] = None

    def inserted(self, op: Operation) -> None:
        if Isolated in op.traits:  # its ops may have come along unannounced
            self._root = None
        else:
            self._note(op)

    def modified(self, op: Operation) -> None:
        self.inserted(op)

    def restructured(self, op: Operation) -> None:
        self.inserted(op)


def _names_in(attribute: Attribute) -> list[str]:
    if isinstance(attribute, ArrayAttr):
        return [name for each in attribute.elements for name in _names_in(each)]
    return [attribute.root, *attribute.nested] if isinstance(attribute, SymbolRefAttr) else []


def _isolating(op: Operation) -> Operation | None:
    return next((each for each in op.ancestors() if Isolated in each.traits), None)
