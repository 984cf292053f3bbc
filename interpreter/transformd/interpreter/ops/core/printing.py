"""`transform.print`."""

from __future__ import annotations

from transformd.interpreter.engine import Matcher, OpHandle, Step, TransformOp, reads_optional
from transformd.ir.core import Budget, Operation, Region
from transformd.ir.core.interned import Interned
from transformd.ir.core.traits import WRITES, Effects, Isolated
from transformd.ir.define import flag, optional_attribute
from transformd.ir.define.kinds import String
from transformd.ir.rewrite import Listener
from transformd.ir.text import Printer, PrintOptions


class _Dump(Printer):
    """Only a whole file has a place for aliases."""

    def __init__(self, op: Operation, source: Print, budget: Budget) -> None:
        super().__init__(op, PrintOptions(local_scope=source.use_local_scope), budget)
        self.is_file = False
        self.skips_regions = source.skip_regions

    def __call__(self, value: Interned) -> str:
        return super().__call__(value) if self.is_file else self.in_place(value)

    def region(self, region: Region, **how: bool) -> str:
        return "{...}" if self.skips_regions else super().region(region, **how)

    def dump(self, op: Operation) -> str:
        self.is_file = op.parent is None and not self.options.local_scope
        return f"{self.file(op) if self.is_file else self.operation(op)}\n"


class _Printers(Listener):
    """Keeps the names of values until the payload changes, so that many prints name them once."""

    def __init__(self) -> None:
        self.known: dict[tuple[Operation, bool, bool], _Dump] = {}

    @classmethod
    def of(cls, step: Step) -> _Printers:
        listeners = step.rewriter.listeners
        if not (found := next((each for each in listeners if isinstance(each, cls)), None)):
            listeners.append(found := cls())
        return found

    def inserted(self, op: Operation) -> None:
        self.known.clear()

    modified = erasing = inserted


class Print(TransformOp, name="transform.print", traits=(Matcher,)):
    """Writes each target, or the whole payload, to the run's output."""

    target = reads_optional(OpHandle)
    title = optional_attribute(String, key="name")
    assume_verified = flag()
    use_local_scope = flag()
    skip_regions = flag()
    syntax = "target attributes [':' type(target)]"

    def effects(self) -> Effects:
        return WRITES

    def apply(self, step: Step) -> None:
        budget, output = step.rewriter.budget, step.interpreter.log.output
        title = "" if self.title is None else f"{self.title} "
        heading = f"[[[ IR printer: {title}{'' if self.target else 'top-level '}]]]\n"
        budget.charge_output(len(heading), self.location)
        output.append(heading)
        printers = _Printers.of(step).known
        for op in step.ops(self.target) if self.target else [step.interpreter.root]:
            scope = next((each for each in (op, *op.ancestors()) if Isolated in each.traits), op)
            # The values of a whole file are named at once, unless the scope is local.
            named = scope if self.use_local_scope else [scope, *scope.ancestors()][-1]
            if op.parent is None:
                output.append(_Dump(op, self, budget).dump(op))
                continue
            key = named, self.use_local_scope, self.skip_regions
            if key not in printers:
                printers[key] = _Dump(named, self, budget)
            output.append(printers[key].dump(op))
