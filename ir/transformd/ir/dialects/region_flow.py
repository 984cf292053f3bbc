"""Checks that the values sent into or out of a region are those that the other end takes."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Operation, Region, Value


def check_edge(
    op: Operation,
    source: Operation,
    sent: Sequence[Value],
    target: Region | None,
    received: Sequence[Value],
) -> None:
    """`source` is `op` itself or one of its terminators. No `target` means the results of `op`."""
    if [value.type for value in sent] == [value.type for value in received]:
        return
    origin = "parent" if source is op else f"Operation {source.name}"
    end = f"Region #{op.regions.index(target)}" if target else "parent"
    edge = f"along control flow edge from {origin} to {end}"
    problem = (
        f"region branch point has {len(sent)} operands, "
        f"but region successor needs {len(received)} inputs"
    )
    if len(sent) == len(received):
        index = next(n for n, value in enumerate(sent) if value.type is not received[n].type)
        problem = (
            f"successor operand type #{index} '{sent[index].type}' should match "
            f"successor input type #{index} '{received[index].type}'"
        )
    raise op.error(f"{edge}: {problem}").note("region branch point", source.location)
