"""Whether one write would destroy what one read needs, if both used the same buffer."""

from __future__ import annotations

from collections.abc import Callable

from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Use
from transformd.interpreter.transforms.bufferization.interface import Insertion
from transformd.interpreter.transforms.bufferization.order import Order
from transformd.interpreter.transforms.bufferization.reasons import Operand, Reason
from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import CastLike


class Conflicts:
    """The answers depend on no decision, so each pair needs asking only once."""

    def __init__(
        self, flow: Dataflow, order: Order, is_equivalent: Callable[[Use, Value], bool]
    ) -> None:
        self.flow = flow
        self.order = order
        self._is_equivalent = is_equivalent
        self._within_part: dict[tuple[Value, Operation], bool] = {}

    def between(self, read: Use, write: Use) -> Reason | None:
        if read.lender is write:
            return None
        if self.flow.needs_elements(read) and (found := self._clobbers(read, write)):
            return found
        return self.with_regions(read, write) if read.access.lends and read.is_in_place else None

    def with_regions(self, lent: Use, write: Use) -> Reason | None:
        """The regions' own name for a lent buffer is in another alias set, and so is not seen."""
        is_meanwhile = write.op is lent.op or self.order.encloses(lent.op, write.op)
        if is_meanwhile and write is not lent and write.model:
            return _conflict(lent, write, lent.value, None)
        return None

    def _clobbers(self, read: Use, write: Use) -> Reason | None:
        order, reader, writer = self.order, read.op, write.op
        definitions, aliases = self.flow.definitions(read.value), write.access.aliases
        if len(aliases) == 1 and definitions == [aliases[0].value] and definitions[0].op:
            return None  # by far the most common pair: the write that makes what is read
        loop, comes_again = None, False
        for value in definitions:
            around = order.loop_between(value, reader)
            if around and (around is writer or order.encloses(around, writer)):
                loop = around
            if order.leads_to(writer, reader, value) and order.leads_to(reader, reader, value):
                comes_again = True
        if not (loop or comes_again):
            if read is write or order.precedes(reader, writer):
                return None
            if order.are_exclusive(reader, writer) or self._is_elementwise(read, write):
                return None
        if self._are_apart(read, write, loop, comes_again):
            return None
        for value in definitions:
            if self._may_follow(write, value, reader):
                is_later = read is write or order.precedes(reader, writer) or reader is writer
                return _conflict(read, write, value, loop if is_later else None)
        return None

    def _may_follow(self, write: Use, definition: Value, reader: Operation) -> bool:
        order, writer, maker = self.order, write.op, definition.op
        if maker is None:
            block = definition.block
            assert block
            if block.ancestor_of(writer):
                return True
            is_beside = block.parent is not None and order.encloses(block.parent, writer)
            return is_beside and self._leads_to(writer, reader, definition)
        if order.precedes(writer, maker) or order.encloses(maker, writer):
            return False
        aliases = write.access.aliases
        return len(aliases) != 1 or aliases[0].value is not definition

    def _leads_to(self, writer: Operation, reader: Operation, argument: Value) -> bool:
        """For a write in another block than that of `argument`."""
        order, home = self.order, argument.block
        assert home and home.region
        if len(home.region.blocks) == 1:
            return False
        outer = (writer, *writer.ancestors())
        block = next(
            (op.block for op in outer if op.block and op.block.region is home.region), None
        )
        is_near = block is not None and block.ancestor_of(reader) is not None
        return is_near or order.leads_to(writer, reader, argument)

    def _is_elementwise(self, read: Use, write: Use) -> bool:
        """Whether one op updates a tensor an element at a time."""
        model = read.model
        if read.op is not write.op or not model:
            return False
        if not model.is_elementwise(read.position, write.position):
            return False
        earlier, later = sorted((read.value, write.value), key=self.order.position)
        if self._comes_from(later, earlier):
            return True
        return self.order.has_branches and self._comes_from(earlier, later)

    def _comes_from(self, value: Value, ancestor: Value) -> bool:
        """Whether it may be the ancestor's very buffer, and can be no shifted view instead."""
        flow, order = self.flow, self.order
        floor = -1 if order.has_branches else order.position(ancestor)
        seen, pending = {(value, True)}, [(value, True)]
        while pending:
            value, has_shape = pending.pop()
            sources = flow.sources(value) if value is not ancestor else []
            if len(sources) > 1:
                floor = -1
            for use in sources:
                is_same = use.model and self._is_equivalent(use, value)
                if not is_same or order.position(use.value) < floor:
                    return False
                keeps_shape = use.value.type is value.type or CastLike in use.op.traits
                if (entry := (use.value, has_shape and keeps_shape)) not in seen:
                    seen.add(entry)
                    pending.append(entry)
        return (ancestor, True) in seen

    def _are_apart(self, read: Use, write: Use, loop: Operation | None, comes_again: bool) -> bool:
        """Whether an insertion shows that the write leaves alone what the read needs."""
        insertion = read.model.insertion() if read.model else None
        if insertion and read.position == insertion.dest and not comes_again:
            # It does not need the part that it overwrites, unless that part moves.
            moves = loop is not None and any(map(loop.defines_inside, insertion.needs()[1:]))
            if not moves and self.stays_in_part(write.value, insertion):
                return True
        insertion = write.model.insertion() if write.model else None
        if insertion and write.position == insertion.dest:
            # What was computed in the part is put back where it already is.
            source = write.op.operands[insertion.source]
            return read.value is source and self.stays_in_part(source, insertion)
        return False

    def stays_in_part(self, value: Value, insertion: Insertion) -> bool:
        """Whether `value` can only live in the part that `insertion` overwrites, or apart."""
        key = value, insertion.op
        if key not in self._within_part:
            self._within_part[key] = self._find_part(value, insertion)
        return self._within_part[key]

    def _find_part(self, value: Value, insertion: Insertion) -> bool:
        order, flow = self.order, self.flow
        floor = -1 if order.has_branches else order.position(insertion.op.operands[insertion.dest])
        seen, pending = {value}, [value]
        while pending:
            value = pending.pop()
            if value.op and insertion.is_part(value, _are_identical):
                continue
            sources = flow.sources(value)
            if not sources or not flow.model_of(value) or order.position(value) < floor:
                return False
            pending += [use.value for use in sources if use.value not in seen]
            seen.update(use.value for use in sources)
        return True


def _are_identical(first: Value, second: Value) -> bool:
    return first is second


def _conflict(read: Use, write: Use, value: Value, loop: Operation | None) -> Reason:
    writing, reading = Operand(write.op, write.position), Operand(read.op, read.position)
    return Reason("conflict", write.op, writing, reading, value, loop)
