"""The base of every declared op."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from transformd.ir.core import (
    UNKNOWN,
    Attribute,
    Location,
    Operation,
    Symbols,
)
from transformd.ir.core.traits import NO_EFFECTS, Effects, Pure, Trait
from transformd.ir.define import building, registry
from transformd.ir.define.fields import Field, MixedField, Role
from transformd.ir.define.schema import Schema

if TYPE_CHECKING:
    from transformd.ir.text import Draft, Parser, Printer

MethodT = TypeVar("MethodT", bound=Callable[..., object])

signature_checks: set[object] = set()


def by_signature(method: MethodT) -> MethodT:
    """Marks a `verify` or `print` that reads only types and attributes: it runs once for like ops.

    Such a `print` may also spell the names of the operands. Such a `verify_regions` may also read
    the types of each block's arguments, and the kind and operand types of its terminator. It also
    marks a `parse` that reads no region, and does not look at the names of the operands.
    """
    signature_checks.add(method)
    return method


class _Unbuilt:
    """Stands for a class's schema or one of its fields, until one of them is first read.

    A job declares hundreds of ops and meets a dozen, so the others cost only their classes.
    """

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, op: Op | None, kind: type[Op]) -> Any:
        _build_schema(kind)
        return getattr(kind if op is None else op, self.name)


def _build_schema(kind: type[Op]) -> None:
    sizers: dict[Role, bool] = {
        "operand": kind.operand_group_sizes is not Op.operand_group_sizes,
        "result": kind.result_group_sizes is not Op.result_group_sizes,
    }
    fields = [field.named(name) for name, field in kind._declared.items()]
    schema = Schema(fields, [role for role, own in sizers.items() if own])
    for each in (*fields, *schema.attributes):
        setattr(kind, each.name, property(schema.getter(each)))
    kind.schema = schema


class Op(Operation):
    """Declare fields in the class body, and either a `syntax` or `parse` and `print`.

    A class without a `name` is a base for a family: its fields and traits are inherited. The
    language of `syntax` is in `text/syntax_tree.py`.
    """

    schema: ClassVar[Schema] = Schema((), ())
    syntax: ClassVar[str | None] = None
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix the ops directly inside may omit."""
    _declared: ClassVar[dict[str, Field[Any]]] = {}

    def __init_subclass__(
        cls, name: str | None = None, traits: Iterable[Trait] = (), effects: Effects | None = None
    ) -> None:
        cls.traits, fields = frozenset(traits), dict[str, Field[Any]]()
        for base in cls.__bases__:
            if issubclass(base, Op):
                cls.traits |= base.traits
                fields |= base._declared
        if effects is not None or Pure in cls.traits:
            cls.own_effects = effects or NO_EFFECTS
        for key, declared in vars(cls).items():
            if isinstance(declared, Field):
                assert not hasattr(Op, key) and key != "name", f"{key} is taken: rename the field"
                fields[key] = declared
        cls._declared = fields
        arrays = [a.name for f in fields.values() if type(f) is MixedField for a in f.attributes]
        for key in ("schema", *fields, *arrays):
            setattr(cls, key, _Unbuilt(key))
        if name:
            cls.name = name
            registry.register("op", registry.ops, name, cls)

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        """A detached op from its fields, each given as it reads; give a result as its type.

        Types that the declaration implies may be left out. `extra` holds raw attributes.
        """
        return building.build(cls, cls.schema, location, extra, given)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        """Fills `draft` from the text after the op's name. For ops that have no `syntax`."""
        raise p.error(f"custom op '{cls.name}' has no custom assembly form")

    def print(self, p: Printer) -> str:
        """The text after the op's name, with its leading space. For ops that have no `syntax`."""
        raise NotImplementedError

    def operand_group_sizes(self) -> Sequence[int]:
        """Override where several operand fields vary in length with no `operandSegmentSizes`."""
        raise NotImplementedError

    def result_group_sizes(self) -> Sequence[int]:
        raise NotImplementedError

    def verify_types(self) -> None:
        """Runs before the check of each `like`, so that an op can word a mismatch itself.

        It runs once for like ops, so it may read only types and attributes.
        """

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        """Runs once every op of the enclosing symbol table is known to be valid."""

    def derived_attributes(self) -> dict[str, Attribute]:
        """What the generic form shows besides `attributes`: results that mlir-opt caches there."""
        return {}

    def positions(self, field: str) -> range:
        """Where the named field lies among the op's operands or results."""
        return self.schema.span(self, field)

    @property
    def discardable(self) -> dict[str, Attribute]:
        """The attributes that the op does not declare."""
        own = self.schema.own_keys
        return {key: value for key, value in self.peek_attributes().items() if key not in own}
