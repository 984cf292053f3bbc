"""`transform.match.structured`, and the predicates on linalg ops that stand inside it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar

from transformd.interpreter.analysis import structured
from transformd.interpreter.engine import (
    Entity,
    Handle,
    Matcher,
    OpHandle,
    Param,
    ParamOrHandle,
    Silenceable,
    Step,
    TransformOp,
    ValueHandle,
    produces,
    produces_many,
    reads,
    reads_many,
)
from transformd.interpreter.engine.handles import ParamType, same_kind
from transformd.interpreter.ops.core.calls import FailureMode
from transformd.interpreter.ops.core.predicates import Predicate
from transformd.interpreter.ops.structured.positions import Picking
from transformd.ir.core import I64, FloatType, IntegerAttr, IntegerType, Operation, ShapedType, Type
from transformd.ir.core.traits import Terminator, Trait
from transformd.ir.define import Op, attribute, flag, optional_attribute, optional_result, region
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import I64Array, Int64, StringList
from transformd.ir.dialects.linalg import PARALLEL, REDUCTION, Structured
from transformd.ir.text import Draft, Parser, Printer

_PREFIX = "transform.match.structured"
_HandleOrMap = AnyType.where(
    "transform operation or value handle or ",
    lambda type: Handle.accepts(type) or type is ParamType("affine_map"),
)


def _numbers(values: Iterable[int]) -> list[IntegerAttr]:
    return [IntegerAttr(value, I64) for value in values]


class _HalfTyped(Predicate):
    """`<signature>` is the operand's type alone, or a function type if there are results."""

    @classmethod
    def parse_signature(cls, p: Parser, draft: Draft) -> None:
        """`⟨TYPE | (TYPE) -> (TYPES)⟩`"""
        field, results = cls.schema.results[0], list[Type]()
        has_results = p.accept("(")
        draft.types["operand_handle"] = [p.type()]
        if has_results:
            p.expect(")")
            p.expect("->")
            is_listed = field.arity == "many" and p.accept("(")
            results = p.separated(p.type) if is_listed else [p.type()]
            if is_listed:
                p.expect(")")
        draft.types[field.name] = results

    def print_signature(self, p: Printer) -> str:
        if self.results:
            return f" {p.functional(self.operands, self.results)}"
        return f" {p.types_of(self.operands)}"


class StructuredYield(Op, name=f"{_PREFIX}.yield", traits=(Terminator,)):
    """Ends a `transform.match.structured`, and gives its results."""

    handles = reads_many(ParamOrHandle)
    syntax = "handles attributes [':' type(handles)]"


class MatchStructured(_HalfTyped, name=_PREFIX):
    """Fails unless the op is a linalg op that passes every predicate of the body.

    With `failures(suppress)` it succeeds anyway, and yields what was found up to the failure.
    """

    failure_propagation_mode = optional_attribute(FailureMode)
    outputs = produces_many(ParamOrHandle)
    body = region("one", implicit=StructuredYield.name)
    syntax = """
        ['failures' '(' failure_propagation_mode ')'] operand_handle ':' <signature>
        attributes_with_keyword body
    """

    def verify(self) -> None:
        block = self.body.entry
        if len(block.arguments) != 1:
            raise self.error("expected one body argument")
        if not OpHandle.accepts(block.arguments[0].type):
            raise self.error("expected body argument to implement TransformHandleTypeInterface")
        for op in block.without_terminator():
            if Matcher not in op.traits:
                raise self.error("expects nested operations to implement MatchOpInterface").note(
                    "offending operation", op.location
                )

    def verify_regions(self) -> None:
        given, wanted = self.body.entry.terminator.operand_types, self.result_types
        if len(given) != len(wanted) or not all(map(same_kind, given, wanted)):
            raise self.error("expects the body to yield a handle of the same kind for each result")

    def apply(self, step: Step) -> None:
        op, interpreter, block = self.subject(step), step.interpreter, self.body.entry
        suppress = self.failure_propagation_mode == "suppress"
        if not isinstance(op, Structured):
            if suppress:
                return
            raise step.fail("expected a Linalg op", f"the op is a '{op.name}'")
        with interpreter.scope(block, [[op]]) as predicates:
            try:
                for predicate in predicates:
                    interpreter.execute(predicate)
            except Silenceable:
                if not suppress:
                    raise
            step.bind_all(self.outputs, interpreter.yielded(block))


def _verify_subject(op: Operation) -> None:
    parent = op.parent
    if not isinstance(parent, MatchStructured):
        raise op.error(f"expects parent op to be '{_PREFIX}'")
    if op.operands[0] is not parent.body.entry.arguments[0]:
        raise op.error("expected predicate to apply to the surrounding structured op")


class _OnStructured(Predicate, traits=(Trait("examines the op being matched", _verify_subject),)):
    def apply(self, step: Step) -> None:
        op = self.subject(step)
        assert isinstance(op, Structured)
        step.bind_all(self.results, self.examine(step, op)[: len(self.results)])

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        """What each result points at. Raises `step.fail(...)` if the predicate does not hold."""
        raise NotImplementedError


class Body(_OnStructured, name=f"{_PREFIX}.body"):
    """Tests that the body is a reduction, a passthrough, elementwise, or a given contraction."""

    reduction_position = optional_attribute(Int64)
    passthrough = flag()
    elementwise = flag()
    contraction = optional_attribute(StringList)
    syntax = "operand_handle attributes ':' type(operand_handle)"

    def verify(self) -> None:
        keys = [field.key for field in self.schema.attributes]
        if sum(key in self.attributes for key in keys) > 1:
            listed = ", ".join(f'"{key}"' for key in keys)
            raise self.error(f"only one of {{{listed}}} is allowed")
        if self.contraction is not None and len(self.contraction) != 2:
            raise self.error('expects "contraction" to contain two elements')

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        body, position = op.payload, self.reduction_position
        if position is not None:
            holds = 0 <= position < len(op.inits) and structured.reduction_combiner(op, position)
            problem = None if holds else "could not match reduction"
        elif self.passthrough:
            is_same = body.terminator.operands == body.arguments[: op.num_inputs]
            problem = None if is_same else "not a passthrough"
        elif self.elementwise:
            problem = None if structured.is_elementwise(op) else "not elementwise"
        elif self.contraction:
            found = structured.contraction_ops_or_reason(body)
            if (
                not isinstance(found, str)
                and tuple(each.name for each in found) != self.contraction
            ):
                found = "expected reduction/elementwise op kind not satisfied"
            problem = f"contraction: {found}" if isinstance(found, str) else None
        else:
            keys = ", ".join(field.key for field in self.schema.attributes)
            raise step.abort("unknown body condition", f"give one of {keys}")
        if problem:
            raise step.fail(problem)
        return ()


class _Measure(_OnStructured):
    syntax = "operand_handle attributes ':' functional(operands, results)"


class ClassifyContractionDims(_Measure, name=f"{_PREFIX}.classify_contraction_dims"):
    """Gives the loops that play each part in a contraction."""

    batch = produces(Param)
    m = produces(Param)
    n = produces(Param)
    k = produces(Param)

    def result_names(self) -> Sequence[str]:
        return structured.ContractionDims._fields

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        dims = structured.contraction_dims(op)
        if dims is None:
            raise step.fail("could not infer contraction dimensions")
        return [_numbers(loops) for loops in dims]


class ClassifyConvolutionDims(_Measure, name=f"{_PREFIX}.classify_convolution_dims"):
    """Gives the loops that play each part in a convolution, and its strides and dilations."""

    batch = produces(Param)
    output_image = produces(Param)
    output_channel = produces(Param)
    filter_loop = produces(Param)
    input_channel = produces(Param)
    depth = produces(Param)
    strides = produces(Param)
    dilations = produces(Param)

    def result_names(self) -> Sequence[str]:
        return structured.ConvolutionDims._fields

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        dims = structured.convolution_dims(op)
        if dims is None:
            raise step.fail("could not infer convolution dimensions")
        return [_numbers(loops) for loops in dims]


class NumInputs(_Measure, name=f"{_PREFIX}.num_inputs"):
    """Gives the number of inputs."""

    count = produces(Param)

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        return [_numbers([op.num_inputs])]


class NumInits(_Measure, name=f"{_PREFIX}.num_inits"):
    """Gives the number of inits."""

    count = produces(Param)

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        return [_numbers([len(op.inits)])]


class Rank(_Measure, name=f"{_PREFIX}.rank"):
    """Gives the number of loops."""

    rank = produces(Param)
    syntax = "operand_handle attributes ':' semi_functional(operand_handle, rank)"

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        return [_numbers([len(op.iterators)])]


class Dim(_OnStructured, Picking, _HalfTyped, name=f"{_PREFIX}.dim"):
    """Tests the kind of the listed loops, and gives their static extents."""

    listed = attribute(I64Array, key="raw_dim_list")
    parallel = flag()
    reduction = flag()
    extents = optional_result(Param)
    syntax = """
        operand_handle '[' <picks raw_dim_list is_inverted is_all> ']' attributes ':' <signature>
    """

    def verify(self) -> None:
        if self.parallel and self.reduction:
            raise self.error("cannot request the same dimension to be both parallel and reduction")
        super().verify()

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        note = "while considering dimensions of this payload operation"
        loops = self.picked(step, len(op.iterators), op, note)
        wanted = PARALLEL if self.parallel else REDUCTION if self.reduction else None
        for loop in loops:
            if wanted not in (None, op.iterators[loop]):
                raise step.fail(f"expects dimension #{loop} to be {wanted}")
        return [_numbers(op.static_loop_ranges[loop] for loop in loops)]


class _OnOperands(_OnStructured, Picking, _HalfTyped):
    """The result's type says whether it is the operand, its producer or its indexing map."""

    permutation = flag()
    projected_permutation = flag()
    found = optional_result(_HandleOrMap)
    syntax = """
        operand_handle '[' <picks raw_position_list is_inverted is_all> ']' attributes
        ':' <signature>
    """
    role: ClassVar[str]

    def operand_numbers(self, op: Structured) -> Sequence[int]:
        raise NotImplementedError

    def verify(self) -> None:
        if self.permutation and self.projected_permutation:
            raise self.error('"permutation" and "projected_permutation" are mutually exclusive')
        if len(self.listed) > 1 and self.found:
            raise self.error("cannot bind multiple inputs/inits to the same value")
        super().verify()

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        numbers, found = self.operand_numbers(op), list[Entity]()
        note = "while considering positions of this payload operation"
        for at in self.picked(step, len(numbers), op, note):
            value, map, which = op.operands[numbers[at]], op.maps[numbers[at]], f"{self.role} #{at}"
            if self.permutation and not map.is_permutation:
                raise step.fail(f"the indexing map for {which} is not a permutation")
            if self.projected_permutation and not map.is_projected_permutation:
                raise step.fail(f"the indexing map for {which} is not a projected permutation")
            if self.found is None or ValueHandle.accepts(self.found.type):
                found.append(value)
            elif Param.accepts(self.found.type):
                found.append(map)
            elif value.op:
                found.append(value.op)
            else:
                raise step.fail(f"{which} is not produced by an operation")
        return [found]


class Input(_OnOperands, name=f"{_PREFIX}.input"):
    """Tests the indexing maps of the listed inputs, and gives them, their maps or producers."""

    role = "input"

    def operand_numbers(self, op: Structured) -> Sequence[int]:
        return range(op.num_inputs)


class Init(_OnOperands, name=f"{_PREFIX}.init"):
    """Tests the indexing maps of the listed inits, and gives them, their maps or producers."""

    role = "output(init)"

    def operand_numbers(self, op: Structured) -> Sequence[int]:
        return op.init_positions()


class Result(_OnStructured, name=f"{_PREFIX}.result"):
    """Gives a result, or `any` user of it, or its `single` user."""

    position = attribute(Int64)
    any_user = flag(key="any")
    single = flag()
    found = produces(Handle)
    syntax = """
        operand_handle '[' position ']' ['any' ^any_user] ['single' ^single] attributes
        ':' functional(operands, results)
    """

    def verify(self) -> None:
        if (self.any_user or self.single) != OpHandle.accepts(self.found.type):
            raise self.error(
                "expects either the any/single keyword or the type value handle result type"
            )
        if self.any_user and self.single:
            raise self.error("'any' and 'single' are mutually exclusive")

    def examine(self, step: Step, op: Structured) -> Sequence[Sequence[Entity]]:
        if not -len(op.results) <= self.position < len(op.results):
            raise step.fail(
                f"position {self.position} overflows the number of results(ints) of the payload "
                "operation"
            )
        value = op.results[self.position]
        if ValueHandle.accepts(self.found.type):
            return [[value]]
        if not value.uses:
            raise step.fail(f"no users of the result #{self.position}")
        if self.single and not value.has_one_use:
            raise step.fail("more than one result user with single user requested")
        return [value.users[:1]]


class ElementalBitwidth(TransformOp, name=f"{_PREFIX}.elemental_bitwidth", traits=(Matcher,)):
    """Gives the width of a value's integer or float type, or of its elements."""

    operand_handle = reads(ValueHandle)
    width = produces(Param)
    syntax = "operand_handle attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        values = step.values(self.operand_handle)
        if len(values) != 1:
            raise step.abort(
                "SingleValueMatchOpTrait requires the value handle to point to a single payload "
                "value",
                step.advice_on_one(values),
            )
        type = values[0].type
        element = type.element if isinstance(type, ShapedType) else type
        if not isinstance(element, IntegerType | FloatType):
            raise step.fail(f"unsupported type for bitwidth extraction: '{type}'")
        step.bind(self.width, _numbers([element.width]))
