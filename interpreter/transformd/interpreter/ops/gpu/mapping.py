"""Mapping parallel loops to blocks and threads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from transformd.interpreter.engine import EachOp, OpHandle, Silenceable, Step, consumes, produces
from transformd.interpreter.ops.core.patterns import pattern_set
from transformd.interpreter.transforms.gpu import mapping
from transformd.interpreter.transforms.gpu.distribution import CannotMap, distribute_over_blocks
from transformd.interpreter.transforms.gpu.records import MappingRecord
from transformd.ir.core import Operation
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import Boolean, I64Array, Int64
from transformd.ir.dialects import gpu

_ONE = (1, 1, 1)
_REPAIRS = {
    "barrier": (
        "added-barrier",
        "a barrier was added before {}",
        "without it, threads race on what the code outside the mapped loops reads or writes",
    ),
    "shared_memory": (
        "shared-buffer",
        "the buffer of {} was moved to workgroup memory",
        "each thread would have had its own, and one reads what another writes",
    ),
    "one_thread": (
        "one-thread",
        "only the first thread runs {}",
        "every thread would repeat it: tile it with a thread mapping to share out its work",
    ),
}

pattern_set(
    "gpu.eliminate_barriers",
    "transforms.gpu.barriers:RULES",
    "Removes each barrier that orders no two accesses to the same memory.",
)


class MapForallToBlocks(EachOp, name="transform.gpu.map_forall_to_blocks"):
    """Gives each iteration of a target's outermost scf.forall to a block of a gpu.launch."""

    target = consumes(OpHandle)
    grid_dims = attribute(I64Array, default=(), stored=False)
    generate_gpu_launch = flag()
    result = produces(OpHandle)
    syntax = """
        target ['generate_gpu_launch' ^generate_gpu_launch] ['grid_dims' '=' ^grid_dims]
        attributes ':' functional(target, result)
    """

    def verify(self) -> None:
        if len(self.grid_dims) not in (0, 3):
            raise self.error("transform requires empty or size-3 grid_dims")

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        if not (self.generate_gpu_launch or isinstance(target, gpu.Launch)):
            raise step.fail(
                "Given target is not gpu.launch, set `generate_gpu_launch` attribute"
            ).note("when applied to this payload op", target.location)
        loops = mapping.outermost_loops(target)
        if len(loops) != 1:
            raise step.fail(
                "could not find a unique topLevel scf.forall",
                f"the target holds {len(loops)}"
                + ": match the loops themselves, to get a launch for each" * bool(loops),
            ).note("when applied to this payload op", target.location)
        if not (self.generate_gpu_launch or self.grid_dims):
            advice = "give `grid_dims = [X, Y, Z]` for a launch that exists"
            raise step.abort("transform require size-3 mapping", advice)
        _require_natural(step, "grid_dims", self.grid_dims)
        with _refusals(step):
            plan = distribute_over_blocks(loops[0], self.grid_dims)
        if not mapping.is_within(plan.team, mapping.GRID_LIMITS):
            raise _too_large(step, plan.team, _ONE, mapping.GRID_LIMITS)
        launch = (
            mapping.wrap_in_launch(step.rewriter, plan.loop) if self.generate_gpu_launch else target
        )
        assert isinstance(launch, gpu.Launch)
        _report(step, mapping.map_to_blocks(step.rewriter, launch, plan))
        return [launch]


class MapNestedForallToThreads(EachOp, name="transform.gpu.map_nested_forall_to_threads"):
    """Gives the iterations of each scf.forall in a gpu.launch to its threads, warps or lanes."""

    target = consumes(OpHandle)
    block_dims = attribute(I64Array, default=())
    sync_after_distribute = attribute(Boolean, default=True)
    warp_size = attribute(Int64, default=32)
    result = produces(OpHandle)
    syntax = """
        target 'block_dims' '=' block_dims ['sync_after_distribute' '=' ^sync_after_distribute]
        ['warp_size' '=' ^warp_size] attributes ':' functional(target, result)
    """

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        size = self.block_dims
        if not isinstance(target, gpu.Launch):
            raise step.fail(
                "Given target is not a gpu.launch",
                "`gpu.map_forall_to_blocks` with `generate_gpu_launch` makes one",
            )
        if len(size) != len(gpu.DIMENSIONS):
            raise step.abort("transform requires size-3 thread mapping", "an unused size is 1")
        _require_natural(step, "block_dims", size)
        _require_natural(step, "warp_size", [self.warp_size], least=1)
        if not mapping.is_within(size, mapping.BLOCK_LIMITS):
            raise _too_large(step, _ONE, size, mapping.BLOCK_LIMITS).note(
                '"block_dims" is too large', self.location
            )
        with _refusals(step):
            record = mapping.map_to_threads(
                step.rewriter, target, size, self.warp_size, may_sync=self.sync_after_distribute
            )
        _report(step, record)
        return [target]


@contextmanager
def _refusals(step: Step) -> Iterator[None]:
    try:
        yield
    except CannotMap as reason:
        raise step.abort(str(reason), reason.help).note("the loop", reason.loop.location) from None


def _require_natural(step: Step, name: str, numbers: Sequence[int], least: int = 0) -> None:
    if any(number < least for number in numbers):
        raise step.abort(f"`{name}` must be positive")


def _too_large(
    step: Step, grid: mapping.Size, block: mapping.Size, limits: tuple[mapping.Size, int]
) -> Silenceable:
    return step.fail(
        f"Trying to launch a GPU kernel with grid_dims = {grid} block_dims = {block}. "
        "It is larger than the limits.",
        f"the limits are {limits[0]}, and {limits[1]} in all",
    )


def _report(step: Step, record: MappingRecord) -> None:
    step.mappings = [*step.mappings, record]
    for repair in record.repairs:
        code, message, advice = _REPAIRS[repair.kind]
        place = repair.location.position
        step.hint(
            code, message.format(f"'{repair.op}'" + (f" at {place}" if place else "")), advice
        )
