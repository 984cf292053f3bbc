"""Tunes a payload that has no script: one search for each distinct kernel, with the library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from transformd.interpreter import api
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.interpreter.ops.core.control import Include
from transformd.interpreter.ops.core.sequences import NamedSequence
from transformd.interpreter.ops.tune.pinning import Script
from transformd.interpreter.tuning import driver, kernels
from transformd.interpreter.tuning.kernels import Kernel
from transformd.ir.core import Symbols
from transformd.ir.dialects import func
from transformd.ir.text import parse, print_ir
from transformd.service.measuring.search import Search


class Piece(NamedTuple):
    """A kernel as a payload of its own, the script for that, and each place where it occurs."""

    payload: str
    script: str
    occurrences: list[Kernel]


class Model:
    """Raises a `DiagnosticError` if the payload does not read. `function` narrows it to one."""

    def __init__(self, text: str, name: str, function: str | None = None) -> None:
        self.root = api.read(text, name)
        found, self.uncovered = kernels.find(self.root)
        pieces: dict[str, Piece] = {}
        for kernel in found:
            home = kernel.op.enclosing(func.Func)
            if function is None or (home and home.sym_name == function.removeprefix("@")):
                alone, copy = kernel.alone()
                if (payload := print_ir(alone)) not in pieces:
                    pieces[payload] = Piece(payload, driver.script_for(alone, [copy]), [])
                pieces[payload].occurrences.append(kernel)
        self.pieces = sorted(
            pieces.values(), key=lambda each: -sum(k.iterations for k in each.occurrences)
        )

    def pinned_script(self, searches: Sequence[Search], keep: Callable[[Search], bool]) -> str:
        """For the whole payload, from the best of each search that is to be kept."""
        script, calls = Script(DEFAULT_ENTRY_POINT), []
        for piece, search in zip(self.pieces, searches, strict=True):
            if search.best and search.best.pinned_script and keep(search):
                name = script.add(_schedule_in(search.best.pinned_script))
                calls += [(kernel, name) for kernel in piece.occurrences]
        start, _, rest = script.text().partition("\n")
        return f"{start}\n{driver.entry_point(self.root, calls)}{rest}"


def _schedule_in(pinned_script: str) -> NamedSequence:
    """What the entry point includes."""
    module, symbols = parse(pinned_script, "script"), Symbols()
    main = symbols.table(module)[DEFAULT_ENTRY_POINT]
    (call,) = (op for op in main.walk() if isinstance(op, Include))
    found = symbols.lookup(call, call.target)
    assert isinstance(found, NamedSequence)
    return found
