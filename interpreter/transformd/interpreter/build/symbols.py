"""Names for new symbols."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import chain, count


def unused_names(taken: Container[str], stem: str) -> Iterator[str]:
    """`stem`, `stem_0`, `stem_1` and so on, as MLIR's SymbolTable renames, less those taken."""
    names = chain([stem], (f"{stem}_{suffix}" for suffix in count()))
    return (name for name in names if name not in taken)
