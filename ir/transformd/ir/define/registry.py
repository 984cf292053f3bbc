"""Finds the declaration behind a name. A dialect's modules load on first use."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from transformd.ir.core import Attribute, Type
    from transformd.ir.define.op import Op
    from transformd.ir.text import Parser

    AttributeParser = Callable[[Parser], Attribute]
    TypeParser = Callable[[Parser], Type]

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Dialect:
    """`modules` load in turn until a name is found, starting with its `home`, if it has one.

    `upstream_ops` are all of MLIR's names, where only some are built. `advice` gives the help for
    a name that MLIR does not have, and `syntax_advice` for an op whose text does not parse.
    """

    modules: Sequence[str]
    upstream_ops: Callable[[], Collection[str]] = tuple
    advice: Callable[[str], str | None] = lambda name: None
    syntax_advice: Callable[[str], str | None] = lambda name: None
    home: Callable[[str], str | None] = lambda name: None


_BUILT_IN = (
    "affine arith bufferization builtin cf complex dlti func index linalg math memref ml_program "
    "scf tensor ub vector"
)
dialects = {name: Dialect([f"transformd.ir.dialects.{name}"]) for name in _BUILT_IN.split()}
_SOLVER_OPS = (
    "apply_func array.broadcast array.select array.store bv.add bv.and bv.ashr bv.cmp bv.concat "
    "bv.constant bv.extract bv.lshr bv.mul bv.neg bv.not bv.or bv.repeat bv.sdiv bv.shl bv.smod "
    "bv.srem bv.udiv bv.urem bv.xor bv2int check exists forall int2bv pop push reset set_logic "
    "solver"
)
dialects["smt"] = Dialect(
    ["transformd.ir.dialects.smt"], lambda: [f"smt.{name}" for name in _SOLVER_OPS.split()]
)

ops: dict[str, type[Op]] = {}
passes: dict[str, Any] = {}
pass_packages: list[str] = []
"""In each, the module `foo_bar` declares the pass `foo-bar`."""
_attribute_parsers: dict[str, AttributeParser] = {}
_type_parsers: dict[str, TypeParser] = {}


class NameTaken(Exception):
    """Two declarations have one name."""


def register(noun: str, table: dict[str, Entry], name: str, entry: Entry) -> Entry:
    if table.setdefault(name, entry) is not entry:
        owner = getattr(table[name], "__module__", "another module")
        raise NameTaken(f"the {noun} '{name}' is already declared, by {owner}")
    return entry


def attribute_parser(mnemonic: str) -> Callable[[AttributeParser], AttributeParser]:
    """Registers what reads the text after `#mnemonic`."""
    return lambda parse: _attribute_parsers.setdefault(mnemonic, parse)


def type_parser(mnemonic: str) -> Callable[[TypeParser], TypeParser]:
    """Registers what reads the text after `!mnemonic`."""
    return lambda parse: _type_parsers.setdefault(mnemonic, parse)


def find_op(name: str) -> type[Op] | None:
    return ops.get(name) or _load_until(ops, name)


def find_attribute_parser(mnemonic: str) -> AttributeParser | None:
    return _attribute_parsers.get(mnemonic) or _load_until(_attribute_parsers, mnemonic)


def find_type_parser(mnemonic: str) -> TypeParser | None:
    return _type_parsers.get(mnemonic) or _load_until(_type_parsers, mnemonic)


def find_pass(name: str) -> Any:
    for package in pass_packages:
        if name not in passes and (module := _pass_modules(package).get(name)):
            import_module(module)
    return passes.get(name)


def pass_names() -> list[str]:
    return sorted({*passes, *(name for each in pass_packages for name in _pass_modules(each))})


@cache
def _pass_modules(package: str) -> dict[str, str]:
    folders = import_module(package).__path__
    stems = [file.stem for folder in folders for file in Path(folder).glob("[!_]*.py")]
    return {stem.replace("_", "-"): f"{package}.{stem}" for stem in stems}


def mnemonics(kind: str) -> Collection[str]:
    """The names of each "attribute" or "type" of the modules loaded so far."""
    return _attribute_parsers if kind == "attribute" else _type_parsers


def load(dialect: str) -> None:
    """Loads a dialect's first module, which holds what the whole dialect needs."""
    import_module(dialects[dialect].modules[0])


def all_ops() -> dict[str, type[Op]]:
    for dialect in dialects.values():
        for module in dialect.modules:
            import_module(module)
    return dict(sorted(ops.items()))


def _load_until(table: dict[str, Entry], name: str) -> Entry | None:
    dialect = dialects.get(name.partition(".")[0])
    if dialect is None:
        return None
    home = dialect.home(name)
    for module in [home, *dialect.modules] if home else dialect.modules:
        import_module(module)
        if name in table:
            return table[name]
    return None


def syntax_advice(op_name: str) -> str | None:
    dialect = dialects.get(op_name.partition(".")[0])
    return dialect.syntax_advice(op_name) if dialect else None
