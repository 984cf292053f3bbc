"""Ops whose body follows from their name, and the pointwise ones among them."""

from __future__ import annotations

import types
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar

from transformd.ir.core import (
    UNKNOWN,
    AffineMap,
    Attribute,
    Block,
    Location,
    Operation,
    Region,
    ShapedType,
    Type,
)
from transformd.ir.define import attribute, by_signature
from transformd.ir.define.kinds import MapList, dialect_enum, qualified
from transformd.ir.dialects.linalg import formulas
from transformd.ir.dialects.linalg.formulas import Formula, NoBodyError, Recipe, recipe_for
from transformd.ir.dialects.linalg.loop_bounds import scalar_of, shape_of
from transformd.ir.dialects.linalg.structured import (
    MEMOIZED_MAPS,
    PARALLEL,
    Segmented,
    Structured,
    yield_mismatch,
)
from transformd.ir.dialects.linalg.syntax import parse_operands, print_attributes, print_operands
from transformd.ir.text import Draft, Parser, Printer

NamedT = TypeVar("NamedT", bound="Named")

TypeFn = dialect_enum(
    "linalg.type_fn",
    "allowed 32-bit signless integer cases: 0, 1",
    ("cast_signed", "cast_unsigned"),
)
ElementwiseKind = qualified(
    dialect_enum("linalg.elementwise_kind", "elementwise kind", list(formulas.ARITY))
)
UnaryFn = dialect_enum("linalg.unary_fn", "unary function", list(formulas.UNARY))
BinaryFn = dialect_enum("linalg.binary_fn", "binary function", list(formulas.BINARY))
TernaryFn = dialect_enum("linalg.ternary_fn", "ternary function", ["select"])

_UNSIGNED = TypeFn.encode("cast_unsigned")


class Implied(Structured):
    """Its body follows from its element types and attributes, and is built on demand."""

    formula: ClassVar[Formula]
    is_unsigned: ClassVar[bool] = False

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        given.setdefault("body", implied_body())
        return super().build(location, extra, **given)

    @classmethod
    def recipe_for(cls, types: Sequence[Type], attributes: dict[str, Attribute]) -> Recipe:
        unsigned = cls.is_unsigned or (
            attributes.get("cast") is _UNSIGNED and "cast" in cls.schema.own_keys
        )
        return recipe_for(tuple(map(scalar_of, types)), cls.formula_for(attributes), unsigned)

    @classmethod
    def formula_for(cls, attributes: dict[str, Attribute]) -> Formula:
        return cls.formula

    @property
    def recipe(self) -> Recipe:
        return self.recipe_for(self.operand_types, self.peek_attributes())

    @property
    def has_index_semantics(self) -> bool:
        return isinstance(self, FillRng2D)

    def verify_regions(self) -> None:
        if self.regions[0].deferred:
            try:
                recipe = self.recipe
            except NoBodyError as reason:
                raise self.error(str(reason)) from None
            if recipe.result.type is not recipe.types[-1]:
                fault = yield_mismatch(1, recipe.result.type, recipe.types[-1])
                raise self.bare_error(f"'linalg.yield' op {fault}")
        super().verify_regions()


def _build_body(op: Operation) -> Block:
    assert isinstance(op, Implied)
    try:
        return op.recipe.build(op.location)
    except NoBodyError as reason:
        raise op.error(str(reason)) from None


def implied_body() -> Region:
    return Region(deferred=_build_body)


class Named(Implied, Segmented):
    """`name {attributes} ins(...) outs(...) -> types`, with `arity` inputs and one init."""

    arity: ClassVar[int]

    @classmethod
    def arity_for(cls, attributes: dict[str, Attribute]) -> int:
        return cls.arity

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        start, leading = p.at, draft.attributes.copy()
        parse_operands(p, draft)
        draft.attributes |= p.optional_dictionary() | leading
        draft.types["result_tensors"] = p.optional_result_types()
        types = draft.types["inputs"] + draft.types["outputs"]
        wanted = cls.arity_for(draft.attributes) + 1
        if len(types) != wanted:
            raise p.error(
                f"custom op '{cls.name}' [parseNamedStructuredOpRegion] ods-gen generated region "
                f"expects {wanted} args, got {len(types)}"
            )
        try:
            recipe = cls.recipe_for(types, draft.attributes)
        except NoBodyError as reason:
            raise p.error(f"custom op '{cls.name}' {reason}", start) from None
        body = implied_body()
        if recipe.has_constants:  # folding moves them out of the body, where they show
            body.deferred = None
            body.add(recipe.build(draft.location))
        draft.regions["body"] = [body]

    @by_signature
    def print(self, p: Printer) -> str:
        return self._print_operands(p)

    def _print_operands(self, p: Printer, spelled: Sequence[str] = ()) -> str:
        attributes = print_attributes(self, p, spelled)
        return attributes + print_operands(self, p) + p.result_types(self.result_types)

    @by_signature
    def verify(self) -> None:
        arity = self.arity_for(self.peek_attributes())
        if self.num_inputs != arity or len(self.operands) != arity + 1:
            raise self.error(f"expected op with {arity} input{'s' * (arity != 1)} and 1 output")


def declare(base: type[NamedT], name: str, doc: str, **members: Any) -> type[NamedT]:
    """The op `linalg.<name>`, from a row of a table."""
    members |= {"__doc__": doc, "__module__": base.__module__}
    class_name = name.title().replace("_", "")
    return types.new_class(
        class_name, (base,), {"name": f"linalg.{name}"}, lambda body: body.update(members)
    )


def parse_maps(p: Parser, draft: Draft) -> None:
    """`indexing_maps = [...]`, if that is next."""
    if p.accept("indexing_maps"):
        p.expect("=")
        start, maps = p.at, p.attribute()
        if not MapList.accepts(maps):
            raise p.error("element of indexing_maps array is not an affine_map", start)
        draft.attributes["indexing_maps"] = maps


@lru_cache(maxsize=256)
def identity_maps(rank: int, count: int, scalars: int = 0) -> tuple[AffineMap, ...]:
    """Maps for `count` operands, of which the first `scalars` are not indexed."""
    return (AffineMap(rank, 0, ()),) * scalars + (AffineMap.identity(rank),) * (count - scalars)


class Pointwise(Named):
    """Has a parallel loop for each axis of its init. Its first `scalars` inputs have no shape."""

    scalars: ClassVar[int] = 0
    function: ClassVar[str]
    """For the ops that apply one, its name in `linalg.elementwise`."""

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        """An input with no axes gives its one element to every iteration."""
        rank = len(shape_of(self.operands[-1].type))
        maps = identity_maps(rank, len(self.operands), self.scalars)
        pairs = zip(maps, self.operands, strict=True)
        return tuple([map if shape_of(x.type) else map.with_results(()) for map, x in pairs])

    @property
    def iterators(self) -> tuple[str, ...]:
        return (PARALLEL,) * len(shape_of(self.operands[-1].type))


class Copy(Pointwise, name="linalg.copy"):
    """Copies its input, converting each element."""

    cast = attribute(TypeFn, default="cast_signed", stored=False)
    arity, formula = 1, formulas.convert


class Fill(Pointwise, name="linalg.fill"):
    """Sets every element to one scalar."""

    arity, scalars, formula = 1, 1, formulas.move

    @by_signature
    def verify(self) -> None:
        super().verify()
        value, element = self.operands[0].type, scalar_of(self.operands[1].type)
        if scalar_of(value) is not value:
            raise self.bare_error("expected op with scalar input")
        if value is not element:
            raise self.error(
                f"expected fill value type ('{value}') to match output element type ('{element}')"
            )


class FillRng2D(Pointwise, name="linalg.fill_rng_2d"):
    """Fills a matrix with pseudo-random numbers between two bounds."""

    arity, scalars, formula = 3, 3, formulas.random_uniform

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return identity_maps(2, 4, 3)

    @property
    def iterators(self) -> tuple[str, ...]:
        return PARALLEL, PARALLEL

    def derived_attributes(self) -> dict[str, Attribute]:
        return {MEMOIZED_MAPS: MapList.encode(self.maps)}


POINTWISE_OPS = {
    function: declare(
        Pointwise,
        function.removesuffix("_signed"),
        f"Applies `{function}` to each element.",
        function=function,
        arity=arity,
        formula=formulas.POINTWISE[function],
    )
    for function, arity in formulas.ARITY.items()
    if function not in ("max_unsigned", "min_unsigned")
}
Add, Sub, Mul, Div = (POINTWISE_OPS[function] for function in ("add", "sub", "mul", "div"))


class Elementwise(Named, name="linalg.elementwise"):
    """Applies the function `kind` to each element, through maps that may permute and broadcast."""

    kind = attribute(ElementwiseKind)
    indexing_maps = attribute(MapList, default=(), stored=False)

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        op = super().build(location, extra, **given)
        op.attributes.setdefault("indexing_maps", _plain_maps(op.operand_types))
        return op

    @classmethod
    def formula_for(cls, attributes: dict[str, Attribute]) -> Formula:
        return formulas.POINTWISE[ElementwiseKind.decode(attributes["kind"])]

    @classmethod
    def arity_for(cls, attributes: dict[str, Attribute]) -> int:
        return formulas.ARITY[ElementwiseKind.decode(attributes["kind"])]

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return self.indexing_maps

    @property
    def iterators(self) -> tuple[str, ...]:
        return (PARALLEL,) * len(shape_of(self.operands[-1].type))

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        p.expect("kind")
        p.expect("=")
        kind = draft.attributes["kind"] = p.attribute()
        if not ElementwiseKind.accepts(kind):
            raise p.error("custom op 'linalg.elementwise' expected ElementwiseKind attribute")
        parse_maps(p, draft)
        super().parse(p, draft)
        types = draft.types["inputs"] + draft.types["outputs"]
        if not isinstance(types[-1], ShapedType):
            raise p.error("custom op 'linalg.elementwise' return type needs to be shaped type")
        draft.attributes.setdefault("indexing_maps", _plain_maps(types))

    def print(self, p: Printer) -> str:
        text, maps = f" kind={p(self.attributes['kind'])}", self.attributes["indexing_maps"]
        if maps is not _plain_maps(self.operand_types):
            text += f" indexing_maps = {p(maps)}"
        return text + self._print_operands(p, ("kind", "indexing_maps"))


def _plain_maps(types: Sequence[Type]) -> Attribute:
    return MapList.encode(identity_maps(len(shape_of(types[-1])), len(types)))
