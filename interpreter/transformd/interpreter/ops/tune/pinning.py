"""Pins a script: what a run gave its knobs, queries and `smt` params becomes constants.

The result needs no request, so `mlir-opt` runs it. A sequence that ran with different constants
for different callers is copied for each.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from transformd.interpreter.engine import Step
from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE
from transformd.interpreter.engine.linking import READONLY
from transformd.interpreter.ops.core.control import Include
from transformd.interpreter.ops.core.handle_lists import MergeHandles, NumAssociations, SplitHandle
from transformd.interpreter.ops.core.params import ParamConstant
from transformd.interpreter.ops.core.predicates import MatchParamCmpI
from transformd.interpreter.ops.core.sequences import NamedSequence, Yield
from transformd.interpreter.ops.dlti import DltiQuery
from transformd.interpreter.ops.tune.constraints import ConstrainParams
from transformd.interpreter.ops.tune.knobs import Knob, TuneAlternatives
from transformd.ir.core import (
    I64,
    INDEX,
    UNIT,
    ArrayAttr,
    Attribute,
    Block,
    Budget,
    DiagnosticError,
    DictionaryAttr,
    FunctionType,
    IntegerAttr,
    Operation,
    Region,
    StringAttr,
    SymbolRefAttr,
    Symbols,
    Type,
    Value,
)
from transformd.ir.core.cloning import IRMapping
from transformd.ir.dialects.builtin import Module
from transformd.ir.rewrite import Point, Rewriter
from transformd.ir.text import Parser, print_ir
from transformd.ir.text.scanner import ScannedSource

Params = tuple[tuple[Attribute, ...], ...]
"""The values of each of several params."""


class Run(NamedTuple):
    """One execution of an op that is pinned. A `tune.alternatives` gives its region's number."""

    given: Params
    results: Params
    has_failed: bool


@dataclass
class Call:
    """What happened in a named sequence, for one chain of callers."""

    runs: dict[Operation, dict[Run, None]] = field(default_factory=dict)
    callees: dict[tuple[Operation, Operation], Call] = field(default_factory=dict)


class Pinner(Observer):
    """Watches a run. `script` must be asked before the script leaves the payload."""

    def __init__(self) -> None:
        self._entry: NamedSequence | None = None
        self._top = Call()
        self._stack: list[tuple[Operation, NamedSequence | None, Call]] = []

    def started(self, step: Step) -> None:
        sequence, call = step.op.enclosing(NamedSequence), self._top
        if self._stack:
            caller, outer, call = self._stack[-1]
            if sequence and sequence is not outer:
                call = call.callees.setdefault((caller, sequence), Call())
        self._entry = self._entry or sequence
        self._stack.append((step.op, sequence, call))

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        op, _, call = self._stack.pop()
        given: Params = ()
        if isinstance(op, TuneAlternatives):
            results: Params = _selection(step, op)
        elif isinstance(op, Knob | DltiQuery | ConstrainParams):
            results = tuple(tuple(step.results.get(each, ())) for each in op.results)
            if isinstance(op, ConstrainParams):
                bindings = step.interpreter.bindings
                given = tuple(tuple(bindings[p]) if p in bindings else () for p in op.operands)
        else:
            return
        call.runs.setdefault(op, {})[Run(given, results, failure is not None)] = None

    def script(self, entry_point: str) -> str:
        script = Script(entry_point)
        if self._entry:
            script.add(self._entry, self._top, entry_point)
        else:  # it has no steps
            block = Block([_type("!transform.any_op")])
            block.insert(Yield())
            script.define(_sequence(block), entry_point)
        return script.text()


class Script:
    """Collects named sequences, with those that they call. Equal copies are stored once."""

    def __init__(self, *reserved: str) -> None:
        self._block = Block()
        self._names: dict[tuple[str, str], str] = {}
        self._taken = set(reserved)
        self._symbols = Symbols()
        self._unchanged: dict[Operation, str] = {}

    def text(self) -> str:
        return print_ir(Module((), (), {WITH_NAMED_SEQUENCE: UNIT}, [Region([self._block])]))

    def add(self, sequence: NamedSequence, call: Call | None = None, name: str = "") -> str:
        """Gives the name of its copy, which is `name` if that is given."""
        if call is None and not name and sequence in self._unchanged:
            return self._unchanged[sequence]
        mapping, rewriter = IRMapping(), Rewriter()
        copy = mapping.clone(sequence)
        for op in sequence.walk():
            for key, value in op.attributes.items():
                mapping.ops[op].attributes[key] = self._with_callees(op, value, call)
        for op in sequence.walk():
            if call and op in call.runs:
                rewriter.set_before(mapping.ops[op])
                self._pin(rewriter, mapping.ops[op], [*call.runs[op]])
        for op in reversed(copy.walk()) if call else ():
            if isinstance(op, ParamConstant | MergeHandles) and not op.is_used:
                _erase_if_params(op)
        name = self.define(copy, name)
        if call is None:
            self._unchanged[sequence] = name
        return name

    def define(self, sequence: NamedSequence, name: str = "") -> str:
        stem, key = sequence.sym_name, None
        if not name:
            spelled = Block()
            spelled.insert(sequence)
            key = stem, print_ir(Module((), (), {}, [Region([spelled])]))
            sequence.detach()
            if key in self._names:
                return self._names[key]
            names = chain([stem], (f"{stem}_{n}" for n in count(1)))
            name = self._names[key] = next(each for each in names if each not in self._taken)
        self._taken.add(name)
        sequence.attributes["sym_name"] = StringAttr(name)
        self._block.insert(sequence)
        return name

    def _with_callees(self, op: Operation, value: Attribute, call: Call | None) -> Attribute:
        if isinstance(value, ArrayAttr):
            return ArrayAttr(tuple(self._with_callees(op, each, call) for each in value.elements))
        if isinstance(value, SymbolRefAttr):
            callee = self._symbols.lookup(op, value)
            if isinstance(callee, NamedSequence):
                return SymbolRefAttr(self.add(callee, call and call.callees.get((op, callee))))
        return value

    def _pin(self, rewriter: Rewriter, op: Operation, runs: Sequence[Run]) -> None:
        """A query or a selection that varies is answered by the payload, and stays."""
        outcomes = {(run.results, run.has_failed) for run in runs}
        if isinstance(op, TuneAlternatives):
            if len({results for results, _ in outcomes}) == 1 and runs[0].results:
                _select(rewriter, op, runs[0].results[0][0], any(run.has_failed for run in runs))
        elif len(outcomes) == 1:
            if runs[0].has_failed:
                _require_equal(rewriter, _number(rewriter, 0), _number(rewriter, 1))
            replace_with_constants(rewriter, op, runs[0].results)
        elif isinstance(op, ConstrainParams):
            self._tabulate(rewriter, op, [run for run in runs if not run.has_failed])

    def _tabulate(self, rewriter: Rewriter, op: Operation, runs: Sequence[Run]) -> None:
        """Looks the results up by the operands. It fails, as `op` did, where it finds none."""
        outputs = [*op.result_types, _type("!transform.param<i64>")]
        table = Block(op.operand_types)
        found = []
        for run in runs:
            case = Block(op.operand_types)
            with rewriter.at(Point.end(case)):
                for argument, values in zip(case.arguments, run.given, strict=True):
                    _require_equal(rewriter, argument, _constants(rewriter, values, argument.type))
                results = zip(run.results, op.result_types, strict=True)
                rewriter.insert(
                    Yield(
                        [*(_constants(rewriter, *each) for each in results), _number(rewriter, 1)]
                    )
                )
            with rewriter.at(Point.end(table)):
                found.append(
                    _include(rewriter, self.define(_sequence(case)), table.arguments, outputs)
                )
        with rewriter.at(Point.end(table)):
            columns = zip(zip(*found, strict=True), outputs, strict=True)
            rewriter.insert(
                Yield([rewriter.insert(MergeHandles(c, [type])).results[0] for c, type in columns])
            )
        name = self.define(_sequence(table))
        *answers, marker = _include(rewriter, name, op.operands, outputs, "suppress")
        matches = rewriter.insert(NumAssociations([marker], [marker.type])).results[0]
        _require_equal(rewriter, matches, _number(rewriter, 1))
        rewriter.replace(op, answers)


def replace_with_constants(rewriter: Rewriter, op: Operation, results: Params) -> None:
    """For an op whose results are all params."""
    rewriter.set_before(op)
    pairs = zip(results, op.result_types, strict=True)
    rewriter.replace(op, [_constants(rewriter, values, type) for values, type in pairs])


def _selection(step: Step, op: TuneAlternatives) -> Params:
    """Empty if it names no region."""
    own: list[Attribute | None] = [op.selected_region_attr]
    if op.selected_region_param and op.selected_region_param in step.interpreter.bindings:
        own = [*step.params(op.selected_region_param)]
    chosen = step.interpreter.knobs.get(op) or (own[0] if len(own) == 1 else None)
    is_valid = isinstance(chosen, IntegerAttr) and 0 <= chosen.value < len(op.regions)
    return ((chosen,),) if chosen and is_valid else ()


def _select(rewriter: Rewriter, op: TuneAlternatives, chosen: Attribute, has_failed: bool) -> None:
    """A region that fails stays one, since what follows a failure inside it must not run."""
    assert isinstance(chosen, IntegerAttr)
    if has_failed:
        op.set_operands(())
        op.attributes["selected_region_attr"] = IntegerAttr(chosen.value, INDEX)
        return
    block = op.regions[chosen.value].entry
    for inner in block.without_terminator():
        rewriter.move(inner, Point.before(op))
    rewriter.replace(op, list(block.terminator.operands))


def _constants(rewriter: Rewriter, values: Iterable[Attribute], type: Type) -> Value:
    made = [
        rewriter.insert(ParamConstant((), [type], {"value": each})).results[0] for each in values
    ]
    if not made:  # the second part of one value is empty
        zero = IntegerAttr(0, getattr(type, "holds", None) or I64)
        one = _constants(rewriter, [zero], type)
        split = rewriter.create(
            SplitHandle, handle=one, parts=[type] * 2, fail_on_payload_too_small=False
        )
        return split.results[1]
    return made[0] if len(made) == 1 else rewriter.insert(MergeHandles(made, [type])).results[0]


def _number(rewriter: Rewriter, number: int) -> Value:
    return _constants(rewriter, [IntegerAttr(number, I64)], _type("!transform.param<i64>"))


def _require_equal(rewriter: Rewriter, param: Value, reference: Value) -> None:
    rewriter.create(MatchParamCmpI, param=param, reference=reference, predicate="eq")


def _include(
    rewriter: Rewriter,
    name: str,
    given: Sequence[Value],
    outputs: list[Type],
    mode: str = "propagate",
) -> list[Value]:
    target = SymbolRefAttr(name)
    return rewriter.create(
        Include, target=target, failure_propagation_mode=mode, arguments=given, yielded=outputs
    ).results


def _sequence(block: Block) -> NamedSequence:
    marks = [DictionaryAttr.of({READONLY: UNIT})] * len(block.arguments)
    type = FunctionType(tuple(block.argument_types), tuple(block.terminator.operand_types))
    return NamedSequence.build(
        sym_name="lookup", function_type=type, arg_attrs=marks or None, body=Region([block])
    )


def _erase_if_params(op: Operation) -> None:
    """Merging op handles consumes nothing either, but it is the author's and not ours."""
    if all(value.defined_by(ParamConstant) for value in op.operands):
        op.erase()


def _type(text: str) -> Type:
    return Parser(ScannedSource("type", text), Budget()).type()
