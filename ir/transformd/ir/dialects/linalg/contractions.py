"""Matrix products and their kin."""

from __future__ import annotations

from functools import cache
from typing import Any, ClassVar

from transformd.ir.core import AffineMap, Attribute, Block, ShapedType, Value
from transformd.ir.define import attribute, by_signature
from transformd.ir.define.kinds import MapList
from transformd.ir.dialects.linalg import formulas
from transformd.ir.dialects.linalg.named import Named, TypeFn, declare, parse_maps
from transformd.ir.dialects.linalg.structured import MEMOIZED_MAPS, PARALLEL, REDUCTION
from transformd.ir.interfaces.reduction import is_sum_of
from transformd.ir.text import Draft, Parser, Printer


@cache
def einsum_maps(layouts: tuple[str, ...], loops: str) -> tuple[AffineMap, ...]:
    """A layout has a letter for each axis of an operand, and `loops` puts the letters in order."""
    return tuple(AffineMap.selecting(len(loops), map(loops.index, each)) for each in layouts)


@cache
def einsum_iterators(output: str, loops: str) -> tuple[str, ...]:
    return tuple(PARALLEL if loop in output else REDUCTION for loop in loops)


class Einsum(Named):
    """Its loops and the axes of its operands are named by letters."""

    layouts: ClassVar[tuple[str, ...]]
    loops: ClassVar[str]
    arity, formula = 2, formulas.multiply_add

    @property
    def iterators(self) -> tuple[str, ...]:
        return einsum_iterators(self.layouts[-1], self.loops)

    def verify_regions(self) -> None:
        super().verify_regions()
        is_written = type(self).formula is formulas.multiply_add and not self.regions[0].is_implied
        if is_written and not _multiplies_and_adds(self.payload):
            raise self.bare_error("expected add/mul op in the body")


def _multiplies_and_adds(body: Block) -> bool:
    """The custom form has no body, so one that computes anything else would be lost."""
    lhs, rhs, accumulator = body.arguments
    total = _uncast(body.terminator.operands[0]).op
    terms = [_uncast(value) for value in total.operands] if total else []
    if total is None or len(terms) != 2 or accumulator not in terms:
        return False
    product = terms[1 - terms.index(accumulator)].op
    if product is None or not is_sum_of(total, product):
        return False
    return {_uncast(value) for value in product.operands} == {lhs, rhs}


def _uncast(value: Value) -> Value:
    while (op := value.op) and len(op.operands) == 1 and not op.effects():
        source = op.operands[0]
        if source.op and not (source.op.block is op.block and source.op.is_before(op)):
            break
        value = source
    return value


class Fixed(Einsum):
    """Its maps are not the user's to choose. The generic form shows them, as mlir-opt's does."""

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return einsum_maps(self.layouts, self.loops)

    def derived_attributes(self) -> dict[str, Attribute]:
        return {MEMOIZED_MAPS: MapList.encode(self.maps)}

    @by_signature
    def verify(self) -> None:
        super().verify()
        stated = self.get_attr(MEMOIZED_MAPS)
        if stated and stated is not MapList.encode(self.maps):
            raise self.bare_error(self.fault_in(stated))

    def fault_in(self, stated: Attribute) -> str:
        return f"'{MEMOIZED_MAPS}' differs from the maps of '{self.name}'"


def _product(name: str, doc: str, layouts: str, loops: str) -> type[Fixed]:
    operands = tuple(layouts.split(","))
    formula = formulas.quantized if len(operands) == 5 else formulas.multiply_add
    arity = len(operands) - 1
    return declare(Fixed, name, doc, layouts=operands, loops=loops, formula=formula, arity=arity)


Dot = _product("dot", "Multiplies two vectors.", "k,k,", "k")
Matvec = _product("matvec", "Multiplies a matrix by a vector.", "mk,k,m", "mk")
Vecmat = _product("vecmat", "Multiplies a vector by a matrix.", "k,kn,n", "nk")
BatchMatvec = _product("batch_matvec", "A matvec for each batch.", "bmk,bk,bm", "bmk")
BatchVecmat = _product("batch_vecmat", "A vecmat for each batch.", "bk,bkn,bn", "bnk")
Mmt4D = _product("mmt4d", "Multiplies two matrices of tiles.", "mkMK,nkNK,mnMN", "mnkMNK")
BatchMmt4D = _product("batch_mmt4d", "An mmt4d for each batch.", "bmkMK,bnkNK,bmnMN", "bmnkMNK")
QuantizedMatmul = _product("quantized_matmul", "A matmul with zero points.", "mk,kn,,,mn", "mnk")
QuantizedBatchMatmul = _product(
    "quantized_batch_matmul", "A batch_matmul with zero points.", "bmk,bkn,,,bmn", "bmnk"
)


class MappedProduct(Einsum):
    """A product whose `indexing_maps` may transpose and broadcast the operands."""

    indexing_maps = attribute(MapList)
    cast = attribute(TypeFn, default="cast_signed", stored=False)

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        stored: Any = self.get_attr("indexing_maps")
        return stored.elements  # type: ignore[no-any-return]

    @property
    def has_default_maps(self) -> bool:
        return self.get_attr("indexing_maps") is self.schema.defaults.get("indexing_maps")

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        parse_maps(p, draft)
        super().parse(p, draft)

    @by_signature
    def print(self, p: Printer) -> str:
        maps = self.peek_attributes()["indexing_maps"]
        text = "" if self.has_default_maps else f" indexing_maps = {p(maps)}"
        return text + self._print_operands(p, ("indexing_maps",))

    @by_signature
    def verify(self) -> None:
        super().verify()
        if not self.has_default_maps:
            self.verify_maps()

    def verify_maps(self) -> None:
        raise NotImplementedError

    def verify_regions(self) -> None:
        super().verify_regions()
        if not all(map.is_projected_permutation for map in self.maps):
            raise self.bare_error("expected indexing maps to be projected permutations")

    def _letters(self, map: AffineMap) -> list[str]:
        """For each result, the letters of the loops that it reads."""
        names = self.loops.ljust(map.num_dims, "?")
        return ["".join(names[dim] for dim in result.dims) for result in map.results]

    def _strays(self, number: int) -> bool:
        return not set("".join(self._letters(self.maps[number]))) <= set(self.layouts[number])


class Matmul(MappedProduct, name="linalg.matmul"):
    """Adds the product of two matrices to a third."""

    layouts, loops = ("mk", "kn", "mn"), "mnk"
    indexing_maps = attribute(MapList, default=einsum_maps(layouts, loops))

    def verify_maps(self) -> None:
        for number, map in enumerate(self.maps[:2]):
            if self._strays(number):
                raise self.error("Unexpected dim expression in map result.")
            if len(map.results) < 2 and self._letters(map) != ["k"]:
                raise self.error("Invalid broadcast requested, should be (d2).")


class _BatchedProduct(MappedProduct):
    loops = "bmnk"

    def verify_maps(self) -> None:
        if len(self.maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        for number, broadcasts in enumerate((("k", "bk", "mk"), ("k", "bk", "kn"))):
            letters = self._letters(self.maps[number])
            if len(letters) > 3:
                raise self.error("no. of result dim expressions exceeds 3.")
            if self._strays(number):
                raise self.error(
                    "Unexpected result dim expression (outside the set of default result dims)."
                )
            if len(letters) < 3 and "".join(letters) not in broadcasts:
                raise self.error("Invalid broadcast requested.")
            if len(letters) == 3 and "b" not in letters[0]:
                raise self.error("Invalid batch dimension expression.")
        letters, wanted = self._letters(self.maps[2]), self.layouts[2]
        if len(letters) != len(wanted):
            raise self.error(f"expects {len(wanted)} dims, but got ({len(letters)}).")
        if not all(loop in found for loop, found in zip(wanted, letters, strict=True)):
            raise self.error("Invalid output map result dimension.")


class BatchMatmul(_BatchedProduct, name="linalg.batch_matmul"):
    """A matmul for each batch."""

    layouts = ("bmk", "bkn", "bmn")
    indexing_maps = attribute(MapList, default=einsum_maps(layouts, "bmnk"))


class BatchReduceMatmul(_BatchedProduct, name="linalg.batch_reduce_matmul"):
    """Sums a matmul for each batch into one matrix."""

    layouts = ("bmk", "bkn", "mn")
    indexing_maps = attribute(MapList, default=einsum_maps(layouts, "bmnk"))


class Contract(MappedProduct, name="linalg.contract"):
    """Multiplies two operands, and sums over the loops that the output does not have."""

    @property
    def iterators(self) -> tuple[str, ...]:
        output = self.maps[-1]
        loops = range(output.num_dims)
        return tuple(PARALLEL if loop in output.positions else REDUCTION for loop in loops)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        if p.token != "indexing_maps":
            raise p.error("custom op 'linalg.contract' expected 'indexing_maps' attribute")
        super().parse(p, draft)

    def verify_maps(self) -> None:
        if len(self.maps) != 3:
            raise self.error("expected 3 indexing maps")
        for map, type in zip(self.maps, self.operand_types, strict=True):
            if not map.is_projected_permutation:
                raise self.bare_error("provided affine_map is not a projected permutation")
            if isinstance(type, ShapedType) and type.rank != len(map.results):
                raise self.bare_error(
                    "ranks of shaped operand and results of corresponding affine_map differ"
                )
            if map.results and not isinstance(type, ShapedType):
                raise self.bare_error(
                    "affine_map specifies shaped access while operand has non-shaped type"
                )
            if map.num_dims != self.maps[0].num_dims:
                raise self.bare_error("iteration spaces of provided affine_maps differ")
        for loop in range(self.maps[0].num_dims):
            lhs, rhs, output = (loop in map.positions for map in self.maps)
            where = f"iteration space dim at index {loop}"
            if not (lhs or rhs or output):
                raise self.bare_error(f"{where} not used to access any operand")
            if lhs != rhs and not output:
                raise self.bare_error(
                    f"{where} is neither a contracting dim nor of parallel iteration type"
                )
        if REDUCTION not in self.iterators:
            raise self.bare_error("'indexing_maps' do not specify a contracting dimension")
