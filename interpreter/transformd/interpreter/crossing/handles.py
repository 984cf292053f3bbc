"""The script that the other tool runs: it finds the handles' payload, takes some steps, and marks
the ops that each handle then has.

Ops are found by their place among those of their name, and marked only after the last step, so no
step sees an attribute that the payload did not have.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from transformd.interpreter.engine.handles import (
    ANY_OP,
    CheckedHandleType,
    ParamType,
    ValueHandleType,
)
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE
from transformd.interpreter.ops.core.calls import Caller
from transformd.interpreter.ops.foreign import WithPdlPatterns, stand_in
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    Budget,
    Diagnostic,
    IntegerAttr,
    IRMapping,
    Operation,
    StringAttr,
    Unsupported,
    Value,
)
from transformd.ir.core.attributes import quote
from transformd.ir.text import Parser, parse
from transformd.ir.text.scanner import ScannedSource

_OP, _NUMBER = ANY_OP.text, "!transform.param<i64>"
_STEPS, _CONSTANT = "transformd.steps", "transformd.constant"
_MARK = "transformd.handle"
_REMARK = re.compile(rf"{_MARK}(\d+) ?(.*)", re.DOTALL)


class Script:
    """`inputs` are the steps' operands, and `outputs` the handles that must come back.

    An output that is no result of a step is in `inputs` too. Marks go up to `capacity` ops a
    handle. With `suppresses`, a silenceable failure of the steps is not a failure. `patterns` are
    the PDL patterns that they can name.
    """

    def __init__(
        self,
        root: Operation,
        steps: Sequence[Operation],
        patterns: Sequence[Operation],
        inputs: Mapping[Value, Sequence[Any]],
        outputs: Sequence[Value] = (),
        capacity: int = 0,
        suppresses: bool = False,
    ) -> None:
        self.entry_point = f"crossing_{os.urandom(12).hex()}"  # no payload can hold its like
        self.outputs = outputs
        self._at = steps[0].location
        self._lines: list[str] = []
        self._serial = count()
        self._constants: list[Attribute] = []
        self._ops = self._find(root, [_anchor(e) for each in inputs.values() for e in each])
        names = {handle: self._bind(handle, payload) for handle, payload in inputs.items()}
        made = [handle for handle in outputs if handle not in inputs]
        names |= self._leave_room(names, made, suppresses=suppresses)
        numbers = self._numbers(capacity) if any(map(_is_marked, outputs)) else ""
        for number, handle in enumerate(outputs):
            self._report(number, handle, names[handle], numbers)
        self.module = self._build(steps, patterns, [*inputs], made)

    # The way out.

    def _add(self, text: str, results: int = 1) -> str:
        name = f"%v{next(self._serial)}"
        self._lines.append(f"{name}:{results} = {text}")
        return name

    def _find(self, root: Operation, wanted: Sequence[Operation | None]) -> dict[Operation, str]:
        places: dict[str, dict[Operation, int]] = {op.name: {} for op in wanted if op}
        for op in root.walk(expand=True):
            if (alike := places.get(op.name)) is not None:
                alike[op] = len(alike)
        ends = dict.fromkeys(places, 0)
        for each in filter(None, wanted):
            if each not in places[each.name]:
                message = f"a handle to '{each.name}' in the script cannot cross to the other tool"
                raise Unsupported(message, self._at, "match the payload's ops alone")
            ends[each.name] = max(ends[each.name], places[each.name][each] + 1)
        found: dict[Operation, str] = {}
        for name, end in ends.items():
            size = min(end + 1, len(places[name]))  # an overflow that is empty crashes mlir-opt
            rest = f"{{overflow_result = {end}}}" if size > end else ""
            signature = f"({_OP}) -> ({', '.join([_OP] * size)})"
            parts = self._add(
                f"transform.split_handle {self._match(name)} {rest} : {signature}", size
            )
            found |= {op: f"{parts}#{place}" for op, place in places[name].items() if place < end}
        return found

    def _match(self, name: str) -> str:
        names = f"ops{{[{quote(name)}]}}"
        return self._add(f"transform.structured.match {names} in %root : ({_OP}) -> {_OP}")

    def _bind(self, handle: Value, payload: Sequence[Any]) -> str:
        type = handle.type.text
        if isinstance(handle.type, ParamType):
            if not payload:
                raise Unsupported("an empty param cannot cross to the other tool", self._at)
            return self._merge([self._constant(each, type) for each in payload], type)
        if isinstance(handle.type, ValueHandleType):
            nothing = [] if payload else [self._value("result", self._match(_STEPS), 0)]
            return self._merge([*map(self._find_value, payload), *nothing], type)
        ops = self._merge([self._ops[op] for op in payload] or [self._match(_STEPS)], _OP)
        return ops if type == _OP else self._add(f"transform.cast {ops} : {_OP} to {type}")

    def _merge(self, names: Sequence[str], type: str) -> str:
        return self._add(f"transform.merge_handles {', '.join(names)} : {type}")

    def _constant(self, value: Attribute, type: str) -> str:
        self._constants.append(value)
        return self._add(f'transform.param.constant "{_CONSTANT}" -> {type}')

    def _find_value(self, value: Value) -> str:
        if (op := _anchor(value)) is None:
            message = "a handle to an unused block argument cannot cross to the other tool"
            raise Unsupported(message, self._at)
        if value.op:
            return self._value("result", self._ops[op], value.index)
        return self._value("operand", self._ops[op], op.operands.index(value))

    def _value(self, role: str, op: str, index: int) -> str:
        return self._add(f"transform.get_{role} {op}[{index}] : ({_OP}) -> !transform.any_value")

    def _leave_room(
        self, names: Mapping[Value, str], made: Sequence[Value], *, suppresses: bool
    ) -> dict[Value, str]:
        """A placeholder for the steps, whose results are those of theirs that are wanted."""
        takes, gives = (", ".join(each.type.text for each in side) for side in (names, made))
        results = [f"%made{number}" for number in range(len(made))]
        inner = [f"{name}_inside" for name in results] if suppresses else results
        line = f'{_assign(inner)}"{_STEPS}"({", ".join(names.values())}) : ({takes}) -> ({gives})'
        if suppresses:
            yielded = f"{', '.join(inner)} : {gives}" if made else ""
            line = (
                f"{_assign(results)}transform.sequence %root : {_OP} {gives and f'-> {gives}'} "
                f"failures(suppress) {{ ^bb0(%same: {_OP}):\n{line}\ntransform.yield {yielded} }}"
            )
        self._lines.append(line)
        return dict(zip(made, results, strict=True))

    def _numbers(self, capacity: int) -> str:
        constants = [f"transform.param.constant {n} -> {_NUMBER}" for n in range(capacity)]
        return self._merge([*map(self._add, constants)], _NUMBER)

    def _report(self, number: int, handle: Value, name: str, numbers: str) -> None:
        mark, type = f"{_MARK}{number}", handle.type.text
        if isinstance(handle.type, ValueHandleType):
            name, type = self._add(f"transform.get_defining_op {name} : ({type}) -> {_OP}"), _OP
        said, said_type = name, type
        if _is_marked(handle):
            counting = f"transform.num_associations {name} : ({type}) -> {_NUMBER}"
            said, said_type = self._add(f'{counting} loc("{_MARK}":{number}:1)'), _NUMBER
            self._lines.append(
                f"transform.foreach {name}, {numbers} with_zip_shortest : {type}, {_NUMBER} {{\n"
                f"^bb0(%op: {type}, %place: {_NUMBER}):\n"
                f'transform.annotate %op "{mark}" = %place : {type}, {_NUMBER} }}'
            )
        self._lines.append(f'transform.debug.emit_param_as_remark {said}, "{mark}" : {said_type}')

    def _build(
        self,
        steps: Sequence[Operation],
        patterns: Sequence[Operation],
        inputs: list[Value],
        made: list[Value],
    ) -> Operation:
        body = "\n".join(self._lines)
        if patterns:
            body = (
                f'"transform.with_pdl_patterns"(%top) ({{ ^bb0(%scope: {_OP}):\n'
                f"transform.sequence %scope : {_OP} failures(propagate) {{ ^bb0(%root: {_OP}):\n"
                f"{body} }} }}) : ({_OP}) -> ()"
            )
        top = "%top" if patterns else "%root"
        module = parse(
            f"module attributes {{{WITH_NAMED_SEQUENCE}}} {{ transform.named_sequence "
            f"@{self.entry_point}({top}: {_OP} {{transform.readonly}}) {{\n{body}\n"
            "transform.yield } }",
            stand_in=stand_in,
        )
        ops, constants = module.walk(), iter(self._constants)
        for op in ops:
            if op.attributes.get("value") is StringAttr(_CONSTANT):
                op.attributes["value"] = next(constants)
            if not op.location.declared:
                op.location = self._at
        room = next(op for op in ops if op.name == _STEPS)
        assert room.block
        mapping = IRMapping(zip(inputs, room.operands, strict=True))
        for step in steps:
            room.block.insert(mapping.clone(step), room)
        for result, handle in zip(room.results, made, strict=True):
            for user in list(result.uses):
                user.replace_operand(result, mapping[handle])
        if holder := room.enclosing(WithPdlPatterns):
            for pattern in patterns:
                holder.regions[0].entry.insert(mapping.clone(pattern), holder.regions[0].entry.last)
        room.erase()
        for sequence in _callees(steps):
            module.regions[0].entry.insert(mapping.clone(sequence))
        _forget_plugin_types(module)
        return module

    # The way back.

    def stale_handle(self, error: Diagnostic) -> Value | None:
        """The output that the steps invalidated, if that is what this error is about."""
        at = error.location.position
        return self.outputs[at.line] if at and at.file == _MARK else None

    def take_remarks(self, diagnostics: list[Diagnostic]) -> dict[Value, Sequence[Attribute]]:
        """Removes its own remarks, and returns each param's values and each handle's length."""
        found: dict[Value, Sequence[Attribute]] = {}
        for each in [*diagnostics]:
            if said := _REMARK.fullmatch(each.message):
                diagnostics.remove(each)
                values = Parser(ScannedSource("", f"[{said[2]}]"), Budget()).attribute()
                assert isinstance(values, ArrayAttr)
                found[self.outputs[int(said[1])]] = values.elements
        return found

    def take_marks(self, root: Operation) -> dict[Value, list[Operation]]:
        """Removes the marks, and returns the ops of each handle, in order."""
        places: dict[Value, dict[int, Operation]] = {each: {} for each in self.outputs}
        marks = {f"{_MARK}{number}": handle for number, handle in enumerate(self.outputs)}
        for op in root.walk() if marks else ():
            for key in marks.keys() & op.attributes.keys():
                if isinstance(place := op.attributes.pop(key), IntegerAttr):
                    places[marks[key]][place.value] = op
        return {handle: [ops[at] for at in sorted(ops)] for handle, ops in places.items()}


def _assign(names: Sequence[str]) -> str:
    return f"{', '.join(names)} = " if names else ""


def _is_marked(handle: Value) -> bool:
    return not isinstance(handle.type, ParamType)


def _anchor(entity: Any) -> Operation | None:
    """The op through which an entity is found."""
    if isinstance(entity, Value):
        return entity.op or next(iter(entity.uses), None)
    return entity if isinstance(entity, Operation) else None


def _callees(steps: Sequence[Operation]) -> list[Operation]:
    found: dict[Operation, None] = {}
    pending = [*steps]
    while pending:
        for op in pending.pop().walk():
            if isinstance(op, Caller):
                new = [
                    each for each in map(op.callee, op.references()) if each and each not in found
                ]
                found |= dict.fromkeys(new)
                pending += new
    return [*found]


def _forget_plugin_types(script: Operation) -> None:
    """The other tool has no plugin's handle types."""
    for op in script.walk():
        arguments = (each for r in op.regions for block in r.blocks for each in block.arguments)
        for handle in (*op.results, *arguments):
            if isinstance(handle.type, CheckedHandleType):
                handle.type = ANY_OP
