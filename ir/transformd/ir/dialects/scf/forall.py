"""The parallel loop over tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from transformd.ir.core import (
    I64,
    INDEX,
    UNKNOWN,
    Attribute,
    Block,
    DenseArrayAttr,
    Location,
    Operation,
    Region,
    Type,
    Value,
)
from transformd.ir.core.traits import ClosedRegions, GraphRegions, NoTerminator, Pure, Terminator
from transformd.ir.define import (
    Op,
    OpFoldResult,
    has_parent,
    mixed_indices,
    operands_of,
    optional_attribute,
    region,
    results_of,
)
from transformd.ir.define.constraints import AnyType, RankedTensor
from transformd.ir.define.kinds import I64Array
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.device_mapping import DeviceMapping, DeviceMaskingAttr
from transformd.ir.dialects.loop_like import CountedLoop
from transformd.ir.dialects.scf.flow import check_carried
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.draft import Argument, Use

_STATIC = {
    "lower_bounds": "staticLowerBound",
    "upper_bounds": "staticUpperBound",
    "steps": "staticStep",
}


class InParallel(
    Op,
    name="scf.forall.in_parallel",
    traits=(Pure, Terminator, NoTerminator, GraphRegions, has_parent("scf.forall"), ClosedRegions),
):
    """Ends an iteration, with the updates that it makes to the shared outputs."""

    body = region("one")
    syntax = "body attributes"

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        return super().build(location, extra, **{"body": Region([Block()])} | given)

    @property
    def updates(self) -> list[Operation]:
        """The `tensor.parallel_insert_slice` ops inside."""
        return [op for op in self.body.entry if op.name == "tensor.parallel_insert_slice"]

    def verify(self) -> None:
        loop = self.parent
        assert isinstance(loop, Forall)
        if len(self.updates) != len(list(self.body.entry)):
            raise self.error("expected only ParallelCombiningOpInterface ops")
        for update in self.updates:
            if len(update.operands) > 1 and update.operands[1] not in loop.region_outs:
                raise update.error("may only insert into an output block argument")


class Forall(CountedLoop, DestinationStyle, name="scf.forall"):
    """Runs its iterations at once, each writing its own part of the shared outputs."""

    lower_bounds = mixed_indices(_STATIC["lower_bounds"])
    upper_bounds = mixed_indices(_STATIC["upper_bounds"])
    steps = mixed_indices(_STATIC["steps"])
    shared_outs = operands_of(RankedTensor)
    mapping = optional_attribute(DeviceMapping)
    outputs = results_of(AnyType)
    body = region("one", implicit="scf.forall.in_parallel")

    @classmethod
    def empty(
        cls,
        location: Location,
        lowers: Sequence[OpFoldResult],
        uppers: Sequence[OpFoldResult],
        steps: Sequence[OpFoldResult],
        outs: Sequence[Value] = (),
        mapping: Sequence[Attribute] | None = None,
    ) -> Self:
        """A detached loop, whose block holds only an empty `in_parallel`."""
        types = [out.type for out in outs]
        block = Block([*[INDEX] * len(steps), *types], location)
        block.insert(InParallel.build(location))
        return cls.build(
            location,
            lower_bounds=lowers,
            upper_bounds=uppers,
            steps=steps,
            shared_outs=outs,
            mapping=mapping,
            outputs=types,
            body=Region([block]),
        )

    @property
    def region_outs(self) -> list[Value]:
        return self.iter_args

    @property
    def in_parallel(self) -> InParallel:
        terminator = self.body.entry.terminator
        assert isinstance(terminator, InParallel)
        return terminator

    @property
    def is_normalized(self) -> bool:
        """Whether each dimension counts from 0 by 1."""
        ranges = zip(self.lower_bounds, self.steps, strict=True)
        return all(constant_int(lower) == 0 and constant_int(step) == 1 for lower, step in ranges)

    def init_positions(self) -> Sequence[int]:
        return self.positions("shared_outs")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        variables = p.listed("()", p.induction_variable)
        static = {"lower_bounds": (0,) * len(variables), "steps": (1,) * len(variables)}
        words = {"lower_bounds": "=", "upper_bounds": "to", "steps": "step"}
        for field, word in ({"upper_bounds": "in"} if p.token == "in" else words).items():
            p.expect(word)
            static[field], draft.operands[field] = p.mixed("()")
        for field, values in static.items():
            draft.attributes[_STATIC[field]] = DenseArrayAttr(I64, values)
        names: list[Use] = []
        types: list[Type] = []
        if p.accept("shared_outs"):
            names, draft.operands["shared_outs"] = p.assignments()
            types = p.optional_result_types()
        draft.types["shared_outs"] = draft.types["outputs"] = types
        arguments = [*variables]
        draft.regions["body"] = [
            p.region([*arguments, *map(Argument, names, types)], nonempty=True)
        ]
        draft.attributes |= p.optional_dictionary()

    def print(self, p: Printer) -> str:
        text, uppers = f" ({p.values(self.induction_variables)})", p.mixed(self.upper_bounds, "()")
        if self.is_normalized:
            text += f" in {uppers}"
        else:
            lowers, steps = p.mixed(self.lower_bounds, "()"), p.mixed(self.steps, "()")
            text += f" = {lowers} to {uppers} step {steps}"
        if self.results:
            outs = p.assignments(self.region_outs, self.shared_outs)
            text += f" shared_outs{outs} -> ({p.types_of(self.results)})"
        body = p.region(self.body, arguments=False, implicit=not self.results)
        return f"{text} {body}{p.attributes(self, _STATIC.values())}"

    def verify(self) -> None:
        rank, outs = len(self._static("lower_bounds")), self.shared_outs
        arguments = self.body.entry.arguments
        if len(self.results) != len(outs):
            raise self.error(
                f"produces {len(self.results)} results, but has only {len(outs)} outputs"
            )
        if len(arguments) != rank + len(outs):
            raise self.error(f"region expects {rank} arguments")
        for argument in arguments[:rank]:
            if argument.type is not INDEX:
                raise self.error(f"expects {argument.index}-th block argument to be an index")
        for number, out in enumerate(outs):
            if arguments[rank + number].type is not out.type:
                raise self.error(
                    f"type mismatch between {number}-th output and corresponding block argument"
                )
        self._verify_mapping(rank)
        for field in _STATIC:
            what, static = field.replace("_", " ")[:-1], self._static(field)
            if len(static) != rank:
                raise self.bare_error(f"expected {rank} {what} values, got {len(static)}")

    def _static(self, field: str) -> tuple[int, ...]:
        return I64Array.decode(self.attributes[_STATIC[field]])

    def _verify_mapping(self, rank: int) -> None:
        if not self.mapping:
            return
        masks = sum(isinstance(entry, DeviceMaskingAttr) for entry in self.mapping)
        if len(self.mapping) - masks != rank:
            raise self.error("mapping attribute size must match op rank")
        if masks > 1:
            raise self.error('"mapping" supports at most one device masking attribute')

    def verify_regions(self) -> None:
        check_carried(self, self.region_outs, self.shared_outs, results=self.results)
