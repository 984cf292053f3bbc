"""Fusing producers into the loops of their consumers."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    OpHandle,
    ParamOrHandle,
    Silenceable,
    Step,
    StrictTracking,
    Tiles,
    TransformOp,
    consumes,
    produces,
    produces_many,
    reads,
    reads_mixed,
)
from transformd.interpreter.ops.core.patterns import pattern_set
from transformd.interpreter.ops.structured.tiling_support import (
    refusals,
    require_legal_tiling,
    shared_numbers,
    untileable,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling import ForallOfTiles, ForNest, Loops, Nest, tiling_of
from transformd.ir.core import Operation
from transformd.ir.define import flag
from transformd.ir.define.mixed import constant_int


class Fuse(TransformOp, name="transform.structured.fuse", traits=(StrictTracking, Tiles)):
    """Tiles each target, and fuses into the new loops every producer that can be tiled."""

    target = consumes(OpHandle)
    tile_sizes = reads_mixed(ParamOrHandle, "static_tile_sizes")
    tile_interchange = reads_mixed(ParamOrHandle, "static_tile_interchange")
    apply_cleanup = flag()
    use_forall = flag()
    transformed = produces(OpHandle)
    loops = produces_many(OpHandle)
    syntax = """
        target {'tile_sizes' tile_sizes | 'interchange' tile_interchange} attributes
        ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return ("transformed", "loops")[: len(self.results)]

    def verify(self) -> None:
        rank = len(self.tile_sizes)
        if len(self.tile_interchange) > rank:
            raise self.error(
                f"interchange length exceeds iteration space dimensions ({rank}), found "
            )
        known = [entry for entry in self.tile_interchange if isinstance(entry, int)]
        for at, entry in enumerate(known):
            if not 0 <= entry < rank:
                raise self.error(
                    f"expects interchange values to be in range [0, {rank}), found: {entry}"
                )
            if entry in known[:at]:
                raise self.error(f"found duplicate interchange value: {entry}")
        wanted = 1 if self.use_forall else sum(size != 0 for size in self.tile_sizes)
        if wanted != len(self.loops):
            raise self.error(
                f"expects {wanted} loop results",
                "write the sizes as `tile_sizes [4, 8]`; each that is not 0 gives a loop result, "
                "or all give one with `use_forall`",
            )

    def apply(self, step: Step) -> None:
        sizes = shared_numbers(step, self.tile_sizes)
        known = [constant_int(entry) for entry in shared_numbers(step, self.tile_interchange)]
        order = [entry for entry in known if entry is not None]
        if len(order) < len(known):
            raise step.abort("expected the interchange to be made of constants")
        targets = step.ops(self.target)
        step.require_innermost_first(targets)
        kind = ForallOfTiles if self.use_forall else ForNest
        nests = [self._fuse(step, op, kind(sizes, order)) for op in targets]
        step.bind_columns(self.results, [[nest.tile.op, *nest.loops] for nest in nests])

    def _fuse(self, step: Step, op: Operation, loops: Loops) -> Nest:
        from transformd.interpreter.transforms.tiling.fusion import Fuser

        if op.block is None:
            raise step.abort(
                "a target was already fused into an earlier one",
                "match only the last op of each chain",
            ).note("target op", op.location)
        tiling = tiling_of(op)
        if tiling is None:
            raise step.abort("only TilingInterface ops are supported", untileable(op))
        fuser = Fuser(step.rewriter, tiling, loops)
        with refusals(step, op):
            require_legal_tiling(step, tiling, loops)
            nest = fuser.run(clean_up=self.apply_cleanup)
        for producer in fuser.kept_out:
            step.hint(
                "init-not-fused",
                f"'{producer.name}' stays outside the loops: inside, it would reset the result "
                "for each tile of the reduction",
                "fuse with size 0 for the reduction loops, and then tile those",
            )
        return nest


class FuseIntoContainingOp(
    TransformOp, name="transform.structured.fuse_into_containing_op", traits=(StrictTracking,)
):
    """Computes the producers inside the one containing op, a tile at a time where it can."""

    producer_op = consumes(OpHandle)
    containing_op = reads(OpHandle)
    fused_op = produces(OpHandle)
    new_containing_op = produces(OpHandle)
    allows_repeated_handles = True
    syntax = "producer_op 'into' containing_op attributes ':' functional(operands, results)"

    def result_names(self) -> Sequence[str]:
        return "fused_op", "new_containing_op"

    def apply(self, step: Step) -> None:
        from transformd.interpreter.transforms.tiling.containing import ContainerFuser

        containers = step.ops(self.containing_op)
        if len(containers) != 1:
            raise step.abort(f"requires exactly one containing_op handle (got {len(containers)})")
        fuser = ContainerFuser(step.rewriter, containers[0])
        remaining, fused = dict.fromkeys(step.ops(self.producer_op)), []
        while remaining:
            producer = next(filter(fuser.uses, remaining), None)
            if producer is None:
                unused = next(iter(remaining))
                raise step.fail(
                    "could not find next producer to fuse into container",
                    f"nothing in the containing op uses '{unused.name}': fuse its users first",
                )
            if fuser.uses(producer) == 1:
                del remaining[producer]
            try:
                fused.append(fuser.fuse(producer))
            except CannotApply as reason:
                raise self._refusal(step, producer, fuser.container, reason) from None
        step.bind(self.fused_op, fused)
        step.bind(self.new_containing_op, [fuser.container])

    def _refusal(
        self, step: Step, producer: Operation, container: Operation, reason: CannotApply
    ) -> Silenceable:
        return (
            step.fail(f"could not fuse '{producer.name}' into '{container.name}'", str(reason))
            .note("producer", producer.location)
            .note("containing op", container.location)
        )


pattern_set(
    "linalg.tiling_canonicalization",
    "transforms.tiling.canonical:RULES",
    "The canonicalization patterns of the ops that tiling makes.",
)
