"""What an operand or a result may be. Descriptions are the ones that mlir-opt's errors use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from transformd.ir.core import types as t

T_co = TypeVar("T_co", bound=t.Type, covariant=True)
T = TypeVar("T", bound=t.Type)
U = TypeVar("U", bound=t.Type)


class Constraint(Generic[T_co]):
    """`only` is the one type that passes, if there is just one: the syntax may then omit it."""

    def __init__(
        self, description: str, accepts: Callable[[t.Type], bool], only: t.Type | None = None
    ) -> None:
        self.description = description
        self.accepts = accepts
        self.only = only

    def __or__(self: Constraint[T], other: Constraint[U]) -> Constraint[T | U]:
        return Constraint(
            f"{self.description} or {other.description}",
            lambda type: self.accepts(type) or other.accepts(type),
        )

    def where(self: Constraint[T], description: str, test: Callable[[T], bool]) -> Constraint[T]:
        def accepts(type: Any) -> bool:
            return self.accepts(type) and test(type)

        return Constraint(description, accepts)

    def described(self, description: str) -> Constraint[T_co]:
        return Constraint(description, self.accepts, self.only)

    def of(self, element: Constraint[t.Type]) -> Constraint[T_co]:
        """This container, with elements that meet `element`."""
        description = self.description.replace("any type", element.description)
        return self.where(description, lambda type: element.accepts(t.element_of(type)))


def instance_of(kind: type[T], description: str) -> Constraint[T]:
    return Constraint(description, lambda type: isinstance(type, kind))


def exactly(only: T, description: str) -> Constraint[T]:
    return Constraint(description, lambda type: type is only, only)


AnyType = instance_of(t.Type, "any type")
Index = exactly(t.INDEX, "index")
Bool = exactly(t.I1, "1-bit signless integer")
Integer = instance_of(t.IntegerType, "integer")
SignlessInteger = Integer.where("signless integer", lambda type: not type.signedness)
SignlessIntegerOrIndex = SignlessInteger | Index
Float = instance_of(t.FloatType, "floating-point")
Complex = instance_of(t.ComplexType, "complex-type")
Container = instance_of(t.ContainerType, "shaped of any type values")
Shaped = instance_of(t.ShapedType, "shaped of any type values")
Vector = instance_of(t.VectorType, "vector of any type values")
RankedTensor = instance_of(t.RankedTensorType, "ranked tensor of any type values")
UnrankedTensor = instance_of(t.UnrankedTensorType, "unranked tensor of any type values")
Tensor = (RankedTensor | UnrankedTensor).described("tensor of any type values")
MemRef = instance_of(t.MemRefType, "memref of any type values")
UnrankedMemRef = instance_of(t.UnrankedMemRefType, "unranked.memref of any type values")
AnyMemRef = (MemRef | UnrankedMemRef).described("ranked or unranked memref of any type values")


def elementwise(scalar: Constraint[t.Type], description: str) -> Constraint[t.Type]:
    """A scalar, or a vector or tensor of them."""
    return (scalar | Vector.of(scalar) | Tensor.of(scalar)).described(description)


IntegerLike = elementwise(SignlessIntegerOrIndex, "signless-integer-like")
FloatLike = elementwise(Float, "floating-point-like")
BoolLike = elementwise(Bool, "bool-like")
