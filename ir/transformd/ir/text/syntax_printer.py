"""Compiles an op's `syntax` into its printer, once, on first use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from transformd.ir.core import Value
from transformd.ir.core.memo import Memo
from transformd.ir.define import Op
from transformd.ir.define.fields import AttributeField, Field, MixedField, RegionField
from transformd.ir.define.kinds import Unit
from transformd.ir.text.syntax_tree import Element, flatten, read_syntax

if TYPE_CHECKING:
    from transformd.ir.text.printer import Printer

    Piece = Callable[[Any, Printer], str]


@Memo
def printer_for(kind: type[Op]) -> Piece | None:
    """None for an op that has only the generic form."""
    if kind.syntax is None:
        return None if kind.print is Op.print else kind.print
    elements = read_syntax(kind.syntax)
    return _Compiler(kind, elements).sequence(elements)


class _Compiler:
    """Spacing is settled here, from each element and the one before it."""

    def __init__(self, kind: type[Op], elements: Sequence[Element]) -> None:
        self.kind = kind
        self.fields = kind.schema.fields
        self.may_space = True
        self.after_punctuation = False
        spelled: list[str] = []
        for element in flatten(elements):
            if element.kind in ("field", "anchor"):
                spelled += _keys(self.fields.get(element.words[0]))
            elif element.kind == "directive":
                spelled += element.words[1:]
        self.spelled = frozenset(spelled)

    def sequence(self, elements: Sequence[Element]) -> Piece:
        texts = [""]  # one in front of each piece, and one at the end
        pieces: list[Piece] = []
        for element in elements:
            text, piece = self.element(element)
            texts[-1] += text
            if piece:
                pieces.append(piece)
                texts.append("")

        def spell(op: Any, p: Printer) -> str:
            parts = [texts[0]]
            for number, each in enumerate(pieces):
                parts.append(each(op, p))
                parts.append(texts[number + 1])
            return "".join(parts)

        return spell

    def element(self, element: Element) -> tuple[str, Piece | None]:
        """The fixed text that an element starts with, and what prints the rest."""
        match element:
            case Element("literal", (token,)):
                return self.literal(token), None
            case Element("field", ("attributes" | "attributes_with_keyword" as name,)):
                self.after_punctuation = False
                spelled, keyword = self.spelled, name != "attributes"
                return "", lambda op, p: p.attributes(op, spelled, keyword=keyword)
            case Element("field" | "anchor", (name,)):
                field = self.fields[name]
                if isinstance(field, AttributeField) and field.kind is Unit:
                    return "", None
                return self.gap(), self.field(field)
            case Element("type", (name,)):
                values = self.values(name)
                return self.gap(), lambda op, p: p.types_of(values(op))
            case Element("functional", (first, second)):
                inputs, results = self.values(first), self.values(second)
                return self.gap(), lambda op, p: p.functional(inputs(op), results(op))
            case Element("directive", words):
                self.gap()
                return "", getattr(self.kind, f"print_{words[0]}")
            case Element("optional", _, branches):
                return "", self.optional(branches[0], branches[1] if branches[1:] else ())
            case _:
                clauses = [self.optional(branch, ()) for branch in element.branches]
                return "", lambda op, p: "".join([clause(op, p) for clause in clauses])

    def literal(self, token: str) -> str:
        if not token.strip():
            self.may_space, self.after_punctuation = False, not token
            return token
        hugging = ">)}]," if self.after_punctuation else "<>(){}[],"
        space = " " if self.may_space and (len(token) > 1 or token not in hugging) else ""
        self.may_space = token not in ("<", "(", "{", "[")
        self.after_punctuation = not token[0].isidentifier()
        return space + token

    def gap(self) -> str:
        space = " " if self.may_space else ""
        self.may_space, self.after_punctuation = True, False
        return space

    def optional(self, present: Sequence[Element], absent: Sequence[Element]) -> Piece:
        named = [each for each in flatten(present) if each.kind not in ("literal", "optional")]
        anchor = next((each for each in named if each.kind == "anchor"), named[0])
        is_present = self.presence(anchor.words[anchor.kind == "directive"])
        before = self.may_space, self.after_punctuation
        then = self.sequence(present)
        if not absent:
            return lambda op, p: then(op, p) if is_present(op) else ""
        self.may_space, self.after_punctuation = before
        otherwise = self.sequence(absent)
        return lambda op, p: then(op, p) if is_present(op) else otherwise(op, p)

    def presence(self, name: str) -> Callable[[Any], object]:
        field = self.fields.get(name)
        if isinstance(field, AttributeField):
            key, default = field.key, field.default_attribute
            return lambda op: op.peek_attributes().get(key, default) is not default
        if isinstance(field, RegionField) and field.arity == "one":
            return lambda op: getattr(op, name).blocks
        return attrgetter(name) if field is None or field.arity != "one" else lambda op: True

    def values(self, name: str) -> Callable[[Any], Sequence[Value]]:
        return (
            self.kind.schema.items(self.fields[name]) if name in self.fields else attrgetter(name)
        )

    def field(self, field: Field[Any]) -> Piece:
        if isinstance(field, AttributeField):
            key, default, spell = field.key, field.default_attribute, field.kind.spell
            return lambda op, p: spell(p, op.peek_attributes().get(key, default))
        read, items = attrgetter(field.name), self.kind.schema.items(field)
        if isinstance(field, MixedField):
            flags = field.scalable
            return lambda op, p: p.mixed(read(op), scalable=getattr(op, flags) if flags else ())
        if isinstance(field, RegionField):
            implicit = field.implicit is not None
            return lambda op, p: ", ".join(p.region(each, implicit=implicit) for each in items(op))
        if field.role == "successor":
            return lambda op, p: ", ".join(map(p.label, items(op)))
        if field.arity == "one":
            return lambda op, p: p.names[read(op)]
        return lambda op, p: p.values(items(op))


def _keys(field: Field[Any] | None) -> list[str]:
    if isinstance(field, MixedField):
        return [each.key for each in field.attributes]
    return [field.key] if isinstance(field, AttributeField) else []
