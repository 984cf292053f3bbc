"""Prints IR as mlir-opt does. Calling a printer on a type or attribute spells it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import zip_longest
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from transformd.ir.core import Attribute, Block, Budget, Operation, Region, Type, UnknownOp, Value
from transformd.ir.core.attributes import quote, spell_entries
from transformd.ir.core.location_attributes import attribute_of
from transformd.ir.core.memo import Memo
from transformd.ir.core.signature import Signature, signature_of
from transformd.ir.core.traits import Isolated
from transformd.ir.core.types import spell_result_types
from transformd.ir.define import Op, OpFoldResult
from transformd.ir.define.op import signature_checks
from transformd.ir.text.aliases import Aliases, AliasSpeller, PrintOptions
from transformd.ir.text.naming import Names
from transformd.ir.text.resources import spell_metadata
from transformd.ir.text.syntax_printer import printer_for
from transformd.ir.text.syntax_tree import is_plain

_LONGEST_TEMPLATE: Final = 1000
_MOST_TEMPLATES: Final = 20_000


def print_ir(
    root: Operation, options: PrintOptions | None = None, budget: Budget | None = None
) -> str:
    """`root`, after the aliases that it uses. The IR must be valid, unless printed generically."""
    return Printer(root, options or PrintOptions(), budget or Budget()).file(root)


class _Form:
    """What the custom form of one kind of op needs. It leaves out `defaults` and `segments`."""

    def __init__(self, kind: type[Operation]) -> None:
        declared = kind if issubclass(kind, Op) else Op
        self.custom = printer_for[declared]
        self.name = declared.name if self.custom else ""
        self.dialect, _, short = self.name.partition(".")
        self.short_name = self.name if "." in short else short
        self.default_dialect = declared.default_dialect
        self.defaults = {field.key: field.default_attribute for field in declared.schema.attributes}
        self.segments = set(declared.schema.segments.values())
        self.follows_signature = declared.print in signature_checks
        if declared.syntax is not None:
            self.follows_signature = is_plain(declared.syntax) and not (
                declared.schema.regions or declared.schema.successors
            )


_forms: Final = Memo(_Form)


class _Template:
    """The text of all ops of one signature: `texts`, and the values that stand between them."""

    def __init__(self, marked: str) -> None:
        pieces = marked.split("\0")
        self.texts = pieces[::2]
        self.positions = [int(each) for each in pieces[1::2]]

    def fill(self, values: list[Value], names: dict[Value, str]) -> str:
        parts = [self.texts[0]]
        for number, position in enumerate(self.positions):
            parts.append(names[values[position]])
            parts.append(self.texts[number + 1])
        return "".join(parts)


@mypyc_attr(allow_interpreted_subclasses=True)
class Printer(AliasSpeller):
    """Aliases are numbered in order of first use, so spell things in the order that they print."""

    def __init__(self, root: Operation, options: PrintOptions, budget: Budget) -> None:
        super().__init__(Aliases(options, budget))
        self.indent = ""
        *inner, top = root, *root.ancestors()  # a nested op may use values from around it
        if options.local_scope:
            top = next((op for op in inner if Isolated in op.traits), top)
        self.naming = Names(top, generic=options.generic, unique=options.unique_names)
        self.names = self.naming.values
        self._default_dialect = "builtin"
        self._is_generic, self._shows_locations = options.generic, options.debug_info
        self._templates: dict[Signature, _Template | None] = {}
        self._borrower = AliasSpeller(self.aliases, borrows=True)
        self._trailing = AliasSpeller(self.aliases)  # its aliases may be defined after their use

    def file(self, root: Operation) -> str:
        aliases, budget = self.aliases, self.budget
        spent, body = budget.output_bytes, self.operation(root)
        if self.options.local_scope:
            return f"{body}\n"
        is_stale = aliases.settle()
        early = [each for each in aliases.names if each in self.spelled]
        late = [each for each in aliases.names if each not in self.spelled]
        if is_stale:
            budget.output_bytes = spent
            self._templates.clear()
            for speller in (self, self._borrower, self._trailing):
                speller.forget()
        head = self.definitions(early)
        body = self.operation(root) if is_stale else body
        tail = self.definitions(late)
        metadata = spell_metadata(
            aliases.resources, root.location.source, self.options.longest_resource
        )
        budget.charge_output(len(metadata), root.location)
        return f"{head}{body}\n{tail}{metadata}"

    # For the syntax of ops.

    def value(self, value: Value) -> str:
        return self.names[value]

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join([self.names[value] for value in values])

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join([self(type) for type in types])

    def types_of(self, values: Iterable[Value]) -> str:
        return ", ".join([self(value.type) for value in values])

    def result_types(self, types: Sequence[Type]) -> str:
        """` -> t`, ` -> (t, u)`, or nothing."""
        return f" -> {spell_result_types(types, self)}" if types else ""

    def functional(self, inputs: Iterable[Value], results: Iterable[Value]) -> str:
        operands = self.types_of(inputs)
        return f"({operands}) -> {spell_result_types([each.type for each in results], self)}"

    def mixed(
        self, entries: Sequence[OpFoldResult], brackets: str = "[]", scalable: Sequence[int] = ()
    ) -> str:
        items = [self.names[each] if isinstance(each, Value) else str(each) for each in entries]
        if scalable and any(scalable):
            flagged = zip_longest(items, scalable[: len(items)])
            items = [f"[{item}]" if flag else item for item, flag in flagged]
        return f"{brackets[0]}{', '.join(items)}{brackets[1]}"

    def assignments(self, names: Iterable[Value], values: Iterable[Value]) -> str:
        pairs = zip(names, values, strict=True)
        return f"({', '.join([f'{self.names[a]} = {self.names[b]}' for a, b in pairs])})"

    def argument(self, value: Value, attributes: Sequence[tuple[str, Attribute]] = ()) -> str:
        text = f"{self.names[value]}: {self(value.type)}"
        if attributes:
            text = f"{text} {spell_entries(attributes, self._borrower)}"
        return text + self.argument_location(value)

    def argument_location(self, value: Value) -> str:
        if not self.options.debug_info:
            return ""
        location = attribute_of(value.location)
        self(location)  # it has an alias, which mlir-opt does not use here
        return f" {self.in_place(location)}"

    def label(self, block: Block) -> str:
        return self.naming.labels[block]

    def dictionary(self, entries: Iterable[tuple[str, Attribute]], *, keyword: bool = False) -> str:
        """` {a = 1}` in the order given, or nothing if there are no entries."""
        text = self.entries(entries)
        return "" if text == "{}" else f" attributes {text}" if keyword else f" {text}"

    def attributes(
        self, op: Operation, spelled: Collection[str] = (), *, keyword: bool = False
    ) -> str:
        """The dictionary of all but `spelled`, segment sizes, and values at their defaults."""
        attributes = op.peek_attributes()
        if not attributes:
            return ""
        form = _forms[type(op)]
        entries = [
            (key, value)
            for key, value in attributes.items()
            if key not in spelled
            and key not in form.segments
            and form.defaults.get(key) is not value
        ]
        return self.dictionary(sorted(entries), keyword=keyword) if entries else ""

    def region(
        self,
        region: Region,
        *,
        arguments: bool = True,
        implicit: bool = False,
        empty_block: bool = False,
    ) -> str:
        """`arguments`: label the entry block if it has any. `implicit`: omit a bare terminator."""
        region.expand()
        outer, dialect = self.indent, self._default_dialect
        self._default_dialect = _forms[type(region.op)].default_dialect if region.op else ""
        lines = ["{"]
        predecessors = region.predecessors() if len(region.blocks) > 1 else {}
        self.indent = indent = outer + "  "
        for number, block in enumerate(region.blocks):
            if number:
                lines.append(f"{outer}{self._header(block)}{self._origins(predecessors[block])}")
            elif (arguments and block.arguments) or (empty_block and not block.first):
                lines.append(outer + self._header(block))
            op, last = block.first, block.last
            end = last if implicit and last and _is_bare(last) else None
            while op is not None and op is not end:
                lines.append(self._line(indent, op))
                op = op.next
        lines.append(outer + "}")
        self.indent, self._default_dialect = outer, dialect
        return "\n".join(lines)

    def _header(self, block: Block) -> str:
        arguments = ", ".join(map(self.argument, block.arguments))
        return f"{self.label(block)}({arguments}):" if arguments else f"{self.label(block)}:"

    def _origins(self, predecessors: Sequence[Block]) -> str:
        labels = ", ".join(map(self.label, predecessors))
        if len(predecessors) > 1:
            return f"  // {len(predecessors)} preds: {labels}"
        return f"  // pred: {labels}" if labels else "  // no predecessors"

    # Operations.

    def operation(self, op: Operation) -> str:
        return self._line("", op)

    def _line(self, indent: str, op: Operation) -> str:
        """Every op of a region is printed through this, which the trace's printer overrides."""
        before, self.aliases.location = self.budget.output_bytes, op.location
        location = self._location(op) if self._shows_locations else ""
        form = _forms[type(op)]
        if form.custom is not None and not self._is_generic:
            name = form.short_name if form.dialect == self._default_dialect else form.name
            if form.follows_signature:
                rest = self.like_others(op, form.custom, op.operands)
            else:
                rest = form.custom(op, self)
        else:
            name, rest = "", self._generic(op)
        if op.results:
            is_single = len(op.results) == 1
            defined = self.names[op.results[0]] if is_single else self.naming.definitions[op]
            text = f"{indent}{defined} = {name}{rest}{location}"
        else:
            text = f"{indent}{name}{rest}{location}"
        self.budget.output_bytes = before  # the ops inside are part of `text`
        self.budget.charge_output(len(text) - len(indent) + len(self.indent), op.location)
        return text

    @final
    def like_others(
        self, op: Operation, spell: Callable[[Any, Printer], str], values: list[Value]
    ) -> str:
        """`spell(op, self)`, which reads only the op's signature and the names of `values`.

        A model repeats its layers, so the second op of a signature leaves a template.
        """
        signature, names = signature_of(op), self.names
        template = self._templates.get(signature)
        if template is not None:
            return template.fill(values, names)
        if signature in self._templates:
            marks = {value: f"\0{at}\0" for at, value in enumerate(values)}
            if len(marks) == len(values):
                self.names = marks
                template = self._templates[signature] = _Template(spell(op, self))
                self.names = names
                return template.fill(values, names)
        text = spell(op, self)
        is_plain = len(text) < _LONGEST_TEMPLATE and "\0" not in text
        if is_plain and len(self._templates) < _MOST_TEMPLATES:
            self._templates[signature] = None
        return text

    def unlocated(self, op: Operation) -> str:
        """An op that stands inside another's line, where mlir-opt prints no location for it."""
        shows, self._shows_locations = self._shows_locations, False
        text = self.operation(op)
        self._shows_locations = shows
        return text

    def _location(self, op: Operation) -> str:
        text = self._trailing(attribute_of(op.location))
        return f" loc({text})" if text[0] == "#" else f" {text}"

    def _generic(self, op: Operation) -> str:
        # mlir-opt numbers aliases in this order, which is not the order of the text.
        regions = ", ".join([self.region(each, empty_block=True) for each in op.regions])
        signature = self.functional(op.operands, op.results)
        derived = op.derived_attributes() if isinstance(op, Op) else {}
        entries = sorted((op.peek_attributes() | derived).items())
        self.dictionary(entries)
        if isinstance(op, Op):
            own = [entry for entry in entries if entry[0] in op.schema.own_keys]
            entries = [entry for entry in entries if entry[0] not in op.schema.own_keys]
            properties = self.entries(own) if own else ""
        else:
            assert isinstance(op, UnknownOp)
            properties = self(op.properties) if op.properties else ""
        successors = ", ".join(map(self.label, op.successors))
        return (
            f"{quote(op.name)}({self.values(op.operands)}){successors and f'[{successors}]'}"
            f"{properties and f' <{properties}>'}{regions and f' ({regions})'}"
            f"{self.dictionary(entries)} : {signature}"
        )


def _is_bare(terminator: Operation) -> bool:
    return not (terminator.operands or terminator.peek_attributes())
