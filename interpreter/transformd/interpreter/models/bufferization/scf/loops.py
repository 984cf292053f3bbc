"""The loops that carry tensors from one iteration to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.models.bufferization.scf.branches import pass_buffers, replace_by_twin
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes, common_type
from transformd.interpreter.transforms.bufferization.copies import Copier
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    Access,
    Alias,
    Bufferizable,
    BufferType,
    is_tensor,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Operation, Value
from transformd.ir.define.interface import model_for
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import scf

_SPACES = "init_arg and yielded value bufferize to inconsistent memory spaces"


class _Carrying(Bufferizable):
    """A result shares a buffer with its init and with nothing else: other yields are copied."""

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return True

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return common_type(value, sources, f"'{self.op.name}' op {_SPACES}")

    def require_kept(
        self, analysis: Analysis, end: Operation, what: str, changed: list[int]
    ) -> None:
        if changed and not analysis.options.allow_return_allocs_from_loops:
            raise end.bare_error(
                f"{what} #{changed[0]} is not equivalent to the corresponding iter bbArg",
                analysis.why_not_kept(end, changed[0] + isinstance(end, scf.Condition)),
            )

    def start_on_buffers(
        self, b: Bufferizer, inits: Sequence[Value], arguments: Sequence[Value]
    ) -> None:
        op, buffers = self.op, [b.buffer(init) for init in inits]
        pairs = zip(buffers, b.types_of(arguments), strict=True)
        casts = [cast_if_needed(b.rewriter, buffer, type) for buffer, type in pairs]
        b.rewriter.set_operands(op, [*op.operands[: len(op.operands) - len(casts)], *casts])


def _not_kept(analysis: Analysis, arguments: Sequence[Value], passed: Sequence[Value]) -> list[int]:
    return [
        at
        for at, value in enumerate(passed)
        if is_tensor(value)
        and not (at < len(arguments) and analysis.are_equivalent(value, arguments[at]))
    ]


def _copy_shared_yields(
    copier: Copier, end: Operation, receivers: Sequence[Sequence[Value]], also: Collection[int] = ()
) -> None:
    """Copies each yielded tensor that has another name, if what it becomes is written.

    `receivers` are the values that each operand becomes. Those at `also` are copied regardless.
    """
    analysis, loop = copier.analysis, end.parent
    assert analysis and loop
    homes = {use.position: analysis.set_of(use.value) for use in copier.flow.uses.get(end, ())}
    yields = Counter(home for at, home in homes.items() if at not in also)
    written = {
        home
        for at, home in homes.items()
        if any(analysis.is_overwritten(each, loop if each.op else None) for each in receivers[at])
    }
    for at, home in homes.items():
        is_shared = yields[home] > 1 or home.read_only or analysis.reaches_outside(home, loop)
        if at in also or (is_shared and home in written):
            yields[home] -= at not in also
            copier.copy_operand(end, at, Reason("loop-carried", end))


@model_for(scf.For)
class For(_Carrying):
    op: scf.For

    def access(self, position: int, flow: Dataflow) -> Access:
        op = self.op
        number = position - len(op.operands) + len(op.results)
        lower, upper = constant_int(op.lower_bound), constant_int(op.upper_bound)
        may_skip = (
            lower is None or upper is None or upper <= lower or (op.is_unsigned and lower < 0)
        )
        reads = may_skip or flow.is_read(op.body.entry.arguments[number + 1])
        return Access(reads, True, (Alias(op.results[number], "carried"),), lends=True)

    def keeps_buffer(self, result: Value, analysis: Analysis) -> bool:
        body = self.op.body.entry
        yielded = body.terminator.operands[result.index]
        return analysis.are_equivalent(body.arguments[result.index + 1], yielded)

    def verify_analysis(self, analysis: Analysis) -> None:
        op = self.op
        changed = _not_kept(analysis, op.iter_args, op.yielded)
        self.require_kept(analysis, op.body.entry.terminator, "Yield operand", changed)

    def add_copies(self, copier: Copier) -> None:
        op, analysis = self.op, copier.analysis
        copier.copy_operands(op)
        if analysis is None:
            return
        end, arguments = op.body.entry.terminator, op.iter_args
        holders = Counter(analysis.set_of(each) for each in arguments if is_tensor(each))
        foreign = {
            use.position
            for use in copier.flow.uses.get(end, ())
            for home in [analysis.set_of(use.value)]
            if analysis.reaches_outside(home, op)
            or holders[home] > (analysis.set_of(arguments[use.position]) is home)
        }
        _copy_shared_yields(copier, end, list(zip(arguments, op.results, strict=True)), foreign)

    def type_sources(self, value: Value) -> Sequence[Value]:
        op, body = self.op, self.op.body.entry
        if value.op:
            return [body.arguments[value.index + 1]]
        number = value.index - 1
        return [op.operands[number - len(op.results)], body.terminator.operands[number]]

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        types = b.types_of(op.body.entry.arguments)
        self.start_on_buffers(b, op.inits, op.iter_args)
        b.retype_arguments(op.body.entry, types)
        replace_by_twin(b, op, types[1:], keeps_attributes=True)


@model_for(scf.Condition)
class Condition(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(reads=True, must_be_in_place=True)

    def bufferize(self, b: Bufferizer) -> None:
        loop = self.op.parent
        assert isinstance(loop, scf.While)
        pass_buffers(b, self.op, loop.after.entry.arguments)


@model_for(scf.While)
class While(_Carrying):
    op: scf.While

    def access(self, position: int, flow: Dataflow) -> Access:
        op = self.op
        is_tied = (
            position < len(op.results) and op.results[position].type is op.operands[position].type
        )
        return Access(
            True, True, (Alias(op.results[position], "carried"),) if is_tied else (), lends=True
        )

    def _changed(self, analysis: Analysis) -> tuple[list[int], list[int]]:
        """Where each of the two regions passes on another buffer than it got."""
        before, after = self.op.before.entry, self.op.after.entry
        return (
            _not_kept(analysis, before.arguments, before.terminator.operands[1:]),
            _not_kept(analysis, after.arguments, after.terminator.operands),
        )

    def keeps_buffer(self, result: Value, analysis: Analysis) -> bool:
        return all(result.index not in changed for changed in self._changed(analysis))

    def verify_analysis(self, analysis: Analysis) -> None:
        op, (in_before, in_after) = self.op, self._changed(analysis)
        self.require_kept(analysis, op.before.entry.terminator, "Condition arg", in_before)
        self.require_kept(analysis, op.after.entry.terminator, "Yield operand", in_after)

    def add_copies(self, copier: Copier) -> None:
        op, analysis = self.op, copier.analysis
        copier.copy_operands(op)
        if analysis is None:
            return
        test, end = op.before.entry.terminator, op.after.entry.terminator
        kept = set(range(len(op.operands))).difference(*self._changed(analysis))
        for use in copier.flow.uses.get(test, ()):
            if use.position - 1 not in kept:
                copier.copy_operand(test, use.position, Reason("loop-carried", test))
        _copy_shared_yields(copier, end, [[argument] for argument in op.before.entry.arguments])

    def type_sources(self, value: Value) -> Sequence[Value]:
        op = self.op
        if value.op is None and value.block is op.before.entry:
            return [op.operands[value.index], op.after.entry.terminator.operands[value.index]]
        return [op.before.entry.terminator.operands[value.index + 1]]

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        before, after = op.before.entry, op.after.entry
        taken, given = b.types_of(before.arguments), b.types_of(after.arguments)
        self.start_on_buffers(b, list(op.operands), before.arguments)
        b.retype_arguments(before, taken)
        b.retype_arguments(after, given)
        replace_by_twin(b, op, given)
