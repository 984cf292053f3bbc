"""The named sequences that a run can reach: those in the payload, and those in libraries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from transformd.interpreter.engine.linking import link
from transformd.ir.core import Operation, clone
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Rewriter

NAMED_SEQUENCE = "transform.named_sequence"
WITH_NAMED_SEQUENCE = "transform.with_named_sequence"


def named_sequences(root: Operation) -> list[FunctionLike]:
    """Those directly in `root`, and then those of the modules inside it, in textual order."""
    own: list[FunctionLike] = []
    nested: list[FunctionLike] = []
    for op in (op for region in root.regions for block in region.blocks for op in block):
        if op.name == "builtin.module":
            nested += named_sequences(op)
        elif op.name == NAMED_SEQUENCE and isinstance(op, FunctionLike):
            own.append(op)
    return own + nested


class Libraries:
    """The libraries that are loaded, linked into one `module`."""

    def __init__(
        self, modules: Sequence[Operation] = (), waiting: Mapping[str, Operation] | None = None
    ) -> None:
        self.waiting = dict(waiting or {})
        """By name, those that a pass will load."""
        self._owed: dict[Operation, list[Operation]] = {}
        self.module = modules[0] if modules else None
        self.lent: dict[Operation, list[Operation]] = {}
        """The copies that each module of the payload was given."""
        for other in modules[1:]:
            link(Rewriter(), modules[0], other)

    def load(self, name: str) -> None:
        module = self.waiting[name]
        self.waiting[name] = clone(module)
        for table in self.lent:
            self._owed.setdefault(table, []).append(self.waiting[name])
        if self.module:
            link(Rewriter(), self.module, module)
        else:
            self.module = module

    def holders(self, root: Operation) -> list[Operation]:
        """The modules in which an entry point is sought, in order."""
        return [root, self.module] if self.module else [root]

    def lend_to(self, rewriter: Rewriter, table: Operation) -> None:
        """Links copies of the libraries' symbols into a module of the payload."""
        if not self.module or self.module.contains(table):
            return
        for module in self._owed.pop(table, []) if table in self.lent else [self.module]:
            copy = clone(module)
            for op in copy.regions[0].entry:
                if symbol_name(op) is None:
                    op.erase()
            self.lent.setdefault(table, []).extend(link(rewriter, table, copy))
