"""Ops that compute on vectors: reductions, scans and products."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from transformd.ir.core import I1, DictionaryAttr, IntegerType, Type, VectorType, element_of
from transformd.ir.core.traits import Elementwise, Pure
from transformd.ir.define import Op, attribute, operand, optional_operand, result_of
from transformd.ir.define.constraints import AnyType, Float, Vector
from transformd.ir.define.kinds import (
    Boolean,
    I64Array,
    Int64,
    MapList,
    StringList,
    array_of,
    dialect_enum,
)
from transformd.ir.dialects.arith.kinds import NO_FLAGS, FastMath
from transformd.ir.dialects.vector.common import (
    CombiningKind,
    Extent,
    Inferring,
    Lanes,
    Maskable,
    extents_of,
    mask_like,
    part_of,
    refusal,
    supports,
    vector_of,
    verify_element,
)
from transformd.ir.text import Draft, Parser, Printer


class FMA(Op, name="vector.fma", traits=(Pure, Elementwise)):
    """`lhs * rhs + acc`, rounded once."""

    lhs = operand(Vector.of(Float))
    rhs = operand(Vector.of(Float), like="lhs")
    acc = operand(Vector.of(Float), like="lhs")
    result = result_of(Vector.of(Float), like="lhs")
    syntax = "lhs ',' rhs ',' acc attributes ':' type(lhs)"


class Reduction(Maskable, Inferring, name="vector.reduction", traits=(Pure,)):
    """Combines the elements of a row, and `acc` if it is given, into a scalar."""

    kind = attribute(CombiningKind)
    source = operand(Vector)
    acc = optional_operand(AnyType, like="result")
    fastmath = attribute(FastMath, default=NO_FLAGS)
    result = result_of(AnyType)
    syntax = """
        kind ',' source [',' ^acc] ['fastmath' '' ^fastmath] attributes
        ':' type(source) 'into' type(result)
    """

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"result": given["source"].type.element}

    @property
    def mask_type(self) -> VectorType:
        return mask_like(self.source.type)

    def verify(self) -> None:
        source = self.source.type
        verify_element(self, "source operand", source)
        if source.rank > 1:
            raise self.error(f"unsupported reduction rank: {source.rank}")
        if not supports(self.kind, self.result.type):
            raise self.error(
                f"unsupported reduction type ''{self.result.type}'' for kind '{self.kind}'"
            )


class MultiReduction(Maskable, name="vector.multi_reduction", traits=(Pure,)):
    """Combines the elements along `reduction_dims` into `acc`."""

    kind = attribute(CombiningKind)
    source = operand(Lanes)
    acc = operand(AnyType)
    reduction_dims = attribute(I64Array)
    result = result_of(AnyType, like="acc")
    syntax = "kind ',' source ',' acc attributes reduction_dims ':' type(source) 'to' type(acc)"

    @property
    def mask_type(self) -> VectorType:
        return mask_like(self.source.type)

    def verify(self) -> None:
        source = self.source.type
        verify_element(self, "source operand", source)
        kept = [e for axis, e in enumerate(extents_of(source)) if axis not in self.reduction_dims]
        if self.result.type is not part_of(kept, source.element):
            raise self.error(
                f"destination type '{self.result.type}' is incompatible with source type '{source}'"
            )


class Scan(Op, name="vector.scan", traits=(Pure,)):
    """The running reductions along one dimension, and the last of them."""

    kind = attribute(CombiningKind)
    source = operand(Lanes)
    initial_value = operand(Vector)
    reduction_dim = attribute(Int64)
    inclusive = attribute(Boolean)
    dest = result_of(Lanes, like="source")
    accumulated_value = result_of(Vector, like="initial_value")
    syntax = "kind ',' source ',' initial_value attributes ':' type(source) ',' type(initial_value)"

    def result_names(self) -> Sequence[str]:
        return ("dest", "accumulated_value")

    def verify(self) -> None:
        source, initial, axis = self.source.type, self.initial_value.type, self.reduction_dim
        if not 0 <= axis < source.rank:
            raise self.error(f"reduction dimension {axis} has to be less than {source.rank}")
        if initial.rank != source.rank - 1:
            raise self.error(
                f"initial value rank {initial.rank} has to be equal to {source.rank - 1}"
            )
        if initial.shape != source.shape[:axis] + source.shape[axis + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        if not supports(self.kind, source.element):
            raise self.error(
                f"unsupported reduction type '{source.element}' for kind '{self.kind}'"
            )


class OuterProduct(Maskable, Inferring, name="vector.outerproduct", traits=(Pure,)):
    """Multiplies each element of a row by a row or a scalar, and combines that with `acc`."""

    lhs = operand(Lanes)
    rhs = operand(AnyType)
    acc = optional_operand(Lanes)
    kind = attribute(CombiningKind, default="add")
    result = result_of(Lanes)

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"result": _outer(given["lhs"].type, given["rhs"].type)}

    @property
    def mask_type(self) -> VectorType:
        return mask_like(self.result.type)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        uses = p.uses()
        draft.attributes |= p.optional_dictionary()
        lhs = p.colon_type()
        p.expect(",")
        rhs = p.type()
        if len(uses) < 2:
            raise refusal(p, draft, cls, "expected at least 2 operands")
        if not Lanes.accepts(lhs):
            raise refusal(p, draft, cls, "expected vector type for operand #1")
        result = _outer(lhs, rhs)
        draft.operands |= {"lhs": uses[:1], "rhs": uses[1:2], "acc": uses[2:3]}
        draft.types |= {"lhs": [lhs], "rhs": [rhs], "result": [result]}
        draft.types["acc"] = [result for _ in uses[2:3]]

    def print(self, p: Printer) -> str:
        attributes = p.dictionary(sorted(self.attributes.items())) if self.acc else ""
        return f" {p.values(self.operands)}{attributes} : {p.types_of(self.operands[:2])}"

    def verify(self) -> None:
        lhs, rhs, result = self.lhs.type, self.rhs.type, self.result.type
        verify_element(self, "lhs operand", lhs)
        verify_element(self, "rhs operand", rhs)
        factors = [lhs, rhs] if isinstance(rhs, VectorType) else [lhs]
        for number, factor in enumerate(factors, 1):
            if factor.rank != 1:
                raise self.error(f"expected 1-d vector for operand #{number}")
        if result.rank != len(factors):
            raise self.error(f"expected {len(factors)}-d vector result")
        for number, (factor, size) in enumerate(zip(factors, result.shape, strict=True), 1):
            if factor.shape[0] != size:
                raise self.error(f"expected #{number} operand dim to match result dim #{number}")
        if lhs.is_scalable and not factors[-1].is_scalable:
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if self.acc and self.acc.type is not result:
            raise self.error("expected operand #3 of same type as result type")
        if not supports(self.kind, result.element):
            raise self.error("unsupported outerproduct type")


def _outer(lhs: Type, rhs: Type) -> VectorType:
    return vector_of(extents_of(lhs)[:1] + extents_of(rhs)[:1], element_of(lhs))


_ITERATORS = ("parallel", "reduction")
_IteratorTypes = array_of(
    dialect_enum("vector.iterator_type", "Iterator type", _ITERATORS),
    "Iterator type should be an enum.",
)
_TRAITS = ("indexing_maps", "iterator_types", "kind")


class Contract(Maskable, Inferring, name="vector.contract", traits=(Pure,)):
    """Combines the products of `lhs` and `rhs` into `acc`, over loops as in a linalg op."""

    lhs = operand(Lanes)
    rhs = operand(Lanes)
    acc = operand(AnyType)
    indexing_maps = attribute(MapList)
    iterator_types = attribute(_IteratorTypes)
    kind = attribute(CombiningKind, default="add")
    result = result_of(AnyType)

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"result": given["acc"].type}

    @property
    def loop_extents(self) -> dict[int | None, Extent]:
        """The extent of each loop that `lhs` or `rhs` has, by its number."""
        return {
            loop: extent
            for factor, map in (
                (self.rhs, self.indexing_maps[1]),
                (self.lhs, self.indexing_maps[0]),
            )
            for loop, extent in zip(map.positions, extents_of(factor.type), strict=True)
        }

    @property
    def mask_type(self) -> VectorType:
        extents = self.loop_extents
        return vector_of([extents[loop] for loop in range(len(self.iterator_types))], I1)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        traits = p.attribute()
        if not isinstance(traits, DictionaryAttr):
            raise refusal(p, draft, cls, "invalid kind of attribute specified")
        for name in ("lhs", "rhs", "acc"):
            if draft.operands:
                p.expect(",")
            draft.operands[name] = [p.use()]
        if p.token == ",":
            raise refusal(p, draft, cls, "expected zero or exactly 2 vector mask operands")
        draft.attributes |= p.optional_dictionary() | dict(traits.entries)
        draft.types["lhs"] = [p.colon_type()]
        p.expect(",")
        draft.types["rhs"] = p.types()[:1]  # MLIR ignores further ones, and old files have them.
        p.expect("into")
        draft.types["acc"] = draft.types["result"] = [p.type()]
        names = draft.attributes.get("iterator_types")
        if names is None or not StringList.accepts(names):
            raise refusal(p, draft, cls, 'expected "iterator_types" array attribute')
        for name in StringList.decode(names):
            if name not in _ITERATORS:
                raise refusal(p, draft, cls, f"unexpected iterator_type ({name})")
        draft.attributes["iterator_types"] = _IteratorTypes.encode(StringList.decode(names))

    def print(self, p: Printer) -> str:
        spelled = self.attributes | {"iterator_types": StringList.encode(self.iterator_types)}
        return (
            f"{p.dictionary((key, spelled[key]) for key in _TRAITS)} {p.values(self.operands)}"
            f"{p.attributes(self, _TRAITS)} : {p.types_of(self.operands[:2])} "
            f"into {p(self.result.type)}"
        )

    def verify(self) -> None:
        element = self.lhs.type.element
        if element is not self.rhs.type.element:
            raise self.error("failed to verify that lhs and rhs have same element type")
        verify_element(self, "third operand acc", self.acc.type)
        if isinstance(element, IntegerType) and element.signedness:
            raise self.error("only supports signless integer types")
        self._verify_maps()
        self._verify_shared_loops()
        self._verify_result()
        if not supports(self.kind, element_of(self.result.type)):
            raise self.error("unsupported contraction type")

    def _verify_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        loops = len(self.iterator_types)
        for number, map in enumerate(self.indexing_maps):
            rank = len(extents_of(self.operands[number].type))
            for holds, demand in (
                (not map.num_symbols, "have no symbols"),
                (map.num_dims == loops, f"have {loops} number of inputs"),
                (len(map.results) == rank, f"have {rank} number of outputs"),
                (map.is_projected_permutation, "be a projected permutation of its inputs"),
            ):
                if not holds:
                    raise self.error(f"expected indexing map {number} to {demand}")

    def _verify_shared_loops(self) -> None:
        lhs, rhs = (
            dict(zip(map.positions, factor.type.shape, strict=True))
            for map, factor in zip(self.indexing_maps, (self.lhs, self.rhs), strict=False)
        )
        shared = [(n, kind) for n, kind in enumerate(self.iterator_types) if n in lhs and n in rhs]
        if all(kind != "reduction" for _, kind in shared):
            raise self.error("expected at least one contracting dimension pair")
        for wanted, role in (("reduction", "contracting"), ("parallel", "batch")):
            if any(kind == wanted and lhs[n] != rhs[n] for n, kind in shared):
                raise self.error(f"invalid {role} dimension map")

    def _verify_result(self) -> None:
        lhs, rhs, acc = (map.positions for map in self.indexing_maps)
        extents, result = self.loop_extents, self.result.type
        is_contracted = [
            kind == "reduction" and n in lhs and n in rhs
            for n, kind in enumerate(self.iterator_types)
        ]
        is_scalar = all(is_contracted[n] for n in extents if n is not None)
        if any(isinstance(each, VectorType) == is_scalar for each in (result, self.acc.type)):
            raise self.error("invalid accumulator/result vector shape")
        if is_scalar:
            return
        if len(extents) != len(self.iterator_types):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        assert isinstance(result, VectorType)
        shape = tuple(extents[loop].size for loop in acc)
        wanted = VectorType(
            shape, result.element, result.scalable if result.rank == len(shape) else ()
        )
        if result is not wanted or self.acc.type is not wanted:
            raise self.error(f"invalid accumulator/result vector shape, expected: '{wanted}'")
