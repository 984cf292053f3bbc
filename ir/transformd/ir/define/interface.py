"""What generic code may ask of an op, and how the answer is found: MLIR's op interfaces.

An interface is a direct subclass of `Interface`. A model is a subclass of the interface that
answers for some kinds of op. It may be registered from anywhere, and serves their subclasses too.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar, Self, TypeVar

from transformd.ir.core import Operation
from transformd.ir.define import registry

ModelT = TypeVar("ModelT", bound=type["Interface"])


class Interface:
    """`View.of(op)` gives the op's model of the interface `View`, or None if it has none.

    A model says which ops it takes by annotating `op`.
    """

    home: ClassVar[str] = "transformd.ir.models.{dialect}"
    """The module that registers a dialect's built-in models. It is imported on first use."""

    _models: ClassVar[dict[type[Operation], Any]]
    _by_kind: ClassVar[dict[type[Operation], Any]]

    def __init__(self, op: Operation) -> None:
        self.op = op

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if Interface in cls.__bases__:
            cls._models, cls._by_kind = {}, {}

    @classmethod
    def of(cls, op: Operation | None) -> Self | None:
        if op is None:
            return None
        kind = type(op)
        if kind not in cls._by_kind:
            cls._find(kind, op.dialect)
        model = cls._by_kind[kind]
        return model(op) if model else None

    @classmethod
    def is_implemented_by(cls, kind: type[Operation]) -> bool:
        cls._find(kind, kind.name.partition(".")[0])
        return cls._by_kind[kind] is not None

    @classmethod
    def _find(cls, kind: type[Operation], dialect: str) -> None:
        _import_if_present(cls.home.format(dialect=dialect))
        registry.load_part(dialect, "models")
        models = (cls._models[base] for base in kind.__mro__ if base in cls._models)
        cls._by_kind[kind] = next(models, None)


def model_for(*kinds: type[Operation]) -> Callable[[ModelT], ModelT]:
    """Registers the decorated class as these ops' model of the interface that it extends."""

    def register(model: ModelT) -> ModelT:
        for kind in kinds:
            if kind in model._models:
                taken = model._models[kind].__qualname__
                raise ValueError(f"{kind.__qualname__} already has the model {taken}")
            model._models[kind] = model
        model._by_kind.clear()
        return model

    return register


def _import_if_present(module: str) -> None:
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
