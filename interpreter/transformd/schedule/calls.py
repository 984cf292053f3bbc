"""Builds the transform op that one Python call stands for."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from transformd.interpreter.engine.handles import ANY_OP, OpHandleType, ParamType, ValueHandleType
from transformd.interpreter.legality.judge import TRUSTED
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.ir.core import (
    I64,
    UNIT,
    Attribute,
    Block,
    IntegerAttr,
    IntegerType,
    InvalidIR,
    Location,
    Operation,
    Region,
    Type,
    TypeAttr,
    Value,
)
from transformd.ir.define import Op, registry, verify
from transformd.ir.define.fields import AttributeField, MixedField, ValueField
from transformd.ir.define.kinds import TypeValue
from transformd.schedule.arguments import encode
from transformd.schedule.handles import Handle
from transformd.schedule.recording import Recording
from transformd.schedule.result_counts import ResultCount
from transformd.schedule.signatures import ASKS_RESULTS, TRUSTS

_ANY_PARAM = ParamType("any_param")
_TYPES = (ANY_OP, ValueHandleType(), _ANY_PARAM, ParamType(I64), ParamType("type"))
_MOST_RESULTS = 16


class Patterns(NamedTuple):
    """A set of patterns with its options, to give to `apply_patterns`."""

    kind: type[Op]
    attributes: dict[str, Attribute]


def attributes_of(kind: type[Op], given: Mapping[str, Any]) -> dict[str, Attribute]:
    found = {}
    for name, value in given.items():
        field = kind.schema.fields.get(name)
        is_absent = value is None or (value is False and getattr(field, "default", 0) is False)
        if isinstance(field, AttributeField) and not is_absent:
            try:
                found[field.key] = encode(field.kind, value)
            except TypeError as error:
                raise TypeError(f"{kind.name}: {field.key}: {error}") from None
    return found


class Call:
    """`ops` are what it has appended to the script: any casts of its operands, and then its op."""

    def __init__(self, recording: Recording, location: Location) -> None:
        self.recording, self.location = recording, location
        self.ops: list[Operation] = []

    def append(self, kind: type[Op], given: Mapping[str, Any]) -> Op:
        attributes = attributes_of(kind, given) | ({TRUSTED: UNIT} if given.get(TRUSTS) else {})
        fields: dict[str, Any] = {}
        for field in kind.schema.operands:
            fields |= self._operands(kind, field, given.get(field.name))
        errors: list[InvalidIR] = []
        for results in self._result_types(kind, fields, given.get(ASKS_RESULTS)):
            regions = {f.name: self._sets(given.get(f.name, ())) for f in kind.schema.regions}
            op = self._append(kind.build(self.location, attributes, **fields | results | regions))
            try:
                verify(op, symbol_uses=False)
            except InvalidIR as error:
                errors.append(error)
                self.ops.pop().erase()
            else:
                return op
        raise _most_telling(errors)

    def _append(self, op: Op) -> Op:
        self.recording.append(op)
        self.ops.append(op)
        return op

    def value_of(self, handle: object, what: str) -> Value:
        if not isinstance(handle, Handle):
            advice = ": `split_handle` gives a handle to each" * isinstance(handle, Operation)
            raise TypeError(f"{what}: expected a Handle, got {handle!r}{advice}")
        if handle.recording is not self.recording:
            raise ValueError(f"{what}: the handle belongs to another schedule")
        if self.recording.why_invalid(handle.value) == "undone":
            raise ValueError(f"{what}: the step that made the handle was undone")
        return handle.value

    def _operands(self, kind: type[Op], field: ValueField[Any], given: Any) -> dict[str, Any]:
        what = f"{kind.name}: {field.name}"

        def one(handle: object) -> Value:
            value = self.value_of(handle, what)
            if wanted := self._narrower_type(value, field):
                cast = registry.find_op("transform.cast")
                assert cast
                return self._append(cast([value], [wanted], location=self.location)).results[0]
            return value

        if field.arity != "many":
            return {field.name: None if given is None and field.arity != "one" else one(given)}
        if isinstance(given, Handle | str | int):
            raise TypeError(f"{what}: expected a list, got {given!r}")
        given = [] if given is None else list(given)
        if not isinstance(field, MixedField):
            return {field.name: [one(each) for each in given]}
        scalable = [bool(field.scalable) and isinstance(x, list) and len(x) == 1 for x in given]
        entries = [
            x[0] if is_scalable else x for x, is_scalable in zip(given, scalable, strict=True)
        ]
        sizes = [operator.index(x) if hasattr(x, "__index__") else one(x) for x in entries]
        return {field.name: sizes} | (
            {field.scalable: scalable} if field.scalable and sizes else {}
        )

    def _narrower_type(self, value: Value, field: ValueField[Any]) -> Type | None:
        """What to cast an op handle to, where the operand takes only some kinds of op."""
        if field.constraint.accepts(value.type) or not isinstance(value.type, OpHandleType):
            return None
        ops = [] if self.recording.why_invalid(value) else self.recording.payload_of(value)
        types = [field.constraint.only, *(OpHandleType(op.name) for op in ops[:1])]
        fitting = (t for t in types if isinstance(t, OpHandleType) and field.constraint.accepts(t))
        return next(fitting, None)

    def _sets(self, given: Sequence[Any]) -> Region:
        block = Block()
        for each in [given] if isinstance(given, str | Patterns) else given:
            kind, attributes = each if isinstance(each, Patterns) else (_pattern_set(each), {})
            block.insert(kind.build(self.location, attributes))
        return Region([block])

    def _result_types(
        self, kind: type[Op], fields: Mapping[str, Any], asked: int | Sequence[str] | None
    ) -> Iterator[dict[str, Any]]:
        """The likeliest first. The op's verifier picks among them."""
        results = kind.schema.results
        if asked is not None and not isinstance(asked, int):
            yield _spread(results, [_type(text) for text in asked])
            return
        operands = [v for each in fields.values() for v in _listed(each) if isinstance(v, Value)]
        if asked is None and operands and (model := ResultCount.of(kind())):
            is_known = not self.recording.why_invalid(operands[0])
            asked = model.count(self.recording.payload_of(operands[0])) if is_known else 1
        is_fixed = all(each.arity == "one" for each in results)
        counts = [1] if is_fixed else [1, 0, *range(2, _MOST_RESULTS)] if asked is None else [asked]
        choices = [_choices(field, operands) for field in results]
        for choice, count in product(range(len(_TYPES) + 1), counts):
            types = [each[min(choice, len(each) - 1)] for each in choices]
            yield {
                field.name: [type] * count if field.arity == "many" else type
                for field, type in zip(results, types, strict=True)
                if count or field.arity != "optional"
            }


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _choices(field: ValueField[Any], operands: Sequence[Value]) -> list[Type]:
    """A result that may be of any kind is most likely of its operand's."""
    if field.constraint.only:
        return [field.constraint.only]
    fitting = [each for each in _TYPES if field.constraint.accepts(each)] or [ANY_OP]
    own = [value.type for value in operands[-1:] if field.constraint.accepts(value.type)]
    is_op_handle = bool(own) and isinstance(own[0], OpHandleType)
    return [*fitting, *own] if is_op_handle or ANY_OP not in fitting else [*own, *fitting]


def _spread(results: Sequence[ValueField[Any]], types: list[Type]) -> dict[str, Any]:
    spare = len(types) - sum(field.arity == "one" for field in results)
    if spare < 0 or (spare and all(field.arity == "one" for field in results)):
        raise TypeError(f"{ASKS_RESULTS}: expected a type for each result, got {len(types)}")
    found: dict[str, Any] = {}
    for field in results:
        count = 1 if field.arity == "one" else spare
        own, types = types[:count], types[count:]
        found[field.name] = own if field.arity == "many" else next(iter(own), None)
    return found


def _type(text: str) -> Type:
    found = encode(TypeValue, text)
    assert isinstance(found, TypeAttr)
    return found.value


def _pattern_set(name: object) -> type[Op]:
    kind = registry.find_op(f"transform.apply_patterns.{name}") if isinstance(name, str) else None
    if kind is None or not issubclass(kind, PatternSet):
        raise TypeError(f"expected a set of patterns or its name, got {name!r}")
    return kind


def _most_telling(errors: Sequence[InvalidIR]) -> InvalidIR:
    """Each wrong count of results gives much the same error, and the right one gives another."""
    shapes = [re.sub(r"\d+", "", str(error)) for error in errors]
    seen = Counter(shapes)
    return errors[shapes.index(min(seen, key=seen.__getitem__))]


def narrow_params(recording: Recording, op: Operation) -> None:
    """Gives each param the integer type that it turned out to hold, which later ops ask for."""
    for result in op.results:
        if result.type is _ANY_PARAM:
            held = recording.payload_of(result)
            types = {each.type if isinstance(each, IntegerAttr) else None for each in held}
            if len(types) == 1 and isinstance(only := types.pop(), IntegerType):
                result.type = ParamType(only) if only.width <= 64 else _ANY_PARAM
                try:
                    verify(op, symbol_uses=False)
                except InvalidIR:
                    result.type = _ANY_PARAM
