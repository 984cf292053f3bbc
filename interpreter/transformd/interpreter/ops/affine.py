"""The ops that simplify `affine.min` and `affine.max` by what is known of their operands."""

from __future__ import annotations

from transformd.interpreter.engine import OpHandle, Step, TransformOp, consumes, reads_many
from transformd.interpreter.legality.stated_ranges import StatedRange
from transformd.interpreter.transforms.extrema import simplify_extrema, simplify_within
from transformd.ir.core import INDEX, Operation, Value
from transformd.ir.define import attribute
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects import affine


def _extrema(step: Step, handle: Value) -> list[affine.Extremum]:
    found = []
    for op in step.ops(handle):
        if not isinstance(op, affine.Extremum):
            raise step.abort("target must be affine.min or affine.max").note(
                "target op", op.location
            )
        found.append(op)
    return found


class SimplifyBoundedAffineOps(TransformOp, name="transform.affine.simplify_bounded_affine_ops"):
    """Simplifies each affine.min and affine.max, given half-open ranges of some values."""

    target = consumes(OpHandle)
    bounded_values = reads_many(OpHandle)
    lower_bounds = attribute(I64Array)
    upper_bounds = attribute(I64Array)
    syntax = """
        target 'with' '[' [^bounded_values ':' type(bounded_values)] ']'
        'within' lower_bounds 'and' upper_bounds attributes ':' type(target)
    """

    def verify(self) -> None:
        count = len(self.bounded_values)
        for side, bounds in ("lower", self.lower_bounds), ("upper", self.upper_bounds):
            if len(bounds) != count:
                raise self.error(
                    f"incorrect number of {side} bounds, expected {count} but found {len(bounds)}"
                )

    def apply(self, step: Step) -> None:
        ranges: dict[Value, range] = {}
        rows = zip(self.bounded_values, self.lower_bounds, self.upper_bounds, strict=True)
        for handle, lower, upper in rows:
            for op in step.ops(handle):
                if op.result_types != [INDEX]:
                    raise step.abort(
                        "expected bounded value handle to point to one or multiple single-result "
                        "index-typed ops"
                    ).note("multiple/non-index result", op.location)
                ranges[op.results[0]] = range(lower, upper)
        targets = _extrema(step, self.target)
        if both := next((op for op in targets if op.result in ranges), None):
            failure = step.abort("target op result must not be constrained")
            raise failure.note("target/constrained op", both.location)
        for value, stated in ranges.items():
            step.require(StatedRange(value, stated))
        simplify_within(step.rewriter, targets, ranges)


class SimplifyMinMaxAffineOps(TransformOp, name="transform.affine.simplify_min_max_affine_ops"):
    """Drops the results that each affine.min or affine.max provably never takes."""

    target = consumes(OpHandle)
    syntax = "target attributes ':' type(target)"

    def asks_about(self, step: Step) -> list[Operation]:
        return [value.op for op in step.ops(self.target) for value in op.operands if value.op]

    def apply(self, step: Step) -> None:
        if not simplify_extrema(step.rewriter, _extrema(step, self.target)):
            raise step.fail("the transform failed to simplify any of the target operations")
