"""What agreement must rest on: each changed op ran, and a fault in it would have shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence

from transformd.interpreter.executor.disturbance import holds_numbers, outputs_of
from transformd.interpreter.executor.fingerprints import Fingerprints
from transformd.interpreter.executor.runner import Runner
from transformd.ir.core import Block, Operation, Region, ShapedType, Value
from transformd.ir.core.traits import ConstantLike, Elementwise
from transformd.ir.core.types import ContainerType, element_of
from transformd.ir.dialects import func, linalg, memref, tensor
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch


def idle_ops(
    runner: Runner, others: Sequence[Operation], pinned: Collection[Value], prints: Fingerprints
) -> Iterator[Operation]:
    """The changed loops and branches with a part that never ran, though some input may run it.

    `others` are the functions of the other side, and `pinned` the arguments with given sizes.
    """
    unchanged: set[int] | None = None
    for part in runner.compiled:
        op = None if part in runner.ran else _decider(part, runner.ran)
        if op is None:
            continue
        # A sample may pass over the one iteration that takes a branch.
        may_be_skipped = not runner.has_run_whole and not LoopLike.of(op)
        is_empty = isinstance(part, Region) or (part.first is part.last and not part.last.operands)  # type: ignore[union-attr]
        if not may_be_skipped and (is_empty or not _depends_on_inputs(op, pinned)):
            continue
        if unchanged is None:
            inner = (each for other in others for each in other.walk() if each.regions)
            unchanged = {prints.of(each).number for each in inner}
        holder = op.parent if op.successors else op
        if holder and prints.of(holder).number not in unchanged:
            yield op


def _decider(part: Block | Region, ran: Collection[Block | Region]) -> Operation | None:
    """The op that ran, and chose not to run `part`."""
    if isinstance(part, Block) and part.jumps:
        return next((jump for jump in part.jumps if jump.block in ran), None)
    op = part.parent if isinstance(part, Block) else part.op
    return op if op and op.block in ran and (LoopLike.of(op) or RegionBranch.of(op)) else None


def _controls(op: Operation) -> list[Value]:
    if op.successors:
        return op.operands[:1]
    if isinstance(op, ForLoop):
        return op.operands[: len(op.operands) - len(op.results)]
    model = LoopLike.of(op)
    if model and model.ranges() is None:
        return [value for each in op.walk() for value in each.operands]
    return [value for value in op.operands if not isinstance(value.type, ContainerType)]


def _depends_on_inputs(op: Operation, pinned: Collection[Value]) -> bool:
    """Whether other arguments could steer `op` another way. Of a container, the sizes count."""
    pending, seen = _controls(op), set[Value]()
    while pending:
        value = pending.pop()
        is_container = isinstance(value.type, ContainerType)
        is_fixed = isinstance(value.type, ShapedType) and value.type.is_static
        if value in seen or value in pinned or is_fixed:
            continue
        seen.add(value)
        if maker := value.op:
            reads = any(isinstance(type, ContainerType) for type in maker.operand_types)
            is_size = is_container or isinstance(maker, tensor.Dim | memref.Dim)
            if not is_size and (reads or maker.regions or maker.effects()):
                return True
            pending += maker.operands
            continue
        block = value.block
        assert block and block.parent
        if block.jumps:
            pending += [each for jump in block.jumps for each in jump.operands]
        elif not LoopLike.of(block.parent):
            return True
        elif is_container:
            pending += block.parent.operands
        else:
            pending += _controls(block.parent)
            if isinstance(block.parent, ForLoop) and value.index:
                pending += [
                    each[value.index - 1] for each in (block.parent.inits, block.parent.yielded)
                ]
    return False


def changed_ops(
    before: Sequence[Operation], after: Sequence[Operation], prints: Fingerprints
) -> list[Operation]:
    """The ops of the original that the other side lacks, or gives other operands.

    Those whose results are returned as they are need no test, and are left out.
    """

    def wiring(op: Operation) -> Hashable:
        number, inputs = prints.of(op)
        return number, *[prints.of(v.op).number if v.op else v.index for v in inputs]

    def arithmetic(op: Operation) -> Hashable:
        return op.name, element_of(op.results[0].type), frozenset(op.attributes.items())

    old, new = ([op for each in side for op in _live_ops(each)] for side in (before, after))
    found = [
        *_surplus(old, new, _is_stage, wiring),
        *_surplus(old, new, _is_arithmetic, arithmetic),
    ]
    returned = set(before[0].regions[0].blocks[-1].terminator.operands)
    return [op for op in dict.fromkeys(found) if returned.isdisjoint(op.results)]


def _surplus(
    old: list[Operation],
    new: list[Operation],
    counts: Callable[[Operation], bool],
    key: Callable[[Operation], Hashable],
) -> list[Operation]:
    keys = {op: key(op) for op in old if counts(op)}
    lost = Counter(keys.values()) - Counter(key(op) for op in new if counts(op))
    return [op for op, each in keys.items() if each in lost]


def _live_ops(function: Operation) -> list[Operation]:
    """Without those that have no effect, and whose results nothing reads."""
    live: dict[Operation | None, None] = {}
    for op in reversed(function.walk(expand=True)):
        is_read = any(
            user in live and _reads(user, result) for result in op.results for user in result.uses
        )
        is_in_loop = op.block is not None and bool(op.block.successors)
        if op is function or (
            op.parent in live and (is_read or is_in_loop or not op.results or op.effects())
        ):
            live[op] = None
    return [op for op in reversed(live) if op and op is not function]


def _reads(user: Operation, value: Value) -> bool:
    if isinstance(user, linalg.Structured):
        if value not in user.inits and any(
            0 in getattr(t, "shape", ()) for t in user.operand_types
        ):
            return False
        return any(each is value and user.payload_uses(n) for n, each in enumerate(user.operands))
    return not isinstance(user, tensor.Dim)


def _is_stage(op: Operation) -> bool:
    """Whether it computes whole tensors or buffers."""
    is_top = isinstance(op.parent, func.Func) and (bool(op.regions) or Elementwise in op.traits)
    if isinstance(op, linalg.Fill) or not (is_top or isinstance(op, linalg.Structured)):
        return False
    return any(isinstance(each.type, ContainerType) for each in outputs_of(op))


def _is_arithmetic(op: Operation) -> bool:
    if Elementwise not in op.traits or ConstantLike in op.traits or not op.results:
        return False
    is_written_out = not (op.block and op.block.region and op.block.region.is_implied)
    return is_written_out and all(map(holds_numbers, (*op.operands, *op.results)))
