"""The `my` ops of LLVM's Transform tutorial, chapters 2 to 4.

transformd opt --load=tutorial.py --transform-interpreter FILE.mlir
"""

from transformd.ir.core import I32, IntegerAttr, Operation, UnknownOp
from transformd.ir.dialects import func
from transformd.ir.interfaces.call import CallLike
from transformd.plugin import (
    EachOp,
    Matcher,
    OpHandle,
    Param,
    ParamOrHandle,
    Predicate,
    Silenceable,
    Step,
    TransformOp,
    ValueHandle,
    attribute,
    consumes,
    handle_type,
    kinds,
    produces,
    produces_many,
    reads,
    region,
    run_region,
)


class ChangeCallTarget(TransformOp, name="transform.my.change_call_target"):
    """Makes each call go to another function."""

    call = reads(OpHandle)
    new_target = attribute(kinds.String)
    syntax = "call ',' new_target attributes ':' type(call)"

    def apply(self, step: Step) -> None:
        for op in step.ops(self.call):
            if not isinstance(op, func.Call):
                raise step.fail("only applies to func.call payloads").note(
                    "offending payload", op.location
                )
            step.rewriter.update(op, callee=self.new_target)


@handle_type("transform.my.call_op_interface")
def call_handle(op: Operation) -> str | None:
    """A handle to calls of any kind."""
    return (
        None if CallLike.of(op) else "expected the payload operation to implement CallOpInterface"
    )


class CallToOp(EachOp, name="transform.my.call_to_op"):
    """Replaces each call by a `my.mm4`, an op that no dialect declares."""

    call = consumes(call_handle)
    transformed = produces(OpHandle)
    syntax = "call attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> list[Operation]:
        new = step.rewriter.insert(UnknownOp.named("my.mm4", target.operands, target.result_types))
        step.rewriter.replace(target, new.results)
        return [new]


class HasOperandSatisfying(Predicate, name="transform.match.my.has_operand_satisfying"):
    """Finds the first operand that the body matches: its position, and what is yielded."""

    position = produces(Param)
    yielded = produces_many(ParamOrHandle)
    body = region("one", implicit="transform.yield")
    syntax = "operand_handle ':' functional(operands, results) attributes_with_keyword body"

    def verify(self) -> None:
        block = self.body.entry
        if len(block.arguments) != 1 or not ValueHandle.accepts(block.arguments[0].type):
            raise self.error("expects the body to take one value handle")
        if block.terminator.operand_types != [each.type for each in self.yielded]:
            raise self.error("expects the body to yield each result but the position")
        for op in block.without_terminator():
            if Matcher not in op.traits:
                raise self.error("expects the body to hold only matchers").note(
                    "this is not one", op.location
                )

    def apply(self, step: Step) -> None:
        for position, value in enumerate(self.subject(step).operands):
            try:
                found = run_region(step, self.body, [value])
            except Silenceable:
                continue
            step.bind(self.position, [IntegerAttr(position, I32)])
            step.bind_all(self.yielded, found)
            return
        raise step.fail("none of the operands satisfied the conditions")
