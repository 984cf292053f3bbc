"""Compiles an op's `syntax` into its parser, once, on first use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from transformd.ir.core import DYNAMIC, I1, I64, DenseArrayAttr, Type
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.core.memo import Memo
from transformd.ir.define import Op
from transformd.ir.define.fields import AttributeField, Field, MixedField, RegionField
from transformd.ir.text.draft import Draft, Use
from transformd.ir.text.syntax_tree import Element, read_syntax

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

    Step = Callable[[Parser, Draft], None]


@Memo
def parser_for(kind: type[Op]) -> Step:
    return kind.parse if kind.syntax is None else _sequence(kind, read_syntax(kind.syntax))


def _is_spacing(element: Element) -> bool:
    return element.kind == "literal" and not element.words[0].strip()


def _sequence(kind: type[Op], elements: Sequence[Element], is_group: bool = False) -> Step:
    steps = [_step(kind, element, is_group) for element in elements if not _is_spacing(element)]

    def parse(p: Parser, draft: Draft) -> None:
        for step in steps:
            step(p, draft)

    return parse


def _step(kind: type[Op], element: Element, is_in_group: bool) -> Step:
    match element:
        case Element("literal", (token,)):
            return _literal(kind, token)
        case Element("field", ("attributes" | "attributes_with_keyword" as name,)):
            return _dictionary(keyword=name != "attributes")
        case Element("field" | "anchor", (name,)):
            field = kind.schema.fields[name]
            if element.kind == "anchor" and (field.role, field.arity) == ("operand", "optional"):
                return _operands(name, "one")
            return _field(field)
        case Element("type", (name,)):
            return _types(kind, name, may_be_empty=not is_in_group)
        case Element("functional", (inputs, results)):
            return _functional(kind, inputs, results)
        case Element("directive", words):
            directive: Step = getattr(kind, f"parse_{words[0]}")
            return directive
        case Element("optional", _, branches):
            starts, then = _starts(kind, branches[0]), _sequence(kind, branches[0], True)
            otherwise = _sequence(kind, branches[1] if branches[1:] else ())
            return lambda p, draft: then(p, draft) if starts(p) else otherwise(p, draft)
        case _:
            return _any_order(kind, element.branches)


def _literal(kind: type[Op], token: str) -> Step:
    def parse(p: Parser, draft: Draft) -> None:
        if p.tokens[p.at] == token:
            p.at += 1
        elif token[0].isalpha():
            raise p.error(f"custom op '{kind.name}' expected '{token}'")
        else:
            p.expect(token)

    return parse


def _dictionary(keyword: bool) -> Step:
    opening = "attributes" if keyword else "{"

    def parse(p: Parser, draft: Draft) -> None:
        if p.tokens[p.at] == opening:
            draft.attributes.update(p.optional_dictionary(keyword=keyword))

    return parse


def _field(field: Field[Any]) -> Step:
    name = field.name
    if isinstance(field, MixedField):
        return _mixed(field)
    if isinstance(field, AttributeField):
        key, read = field.key, field.kind.parse

        def parse_attribute(p: Parser, draft: Draft) -> None:
            draft.attributes[key] = read(p)

        return parse_attribute
    starts = _field_starts(field)
    one: Callable[[Parser], Any]
    if isinstance(field, RegionField):
        nonempty = field.blocks == "one" or field.implicit is not None
        table, one = "regions", lambda p: p.region(nonempty=nonempty)
    elif field.role == "successor":
        table, one = "successors", lambda p: p.successor()
    else:
        return _operands(name, field.arity)

    def parse(p: Parser, draft: Draft) -> None:
        if field.arity == "one" or starts(p):
            many = field.arity == "many"
            getattr(draft, table)[name] = p.separated(lambda: one(p)) if many else [one(p)]

    return parse


def _operands(name: str, arity: str) -> Step:
    def parse(p: Parser, draft: Draft) -> None:
        if arity == "one" or p.at_use():
            draft.operands[name] = p.uses() if arity == "many" else [p.use()]

    return parse


def _mixed(field: MixedField) -> Step:
    def parse(p: Parser, draft: Draft) -> None:
        static, draft.operands[field.name] = p.mixed()
        draft.attributes[field.static] = dense_array_of(I64, static)

    def parse_scalable(p: Parser, draft: Draft) -> None:
        uses: list[Use] = []

        def entry() -> tuple[int, int]:
            is_scalable = p.accept("[")
            if is_dynamic := p.at_use():
                uses.append(p.use())
            size = DYNAMIC if is_dynamic else p.integer()
            if is_scalable:
                p.expect("]")
            return size, int(is_scalable)

        entries = p.listed("[]", entry)
        assert field.scalable
        draft.operands[field.name] = uses
        draft.attributes[field.static] = DenseArrayAttr(I64, tuple(n for n, _ in entries))
        draft.attributes[field.scalable] = DenseArrayAttr(I1, tuple(n for _, n in entries))

    return parse_scalable if field.scalable else parse


def _types(kind: type[Op], name: str, may_be_empty: bool) -> Step:
    field = kind.schema.fields.get(name)
    if field and field.arity == "one":

        def parse_one(p: Parser, draft: Draft) -> None:
            draft.types[name] = [p.type()]

        return parse_one
    at_most_one = field is not None and field.arity == "optional"

    def parse(p: Parser, draft: Draft) -> None:
        if not (may_be_empty or p.at_type()):
            raise p.missing("expected non-function type")
        types = [] if not p.at_type() else [p.type()] if at_most_one else p.types()
        assign_types(p, draft, kind, name, types)

    return parse


def _functional(kind: type[Op], inputs: str, results: str) -> Step:
    def parse(p: Parser, draft: Draft) -> None:
        signature = p.function_type()
        assign_types(p, draft, kind, inputs, signature.inputs)
        assign_types(p, draft, kind, results, signature.results)

    return parse


def assign_types(p: Parser, draft: Draft, kind: type[Op], name: str, types: Sequence[Type]) -> None:
    """Gives `types` to a field, or shares them out over all `operands` or `results`."""
    if name == "operands":
        fields = kind.schema.operands
        sizes = [len(draft.operands.get(field.name, ())) for field in fields]
        if sum(sizes) != len(types):
            raise p.error(
                f"custom op '{kind.name}' number of operands and types do not match: "
                f"got {sum(sizes)} operands and {len(types)} types",
                draft.location.index,
            )
    elif name == "results":
        # How results divide among fields is for the verifier: here they only keep their order.
        fields = kind.schema.results
        sizes = [len(types), *[0] * (len(fields) - 1)]
    else:
        draft.types[name] = list(types)
        return
    start = 0
    for field, size in zip(fields, sizes, strict=False):
        draft.types[field.name] = list(types[start : start + size])
        start += size


def _any_order(kind: type[Op], branches: Sequence[Sequence[Element]]) -> Step:
    clauses = {branch[0].words[0]: _sequence(kind, branch) for branch in branches}

    def parse(p: Parser, draft: Draft) -> None:
        seen = set()
        while (keyword := p.token) in clauses:
            if keyword in seen:
                raise p.error(f"custom op '{kind.name}' `{keyword}` clause can appear at most once")
            seen.add(keyword)
            clauses[keyword](p, draft)

    return parse


def _starts(kind: type[Op], elements: Sequence[Element]) -> Callable[[Parser], bool]:
    first = next(element for element in elements if not _is_spacing(element))
    word = first.words[0]
    if first.kind == "literal":
        return lambda p: p.tokens[p.at] == word
    if first.kind == "type":
        return lambda p: p.at_type()
    return _field_starts(kind.schema.fields[word])


def _field_starts(field: Field[Any]) -> Callable[[Parser], bool]:
    if isinstance(field, AttributeField):
        return field.kind.starts
    sigils = {"operand": "%", "region": "{", "successor": "^"}
    sigil = "[" if isinstance(field, MixedField) else sigils[field.role]
    return lambda p: p.tokens[p.at][:1] == sigil
