"""What is supported, worked out from the declarations themselves."""

from __future__ import annotations

from dataclasses import dataclass
from inspect import cleandoc
from typing import Literal

from transformd.interpreter import plugins
from transformd.interpreter.engine.declare import Foreign, TransformOp
from transformd.interpreter.executor.rules import can_execute, generic_ops
from transformd.interpreter.ops import upstream_ops
from transformd.interpreter.transforms.tiling import Tiling
from transformd.ir.define import Op, registry
from transformd.ir.text.usage import usage

Engine = Literal["builtin", "mlir-opt"]


@dataclass(frozen=True)
class OpSupport:
    name: str
    summary: str
    constraints: list[str]
    read: bool
    tile: bool
    execute: bool
    engine: Engine | None
    """What runs it, for a transform op."""
    usage: str | None = None
    consumes: tuple[str, ...] = ()
    """The operands that a transform op always consumes."""
    plugin: str | None = None
    """The plugin that declares it."""


def dialects() -> list[str]:
    return sorted({*registry.all_dialects, *(name.partition(".")[0] for name in registry.ops)})


def supported_ops(dialect: str | None = None, engine: Engine | None = None) -> list[OpSupport]:
    rows = {
        name: OpSupport(name, "", [], False, False, False, "mlir-opt") for name in upstream_ops()
    }
    rows |= {name: OpSupport(name, "", [], False, False, True, None) for name in generic_ops()}
    rows |= {name: _describe(kind) for name, kind in registry.all_ops().items()}
    return [
        row
        for name, row in sorted(rows.items())
        if dialect in (None, name.partition(".")[0]) and engine in (None, row.engine)
    ]


def _describe(kind: type[Op]) -> OpSupport:
    names_by_constraint: dict[str, list[str]] = {}
    for field in (*kind.schema.operands, *kind.schema.results):
        description = field.constraint.description.replace(" of any type values", "")
        names_by_constraint.setdefault(_PLAIN_WORDS.get(description, description), []).append(
            field.name
        )
    is_transform = kind.name.startswith("transform.")
    return OpSupport(
        name=kind.name,
        summary=" ".join(cleandoc(kind.__doc__ or "").partition("\n\n")[0].split()),
        constraints=[f"{', '.join(names)}: {what}" for what, names in names_by_constraint.items()],
        read=True,
        tile=Tiling.is_implemented_by(kind),
        execute=not is_transform and can_execute(kind),
        engine="mlir-opt" if Foreign in kind.traits else "builtin" if is_transform else None,
        usage=usage(kind),
        consumes=tuple(kind.consumed_fields()) if issubclass(kind, TransformOp) else (),
        plugin=plugins.provider_of(kind),
    )


_PLAIN_WORDS = {
    "TransformHandleTypeInterface instance": "op handle",
    "TransformValueHandleTypeInterface instance": "value handle",
    "TransformParamTypeInterface instance": "param",
}
