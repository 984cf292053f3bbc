"""The ops that change the signature of a function."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import OpHandle, Step, TransformOp, consumes, produces
from transformd.interpreter.legality.calls import FollowsSignature
from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.transforms.signatures import select_in_call, select_signature, users_of
from transformd.ir.core import Operation, Symbols
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import I32Array, SymbolRef
from transformd.ir.dialects import func


class _OnFunction(TransformOp):
    module = consumes(OpHandle)
    function_name = attribute(SymbolRef)
    transformed_module = produces(OpHandle)
    transformed_function = produces(OpHandle)

    def result_names(self) -> Sequence[str | None]:
        return "transformed_module", "transformed_function"

    @property
    def subject(self) -> str:
        return f"function with name '{self.function_name}'"

    def find(self, step: Step, if_missing: str) -> tuple[Operation, func.Func]:
        roots = step.ops(self.module)
        if len(roots) != 1:
            raise step.abort("requires a single module to operate on", step.advice_on_one(roots))
        if roots[0].name != "builtin.module":
            raise step.fail("target is expected to be module operation")
        function = Symbols().lookup(roots[0], self.function_name)
        if not isinstance(function, func.Func):
            raise step.fail(f"{self.subject} {if_missing}")
        return roots[0], function


class ReplaceFuncSignature(_OnFunction, name="transform.func.replace_func_signature"):
    """Reorders the arguments and results of a function and, on request, of its calls."""

    args_interchange = attribute(I32Array)
    results_interchange = attribute(I32Array)
    adjust_func_calls = flag()
    syntax = """
        function_name 'args_interchange' '=' args_interchange
        'results_interchange' '=' results_interchange
        'at' module attributes ':' functional(operands, results)
    """

    def apply(self, step: Step) -> None:
        root, function = self.find(step, "not found")
        orders = self.args_interchange, self.results_interchange
        self._check(step, function, *orders)
        if function.is_declaration:
            raise step.fail(
                f"failed to replace function signature '{self.function_name}' with new order",
                "the function has no body",
            )
        for user in users_of(function, root):
            if isinstance(user, func.Call) and self.adjust_func_calls:
                select_in_call(step.rewriter, user, *orders)
            elif any(list(order) != sorted(order) for order in orders):
                step.require(FollowsSignature(user))
        select_signature(step.rewriter, function, *orders)
        step.bind_all(self.results, [[root], [function]])

    def _check(
        self, step: Step, function: func.Func, arguments: Sequence[int], results: Sequence[int]
    ) -> None:
        type = function.function_type
        sides = [
            ("args", "arguments", arguments, len(type.inputs)),
            ("results", "results", results, len(type.results)),
        ]
        for side, noun, order, count in sides:
            if len(order) != count:
                raise step.fail(
                    f"{self.subject} has {count} {noun}, but {len(order)} {side} interchange "
                    "were given"
                )
        for side, _, order, count in sides:
            if len(set(order)) != count:
                raise step.fail(f"{side} interchange must be unique")
        for side, noun, order, count in sides:
            for index in order:
                if not 0 <= index < count:
                    raise step.fail(
                        f"{side} interchange index {index} is out of bounds for {self.subject} "
                        f"with {count} {noun}"
                    )


class DeduplicateFuncArgs(_OnFunction, name="transform.func.deduplicate_func_args"):
    """Merges the arguments of a function to which its one call gives the same value."""

    syntax = "function_name 'at' module attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        root, function = self.find(step, "is not found")
        refusal = f"failed to deduplicate function arguments of function {function.sym_name}"
        users = users_of(function, root)
        if len(users) != 1 or not isinstance(call := users[0], func.Call):
            raise step.fail(refusal, "it must have one call, and no other use")
        firsts = [call.operands.index(value) for value in call.operands]
        kept = sorted(set(firsts))
        if function.is_declaration or function.contains(call) or kept == firsts:
            raise step.fail(refusal, "it must have a body, and a call outside that repeats a value")
        if function.sym_visibility != "private":
            step.require(Assumption(function, "nothing outside the module calls the function"))
        arguments = function.body.entry.arguments
        for argument, first in zip(arguments, firsts, strict=True):
            step.rewriter.replace_uses(argument, arguments[first])
        results = range(len(call.results))
        select_in_call(step.rewriter, call, kept, results)
        select_signature(step.rewriter, function, kept, results)
        step.bind_all(self.results, [[root], [function]])
