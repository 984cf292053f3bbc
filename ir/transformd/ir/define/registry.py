"""Finds the declaration behind a name. A dialect's modules load on first use."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from transformd.ir.core import Attribute, Location, Operation, Type
    from transformd.ir.define.dialect import Dialect
    from transformd.ir.define.op import Op
    from transformd.ir.text import Parser

    AttributeParser = Callable[[Parser], Attribute]
    TypeParser = Callable[[Parser], Type]
    Materializer = Callable[[Attribute, Type, Location], Operation | None]

Entry = TypeVar("Entry")

all_dialects: dict[str, Dialect] = {}
dialects: dict[str, Dialect] = {}
"""Those that are closed: a name of theirs that is not declared is an error."""
ops: dict[str, type[Op]] = {}
passes: dict[str, Any] = {}
_attribute_parsers: dict[str, AttributeParser] = {}
_type_parsers: dict[str, TypeParser] = {}
_materializers: dict[str, Materializer] = {}


class NameTaken(Exception):
    """Two declarations have one name."""


def register(noun: str, table: dict[str, Entry], name: str, entry: Entry) -> Entry:
    """A notebook may run its cell again, so `__main__` may replace what it declared."""
    module = getattr(entry, "__module__", "")
    if not module.startswith("transformd.") and name not in table:
        _load_rival(table, name)
    taken = table.setdefault(name, entry)
    owner = getattr(taken, "__module__", "")
    if taken is not entry and not owner == module == "__main__":
        where = "" if table is all_dialects else f", by {owner}"
        raise NameTaken(f"the {noun} '{name}' is already declared{where}")
    table[name] = entry
    return entry


def _load_rival(table: dict[str, Any], name: str) -> None:
    """Loads whatever else could declare `name`, so that it is the later one that is refused."""
    dialect = all_dialects.get(name.partition(".")[0])
    if table is passes:
        find_pass(name)
    elif table is _materializers:
        load_part(name, "rules")
    elif dialect and dialect.home:
        import_module(dialect.home(name) or dialect.modules[0])
    else:
        _load_until(table, name)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """An error withdraws the names that were declared outside transformd meanwhile."""
    tables: list[dict[str, Any]] = [ops, passes, _attribute_parsers, _type_parsers, _materializers]
    before, known = [set(table) for table in tables], set(all_dialects)
    try:
        yield
    except BaseException:
        for table, names in zip(tables, before, strict=True):
            for name in table.keys() - names:
                if not table[name].__module__.startswith("transformd."):
                    del table[name]
        for name in all_dialects.keys() - known:
            del all_dialects[name]
            dialects.pop(name, None)
        raise


def attribute_parser(mnemonic: str) -> Callable[[AttributeParser], AttributeParser]:
    """Registers what reads the text after `#mnemonic`."""
    return lambda parse: register("attribute", _attribute_parsers, mnemonic, parse)


def type_parser(mnemonic: str) -> Callable[[TypeParser], TypeParser]:
    """Registers what reads the text after `!mnemonic`."""
    return lambda parse: register("type", _type_parsers, mnemonic, parse)


def constant_materializer(dialect: str) -> Callable[[Materializer], Materializer]:
    """Registers what builds a detached constant for an attribute that the dialect's folds give.

    It is MLIR's `materializeConstant`. A dialect with none gets arith's.
    """
    return lambda build: register("constant materializer", _materializers, dialect, build)


def find_op(name: str) -> type[Op] | None:
    return ops.get(name) or _load_until(ops, name)


def find_attribute_parser(mnemonic: str) -> AttributeParser | None:
    return _attribute_parsers.get(mnemonic) or _load_until(_attribute_parsers, mnemonic)


def find_type_parser(mnemonic: str) -> TypeParser | None:
    return _type_parsers.get(mnemonic) or _load_until(_type_parsers, mnemonic)


def find_materializer(dialect: str) -> Materializer | None:
    """For a dialect whose folds are loaded."""
    return _materializers.get(dialect)


def find_pass(name: str) -> Any:
    if name not in passes and (module := _pass_modules().get(name)):
        import_module(module)
    return passes.get(name)


def pass_names() -> list[str]:
    return sorted({*passes, *_pass_modules()})


def require_new_passes(package: str) -> None:
    known = pass_names()
    for name, _ in _listing(package):
        if name in known:
            raise NameTaken(f"the pass '{name}' is already declared")


def _pass_modules() -> dict[str, str]:
    packages = [each.passes for each in all_dialects.values() if each.passes]
    return {name: module for package in packages for name, module in _listing(package)}


@cache
def _listing(package: str) -> list[tuple[str, str]]:
    folders = import_module(package).__path__
    names = [name for folder in folders for name in os.listdir(folder) if name[0] != "_"]
    stems = [name.removesuffix(".py") for name in names if name.endswith(".py")]
    return [(stem.replace("_", "-"), f"{package}.{stem}") for stem in stems]


def mnemonics(kind: str) -> Collection[str]:
    """The names of each "attribute" or "type" of the modules loaded so far."""
    return _attribute_parsers if kind == "attribute" else _type_parsers


def load(dialect: str) -> None:
    """Loads a dialect's first module, which holds what the whole dialect needs."""
    for module in all_dialects[dialect].modules[:1]:
        import_module(module)


def load_part(dialect: str, part: Literal["rules", "models", "semantics"]) -> None:
    """Loads that part of the dialect's behaviour, if there is such a dialect and it has one."""
    if module := getattr(all_dialects.get(dialect), part, None):
        import_module(module)


def load_all() -> None:
    """Loads all that would load on first use, but for the models in each interface's `home`."""
    all_ops()
    for dialect in [*all_dialects]:
        load_part(dialect, "rules")
        load_part(dialect, "models")
        load_part(dialect, "semantics")
    for name in pass_names():
        find_pass(name)


def all_ops() -> dict[str, type[Op]]:
    for dialect in [*all_dialects.values()]:
        for module in dialect.modules:
            import_module(module)
    return dict(sorted(ops.items()))


def _load_until(table: dict[str, Entry], name: str) -> Entry | None:
    dialect = all_dialects.get(name.partition(".")[0])
    if dialect is None:
        return None
    home = dialect.home and dialect.home(name)
    for module in [home, *dialect.modules] if home else dialect.modules:
        import_module(module)
        if name in table:
            return table[name]
    return None


def syntax_advice(op_name: str) -> str | None:
    dialect = all_dialects.get(op_name.partition(".")[0])
    return dialect.syntax_advice(op_name) if dialect else None
