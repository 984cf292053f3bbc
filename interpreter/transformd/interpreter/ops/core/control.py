"""Ops that run a block of other ops: once, by name, or for each entity of a handle."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from transformd.interpreter.engine import (
    Matcher,
    OpHandle,
    ParamOrHandle,
    Step,
    TransformOp,
    produces_many,
    reads_many,
    reads_optional,
)
from transformd.interpreter.engine.handles import same_kind
from transformd.interpreter.engine.interpreter import Recovery
from transformd.interpreter.engine.linking import CONSUMED
from transformd.interpreter.ops.core.calls import (
    Caller,
    FailureMode,
    advice_if_unmarked,
    any_changes_payload,
    consumers,
    resolve_calls,
)
from transformd.ir.core import Block, Operation, SymbolRefAttr, Symbols, Value
from transformd.ir.core.traits import Terminator
from transformd.ir.define import attribute, flag, optional_attribute, region
from transformd.ir.define.kinds import DictionaryList, SymbolRef
from transformd.ir.text import Draft, Parser, Printer

YIELD = "transform.yield"


class Scoped(TransformOp):
    """With no operand, its blocks get the payload's root."""

    def scope_arguments(self, step: Step, block: Block) -> list[list[Any]]:
        if self.operands:
            given = [step.payload(handle) for handle in self.operands]
        else:
            given = [[step.interpreter.root], *step.interpreter.bound]
        if len(given) != len(block.arguments):
            raise step.abort(
                f"operation expects {len(block.arguments) - 1} extra value bindings, but "
                f"{len(given) - 1} were provided to the interpreter"
            )
        return given

    def verify(self) -> None:
        if not self.regions:
            raise self.error("expects at least one region")
        arguments = self.regions[0].entry.arguments
        if not arguments:
            raise self.error(
                "expects the entry block to have at least one argument",
                "begin the region with `^bb0(%root: !transform.any_op):`",
            )
        if not OpHandle.accepts(arguments[0].type):
            raise self.error(
                "expects the first entry block argument to be of type implementing "
                "TransformHandleTypeInterface"
            )
        if self.operands and self.operands[0].type is not arguments[0].type:
            raise self.error(
                "expects the type of the block argument to match the type of the operand"
            )
        for argument in arguments[1:]:
            if not ParamOrHandle.accepts(argument.type):
                raise self.error(
                    "expects trailing entry block arguments to be of type implementing "
                    "TransformHandleTypeInterface, TransformValueHandleTypeInterface or "
                    "TransformParamTypeInterface"
                ).note(f"argument #{argument.index} does not", self.location)
        outer = self.enclosing(Scoped)
        if outer and len(self.operands) != len(arguments):
            raise self.error("expects operands to be provided for a nested op").note(
                "nested in another possible top-level op", outer.location
            )
        for operand, argument in zip(self.operands, arguments, strict=False):
            if not same_kind(operand.type, argument.type):
                raise self.error(
                    f"expects operand #{argument.index} and its block argument to be the same "
                    "kind of handle"
                )


class _Wrapper(TransformOp):
    """Hands its operands to its block, and has the effects of the ops in that."""

    @cached_property
    def _consumed(self) -> list[int]:
        arguments = self.regions[0].entry.arguments[: len(self.operands)]
        return [argument.index for argument in arguments if consumers(argument)]

    def consumed_positions(self) -> Collection[int]:
        return self._consumed

    def changes_payload(self) -> bool:
        return any_changes_payload(self.regions[0].entry)


class InlineSequence(Scoped, _Wrapper, name="transform.sequence", traits=(Matcher,)):
    """Runs its ops in order. `failures(suppress)` goes on past those that fail silenceably."""

    failure_propagation_mode = attribute(FailureMode)
    root = reads_optional(OpHandle)
    extra_bindings = reads_many(ParamOrHandle)
    yielded = produces_many(OpHandle)
    body = region("one", implicit=YIELD)
    default_dialect = "transform"
    syntax = """
        <handles> ['->' type(yielded)] 'failures' '(' failure_propagation_mode ')'
        attributes_with_keyword body
    """

    @classmethod
    def parse_handles(cls, p: Parser, draft: Draft) -> None:
        """`⟨%root, %extra_bindings… : TYPES⟩?`"""
        if uses := p.uses():
            p.expect(":")
            p.accept("(")
            types = p.separated(p.type)
            if len(types) != len(uses):
                raise p.error(
                    f"custom op '{cls.name}' expected types to be provided for all operands",
                    draft.location.index,
                )
            p.accept(")")
            draft.operands.update(root=uses[:1], extra_bindings=uses[1:])
            draft.types.update(root=types[:1], extra_bindings=types[1:])

    def print_handles(self, p: Printer) -> str:
        if not self.operands:
            return " "
        types = p.types_of(self.operands)
        return f" {p.values(self.operands)} : {f'({types})' if self.extra_bindings else types}"

    def verify(self) -> None:
        super().verify()
        if self.extra_bindings and not self.root:
            raise self.error("does not expect extra operands when used as top-level")
        last = self.body.entry.last
        if last is None or Terminator not in last.traits:
            raise self.error("expects to have a terminator in the body")

    def verify_regions(self) -> None:
        block = self.body.entry
        for child in block.without_terminator():
            if not isinstance(child, TransformOp):
                raise self.error("expected children ops to implement TransformOpInterface").note(
                    "op without interface", child.location
                )
        if block.terminator.operand_types != self.result_types:
            raise self.error(
                "expects the types of the terminator operands to match the types of the result"
            ).note("terminator", block.terminator.location)

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        resolve_calls(self, symbols)
        block = self.body.entry
        for argument in block.arguments:
            _verify_one_consumer(self, "block argument", argument)
        for child in block:
            for result in child.results:
                _verify_one_consumer(child, "result", result)

    def apply(self, step: Step) -> None:
        block = self.body.entry
        arguments = self.scope_arguments(step, block)
        with _failures(step, self.failure_propagation_mode) as on_failure:
            step.bind_all(self.yielded, step.interpreter.run_block(block, arguments, on_failure))


@contextmanager
def _failures(step: Step, mode: str) -> Iterator[Recovery | None]:
    if mode == "propagate":
        yield None
    else:
        with step.interpreter.probing():
            yield lambda failure: None


def _verify_one_consumer(owner: Operation, role: str, handle: Value) -> None:
    found = consumers(handle)
    if len(found) > 1:
        error = owner.error(
            f"{role} #{handle.index} has more than one potential consumer",
            "a handle is consumed once: give the later op a handle that the earlier one returns",
        )
        for user, position in found[:2]:
            error.note(f"used here as operand #{position}", user.location)
        raise error


class Include(Caller, name="transform.include", traits=(Matcher,)):
    """Runs a named sequence. `failures` says how that sequence treats its own ops' failures."""

    target = attribute(SymbolRef)
    failure_propagation_mode = attribute(FailureMode)
    arguments = reads_many(ParamOrHandle)
    arg_attrs = optional_attribute(DictionaryList)
    res_attrs = optional_attribute(DictionaryList)
    yielded = produces_many(ParamOrHandle)
    syntax = """
        target 'failures' '(' failure_propagation_mode ')' '(' arguments ')' attributes
        ':' functional(arguments, yielded)
    """

    def references(self) -> Sequence[SymbolRefAttr]:
        return [self.target]

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        callee = self.callee(self.target, symbols)
        if callee is None:
            raise self.error(
                "does not reference a named transform sequence",
                self.advice_on(self.target, symbols),
            )
        signature = callee.function_type
        advice = f"{self.target} has the type {signature}"
        if len(signature.inputs) != len(self.operands):
            raise self.bare_error("incorrect number of operands for callee", advice)
        for index, wanted in enumerate(signature.inputs):
            if (given := self.operands[index].type) is not wanted:
                raise self.error(
                    f"operand type mismatch: expected operand type '{wanted}', but provided "
                    f"'{given}' for operand number {index}",
                    "`transform.cast` changes the type of an op handle",
                )
        if len(signature.results) != len(self.results):
            raise self.bare_error("incorrect number of results for callee", advice)
        for result, wanted in zip(self.results, signature.results, strict=True):
            if not same_kind(result.type, wanted):
                raise self.error(
                    f"type of result #{result.index} must implement the same transform dialect "
                    "interface as the corresponding callee result",
                    advice,
                )
        for index in () if callee.is_declaration else range(len(self.operands)):
            if mark := advice_if_unmarked(callee, index):
                raise self.bare_error(
                    "TransformOpInterface requires memory effects on operands to be specified",
                    mark,
                ).note(f"no effects specified for operand #{index}", self.location)

    def consumed_positions(self) -> Collection[int]:
        callee = self.callee(self.target)
        if callee is None or len(callee.function_type.inputs) != len(self.operands):
            return ()
        return [
            at for at in range(len(self.operands)) if CONSUMED in callee.argument_attributes(at)
        ]

    def changes_payload(self) -> bool:
        return True

    @cached_property
    def length(self) -> int:
        """How many steps it takes at least, if none fails."""
        callee = self.callee(self.target)
        ops = callee.body.entry.without_terminator() if callee and callee.body.blocks else []
        return len(ops) + sum(op.length for op in ops if isinstance(op, Include))

    def apply(self, step: Step) -> None:
        body = self.body_of(step, self.target, "unresolved external named sequence")
        step.rewriter.budget.reserve_steps(self.length, self.location)
        arguments = [step.payload(handle) for handle in self.operands]
        with _failures(step, self.failure_propagation_mode) as on_failure:
            step.bind_all(self.yielded, step.interpreter.call(body, arguments, on_failure))


class Foreach(_Wrapper, name="transform.foreach"):
    """Runs its body once for each entity of the handles, in step, and joins what it yields."""

    targets = reads_many(ParamOrHandle)
    with_zip_shortest = flag()
    yielded = produces_many(ParamOrHandle)
    body = region("one", implicit=YIELD)
    syntax = """
        targets ['with_zip_shortest' ^with_zip_shortest] ':' type(targets) ['->' type(yielded)]
        body attributes
    """

    def verify_regions(self) -> None:
        block = self.body.entry
        if len(self.targets) != len(block.arguments):
            raise self.error("expects the same number of targets as the body has block arguments")
        if self.operand_types != block.argument_types:
            raise self.error(
                "expects co-indexed targets and the body's block arguments to have the same "
                "op/value/param type"
            )
        if len(self.results) != len(block.terminator.operands):
            raise self.error(
                "expects the same number of results as the yield terminator has operands"
            )
        if self.result_types != block.terminator.operand_types:
            raise self.error(
                "expects co-indexed results and yield operands to have the same op/value/param type"
            )

    def apply(self, step: Step) -> None:
        columns = [step.payload(handle) for handle in self.targets]
        for handle, column in zip(self.targets, columns, strict=True):
            if len(column) != len(columns[0]) and not self.with_zip_shortest:
                raise step.fail(
                    f"prior targets' payload size ({len(columns[0])}) differs from payload size "
                    f"({len(column)}) of target {step.show_handle(handle)}",
                    "`with_zip_shortest` stops at the end of the shortest handle",
                )
        joined: list[list[Any]] = [[] for _ in self.yielded]
        for row in zip(*columns, strict=False):
            yielded = step.interpreter.run_block(self.body.entry, [[each] for each in row])
            step.extend(joined, yielded)
        step.bind_all(self.yielded, joined)
