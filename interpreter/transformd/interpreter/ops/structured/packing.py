"""The ops that move operands into layouts of tiles, and lower those moves."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.layouts import is_permutation
from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads_mixed,
)
from transformd.interpreter.engine.handles import handle_to
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.packing.iteration_space import pack, pack_as_matmul
from transformd.interpreter.transforms.packing.lowering import lower_pack, lower_unpack
from transformd.interpreter.transforms.packing.transposition import transpose_packing
from transformd.ir.core import Operation
from transformd.ir.define import attribute
from transformd.ir.define.kinds import Boolean, I64Array
from transformd.ir.dialects import linalg


class Pack(TransformOp, name="transform.structured.pack", traits=(StrictTracking,)):
    """Cuts the loops of one linalg op into tiles, and packs its operands to match."""

    target = consumes(OpHandle)
    packed_sizes = reads_mixed(OpHandle, "static_packed_sizes")
    packed_op = produces(OpHandle)
    syntax = "target 'packed_sizes' '=' packed_sizes attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        if not targets:
            return
        op = targets[0]
        if len(targets) != 1 or not isinstance(op, linalg.Structured):
            raise step.fail(
                f"requires target to map to exactly 1 LinalgOp (got {len(targets)})",
                step.advice_on_one(targets) if targets[1:] else f"'{op.name}' is not a linalg op",
            )
        if len(self.packed_sizes) != len(op.iterators):
            raise step.fail(
                "requires number of packed sizes match the number of loops "
                f"({len(self.packed_sizes)} vs {len(op.iterators)})",
                "give one size for each loop, and 0 for those to leave whole",
            )
        (sizes,) = step.one_per_target(self.packed_sizes, targets)
        try:
            step.bind(self.packed_op, [pack(step.rewriter, op, sizes)])
        except CannotApply as reason:
            raise step.abort("data tiling failed", str(reason)) from None


class PackGreedily(
    TransformOp, name="transform.structured.pack_greedily", traits=(StrictTracking,)
):
    """Packs the matmul within each linalg op, and passes on those that hold none."""

    target = consumes(OpHandle)
    matmul_packed_sizes = reads_mixed(OpHandle, "static_matmul_packed_sizes")
    matmul_padded_sizes_next_multiple_of = attribute(
        I64Array.where(
            "i64 dense array attribute with 0 or 3 elements", lambda n: len(n) in (0, 3)
        ),
        default=(),
    )
    matmul_inner_dims_order = attribute(
        I64Array.where("i64 dense array attribute with exactly 3 elements", lambda n: len(n) == 3),
        default=(),
    )
    packed_op = produces(OpHandle)
    syntax = """
        target 'matmul_packed_sizes' '=' matmul_packed_sizes
        ['matmul_padded_sizes_next_multiple_of' '=' ^matmul_padded_sizes_next_multiple_of]
        'matmul_inner_dims_order' '=' matmul_inner_dims_order
        attributes ':' functional(operands, results)
    """

    @property
    def _multiples(self) -> Sequence[int]:
        return self.matmul_padded_sizes_next_multiple_of or (0, 0, 0)

    def verify(self) -> None:
        if len(self.matmul_packed_sizes) != 3:
            raise self.error(
                "attribute 'static_matmul_packed_sizes' failed to satisfy constraint: i64 dense "
                "array attribute with exactly 3 elements"
            )
        if not is_permutation(self.matmul_inner_dims_order):
            raise self.error('"matmul_inner_dims_order" is not a valid permutation')
        pairs = zip(self.matmul_packed_sizes, self._multiples, strict=True)
        if any(size != 0 and multiple for size, multiple in pairs):
            raise self.error(
                "at most one of the packed_size and the padded_sizes_next_multiple_of can be "
                "nonzero for the matmul strategy"
            )

    def apply(self, step: Step) -> None:
        targets = [op for op in step.ops(self.target) if isinstance(op, linalg.Structured)]
        step.bind(self.packed_op, [self._pack(step, op) for op in targets])

    def _pack(self, step: Step, op: linalg.Structured) -> Operation:
        (sizes,) = step.one_per_target(self.matmul_packed_sizes, [op])
        try:
            packed = pack_as_matmul(
                step.rewriter, op, sizes, self._multiples, self.matmul_inner_dims_order
            )
        except CannotApply as reason:
            raise step.failed_to_apply(op, reason) from None
        if packed is None:
            step.hint("nothing-packed", f"'{op.name}' holds no matmul, and was left as it is")
        return packed or op


class PackTranspose(
    TransformOp, name="transform.structured.pack_transpose", traits=(StrictTracking,)
):
    """Permutes the axes of one packed operand, in its pack, its linalg op and any unpack."""

    target_pack_or_un_pack_op = consumes(OpHandle)
    target_linalg_op = consumes(OpHandle)
    outer_perm = attribute(I64Array, default=(), stored=False)
    inner_perm = attribute(I64Array, default=(), stored=False)
    packed_op = produces(OpHandle)
    pack_op = produces(OpHandle)
    un_pack_op = produces(OpHandle)
    syntax = """
        target_pack_or_un_pack_op 'with_compute_op' '(' target_linalg_op ')'
        ['outer_perm' '=' ^outer_perm] ['inner_perm' '=' ^inner_perm]
        attributes ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return ("packed_op", "pack_op", "un_pack_op")

    def verify(self) -> None:
        for key, order in ("inner_perm", self.inner_perm), ("outer_perm", self.outer_perm):
            if not is_permutation(order):
                raise self.error(f'"{key}" is not a valid permutation')
        if not self.inner_perm and not self.outer_perm:
            raise self.error(' at least one of "inner_perm" or "outer_perm" must be specified')

    def apply(self, step: Step) -> None:
        moves, ops = step.ops(self.target_pack_or_un_pack_op), step.ops(self.target_linalg_op)
        if not moves:
            return
        if (len(moves), len(ops)) != (1, 1):
            raise step.fail(
                "requires target to map to exactly 1 packing op and 1 packed op "
                f"(got {len(moves)} and {len(ops)})",
                step.advice_on_one(moves if moves[1:] else ops),
            )
        (move,), (op,) = moves, ops
        if not isinstance(move, linalg.Relayout):
            raise step.fail("requires target to map to a linalg.pack or linalg.unpack")
        if not isinstance(op, linalg.Structured):
            raise step.fail("requires a LinalgOp target")
        packing = self._pack_for(step, move, op)
        for key, order, count in (
            ("outer_perm", self.outer_perm, packing.source.type.rank),
            ("inner_perm", self.inner_perm, len(packing.tiles)),
        ):
            if order and len(order) != count:
                raise step.fail(
                    f"invalid {key}: {step.show(move)}", f"it must have {count} entries"
                )
        try:
            new = transpose_packing(step.rewriter, packing, op, self.outer_perm, self.inner_perm)
        except CannotApply as reason:
            raise step.failed_to_apply(op, reason) from None
        unpacks = [new.unpacks[move]] if isinstance(move, linalg.UnPack) else []
        step.bind_all(self.results, [[new.op], [new.pack], unpacks])

    def _pack_for(self, step: Step, move: linalg.Relayout, op: linalg.Structured) -> linalg.Pack:
        if isinstance(move, linalg.Pack):
            if not move.result.has_one_use or move.result.users != [op]:
                raise step.fail("not a single use by the LinalgOp target")
            return move
        if move.source.op is not op:
            raise step.fail("not produced by the LinalgOp target")
        found = op.inits[move.source.index].defined_by(linalg.Pack)
        if found is None or not found.result.has_one_use:
            raise step.fail(
                "could not find matching pack op",
                "the init of that result must come from a linalg.pack that nothing else uses",
            )
        return found


class _Lowering(EachOp, traits=(StrictTracking,)):
    syntax = "target attributes ':' functional(operands, results)"

    def result_names(self) -> Sequence[str]:
        return [field.name for field in self.schema.results]


class LowerPack(_Lowering, name="transform.structured.lower_pack"):
    """Spells each linalg.pack as a pad, an expand_shape and a transpose."""

    target = consumes(handle_to("linalg.pack"))
    insert_one_tile = attribute(Boolean, default=True, key="lowerPadLikeWithInsertSlice")
    pad_op = produces(handle_to("tensor.pad"))
    expand_shape_op = produces(handle_to("tensor.expand_shape"))
    transpose_op = produces(handle_to("linalg.transpose"))

    def apply_to(self, step: Step, target: linalg.Pack) -> Sequence[Entity | None]:
        try:
            return lower_pack(step.rewriter, target, insert_one_tile=self.insert_one_tile)
        except CannotApply as reason:
            message = "cannot lower to pad + expand + transpose"
            raise Silenceable(message, target.location, str(reason)) from None


class LowerUnPack(_Lowering, name="transform.structured.lower_unpack"):
    """Spells each linalg.unpack as a transpose, a collapse_shape and a slice."""

    target = consumes(handle_to("linalg.unpack"))
    extract_one_tile = attribute(Boolean, default=True, key="lowerUnpadLikeWithExtractSlice")
    empty_op = produces(handle_to("tensor.empty"))
    transpose_op = produces(handle_to("linalg.transpose"))
    collapse_shape_op = produces(handle_to("tensor.collapse_shape"))
    extract_slice_op = produces(handle_to("tensor.extract_slice"))

    def apply_to(self, step: Step, target: linalg.UnPack) -> Sequence[Entity | None]:
        return lower_unpack(step.rewriter, target, extract_one_tile=self.extract_one_tile)
