"""Asking the description of the hardware."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis import dlti
from transformd.interpreter.engine import EachOp, Navigation, OpHandle, Param, Step, produces, reads
from transformd.interpreter.engine.handles import misfit
from transformd.interpreter.engine.log import Query
from transformd.interpreter.tuning.target import misspelling
from transformd.ir.core import (
    I1,
    Attribute,
    Diagnostic,
    IntegerAttr,
    IntegerType,
    Operation,
    StringAttr,
    TypeAttr,
)
from transformd.ir.core.diagnostics import sentences
from transformd.ir.define import attribute
from transformd.ir.define.kinds import AttrList
from transformd.ir.dialects.dlti import Queryable

_XLA_HINT = "deprecated-xla-device"


class DltiQuery(EachOp, name="transform.dlti.query", traits=(Navigation,)):
    """Looks keys up in the request's target, and then in the DLTI attribute nearest each op.

    Where there is no such attribute, `tf.devices` answers.
    """

    target = reads(OpHandle)
    keys = attribute(AttrList)
    associated_attr = produces(Param)
    syntax = "keys 'at' target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Attribute]:
        keys = self.keys
        if not all(isinstance(key, StringAttr | TypeAttr) for key in keys):
            raise step.abort(
                f"'{self.name}' keys of wrong type: only StringAttr and TypeAttr are allowed"
            )
        path = tuple(str(key.value) for key in keys if isinstance(key, StringAttr | TypeAttr))
        queries = step.interpreter.log.queries
        if found := self._from_target(step, path):
            queries[Query(path, self.location, "target", found.text)] = None
            return [found]
        scope = next(dlti.scopes(target), None)
        advice = []
        if not keys:
            reason, where = "no keys provided to attempt query with", target
        elif scope is None:
            from transformd.ir.dialects import tf_devices

            reason, where = "no DLTI-queryable attrs on target op or any of its ancestors", target
            if module := tf_devices.holder_of(target):
                answer = self._from_devices(step, module)
                if isinstance(answer, Attribute):
                    query = Query(path, self.location, "devices", answer.text, module.location)
                    queries[query] = None
                    return [answer]
                advice = [answer]
        else:
            reached, depth = dlti.follow(scope.attribute, keys)
            if depth == len(keys):
                self._question_fallback(step, path)
                queries[Query(path, self.location, "payload", reached.text, scope.op.location)] = (
                    None
                )
                return [reached]
            reason, where = _dead_end(reached, keys, depth), scope.op
        queries[Query(path, self.location, "none")] = None
        note = Diagnostic("note", reason, where.location)
        step.emit(Diagnostic("error", "target op of failed DLTI query", target.location, [note]))
        raise step.fail(f"'{self.name}' op failed to apply", _advice(step, target, keys, advice))

    def _from_target(self, step: Step, path: Sequence[str]) -> Attribute | None:
        given = step.interpreter.target
        if given is None or not path:
            return None
        found, depth = dlti.follow(given.attribute, given.keys_for(self.keys))
        if depth < len(path):
            return None
        type = self.associated_attr.type
        found = self._as_asked(found) if given.is_json else found
        if misfit(type, [found]):
            raise step.abort(
                f"`target.{'.'.join(path)}` is {found}, which does not fit {type}",
                "give a value of that type in `target`, or query it as !transform.any_param",
            )
        return found

    def _question_fallback(self, step: Step, path: Sequence[str]) -> None:
        """The payload answers for the target, which may have been meant to override it."""
        given = step.interpreter.target
        if given is None:
            return
        reached, depth = dlti.follow(given.attribute, given.keys_for(self.keys))
        field = ".".join(["target", *path[:depth]])
        if not isinstance(reached, Queryable):
            raise step.abort(
                f"`{field}` is {reached}, but the script asks for '{path[depth]}' inside it",
                f'give an object there, as in {{"{path[depth]}": ...}}',
            )
        others = [name for each in reached.entries if (name := str(each.key.value)) != path[depth]]
        if near := misspelling(path[depth], others):
            step.hint(
                "misspelt-target-key",
                f"`{field}` has '{near}' and no '{path[depth]}', so the payload's value is used",
            )

    def _from_devices(self, step: Step, module: Operation) -> Attribute | str:
        """The answer, or advice if there is none."""
        from transformd.interpreter.tuning.devices import inventory_of

        inventory, (first, *rest) = inventory_of(module), self.keys
        hints = step.interpreter.log.hints
        if inventory.mentions_xla(first) and all(code != _XLA_HINT for code, _, _ in hints):
            step.hint(
                _XLA_HINT,
                "XLA_CPU and XLA_GPU devices are deprecated, and are read as CPU and GPU",
                "name the devices CPU and GPU; TensorFlow compiles for them with jit_compile=True",
            )
        if description := inventory.describe(first):
            found, depth = dlti.follow(description, rest)
            if depth == len(rest):
                return self._as_asked(found)
        return inventory.advice(self.keys)

    def _as_asked(self, found: Attribute) -> Attribute:
        """An integer that was given with no type takes the param's, if it fits."""
        wanted = self.associated_attr.type.holds
        if isinstance(wanted, IntegerType) and isinstance(found, IntegerAttr):
            typed = IntegerAttr(found.value, wanted)
            return typed if typed.value == found.value and found.type is not I1 else found
        return found


def _dead_end(reached: Attribute, keys: Sequence[Attribute], depth: int) -> str:
    if isinstance(reached, Queryable):
        return f"key {keys[depth]} has no DLTI-mapping per attr: {reached}"
    path = ",".join(map(str, keys[:depth]))
    return f"got non-DLTI-queryable attribute upon looking up keys [{path}] at op"


def _advice(step: Step, target: Operation, keys: Sequence[Attribute], on_devices: list[str]) -> str:
    given, scopes = step.interpreter.target, list(dlti.scopes(target))
    if not keys or not (given or scopes or on_devices):
        return (
            'a query needs keys, and either an attribute such as #dlti.map<"key" = 1> around its '
            "op or a `target` in the request"
        )
    parts = (
        [_choices(given.attribute, given.keys_for(keys), "the request's target")] if given else []
    )
    parts += [_choices(scope.attribute, keys, f"'{scope.name}'") for scope in scopes[:1]]
    for scope in scopes[1:]:
        if dlti.follow(scope.attribute, keys).depth == len(keys):
            parts.append(
                f"'{scope.name}' on the '{scope.op.name}' at {scope.op.location.position} holds "
                f"this key, but '{scopes[0].name}' shadows it: only the nearest DLTI attribute "
                "is consulted"
            )
            break
    from transformd.ir.dialects import tf_devices

    if scopes and tf_devices.holder_of(target):
        parts.append(f"'{scopes[0].name}' shadows 'tf.devices', which is therefore not consulted")
    return sentences(parts + on_devices)


def _choices(description: Attribute, keys: Sequence[Attribute], name: str) -> str:
    reached, depth = dlti.follow(description, keys)
    place = f"under [{', '.join(map(str, keys[:depth]))}] in {name}" if depth else f"in {name}"
    if isinstance(reached, Queryable):
        return f"the keys {place} are: {', '.join(map(str, reached.mapping)) or 'none'}"
    return f"the value {place} is {reached}, which has no keys"
