"""What functions of any dialect share: a name, a signature and a body."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    FunctionType,
    StringAttr,
    Type,
    TypeAttr,
)
from transformd.ir.core.attributes import spell_name
from transformd.ir.core.traits import Isolated, Pure, Terminator
from transformd.ir.define import Op, Symbol, attribute, operands_of, optional_attribute, region
from transformd.ir.define.checks import VISIBILITIES
from transformd.ir.define.constraints import AnyType
from transformd.ir.define.kinds import DictionaryList, Kind, String
from transformd.ir.define.verifier import argument_attribute_checks, check_dialect_attributes
from transformd.ir.text import Argument, Draft, Parser, Printer

Signature: Kind[FunctionType] = Kind(
    "type attribute of function type",
    lambda found: isinstance(found, TypeAttr) and isinstance(found.value, FunctionType),
    lambda found: found.value,
    TypeAttr,
)

_SPELLED = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


class FunctionLike(Op, traits=(Isolated, Symbol)):
    sym_name = attribute(String)
    function_type = attribute(Signature)
    sym_visibility = optional_attribute(String)
    arg_attrs = optional_attribute(DictionaryList)
    res_attrs = optional_attribute(DictionaryList)
    body = region()

    @property
    def is_declaration(self) -> bool:
        return not self.body.blocks

    def argument_attributes(self, index: int) -> Mapping[str, Attribute]:
        return self.arg_attrs[index].mapping if self.arg_attrs else {}

    def verify(self) -> None:
        inputs = self.function_type.inputs
        self._verify_attributes("argument", self.arg_attrs, len(inputs))
        self._verify_attributes("result", self.res_attrs, len(self.function_type.results))
        for each in self.arg_attrs or ():
            check_dialect_attributes(self, each.mapping, argument_attribute_checks)
        if self.is_declaration:
            return
        arguments = self.body.entry.argument_types
        if len(arguments) != len(inputs):
            raise self.error(
                f"entry block must have {len(inputs)} arguments to match function signature"
            )
        for index, (found, wanted) in enumerate(zip(arguments, inputs, strict=True)):
            if found is not wanted:
                raise self.error(
                    f"type of entry block argument #{index}('{found}') must match the type of "
                    f"the corresponding argument in function signature('{wanted}')"
                )

    def _verify_attributes(
        self, role: str, dictionaries: Sequence[DictionaryAttr] | None, count: int
    ) -> None:
        if dictionaries is None:
            return
        if len(dictionaries) != count:
            raise self.error(
                f"expects {role} attribute array to have the same number of elements as the "
                f"number of function {role}s, got {len(dictionaries)}, but expected {count}"
            )
        if any("." not in key for each in dictionaries for key in each.mapping):
            raise self.error(f"{role}s may only have dialect attributes")

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        attributes = draft.attributes
        if p.token in VISIBILITIES:
            attributes["sym_visibility"] = StringAttr(p.take())
        attributes["sym_name"] = StringAttr(p.symbol_name())
        arguments: list[Argument] = []
        is_named = p.peek().startswith("%")

        def typed() -> tuple[Type, DictionaryAttr]:
            return p.type(), DictionaryAttr.of(p.optional_dictionary())

        def argument() -> tuple[Type, DictionaryAttr]:
            if p.at_use() != is_named:
                wanted = "SSA identifier" if is_named else "type instead of SSA identifier"
                raise p.error(f"custom op '{cls.name}' expected {wanted}")
            name = p.use() if is_named else None
            if is_named:
                p.expect(":")
            entry, declared = typed(), p.optional_location()
            if name is not None:
                arguments.append(Argument(name, entry[0], declared))
            return entry

        inputs, results = p.listed("()", argument), []
        if p.accept("->"):
            results = p.listed("()", typed) if p.token == "(" else [(p.type(), DictionaryAttr(()))]
        signature = FunctionType(tuple(t for t, _ in inputs), tuple(t for t, _ in results))
        attributes["function_type"] = TypeAttr(signature)
        for key, entries in (("arg_attrs", inputs), ("res_attrs", results)):
            if any(each.entries for _, each in entries):
                attributes[key] = ArrayAttr(tuple(each for _, each in entries))
        at, extra = p.at, p.optional_dictionary(keyword=True)
        for key in _SPELLED[:3]:
            if key in extra:
                raise p.error(
                    f"custom op '{cls.name}' '{key}' is an inferred attribute and should not be "
                    "specified in the explicit attribute dictionary",
                    at,
                )
        attributes.update(extra)
        if p.token == "{":
            at, body = p.at, p.region(arguments)
            if not body.blocks:
                raise p.error(f"custom op '{cls.name}' expected non-empty function body", at)
            draft.regions["body"] = [body]

    def print(self, p: Printer) -> str:
        def extras(dictionaries: Sequence[DictionaryAttr] | None, index: int) -> str:
            return p.dictionary(dictionaries[index].entries) if dictionaries else ""

        signature, given, returned = self.function_type, self.arg_attrs, self.res_attrs
        if self.is_declaration:
            inputs = [p(type) + extras(given, n) for n, type in enumerate(signature.inputs)]
        else:
            inputs = [
                p.argument(v, given[v.index].entries if given else ())
                for v in self.body.entry.arguments
            ]
        if returned and any(each.entries for each in returned):
            outputs = [p(type) + extras(returned, n) for n, type in enumerate(signature.results)]
            results = f" -> ({', '.join(outputs)})"
        else:
            results = p.result_types(signature.results)
        visibility = f" {self.sym_visibility}" if self.sym_visibility else ""
        head = f"{visibility} @{spell_name(self.sym_name)}({', '.join(inputs)}){results}"
        head += p.attributes(self, _SPELLED, keyword=True)
        return head if self.is_declaration else f"{head} {self.print_body(p)}"

    def print_body(self, p: Printer) -> str:
        return p.region(self.body, arguments=False)


class Exit(Op, traits=(Pure, Terminator)):
    """Ends a `FunctionLike` with its results."""

    values = operands_of(AnyType)
    syntax = "attributes [values ':' type(values)]"
    verb = "return"

    def verify(self) -> None:
        function = self.parent
        assert isinstance(function, FunctionLike)
        name, wanted = function.sym_name, function.function_type.results
        if len(self.values) != len(wanted):
            raise self.error(
                f"has {len(self.values)} operands, but enclosing function (@{name}) "
                f"{self.verb}s {len(wanted)}"
            )
        for index, (value, type) in enumerate(zip(self.values, wanted, strict=True)):
            if value.type is not type:
                raise self.bare_error(
                    f"type of {self.verb} operand {index} ('{value.type}') doesn't match function "
                    f"result type ('{type}') in function @{name}"
                )
