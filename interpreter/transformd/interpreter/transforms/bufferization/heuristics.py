"""The order in which operands are decided. Of two that conflict, the later one gets the copy."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.ir.core import Operation
from transformd.ir.core.traits import Terminator


def decision_order(flow: Dataflow) -> list[Operation]:
    ops = list(flow.uses)
    heuristic = flow.options.analysis_heuristic
    if heuristic == "top-down":
        return ops
    if heuristic == "fuzzer":
        return _shuffled(ops, flow.options.analysis_fuzzer_seed)
    if heuristic == "bottom-up":
        return ops[::-1]
    rest = [op for op in reversed(flow.root.walk_preorder()) if op in flow.uses]
    return list(dict.fromkeys([*_behind_terminators(flow), *rest]))


def _behind_terminators(flow: Dataflow) -> dict[Operation, None]:
    """Each op that leaves a region, and then those that make the buffers that it passes on."""
    found: dict[Operation, None] = {}
    for end, uses in flow.uses.items():
        if Terminator in end.traits and not end.successors and end not in found:
            found[end] = None
            pending = [use.value for use in uses]
            while pending:
                value = pending.pop()
                if value.op and value.op in flow.uses and value.op not in found:
                    found[value.op] = None
                    pending += [use.value for use in flow.sources(value)]
    return found


def _shuffled(ops: list[Operation], seed: int) -> list[Operation]:
    """With the numbers of C++'s mt19937, so that a seed means what it does to mlir-opt."""
    from numpy.random import RandomState  # only this heuristic pays for the import

    draws = RandomState(seed % 2**32).randint(2**32, size=len(ops), dtype="uint32")
    for at, draw in enumerate(draws.tolist()):
        other = at + draw % (len(ops) - at)
        ops[at], ops[other] = ops[other], ops[at]
    return ops
