"""A dialect: a namespace of ops, attributes and types, and the modules that say what they do."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass

from transformd.ir.define import registry


@dataclass(eq=False, repr=False)
class Dialect:
    """`Dialect("my").register()` closes the namespace: an unknown `my.*` name becomes an error.

    An op registers itself when its class is declared, as does each function under a decorator
    of `registry`. The module names here only put that off until the first use.
    """

    name: str
    modules: Sequence[str] = ()
    """They declare its ops, attributes and types, and load in turn until a name is found."""
    _: KW_ONLY
    rules: str | None = None
    """The module of its folds, canonicalization patterns and constants."""
    models: str | None = None
    """The module of its interface models, besides each interface's `home`."""
    semantics: str | None = None
    """The module of what its ops compute."""
    passes: str | None = None
    """A package in which the module `foo_bar` declares the pass `foo-bar`."""
    is_open: bool = False
    """Whether its undeclared ops, attributes and types are kept as written, in generic form."""
    opaque_symbols: Collection[str] = ()
    """If given, the only attributes (`#name`) and types (`!name`) that an open dialect keeps so."""
    home: Callable[[str], str | None] | None = None
    """The one of `modules` that declares an op, so that the others need not load."""
    upstream_ops: Callable[[], Collection[str]] = tuple
    """All of MLIR's names, where only some are built."""
    advice: Callable[[str], str | None] = lambda name: None
    """The help for a name that MLIR does not have."""
    syntax_advice: Callable[[str], str | None] = lambda name: None
    """The help for an op whose text does not parse."""

    def register(self) -> Dialect:
        if self.passes and registry.pass_names():  # the first package need not be listed yet
            registry.require_new_passes(self.passes)
        registry.register("dialect", registry.all_dialects, self.name, self)
        if not self.is_open:
            registry.dialects[self.name] = self
        return self
