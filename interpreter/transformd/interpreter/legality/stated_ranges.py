"""A range that the author states for an index."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_of, at_most
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.extents import Believed
from transformd.ir.core import Value


class StatedRange(Believed):
    way_out = "state a range that holds every value: it includes its start, and excludes its end"

    def __init__(self, value: Value, stated: range) -> None:
        def statement(reader: BoundsReader) -> tuple[Formula, list[Form]]:
            form = reader.form(value)
            ends = at_most(Form(stated.start), form), at_most(form, Form(stated.stop - 1))
            return all_of(ends), [form]

        assert value.op
        claim = f"the result is at least {stated.start} and less than {stated.stop}"
        super().__init__(value.op, claim, statement, "the result can be {}")
