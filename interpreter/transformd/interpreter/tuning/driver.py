"""Writes the entry point that hands each kernel of a payload to its schedule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.interpreter.tuning import library
from transformd.interpreter.tuning.kernels import Kernel
from transformd.ir.core import Operation

_OP = "!transform.any_op"


def script_for(root: Operation, kernels: Sequence[Kernel]) -> str:
    """With the library's schedules, and so with their knobs, which all the kernels share."""
    main = entry_point(root, [(kernel, kernel.sequence) for kernel in kernels])
    return library.bundle([kernel.family for kernel in kernels], main)


def entry_point(root: Operation, calls: Sequence[tuple[Kernel, str]]) -> str:
    """An op is found by its place among those of its name, so this suits one payload only."""
    wanted = {op.name for kernel, _ in calls for op in (kernel.last, *kernel.producers)}
    by_name: dict[str, list[Operation]] = defaultdict(list)
    for op in root.walk():
        if op.name in wanted:
            by_name[op.name].append(op)
    lines, handles = [], {}
    for name, ops in by_name.items():
        stem = "%" + name.partition(".")[2]
        match = f'transform.structured.match ops{{["{name}"]}} in %root : ({_OP}) -> {_OP}'
        if len(ops) == 1:
            lines.append(f"{stem} = {match}")
            handles[ops[0]] = stem
        else:
            types = ", ".join([_OP] * len(ops))
            lines.append(f"{stem}.all = {match}")
            lines.append(
                f"{stem}:{len(ops)} = transform.split_handle {stem}.all : ({_OP}) -> ({types})"
            )
            handles |= {op: f"{stem}#{number}" for number, op in enumerate(ops)}
    for number, (kernel, sequence) in enumerate(calls):
        lines += _call(kernel, sequence, handles, number)
    lines += [
        f'%functions = transform.structured.match ops{{["func.func"]}} in %root : ({_OP}) -> {_OP}',
        f"transform.apply_dce to %functions : {_OP}",
        "transform.yield",
    ]
    head = f"  transform.named_sequence @{DEFAULT_ENTRY_POINT}(%root: {_OP} {{transform.readonly}})"
    return "".join([head, " {\n", *(f"    {line}\n" for line in lines), "  }\n"])


def _call(kernel: Kernel, sequence: str, handles: dict[Operation, str], n: int) -> list[str]:
    op, last, one = handles[kernel.op], handles[kernel.last], f"({_OP}) -> {_OP}"
    lines = [f"// {kernel.title}"]
    if kernel.producers:
        listed = ", ".join(handles[each] for each in kernel.producers)
        lines.append(f"%producers{n} = transform.merge_handles {listed} : {_OP}")
    else:
        lines.append(
            f"%only{n}, %producers{n} = transform.split_handle {last} "
            f"{{fail_on_payload_too_small = false}} : ({_OP}) -> ({_OP}, {_OP})"
        )
    if kernel.order:
        lines += [
            f"%general{n} = transform.structured.generalize {op} : {one}",
            f"%ordered{n} = transform.structured.interchange %general{n} "
            f"iterator_interchange = {list(kernel.order)} : {one}",
        ]
        last = f"%ordered{n}"
    given = [last, f"%producers{n}"]
    if kernel.family in ("matmul", "convolution"):
        if op == last:  # mlir-opt lets no op both read and consume one handle
            lines.append(f"%sum{n} = transform.merge_handles {op} : {_OP}")
        given.insert(0, f"%sum{n}" if op == last else op)
    arguments = f"({', '.join(given)}) : ({', '.join([_OP] * len(given))}) -> ()"
    return [*lines, f"transform.include @{sequence} failures(propagate) {arguments}"]
