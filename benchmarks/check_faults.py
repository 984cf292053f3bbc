"""Seeds faults into the ops that a script changed, and counts what the check says of each.

Usage: python benchmarks/check_faults.py [--script FILE] [--faults N] PAYLOAD...

A payload with no `--script` holds its own. Each gets up to N faults of each kind.
"""

from __future__ import annotations

import itertools
import random
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from transformd.interpreter import api
from transformd.interpreter.executor.check import compare
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.meter import REQUESTED_WORK
from transformd.interpreter.executor.verdicts import Check
from transformd.ir.core import INDEX, DiagnosticError, IntegerAttr, Operation, Value
from transformd.ir.core.attributes import DenseArrayAttr
from transformd.ir.core.traits import Commutative
from transformd.ir.define import verify
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, func, linalg, memref, scf, tensor
from transformd.ir.interfaces.subset import SubsetOp

Seed = Callable[[], None]


def _shift(user: Operation, at: int, kind: type[Operation], amount: Value | int) -> None:
    """Adds to an operand, or takes from it."""
    assert user.block
    place = user.parent if isinstance(user, tensor.ParallelInsertSlice) else user
    assert place and place.block
    if isinstance(amount, int):
        constant = arith.Constant((), [INDEX], {"value": IntegerAttr(amount, INDEX)})
        amount = place.block.insert(constant, place).results[0]
    shifted = kind([user.operands[at], amount], [amount.type], location=user.location)
    user.set_operand(at, place.block.insert(shifted, place).results[0])


def _trips(value: Value) -> int:
    """Of the loop that counts with the value, if that is known."""
    loop = value.block.parent if value.block and value.op is None else None
    if not isinstance(loop, scf.For):
        return 0
    lower, upper, step = map(constant_int, loop.operands[:3])
    return 0 if lower is None or upper is None or not step else len(range(lower, upper, step))


def _is_never_read(op: Operation) -> bool:
    """Whether it takes a slice that is only overwritten, so that any slice would do."""
    return isinstance(op, tensor.ExtractSlice) and all(
        isinstance(user, linalg.Structured)
        and not any(user.payload_uses(n) for n, v in enumerate(user.operands) if v.op is op)
        for user in op.result.users
        if not isinstance(user, tensor.Dim)
    )


def wrong_offsets(op: Operation) -> Iterator[Seed]:
    """An offset of a slice or an access that varies is one too large, or always 0."""
    access = SubsetOp.of(op)
    subset = access.subset() if access else None
    offsets = op.offsets if isinstance(op, memref.SubView) else subset.offsets if subset else ()
    for offset in () if _is_never_read(op) else offsets:
        if isinstance(offset, Value) and constant_int(offset) is None:
            at = op.operands.index(offset)
            yield partial(_shift, op, at, arith.AddI, 1)
            if _trips(offset) > 1:
                yield partial(_shift, op, at, arith.SubI, offset)


def lost_tiles(op: Operation) -> Iterator[Seed]:
    """A loop lacks its first iteration, or its last."""
    if isinstance(op, scf.For):
        yield lambda: _shift(op, 0, arith.AddI, op.operands[2])
        yield lambda: _shift(op, 1, arith.SubI, op.operands[2])
    elif isinstance(op, scf.Forall):
        bounds = op.attributes["staticUpperBound"]
        assert isinstance(bounds, DenseArrayAttr)
        for axis, bound in enumerate(bounds.values):
            if bound > 0 and isinstance(step := op.steps[axis], int):
                values = (*bounds.values[:axis], max(bound - step, 0), *bounds.values[axis + 1 :])
                fewer = DenseArrayAttr(bounds.element, values)
                yield lambda fewer=fewer: op.attributes.update(staticUpperBound=fewer)


def swapped_operands(op: Operation) -> Iterator[Seed]:
    """Two operands of one type change places: inputs, indices, or the sides of a subtraction."""
    if isinstance(op, linalg.Structured):
        places = range(op.num_inputs if len(set(op.maps[: op.num_inputs])) > 1 else 0)
    elif SubsetOp.of(op) or isinstance(op, memref.SubView):
        places = range(1, 0 if _is_never_read(op) else len(op.operands))
    else:
        places = range(
            2 * (isinstance(op, arith.SubF | arith.DivF) and Commutative not in op.traits)
        )
    for first, second in itertools.pairwise(places):
        one, other = op.operands[first], op.operands[second]
        may_be_equal = one.type is INDEX and max(_trips(one), _trips(other)) < 2
        if one is not other and one.type is other.type and not may_be_equal:

            def swap(first: int = first, second: int = second) -> None:
                operands = list(op.operands)
                operands[first], operands[second] = operands[second], operands[first]
                op.set_operands(operands)

            yield swap


KINDS = {
    "wrong offset": wrong_offsets,
    "lost tile": lost_tiles,
    "swapped operand": swapped_operands,
}


def _changed_ops(before: Operation, after: Operation) -> list[Operation]:
    prints = Fingerprints()
    old = {prints.of(op).number for op in before.walk() if isinstance(op.parent, func.Func)}
    tops = [op for op in after.walk() if isinstance(op.parent, func.Func)]
    return [
        op
        for top in tops
        if prints.of(top).number not in old
        for op in top.walk()
        if op.is_used or not op.results
    ]


def verdicts(payload: str, result: str, count: int) -> Iterator[tuple[str, Operation, Check]]:
    """For each fault: its kind, the op that has it, and what the check says."""
    before, rng = api.read(payload, "before"), random.Random(0)
    for kind, seeds_of in KINDS.items():

        def sites(
            root: Operation, seeds_of: Callable[[Operation], Iterator[Seed]] = seeds_of
        ) -> list[tuple[Operation, Seed]]:
            return [(op, seed) for op in _changed_ops(before, root) for seed in seeds_of(op)]

        total = len(sites(api.read(result, "after")))
        for number in rng.sample(range(total), min(count, total)):
            after = api.read(result, "after")
            op, seed = sites(after)[number]
            seed()
            try:
                verify(after)
            except DiagnosticError:
                continue
            yield kind, op, compare(before, after, {}, REQUESTED_WORK).check


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("payloads", nargs="+", type=Path)
    parser.add_argument("--script", type=Path)
    parser.add_argument("--faults", type=int, default=3)
    options = parser.parse_args()
    script = options.script and options.script.read_text()
    totals: Counter[str] = Counter()
    for path in options.payloads:
        payload = path.read_text()
        result = api.run(api.Request(payload, script, check="off")).ir
        if result is None:
            print(f"{path.name}: the script does not run")
            continue
        start = time.process_time()
        right = api.compare(api.CompareRequest(payload, result)).check.verdict
        seconds, counts = time.process_time() - start, Counter[str]()
        for kind, op, check in verdicts(payload, result, options.faults):
            counts[check.verdict] += 1
            if check.verdict != "different":
                print(f"  {kind} in {op}: {check}")
        print(f"{path.name}: {right} in {seconds:.1f} s; faults: {dict(counts)}", flush=True)
        totals += counts
    print(f"all {totals.total()} faults: {dict(totals)}")


if __name__ == "__main__":
    main()
