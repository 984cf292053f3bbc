"""`transform.func.cast_and_call`, and the op that tells it how to cast tensors."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast, refines
from transformd.interpreter.engine import (
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    ValueHandle,
    produces,
    reads,
    reads_optional,
)
from transformd.interpreter.engine.handles import quote_op
from transformd.interpreter.legality.calls import HasShape
from transformd.interpreter.legality.conditions import ASSUMED, Condition, Verdict, refuted
from transformd.interpreter.legality.facts import Facts
from transformd.ir.core import Operation, RankedTensorType, Region, Symbols, Type, Value
from transformd.ir.core.dominance import Dominance
from transformd.ir.core.traits import GraphRegions, NoTerminator
from transformd.ir.define import Op, flag, optional_attribute, region
from transformd.ir.define.constraints import Tensor
from transformd.ir.define.kinds import SymbolRef
from transformd.ir.dialects import func, tensor
from transformd.ir.rewrite import Point
from transformd.ir.text import Draft, Parser, Printer


class TypeConversion(Op):
    """Stands in the region of `cast_and_call`: MLIR's TypeConverterBuilderOpInterface."""

    def converts(self, source: Type, target: Type, *, is_argument: bool) -> bool:
        raise NotImplementedError

    def convert(self, step: Step, value: Value, target: Type) -> Value:
        raise NotImplementedError


class CastShapeDynamicDims(
    TypeConversion, name="transform.type_conversion.tensor.cast_shape_dynamic_dims"
):
    """Casts tensors with tensor.cast. An argument gains a static size only on request."""

    ignore_dynamic_info = flag()
    syntax = "['ignore_dynamic_info' ^ignore_dynamic_info] attributes"

    def converts(self, source: Type, target: Type, *, is_argument: bool) -> bool:
        if not Tensor.accepts(source) or not Tensor.accepts(target):
            return False
        may_learn = self.ignore_dynamic_info or not is_argument
        return tensor.Cast.converts(source, target) and (may_learn or refines(source, target))

    def convert(self, step: Step, value: Value, target: Type) -> Value:
        made = cast(step.rewriter, value, target)
        is_ranked = isinstance(value.type, RankedTensorType)
        if is_ranked and isinstance(target, RankedTensorType) and not refines(value.type, target):
            assert made.op
            step.require(HasShape(made.op, value, target))
        return made


class CastAndCall(
    TransformOp,
    name="transform.func.cast_and_call",
    traits=(StrictTracking, GraphRegions, NoTerminator),
):
    """Calls a function on `inputs`, and gives its results the uses of `outputs`."""

    insertion_point = reads(OpHandle)
    inputs = reads_optional(ValueHandle)
    outputs = reads_optional(ValueHandle)
    function = reads_optional(OpHandle)
    insert_after = flag()
    function_name = optional_attribute(SymbolRef)
    result = produces(OpHandle)
    conversions = region("at most one")
    syntax = """
        [function_name] [function] ['(' ^inputs ')'] ['->' ^outputs]
        ['after' ^insert_after | 'before'] insertion_point <conversions> attributes
        ':' functional(operands, results)
    """

    @classmethod
    def parse_conversions(cls, p: Parser, draft: Draft) -> None:
        draft.regions["conversions"] = [p.region(nonempty=True) if p.token == "{" else Region()]

    def print_conversions(self, p: Printer) -> str:
        return f" {p.region(self.conversions)}" if self.conversions.blocks else ""

    def verify(self) -> None:
        for op in (op for block in self.conversions.blocks for op in block):
            if not isinstance(op, TypeConversion):
                raise self.error(
                    "expected children ops to implement TypeConverterBuilderOpInterface"
                ).note("op without interface", op.location)
        if self.function is None and self.function_name is None:
            raise self.error("expected a function handle or name to call")
        if self.function is not None and self.function_name is not None:
            raise self.error("function handle and name are mutually exclusive")

    def apply(self, step: Step) -> None:
        inputs, outputs = (
            step.values(each) if each else [] for each in (self.inputs, self.outputs)
        )
        if len(set(outputs)) != len(outputs):
            raise step.fail("cast and call output values must be unique")
        places = step.ops(self.insertion_point)
        if len(places) != 1 or places[0].block is None:
            raise step.fail(
                "Only one op can be specified as an insertion point", step.advice_on_one(places)
            )
        [place] = places
        self._check_dominance(step, place, inputs, outputs)
        callee = self._callee(step, place)
        type = callee.function_type
        for side, types, noun, values in (
            ("arguments", type.inputs, "inputs", inputs),
            ("results", type.results, "outputs", outputs),
        ):
            if len(types) != len(values):
                raise Silenceable(
                    f"mismatch between number of function {side} {len(types)} and number of "
                    f"{noun} {len(values)}",
                    callee.location,
                )
        rewriter, users = step.rewriter, [set(value.uses) for value in outputs]
        point = Point.after(place) if self.insert_after else Point.before(place)
        with rewriter.at(point, place.location):
            arguments = [
                self._converted(step, *pair, is_argument=True)
                for pair in zip(inputs, type.inputs, strict=True)
            ]
            call = rewriter.create(
                func.Call, callee=callee.sym_name, arguments=arguments, outputs=type.results
            )
            replaced = [
                (old, self._converted(step, new, old.type, is_argument=False))
                for old, new in zip(outputs, call.results, strict=True)
            ]
        casts = [new.op for new in arguments if new not in inputs]
        made = filter(None, dict.fromkeys([*casts, call, *(new.op for _, new in replaced)]))
        step.require(ComputesOutputs(callee, list(made), inputs, replaced))
        for (old, new), before in zip(replaced, users, strict=True):
            rewriter.replace_uses(old, new, before.__contains__)
        step.bind(self.result, [call])

    def _check_dominance(
        self, step: Step, place: Operation, inputs: Sequence[Value], outputs: Sequence[Value]
    ) -> None:
        dominance, after = Dominance(), self.insert_after
        for user in (user for value in outputs for user in value.users):
            if not _follows(dominance, place, user, may_be_inside=not after):
                raise step.abort(
                    f"User {quote_op(user)} is not dominated by insertion point {quote_op(place)}"
                )
        for value in inputs:
            if not (dominance.is_available(value, place) or (after and value.op is place)):
                raise step.abort(
                    f"input {step.show_handle(value)} does not dominate insertion point "
                    f"{quote_op(place)}"
                )

    def _callee(self, step: Step, place: Operation) -> func.Func:
        if self.function is None:
            assert self.function_name
            found = Symbols().lookup(place, self.function_name)
            if not isinstance(found, func.Func):
                raise step.abort(f"unresolved symbol {self.function_name}")
            return found
        ops = step.ops(self.function)
        if len(ops) != 1:
            raise step.abort("requires a single function to call", step.advice_on_one(ops))
        if not isinstance(ops[0], func.Func):
            raise step.abort("invalid non-function callee")
        return ops[0]

    def _converted(self, step: Step, value: Value, type: Type, *, is_argument: bool) -> Value:
        if value.type is type:
            return value
        for op in (op for block in self.conversions.blocks for op in block):
            if isinstance(op, TypeConversion) and op.converts(
                value.type, type, is_argument=is_argument
            ):
                return op.convert(step, value, type)
        raise step.abort(
            f"Failed to materialize conversion of {step.show_handle(value)} to type '{type}'",
            "`transform.type_conversion.tensor.cast_shape_dynamic_dims` casts tensors",
        )


def _follows(dominance: Dominance, first: Operation, op: Operation, *, may_be_inside: bool) -> bool:
    assert first.block
    for each in (op, *op.ancestors()):
        if each is first:
            return may_be_inside
        if each.block is first.block:
            return first.is_before(each)
        if each.block and each.block.region is first.block.region:
            return dominance.block_dominates(first.block, each.block)
    return False


class ComputesOutputs(Condition):
    """That a new call gives the values that it replaces. It is believed, unless a run refutes it.

    `made` are the call and its casts. `replaced` pairs each old value with its new one.
    """

    def __init__(
        self,
        callee: func.Func,
        made: Sequence[Operation],
        inputs: Sequence[Value],
        replaced: Sequence[tuple[Value, Value]],
    ) -> None:
        super().__init__(made[0], f"@{callee.sym_name} computes the values that it replaces")
        self.callee, self.made, self.inputs, self.replaced = callee, made, inputs, replaced

    def decide(self, facts: Facts) -> Verdict:
        if self.callee.is_declaration or not self.replaced:
            return ASSUMED
        from transformd.interpreter.executor.cutouts import backward_slice
        from transformd.interpreter.executor.replacements import compare_ops

        def is_free(value: Value) -> bool:
            return value in self.inputs or bool(value.op and value.op.effects())

        old, free = backward_slice([value for value, _ in self.replaced], is_free)
        if not old or not set(free) <= set(self.inputs):
            return ASSUMED  # They need more than the call is given, which may follow from that.
        check = compare_ops(old, self.made, self.replaced)
        if check.verdict == "different":
            return refuted(check.reason or "")
        return Verdict("tested") if check.verdict == "same" else ASSUMED
