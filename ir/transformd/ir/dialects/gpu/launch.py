"""The launch of a kernel, and what its threads share: barriers and memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from transformd.ir.core import (
    DYNAMIC,
    I32,
    I64,
    INDEX,
    Block,
    IntegerAttr,
    IntegerType,
    Location,
    MemRefType,
    Region,
    SymbolRefAttr,
    Value,
)
from transformd.ir.core.traits import (
    AffineScope,
    AllocationScope,
    Pure,
    RecursiveEffects,
    Terminator,
)
from transformd.ir.core.types import OpaqueType
from transformd.ir.define import (
    Op,
    has_parent,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    optional_result,
    region,
    result_of,
)
from transformd.ir.define.constraints import Index, MemRef, exactly
from transformd.ir.define.kinds import FlatSymbolRef
from transformd.ir.dialects.gpu.attributes import DIMENSIONS, AddressSpace
from transformd.ir.dialects.gpu.ids import (
    THREAD_IDS,
    BlockDim,
    BlockId,
    GlobalId,
    GridDim,
    NumSubgroups,
)
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.draft import Argument

_TOKEN = OpaqueType("!gpu.async.token")
_Token = exactly(_TOKEN, "async token type")
_WORKGROUP_COUNT = "workgroup_attributions"
_SYMBOLS = ("module", "function")


class LaunchEnd(Op, name="gpu.terminator", traits=(Pure, Terminator, has_parent("gpu.launch"))):
    """Ends a thread."""

    syntax = "attributes"


class Launch(Op, name="gpu.launch", traits=(AffineScope, AllocationScope, RecursiveEffects)):
    """Runs its body on each thread of each block of a grid.

    The body takes the block's and the thread's ids, the grid's and the block's sizes, the same of
    a cluster if there is one, and then the buffers of the block and those of the thread.
    """

    dependencies = operands_of(_Token)
    grid_x = operand(Index)
    grid_y = operand(Index)
    grid_z = operand(Index)
    block_x = operand(Index)
    block_y = operand(Index)
    block_z = operand(Index)
    cluster_x = optional_operand(Index)
    cluster_y = optional_operand(Index)
    cluster_z = optional_operand(Index)
    shared_bytes = optional_operand(exactly(I32, "32-bit signless integer"))
    module = optional_attribute(FlatSymbolRef)
    function = optional_attribute(FlatSymbolRef)
    token = optional_result(_Token)
    body = region()

    @classmethod
    def empty(cls, location: Location, size: Value) -> Self:
        """A detached launch with `size` for each of its sizes, which does nothing."""
        block = Block([INDEX] * 12, location)
        block.insert(LaunchEnd.build(location))
        sizes = {f"{group}_{axis}": size for group in ("grid", "block") for axis in DIMENSIONS}
        counts = {_WORKGROUP_COUNT: IntegerAttr(0, I64)}
        return cls.build(location, {**counts}, body=Region([block]), **sizes)

    @property
    def grid_size(self) -> list[Value]:
        return [self.grid_x, self.grid_y, self.grid_z]

    @property
    def block_size(self) -> list[Value]:
        return [self.block_x, self.block_y, self.block_z]

    @property
    def cluster_size(self) -> list[Value]:
        return [each for each in (self.cluster_x, self.cluster_y, self.cluster_z) if each]

    @property
    def block_ids(self) -> Sequence[Value]:
        return self.body.entry.arguments[:3]

    @property
    def thread_ids(self) -> Sequence[Value]:
        return self.body.entry.arguments[3:6]

    @property
    def grid_dims(self) -> Sequence[Value]:
        """What the body calls `grid_size`."""
        return self.body.entry.arguments[6:9]

    @property
    def block_dims(self) -> Sequence[Value]:
        return self.body.entry.arguments[9:12]

    @property
    def workgroup_buffers(self) -> Sequence[Value]:
        return self.buffers[: self._num_workgroup_buffers]

    @property
    def private_buffers(self) -> Sequence[Value]:
        return self.buffers[self._num_workgroup_buffers :]

    @property
    def buffers(self) -> Sequence[Value]:
        """MLIR's attributions."""
        return self.body.entry.arguments[self._num_indices :]

    def add_workgroup_buffer(self, type: MemRefType, location: Location) -> Value:
        """The caller tells the rewriter."""
        block, private = self.body.entry, [*self.private_buffers]
        shared = block.arguments[: len(block.arguments) - len(private)]
        self.attributes[_WORKGROUP_COUNT] = IntegerAttr(self._num_workgroup_buffers + 1, I64)
        added = block.add_argument(type, location)
        block.set_arguments([*shared, added, *private])
        return added

    def reads_ids(self, *, of_blocks: bool) -> bool:
        """Whether the body depends on the threads' (or the blocks') ids or number."""
        own = (
            [*self.block_ids, *self.grid_dims]
            if of_blocks
            else [*self.thread_ids, *self.block_dims]
        )
        kinds = (BlockId, GlobalId, GridDim) if of_blocks else (*THREAD_IDS, BlockDim, NumSubgroups)
        asked = [op.results[0] for op in self.walk() if isinstance(op, kinds)]
        return any(each.uses for each in own + asked)

    @property
    def _num_indices(self) -> int:
        return 18 if self.cluster_size else 12

    @property
    def _num_workgroup_buffers(self) -> int:
        count = self.attributes.get(_WORKGROUP_COUNT)
        return count.value if isinstance(count, IntegerAttr) else 0

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        is_named = p.tokens[p.at - 2] == "="
        if p.token == "async" and not is_named:
            raise p.error("custom op 'gpu.launch' needs to be named when marked 'async'")
        draft.types["token"] = [_TOKEN] if p.accept("async") else []
        draft.operands["dependencies"] = p.uses("[]") if p.token == "[" else []
        cluster = _parse_sizes(p, draft, "clusters", "cluster") if p.token == "clusters" else []
        grid = _parse_sizes(p, draft, "blocks", "grid")
        block = _parse_sizes(p, draft, "threads", "block")
        if p.accept("dynamic_shared_memory_size"):
            draft.operands["shared_bytes"] = [p.use()]
        for key in _SYMBOLS:
            if p.accept(key):
                p.expect("(")
                draft.attributes[key] = SymbolRefAttr(p.symbol_name())
                p.expect(")")
        shared = p.listed("()", p.argument) if p.accept("workgroup") else []
        private = p.listed("()", p.argument) if p.accept("private") else []
        indices = [*grid[:3], *block[:3], *grid[3:], *block[3:], *cluster]
        draft.regions["body"] = [p.region([*indices, *shared, *private])]
        draft.attributes |= p.optional_dictionary()
        draft.attributes[_WORKGROUP_COUNT] = IntegerAttr(len(shared), I64)

    def print(self, p: Printer) -> str:
        def sizes(word: str, ids: Sequence[Value], names: Sequence[Value], to: list[Value]) -> str:
            return f" {word}({p.values(ids)}) in {p.assignments(names, to)}"

        text = " async" if self.token else ""
        if self.dependencies:
            text += f" [{p.values(self.dependencies)}]"
        if self.cluster_size:
            cluster = self.body.entry.arguments[12:18]
            text += sizes("clusters", cluster[:3], cluster[3:], self.cluster_size)
        text += sizes("blocks", self.block_ids, self.grid_dims, self.grid_size)
        text += sizes("threads", self.thread_ids, self.block_dims, self.block_size)
        if self.shared_bytes:
            text += f" dynamic_shared_memory_size {p.value(self.shared_bytes)}"
        text += "".join(f" {k}({p(self.attributes[k])})" for k in _SYMBOLS if k in self.attributes)
        for space, buffers in self._buffers_by_space():
            if buffers:
                text += f" {space}({', '.join(f'{p.value(b)} : {p(b.type)}' for b in buffers)})"
        body = p.region(self.body, arguments=False)
        return f"{text} {body}{p.attributes(self, (*_SYMBOLS, _WORKGROUP_COUNT))}"

    def _buffers_by_space(self) -> list[tuple[str, Sequence[Value]]]:
        return [("workgroup", self.workgroup_buffers), ("private", self.private_buffers)]

    def verify(self) -> None:
        if len(self.cluster_size) not in (0, 3):
            raise self.error("cluster size must be all present")
        types = self.body.entry.argument_types if self.body.blocks else []
        count = self._num_indices
        has_buffers = 0 <= self._num_workgroup_buffers <= len(types) - count
        if types[:count] != [INDEX] * count or not has_buffers:
            raise self.error("unexpected number of region arguments")
        for space, buffers in self._buffers_by_space():
            for type in (each.type for each in buffers):
                if not isinstance(type, MemRefType):
                    raise self.error("expected memref type in attribution")
                if isinstance(type.memory_space, AddressSpace) and type.memory_space.space != space:
                    raise self.error(f"expected memory space {space} in attribution")

    def verify_regions(self) -> None:
        for end in (block.last for block in self.body.blocks):
            if end and not (end.successors or isinstance(end, LaunchEnd)):
                raise end.bare_error(
                    "expected 'gpu.terminator' or a terminator with successors"
                ).note("in 'gpu.launch' body region", self.location)


def _parse_sizes(p: Parser, draft: Draft, keyword: str, group: str) -> list[Argument]:
    """`blocks(%x, %y, %z) in (%a = %0, %b = %1, %c = %2)`: gives the six names."""
    p.expect(keyword)
    at, ids = p.at, p.uses("()")
    p.expect("in")
    names, sizes = p.assignments(has_locations=False)
    if not len(ids) == len(names) == len(DIMENSIONS):
        raise p.error(f"`{keyword}` takes three ids and three sizes", at, "an unused size is 1")
    for axis, size in zip(DIMENSIONS, sizes, strict=True):
        draft.operands[f"{group}_{axis}"] = [size]
    return [Argument(name, INDEX) for name in (*ids, *names)]


class Barrier(Op, name="gpu.barrier"):
    """Waits for every thread of the block. Each then sees what the others wrote."""

    syntax = "attributes"


class DynamicSharedMemory(Op, name="gpu.dynamic_shared_memory", traits=(Pure,)):
    """The block's bytes whose number the launch gives."""

    result = result_of(
        MemRef.where(
            "1D memref of 8-bit signless integer values",
            lambda type: type.rank == 1 and type.element is IntegerType(8),
        )
    )
    syntax = "attributes ':' type(result)"

    def verify(self) -> None:
        if self.result.type.memory_space is not AddressSpace("workgroup"):
            raise self.error("address space must be address_space<workgroup>")
        if self.result.type.shape != (DYNAMIC,):
            raise self.error(
                "result memref type must be memref<?xi8, #gpu.address_space<workgroup>>"
            )
