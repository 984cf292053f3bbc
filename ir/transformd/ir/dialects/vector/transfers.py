"""Ops that move a box between a vector and a tensor or memref."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from transformd.ir.core import (
    I1,
    AffineMap,
    ComplexType,
    InvalidIR,
    MemRefType,
    RankedTensorType,
    ShapedType,
    TupleType,
    Type,
    Value,
    VectorType,
)
from transformd.ir.core.affine_expr import Constant
from transformd.ir.core.traits import NO_EFFECTS, READS, WRITES, Effects
from transformd.ir.define import (
    attribute,
    by_signature,
    operand,
    operands_of,
    optional_operand,
    optional_result,
    result_of,
)
from transformd.ir.define.constraints import AnyType, Index, RankedTensor, Shaped, Vector
from transformd.ir.define.kinds import BoolList, Map
from transformd.ir.dialects.vector.common import (
    Extent,
    Inferring,
    Mask1,
    Maskable,
    extents_of,
    vector_of,
)
from transformd.ir.dialects.vector.shapes import bits_of
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.text import Draft, Parser, Printer


def minor_identity(base: ShapedType, vector: VectorType) -> AffineMap | None:
    """Lines the vector up with the last dimensions of `base`, if that has enough."""
    if not base.rank and vector.shape == (1,):
        return AffineMap.constant(0)
    moved = vector.rank - len(extents_of(base.element))
    is_possible = 0 <= moved <= base.rank
    return (
        AffineMap.selecting(base.rank, range(base.rank - moved, base.rank)) if is_possible else None
    )


def _lines_up(map: AffineMap | None) -> bool:
    """A scalar that moves as a vector of one has no axis to line up: its map must be written."""
    return map is not None and map is not AffineMap.constant(0)


def transfer_mask_type(vector: VectorType, map: AffineMap) -> VectorType:
    """A transfer's mask follows the order of the base's axes, and has none for a broadcast."""
    pairs = zip(map.positions, extents_of(vector), strict=False)
    moved = sorted((axis, extent) for axis, extent in pairs if axis is not None)
    return vector_of([extent for _, extent in moved] or [Extent(1)], I1)


class Transfer(Maskable, Inferring, DestinationStyle):
    """The vector's axis `n` runs along the base's `axes[n]`, from `indices`.

    To `build`, `permutation_map` defaults to the last axes and `in_bounds` to all false.
    """

    permutation_map = attribute(Map)
    in_bounds = attribute(BoolList)

    if TYPE_CHECKING:

        @property
        def base(self) -> Value[ShapedType]: ...
        @property
        def indices(self) -> Sequence[Value]: ...
        @property
        def mask(self) -> Value[VectorType] | None: ...

    @property
    def vector_type(self) -> VectorType:
        raise NotImplementedError

    @property
    def axes(self) -> tuple[int | None, ...]:
        """None where the vector repeats one element."""
        return self.permutation_map.positions

    @property
    def on_tensor(self) -> bool:
        return isinstance(self.base.type, RankedTensorType)

    @property
    def is_in_bounds(self) -> bool:
        return all(self.in_bounds)

    @property
    def is_minor_identity(self) -> bool:
        rank = self.permutation_map.num_dims
        return self.axes == tuple(range(rank - len(self.axes), rank))

    @property
    def mask_type(self) -> VectorType:
        return transfer_mask_type(self.vector_type, self.permutation_map)

    def is_speculatable(self) -> bool:
        return self.on_tensor

    def effects(self) -> Effects:
        return NO_EFFECTS if self.on_tensor else self.own_effects

    @staticmethod
    def _defaults(given: Mapping[str, Any], vector: VectorType) -> dict[str, Any]:
        map = given.get("permutation_map") or minor_identity(given["base"].type, vector)
        assert map
        return {"permutation_map": map, "in_bounds": [False] * len(map.results)}

    @classmethod
    def _parse_tail(cls, p: Parser, draft: Draft, step: int) -> tuple[ShapedType, VectorType]:
        """From the mask on. `step` is -1 where the vector's type comes first."""
        draft.operands["mask"] = [p.use()] if p.accept(",") else []
        attributes = draft.attributes
        attributes |= p.optional_dictionary()
        at = p.at
        p.expect(":")
        types = p.types()

        def refuse(problem: str) -> InvalidIR:
            return p.error(f"custom op '{cls.name}' {problem}", at)

        if len(types) != 2:
            raise refuse("requires two types")
        base, vector = types[::step]
        if not isinstance(base, MemRefType | RankedTensorType):
            raise refuse("requires memref or ranked tensor type")
        if not isinstance(vector, VectorType):
            raise refuse("requires vector type")
        implied = minor_identity(base, vector)
        map = attributes.get("permutation_map") or (implied if _lines_up(implied) else None)
        if not isinstance(map, AffineMap):
            raise refuse("expected a custom permutation_map when rank(source) != rank(destination)")
        attributes["permutation_map"] = map
        attributes.setdefault("in_bounds", BoolList.encode((False,) * len(map.results)))
        draft.types["base"] = [base]
        if draft.operands["mask"]:
            if isinstance(base.element, VectorType):
                raise refuse("does not support masks with vector element type")
            if len(map.results) != vector.rank:
                raise refuse(
                    "expected the same rank for the vector and the results of the permutation map"
                )
            draft.types["mask"] = [transfer_mask_type(vector, map)]
        return base, vector

    def _print_tail(self, p: Printer, *types: Type) -> str:
        implied = ["permutation_map"] * self.is_minor_identity
        implied += ["in_bounds"] * (not any(self.in_bounds))
        mask = f", {p.value(self.mask)}" if self.mask else ""
        return f"{mask}{p.attributes(self, implied)} : {p.types(types)}"

    @by_signature
    def verify(self) -> None:
        base, map = self.base.type, self.permutation_map
        if not isinstance(base, MemRefType | RankedTensorType):
            raise self.error("requires source to be a memref or ranked tensor type")
        if len(self.indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")
        if "masked" in self.attributes:
            raise self.error("masked attribute has been removed. Use in_bounds instead.")
        self._verify_vector()
        if map.num_symbols:
            raise self.error("requires permutation_map without symbols")
        if map.num_dims != base.rank:
            raise self.error(
                "requires a permutation_map with input dims of the same rank as the source type"
            )
        if self.mask and self.mask.type is not self.mask_type:
            raise self.error(
                f"inferred mask type ('{self.mask_type}') and mask operand type "
                f"('{self.mask.type}') don't match"
            )
        if len(self.in_bounds) != len(map.results):
            raise self.error(
                "expects the in_bounds attr of same rank as permutation_map results: "
                f"{map} vs inBounds of size: {len(self.in_bounds)}"
            )
        moved = [axis for axis in self.axes if axis is not None]
        if len(moved) + map.results.count(Constant(0)) != len(map.results):
            raise self.error(
                "requires a projected permutation_map (at most one dim or the zero constant can "
                "appear in each result)"
            )
        if len(set(moved)) != len(moved):
            raise self.error(
                "requires a permutation_map that is a permutation (found one dim used more than "
                "once)"
            )

    def _verify_vector(self) -> None:
        element, vector = self.base.type.element, self.vector_type
        is_nested = isinstance(element, VectorType)
        if bits_of(vector) % max(bits_of(element), 1):
            unit = "minor 1-D vector of the source" if is_nested else "source element type"
            raise self.error(
                "requires the bitwidth of the minor 1-D vector to be an integral multiple of the "
                f"bitwidth of the {unit}"
            )
        moved = vector.rank - len(extents_of(element))
        if moved < 0:
            raise self.error("requires source vector element and vector result ranks to match.")
        if len(self.axes) != moved:
            raise self.error(
                "requires a permutation_map with result dims of the same rank as the vector type"
            )
        if is_nested and self.mask:
            raise self.error("does not support masks with vector element type")


class TransferRead(Transfer, name="vector.transfer_read", effects=READS):
    """Reads a box into a vector. What is masked off or out of bounds reads as `padding`."""

    base = operand(Shaped)
    indices = operands_of(Index)
    padding = operand(AnyType)
    mask = optional_operand(Mask1)
    result = result_of(Vector)

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return cls._defaults(given, given["result"])

    @property
    def vector_type(self) -> VectorType:
        return self.result.type

    def init_positions(self) -> Sequence[int]:
        return ()

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands |= {"base": [p.use()], "indices": p.uses("[]")}
        p.expect(",")
        draft.operands["padding"] = [p.use()]
        base, vector = cls._parse_tail(p, draft, 1)
        draft.types |= {"padding": [base.element], "result": [vector]}

    @by_signature
    def print(self, p: Printer) -> str:
        return (
            f" {p.value(self.base)}[{p.values(self.indices)}], {p.value(self.padding)}"
            f"{self._print_tail(p, self.base.type, self.vector_type)}"
        )

    @by_signature
    def verify(self) -> None:
        super().verify()
        element = self.base.type.element
        if self.padding.type is not element:
            raise self.error(
                "requires source element type and padding type to match."
                if isinstance(element, VectorType)
                else "requires formal padding and source of the same elemental type"
            )
        if isinstance(element, ComplexType | TupleType | MemRefType):
            raise self.error("requires valid padding vector elemental type")


class TransferWrite(Transfer, name="vector.transfer_write", effects=WRITES):
    """Writes a vector into a box, but for what is masked off or out of bounds."""

    value = operand(Vector)
    base = operand(Shaped)
    indices = operands_of(Index)
    mask = optional_operand(Mask1)
    result = optional_result(RankedTensor)

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        base = given["base"].type
        result = base if isinstance(base, RankedTensorType) else None
        return cls._defaults(given, given["value"].type) | {"result": result}

    @property
    def vector_type(self) -> VectorType:
        return self.value.type

    def init_positions(self) -> Sequence[int]:
        return (1,)

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["value"] = [p.use()]
        p.expect(",")
        draft.operands |= {"base": [p.use()], "indices": p.uses("[]")}
        base, vector = cls._parse_tail(p, draft, -1)
        draft.types["value"] = [vector]
        draft.types["result"] = [base] if isinstance(base, RankedTensorType) else []

    @by_signature
    def print(self, p: Printer) -> str:
        return (
            f" {p.value(self.value)}, {p.value(self.base)}[{p.values(self.indices)}]"
            f"{self._print_tail(p, self.vector_type, self.base.type)}"
        )

    @by_signature
    def verify(self) -> None:
        is_indexed = len(self.indices) == self.base.type.rank
        if is_indexed and Constant(0) in self.permutation_map.results:
            raise self.error("should not have broadcast dimensions")
        super().verify()
        if self.result_types != [self.base.type] * self.on_tensor:
            raise self.error("expected a result of the base's type if that is a tensor, else none")
