"""`transform.apply_registered_pass`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from transformd.interpreter.engine import (
    OpHandle,
    Param,
    Step,
    TransformOp,
    consumes,
    produces,
    reads_many,
)
from transformd.interpreter.passes.catalog import options_of, pass_names, upstream_passes
from transformd.interpreter.passes.manager import PASS_FAILURES, PassManager
from transformd.interpreter.passes.pipeline import Stage
from transformd.interpreter.passes.scheduling import ANY, schedule
from transformd.ir.core import (
    I64,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    IntegerAttr,
    InvalidIR,
    Speller,
    StringAttr,
)
from transformd.ir.core.attributes import quote, spell_scalar
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.define import attribute, registry
from transformd.ir.define.kinds import Dictionary, String
from transformd.ir.text import Draft, Parser, Printer


class ParamOperand(Attribute):
    """Stands in the options for the param operand of that number."""

    index: IntegerAttr

    def spell(self, speller: Speller) -> str:
        return f"#transform.param_operand<index = {speller(self.index)}>"


@registry.attribute_parser("transform.param_operand")
def _parse_param_operand(p: Parser) -> Attribute:
    for token in ("<", "index", "="):
        p.expect(token)
    at, index = p.at, p.attribute()
    if not isinstance(index, IntegerAttr):
        raise p.error("invalid kind of attribute specified", at)
    p.expect(">")
    return ParamOperand(index)


def _leaves(values: Iterable[Attribute]) -> Iterator[Attribute]:
    for value in values:
        yield from _leaves(value.elements) if isinstance(value, ArrayAttr) else [value]


class ApplyRegisteredPass(TransformOp, name="transform.apply_registered_pass"):
    """Runs a pass on each target. An option's value is an attribute, a param, or a list of them."""

    target = consumes(OpHandle)
    pass_name = attribute(String)
    options = attribute(Dictionary, default=DictionaryAttr(()))
    dynamic_options = reads_many(Param)
    updated = produces(OpHandle)
    syntax = "pass_name <with options> 'to' target attributes ':' functional(operands, results)"

    @classmethod
    def parse_with(cls, p: Parser, draft: Draft) -> None:
        """`⟨with options = {KEY = VALUE, …}⟩?`"""
        uses = draft.operands["dynamic_options"] = []
        options: dict[str, Attribute] = {}

        def refuse(problem: str, at: int | None = None) -> InvalidIR:
            return p.error(f"custom op '{cls.name}' {problem}", at)

        def value(key: str) -> Attribute:
            if p.token == "[":
                if p.peek() == "]":
                    raise refuse(f"expected at least one value in the list for '{key}'", p.at + 1)
                return ArrayAttr(tuple(p.nested(lambda: p.listed("[]", lambda: value(key)))))
            if p.at_use():
                uses.append(p.use())
                return ParamOperand(IntegerAttr(len(uses) - 1, I64))
            if not p.at_attribute():
                raise refuse(
                    f"expected a valid attribute or operand as value associated to key '{key}'"
                )
            if isinstance(found := p.attribute(), ParamOperand):
                raise refuse(
                    "the param_operand attribute is a marker reserved for indicating a value will "
                    "be passed via params and is only used in the generic print format"
                )
            return found

        def entry() -> None:
            if not (p.at_keyword() or p.token.startswith('"')):
                raise refuse("expected key to either be an identifier or a string")
            at, key = p.at, p.keyword() if p.at_keyword() else p.string()
            if key in options:
                raise refuse("duplicate keys found in options dictionary", at)
            p.expect("=")
            options[key] = value(key)

        if p.accept("with"):
            p.expect("options")
            p.expect("=")
            p.listed("{}", entry, "in options dictionary")
            draft.attributes["options"] = DictionaryAttr.of(options)

    def print_with(self, p: Printer) -> str:
        def spell(value: Attribute) -> str:
            if isinstance(value, ArrayAttr):
                return f"[{', '.join(map(spell, value.elements))}]"
            if isinstance(value, ParamOperand):
                return p.value(self.dynamic_options[value.index.value])
            return p(value)

        entries = ", ".join(f"{quote(key)} = {spell(each)}" for key, each in self.options.entries)
        return entries and f" with options = {{{entries}}}"

    def verify(self) -> None:
        count, used = len(self.dynamic_options), set[int]()
        for leaf in _leaves(self.options.mapping.values()):
            if isinstance(leaf, ParamOperand):
                index = leaf.index.value
                if not 0 <= index < count:
                    raise self.error(
                        f"dynamic option index {index} is out of bounds for the number of dynamic "
                        f"options: {count}"
                    )
                if index in used:
                    raise self.error(f"dynamic option index {index} is already used in options")
                used.add(index)
        if len(used) < count:
            raise self.error(
                "a param operand does not have a corresponding param_operand attr in the options "
                "dict"
            )

    def apply(self, step: Step) -> None:
        name = self.pass_name
        known = options_of(name)
        if known is None:
            near = did_you_mean(name, [*pass_names(), *upstream_passes()])
            raise step.abort(f"unknown pass or pass pipeline: {name}", near)
        options = {key: self.option_text(step, value) for key, value in self.options.entries}
        refusal = f"failed to add pass or pass pipeline to pipeline: {name}"
        if unknown := [key for key in options if key not in known]:
            offered = ", ".join(known) or "none"
            raise step.abort(
                refusal, f"it has no option '{unknown[0]}'; its options are: {offered}"
            )
        try:
            passes = schedule([Stage(name, self.location, options)], ANY)
        except InvalidIR as error:
            raise step.abort(refusal, error.diagnostic.message) from None
        targets, manager = step.ops(self.target), PassManager(step.interpreter, author=step)
        for target in targets:
            step.require_outside(target)
            try:
                manager.run(passes, target)
            except PASS_FAILURES as error:
                for diagnostic in error.diagnostics:
                    step.emit(diagnostic)
                raise step.fail("pass pipeline failed").note("target op", target.location) from None
        step.bind(self.updated, targets)

    def option_text(self, step: Step, value: Attribute) -> str:
        """The value as a command line would give it."""

        def spell(leaf: Attribute) -> str:
            if isinstance(leaf, ParamOperand):
                given = step.params(self.dynamic_options[leaf.index.value])
                return ",".join(map(spell, _leaves(given)))
            if isinstance(leaf, IntegerAttr):
                return spell_scalar(leaf.value, leaf.type)
            return leaf.value if isinstance(leaf, StringAttr) else leaf.text

        return ",".join(map(spell, _leaves([value])))
