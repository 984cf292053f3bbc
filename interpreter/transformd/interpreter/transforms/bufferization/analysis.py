"""Decides which operands are used in place: MLIR's One-Shot Analysis.

Operands are taken one at a time. Using one in place joins its alias set with those of the values
that it becomes, and is allowed if the joined set has no conflict.
"""

from __future__ import annotations

from collections.abc import Iterable

from transformd.interpreter.transforms.bufferization.alias_sets import AliasSet, Entry, innermost
from transformd.interpreter.transforms.bufferization.conflicts import Conflicts
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Program, Use
from transformd.interpreter.transforms.bufferization.explanations import describe, with_explanation
from transformd.interpreter.transforms.bufferization.heuristics import decision_order
from transformd.interpreter.transforms.bufferization.interface import (
    READS,
    Bufferizable,
    is_tensor,
    model_of,
)
from transformd.interpreter.transforms.bufferization.order import Order
from transformd.interpreter.transforms.bufferization.reasons import Operand, Reason
from transformd.ir.core import InvalidIR, Operation, Value
from transformd.ir.dialects import bufferization

_CONSTRAINTS = "not bufferizable under the given constraints"


class Analysis:
    """Analyses `root` when it is made. It changes no IR."""

    def __init__(self, root: Operation, program: Program) -> None:
        self.options = program.options
        self.flow = Dataflow(root, program)
        self.order = Order(root)
        self.conflicts = Conflicts(self.flow, self.order, self.is_equivalent)
        self.refusals: dict[Use, Reason] = {}
        """Why each operand that is not in place is not, in the order of the decisions."""
        self.joins: list[tuple[Value, Value]] = []
        """The pairs of values whose sets were joined, in order."""
        self._sets: dict[Value, AliasSet] = {}
        self._same_as: dict[Value, Value] = {}
        self._check_input()
        self._start()
        for op in decision_order(self.flow):
            for use in self.flow.uses[op]:
                if not use.is_in_place:
                    self._decide(use)
        self._find_equivalences()

    # What it found.

    def set_of(self, value: Value) -> AliasSet:
        found = self._sets.get(value)
        if found is None:
            position, is_writable = self.order.position(value), self.flow.is_writable(value)
            found = self._sets[value] = AliasSet(value, position, is_writable)
        return found

    def are_equivalent(self, first: Value, second: Value) -> bool:
        """Whether the two are sure to have the very same buffer."""
        return self._leader(first) is self._leader(second)

    def is_equivalent(self, use: Use, value: Value) -> bool:
        """Whether `value` is the operand's very buffer, if it is in that buffer at all."""
        relation = next(each.relation for each in use.access.aliases if each.value is value)
        if relation == "carried":
            return use.model is not None and use.model.keeps_buffer(value, self)
        return relation != "overlap"

    def is_overwritten(self, value: Value, after: Operation | None = None) -> bool:
        """Whether an op will write its buffer; if `after` is given, an op past that one."""
        start = self.order.spans[after][1] + 1 if after else 0
        writes = self.set_of(value).writes.meeting(start, self.order.spans[self.flow.root][1])
        return any(use.model for use in writes)

    def reaches_outside(self, home: AliasSet, op: Operation) -> bool:
        """Whether a tensor of the set is defined outside the regions of `op`."""
        start, end = self.order.spans[op]
        return home.first < start or home.last >= end

    def inserts_in_place(self, op: Operation) -> bool:
        """Whether it is an insertion whose source is computed in the place that it goes to."""
        model = self.flow.models[op]
        insertion = model.insertion() if model else None
        if insertion is None:
            return False
        origin = self._leader(op.operands[insertion.source])
        is_view = all(use.is_in_place for use in self.flow.sources(origin))
        return is_view and insertion.is_part(origin, self.are_equivalent)

    def reads_of(self, value: Value) -> list[tuple[Use, int, int]]:
        """Each read of its buffer, with the span in which the buffer must not change."""
        return [(use, start, end) for start, end, use in self.set_of(value).reads.entries]

    def why_not_kept(self, end: Operation, position: int) -> str:
        """The help for a loop whose terminator passes on another buffer than the loop's own."""
        advice = "yield an update of the loop's argument, or set `allow-return-allocs-from-loops`"
        for use, _ in self.flow.trace_back(end.operands[position], lambda use, value: True):
            if use in self.refusals:
                return f"it is a copy, since {describe(self.refusals[use])}; {advice}"
        return advice

    def verify(self) -> None:
        errors = []
        for model in self.flow.models.values():
            try:
                if model:
                    model.verify_analysis(self)
            except InvalidIR as error:
                errors.append(error)
        if errors:
            errors[0].diagnostics = [error.diagnostic for error in errors]
            raise errors[0]

    # Before the decisions.

    def _check_input(self) -> None:
        for op in self.order.spans if self.order.has_branches else ():
            require_supported_branches(op, model_of(op, self.options))
        for op, model in self.flow.models.items():
            if isinstance(op, bufferization.ToTensor) and model and op.is_used and not op.restrict:
                raise op.error(
                    "to_tensor ops without `restrict` are not supported by One-Shot Analysis",
                    "`restrict` promises that no other tensor is made from this buffer",
                )

    def _start(self) -> None:
        flow = self.flow
        uses = [use for each in flow.uses.values() for use in each]
        for use in uses:
            self._add_read(use)
            for op, position in use.model.later_readers() if use.model else ():
                if op in self.order.spans:
                    later = Use(op, position, READS, None)
                    later.value, later.lender = use.value, use
                    self._add_read(later)
        for model in flow.models.values():
            for first, second in model.shared_results(flow) if model else ():
                self._join(first, second)
        forced = [use for use in uses if use.access.must_be_in_place]
        for use in forced:
            self._use_in_place(use)
        if any(use.access.writes for use in forced):
            self._check_forced_writes(uses)
        for use in uses:
            if use.access.goes_first:
                self._use_in_place(use)

    def _add_read(self, use: Use) -> None:
        flow, home = self.flow, self.set_of(use.value)
        if flow.needs_elements(use):
            home.reader = use
            for definition in flow.definitions(use.value):
                for start, end in self.order.lifetime(definition, use.op):
                    home.reads.add((start, end, use))

    def _check_forced_writes(self, uses: Iterable[Use]) -> None:
        checked: set[AliasSet] = set()
        for use in uses:
            sets = self._sets_around(use)
            found = self._race(sets, None) or self._conflict_across(sets)
            for each in sets:
                if each not in checked:
                    checked.add(each)
                    found = found or self._conflict_of(each, each)
            if found:
                error = use.op.error(f"{_CONSTRAINTS}: cannot avoid RaW conflict")
                raise with_explanation(error, found)
            if use.is_in_place and (found := self._write_to_read_only(sets, None)):
                error = use.op.error(f"{_CONSTRAINTS}: would write to read-only buffer")
                raise with_explanation(error, found)

    # The decisions.

    def _decide(self, use: Use) -> None:
        write = use if use.access.writes else None
        if write or use.access.aliases:
            sets = self._sets_around(use)
            found = (
                self._write_to_read_only(sets, write)
                or self._race(sets, write)
                or self._conflict_with(sets, write)
                or self._conflict_across(sets)
            )
            if found:
                self.refusals[use] = found._replace(op=use.op)
                return
        self._use_in_place(use)

    def _sets_around(self, use: Use) -> list[AliasSet]:
        sets = [self.set_of(use.value)]
        for alias in use.access.aliases:
            if (each := self.set_of(alias.value)) not in sets:
                sets.append(each)
        return sets

    def _write_to_read_only(self, sets: list[AliasSet], write: Use | None) -> Reason | None:
        value = None
        for each in sets:
            value = value or each.read_only
            write = write or (each.writes.entries[-1][2] if each.writes.entries else None)
        if value is None or write is None:
            return None
        return Reason("read-only", write.op, Operand(write.op, write.position), None, value)

    def _race(self, sets: list[AliasSet], write: Use | None) -> Reason | None:
        threaded = self._in_parallel_loop(write) if write else None
        read, racing = None, write if write and threaded and self._writes_outer(write) else None
        for each in sets:
            read, racing = read or each.reader, racing or each.racing
            threaded = innermost(threaded, each.threaded)
        if threaded and not racing:
            start, end, use = threaded
            racing = use if any(each.first < start or each.last >= end for each in sets) else None
        if read is None or racing is None:
            return None
        writing, reading = Operand(racing.op, racing.position), Operand(read.op, read.position)
        loop = self.order.parallel_loop(racing.op.block)
        return Reason("parallel", racing.op, writing, reading, racing.value, loop)

    def _in_parallel_loop(self, write: Use) -> Entry | None:
        loop = self.order.parallel_loop(write.op.block)
        if loop is None or loop not in self.order.spans or not self.options.check_parallel_regions:
            return None
        start, end = self.order.spans[loop]
        return start, end, write

    def _writes_outer(self, write: Use) -> bool:
        """Whether the tensor comes from outside the loop, whatever is decided on the way."""
        loop_of = self.order.parallel_loop
        origins = self.flow.origins(write.value)
        return any(loop_of(origin.block) is not loop_of(write.op.block) for origin in origins)

    def _conflict_with(self, sets: list[AliasSet], write: Use | None) -> Reason | None:
        if write:
            start, end = self.order.spans[write.op]
            for each in sets:
                for read in each.reads.meeting(start, end):
                    if found := self.conflicts.between(read, write):
                        return found
                for other in each.writes.meeting(start, end) if write.access.lends else ():
                    if found := self.conflicts.with_regions(write, other):
                        return found
        return None

    def _conflict_across(self, sets: list[AliasSet]) -> Reason | None:
        for reading in sets:
            for writing in sets:
                if reading is not writing and (found := self._conflict_of(reading, writing)):
                    return found
        return None

    def _conflict_of(self, reading: AliasSet, writing: AliasSet) -> Reason | None:
        """Goes through the fewer of the reads and the writes, and looks the others up."""
        reads, writes, between = reading.reads, writing.writes, self.conflicts.between
        if not reads.entries or not writes.entries:
            return None
        if len(reads.entries) <= len(writes.entries):
            for start, end, read in reads.entries:
                for write in writes.meeting(start, end):
                    if found := between(read, write):
                        return found
        else:
            for start, end, write in writes.entries:
                for read in reads.meeting(start, end):
                    if found := between(read, write):
                        return found
        return None

    def _use_in_place(self, use: Use) -> None:
        use.is_in_place = True
        for alias in use.access.aliases:
            self._join(alias.value, use.value)
        if use.access.writes:
            home = self.set_of(use.value)
            start, end = self.order.spans[use.op]
            home.writes.add((start, end, use))
            if use.access.lends:
                home.reads.add((start, end, use))
            if threaded := self._in_parallel_loop(use):
                home.threaded = innermost(home.threaded, threaded)
                home.racing = use if self._writes_outer(use) else home.racing

    def _join(self, first: Value, second: Value) -> None:
        larger, smaller = self.set_of(first), self.set_of(second)
        if larger is not smaller:
            self.joins.append((first, second))
            if larger.weight < smaller.weight:
                larger, smaller = smaller, larger
            larger.absorb(smaller)
            for member in smaller.members:
                self._sets[member] = larger

    # After them.

    def _find_equivalences(self) -> None:
        for op, model in self.flow.models.items():
            for result in op.results if model else ():
                if is_tensor(result) and (source := self._sure_source(result)):
                    leader = self._leader(source)
                    if leader is not result:
                        self._same_as[result] = leader

    def _sure_source(self, result: Value) -> Value | None:
        sources = self.flow.sources(result)
        kept = [use for use in sources if use.is_in_place and self.is_equivalent(use, result)]
        if not kept or len(kept) < len(sources):
            return None
        first = kept[0].value
        return first if all(self.are_equivalent(use.value, first) for use in kept) else None

    def _leader(self, value: Value) -> Value:
        while value in self._same_as:
            value = self._same_as[value]
        return value


def require_supported_branches(op: Operation, model: Bufferizable | None) -> None:
    if model and not model.allows_branches and any(len(each.blocks) > 1 for each in op.regions):
        raise op.error(
            "op or BufferizableOpInterface implementation does not support unstructured control "
            "flow, but at least one region has multiple blocks"
        )
