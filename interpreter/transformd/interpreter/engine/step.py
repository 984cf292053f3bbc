"""One execution of one transform op: all that its `apply` may use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from transformd.interpreter.engine.bindings import Invalidation
from transformd.interpreter.engine.failures import Definite, Silenceable
from transformd.interpreter.engine.handles import Entity, ParamType, ValueHandleType, quote_op
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.judge import Finding
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import INDEX, Attribute, Diagnostic, IntegerAttr, Location, Operation, Value
from transformd.ir.define import OpFoldResult

if TYPE_CHECKING:
    from transformd.interpreter.engine.declare import TransformOp
    from transformd.interpreter.engine.interpreter import Interpreter
    from transformd.interpreter.transforms.bufferization.explanations import BufferRecord
    from transformd.interpreter.transforms.gpu.records import MappingRecord


class Step:
    def __init__(self, interpreter: Interpreter, op: TransformOp) -> None:
        self.interpreter = interpreter
        self.rewriter = interpreter.rewriter
        self.op = op
        self.consumed = [op.operands[position] for position in op.consumed_positions()]
        self.results: dict[Value, list[Any]] = {}
        self.invalidated: dict[Value, Invalidation] = {}
        self.outlived: dict[Value, Invalidation] = {}
        """Handles that the other tool found invalid. They may be among this step's results."""
        self.engine: Literal["builtin", "mlir-opt"] = "builtin"
        self.lost_track: Silenceable | None = None
        self.lost_count = 0
        self.findings: Sequence[Finding] = ()
        self.buffers: Sequence[BufferRecord] = ()
        """The allocations and copies that it added, if anything watches the run."""
        self.mappings: Sequence[MappingRecord] = ()

    # Operands and results.

    def payload(self, handle: Value) -> list[Any]:
        return list(self.interpreter.bindings[handle])

    def ops(self, handle: Value) -> list[Operation]:
        return self.payload(handle)

    def values(self, handle: Value) -> list[Value]:
        return self.payload(handle)

    def params(self, handle: Value) -> list[Attribute]:
        return self.payload(handle)

    def bind(self, result: Value, payload: Iterable[Entity]) -> None:
        """A result that is never bound is empty."""
        self.results[result] = list(payload)

    def bind_all(self, results: Sequence[Value], payloads: Iterable[Iterable[Entity]]) -> None:
        for result, payload in zip(results, payloads, strict=True):
            self.bind(result, payload)

    def extend(self, payloads: Sequence[list[Any]], additions: Sequence[Sequence[Any]]) -> None:
        """Adds one round's findings to the lists that will become the results."""
        for payload, more in zip(payloads, additions, strict=True):
            self.reserve_entities(len(payload) + len(more))
            payload += more

    def reserve_entities(self, count: int) -> None:
        """Refuses a handle that would be too long, before it is built."""
        self.rewriter.budget.check_handle(count, self.op.location)

    def bind_columns(
        self, results: Sequence[Value], rows: Sequence[Sequence[Entity | None]]
    ) -> None:
        """Each result takes its entry from every row that has one."""
        for column, result in enumerate(results):
            entries = [row[column] for row in rows if column < len(row)]
            self.bind(result, [entry for entry in entries if entry is not None])

    def one_per_target(
        self, sizes: Sequence[OpFoldResult], targets: Sequence[Operation]
    ) -> list[list[OpFoldResult]]:
        """For each target, its row of `sizes`: numbers, and index values of the payload."""
        count = len(targets)
        columns = [self._column(n, count) if isinstance(n, Value) else [n] * count for n in sizes]
        return [[column[row] for column in columns] for row in range(count)]

    def _column(self, handle: Value, count: int) -> Sequence[OpFoldResult]:
        payload, is_param = self.payload(handle), isinstance(handle.type, ParamType)
        if len(payload) != count:
            what = "parameter values" if is_param else "dynamic size-producing operations"
            raise self.fail(
                f"expected as many {what} ({len(payload)}) as target ops ({count})",
                "`transform.replicate` repeats a value once for each target",
            ).note(f"for this {'parameter' if is_param else 'handle'}", handle.location)
        if is_param:
            return [self.integer(param, handle) for param in payload]
        is_value = isinstance(handle.type, ValueHandleType)
        for each in payload:
            if ([each.type] if is_value else each.result_types) != [INDEX]:
                raise (
                    self.fail(
                        "expected sizes to be produced by ops with a single index-type result"
                    )
                    .note("size producer op", each.location)
                    .note("for this handle", handle.location)
                )
        return payload if is_value else [op.results[0] for op in payload]

    def integer(self, param: Attribute, handle: Value) -> int:
        """The number in a param, of whatever integer type."""
        if not isinstance(param, IntegerAttr):
            raise self.fail(f"expected the parameter to be an integer, got {param}").note(
                "for this parameter", handle.location
            )
        return param.value

    def require_innermost_first(self, targets: Sequence[Operation]) -> None:
        """Rewriting an op first could erase the later targets that lie inside it."""
        earlier: set[Operation] = set()
        for target in targets:
            if ancestor := next((op for op in target.ancestors() if op in earlier), None):
                raise (
                    self.abort(
                        "transform operation consumes a handle pointing to an ancestor payload "
                        "operation before its descendant"
                    )
                    .note(
                        "the ancestor is likely erased or rewritten before the descendant is "
                        "accessed, leading to undefined behavior",
                        self.op.location,
                    )
                    .note("ancestor payload op", ancestor.location)
                    .note("descendant payload op", target.location)
                )
            earlier.add(target)

    def require_outside(self, target: Operation) -> None:
        """A rewrite of all that `target` holds must not reach the running script."""
        if target.contains(self.op):
            raise self.abort(
                "cannot apply transform to itself (or one of its ancestors)",
                'the target holds the script: match `ops{["func.func"]}` and apply it to those, '
                "or send the script apart from the payload",
            ).note("target payload op", target.location)

    # Failing. Raise what these return.

    def fail(self, message: str, help: str | None = None) -> Silenceable:
        return Silenceable(message, self.op.location, help)

    def abort(self, message: str, help: str | None = None) -> Definite:
        return Definite(message, self.op.location, help)

    def failed_to_apply(self, target: Operation, reason: CannotApply) -> Silenceable:
        return self.fail(f"{self.op.name} failed to apply", str(reason)).note(
            "when applied to this op", target.location
        )

    def wrong_kind(self, target: Operation, advice: str | None = None) -> Silenceable:
        reason = f"it does not apply to '{target.name}'"
        return self.fail(
            "transform applied to the wrong op kind", f"{reason}: {advice}" if advice else reason
        ).note("when applied to this op", target.location)

    @staticmethod
    def advice_on_one(found: Sequence[Entity]) -> str:
        """The help for a handle that had to point at one entity."""
        if not found:
            return "the handle is empty: check the step that made it"
        return f"the handle has {len(found)} entries: `transform.foreach` takes them one by one"

    # Telling the user.

    def show(self, op: Operation) -> str:
        """An op as a diagnostic quotes it."""
        return f"'{op.name}'" if self.interpreter.is_probing else quote_op(op)

    def show_handle(self, handle: Value) -> str:
        if handle.op:
            return self.show(handle.op).lstrip()
        return f"<block argument> of type '{handle.type}' at index: {handle.index}"

    def emit(self, diagnostic: Diagnostic) -> None:
        """Reports it whatever becomes of this step."""
        self.rewriter.budget.charge_output(len(diagnostic.message), diagnostic.location)
        self.interpreter.log.diagnostics.append(diagnostic)

    def remark(self, message: str, location: Location) -> None:
        self.emit(Diagnostic("remark", message, location))

    def hint(self, code: str, message: str, help: str | None = None) -> None:
        """Advice on something that mlir-opt passes in silence."""
        self.interpreter.log.hint(code, message, self.op.location, help)

    def hint_unless_ever(
        self, happened: bool, code: str, explain: Callable[[], tuple[str, str]], topic: str = ""
    ) -> None:
        """A hint that stands only if what it misses `happened` on no run of this op.

        `explain` gives the message and the help, and is called at most once.
        """
        log, key = self.interpreter.log, (code, self.op.location, topic)
        if happened:
            log.refute(key)
        elif log.is_open(key):
            message, help = explain()
            log.hint(code, message, self.op.location, help, topic)

    def require(self, condition: Condition) -> None:
        """States what the next rewrite needs. If it is not found so, this step is the last."""
        self.interpreter.judge.require(condition)
