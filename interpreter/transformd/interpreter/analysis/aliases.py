"""Which buffers may overlap: the one alias analysis.

A function's buffer arguments do not overlap, unless a call in the module shows that they may.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product

from transformd.interpreter.analysis.buffer_flow import Fate
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.analysis.value_bounds import is_function_argument
from transformd.ir.core import (
    Block,
    Operation,
    RankedTensorType,
    ShapedType,
    UnknownOp,
    Value,
)
from transformd.ir.core.dominance import Dominance
from transformd.ir.core.traits import ANY_EFFECTS, Isolated, Pure, Terminator
from transformd.ir.dialects import bufferization, builtin, gpu, memref
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.interfaces.effects import Effect, MemoryEffects, is_buffer, own_effects
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.interfaces.region_branch import exits, incoming
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.interfaces.view_like import ViewLike

Origin = Value | str | None
"""An allocation or an argument; the name of a global; or None for a buffer from who knows where."""


class Overlap(IntEnum):
    NONE = 0
    UNKNOWN = 1
    """One of the two comes from where the analysis cannot see."""
    POSSIBLE = 2
    """Both may be views of one allocation."""


class Aliases:
    """It remembers what it finds, so it serves only until a buffer is replaced."""

    def __init__(self, landmarks: Landmarks) -> None:
        self.landmarks = landmarks
        self._origins: dict[Value, set[Origin]] = {}
        self._passed: dict[tuple[Origin, Origin], Overlap] = {}
        self._escaping: dict[tuple[Origin, Operation | None], bool] = {}
        self._is_new: dict[Origin, bool] = {}
        self.has_effects: dict[Operation, bool] = {}
        """For each function that was asked about."""

    def overlap(self, first: Value | str | None, second: Value | str | None) -> Overlap:
        """Each is the target of an effect."""
        if first is None or second is None:
            other = first or second
            return Overlap.UNKNOWN if other is None or self._escapes(other) else Overlap.NONE
        some, others = self.origins(first), self.origins(second)
        if some & others - {None}:
            return Overlap.POSSIBLE
        pairs = product(some, others)
        return max((self._overlap(*pair) for pair in pairs), default=Overlap.NONE)

    def take_turns(self, first: Value | str | None, second: Value | str | None) -> bool:
        """Whether a loop carries either, and in no one iteration do they overlap."""
        if _is_newer(first, second) or _is_newer(second, first):
            return True
        block = first.block if isinstance(first, Value) else None
        loop = block.parent if block else None
        if not isinstance(loop, ForLoop) or not {first, second} <= set(loop.iter_args):
            return False
        lanes: dict[Value | str | None, int] = {each: n for n, each in enumerate(loop.iter_args)}
        yielded, seen = loop.body.entry.terminator.operands, set()
        while {first, second} <= lanes.keys() and (first, second) not in seen:
            seen.add((first, second))
            one, other = lanes[first], lanes[second]
            if self.overlap(loop.inits[one], loop.inits[other]) != Overlap.NONE:
                return False
            first, second = yielded[one], yielded[other]
        return (first, second) in seen

    def _escapes(self, buffer: Value | str, callee: Operation | None = None) -> bool:
        """Whether an op that may touch any memory can know of it, other than through `callee`."""
        for origin in self.origins(buffer):
            if (origin, callee) not in self._escaping:
                self._escaping[origin, callee] = False  # a recursive call shows nothing new
                self._escaping[origin, callee] = (
                    not isinstance(origin, Value)
                    or self._is_handed_out(origin, callee)
                    or self._was_known(origin)
                )
            if self._escaping[origin, callee]:
                return True
        return False

    def _is_handed_out(self, origin: Value, callee: Operation | None) -> bool:
        names, seen = [origin], {origin}
        for name in names:
            if gpu.address_space_of(name.type) == "workgroup":
                return True
            for user in name.uses:
                call = CallLike.of(user) if callee else None
                if _publishes(user, name) and not (call and self.landmarks.callee(call) is callee):
                    return True
                fresh = [each for each in _made_from(user) if each not in seen]
                seen.update(fresh)
                names += fresh
        return False

    def _was_known(self, origin: Value) -> bool:
        """Whether it is an argument that other threads have too, or that escaped in a caller."""
        function = origin.block.parent if origin.block and is_function_argument(origin) else None
        if function is None:
            return False
        return self.landmarks.has_barrier(function) or any(
            self._escapes(call.arguments()[origin.index], function)
            for call in self.landmarks.calls(function)
        )

    def origins(self, buffer: Value | str | None) -> set[Origin]:
        if not isinstance(buffer, Value):
            return {buffer}
        if buffer not in self._origins:
            self._origins[buffer] = {None}  # what a recursive function sees of itself
            found: set[Origin] = set()
            pending: list[Origin] = [buffer]
            seen = set(pending)
            while pending:
                value = pending.pop()
                if isinstance(value, Value) and value is not buffer and value in self._origins:
                    found |= self._origins[value]
                    continue
                sources = self._sources(value) if isinstance(value, Value) else [value]
                found.update(each for each in sources if each is value)
                pending += [each for each in sources if each not in seen]
                seen.update(sources)
            self._origins[buffer] = found
        return self._origins[buffer]

    def is_new(self, buffer: Value) -> bool:
        """Whether its function got it from the heap in this run, and has stored it nowhere."""
        for origin in self.origins(buffer):
            if origin not in self._is_new:
                self._is_new[origin] = False  # what a recursive function sees of itself
                self._is_new[origin] = isinstance(origin, Value) and self._is_new_origin(origin)
            if not self._is_new[origin]:
                return False
        return True

    def _is_new_origin(self, origin: Value) -> bool:
        op, call = origin.op, CallLike.of(origin.op)
        if op is None or Fate(origin, self.landmarks.symbols).is_stored:
            return False
        if call and (callee := self.landmarks.callee(call)):
            return all(self.is_new(end.operands[origin.index]) for end in exits(callee.regions[0]))
        is_allocated = any(e.kind == "allocate" and e.target is origin for e in own_effects(op))
        return is_allocated and not isinstance(op, memref.Alloca)

    def _sources(self, value: Value) -> list[Origin]:
        """What it is made from. An origin is made from itself."""
        op = value.op
        if view := ViewLike.of(op):
            return [view.source(value)]
        if is_function_argument(value):
            return [value]
        if not is_buffer(value):  # a tensor has memory of its own, unless it was made from a buffer
            return [*filter(is_buffer, op.operands if op else ())] or [value]
        if chosen := incoming(value):
            return [*chosen]
        if call := CallLike.of(op):
            return self._returned(call, value)
        if op is None and value.block and (model := MemoryEffects.of(value.block.parent)):
            effects: Iterable[Effect] = model.effects()
        else:
            effects = own_effects(op) if op and op.effects() != ANY_EFFECTS else ()
        if any(each.kind == "allocate" and each.target is value for each in effects):
            return [value]
        if op and Pure in op.traits:
            shaped = [v for v in op.operands if is_buffer(v) or isinstance(v.type, ShapedType)]
            return [*shaped] or [None]
        return [None]

    def _returned(self, call: CallLike, result: Value) -> list[Origin]:
        callee = self.landmarks.callee(call)
        ends = exits(callee.regions[0]) if callee else []
        found: list[Origin] = [] if ends else [None]
        for end in ends:
            for origin in self.origins(end.operands[result.index]):
                if not isinstance(origin, Value):
                    found.append(origin)
                elif is_function_argument(origin):
                    found.append(call.arguments()[origin.index])
                else:  # each call allocates afresh, yet two of its results may be one buffer
                    found += [each for each in call.op.results if is_buffer(each)]
        return found

    def _overlap(self, first: Origin, second: Origin) -> Overlap:
        if first is None or second is None:
            return Overlap.UNKNOWN
        if first == second:
            return Overlap.POSSIBLE
        if (first, second) not in self._passed:
            self._passed[first, second] = Overlap.NONE  # a recursive call shows nothing new
            found = [self._overlap_at(*each) for each in self.passed(first, second)]
            self._passed[first, second] = max(found, default=Overlap.NONE)
        return self._passed[first, second]

    def _overlap_at(self, call: Operation, first: Value | str, second: Value | str) -> Overlap:
        """A buffer from who knows where cannot be one that only this callee is told of."""
        found, model = self.overlap(first, second), CallLike.of(call)
        if found == Overlap.UNKNOWN and model and (callee := self.landmarks.callee(model)):
            for one, other in ((first, second), (second, first)):
                if self.origins(one) == {None} and not self._escapes(other, callee):
                    return Overlap.NONE
        return found

    def passed(
        self, first: Value | str, second: Value | str
    ) -> list[tuple[Operation, Value | str, Value | str]]:
        """For two arguments, or an argument and a global: each call, and what they are there."""
        values = [each for each in (first, second) if isinstance(each, Value)]
        if not values or not all(map(is_function_argument, values)):
            return []
        assert values[0].block and values[0].block.parent

        def at(call: CallLike, origin: Value | str) -> Value | str:
            return call.arguments()[origin.index] if isinstance(origin, Value) else origin

        calls = self.landmarks.possible_calls(values[0].block.parent)
        return [(call.op, at(call, first), at(call, second)) for call in calls]


def _is_newer(buffer: Value | str | None, other: Value | str | None) -> bool:
    """Whether it is allocated where `other` exists already."""
    op = buffer.op if isinstance(buffer, Value) else None
    if not (isinstance(op, memref.AllocLike) and isinstance(other, Value)):
        return False
    return Dominance().is_available(other, op)


def exposes_memory(op: Operation) -> bool:
    """Whether it gives a buffer's memory a name that is no buffer, as a tensor or an address is."""
    kinds = (
        bufferization.ToTensor
        | memref.ExtractAlignedPointerAsIndex
        | builtin.UnrealizedConversionCast
    )
    return isinstance(op, kinds) and not all(map(is_buffer, op.results))


def outlives(op: Operation, block: Block | None) -> bool:
    """Whether `block` may pass on a result of `op`, or a tensor in the same memory."""
    return any(passes_on(user, block) for user in tensor_users(op))


def passes_on(user: Operation, block: Block | None) -> bool:
    """Whether it may hand its operands on to what runs after `block`."""
    holder = user.parent if Terminator in user.traits else user
    is_exit = holder is not user and (user.block is block or bool(user.successors))
    return holder is None or is_exit or Isolated in holder.traits


def tensor_users(op: Operation) -> Iterator[Operation]:
    """The ops that take a result of `op`, or what may lie in the same memory."""
    names = [*op.results]
    for name in names:
        for user in name.uses:
            yield user
            holder = (user.parent or user) if Terminator in user.traits else user
            is_input = isinstance(user, DestinationStyle) and name not in user.inits
            inner = (a for region in holder.regions for b in region.blocks for a in b.arguments)
            for each in () if is_input else (*holder.results, *inner):
                if each not in names and (
                    is_buffer(each) or isinstance(each.type, RankedTensorType)
                ):
                    names.append(each)


def _publishes(user: Operation, buffer: Value) -> bool:
    """Whether ops that do not take the buffer may reach it, once `user` has run."""
    if (launch := user.enclosing(gpu.Launch)) and not launch.defines_inside(buffer):
        return True  # to the other threads, which act at a barrier
    if isinstance(user, memref.ExtractAlignedPointerAsIndex | builtin.UnrealizedConversionCast):
        return not all(map(is_buffer, user.results))
    if access := SubsetOp.of(user):
        return access.is_insertion and access.part is buffer
    return user.effects() == ANY_EFFECTS and (isinstance(user, UnknownOp) or not user.regions)


def _made_from(user: Operation) -> list[Value]:
    """The buffers that may be other names for one that `user` takes."""
    holder = (user.parent or user) if Terminator in user.traits else user
    blocks = [*user.successors, *(block for region in holder.regions for block in region.blocks)]
    if Isolated in holder.traits:
        blocks = [*user.successors]
    values = [*holder.results, *(each for block in blocks for each in block.arguments)]
    return [*filter(is_buffer, values)]
