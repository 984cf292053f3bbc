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
    Attribute,
    Diagnostic,
    IRMapping,
    Operation,
    StringAttr,
    Unsupported,
    Value,
)
from transformd.ir.core.attributes import quote
from transformd.ir.text import parse

_OP, _NUMBER = ANY_OP.text, "!transform.param<i64>"
_STEPS, _CONSTANT = "transformd.steps", "transformd.constant"
_MARK = f"transformd.handle_{os.urandom(8).hex()}_"  # no payload can hold its like
_LENGTH = re.compile(rf"{_MARK}\d+\.length = (\d+)")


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
            self._report(number, handle, names[handle], numbers, capacity)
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

    def _report(self, number: int, handle: Value, name: str, numbers: str, capacity: int) -> None:
        """A handle's ops are marked with their places, and the root with a param's values."""
        mark, type = f"{_MARK}{number}", handle.type.text
        if isinstance(handle.type, ValueHandleType):
            name, type = self._add(f"transform.get_defining_op {name} : ({type}) -> {_OP}"), _OP
        counting = f"transform.num_associations {name} : ({type}) -> {_NUMBER}"
        length = self._add(f'{counting} loc("{_MARK}":{number}:1)')
        holder, holder_type = (name, type) if _is_marked(handle) else ("%root", _OP)
        self._lines.append(
            f'transform.annotate {holder} "{mark}.length" = {length} : {holder_type}, {_NUMBER}'
        )
        if _is_marked(handle):
            self._lines.append(
                f"transform.foreach {name}, {numbers} with_zip_shortest : {type}, {_NUMBER} {{\n"
                f"^bb0(%op: {type}, %place: {_NUMBER}):\n"
                f'transform.annotate %op "{mark}" = %place : {type}, {_NUMBER} }}'
            )
            return
        self._lines += [
            f"transform.sequence %root : {_OP} failures(suppress) {{ ^bb0(%same: {_OP}):",
            f"%values:{capacity} = transform.split_handle {name} "
            f"{{fail_on_payload_too_small = false}} : ({type}) -> ({', '.join([type] * capacity)})",
            *(
                f'transform.annotate %same "{mark}.{place}" = %values#{place} : {_OP}, {type}'
                for place in range(capacity)
            ),
            "}",
        ]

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

    @staticmethod
    def longest(text: str) -> int:
        """The length of the longest output. Past `capacity`, it has not all come back."""
        return max(map(int, _LENGTH.findall(text)), default=0)

    def take_marks(self, root: Operation) -> dict[Value, tuple[list[Any], int]]:
        """Removes the marks. Gives each output's ops or values in order, and its true length."""
        entries: list[dict[int, Any]] = [{} for _ in self.outputs]
        lengths = [0] * len(self.outputs)
        for op in root.walk() if self.outputs else ():
            for key in [key for key in op.attributes if key.startswith(_MARK)]:
                value: Any = op.attributes.pop(key)
                number, _, part = key.removeprefix(_MARK).partition(".")
                if part == "length":
                    lengths[int(number)] = value.value
                else:
                    entries[int(number)] |= {int(part): value} if part else {value.value: op}
        ordered = ([each[place] for place in sorted(each)] for each in entries)
        return dict(zip(self.outputs, zip(ordered, lengths, strict=True), strict=True))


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
