"""Each straight script of cases/ gives the same IR when its ops are called as Python functions."""

from functools import reduce
from pathlib import Path

import pytest

from transformd.interpreter import api
from transformd.interpreter.engine.libraries import named_sequences
from transformd.ir.core import Value
from transformd.ir.define.fields import MixedField
from transformd.ir.text import parse
from transformd.schedule import Schedule
from transformd.schedule.signatures import is_function, parameters_of

CASES = Path(__file__).parents[1] / "cases"
pytestmark = pytest.mark.filterwarnings("ignore::transformd.schedule.ScheduleHint")


def call(schedule, op, handles):
    def python(given):
        if isinstance(given, list | tuple):
            return [python(each) for each in given]
        return handles[given] if isinstance(given, Value) else given

    keywords = {}
    for name, field in parameters_of(type(op)).items():
        given = getattr(op, field.name)
        if field.role == "region":
            keywords[name] = [call(schedule, each, {}) for block in given.blocks for each in block]
        elif isinstance(field, MixedField) and field.scalable:
            marks = getattr(op, field.scalable) or [False] * len(given)
            keywords[name] = [[n] if m else n for n, m in zip(python(given), marks, strict=True)]
        elif field.role == "operand" or field.key in op.attributes:
            keywords[name] = python(given)
    # What only the author can know: how many parts are expected, or that sizes are to be params.
    if op.name.endswith(("split_handle", "tile_sizes", "multitile_sizes")):
        keywords["results"] = [str(type) for type in op.result_types]
    return reduce(getattr, op.name.split(".")[1:], schedule)(**keywords)


def flat(found):
    if isinstance(found, list | tuple):
        return [handle for each in found for handle in flat(each)]
    return [] if found is None else [found]


def straight_scripts(area):
    for path in sorted((CASES / area).glob("*.mlir")):
        for text in path.read_text().split("// -----\n"):
            if "expected-" not in text and text.count("transform.named_sequence") == 1:
                [sequence] = named_sequences(parse(text))
                ops = sequence.body.entry.without_terminator()
                if all(is_function(type(op)) and not op.discardable for op in ops):
                    yield text, sequence.body.entry


@pytest.mark.parametrize("area", ["layout", "loops", "packing", "patterns", "tiling", "vectorize"])
def test_calls_do_what_the_script_does(area):
    count = 0
    for text, body in straight_scripts(area):
        schedule = Schedule(text, check="off", diffs=False)
        handles = {body.arguments[0]: schedule.root}
        for op in body.without_terminator():
            handles.update(zip(op.results, flat(call(schedule, op, handles)), strict=False))
        assert schedule.ir == api.run(api.Request(text, check="off")).ir
        assert (
            schedule.ir == api.run(api.Request(Schedule(text).ir, schedule.script, check="off")).ir
        )
        count += 1
    assert count
