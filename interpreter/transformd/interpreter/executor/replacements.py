"""Tests what a rewrite put in place of some ops, or of a function.

Both entry points answer with a `Check`, raise nothing and leave the IR as it is:

- `same`: the changed ops ran and agreed.
- `different`: `reason`, `kind`, `shapes` and `example` are the witness.
- `not_checked`: `reason` says what stood in the way.

Importing this module loads NumPy.
"""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.executor.check import compare_function
from transformd.interpreter.executor.cutouts import backward_slice, cut_out, inputs_of
from transformd.interpreter.executor.meter import DEFAULT_WORK
from transformd.interpreter.executor.verdicts import Check
from transformd.ir.core import FloatType, Operation, RankedTensorType, Value

__all__ = ["compare_function", "compare_ops"]


def compare_ops(
    before: Sequence[Operation],
    after: Sequence[Operation],
    replacements: Sequence[tuple[Value, Value]] | None = None,
    work: int = DEFAULT_WORK,
) -> Check:
    """Whether the ops `after` do what the ops `before` do, for any contents of their operands.

    Call it before the old ops are erased. Each list is in program order, and the new ops need not
    be attached. `replacements` pairs each old value with its new one; by default, those are the
    results of the last op of each list. The buffers that the ops use are compared too.
    """
    if replacements is None:
        old, new = (ops[-1].results if ops else [] for ops in (before, after))
        if len(old) != len(new):
            return Check("not_checked", f"{len(old)} results were replaced by {len(new)}")
        replacements = [*zip(old, new, strict=True)]
    results = [old for old, _ in replacements], [new for _, new in replacements]
    sides = [_with_context(*side) for side in zip((before, after), results, strict=True)]
    arguments = [[value] for value in dict.fromkeys(v for _, free in sides for v in free)]
    first, second = (
        cut_out(ops, arguments, values, before[0])
        for (ops, _), values in zip(sides, results, strict=True)
    )
    return compare_function(first, second, work=work)


def _with_context(
    ops: Sequence[Operation], results: Sequence[Value]
) -> tuple[list[Operation], list[Value]]:
    """The ops, after those that give them their constants, sizes and views; and what stays free."""
    own = set(ops)
    needed = [v for v in (*(v for op in ops for v in inputs_of(op)), *results) if v.op not in own]
    context, free = backward_slice(needed, _is_free)
    return [*context, *ops], free


def _is_free(value: Value) -> bool:
    """Contents are free. Sizes, indices and views are not, since they are tied to each other."""
    op, type = value.op, value.type
    assert op
    if op.effects():
        return True
    has_no_sizes = isinstance(type, FloatType) or (
        isinstance(type, RankedTensorType) and type.is_static
    )
    return has_no_sizes and (bool(op.operands) or bool(op.regions))
