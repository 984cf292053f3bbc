"""Starts a script on a payload, and takes an embedded script out of the result."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine.failures import Definite
from transformd.interpreter.engine.handles import Entity
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE, Libraries, named_sequences
from transformd.ir.core import I64, IntegerAttr, Operation, StringAttr, Symbols
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Rewriter

DEFAULT_ENTRY_POINT = "__transform_main"
_TAG = "transform.target_tag"


def run_script(
    interpreter: Interpreter,
    entry_point: str = DEFAULT_ENTRY_POINT,
    root_tag: str | None = None,
    bind_args: Sequence[str] = (),
) -> None:
    """The entry point gets the op tagged `root_tag`, and an argument for each of `bind_args`."""
    file = interpreter.root
    root = interpreter.root = _tagged(file, root_tag) if root_tag else file
    entry = _entry(interpreter, file, entry_point)
    bound = interpreter.bound = [_selected(root, text) for text in bind_args]
    wanted = len(entry.function_type.inputs) - 1
    if wanted != len(bound):
        raise Definite(
            f"operation expects {wanted} extra value bindings, but {len(bound)} were provided "
            "to the interpreter",
            entry.location,
            "the first argument is the payload's root, and `bind_args` gives each of the others",
        )
    interpreter.run(entry.body.entry, [[root], *bound])


def _entry(interpreter: Interpreter, file: Operation, name: str) -> FunctionLike:
    holders = interpreter.libraries.holders(file)
    candidates = [each for holder in holders for each in named_sequences(holder)]
    entry = next((each for each in candidates if each.sym_name == name), None)
    if entry is None:
        raise Definite(
            f"could not find a nested named sequence with name: {name}",
            file.location,
            _advice_on_entry(holders, candidates, name),
        )
    table = entry.parent
    assert table
    interpreter.libraries.lend_to(interpreter.rewriter, table)
    linked = entry if entry.block else Symbols().table(table)[name]
    assert isinstance(linked, FunctionLike)
    if linked.is_declaration:
        raise Definite(
            "unresolved external named sequence",
            linked.location,
            f"@{name} is only declared: send a library that defines it",
        )
    return linked


def _advice_on_entry(
    holders: Sequence[Operation], candidates: Sequence[FunctionLike], name: str
) -> str:
    for op in (op for holder in holders for op in holder.walk_preorder()):
        if op.name == "transform.sequence" and op.parent and op.parent.name == "builtin.module":
            return (
                f"a top-level `transform.sequence`, as at {op.location.position}, is not run. "
                f"Today it is spelled `module attributes {{{WITH_NAMED_SEQUENCE}}} {{ "
                f"transform.named_sequence @{name}(%root: !transform.any_op "
                "{transform.readonly}) { ... transform.yield } }`"
            )
    if names := ", ".join(f"@{each.sym_name}" for each in candidates[:20]):
        return f"the named sequences are {names}: rename one, or give it as the entry point"
    return f"add `transform.named_sequence @{name}`, or run with no entry point"


def _tagged(file: Operation, tag: str) -> Operation:
    marked = [op for op in file.walk() if _TAG in op.attributes]
    found = [op for op in marked if op.attributes[_TAG] is StringAttr(tag)]
    if not found:
        tags = ", ".join(str(op.attributes[_TAG]) for op in marked[:20])
        raise Definite(
            f'could not find the operation with {_TAG}="{tag}" attribute',
            file.location,
            f"the tags are {tags}" if tags else f"no op has a {_TAG} attribute",
        )
    if len(found) > 1:
        raise Definite(
            f"repeated operation with the target tag '{tag}'",
            found[1].location,
            "the root is one op: give the others another tag",
        ).note("previously seen operation", found[0].location)
    return found[0]


def _selected(root: Operation, text: str) -> list[Entity]:
    """`#1;2` is two integers, `a.b` is the ops of that name, and `^a.b` is their results."""
    if text.startswith("#"):
        return [_integer(root, each) for each in text[1:].split(";")]
    ops = [op for op in root.walk(expand=True) if op.name == text.removeprefix("^")]
    return [value for op in ops for value in op.results] if text.startswith("^") else [*ops]


def _integer(root: Operation, text: str) -> IntegerAttr:
    digits = text.removeprefix("-")
    if not (digits.isdecimal() and len(digits) < 20 and -(1 << 63) <= int(text) < 1 << 63):
        raise Definite(
            f"failed to parse integer pass argument {text}",
            root.location,
            "a bound param is a list of 64-bit integers, such as #1;2;3",
        )
    return IntegerAttr(int(text), I64)


def remove_script(rewriter: Rewriter, root: Operation, libraries: Libraries) -> None:
    """Erases the named sequences, what libraries added, and the modules that held nothing else."""
    lent = [op for ops in libraries.lent.values() for op in ops]
    for op in [*lent, *named_sequences(root)]:
        if module := op.parent:
            rewriter.erase(op)
            rewriter.set_attribute(module, WITH_NAMED_SEQUENCE, None)
            if module is not root and module.regions[0].entry.first is None:
                rewriter.erase(module)
