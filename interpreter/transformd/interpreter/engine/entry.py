"""Starts a script on a payload, and takes an embedded script out of the result."""

from __future__ import annotations

from transformd.interpreter.engine.failures import Definite
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE, named_sequences
from transformd.ir.core import Operation
from transformd.ir.rewrite import Rewriter

DEFAULT_ENTRY_POINT = "__transform_main"


def run_script(interpreter: Interpreter, entry_point: str = DEFAULT_ENTRY_POINT) -> None:
    root = interpreter.root
    candidates = interpreter.libraries.candidates(root)
    entry = next((each for each in candidates if each.sym_name == entry_point), None)
    if entry is None:
        names = ", ".join(f"@{each.sym_name}" for each in candidates[:20])
        raise Definite(
            f"could not find a nested named sequence with name: {entry_point}",
            root.location,
            f"the named sequences are {names}: rename one, or give it as the entry point"
            if names
            else f"add `transform.named_sequence @{entry_point}`, or run with no entry point",
        )
    arguments = entry.body.entry.arguments
    if len(arguments) != 1:
        raise Definite(
            f"operation expects {len(arguments) - 1} extra value bindings, but 0 were provided "
            "to the interpreter",
            entry.location,
        )
    interpreter.run(entry.body.entry, [[root]])


def remove_script(rewriter: Rewriter, root: Operation) -> None:
    """Erases the named sequences, and the modules that held nothing else."""
    for sequence in named_sequences(root):
        module = sequence.parent
        assert module
        rewriter.erase(sequence)
        rewriter.set_attribute(module, WITH_NAMED_SEQUENCE, None)
        if module is not root and module.regions[0].entry.first is None:
            rewriter.erase(module)
