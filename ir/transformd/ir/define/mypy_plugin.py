"""A mypy plugin that types an op's constructors from its fields.

`rewriter.create(Kind, field=...)` and its kin take `**fields: Any`, since no annotation can say
"the fields of `Kind`". This gives each call the signature that the declaration implies, at no cost
when the code runs. A call whose op class is a variable, or that has `**`, is left as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from mypy.nodes import ARG_NAMED, ARG_NAMED_OPT, ARG_STAR2, CallExpr, Decorator, TypeInfo, Var
from mypy.plugin import CheckerPluginInterface, FunctionSigContext, MethodSigContext, Plugin
from mypy.types import (
    AnyType,
    CallableType,
    FunctionLike,
    Instance,
    NoneType,
    Type,
    TypeOfAny,
    UnionType,
    get_proper_type,
)

Context = MethodSigContext | FunctionSigContext

_FIELDS = "transformd.ir.define.fields"
_OP = "transformd.ir.define.op.Op"
_VALUE = "transformd.ir.core.value.Value"
_TAKES_KIND = {"create": 0, "replace_with": 1, "create_folded": 1}
"""By the function's name: which of its arguments is the op class."""


class OpConstructors(Plugin):
    def get_method_signature_hook(self, fullname: str) -> Callable[[Context], FunctionLike] | None:
        name = fullname.rpartition(".")[2]
        if name == "build":
            return _of_build
        if fullname.startswith("transformd.") and name == "update":
            return _of_update
        if fullname.startswith("transformd.") and name in _TAKES_KIND:
            return lambda ctx: _of_kind(ctx, _argument_type(ctx, _TAKES_KIND[name]))
        return None

    get_function_signature_hook = get_method_signature_hook


def _of_build(ctx: Context) -> FunctionLike:
    return _of_kind(ctx, ctx.type if isinstance(ctx, MethodSigContext) else None)


def _of_kind(ctx: Context, kind: Type | None) -> FunctionLike:
    kind = get_proper_type(kind)
    if isinstance(kind, FunctionLike) and kind.is_type_obj():
        return _signature(ctx, kind.type_object(), is_whole=True)
    return ctx.default_signature


def _of_update(ctx: Context) -> FunctionLike:
    op = get_proper_type(_argument_type(ctx, 0))
    if isinstance(op, Instance):
        return _signature(ctx, op.type, is_whole=False)
    return ctx.default_signature


def _argument_type(ctx: Context, number: int) -> Type | None:
    given = ctx.args[number] if number < len(ctx.args) else []
    return ctx.api.get_expression_type(given[0]) if given else None


def _signature(ctx: Context, op: TypeInfo, *, is_whole: bool) -> FunctionLike:
    old, call = ctx.default_signature, ctx.context
    if not (op.has_base(_OP) and isinstance(call, CallExpr) and old.is_kw_arg):
        return old
    if ARG_STAR2 in call.arg_kinds or op.fullname == _OP:
        return old
    fields = dict(_fields(op))
    parameters = {
        name: (_given_as(field, ctx.api), is_whole and _is_one_operand(field))
        for name, field in fields.items()
    }
    if any(field.type.fullname == f"{_FIELDS}.MixedField" for field in fields.values()):
        # These come with a mixed list, under names that its type does not show.
        for name in call.arg_names:
            if name and name.startswith(("static_", "scalable_")):
                parameters.setdefault(name, (AnyType(TypeOfAny.special_form), False))
    if not is_whole:  # a base class shows as properties the fields that its subclasses declare
        for name in call.arg_names:
            if name and isinstance(op.get_method(name), Decorator):
                parameters.setdefault(name, (AnyType(TypeOfAny.special_form), False))
    if "extra" not in old.arg_names and is_whole:
        parameters["extra"] = AnyType(TypeOfAny.special_form), False
    return _with_keywords(old, parameters).with_name(op.name)


def _with_keywords(old: CallableType, parameters: dict[str, tuple[Type, bool]]) -> CallableType:
    kinds = [ARG_NAMED if is_required else ARG_NAMED_OPT for _, is_required in parameters.values()]
    return old.copy_modified(
        arg_types=[*old.arg_types[:-1], *(type for type, _ in parameters.values())],
        arg_kinds=[*old.arg_kinds[:-1], *kinds],
        arg_names=[*old.arg_names[:-1], *parameters],
    )


def _fields(op: TypeInfo) -> Iterator[tuple[str, Instance]]:
    for base in reversed(op.mro):
        for name, symbol in base.names.items():
            type = get_proper_type(symbol.node.type) if isinstance(symbol.node, Var) else None
            if isinstance(type, Instance) and type.type.has_base(f"{_FIELDS}.Field"):
                yield name, type


def _is_result(field: Instance) -> bool:
    return field.type.fullname == f"{_FIELDS}.ResultField"


def _is_one_operand(field: Instance) -> bool:
    reads_as = get_proper_type(field.args[0]) if field.args else None
    is_value = isinstance(reads_as, Instance) and reads_as.type.fullname == _VALUE
    return is_value and not _is_result(field)


def _given_as(field: Instance, api: CheckerPluginInterface) -> Type:
    """A field is given as it reads, but for a result, which is given as its type."""

    def loosened(type: Type) -> Type:
        type = get_proper_type(type)
        if isinstance(type, UnionType):
            return UnionType.make_union([loosened(each) for each in type.items])
        if not isinstance(type, Instance):
            return type
        if type.type.fullname == _VALUE:  # what kind of type it has is the verifier's to say
            any_type = type.type.defn.type_vars[0].upper_bound
            return any_type if _is_result(field) else Instance(type.type, [any_type])
        if type.type.fullname in ("builtins.list", "builtins.tuple", "builtins.frozenset"):
            return api.named_generic_type("typing.Iterable", [loosened(type.args[0])])
        return type

    if not field.args:
        [field] = field.type.bases
    given = loosened(field.args[0])
    return given if _is_one_operand(field) else UnionType.make_union([given, NoneType()])


def plugin(version: str) -> type[Plugin]:
    return OpConstructors
