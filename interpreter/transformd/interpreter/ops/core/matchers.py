"""Ops that run matchers over the payload."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from transformd.interpreter.engine import (
    Definite,
    Matcher,
    OpHandle,
    ParamOrHandle,
    Silenceable,
    Step,
    consumes,
    produces,
    produces_many,
    reads,
    reads_many,
)
from transformd.interpreter.engine.handles import same_kind
from transformd.interpreter.engine.linking import CONSUMED, READONLY
from transformd.interpreter.ops.core.calls import Caller, verify_marks
from transformd.interpreter.ops.core.emptiness import is_tested_for_emptiness, nearest_names
from transformd.interpreter.ops.core.predicates import MatchOperationName
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    Diagnostic,
    Operation,
    SymbolRefAttr,
    Symbols,
    Type,
)
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import SymbolRef, array_of
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.text import Draft, Parser, Printer

_SymbolRefs = array_of(SymbolRef, "symbol ref array attribute")


class _Trial:
    """One matcher, over the ops that one step offers it. It remembers its nearest miss."""

    def __init__(self, step: Step, caller: Caller, matcher: SymbolRefAttr) -> None:
        self.step = step
        self.matcher = matcher
        self.body = caller.body_of(step, matcher, f"unresolved external symbol {matcher}")
        self.has_fired = False
        self._nearest: tuple[int, Operation, Diagnostic] | None = None

    def match(self, op: Operation, extra: Sequence[list[Any]] = ()) -> list[list[Any]] | None:
        """What the matcher yields for `op`, or None if it does not match."""
        interpreter, began = self.step.interpreter, self.step.rewriter.budget.steps
        with (
            interpreter.frame(self.body),
            interpreter.probing(),
            interpreter.scope(self.body, [[op], *extra]) as predicates,
        ):
            try:
                for predicate in predicates:
                    _require_matcher(predicate)
                    interpreter.execute(predicate)
            except Silenceable as miss:
                progress = interpreter.rewriter.budget.steps - began
                if self._nearest is None or progress > self._nearest[0]:
                    self._nearest = progress, op, miss.diagnostic
                return None
            self.has_fired = True
            return interpreter.yielded(self.body)

    def hint_if_idle(self, roots: Sequence[Operation]) -> None:
        def explain() -> tuple[str, str]:
            return f"the matcher {self.matcher} matched nothing", self._nearest_miss(roots)

        self.step.hint_unless_ever(self.has_fired, "idle-matcher", explain, str(self.matcher))

    def _nearest_miss(self, roots: Sequence[Operation]) -> str:
        first = self.body.first
        names = first.op_names if isinstance(first, MatchOperationName) else ()
        if self._nearest and (self._nearest[0] > 1 or not names):
            _, op, miss = self._nearest
            return (
                f"it got furthest with the '{op.name}' at {op.location.position}, which failed "
                f"at {miss.location.position}: {miss.message}"
            )
        inside = [op for root in roots for op in root.walk()[:-1]]
        if any(op.name in names for op in inside) or (inside and not names):
            return "earlier matchers took every op that it could match"
        if not names or any(root.name in names for root in roots):
            return "`foreach_match` skips the root itself, unless it has `restrict_root`"
        return nearest_names(names, [*inside, *roots])


def _require_matcher(op: Operation) -> None:
    if Matcher not in op.traits:
        raise Definite(
            "expected operations in the match part to implement MatchOpInterface",
            op.location,
            f"'{op.name}' may not stand in a matcher: move it to the action",
        )


def _first_mismatch(first: Sequence[Type], second: Sequence[Type]) -> int | None:
    pairs = enumerate(zip(first, second, strict=True))
    return next((index for index, pair in pairs if not same_kind(*pair)), None)


class _Matching(Caller):
    def resolved(self, role: str, reference: SymbolRefAttr, symbols: Symbols) -> FunctionLike:
        found = self.callee(reference, symbols)
        if found is None:
            raise self.bare_error(
                f"unresolved {role} symbol {reference}", self.advice_on(reference, symbols)
            )
        return found


class CollectMatching(_Matching, name="transform.collect_matching"):
    """Gathers what a matcher yields for each op in the root, itself included, innermost first."""

    root = reads(OpHandle)
    matcher = attribute(SymbolRef)
    collected = produces_many(ParamOrHandle)
    syntax = "matcher 'in' root attributes ':' functional(root, collected)"

    def references(self) -> Sequence[SymbolRefAttr]:
        return [self.matcher]

    def changes_payload(self) -> bool:
        return False

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        matcher = self.resolved("matcher", self.matcher, symbols)
        inputs, results = matcher.function_type.inputs, matcher.function_type.results
        if len(inputs) != 1 or not OpHandle.accepts(inputs[0]):
            raise self.bare_error("expected the matcher to take one operation handle argument")
        if READONLY not in matcher.argument_attributes(0):
            raise self.bare_error(
                "expected the matcher argument to be marked readonly",
                f"write {{{READONLY}}} after its type",
            )
        if len(results) != len(self.results):
            raise self.bare_error(
                "expected the matcher to yield as many values as op has results "
                f"({len(self.results)}), got {len(results)}"
            )
        if (index := _first_mismatch(results, self.result_types)) is not None:
            raise self.bare_error(
                f"mismatching type interfaces for matcher result and op result #{index}"
            )

    def apply(self, step: Step) -> None:
        trial = _Trial(step, self, self.matcher)
        columns: list[list[Any]] = [[] for _ in self.collected]
        roots = step.ops(self.root)
        for root in roots:
            for op in root.walk(expand=True):
                row = trial.match(op)
                for index, found in enumerate(row or ()):
                    if len(found) != 1:
                        raise step.fail(
                            f"result #{index}, associated with {len(found)} payload objects, "
                            "expected 1",
                            "for each op, the matcher must yield one entity in each result",
                        )
                    columns[index] += found
        if roots and not any(map(is_tested_for_emptiness, self.results)):
            trial.hint_if_idle(roots)
        step.bind_all(self.collected, columns)


class ForeachMatch(_Matching, name="transform.foreach_match"):
    """For each op inside the root, innermost first, runs the action of the first match."""

    root = consumes(OpHandle)
    forwarded_inputs = reads_many(ParamOrHandle)
    restrict_root = flag()
    flatten_results = flag()
    matchers = attribute(_SymbolRefs)
    actions = attribute(_SymbolRefs)
    updated = produces(OpHandle)
    forwarded_outputs = produces_many(ParamOrHandle)
    allows_repeated_handles = True
    syntax = """
        {'restrict_root' ^restrict_root | 'flatten_results' ^flatten_results}
        'in' root [',' forwarded_inputs] <pairs matchers actions> attributes
        ':' functional(operands, results)
    """

    @classmethod
    def parse_pairs(cls, p: Parser, draft: Draft) -> None:
        """`@matcher -> @action, …`"""

        def pair() -> tuple[Attribute, Attribute]:
            matcher = SymbolRefAttr(p.symbol_name())
            p.expect("->")
            return matcher, SymbolRefAttr(p.symbol_name())

        matchers, actions = zip(*p.separated(pair), strict=True)
        draft.attributes.update(matchers=ArrayAttr(matchers), actions=ArrayAttr(actions))

    def print_pairs(self, p: Printer) -> str:
        pairs = zip(self.matchers, self.actions, strict=True)
        return " " + ", ".join(f"\n{p.indent}    {p(m)} -> {p(a)}" for m, a in pairs)

    def result_names(self) -> Sequence[str]:
        return ["updated_root", *["yielded"] * len(self.forwarded_outputs)]

    def references(self) -> Sequence[SymbolRefAttr]:
        return [*self.matchers, *self.actions]

    def warnings(self) -> list[str]:
        return [
            f"matcher {matcher} is used more than once, only the first match will apply"
            for matcher, count in Counter(self.matchers).items()
            if count > 1
        ]

    def verify(self) -> None:
        if len(self.matchers) != len(self.actions):
            raise self.error("expected the same number of matchers and actions")
        if not self.matchers:
            raise self.error("expected at least one match/action pair")

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        for matcher_name, action_name in zip(self.matchers, self.actions, strict=True):
            matcher = self.resolved("matcher", matcher_name, symbols)
            action = self.resolved("action", action_name, symbols)
            verify_marks(matcher, is_called=True)
            verify_marks(action, is_called=True)
            self._verify_matcher(matcher_name, matcher)
            given, taken = matcher.function_type.results, action.function_type.inputs
            if len(given) != len(taken):
                raise self.bare_error(
                    "mismatching number of matcher results and action arguments between "
                    f"{matcher_name} ({len(given)}) and {action_name} ({len(taken)})"
                )
            if (index := _first_mismatch(given, taken)) is not None:
                raise self.bare_error(
                    f"mismatching type interfaces for matcher result and action argument #{index}"
                    f"of matcher {matcher_name} and action {action_name}"
                )
            self._verify_action(action_name, action)

    def _verify_matcher(self, name: SymbolRefAttr, matcher: FunctionLike) -> None:
        inputs = matcher.function_type.inputs
        consumed = [at for at in range(len(inputs)) if CONSUMED in matcher.argument_attributes(at)]
        if len(inputs) != len(self.operands):
            error = self.bare_error(
                f"the number of operands ({len(self.operands)}) doesn't match the number of "
                f"matcher arguments ({len(inputs)}) for {name}"
            )
        elif consumed:
            error = self.error(
                f"does not expect matcher symbol to consume its operand #{consumed[0]}"
            )
        elif (index := _first_mismatch(inputs, self.operand_types)) is not None:
            error = self.bare_error(
                f"mismatching type interfaces for operand and matcher argument #{index} of "
                f"matcher {name}"
            )
        else:
            return
        raise error.note("symbol declaration", matcher.location)

    def _verify_action(self, name: SymbolRefAttr, action: FunctionLike) -> None:
        results, wanted = action.function_type.results, self.result_types[1:]
        if len(results) != len(wanted):
            error = self.bare_error(
                f"the number of action results ({len(results)}) for {name} doesn't match the "
                f"number of extra op results ({len(wanted)})"
            )
        elif (index := _first_mismatch(results, wanted)) is not None:
            error = self.bare_error(
                f"mismatching type interfaces for action result #{index} of action {name} and "
                "op result"
            )
        else:
            return
        raise error.note("symbol declaration", action.location)

    def apply(self, step: Step) -> None:
        trials = [_Trial(step, self, matcher) for matcher in self.matchers]
        for action in self.actions:
            self.body_of(step, action, f"unresolved external symbol {action}")
        roots, failure = step.ops(self.root), step.fail("actions failed")
        columns: list[list[Any]] = [[] for _ in self.forwarded_outputs]
        for root in roots:
            for listed in root.walk(expand=True)[: None if self.restrict_root else -1]:
                op = step.interpreter.bindings.heir_of(listed, self.location)
                if op.block is None and op is not root:  # an earlier action erased it
                    continue
                extra = [step.payload(handle) for handle in self.forwarded_inputs]
                for trial, action in zip(trials, self.actions, strict=True):
                    if (found := trial.match(op, extra)) is not None:
                        step.extend(columns, self._act(step, action, op, found, failure))
                        break
        if roots and not any(map(is_tested_for_emptiness, self.forwarded_outputs)):
            for trial in trials:
                trial.hint_if_idle(roots)
        step.bind_all(self.results, [step.ops(self.root), *columns])
        if failure.diagnostic.notes:
            raise failure

    def _act(
        self,
        step: Step,
        action: SymbolRefAttr,
        op: Operation,
        arguments: list[list[Any]],
        failure: Silenceable,
    ) -> list[list[Any]]:
        """An action goes on past its failures, which become notes of `failure`."""
        callee = self.callee(action)
        assert callee

        def record(cause: Silenceable) -> None:
            failure.note(f"failed action: {cause.diagnostic.message}", callee.location)
            failure.note("when applied to this matching payload", op.location)
            failure.diagnostic.help = failure.diagnostic.help or (
                f"{action} first failed at {cause.diagnostic.location.position}: "
                f"{cause.diagnostic.help or cause.diagnostic.message}"
            )

        yielded = step.interpreter.call(callee.body.entry, arguments, record)
        if not self.flatten_results and any(len(each) != 1 for each in yielded):
            raise step.abort(
                f"action {action} has results associated with multiple payload entities, but "
                "flattening was not requested",
                "write `transform.foreach_match flatten_results in ...`",
            )
        return yielded
