"""The parts that an op declares: operands, results, attributes, regions and successors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

from transformd.ir.core import Attribute, Block, Operation, Region, Type, Value
from transformd.ir.define.constraints import AnyType, Constraint, Index
from transformd.ir.define.kinds import BoolArray, I64Array, Kind, Unit
from transformd.ir.define.mixed import OpFoldResult

V = TypeVar("V")
V_co = TypeVar("V_co", covariant=True)
T = TypeVar("T", bound=Type)

Role = Literal["operand", "result", "attribute", "region", "successor"]
Arity = Literal["one", "optional", "many"]
Like = str | tuple[str, Callable[[Any], Type]]
"""Ties a type to another field's: the same type, or a function of it."""


def same_type(type: Type) -> Type:
    return type


class Field(Generic[V_co]):
    """Stands in a class body. `Op` swaps it for a property that gives a `V_co`."""

    name: str

    def __init__(self, role: Role, arity: Arity) -> None:
        self.role = role
        self.arity = arity

    def named(self, name: str) -> Self:
        """A copy, since one field may stand in several classes."""
        field = object.__new__(type(self))
        vars(field).update(vars(self), name=name)
        return field

    if TYPE_CHECKING:

        @overload
        def __get__(self, op: None, owner: type) -> Self: ...
        @overload
        def __get__(self, op: Operation, owner: type) -> V_co: ...
        def __get__(self, op: Any, owner: type) -> Any: ...


class ValueField(Field[V_co]):
    def __init__(
        self, role: Role, arity: Arity, constraint: Constraint[Type], like: Like | None = None
    ) -> None:
        super().__init__(role, arity)
        self.constraint = constraint
        self.like = (like, same_type) if isinstance(like, str) else like


class ResultField(ValueField[V_co]):
    """Reads as a value, and is given as a type."""


class AttributeField(Field[V_co]):
    """`key` is the name in the IR. A `default` that is `stored` shows in the generic form."""

    def __init__(
        self, kind: Kind[Any], arity: Arity, key: str | None, default: Any, stored: bool = False
    ) -> None:
        super().__init__("attribute", arity)
        self.kind = kind
        self.key = key or ""
        self.default = default
        self.stored = stored
        is_absent = default is None or kind is Unit
        self.default_attribute: Attribute | None = None if is_absent else kind.encode(default)

    def named(self, name: str) -> Self:
        field = super().named(name)
        field.key = self.key or name
        return field


class MixedField(ValueField[tuple[OpFoldResult, ...]]):
    """Operands, and an array that has `DYNAMIC` where each of them goes."""

    def __init__(
        self, constraint: Constraint[Type], static: str, scalable: str | None, optional: bool
    ) -> None:
        super().__init__("operand", "many", constraint)
        self.static = static
        self.scalable = scalable
        self.attributes = [_named(static, I64Array, "optional" if optional else "one")]
        if scalable:
            self.attributes.append(_named(scalable, BoolArray, "optional"))


class RegionField(Field[V_co]):
    def __init__(
        self, arity: Arity, blocks: Literal["any", "one", "at most one"], implicit: str | None
    ) -> None:
        super().__init__("region", arity)
        self.blocks = blocks
        self.implicit = implicit


def _named(key: str, kind: Kind[Any], arity: Arity) -> AttributeField[Any]:
    field = AttributeField[Any](kind, arity, key, ())
    field.name = key
    return field


def operand(constraint: Constraint[T], like: Like | None = None) -> Field[Value[T]]:
    return ValueField("operand", "one", constraint, like)


def optional_operand(constraint: Constraint[T], like: Like | None = None) -> Field[Value[T] | None]:
    return ValueField("operand", "optional", constraint, like)


def operands_of(constraint: Constraint[T], like: Like | None = None) -> Field[list[Value[T]]]:
    """With `like` a single field, each has that type; with a variadic one, they pair up."""
    return ValueField("operand", "many", constraint, like)


def mixed_indices(
    static: str,
    constraint: Constraint[Type] = Index,
    *,
    scalable: str | None = None,
    optional: bool = False,
) -> MixedField:
    """`[0, %i]`. The attributes named `static` and `scalable` are declared with it."""
    return MixedField(constraint, static, scalable, optional)


def result_of(constraint: Constraint[T], like: Like | None = None) -> ResultField[Value[T]]:
    return ResultField("result", "one", constraint, like)


def optional_result(
    constraint: Constraint[T], like: Like | None = None
) -> ResultField[Value[T] | None]:
    return ResultField("result", "optional", constraint, like)


def results_of(
    constraint: Constraint[Type] = AnyType, like: Like | None = None
) -> ResultField[list[Value]]:
    return ResultField("result", "many", constraint, like)


def attribute(
    kind: Kind[V], *, default: V | None = None, stored: bool = True, key: str | None = None
) -> Field[V]:
    """Required unless it has a default. Give `key` where the IR's name is not a usable one."""
    is_required = default is None
    arity: Arity = "one" if is_required else "optional"
    return AttributeField(kind, arity, key, default, stored and not is_required)


def optional_attribute(kind: Kind[V], *, key: str | None = None) -> Field[V | None]:
    return AttributeField(kind, "optional", key, None)


def flag(*, key: str | None = None) -> Field[bool]:
    return AttributeField(Unit, "optional", key, False)


def region(
    blocks: Literal["any", "one", "at most one"] = "any", *, implicit: str | None = None
) -> Field[Region]:
    """`implicit` names the terminator, which the custom form may omit where it has no operands."""
    return RegionField("one", blocks, implicit)


def regions_of(
    blocks: Literal["any", "one", "at most one"] = "any", *, implicit: str | None = None
) -> Field[list[Region]]:
    return RegionField("many", blocks, implicit)


def successor() -> Field[Block]:
    return Field("successor", "one")


def successors_of() -> Field[list[Block]]:
    return Field("successor", "many")
