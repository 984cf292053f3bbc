"""Padding structured ops, and hoisting pads."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.layouts import is_permutation
from transformd.interpreter.engine import (
    EachOp,
    OpHandle,
    ParamOrHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads,
    reads_mixed,
)
from transformd.interpreter.transforms.destinations import copy_into, materialize
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.padding.domain import pad_domain
from transformd.interpreter.transforms.padding.hoisting import (
    build_packing_nest,
    hoist_pad,
    loops_around,
)
from transformd.interpreter.transforms.padding.operands import PadOptions, pad_operands
from transformd.interpreter.transforms.padding.padded_op import Padded
from transformd.interpreter.transforms.tiling import tiling_of
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    Budget,
    ComplexType,
    DiagnosticError,
    Operation,
    StringAttr,
    Type,
    Value,
)
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import AttrList, I64Array, Int64, Int64List, String, array_of
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, scf, tensor, ub
from transformd.ir.text import Parser
from transformd.ir.text.scanner import ScannedSource

_MATERIALIZE = "bufferization.materialize_in_destination"
_COPIES_BACK = {
    _MATERIALIZE: materialize,
    "linalg.copy": lambda rewriter, source, dest: copy_into(rewriter, source, dest).results[0],
    "none": None,
}


class _Padding(TransformOp, traits=(StrictTracking,)):
    target = consumes(OpHandle)
    padding_values = attribute(AttrList, default=())
    padded = produces(OpHandle)
    pad = produces(OpHandle)

    def _fillers(self, step: Step, op: linalg.Structured) -> list[Attribute]:
        fillers = []
        for given, operand in zip(self.padding_values, op.operands, strict=False):
            type = linalg.scalar_of(operand.type)
            found = _parsed(given.value, type) if isinstance(given, StringAttr) else given
            if found is not ub.POISON and _type_of(found) is not type:
                wanted = "that parses to" if isinstance(given, StringAttr) else "value of type"
                message = f"expects a padding {wanted} '{type}', got {given}"
                if not isinstance(given, StringAttr) and _type_of(given) is None:
                    message = "expects padding values to be typed attributes or poison"
                raise step.abort(
                    f"'{self.name}' op {message}",
                    "give a value for each operand, of its element type; or none, for zeros",
                ).note("when applied to this op", op.location)
            assert found
            fillers.append(found)
        return fillers

    def _bind(self, step: Step, done: Sequence[Padded]) -> None:
        step.bind(self.padded, [each.op for each in done])
        step.bind(self.pad, [pad for each in done for pad in each.pads])

    @staticmethod
    def _hint_at_surplus(step: Step, op: linalg.Structured, loops: Sequence[int]) -> None:
        if surplus := [loop for loop in loops if loop >= len(op.iterators)]:
            message = f"'{op.name}' has no loop {surplus[0]} to pad"
            step.hint("no-such-loop", message, f"its {len(op.iterators)} loops count from 0")


def _failed_to_pad(step: Step, op: Operation, reason: CannotApply) -> Silenceable:
    return step.fail("failed to pad op", str(reason)).note("target op", op.location)


def _parsed(text: str, type: Type) -> Attribute | None:
    for spelling in (f"{text} : {type}", text):
        try:
            parser = Parser(ScannedSource("padding_values", spelling, 1), Budget())
            found = parser.attribute()
        except DiagnosticError:
            continue
        if not parser.token:
            return found
    return None


def _type_of(value: Attribute | None) -> Type | None:
    """A pair of numbers is a complex one."""
    if isinstance(value, ArrayAttr) and len(value.elements) == 2:
        real, imaginary = map(_type_of, value.elements)
        return ComplexType(real) if real and real is imaginary else None
    return None if isinstance(value, StringAttr) else getattr(value, "type", None)


class Pad(_Padding, name="transform.structured.pad"):
    """Pads the operands of each target along some loops, to static sizes or to multiples."""

    padding_dimensions = attribute(Int64List, default=())
    pad_to_multiple_of = reads_mixed(ParamOrHandle, "static_pad_to_multiple_of")
    nofold_flags = attribute(Int64List, default=())
    transpose_paddings = attribute(array_of(Int64List, "array of arrays of i64"), default=())
    copy_back_op = attribute(String, default=_MATERIALIZE)
    use_prescribed_tensor_shapes = flag()
    copy = produces(OpHandle)
    syntax = """
        target ['pad_to_multiple_of' ^pad_to_multiple_of]
        ['use_prescribed_tensor_shapes' ^use_prescribed_tensor_shapes]
        attributes ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return "padded", "pad", "copy"

    def verify(self) -> None:
        flags, loops = list(self.nofold_flags), list(self.padding_dimensions)
        if not set(flags) <= {0, 1}:
            raise self.error(f"expects nofold_flags to contain booleans (0/1), found {flags}")
        if any(loop < 0 for loop in loops):
            raise self.error(
                f"expects padding_dimensions to contain positive integers, found {loops}"
            )
        if len(self.pad_to_multiple_of) not in (0, len(loops)):
            raise self.error("expects as many multiples as padding_dimensions")
        for order in self.transpose_paddings:
            if not is_permutation(order):
                raise self.error(
                    f"expects transpose_paddings to be a permutation, found {list(order)}"
                )
        if self.copy_back_op not in _COPIES_BACK:
            raise self.error("invalid copy_back_op", f"it is one of: {', '.join(_COPIES_BACK)}")

    def apply(self, step: Step) -> None:
        targets, done, copies = step.ops(self.target), [], []
        step.require_innermost_first(targets)
        for op in targets:
            if not isinstance(op, linalg.Structured):
                raise step.fail("expected LinalgOp target").note("target op", op.location)
            self._hint_at_surplus(step, op, self.padding_dimensions)
            options = PadOptions(
                self._multiples(step, op),
                self._fillers(step, op),
                self.nofold_flags,
                self.use_prescribed_tensor_shapes,
            )
            step.rewriter.set_before(op)
            try:
                padded = pad_operands(step.rewriter, op, options)
            except CannotApply as reason:
                raise _failed_to_pad(step, op, reason) from None
            results: list[Value] = padded.results
            if copy_back := _COPIES_BACK[self.copy_back_op]:
                pairs = zip(results, op.inits, strict=True)
                results = [copy_back(step.rewriter, result, init) for result, init in pairs]
                copies += [result.op for result in results if result.op]
            step.rewriter.replace(op, results)
            done.append(padded)
        self._bind(step, done)
        step.bind(self.copy, copies)

    def _multiples(self, step: Step, op: Operation) -> dict[int, int]:
        """By loop. A multiple of 0 leaves its loop alone."""
        [given] = step.one_per_target(self.pad_to_multiple_of, [op])
        loops, multiples = self.padding_dimensions, {}
        for loop, multiple in zip(loops, map(constant_int, given or [1] * len(loops)), strict=True):
            if multiple is None or multiple < 0:
                raise step.fail(
                    f"expected the multiple of loop {loop} to be a constant, and not negative"
                )
            if multiple:
                multiples[loop] = multiple
        return multiples


class PadTilingInterface(_Padding, name="transform.structured.pad_tiling_interface"):
    """Pads the loops of each target to given sizes, or to multiples of them."""

    padding_sizes = reads_mixed(ParamOrHandle, "static_padding_sizes")
    pad_to_multiple_of = flag()
    syntax = """
        target 'to' ['padding_sizes' ^padding_sizes] ['pad_to_multiple_of' ^pad_to_multiple_of]
        attributes ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return "padded", "pad"

    def apply(self, step: Step) -> None:
        targets, done, rewriter = step.ops(self.target), [], step.rewriter
        step.require_innermost_first(targets)
        for op, sizes in zip(
            targets, step.one_per_target(self.padding_sizes, targets), strict=True
        ):
            if not isinstance(op, linalg.Structured):
                message = "expected TilingInterface target"
                if tiling_of(op):
                    message = "only IndexingMapOpInterface ops are supported atm"
                raise step.fail(message, "match a structured linalg op").note(
                    "target op", op.location
                )
            self._hint_at_surplus(step, op, [loop for loop, size in enumerate(sizes) if size != 0])
            fillers = self._fillers(step, op)
            rewriter.set_before(op)
            try:
                padded = pad_domain(
                    rewriter, op, sizes, fillers, to_multiples=self.pad_to_multiple_of
                )
            except CannotApply as reason:
                raise _failed_to_pad(step, op, reason) from None
            rewriter.replace(op, padded.results)
            done.append(padded)
        self._bind(step, done)


class _Hoisting(TransformOp):
    transpose = attribute(I64Array, default=())

    def verify(self) -> None:
        if not is_permutation(self.transpose):
            found = ", ".join(map(str, self.transpose))
            raise self.error(f"expects transpose to be a permutation, found {found}")


class HoistPad(_Hoisting, EachOp, name="transform.structured.hoist_pad"):
    """Computes each pad ahead of up to `num_loops` loops, into a tensor of all its tiles."""

    accepts = tensor.Pad
    target = consumes(OpHandle)
    num_loops = attribute(Int64)
    transformed = produces(OpHandle)
    syntax = """
        target 'by' num_loops 'loops' [',' 'transpose' 'by' ^transpose]
        attributes ':' functional(operands, results)
    """

    def apply_to(self, step: Step, target: tensor.Pad) -> Sequence[Operation]:
        return [hoist_pad(step.rewriter, target, self.num_loops, self.transpose)]


class BuildPackingLoopNest(
    _Hoisting,
    name="transform.structured.hoist_pad.build_packing_loop_nest",
    traits=(StrictTracking,),
):
    """Builds the loops that `hoist_pad` would put above a loop, and leaves the pad in place."""

    target = reads(OpHandle)
    loop = reads(OpHandle)
    packing_loop = produces(OpHandle)
    syntax = """
        target 'above' loop [',' 'transpose' 'by' ^transpose]
        attributes ':' functional(operands, results)
    """

    def apply(self, step: Step) -> None:
        pads, loops = step.ops(self.target), step.ops(self.loop)
        if len(pads) != 1 or len(loops) != 1:
            raise step.abort(
                "requires exactly one target and one loop handle "
                f"(got {len(pads)} and {len(loops)})"
            )
        [pad], [loop] = pads, loops
        if not isinstance(pad, tensor.Pad) or not isinstance(loop, scf.For):
            raise step.abort(
                "requires exactly 2 non-null handles",
                f"it takes a 'tensor.pad' and an 'scf.for', not '{pad.name}' and '{loop.name}'",
            )
        around = loops_around(pad)
        try:
            if loop not in around:
                raise CannotApply("the loop must hold the pad, with only 'scf.for' ops between")
            packing = build_packing_nest(step.rewriter, pad, around.index(loop) + 1, self.transpose)
        except CannotApply as reason:
            raise step.abort("could not build packing loop nest", str(reason)) from None
        step.bind(self.packing_loop, packing.loops[:1] or [packing.pad])
