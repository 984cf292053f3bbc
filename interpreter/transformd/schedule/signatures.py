"""The Python signature of a transform op, which follows from its fields."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from inspect import Parameter, Signature, cleandoc
from typing import Any

from transformd.interpreter.engine import TransformOp
from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.ops.core.calls import Caller
from transformd.interpreter.ops.core.patterns import ApplyPatterns, PatternSet
from transformd.ir.core import (
    F32,
    I1,
    I32,
    I64,
    TRUE,
    UNIT,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from transformd.ir.core.memo import Memo
from transformd.ir.define import Op, registry
from transformd.ir.define.fields import AttributeField, Field, MixedField
from transformd.ir.define.kinds import Kind

PREFIX = "transform."
ASKS_RESULTS, TRUSTS = "results", "trusted"


class Written(str):
    """An annotation or a default that shows as it is written."""

    __repr__ = str.__str__


def python_name(part: str) -> str:
    return f"{part}_" if keyword.iskeyword(part) else part


def is_function(kind: type[Op]) -> bool:
    """Python has its own control flow, so an op with a body or a callee is no function."""
    if Foreign in kind.traits:
        return False
    if issubclass(kind, PatternSet | ApplyPatterns):
        return True
    return issubclass(kind, TransformOp) and not (kind.schema.regions or issubclass(kind, Caller))


def functions() -> dict[str, type[Op]]:
    """By dotted Python name, such as `structured.match`."""
    return {
        ".".join(map(python_name, name.removeprefix(PREFIX).split("."))): kind
        for name, kind in registry.all_ops().items()
        if name.startswith(PREFIX) and is_function(kind)
    }


def summary(kind: type[Op]) -> str:
    consumed = kind.consumed_fields() if issubclass(kind, TransformOp) else []
    note = f"\n\nConsumes {', '.join(consumed)}." if consumed else ""
    return cleandoc(kind.__doc__ or kind.name) + note


def parameters_of(kind: type[Op]) -> dict[str, Field[Any]]:
    """Operands come first. Each has the name that a script would write for it, if there is one."""
    fields = [each for each in kind.schema.fields.values() if each.role != "result"]
    ordered = sorted(fields, key=lambda field: field.role != "operand")
    return {_written_name(kind, field): field for field in ordered}


def _written_name(kind: type[Op], field: Field[Any]) -> str:
    if isinstance(field, AttributeField) and field.key.isidentifier():
        return python_name(field.key)
    clause = re.search(rf"'(\w+)' \^?{field.name}\b", kind.syntax or "")
    return python_name(clause[1]) if clause and isinstance(field, MixedField) else field.name


@Memo
def signature_of(kind: type[Op]) -> Signature:
    """What is required comes first, then a list if there is just one; the rest needs a keyword."""
    given = [_parameter(name, field) for name, field in parameters_of(kind).items()]
    if len(kind.schema.mixed) > 1:
        given = [p if p.default is p.empty else p.replace(kind=p.KEYWORD_ONLY) for p in given]
    parameters = sorted(given, key=lambda p: (p.kind, p.default is not p.empty))
    if issubclass(kind, PatternSet):
        return Signature(parameters, return_annotation=Written("Patterns"))
    return Signature([*parameters, *_options(kind)], return_annotation=Written(_returns(kind)))


def _options(kind: type[Op]) -> Iterator[Parameter]:
    if kind.schema.results:
        wanted = Written("int | Sequence[str] | None")
        yield Parameter(ASKS_RESULTS, Parameter.KEYWORD_ONLY, default=None, annotation=wanted)
    yield Parameter(TRUSTS, Parameter.KEYWORD_ONLY, default=False, annotation=Written("bool"))


def _parameter(name: str, field: Field[Any]) -> Parameter:
    default: Any = ()
    if isinstance(field, AttributeField):
        annotation = _annotation(field.kind)
        default = Parameter.empty if field.arity == "one" else field.default
        default = Written("...") if isinstance(default, Attribute) else default
    elif field.role == "region":
        annotation = "Sequence[Patterns | str]"
    elif isinstance(field, MixedField):
        annotation = f"Sequence[{'Size' if field.scalable else 'int | Handle'}]"
    elif field.arity == "many":
        annotation = "Sequence[Handle]"
    else:
        annotation, default = "Handle", Parameter.empty if field.arity == "one" else None
    is_option = field.arity == "optional" and field.role == "attribute"
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY if is_option else Parameter.POSITIONAL_OR_KEYWORD,
        default=default,
        annotation=Written(f"{annotation} | None" if default is None else annotation),
    )


def _returns(kind: type[Op]) -> str:
    names = {"one": "Handle", "many": "list[Handle]", "optional": "Handle | None"}
    parts = [names[each.arity] for each in kind.schema.results]
    return f"tuple[{', '.join(parts)}]" if len(parts) > 1 else "".join(parts) or "None"


def _annotation(kind: Kind[Any]) -> str:
    """Found by what the kind accepts, so that a plugin's own kinds need say nothing more."""
    if kind.cases:
        return f"Literal{list(kind.cases)}"
    ones, text = [IntegerAttr(1, I64), IntegerAttr(1, I32)], StringAttr("a")
    samples: dict[str, list[Attribute]] = {
        "bool": [UNIT, TRUE],
        "int": [*ones],
        "str": [text, SymbolRefAttr("a"), TypeAttr(F32)],
        "Mapping[str, Any]": [DictionaryAttr(())],
        "Sequence[bool]": [DenseArrayAttr(I1, (1,))],
        "Sequence[int]": [ArrayAttr((ones[0],)), *(DenseArrayAttr(I64, (1,) * n) for n in (1, 3))],
        "Sequence[str]": [ArrayAttr((text,))],
        "Sequence[Sequence[int]]": [ArrayAttr((ArrayAttr((ones[0],)),))],
    }
    fitting = [name for name, values in samples.items() if any(map(kind.accepts, values))]
    if len(fitting) == 1 and not kind.accepts(AffineMap(0, 0, ())):
        return fitting[0]
    is_list = kind.accepts(ArrayAttr(())) and not kind.accepts(text)
    return "Sequence[Any]" if is_list else "Any"
