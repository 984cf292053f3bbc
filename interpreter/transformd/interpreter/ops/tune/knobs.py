"""Choices that a script leaves open, for a tuner or a request to settle."""

from __future__ import annotations

from transformd.interpreter.engine import (
    Navigation,
    Param,
    ParamOrHandle,
    Step,
    TransformOp,
    produces,
    produces_many,
    reads_optional,
)
from transformd.interpreter.ops.core.calls import any_changes_payload, verify_yield
from transformd.interpreter.ops.core.control import YIELD
from transformd.ir.core import INDEX, ArrayAttr, Attribute, DenseArrayAttr, IntegerAttr
from transformd.ir.core.attributes import quote
from transformd.ir.define import attribute, optional_attribute, regions_of
from transformd.ir.define.kinds import AnyAttr, String, attribute_of
from transformd.ir.text import Draft, Parser, Printer


class _Choice(TransformOp):
    knob = attribute(String, key="name")

    def selection(self, step: Step, own: Attribute | None, means: str) -> Attribute:
        """The request's choice goes before the op's `own`."""
        found = step.interpreter.knobs.get(self, own)
        if found is None:
            raise step.abort(
                f"non-deterministic choice {quote(self.knob)} is only resolved through providing "
                f"a {means}",
                "select one in the script, or give a value for it in `knobs`",
            )
        return found


class Knob(_Choice, name="transform.tune.knob", traits=(Navigation,)):
    """Makes a param of the value that was selected among `options`."""

    options = attribute(AnyAttr)
    selected = optional_attribute(AnyAttr)
    param = produces(Param)
    syntax = "'<' knob '>' ['=' selected 'from'] 'options' '=' options attributes '->' type(param)"

    def verify(self) -> None:
        options, selected = self.options, self.selected
        if selected and isinstance(options, ArrayAttr) and selected not in options.elements:
            raise self.error(
                "provided `selected` attribute is not an element of `options` array of attributes",
                f"{selected} is not among {options}",
            )

    def apply(self, step: Step) -> None:
        value = self.selection(step, self.selected, "`selected` attr")
        if _is_outside(value, self.options):
            step.hint(
                "knob-outside-options",
                f"the knob {quote(self.knob)} is set to {value}, which is not among its options",
                f"the options are {self.options}",
            )
        step.bind(self.param, [value])


def _is_outside(value: Attribute, options: Attribute) -> bool:
    """Only a list says for certain what the options are; a tuner gives other forms their sense."""
    if isinstance(options, DenseArrayAttr):
        return getattr(value, "value", None) not in options.values
    return isinstance(options, ArrayAttr) and value not in options.elements


class TuneAlternatives(_Choice, name="transform.tune.alternatives"):
    """Runs the one region that was selected, by its number."""

    selected_region_attr = optional_attribute(
        attribute_of(IntegerAttr, "arbitrary integer attribute")
    )
    selected_region_param = reads_optional(Param)
    yielded = produces_many(ParamOrHandle)
    alternatives = regions_of("one", implicit=YIELD)
    syntax = """
        '<' knob '>' <selected selected_region_attr> attributes_with_keyword
        [':' type(selected_region_param)] ['->' type(yielded)] alternatives
    """

    @classmethod
    def parse_selected(cls, p: Parser, draft: Draft) -> None:
        """`⟨selected_region = NUMBER_OR_PARAM⟩?`"""
        if p.accept("selected_region"):
            p.expect("=")
            if p.at_use():
                draft.operands["selected_region_param"] = [p.use()]
            else:
                draft.attributes["selected_region_attr"] = IntegerAttr(p.integer(), INDEX)

    def print_selected(self, p: Printer) -> str:
        if self.selected_region_attr:
            return f" selected_region = {self.selected_region_attr.value}"
        return f" selected_region = {p.values(self.operands)}" if self.operands else ""

    def changes_payload(self) -> bool:
        return any(any_changes_payload(region.entry) for region in self.regions)

    def verify_regions(self) -> None:
        for number, region in enumerate(self.regions):
            if region.entry.arguments:
                raise self.error(f"region #{number} should have no arguments")
            verify_yield(region.entry.terminator, self.result_types, named=True)
        chosen = self.selected_region_attr
        if chosen and (problem := self._out_of_range(chosen, "attribute")):
            raise self.error(problem)

    def _out_of_range(self, chosen: IntegerAttr, source: str) -> str | None:
        if 0 <= chosen.signed < len(self.regions):
            return None
        return (
            f"'selected_region' {source} specifies region at index {chosen.signed} while op has "
            f"only {len(self.regions)} regions"
        )

    def apply(self, step: Step) -> None:
        own: Attribute | None = self.selected_region_attr
        if self.selected_region_param:
            values = step.params(self.selected_region_param)
            own = values[0] if len(values) == 1 else ArrayAttr(tuple(values))
        chosen = self.selection(step, own, "`selected_region` attr/param")
        if not isinstance(chosen, IntegerAttr):
            raise step.abort(f"param should hold exactly one integer attribute, got: {chosen}")
        if problem := self._out_of_range(chosen, "attribute/param"):
            raise step.abort(problem, "the regions are numbered from 0")
        block = self.regions[chosen.value].entry
        step.bind_all(self.yielded, step.interpreter.run_block(block, []))
