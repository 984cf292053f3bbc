"""Who reads and writes each tensor, and where its elements come from. Nothing is decided here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from transformd.interpreter.transforms.bufferization.interface import (
    TENSORS,
    Access,
    Alias,
    Bufferizable,
    is_tensor,
    model_of,
    owner_of,
    touches_tensors,
)
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.ir.core import Operation, Symbols, UnrankedTensorType, Value

_MOST_ORIGINS = 16


@dataclass
class Summary:
    """What a function does to its tensors, by the positions of its arguments and results."""

    read: set[int] = field(default_factory=set)
    written: set[int] = field(default_factory=set)
    aliases: dict[int, list[int]] = field(default_factory=dict)
    """For each argument, the results that may live in its buffer."""
    equivalent: dict[int, int] = field(default_factory=dict)
    """For a result, the argument whose very buffer it always is."""
    returned: dict[Operation, dict[int, int]] = field(default_factory=dict)
    """The same, for each `return` by itself."""
    shared: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of results that may share a buffer."""
    read_only: set[int] = field(default_factory=set)
    """The results that may be a constant, or another buffer that callers must not write."""


class Program:
    """What the functions of one bufferization share."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.symbols = Symbols()
        self.summaries: dict[Operation, Summary] = {}
        self.has_constants: dict[Operation, bool] = {}
        """What is known in place of a summary, of a function that has none."""


class Use:
    """One tensor operand. `value` is what it held when it was analysed."""

    __slots__ = ("access", "is_in_place", "lender", "model", "op", "position", "value")

    def __init__(
        self, op: Operation, position: int, access: Access, model: Bufferizable | None
    ) -> None:
        self.op = op
        self.position = position
        self.value = op.operands[position]
        self.access = access
        self.model = model
        self.is_in_place = False
        self.lender: Use | None = None
        """For a memref operand: the use that made it from the tensor, which `value` then is."""


class Dataflow:
    """Covers `root` and all that it holds, as they are now."""

    def __init__(self, root: Operation, program: Program) -> None:
        self.root = root
        self.program = program
        self.options = program.options
        self.models: dict[Operation, Bufferizable | None] = {}
        """Of the ops that touch tensors, each after those inside it."""
        self.uses: dict[Operation, list[Use]] = {}
        self._sources: dict[Value, list[Use]] = {}
        self._read: set[Value] = set()
        self._is_definition: dict[Value, bool] = {}
        self._origins: dict[Value, list[Value]] = {}
        self._definitions: dict[Value, list[Value]] = {}
        for op in root.walk():
            if touches_tensors(op):
                self._add(op)

    def _add(self, op: Operation) -> None:
        model = self.models[op] = model_of(op, self.options)
        uses: list[Use] = []
        self.uses[op] = uses
        for position, value in enumerate(op.operands):
            if isinstance(value.type, TENSORS):
                access = model.access(position, self) if model else _unknown_access(op)
                if model and isinstance(value.type, UnrankedTensorType):  # it cannot be copied
                    access = access._replace(must_be_in_place=True)
                use = Use(op, position, access, model)
                uses.append(use)
                for alias in access.aliases:
                    self._sources.setdefault(alias.value, []).append(use)
                if self.needs_elements(use):
                    self._mark_read(value)

    def _mark_read(self, value: Value) -> None:
        pending = [value]
        while pending:
            value = pending.pop()
            if value not in self._read:
                self._read.add(value)
                pending += [use.value for use in self.sources(value) if not use.access.writes]

    def is_read(self, value: Value) -> bool:
        """Whether anything reads its elements, directly or through a view."""
        return value in self._read

    def needs_elements(self, use: Use) -> bool:
        """Whether the op reads the operand, or makes a view of it that is read."""
        access = use.access
        if access.reads or access.writes:
            return access.reads
        return any(alias.value in self._read for alias in access.aliases)

    def sources(self, value: Value) -> list[Use]:
        """The operands in whose buffers it may live."""
        return self._sources.get(value) or []

    def model_of(self, value: Value) -> Bufferizable | None:
        op = owner_of(value)
        return self.models[op] if op in self.models else model_of(op, self.options)

    def is_writable(self, value: Value) -> bool:
        model = self.model_of(value)
        return model is not None and model.is_writable(value, self)

    def is_definition(self, value: Value) -> bool:
        """Whether its elements are written where it is defined, rather than passed on."""
        if value not in self._is_definition:
            self._is_definition[value] = self._defines(value)
        return self._is_definition[value]

    def _defines(self, value: Value) -> bool:
        op, model, sources = value.op, self.model_of(value), self.sources(value)
        if op is None or model is None:
            return True
        if not model.is_initialized(value):
            return False
        if not sources or any(use.access.writes for use in sources):
            return True
        return bool(op.regions) and any(
            op.defines_inside(origin) and self.is_definition(origin)
            for use in sources
            for origin in self.origins(use.value)
        )

    def origins(self, value: Value) -> list[Value]:
        """Where its elements were last written, or allocated if they never were."""
        known, pending = self._origins, [value]
        while pending:
            top = pending[-1]
            if top not in known:
                passed = [] if self.is_definition(top) else [u.value for u in self.sources(top)]
                if missing := [each for each in passed if each not in known]:
                    pending += missing
                    continue
                found = [origin for each in passed for origin in known[each]]
                known[top] = self._bounded(top, list(dict.fromkeys(found)))
            pending.pop()
        return known[value]

    def _bounded(self, value: Value, origins: list[Value]) -> list[Value]:
        """A choice among very many counts as a definition, so that a chain of them stays cheap.

        That loses no conflict, since the choice itself reads them. One origin of each block is
        kept, as it tells which loops lie in between.
        """
        if len(origins) <= _MOST_ORIGINS:
            return origins or [value]
        self._is_definition[value] = True
        return list({each.block: each for each in (*origins, value)}.values())

    def definitions(self, value: Value) -> list[Value]:
        """Empty if its elements are unspecified."""
        if value not in self._definitions:
            self._definitions[value] = list(filter(self.is_definition, self.origins(value)))
        return self._definitions[value]

    def trace_back(
        self, value: Value, follows: Callable[[Use, Value], bool]
    ) -> Iterator[tuple[Use, Value]]:
        """Each operand that `value` comes from, with the value that it becomes.

        It goes only through ops that have models, and through the operands that `follows` takes.
        """
        seen, pending = {value}, [value]
        while pending:
            value = pending.pop()
            for use in self.sources(value) if self.model_of(value) else ():
                if follows(use, value):
                    yield use, value
                    if use.value not in seen:
                        seen.add(use.value)
                        pending.append(use.value)


def _unknown_access(op: Operation) -> Access:
    entries = [region.blocks[0] for region in op.regions if region.blocks]
    values = [*op.results, *(argument for block in entries for argument in block.arguments)]
    return Access(True, True, tuple(Alias(each, "overlap") for each in values if is_tensor(each)))
