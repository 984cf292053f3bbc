"""One run's link to the other tool: reading, crossing and the final print."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from transformd.interpreter.crossing import parcels, testing
from transformd.interpreter.crossing.merging import Merge, first_loss
from transformd.interpreter.crossing.reading import point_into, read_generic
from transformd.interpreter.crossing.routing import Survey, is_all_target_code
from transformd.interpreter.crossing.tool import Call, Generic, Outcome, Tool
from transformd.interpreter.crossing.writing import write_generic
from transformd.interpreter.engine.libraries import Libraries, named_sequences
from transformd.interpreter.engine.log import Log
from transformd.interpreter.legality import narrow_vectors
from transformd.interpreter.legality.judge import Judge
from transformd.interpreter.ops import upstream_ops
from transformd.interpreter.ops.foreign import UndeclaredOp
from transformd.interpreter.passes.pipeline import Stage
from transformd.ir.core import (
    Budget,
    Diagnostic,
    DiagnosticError,
    InvalidIR,
    Location,
    Operation,
    UnknownOp,
    Unsupported,
)
from transformd.ir.core.diagnostics import sentences
from transformd.ir.core.location_attributes import FileLoc
from transformd.ir.core.source import Source
from transformd.ir.text import parse, print_ir
from transformd.ir.text.scanner import ScannedSource

if TYPE_CHECKING:
    from transformd.interpreter.request import Request

_NUMBERED = "transformd.op"
_UNKNOWN_STEP = re.compile(
    r"(?:custom op|unregistered operation) 'transform\.\S+ (?:is unknown|found)"
)


class Link:
    def __init__(
        self, tool: Tool, request: Request, log: Log, judge: Judge, *, is_replay: bool
    ) -> None:
        self.judge, self.budget = judge, judge.rewriter.budget
        self.tool, self.request, self.log, self.is_replay = tool, request, log, is_replay
        self.whole = Location(Source(request.payload_name, "", request.first_line))
        self.libraries = Libraries()
        self.was_used = False
        self.final_text: str | None = None
        """What a run's last crossing printed. The payload here is then as it was before that."""
        self.before_conversion: Callable[[], None] = lambda: None
        self._has_opaque_ops: bool | None = None

    # Reading and printing.

    def parse(self, text: str, name: str, budget: Budget, first_line: int = 1) -> Operation:
        """What the builtin parser cannot read, the tool converts first."""
        live_ops = budget.live_ops
        try:
            return parse(text, name, budget, first_line)
        except (Unsupported, InvalidIR) as error:
            refusal = error
        # A project adds transform ops, and another version of MLIR spells some ops otherwise.
        is_unknown = isinstance(refusal, Unsupported) or _UNKNOWN_STEP.match(str(refusal))
        if not (is_unknown or self.tool.release.caveat):
            raise refusal
        limits, was_used, self.was_used = self.request.limits, self.was_used, True
        try:
            generic = self.tool.to_generic(text, name, first_line, limits)
        except InvalidIR as error:
            if isinstance(refusal, InvalidIR) and (not is_unknown or str(error) == str(refusal)):
                self.was_used = was_used
                raise refusal from None
            raise
        root = self.read(generic, Location(Source(name, "", first_line)))
        point_into(root, ScannedSource(name, text.removeprefix("\ufeff"), first_line))
        budget.live_ops = live_ops
        for op in root.walk():
            budget.charge_op(op.location)
        return root

    def verify_input(self, module: Operation) -> None:
        """Has the tool verify the ops that it converted, which are opaque here."""
        if self.was_used and self._has_ops_of_the_tool(module):
            with self.script_unless_known(module):
                outcome = self.run(self.printed(module))
            if outcome.ir is None:
                raise self.failure(InvalidIR, outcome.diagnostics)

    def read(self, generic: str, at: Location) -> Operation:
        return read_generic(generic, at, self.request.limits, self.tool.release.caveat)

    def print(self, root: Operation) -> str:
        """The tool prints the ops that it alone has a custom form for."""
        if self.final_text is None:
            if not (self.request.printing.bytecode or self._has_ops_of_the_tool(root)):
                return print_ir(root, self.request.printing, self.budget)
            outcome = self.run(self.printed(root), is_final=True)
            if outcome.ir is None:
                raise self.failure(InvalidIR, outcome.diagnostics)
            self._hint(outcome)
            self.final_text = outcome.ir
        self.budget.charge_output(len(self.final_text), self.whole)
        return self.final_text

    def _has_ops_of_the_tool(self, root: Operation) -> bool:
        opaque = {op.dialect for op in root.walk() if isinstance(op, UnknownOp | UndeclaredOp)}
        return bool(opaque) and not opaque.isdisjoint(self.tool.dialects)

    # Crossing.

    def has_opaque_ops(self, root: Operation) -> bool:
        """Most runs have no opaque op, and pay for one walk."""
        if self._has_opaque_ops is None:
            self._has_opaque_ops = self._has_ops_of_the_tool(root)
        return self._has_opaque_ops

    def survey(self, root: Operation, targets: Collection[Operation]) -> Survey:
        return Survey.of(targets, self.tool.dialects if self.has_opaque_ops(root) else ())

    def printed(self, root: Operation) -> Generic:
        return write_generic(root, self.request.limits)

    def may_see_script(self, root: Operation) -> bool:
        """Whether the tool can read an embedded script, and the screening lets it through."""
        sequences = named_sequences(root)
        names = {op.name for each in sequences for op in each.walk() if op.dialect == "transform"}
        return not sequences or (
            names <= upstream_ops().keys()
            and not self.tool.release.caveat
            and all(self.tool.allows_script(self.printed(each).text) for each in sequences)
        )

    def script_unless_known(self, root: Operation) -> AbstractContextManager[None]:
        if self.may_see_script(root):
            return nullcontext()
        return parcels.without_script(root, self.libraries)

    def run(
        self,
        payload: Generic,
        stages: Sequence[Stage] = (),
        library: Generic | None = None,
        *,
        is_final: bool = False,
        at: Location | None = None,
    ) -> Outcome:
        request, self.was_used = self.request, True
        call = Call(
            payload, request.payload_name, at or self.whole, request.limits, stages, library
        )
        if is_final:
            call = replace(call, printing=request.printing)
        return self.tool.run(call)

    def require_intact(self, root: Operation, sent: Generic) -> None:
        """Another version of MLIR drops the properties that it does not know, without a word."""
        if (caveat := self.tool.release.caveat) and (echo := self.run(sent).ir):
            returned = self.read(echo, self.whole)
            if lost := first_loss(root, returned):
                op, key = lost
                message = f"{self.tool.release.name} does not have the attribute '{key}'"
                raise Unsupported(f"{message} of '{op.name}'", op.location, caveat)

    def origins(
        self,
        root: Operation,
        returned: Operation,
        at: Location,
        repeat: Callable[[Generic], Outcome],
    ) -> dict[Operation, Operation]:
        """For the ops of `returned`, the op of `root` that each is, or was made from.

        `repeat` takes the crossing again, with a number for a location on each op. The answer
        itself cannot come from that run, since a pass may copy or join locations.
        """
        ops = root.walk(expand=True)
        places = {
            op: Location(declared=FileLoc(_NUMBERED, (n, 1), (n, 1))) for n, op in enumerate(ops)
        }
        text = repeat(write_generic(root, self.request.limits, places)).ir
        twins, arrivals = self.read(text, self.whole).walk() if text else [], returned.walk()
        if [op.name for op in twins] != [op.name for op in arrivals]:
            message = "ops that share a location cannot be told apart after this crossing"
            raise Unsupported(message, at, "match the ops again after the step")
        return {
            op: ops[place.line]
            for op, twin in zip(arrivals, twins, strict=True)
            if (place := twin.location.position) and place.file == _NUMBERED
        }

    def may_end_with(self, *, is_conversion: bool) -> bool:
        """Whether a run's last crossing may print the answer, so that nothing need come back."""
        request = self.request
        if request.trace or request.check == "on" or self.is_replay:
            return False
        if request.check != "off" and narrow_vectors.claims_made(self.judge):
            return False
        is_text = not request.printing.bytecode and not request.printing.generic
        return request.check == "off" or (is_conversion and is_text)

    def end_with(self, outcome: Outcome) -> bool:
        """Takes the text as the answer, unless it has a function that could have been tested."""
        if outcome.ir is None or not (
            self.request.check == "off" or is_all_target_code(outcome.ir)
        ):
            return False
        self.final_text = outcome.ir
        self.relay(outcome)
        return True

    @property
    def result_of_ending(self) -> testing.Result:
        return testing.TRUSTING if self.request.check == "off" else testing.CONVERSION

    def test(self, merge: Merge, *, converts: bool, is_trusted: bool = False) -> testing.Result:
        request = self.request
        if is_trusted or request.check == "off":
            return testing.TRUSTING
        if merge.is_empty:
            return testing.UNCHANGED
        claims = narrow_vectors.claims_made(self.judge)
        if claims and (packing := testing.packing_of(merge.old, merge.new, claims)):
            return packing
        return testing.test(
            merge.old,
            merge.new,
            request.shapes,
            converts=converts,
            is_requested=request.check == "on",
        )

    def relay(self, outcome: Outcome) -> None:
        """Passes on what the tool said during a crossing that succeeded."""
        warned = {_gist(each) for each in self.log.diagnostics if each.severity == "warning"}
        # Its verifier sees the script too, and repeats a warning after every pass.
        self.log.diagnostics += [each for each in outcome.diagnostics if _gist(each) not in warned]
        self.take_output(outcome)
        self._hint(outcome)
        self._has_opaque_ops = None

    def take_output(self, outcome: Outcome) -> None:
        """The kernel limits one run of the tool, and this the sum of all."""
        said = sum(len(each.message) for each in outcome.diagnostics)
        self.budget.charge_output(len(outcome.output) + said, self.whole)
        self.log.output.append(outcome.output)

    def _hint(self, outcome: Outcome) -> None:
        for hint in outcome.hints:
            self.log.hint(str(hint.code), hint.message, self.whole, hint.help)

    def failure(self, kind: type[DiagnosticError], said: list[Diagnostic]) -> DiagnosticError:
        """An error of all that the tool said, in its order."""
        error = kind("", self.whole)
        error.diagnostic = next(each for each in said if each.severity == "error")
        error.diagnostics, error.args = said, (error.diagnostic.message,)
        advice = [*filter(None, [error.diagnostic.help, self.tool.release.caveat])]
        error.diagnostic.help = sentences(advice) or None
        return error


def _gist(diagnostic: Diagnostic) -> object:
    return diagnostic.severity, diagnostic.message, diagnostic.location.position
