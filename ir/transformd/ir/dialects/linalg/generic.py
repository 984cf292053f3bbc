"""The op that spells out its maps, iterators and body."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Self

from transformd.ir.core import (
    UNKNOWN,
    AffineMap,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    EnumAttr,
    Location,
    Region,
    StringAttr,
    Value,
)
from transformd.ir.define import attribute, optional_attribute
from transformd.ir.define.kinds import MapList, String, array_of, dialect_enum
from transformd.ir.dialects.linalg.structured import PARALLEL, REDUCTION, Segmented
from transformd.ir.dialects.linalg.syntax import (
    parse_operands,
    print_attributes,
    print_operands,
    role_names,
)
from transformd.ir.text import Draft, Parser, Printer

IteratorType = dialect_enum("linalg.iterator_type", "Iterator type", (PARALLEL, REDUCTION))
IteratorTypes = array_of(IteratorType, "Iterator type should be an enum.")

_LEADING = ("doc", "indexing_maps", "iterator_types", "library_call")
_iterators = lru_cache(maxsize=256)(IteratorTypes.decode)


class Generic(Segmented, name="linalg.generic"):
    """Runs its body at each point of a loop nest, on the elements that its maps select."""

    indexing_maps = attribute(MapList)
    iterator_types = attribute(IteratorTypes)
    doc = optional_attribute(String)
    library_call = optional_attribute(String)

    @classmethod
    def of(
        cls,
        inputs: Iterable[Value],
        inits: Iterable[Value],
        maps: Iterable[AffineMap],
        iterators: Iterable[str],
        body: Region,
        location: Location = UNKNOWN,
        extra: dict[str, Attribute] | None = None,
    ) -> Self:
        """A detached op, with a result for each tensor init."""
        return cls.build(
            location,
            extra,
            inputs=list(inputs),
            outputs=list(inits),
            indexing_maps=tuple(maps),
            iterator_types=tuple(iterators),
            body=body,
        )

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        stored: Any = self.get_attr("indexing_maps")
        return stored.elements  # type: ignore[no-any-return]

    @property
    def iterators(self) -> tuple[str, ...]:
        return _iterators(self.get_attr("iterator_types"))

    def argument_names(self, region: Region) -> Sequence[str | None]:
        return role_names(self, region, "out")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        start = p.at
        leading = p.attribute()
        if not isinstance(leading, DictionaryAttr):
            raise p.error("custom op 'linalg.generic' invalid kind of attribute specified", start)
        draft.attributes |= leading.mapping
        written = draft.attributes.get("iterator_types")
        if not isinstance(written, ArrayAttr):
            message = "custom op 'linalg.generic' expected \"iterator_types\" array attribute"
            raise p.error(message, start)
        iterators = _from_strings(written)
        if iterators is None:
            raise p.error("custom op 'linalg.generic' unexpected iterator_type")
        draft.attributes["iterator_types"] = iterators
        parse_operands(p, draft)
        if p.accept("attrs"):
            p.expect("=")
            draft.attributes |= p.optional_dictionary()
        draft.regions["body"] = [p.region()]
        draft.types["result_tensors"] = p.optional_result_types()

    def print(self, p: Printer) -> str:
        head = p.like_others(self, Generic._print_head, self.operands)
        return f"{head} {p.region(self.regions[0])}{p.result_types(self.result_types)}"

    def _print_head(self, p: Printer) -> str:
        shown = self.peek_attributes() | {"iterator_types": _as_strings(self.iterators)}
        text = p.dictionary([(key, shown[key]) for key in _LEADING if key in shown])
        text += print_operands(self, p)
        if others := print_attributes(self, p, _LEADING):
            text += f" attrs = {others}"
        return text


@lru_cache(maxsize=256)
def _from_strings(written: ArrayAttr) -> Attribute | None:
    cases = [
        each.value if isinstance(each, StringAttr) else isinstance(each, EnumAttr) and each.case
        for each in written.elements
    ]
    known = tuple(str(case) for case in cases if case in (PARALLEL, REDUCTION))
    return IteratorTypes.encode(known) if len(known) == len(cases) else None


@lru_cache(maxsize=256)
def _as_strings(iterators: tuple[str, ...]) -> Attribute:
    return ArrayAttr(tuple(map(StringAttr, iterators)))
