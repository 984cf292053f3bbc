"""What an op's attribute may be, how it reads in Python, and how the custom form spells it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from transformd.ir.core import attributes as a
from transformd.ir.core import types as t
from transformd.ir.core.affine_map import AffineMap
from transformd.ir.core.record import record
from transformd.ir.define import registry

if TYPE_CHECKING:
    from transformd.ir.text import Parser, Printer

V = TypeVar("V")
AttrT = TypeVar("AttrT", bound=a.Attribute)


def unchanged(value: Any) -> Any:
    return value


@record
class Kind(Generic[V]):
    """`starts` tells whether the next token can begin one, which decides an optional group."""

    description: str
    accepts: Callable[[a.Attribute], bool]
    decode: Callable[[Any], V] = unchanged
    encode: Callable[[V], a.Attribute] = unchanged
    parse: Callable[[Parser], a.Attribute] = lambda p: p.attribute()
    spell: Callable[[Printer, Any], str] = lambda p, attribute: p(attribute)
    starts: Callable[[Parser], bool] = lambda p: p.at_attribute() and p.token != "{"
    cases: Sequence[str] = ()
    """The keywords of an enum."""

    def where(self, description: str, test: Callable[[V], bool]) -> Kind[V]:
        return replace(
            self,
            description=description,
            accepts=lambda attribute: self.accepts(attribute) and test(self.decode(attribute)),
        )


def attribute_of(kind: type[AttrT], description: str) -> Kind[AttrT]:
    """Reads as the attribute itself."""
    return Kind(description, lambda attribute: isinstance(attribute, kind))


def integer(type: t.IntegerType | t.IndexType) -> Kind[int]:
    return Kind(
        "index attribute" if type is t.INDEX else f"{type.width}-bit signless integer attribute",
        lambda attribute: isinstance(attribute, a.IntegerAttr) and attribute.type is type,
        attrgetter("value"),
        lambda value: a.IntegerAttr(value, type),
        lambda p: p.attribute(type),
        lambda p, attribute: str(attribute.value),
    )


def dense_array(type: t.IntegerType) -> Kind[tuple[int, ...]]:
    """`array<i64: 1, 2>`, which the custom form spells `[1, 2]`, or by an alias."""

    def accepts(attribute: a.Attribute) -> bool:
        return isinstance(attribute, a.DenseArrayAttr) and attribute.element is type

    def parse(p: Parser) -> a.Attribute:
        if not p.token.startswith("#"):
            return a.DenseArrayAttr(type, tuple(p.listed("[]", lambda: p.scalar(type))))
        at, found = p.at, p.attribute()
        if not accepts(found):  # custom parsers read it before the verifier has
            raise p.error("expected '['", at)
        return found

    return Kind(
        f"{type} dense array attribute",
        accepts,
        attrgetter("values"),
        lambda values: a.dense_array_of(type, tuple(values)),
        parse,
        lambda p, array: f"[{', '.join([a.spell_scalar(n, type) for n in array.values])}]",
        lambda p: p.token == "[",
    )


def array_of(item: Kind[V], description: str) -> Kind[tuple[V, ...]]:
    @lru_cache(maxsize=256)  # rules read the same few arrays again and again
    def decoded(array: a.ArrayAttr) -> tuple[V, ...]:
        return tuple(map(item.decode, array.elements))

    return Kind(
        description,
        lambda array: isinstance(array, a.ArrayAttr) and all(map(item.accepts, array.elements)),
        attrgetter("elements") if item.decode is unchanged else decoded,
        lambda values: a.ArrayAttr(tuple(map(item.encode, values))),
        starts=lambda p: p.token == "[",
    )


def integer_enum(cases: Sequence[str] | Mapping[str, int], type: t.IntegerType) -> Kind[str]:
    """Stored as a number, and spelled as a keyword: `slt` for `2 : i64`."""
    numbers = cases if isinstance(cases, Mapping) else {case: n for n, case in enumerate(cases)}
    names = {a.IntegerAttr(number, type): case for case, number in numbers.items()}
    return Kind(
        f"allowed {type.width}-bit signless integer cases: {', '.join(map(str, numbers.values()))}",
        lambda attribute: attribute in names,
        names.__getitem__,
        lambda case: a.IntegerAttr(numbers[case], type),
        lambda p: a.IntegerAttr(numbers[p.choice(numbers)], type),
        lambda p, attribute: a.spell_name(names[attribute]),
        lambda p: p.token.strip('"') in numbers,
        tuple(numbers),
    )


def dialect_enum(mnemonic: str, description: str, cases: Sequence[str]) -> Kind[str]:
    """`#vector.kind<add>`, which the custom form spells `<add>`. Declaring one registers it."""
    kind: Kind[str] = _enum(mnemonic, description, unchanged, unchanged, lambda p: p.choice(cases))
    return replace(kind, cases=tuple(cases))


def dialect_flags(
    mnemonic: str, description: str, flags: Sequence[str], separator: str, every: str | None = None
) -> Kind[frozenset[str]]:
    """`#arith.fastmath<nnan,ninf>`. `none` is the empty set, and `every` names the full one."""
    groups = {"none": frozenset[str]()} | ({every: frozenset(flags)} if every else {})
    group_names = {members: name for name, members in groups.items()}

    def to_set(case: str) -> frozenset[str]:
        return groups[case] if case in groups else frozenset(case.split(separator))

    def to_case(chosen: Iterable[str]) -> str:
        members = frozenset(chosen)
        return group_names.get(members) or separator.join(f for f in flags if f in members)

    def parse_case(p: Parser) -> str:
        sets = p.separated(lambda: to_set(p.choice([*groups, *flags])), separator.strip())
        return to_case(flag for each in sets for flag in each)

    return _enum(mnemonic, description, to_set, to_case, parse_case)


def _enum(
    mnemonic: str,
    description: str,
    decode: Callable[[str], V],
    encode: Callable[[V], str],
    parse_case: Callable[[Parser], str],
) -> Kind[V]:
    @registry.attribute_parser(mnemonic)
    def parse_body(p: Parser) -> a.Attribute:
        p.expect("<")
        case = parse_case(p)
        p.expect(">")
        return a.EnumAttr(mnemonic, case)

    return Kind(
        description,
        lambda attribute: isinstance(attribute, a.EnumAttr) and attribute.mnemonic == mnemonic,
        lambda attribute: decode(attribute.case),
        lambda value: a.EnumAttr(mnemonic, encode(value)),
        lambda p: parse_body(p) if p.token == "<" else p.attribute(),
        lambda p, attribute: f"<{attribute.case}>",
        lambda p: p.token == "<" or p.token.startswith(f"#{mnemonic}"),
    )


def qualified(kind: Kind[V]) -> Kind[V]:
    """The same kind, which the custom form spells in full."""
    return replace(kind, parse=lambda p: p.attribute(), spell=lambda p, attribute: p(attribute))


AnyAttr = attribute_of(a.Attribute, "any attribute")
Map = attribute_of(AffineMap, "AffineMap attribute").where(
    "AffineMap attribute", lambda map: all(result.is_well_formed for result in map.results)
)
Dictionary = replace(
    attribute_of(a.DictionaryAttr, "dictionary of named attribute values"),
    starts=lambda p: p.token == "{",
)
SymbolRef = replace(
    attribute_of(a.SymbolRefAttr, "symbol reference attribute"),
    starts=lambda p: p.token.startswith("@"),
)
FlatSymbolRef: Kind[str] = Kind(
    "flat symbol reference attribute",
    lambda attribute: isinstance(attribute, a.SymbolRefAttr) and not attribute.nested,
    lambda attribute: attribute.root,
    a.SymbolRefAttr,
    starts=SymbolRef.starts,
)
String: Kind[str] = Kind(
    "string attribute",
    lambda attribute: isinstance(attribute, a.StringAttr),
    lambda attribute: attribute.value,
    a.StringAttr,
    lambda p: p.attribute(t.NONE),
    starts=lambda p: p.token.startswith('"'),
)
SymbolName = replace(
    String,
    parse=lambda p: a.StringAttr(p.symbol_name()),
    spell=lambda p, attribute: f"@{a.spell_name(attribute.value)}",
    starts=SymbolRef.starts,
)
Boolean: Kind[bool] = Kind(
    "bool attribute",
    lambda attribute: attribute in (a.TRUE, a.FALSE),
    lambda attribute: attribute is a.TRUE,
    lambda value: a.TRUE if value else a.FALSE,
)
Unit: Kind[bool] = Kind(
    "unit attribute",
    lambda attribute: attribute is a.UNIT,
    lambda attribute: True,
    lambda value: a.UNIT,
    lambda p: a.UNIT,
    lambda p, attribute: "",
)
TypeValue: Kind[t.Type] = Kind(
    "any type attribute",
    lambda attribute: isinstance(attribute, a.TypeAttr),
    lambda attribute: attribute.value,
    a.TypeAttr,
)
Int32 = integer(t.I32)
Int64 = integer(t.I64)
IndexInt = integer(t.INDEX)
I32Array = dense_array(t.I32)
I64Array = dense_array(t.I64)
BoolArray = dense_array(t.I1)
AttrList = array_of(AnyAttr, "array attribute")
Int64List = array_of(Int64, "64-bit integer array attribute")
BoolList = array_of(Boolean, "1-bit boolean array attribute")
StringList = array_of(String, "string array attribute")
MapList = array_of(Map, "AffineMap array attribute")
DictionaryList = array_of(Dictionary, "Array of dictionary attributes")
