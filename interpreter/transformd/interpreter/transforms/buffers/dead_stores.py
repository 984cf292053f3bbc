"""Removes the vector transfers, and then the whole buffers, whose memory nothing needs."""

from __future__ import annotations

from collections.abc import Hashable

from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.analysis.subsets import Span, are_disjoint, spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import repeats_elements
from transformd.ir.core import Block, Operation, UnknownOp, Value
from transformd.ir.core.traits import Terminator
from transformd.ir.dialects import memref, vector
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import Effect, effects_within, is_buffer, own_effects
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.interfaces.view_like import ViewLike
from transformd.ir.rewrite import Rewriter

# Each access is compared with the remembered writes to its buffer. This keeps the time linear.
_MOST_REMEMBERED = 256

_Writes = dict[Value, dict[Hashable, vector.TransferWrite]]
"""For each buffer, the writes to it by the place that they write."""


def erase_dead_memory(rewriter: Rewriter, root: Operation) -> None:
    for is_forward in (True, False):
        _Sweep(rewriter, is_forward=is_forward).visit_regions(root, {})
    for op in root.walk():
        if isinstance(op, memref.AllocLike) and op is not root:
            _erase_if_unread(rewriter, op)


class _Sweep:
    """Forwards, it knows the writes whose data still stands, and hands that to reads.

    Backwards, it knows the writes that will come before any read, and erases what they cover.
    """

    def __init__(self, rewriter: Rewriter, *, is_forward: bool) -> None:
        self.rewriter, self.is_forward = rewriter, is_forward
        self.aliases, self.reader = Aliases(Landmarks(rewriter)), BoundsReader()
        self._overlaps: dict[tuple[Value | str | None, Value], bool] = {}
        self._spans: dict[Operation, list[Span] | None] = {}

    def visit_regions(self, op: Operation, writes: _Writes) -> None:
        for region in op.regions:
            known = writes if len(region.blocks) == 1 else {}
            for block in region.blocks:
                self._visit(block, {buffer: each.copy() for buffer, each in known.items()})

    def _visit(self, block: Block, writes: _Writes) -> None:
        for op in list(block) if self.is_forward else list(block)[::-1]:
            if op.regions:
                is_loop = LoopLike.of(op) is not None
                if is_loop:
                    self._forget(op, writes)
                self.visit_regions(op, writes if is_loop or RegionBranch.of(op) else {})
            if not isinstance(op, vector.TransferRead | vector.TransferWrite) or op.is_masked:
                self._forget(op, writes)
            elif is_buffer(op.base):
                self._transfer(op, writes)

    def _transfer(self, op: vector.TransferRead | vector.TransferWrite, writes: _Writes) -> None:
        place = *op.indices, op.vector_type, op.permutation_map, op.mask
        twin = writes.get(op.base, {}).get(place)
        if isinstance(op, vector.TransferRead):
            if self.is_forward and twin and op.is_in_bounds and twin.is_in_bounds and not op.mask:
                self.rewriter.replace(op, [twin.value])
            else:
                self._forget(op, writes)
        elif twin and not self.is_forward:
            self.rewriter.erase(op)
        else:
            self._forget(op, writes)
            if self.is_forward and repeats_elements(op.base):
                return  # one of its lanes may overwrite another
            own = writes.setdefault(op.base, {})
            own[place] = op
            if len(own) > _MOST_REMEMBERED:
                del own[next(iter(own))]

    def _forget(self, op: Operation, writes: _Writes) -> None:
        for effect in effects_within(op) if writes else ():
            if effect.changes if self.is_forward else effect.kind == "read":
                for buffer, own in list(writes.items()):
                    if self._may_touch(effect, buffer):
                        is_plain = effect.target is buffer and not repeats_elements(buffer)
                        spans = self._spans_of(effect.op) if is_plain else None
                        writes[buffer] = {k: w for k, w in own.items() if self._misses(spans, w)}
                    if not writes[buffer]:
                        del writes[buffer]

    def _may_touch(self, effect: Effect, buffer: Value) -> bool:
        target = effect.target
        op = effect.op
        if target is None and not (op.operands or CallLike.of(op) or isinstance(op, UnknownOp)):
            return True  # A barrier lets other threads at any buffer.
        if (target, buffer) not in self._overlaps:
            self._overlaps[target, buffer] = self.aliases.overlap(target, buffer) != Overlap.NONE
        return self._overlaps[target, buffer]

    def _misses(self, spans: list[Span] | None, write: Operation) -> bool:
        written = self._spans_of(write) if spans else None
        return bool(spans and written and are_disjoint(spans, written))

    def _spans_of(self, op: Operation) -> list[Span] | None:
        if op not in self._spans:
            access = SubsetOp.of(op)
            subset = access.subset() if access else None
            self._spans[op] = spans_of(self.reader, subset) if subset else None
        return self._spans[op]


def _erase_if_unread(rewriter: Rewriter, op: memref.AllocLike) -> None:
    names = dict.fromkeys(names_of(op.memref))
    users = dict.fromkeys(user for name in names for user in name.uses)
    if all(_only_writes(user, names) for user in users):
        for user in [each for each in users if not each.results]:
            rewriter.erase(user)
        for maker in dict.fromkeys(name.op for name in reversed(names)):
            assert maker
            rewriter.erase(maker)


def _only_writes(op: Operation, names: dict[Value, None]) -> bool:
    if view := ViewLike.of(op):
        return all(not v.uses or (v in names and view.source(v) in names) for v in op.results) and (
            view.source(op.results[0]) in names
        )
    if op.results or op.regions or Terminator in op.traits or isinstance(op.parent, vector.Mask):
        return False
    return all(effect.changes and effect.target in names for effect in own_effects(op))
