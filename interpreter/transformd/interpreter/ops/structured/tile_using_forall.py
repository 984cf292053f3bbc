"""Tiling with one parallel loop."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    OpHandle,
    ParamOrHandle,
    Step,
    StrictTracking,
    Tiles,
    TransformOp,
    consumes,
    produces,
    reads_mixed,
    reads_optional,
)
from transformd.interpreter.ops.structured.tiling_support import (
    numbers_in,
    refusals,
    require_legal_tiling,
    shared_numbers,
    untileable,
)
from transformd.interpreter.transforms.tiling import ForallOfTiles, Nest, Threads, tile, tiling_of
from transformd.interpreter.transforms.tiling.loops import count_tiles
from transformd.ir.core import Operation
from transformd.ir.define import OpFoldResult, optional_attribute
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects import scf
from transformd.ir.dialects.device_mapping import DeviceMapping
from transformd.ir.text import Draft, Parser, Printer

_LISTS = ("num_threads", "tile_sizes")


class TileUsingForall(
    TransformOp, name="transform.structured.tile_using_forall", traits=(StrictTracking, Tiles)
):
    """Tiles each target with one scf.forall, given its tile sizes or its numbers of threads."""

    target = consumes(OpHandle)
    num_threads = reads_mixed(ParamOrHandle, "static_num_threads")
    tile_sizes = reads_mixed(ParamOrHandle, "static_tile_sizes")
    packed_num_threads = reads_optional(ParamOrHandle)
    packed_tile_sizes = reads_optional(ParamOrHandle)
    mapping = optional_attribute(DeviceMapping)
    tiled_op = produces(OpHandle)
    forall_op = produces(OpHandle)
    syntax = """
        target <lists static_num_threads static_tile_sizes> ['(' 'mapping' '=' ^mapping ')']
        attributes ':' functional(operands, results)
    """

    @classmethod
    def parse_lists(cls, p: Parser, draft: Draft) -> None:
        """`⟨num_threads [SIZES] | tile_sizes [SIZES]⟩`"""
        while p.token in _LISTS:
            name = p.take()
            if f"static_{name}" in draft.attributes:
                raise p.error(f"`{name}` clause can appear at most once")
            static: tuple[int, ...] = ()
            if p.accept("*"):
                p.expect("(")
                draft.operands[f"packed_{name}"] = [p.use()]
                p.expect(")")
            else:
                static, draft.operands[name] = p.mixed()
            draft.attributes[f"static_{name}"] = I64Array.encode(static)

    def print_lists(self, p: Printer) -> str:
        text = ""
        for name in _LISTS:
            if packed := getattr(self, f"packed_{name}"):
                text += f" {name} *({p.value(packed)})"
            elif entries := getattr(self, name):
                text += f" {name} {p.mixed(entries)}"
        return text

    def result_names(self) -> Sequence[str]:
        return "tiled_op", "forall_op"

    def verify(self) -> None:
        given = {n: [bool(getattr(self, n)), bool(getattr(self, f"packed_{n}"))] for n in _LISTS}
        for name, forms in given.items():
            if all(forms):
                raise self.error(f"{name} and packed_{name} are mutually exclusive")
        if not any(map(any, given.values())):
            raise self.error("either (packed_)num_threads or (packed_)tile_sizes must be specified")

    def apply(self, step: Step) -> None:
        threads, sizes = (self._numbers(step, name) for name in _LISTS)
        targets = step.ops(self.target)
        step.require_innermost_first(targets)
        if threads and sizes:
            step.hint("unused-tile-sizes", "`tile_sizes` has no effect beside `num_threads`")
        kind = Threads if threads else ForallOfTiles
        nests = [
            tile_to_forall(step, op, kind(threads or sizes, (), self.mapping)) for op in targets
        ]
        step.bind_columns(self.results, [[nest.tile.op, *nest.loops] for nest in nests])

    def _numbers(self, step: Step, name: str) -> list[OpFoldResult]:
        packed = getattr(self, f"packed_{name}")
        return numbers_in(step, packed) if packed else shared_numbers(step, getattr(self, name))


def tile_to_forall(step: Step, op: Operation, loops: ForallOfTiles) -> Nest:
    tiling = tiling_of(op)
    if tiling is None:
        raise step.fail("only TilingInterface ops are supported", untileable(op)).note(
            "target op", op.location
        )
    with refusals(step, op):
        require_legal_tiling(step, tiling, loops)
        nest = tile(step.rewriter, tiling, loops)
    step.rewriter.replace(op, nest.results)
    for loop in nest.loops:
        assert isinstance(loop, scf.Forall)
        count_tiles(step.rewriter, loop)
    return nest
