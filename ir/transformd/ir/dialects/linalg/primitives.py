"""map, reduce, transpose and broadcast, whose maps follow from ranks and a list of axes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from transformd.ir.core import AffineMap, Block, Operation, Region, ShapedType, Value, element_of
from transformd.ir.define import attribute, operand, operands_of, region, registry, results_of
from transformd.ir.define.constraints import MemRef, RankedTensor, Tensor
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects.linalg import formulas
from transformd.ir.dialects.linalg.loop_bounds import shape_of
from transformd.ir.dialects.linalg.named import Implied, identity_maps, implied_body
from transformd.ir.dialects.linalg.structured import (
    PARALLEL,
    REDUCTION,
    Structured,
    Yield,
    tensor_types,
)
from transformd.ir.dialects.linalg.syntax import (
    parse_operands,
    print_attributes,
    print_operands,
    role_names,
)
from transformd.ir.text import Draft, Parser, Printer

TensorOrMemRef = MemRef | RankedTensor


class _Primitive(Structured):
    result_tensors = results_of(Tensor)
    body = region("one")
    result_name = ""
    axes_key = ""
    """The attribute that the custom form spells after the operands."""

    @property
    def iterators(self) -> tuple[str, ...]:
        return (PARALLEL,) * len(shape_of(self.operands[-1].type))

    def result_names(self) -> Sequence[str]:
        return (self.result_name,) if self.results else ()

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        parse_operands(p, draft)
        draft.types["result_tensors"] = tensor_types(draft.types["outputs"])
        if cls.axes_key:
            p.expect(cls.axes_key)
            p.expect("=")
            draft.attributes[cls.axes_key] = I64Array.parse(p)
        draft.attributes |= p.optional_dictionary()
        for written, field in (("inputs", "input"), ("outputs", "init")):
            draft.operands[field], draft.types[field] = (
                draft.operands[written],
                draft.types[written],
            )

    def print(self, p: Printer) -> str:
        text = print_operands(self, p)
        if self.axes_key:
            text += f" {self.axes_key} = {I64Array.spell(p, self.attributes[self.axes_key])} "
        return text + print_attributes(self, p, (self.axes_key,))


class _WithBody(_Primitive):
    """A body of one op may be written as that op's name: `{ arith.addf }`."""

    @staticmethod
    def short_operands(arguments: list[Value]) -> list[Value]:
        """The operands of the one op, given the body's arguments."""
        raise NotImplementedError

    def argument_names(self, region: Region) -> Sequence[str | None]:
        return role_names(self, region, "init")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        if not p.accept("{"):
            super().parse(p, draft)
            draft.regions["body"] = [p.region(p.listed("()", p.argument))]
            return
        start, name = p.at, p.keyword()
        kind = registry.find_op(name)
        if kind is None:
            raise p.error(f"custom op '{name}' is unknown", start)
        attributes = kind.schema.defaults | p.optional_dictionary()
        p.expect("}")
        super().parse(p, draft)
        types = [element_of(type) for type in draft.types["inputs"] + draft.types["outputs"]]
        block = Block(types, draft.location)
        operands = cls.short_operands(block.arguments)
        op = block.insert(kind(operands, types[-1:], attributes, location=draft.location))
        block.insert(Yield(op.results, location=draft.location))
        draft.regions["body"] = [Region([block])]

    def _only_op(self) -> Operation | None:
        block = self.payload
        op, end = block.first, block.terminator
        if op is None or op.next is not end or op.regions or not op.operands:
            return None
        is_plain = op.operands == self.short_operands(block.arguments)
        is_yielded = len(op.results) == 1 and end.operands == op.results
        return op if is_plain and is_yielded and registry.find_op(op.name) else None

    def print(self, p: Printer) -> str:
        if op := self._only_op():
            shown = [
                (key, value)
                for key, value in sorted(op.attributes.items())
                if value.text != "#arith.fastmath<none>"
            ]
            return f" {{ {op.name}{p.dictionary(shown)} }}{super().print(p)}"
        text, outer = super().print(p), p.indent
        p.indent += "  "
        arguments = ", ".join(map(p.argument, self.payload.arguments))
        text += f"\n{p.indent}({arguments}) {p.region(self.regions[0], arguments=False)}"
        p.indent = outer
        return text


class Map(_WithBody, name="linalg.map"):
    """Computes each element of its init from the same element of each input."""

    inputs = operands_of(TensorOrMemRef)  # type: ignore[assignment]
    init = operand(TensorOrMemRef)
    result_name = "mapped"

    @staticmethod
    def short_operands(arguments: list[Value]) -> list[Value]:
        return arguments[:-1]

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return identity_maps(self.init.type.rank, len(self.operands))

    def verify(self) -> None:
        arguments = self.payload.arguments
        if len(arguments) != len(self.operands):
            raise self.error(
                "expects number of operands to match the arity of mapper, but got: "
                f"{len(self.operands)} and {len(arguments)}",
                "today the body takes an argument for each input, and a last one for the init",
            )
        for value, argument in zip(self.inputs, arguments, strict=False):
            if value.type.element is not argument.type:
                raise self.error(
                    f"expected element type of input '{value.type.element}' to match bbArg type "
                    f"'{argument.type}'"
                )
        for value in self.inputs:
            if value.type.shape != self.init.type.shape:
                raise self.error(
                    f"expected shape of input ({_listed(value.type.shape)}) to match shape of "
                    f"output ({_listed(self.init.type.shape)})"
                )


class Reduce(_WithBody, name="linalg.reduce"):
    """Folds each input into its init, along `dimensions`."""

    inputs = operands_of(TensorOrMemRef)  # type: ignore[assignment]
    outputs = operands_of(TensorOrMemRef)
    dimensions = attribute(
        I64Array.where(
            "i64 dense array attribute should be in increasing order",
            lambda axes: list(axes) == sorted(set(axes)),
        )
    )
    result_name, axes_key = "reduced", "dimensions"

    @staticmethod
    def short_operands(arguments: list[Value]) -> list[Value]:
        return arguments[-1:] + arguments[:-1]

    def operand_group_sizes(self) -> Sequence[int]:
        return [self.num_inputs] * 2

    @property
    def num_inputs(self) -> int:
        return len(self.operands) // 2

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank, count = self.inputs[0].type.rank, self.num_inputs
        return identity_maps(rank, count) + (_without(rank, self.dimensions),) * count

    @property
    def iterators(self) -> tuple[str, ...]:
        reduced, loops = self.dimensions, range(self.inputs[0].type.rank)
        return tuple(REDUCTION if loop in reduced else PARALLEL for loop in loops)

    def verify(self) -> None:
        if not self.operands:
            raise self.error("expected at least one input")
        for role, values in (("input", self.inputs), ("output", self.outputs)):
            for number, value in enumerate(values):
                if value.type.shape != values[0].type.shape:
                    raise self.error(
                        f"expects all {role}s to have the same shapes. Shape at {role}-index "
                        f"{number} is not equal to the shape at {role}-index 0."
                    )
        self._verify_shapes(self.inputs[0].type, self.outputs[0].type)
        arguments = self.payload.arguments
        if len(arguments) != len(self.operands):
            raise self.error("mismatching number of operands and block arguments")
        for each, argument in zip(self.operands, arguments, strict=True):
            if element_of(each.type) is not argument.type:
                role = "input" if argument.index < self.num_inputs else "output"
                raise self.error(
                    f"{role} element type '{element_of(each.type)}' does not match "
                    f"corresponding block argument type '{argument.type}'"
                )

    def _verify_shapes(self, source: ShapedType, init: ShapedType) -> None:
        if not all(0 <= axis < source.rank for axis in self.dimensions):
            raise self.error(
                f"dimensions for reduction should be in the range [0, {source.rank - 1}]."
            )
        kept = tuple(size for axis, size in enumerate(source.shape) if axis not in self.dimensions)
        if len(kept) != init.rank:
            raise self.error(
                f"number of dimensions after reduction {len(kept)} doesn't match the init rank "
                f"{init.rank}"
            )
        if kept != init.shape:
            raise self.error(
                f"init dimensions [{_listed(init.shape)}] doesn't match input dimensions after "
                f"reduction [{_listed(kept)}]"
            )


class _Movement(_Primitive, Implied):
    """Puts the elements of `input` in other places."""

    input = operand(TensorOrMemRef)
    init = operand(TensorOrMemRef)
    result_tensors = results_of(Tensor)
    body = region("one")
    formula = formulas.move

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        super().parse(p, draft)
        draft.regions["body"] = [implied_body()]


class Transpose(_Movement, name="linalg.transpose"):
    """Axis `n` of the result is axis `permutation[n]` of the input."""

    permutation = attribute(I64Array)
    result_name, axes_key = "transposed", "permutation"

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        order = self.permutation
        rank = len(order)
        return AffineMap.selecting(rank, map(order.index, range(rank))), *identity_maps(rank, 1)

    def verify(self) -> None:
        order, source, init = self.permutation, self.input.type, self.init.type
        if sorted(order) != list(range(len(order))):
            raise self.error("permutation is not valid")
        if source.rank != init.rank:
            raise self.error(f"input rank {source.rank} does not match init rank {init.rank}")
        if len(order) != source.rank:
            raise self.error(
                f"size of permutation {len(order)} does not match the argument rank {source.rank}"
            )
        for axis, origin in enumerate(order):
            if init.shape[axis] != source.shape[origin]:
                raise self.error(
                    f"dim(result, {axis}) = {init.shape[axis]} doesn't match "
                    f"dim(input, permutation[{axis}]) = {source.shape[origin]}"
                )


class Broadcast(_Movement, name="linalg.broadcast"):
    """Repeats the input along the new axes `dimensions`."""

    dimensions = attribute(I64Array)
    result_name, axes_key = "broadcasted", "dimensions"

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        rank = self.init.type.rank
        return _without(rank, self.dimensions), *identity_maps(rank, 1)

    def verify(self) -> None:
        added, source, init = self.dimensions, self.input.type, self.init.type
        if source.rank + len(added) != init.rank:
            raise self.error(
                "input rank plus added dimensions does not match init rank. input rank: "
                f"{source.rank}, dimensions size: {len(added)}, init rank: {init.rank}"
            )
        for number, axis in enumerate(added):
            if not 0 <= axis < init.rank:
                raise self.error(
                    f"dimension {number} is out of range. expected range: "
                    f"[0, {init.rank - 1}], got: {axis}"
                )
        if len(set(added)) != len(added):
            raise self.error("dimensions should not contain duplicates")
        for origin, axis in enumerate(axis for axis in range(init.rank) if axis not in added):
            if source.shape[origin] != init.shape[axis]:
                raise self.error(
                    f"input dim {origin} should match init dim {axis}. "
                    f"input: {source.shape[origin]}, init: {init.shape[axis]}"
                )


@lru_cache(maxsize=256)
def _without(rank: int, axes: tuple[int, ...]) -> AffineMap:
    return AffineMap.selecting(rank, (axis for axis in range(rank) if axis not in axes))


def _listed(shape: Sequence[int]) -> str:
    return ", ".join(map(str, shape))
