"""Each transform op as an attribute: `structured.match` is `transform.structured.match`.

functions.pyi shows them to editors, and `stubs.py` writes it.
"""

from __future__ import annotations

from collections.abc import Mapping
from inspect import Signature
from typing import Any

from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.ops import upstream_ops
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.define import Op, registry
from transformd.schedule.signatures import (
    PREFIX,
    functions,
    is_function,
    parameters_of,
    signature_of,
    summary,
)


class Functions:
    def _call(self, kind: type[Op], given: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Function:
        return _member(self, PREFIX, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_members("")]


class Function:
    """A transform op, the ops whose names go on from its name, or both."""

    def __init__(self, owner: Functions, name: str) -> None:
        self._owner, self._name = owner, name
        self._kind = registry.find_op(name) if name in _names() else None
        if self._kind and is_function(self._kind):
            self.__doc__ = summary(self._kind)
            self.__signature__: Signature = signature_of[self._kind]

    def __getattr__(self, name: str) -> Function:
        return _member(self._owner, f"{self._name}.", name)

    def __dir__(self) -> list[str]:
        return _members(f"{self._name.removeprefix(PREFIX)}.")

    def __repr__(self) -> str:
        return f"{self._name}{vars(self).get('__signature__', '.*')}"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._kind is None:
            raise TypeError(f"{self._name} is no op, but the start of: {', '.join(dir(self))}")
        if Foreign in self._kind.traits:
            raise TypeError(f"'{self._name}' is not supported by the builtin engine")
        if not is_function(self._kind):
            raise TypeError(
                f"{self._name} is no function: use Python's own control flow, or `apply_text`"
            )
        try:
            given = self.__signature__.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{error}: {self!r}") from None
        names = {name: field.name for name, field in parameters_of(self._kind).items()}
        return self._owner._call(self._kind, {names.get(k, k): v for k, v in given.items()})


def _names() -> list[str]:
    """Those of the transform ops that are built, whether or not they are loaded."""
    built = [name for name, module in upstream_ops().items() if module]
    return [*built, *(name for name in registry.ops if name.startswith(PREFIX))]


def _member(owner: Functions, prefix: str, part: str) -> Function:
    if part.startswith("_"):
        raise AttributeError(part)
    name = prefix + part.removesuffix("_")
    if any(f"{each}.".startswith(f"{name}.") for each in _names()):
        return Function(owner, name)
    if any(f"{each}.".startswith(f"{name}.") for each in upstream_ops()):
        raise AttributeError(f"'{name}' is not supported by the builtin engine")
    near = did_you_mean(name, _names())
    raise AttributeError(f"there is no transform op '{name}'{f'; {near}' if near else ''}")


def _members(prefix: str) -> list[str]:
    rests = [name.removeprefix(prefix) for name in functions() if name.startswith(prefix)]
    return sorted({rest.partition(".")[0] for rest in rests})
