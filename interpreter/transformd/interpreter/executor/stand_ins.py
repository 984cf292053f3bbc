"""Makes up what the executor cannot know: unknown ops, external calls and elided constants.

Both sides of a comparison get the same made-up results, and what each side hands to an unknown op
or an external function counts among its outputs.
"""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.elementwise import lift
from transformd.interpreter.executor.faults import CannotRun, TooSparse
from transformd.interpreter.executor.inputs import Trial, as_argument, random_contents
from transformd.interpreter.executor.rules import Run, find_rule
from transformd.interpreter.executor.semantics.func import as_results, is_external
from transformd.interpreter.executor.values import Array, Datum, Shape, runnable_type
from transformd.ir.core import (
    DYNAMIC,
    FloatType,
    IndexType,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    VectorType,
)
from transformd.ir.core.elements import DenseResourceAttr
from transformd.ir.core.symbols import Symbols
from transformd.ir.core.traits import Terminator
from transformd.ir.core.types import ContainerType, element_of
from transformd.ir.dialects import func, linalg
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.interfaces.loop_like import LoopLike

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_UNKNOWN_SIZE = 5


class Identity(NamedTuple):
    """Equal for two ops that do the same unknown thing."""

    label: str
    details: str
    suffix: str = ""
    """Tells it from ops of the same name, in messages."""

    @property
    def is_call(self) -> bool:
        return self.label.startswith("@")


class Event(NamedTuple):
    """One run of an op that was stood in for, with copies of what it was given."""

    identity: Identity
    given: list[tuple[Datum, Type]]


def _identity(op: Operation) -> Identity:
    if isinstance(op, func.Call):
        return Identity(f"@{op.callee}", "")
    attributes = sorted((name, value.text) for name, value in op.attributes.items())
    properties = getattr(op, "properties", None)
    types = [type.text for type in (*op.operand_types, *op.result_types)]
    return Identity(f"'{op.name}'", f"{attributes}{properties and properties.text}{types}")


def _unknowns(ops: Iterable[Operation]) -> dict[Operation, Identity]:
    symbols = Symbols()
    return {
        op: _identity(op)
        for op in ops
        if (isinstance(op, func.Call) and is_external(op, symbols))
        or not (find_rule(op) or _ends_block(op) or _is_run_by_parent(op))
    }


def _ends_block(op: Operation) -> bool:
    is_last_inside = op.next is None and op.parent is not None and not find_rule(op.parent)
    return Terminator in op.traits or (is_last_inside and not op.results)


def _is_run_by_parent(op: Operation) -> bool:
    return op.parent is not None and Terminator in op.parent.traits


def _elided(ops: Iterable[Operation]) -> set[str]:
    return {
        value.resource.name
        for op in ops
        for value in op.attributes.values()
        if isinstance(value, DenseResourceAttr) and value.resource.data is None
    }


def _has_no_order(op: Operation) -> bool:
    return any(
        isinstance(each, linalg.Structured) or ((loop := LoopLike.of(each)) and loop.is_parallel)
        for each in op.ancestors()
    )


def _is_scalar_function(op: Operation) -> bool:
    types = (*op.operand_types, *op.result_types)
    is_scalar = all(isinstance(type, FloatType | IntegerType | IndexType) for type in types)
    return is_scalar and bool(op.operands and op.results) and not op.regions


class StandIns:
    """For two versions of a function, each given with the functions and globals that it reaches."""

    def __init__(self, before: Sequence[Operation], after: Sequence[Operation]) -> None:
        sides = [
            [op for each in side for op in each.walk() if op is not each]
            for side in (before, after)
        ]
        old, new = map(_unknowns, sides)
        for one, other in ((new, old), (old, new)):
            shared = set(other.values())
            for op, identity in one.items():
                is_dropped_call = identity.is_call and one is old
                if identity not in shared and not is_dropped_call:
                    raise _gap(op, "calls a function with no body" if identity.is_call else None)
        if names := _elided([*after, *sides[1]]) - _elided([*before, *sides[0]]):
            raise CannotRun(f"holds the new constant {min(names)}, whose data is not in the file")
        kinds: Counter[str] = Counter()
        numbered = {}
        for identity in dict.fromkeys(old.values()):
            kinds[identity.label] += 1
            count = kinds[identity.label]
            numbered[identity] = identity._replace(suffix=f" (form {count})" if count > 1 else "")
        old, new = ({op: numbered[each] for op, each in side.items()} for side in (old, new))
        self.identities = old | new
        self._formulas = {
            identity
            for op, identity in old.items()
            if _is_scalar_function(op) and (_has_no_order(op) or not identity.is_call)
        }
        for op, identity in old.items():
            if identity not in self._formulas and _has_no_order(op):
                raise _gap(op, "may have effects, and runs in a loop that has no order")
        self._written = {
            (identity, number)
            for op, identity in old.items()
            for number, operand in enumerate(op.operands)
            if identity.is_call and is_buffer(operand)
        }

    def compile(self, op: Operation, machine: Machine) -> Run:
        identity = self.identities[op]
        if identity in self._formulas:
            return _formula(op, machine, identity)
        if op.successors:
            raise _gap(op)
        bodies = [(r.entry, machine.region(r)) for r in op.regions if r.blocks]
        counts: Counter[Identity] = machine.stand_in_runs

        def run(*operands: Datum) -> Datum:
            machine.meter.charge(200_000)
            counts[identity] += 1
            seed = f"{identity}{counts[identity]}"
            given = _recorded(machine, operands, op.operand_types)
            for number, (block, body) in enumerate(bodies):
                arguments = _made_up(machine, f"{seed}^{number}", block.argument_types, operands)
                given += _recorded(machine, body(*arguments), block.terminator.operand_types)
            machine.events.append(Event(identity, given))
            for number, (buffer, type) in enumerate(zip(operands, op.operand_types, strict=True)):
                if isinstance(buffer, Buffer) and not buffer.storage.is_constant:
                    buffer.storage.hand_over()
                    if machine.has_garbage and (identity, number) not in self._written:
                        raise TooSparse("is given a buffer that may never have been written")
                    fresh = self.contents(machine, f"{seed}%{number}", type, buffer.data.shape)
                    where = ... if (identity, number) in self._written else buffer.undefined.copy()
                    buffer[where] = fresh[where]
            return as_results(_made_up(machine, seed, op.result_types, operands))

        return run

    @staticmethod
    def contents(machine: Machine, seed: str, type: Type, shape: Shape) -> Array:
        """Like the arguments of the run. Integers are small, since they may be indices."""
        element = element_of(element_of(runnable_type(type)))
        machine.meter.allocate(object(), math.prod(shape), 8, 2)
        trial = Trial((), machine.signs if isinstance(element, FloatType) else "positive")
        rng = np.random.default_rng(zlib.crc32(seed.encode(errors="replace")))
        contents = random_contents(rng, element, shape, trial)
        return np.asarray(contents).astype(machine.dtype(element), copy=False)


def _gap(op: Operation, reason: str | None = None) -> CannotRun:
    gap = CannotRun(reason or "is an op that the executor does not know")
    gap.op = op
    return gap


def _recorded(
    machine: Machine, values: Sequence[Datum], types: Sequence[Type]
) -> list[tuple[Datum, Type]]:
    contents = [each[...] if isinstance(each, Buffer) else each for each in values]
    return [(machine.copy(object(), x), type) for x, type in zip(contents, types, strict=True)]


def _made_up(
    machine: Machine, seed: str, types: Sequence[Type], operands: Sequence[Datum]
) -> list[Datum]:
    made = []
    for number, type in enumerate(map(runnable_type, types)):
        shape = _shape(machine, type, [np.shape(each) for each in operands])
        made.append(
            as_argument(machine, type, StandIns.contents(machine, f"{seed}#{number}", type, shape))
        )
    return made


def _shape(machine: Machine, type: Type, models: Sequence[Shape]) -> Shape:
    """A size that the type leaves open is that of the first operand of the same rank."""
    if isinstance(type, VectorType) or not isinstance(type, ContainerType):
        return machine.shape(type)
    if not isinstance(type, ShapedType):
        return next((shape for shape in models if shape), (_UNKNOWN_SIZE,))
    model = next((each for each in models if len(each) == type.rank), (_UNKNOWN_SIZE,) * type.rank)
    sizes = [
        other if size == DYNAMIC else size for size, other in zip(type.shape, model, strict=True)
    ]
    return (*sizes, *machine.shape(type.element))


def _formula(op: Operation, machine: Machine, identity: Identity) -> Run:
    """A smooth function of scalars, so that the order of its runs does not matter."""
    rng = np.random.default_rng(zlib.crc32(str(identity).encode(errors="replace")))

    def for_result(type: Type) -> Run:
        phase, *weights = rng.uniform(0.5, 1.5, len(op.operands) + 1)

        def formula(*numbers: Array) -> Array:
            terms = (weight * x for weight, x in zip(weights, numbers, strict=True))
            wave = np.asarray(np.sin(sum(terms, phase)))
            return wave if isinstance(type, FloatType) else (1 + (wave > 0)).astype(np.int64)

        return lift(machine, formula, op.operand_types, type, 20)

    runs = [for_result(type) for type in op.result_types]
    return lambda *operands: as_results([run(*operands) for run in runs])
