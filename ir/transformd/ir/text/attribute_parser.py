"""Reads attributes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, cast

from transformd.ir.core import AffineMap, Budget, IntegerSet, floats
from transformd.ir.core import attributes as a
from transformd.ir.core import types as t
from transformd.ir.core.elements import Resource, Scalar
from transformd.ir.core.memo import Memo
from transformd.ir.define import registry
from transformd.ir.text.affine_parser import AffineReader
from transformd.ir.text.dialect_symbols import read_symbol
from transformd.ir.text.elements_parser import read_dense, read_resource, read_sparse
from transformd.ir.text.location_parser import read_location
from transformd.ir.text.scanner import ScannedSource
from transformd.ir.text.type_parser import TypeParser

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

_NUMBER = re.compile(r"-$|[0-9]")
_ELEMENTS = {"dense": read_dense, "sparse": read_sparse, "dense_resource": read_resource}
_LONGEST_REMEMBERED: Final = 64
_NO_TEXT = ScannedSource("", "")
_OUT_OF_RANGE = "integer constant out of range for attribute"


class AttributeParser(TypeParser):
    def __init__(self, source: ScannedSource, budget: Budget) -> None:
        super().__init__(source, budget)
        # By token, aliases too.
        self.known_attributes: dict[str, a.Attribute] = {
            "true": a.TRUE,
            "false": a.FALSE,
            "unit": a.UNIT,
        }
        self._keyword_readers: dict[str, Callable[[], a.Attribute]] = {
            "affine_map": self._affine,
            "affine_set": self._affine,
            "array": self._dense_array,
            "distinct": self._distinct,
            "loc": self._location,
            "strided": self._strided,
        }
        self._dictionaries: dict[tuple[str, ...], dict[str, a.Attribute]] = {}
        self.resources = Memo(Resource)
        self._distinct_scope = object()
        self._distincts: dict[int, a.DistinctAttr] = {}

    def fork(self) -> AttributeParser:
        """Another reader of the present tokens, for scalars."""
        other = AttributeParser(_NO_TEXT, self.budget)
        other.source, other.tokens = self.source, self.tokens
        return other

    def at_attribute(self) -> bool:
        token = self.token
        return bool(
            token[:1] in ('"', "#", "@", "[", "{")
            or _NUMBER.match(token)
            or token in self.known_attributes
            or (keyword := token.partition("<")[0]) in self._keyword_readers
            or keyword in _ELEMENTS
            or self.at_type()
        )

    def attribute(self, type: t.Type | None = None) -> a.Attribute:
        """Where `type` is given, the text does not spell it."""
        token = self.tokens[self.at]
        found = self.known_attributes.get(token)
        if found:
            self.at += 1
            return found
        return self.bounded(self._new_attribute(token, type))

    def _new_attribute(self, token: str, type: t.Type | None) -> a.Attribute:
        first, keyword = token[:1], token[: token.find("<")] if "<" in token else token
        if first == '"':
            text = self.string()
            type = self.type() if type is None and self.accept(":") else type
            return a.StringAttr(text, None if type is t.NONE else type)
        if first == "[":
            return a.ArrayAttr(tuple(self.nested(lambda: self.listed("[]", self.attribute))))
        if first == "{":
            return a.DictionaryAttr.of(self.nested(self.dictionary))
        if _NUMBER.match(token):
            return self._number(type)
        if first == "@":
            return self._symbol_reference()
        if keyword in _ELEMENTS:
            return self.nested(lambda: _ELEMENTS[keyword](self, type))
        if first == "#" or keyword in self._keyword_readers:
            found = self.opened(self._keyword_readers.get(keyword, self._dialect_attribute))
            if isinstance(found, a.OpaqueAttr):
                typed = type is None and self.accept(":")
                return a.OpaqueAttr(found.spelling, self.type(), found.rest) if typed else found
            if found.repeats_type:
                if type is None and self.accept(":"):
                    self.type()
            elif token[-1] == ">":
                self.known_attributes[token] = found
            return found
        if not self.at_type():
            raise self.missing("expected attribute value")
        return a.TypeAttr(self.type())

    def dictionary(self) -> dict[str, a.Attribute]:
        """A model repeats a few short ones many times, so each is read once."""
        start = self.at
        window = self.tokens[start : start + _LONGEST_REMEMBERED]
        if "}" not in window:
            return self._new_dictionary()
        spelling = tuple(window[: window.index("}") + 1])
        found = self._dictionaries.get(spelling)
        if found is None:
            found = self._new_dictionary()
            if self.at != start + len(spelling):  # the brace closed one inside it
                return found
            self._dictionaries[spelling] = found
        self.at = start + len(spelling)
        return found.copy()

    def _new_dictionary(self) -> dict[str, a.Attribute]:
        entries: dict[str, a.Attribute] = {}

        def entry() -> None:
            at = self.at
            if not self.at_keyword() and not self.token.startswith('"'):
                raise self.missing("expected attribute name")
            key = self.string() if self.token.startswith('"') else self.take()
            if not key:
                raise self.error("expected valid attribute name", at)
            if key in entries:
                raise self.error(f"duplicate key '{key}' in dictionary attribute", at)
            entries[key] = self.attribute() if self.accept("=") else a.UNIT

        self.listed("{}", entry, "in attribute dictionary")
        return entries

    def optional_dictionary(self, *, keyword: bool = False) -> dict[str, a.Attribute]:
        """`{...}`, or with `keyword`, `attributes {...}`. Either may be absent."""
        is_present = self.accept("attributes") if keyword else self.tokens[self.at] == "{"
        return self.dictionary() if is_present else {}

    def scalar(self, type: Scalar, out_of_range: str = _OUT_OF_RANGE) -> int:
        """A literal of a known type: the integer, or the bits of the float."""
        if isinstance(type, t.FloatType):
            return self._float_bits(type)
        at = self.at
        if self.token in ("true", "false"):
            if type.width != 1:
                raise self.error("expected i1 type for 'true' or 'false' values")
            return int(self.take() == "true")
        self.check_constant_width(type)
        is_negative, value = self.token == "-", self.unbounded_integer()
        if is_negative and isinstance(type, t.IntegerType) and type.signedness == "u":
            raise self.error("negative integer literal not valid for unsigned integer type", at)
        if not self.fits(value, type) or (is_negative and not value):
            raise self.error(out_of_range, at)
        return a.wrap_integer(value, type)

    @staticmethod
    def fits(value: int, type: t.IntegerType | t.IndexType) -> bool:
        """A signless type takes both the signed and the unsigned range."""
        signedness = type.signedness if isinstance(type, t.IntegerType) else "s"
        if value < 0:
            return signedness != "u" and (~value).bit_length() < type.width
        return not value or value.bit_length() + (signedness == "s") <= type.width

    def check_constant_width(self, type: Scalar) -> None:
        if type.width > self.budget.limits.constant_bits:
            self.budget.check_constant_width(type.width, self.location(self.at - 1))

    def _float_bits(self, type: t.FloatType) -> int:
        negative, token = self.accept("-"), self.token
        if token.startswith("0x"):
            if negative:
                raise self.error("hexadecimal float literal should not have a leading minus")
            if int(token, 16) >> type.width:
                raise self.error("hexadecimal float constant out of range for type")
            return int(self.take(), 16)
        if self.at_integer():
            raise self.error("unexpected decimal integer literal for a floating point value").note(
                "add a trailing dot to make the literal a float", self.location()
            )
        if token == "-" or not _NUMBER.match(token):
            raise self.error("expected floating point literal")
        value = float(self.take())
        return floats.encode(-value if negative else value, type)

    def _number(self, type: t.Type | None) -> a.Attribute:
        start = self.at
        self.accept("-")
        if self.token == "-" or not _NUMBER.match(self.token):
            raise self.missing("expected constant integer or floating point value")
        is_float = "." in self.take()
        if type is None:
            type = self.type() if self.accept(":") else t.F64 if is_float else t.I64
        if not isinstance(
            type, t.FloatType if is_float else t.FloatType | t.IntegerType | t.IndexType
        ):
            what = "floating point value" if is_float else "integer literal"
            raise self.error(f"{what} not valid for specified type", start)
        end, self.at = self.at, start
        value = self.scalar(type)
        self.at = end
        if isinstance(type, t.FloatType):
            return a.FloatAttr(value, type)
        return a.IntegerAttr(value, type)

    def _symbol_reference(self) -> a.Attribute:
        root, nested = self.symbol_name(), []
        while self.token == ":" and self.peek() == ":":
            self.at += 2
            nested.append(self.symbol_name())
        return a.SymbolRefAttr(root, tuple(nested))

    def _affine(self) -> a.Attribute:
        keyword = self.take()
        self.expect("<")
        start, found = self.at, AffineReader(self).map_or_set()
        if keyword == "affine_map" and not isinstance(found, AffineMap):
            raise self.error("expected AffineMap, but got IntegerSet", start)
        if keyword == "affine_set" and not isinstance(found, IntegerSet):
            raise self.error("expected IntegerSet, but got AffineMap", start)
        self.expect(">")
        return found

    def _dense_array(self) -> a.Attribute:
        self.take()
        self.expect("<", "after 'array'")
        start, element = self.at, self.type()
        if not isinstance(element, t.IntegerType | t.FloatType):
            raise self.error(f"expected integer or float type, got: '{element}'", start)
        if element is not t.I1 and element.width % 8:
            raise self.error("element type bitwidth must be a multiple of 8", start)

        def entry() -> int:
            if element is t.I1 and self.token not in ("true", "false"):
                raise self.error("expected 'true' or 'false' values for i1 type")
            return self.scalar(element, "integer constant out of range")

        values = self.separated(entry) if self.accept(":") else []
        self.expect(">", "to close an array attribute")
        return a.DenseArrayAttr(element, tuple(values))

    def _strided(self) -> a.Attribute:
        def entry() -> int:
            if self.token != "?" and not self.at_integer():
                raise self.error("expected a 64-bit signed integer or '?'")
            return t.DYNAMIC if self.accept("?") else self.integer()

        self.take()
        self.expect("<", "after 'strided'")
        strides, offset = self.listed("[]", entry), 0
        if self.accept(","):
            self.expect("offset", "after comma")
            self.expect(":", "after 'offset'")
            offset = entry()
        self.expect(">")
        return a.StridedLayoutAttr(tuple(strides), offset)

    def _location(self) -> a.Attribute:
        self.take()
        self.expect("(", "in inline location")
        found = read_location(self)
        self.expect(")", "in inline location")
        return found

    def _distinct(self) -> a.Attribute:
        start = self.at
        self.take()
        self.expect("[", "after 'distinct'")
        if not self.at_digit() or not self.at_integer():
            raise self.missing("expected distinct ID")
        if (number := self.unbounded_integer()) >> 64:
            raise self.error("expected an unsigned 64-bit integer")
        self.expect("]", "to close distinct ID")
        self.expect("<", "after distinct ID")
        referenced = a.UNIT if self.token == ">" else self.attribute()
        self.expect(">", "to close distinct attribute")
        found = a.DistinctAttr(self._distinct_scope, number, referenced)
        if (earlier := self._distincts.setdefault(number, found)) is not found:
            problem = "referenced attribute does not match previous definition"
            raise self.error(f"{problem}: {earlier.referenced}", start)
        return found

    def _dialect_attribute(self) -> a.Attribute:
        return read_symbol(
            cast("Parser", self),
            registry.find_attribute_parser,
            lambda spelling, rest: a.OpaqueAttr(spelling, None, rest),
        )
