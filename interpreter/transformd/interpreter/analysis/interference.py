"""Whether the iterations of a structured op see each other's writes, other than by a reduction."""

from __future__ import annotations

from transformd.ir.core import MemRefType, Value
from transformd.ir.core.traits import ALLOCATES, FREES, READS, WRITES, Isolated
from transformd.ir.dialects import linalg

INDEPENDENT = "no iteration of the op reads memory that another one writes"
_ANY = object()


def iterations_may_interfere(op: linalg.Structured) -> bool:
    """Its body writes to memory, or it reads a buffer elsewhere than it writes it.

    Buffers that come from different arguments or allocations are taken not to overlap.
    """
    if not op.body.is_implied:
        effects = {effect for inner in op.payload for effect in inner.effects()} - ALLOCATES
        if effects & (WRITES | FREES) or (effects & READS and not op.results):
            return True
    if op.results:
        return False
    accesses = list(zip(op.operands, op.maps, strict=True))
    for position in op.init_positions():
        written, map = accesses[position]
        sources = _sources(written)
        for other, access in enumerate(accesses):
            is_in_place = access == (written, map) and map.is_permutation
            if other != position and not is_in_place and _may_meet(sources, _sources(access[0])):
                return True
    return False


def carrying_loops(op: linalg.Structured, number: int) -> list[int]:
    """The loops along which a result takes in the running value of another, as a scan does."""
    if len(op.inits) == 1:
        return []
    body = op.payload
    yielded = dict(zip(body.arguments[op.num_inputs :], body.terminator.operands, strict=True))
    pending, seen = [body.terminator.operands[number]], set()
    while pending:
        if (value := pending.pop()) not in seen:
            seen.add(value)
            if value in yielded:
                pending.append(yielded[value])
            elif value.op and value.block is body:
                pending += [each for inner in value.op.walk() for each in inner.operands]
    maps = [op.maps[each.index] for each in yielded if each in seen]
    loops = range(len(op.iterators))
    return [loop for loop in loops if any(loop not in map.positions for map in maps)]


def _may_meet(first: set[object], second: set[object]) -> bool:
    return bool(first and second) and (_ANY in first | second or not first.isdisjoint(second))


def _sources(buffer: Value) -> set[object]:
    """The arguments, allocations and globals that a buffer may be a view of."""
    found: set[object] = set()
    pending, seen = [buffer], set()
    while pending:
        value = pending.pop()
        if value not in seen and isinstance(value.type, MemRefType):
            seen.add(value)
            op = value.op
            if _is_passed_on(value):
                found.add(_ANY)
            elif op and (viewed := [v for v in op.operands if isinstance(v.type, MemRefType)]):
                pending += viewed
            else:
                found.add(op.attributes["name"] if op and op.name == "memref.get_global" else value)
    return found


def _is_passed_on(value: Value) -> bool:
    """Whether control flow chooses it, as it does a loop's carried value or a branch's result."""
    if value.op:
        return bool(value.op.regions)
    function = value.block.parent if value.block else None
    return not (
        function and Isolated in function.traits and value.block is function.regions[0].entry
    )
