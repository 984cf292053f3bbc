"""Transform ops that only the other tool runs, and that are read in generic form alone."""

from __future__ import annotations

from functools import lru_cache
from types import new_class

from transformd.interpreter.engine import Matcher, Step, TransformOp
from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.ir.core import Attribute, Operation, UnknownOp, Unsupported
from transformd.ir.core.traits import NoTerminator, Trait
from transformd.ir.define import operands_of, regions_of, results_of
from transformd.ir.define.constraints import AnyType


def not_built(op: Operation) -> Unsupported:
    return Unsupported(f"'{op.name}' is not supported by the builtin engine", op.location)


class UndeclaredOp(TransformOp, traits=(NoTerminator,)):
    """Its properties are among its attributes. The tool tells which handles it consumed."""

    handles = operands_of(AnyType)
    made = results_of(AnyType)
    bodies = regions_of()

    @property
    def discardable(self) -> dict[str, Attribute]:
        return {key: value for key, value in self.attributes.items() if "." in key}

    def apply(self, step: Step) -> None:
        raise not_built(self)


class WithPdlPatterns(UndeclaredOp):
    """Runs the one step that it holds here. Each `pdl_match` in that crosses, with the patterns."""

    @property
    def patterns(self) -> list[Operation]:
        return [op for op in self.regions[0].entry if op.dialect == "pdl"]

    def apply(self, step: Step) -> None:
        block, interpreter = self.regions[0].entry, step.interpreter
        roots = step.ops(self.operands[0]) if self.operands else [interpreter.root]
        interpreter.bindings.bind(block.arguments[0], roots)
        try:
            for op in block:
                if isinstance(op, TransformOp):
                    interpreter.execute(op)
        finally:
            interpreter.bindings.release(block.arguments[0])


@lru_cache(maxsize=256)
def stand_in(name: str) -> type[Operation]:
    """The class for an op that the tool printed, and that nothing here declares."""
    if not name.startswith("transform."):
        return UnknownOp
    bases: tuple[type, ...]
    traits: tuple[Trait, ...]
    if name == "transform.with_pdl_patterns":
        bases, traits = (WithPdlPatterns,), ()
    elif name.startswith("transform.apply_patterns."):
        bases, traits = (UndeclaredOp, PatternSet), (Foreign,)
    else:
        only_looks = "match" in name.replace("_", ".").split(".") or name.endswith("_matching")
        bases, traits = (UndeclaredOp,), (Foreign, Matcher) if only_looks else (Foreign,)
    fields = {"name": name, "syntax": None}
    return new_class("Undeclared", bases, {"traits": traits}, lambda body: body.update(fields))
