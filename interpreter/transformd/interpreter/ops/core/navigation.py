"""Ops that find payload."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from transformd.interpreter.engine import (
    Matcher,
    Navigation,
    OpHandle,
    Step,
    TransformOp,
    produces,
    reads,
)
from transformd.interpreter.ops.core.emptiness import is_tested_for_emptiness, nearest_names
from transformd.interpreter.transforms.licm import is_loop
from transformd.interpreter.transforms.tiling import is_tileable
from transformd.ir.core import I32, Attribute, DictionaryAttr, Operation, UnknownOp
from transformd.ir.core.traits import Isolated
from transformd.ir.core.types import ContainerType
from transformd.ir.define import attribute, flag, optional_attribute
from transformd.ir.define.kinds import (
    Dictionary,
    Int64,
    String,
    StringList,
    TypeValue,
    array_of,
    integer_enum,
)
from transformd.ir.dialects import linalg

_INTERFACES: dict[str, Callable[[Operation], bool]] = {
    "LinalgOp": lambda op: isinstance(op, linalg.Structured),
    "TilingInterface": is_tileable,
    "LoopLikeInterface": is_loop,
}
_BODY_OPS = ("arith.", "math.", "complex.", "linalg.yield", "linalg.index")


class Match(TransformOp, name="transform.structured.match", traits=(Navigation,)):
    """Finds the ops in the target, itself included, that pass every filter, innermost first."""

    target = reads(OpHandle)
    ops = optional_attribute(StringList)
    interface = optional_attribute(integer_enum(list(_INTERFACES), I32))
    op_attrs = optional_attribute(Dictionary)
    filter_result_type = optional_attribute(TypeValue)
    filter_operand_types = optional_attribute(array_of(TypeValue, "type array attribute"))
    matched = produces(OpHandle)
    syntax = """
        ['ops' '{' ops '}'] ['interface' '{' interface '}'] ['attributes' op_attrs]
        ['filter_result_type' '=' filter_result_type]
        ['filter_operand_types' '=' filter_operand_types]
        'in' target attributes ':' functional(target, results)
    """

    def apply(self, step: Step) -> None:
        roots, names = step.ops(self.target), self.ops
        if len(roots) != 1:
            raise step.abort(
                "requires exactly one target handle",
                step.advice_on_one(roots),
            )
        # Named linalg ops have bodies too, which are built only if something in them could match.
        if names is None:
            marks = self.op_attrs.mapping.keys() - {"fastmath", "value"} if self.op_attrs else ()
            found = roots[0].walk(expand=self.interface is None and not marks)
        else:
            in_bodies = any(name.startswith(_BODY_OPS) for name in names)
            found = [op for op in roots[0].walk(expand=in_bodies) if op.name in names]
        matched = [op for op in found if self._passes(step, op)]
        step.bind(self.matched, matched)
        step.hint_unless_ever(
            bool(matched) or self._may_be_empty,
            "empty-match",
            lambda: ("this match found nothing", self._advice(step, roots[0], found)),
        )

    def asks_about(self, step: Step) -> Iterable[Operation]:
        if self.interface in (None, "LinalgOp"):
            return ()
        found = (op for root in step.ops(self.target) for op in root.walk())
        named = (op for op in found if self.ops is None or op.name in self.ops)
        if self.interface == "LoopLikeInterface":
            return (op for op in named if op.regions)
        return (op for op in named if any(isinstance(t, ContainerType) for t in op.operand_types))

    @cached_property
    def _may_be_empty(self) -> bool:
        return is_tested_for_emptiness(self.matched)

    def _advice(self, step: Step, root: Operation, named: Sequence[Operation]) -> str:
        if named or self.ops is None:
            stated = {
                "the interface": self.interface,
                "the attributes": self.op_attrs,
                "the result type": self.filter_result_type,
                "the operand types": self.attributes.get("filter_operand_types"),
            }
            filters = " and ".join(f"{key} {value}" for key, value in stated.items() if value)
            among = f"the {len(named)} with that name" if self.ops else "its ops"
            return (
                f"in the '{root.name}' at {root.location.position}, none of {among} has {filters}"
            )
        everything = step.interpreter.root.walk()
        if outside := next((op for op in everything if op.name in self.ops), None):
            return (
                f"the '{outside.name}' at {outside.location.position} lies outside the "
                f"'{root.name}' that was searched"
            )
        return nearest_names(self.ops, everything)

    def _passes(self, step: Step, op: Operation) -> bool:
        if self.interface and not _INTERFACES[self.interface](op):
            return False
        for key, wanted in self.op_attrs.entries if self.op_attrs else ():
            if _attribute(op, key) is not wanted and key not in ("interface", "ops"):
                return False
        if self.filter_result_type and op.result_types != [self.filter_result_type]:
            return False
        types = self.filter_operand_types
        if types is None:
            return True
        if len(types) == 1:
            return all(type is types[0] for type in op.operand_types)
        if len(types) != len(op.operands):
            raise step.abort(
                "If filter_operand_types contains more than a type, then it must contain as much "
                "types as the number of operands in the target ops"
            )
        return tuple(op.operand_types) == types


def _attribute(op: Operation, key: str) -> Attribute | None:
    own = op.properties if isinstance(op, UnknownOp) else None
    return (own.mapping.get(key) if isinstance(own, DictionaryAttr) else None) or op.attributes.get(
        key
    )


class GetParentOp(TransformOp, name="transform.get_parent_op", traits=(Matcher, Navigation)):
    """Gives the nth enclosing op of each target, counting those that meet the conditions."""

    target = reads(OpHandle)
    isolated_from_above = flag()
    allow_empty_results = flag()
    op_name = optional_attribute(String)
    deduplicate = flag()
    nth_parent = attribute(
        Int64.where("64-bit signless integer attribute whose value is positive", lambda n: n > 0),
        default=1,
    )
    found = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        parents: list[Operation] = []
        for target in step.ops(self.target):
            eligible = self._eligible(target)
            if len(eligible) < self.nth_parent:
                if self.allow_empty_results:
                    break
                around = ", ".join(op.name for op in target.ancestors()) or "nothing"
                raise step.fail(
                    "could not find a parent op that matches all requirements",
                    f"'{target.name}' lies inside {around}",
                ).note("target op", target.location)
            parents.append(eligible[self.nth_parent - 1])
        step.bind(self.found, dict.fromkeys(parents) if self.deduplicate else parents)

    def asks_about(self, step: Step) -> Iterable[Operation]:
        targets = step.ops(self.target) if self.isolated_from_above else ()
        return (op for target in targets for op in target.ancestors())

    def _eligible(self, target: Operation) -> Sequence[Operation]:
        return [
            op
            for op in target.ancestors()
            if (Isolated in op.traits or not self.isolated_from_above)
            and self.op_name in (None, op.name)
        ]
