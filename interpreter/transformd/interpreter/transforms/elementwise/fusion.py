"""Computes an input of a `linalg.generic` in its body, in place of the generic that made it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.ir.core import AffineMap, Block, Operation, Region, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg.loop_bounds import loop_sources
from transformd.ir.rewrite import Point, Rewriter

T = TypeVar("T")


def gives_every_extent(maps: Sequence[AffineMap], loops: int) -> bool:
    """Whether each of so many loops has an axis that it alone indexes."""
    return len({loop for map in maps for loop in map.positions} - {None}) == loops


class Fuser:
    """The rule generic(generic(xs), ys) -> generic(xs, ys), where the inner one has no other use.

    The producer's body becomes the fused op's, and is read at most once, so that the steps along
    a chain do not each pay for all that came before.
    """

    def __init__(self) -> None:
        self._plain: set[Block] = set()
        """Bodies that are known to have no effect and no `linalg.index`."""

    def __call__(self, consumer: linalg.Generic, rewriter: Rewriter) -> bool:
        for number, value in enumerate(consumer.inputs):
            producer = value.op
            if not isinstance(producer, linalg.Generic) or not has_one_use(producer):
                continue
            plan = _plan(producer, consumer, number)
            if plan and self._may_move(producer, consumer):
                self._fuse(rewriter, producer, consumer, number, *plan)
                return True
        return False

    def _may_move(self, producer: linalg.Generic, consumer: linalg.Generic) -> bool:
        """The body will run later, and once for each use of an element."""
        if producer.payload in self._plain or not (effects := producer.effects()):
            return True
        return effects == {"read"} and _nothing_writes_up_to(producer, consumer)

    def _fuse(
        self,
        rewriter: Rewriter,
        producer: linalg.Generic,
        consumer: linalg.Generic,
        number: int,
        loops: tuple[AffineExpr, ...],
        kept: list[int],
    ) -> None:
        body, rest, rank = producer.payload, consumer.payload, len(consumer.iterators)
        is_plain = body in self._plain or _is_plain(body)
        taken = [*range(producer.num_inputs), *kept]

        def merged(first: Sequence[T], second: Sequence[T]) -> list[T]:
            """What the producer and the consumer have for each operand, in the fused op's order."""
            inputs, inits = producer.num_inputs, consumer.num_inputs
            return [
                *second[:number],
                *first[:inputs],
                *second[number + 1 : inits],
                *first[inputs:],
                *second[inits:],
            ]

        operands = merged([producer.operands[n] for n in taken], consumer.operands)
        maps = merged([_on_loops(producer.maps[n], loops, rank) for n in taken], consumer.maps)
        count = producer.num_inputs + consumer.num_inputs - 1
        fused = rewriter.insert(
            linalg.Generic.of(
                operands[:count], operands[count:], maps, consumer.iterators, Region()
            )
        )
        own = [body.arguments[n] for n in taken]
        rewriter.inline_region(producer.body, fused.body)
        if not is_plain:
            _renumber_indices(rewriter, body, loops, rank)
        if is_plain and _is_plain(rest):
            self._plain.add(body)
        else:
            self._plain.discard(body)
        end = body.terminator
        made = list(end.operands)
        rewriter.erase(end)
        arguments = [
            made[consumer.operands[number].index]
            if old.index == number
            else rewriter.add_argument(body, old.type, old.location)
            for old in rest.arguments
        ]
        rewriter.set_arguments(body, merged(own, arguments))
        rewriter.inline_block(rest, Point.end(body), arguments)
        if kept:
            extra = [made[position - producer.num_inputs] for position in kept]
            rewriter.set_operands(body.terminator, [*extra, *body.terminator.operands])
        rewriter.replace(consumer, fused.results[len(kept) :])
        rewriter.erase(producer)


def has_one_use(op: Operation) -> bool:
    """Of all its results together."""
    used = [result for result in op.results if result.uses]
    return len(used) == 1 and used[0].has_one_use


def _is_plain(body: Block) -> bool:
    return not any(isinstance(op, linalg.Index) or op.effects() for op in body)


def _nothing_writes_up_to(first: Operation, last: Operation) -> bool:
    op = first.next if first.block is last.block else None
    while op and op.effects() <= {"read", "allocate"}:
        if op is last:
            return True
        op = op.next
    return False


@lru_cache(maxsize=1024)
def _on_loops(map: AffineMap, loops: tuple[AffineExpr, ...], rank: int) -> AffineMap:
    return map.substitute(loops, (), rank, 0)


def _plan(
    producer: linalg.Generic, consumer: linalg.Generic, number: int
) -> tuple[tuple[AffineExpr, ...], list[int]] | None:
    """The producer's loops in terms of the consumer's, and the positions of its inits that stay."""
    written = producer.maps[producer.num_inputs + consumer.operands[number].index]
    if linalg.REDUCTION in producer.iterators or not written.is_permutation:
        return None
    read, rank = consumer.maps[number], len(consumer.iterators)
    loops = tuple([read.results[written.positions.index(n)] for n in range(written.num_dims)])
    inputs = producer.maps[: producer.num_inputs]
    others = [*consumer.maps[:number], *consumer.maps[number + 1 :]]
    moved = [_on_loops(map, loops, rank) for map in inputs]
    if linalg.REDUCTION in consumer.iterators and not gives_every_extent([*others, *moved], rank):
        return None
    kept = _inits_to_keep(producer, others, rank)
    moved += [_on_loops(producer.maps[n], loops, rank) for n in kept]
    if loop_sources((*others, *moved)) is None:
        return None
    for position, new in zip([*range(len(inputs)), *kept], moved, strict=True):
        pairs = zip(producer.maps[position].results, new.results, strict=True)
        if any(isinstance(after, Dim) and not isinstance(before, Dim) for before, after in pairs):
            return None  # A longer axis would pass for the loop's extent.
        is_updated = position >= len(inputs) and producer.payload_uses(position)
        if is_updated and not _visits_once(new, consumer):
            return None  # The body would read what it wrote, where it read the init.
    return loops, kept


def _visits_once(map: AffineMap, op: linalg.Generic) -> bool:
    extents = enumerate(op.static_loop_ranges)
    return all(extent == 1 or loop in map.positions for loop, extent in extents)


def _inits_to_keep(producer: linalg.Generic, others: list[AffineMap], rank: int) -> list[int]:
    """Those that the body reads, and those without which a loop would have no extent."""
    remaining, kept = dict(enumerate(producer.maps)), []
    loops = max(rank, len(producer.iterators))
    for position in producer.init_positions():
        map = remaining.pop(position)
        if producer.payload_uses(position) or not gives_every_extent(
            [*remaining.values(), *others], loops
        ):
            remaining[position] = map
            kept.append(position)
    return kept


def _renumber_indices(
    rewriter: Rewriter, body: Block, loops: Sequence[AffineExpr], rank: int
) -> None:
    stale = [op for op in body if isinstance(op, linalg.Index)]
    if not stale:
        return
    with rewriter.at(Point.start(body)):
        point = [rewriter.create(linalg.Index, dim=loop).result for loop in range(rank)]
        values: list[Value] = [
            apply_map(rewriter, AffineMap(rank, 0, (loops[op.dim],)), point) for op in stale
        ]
    for op, value in zip(stale, values, strict=True):
        rewriter.replace(op, [value])
