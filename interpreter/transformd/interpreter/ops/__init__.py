"""The transform ops: thin layers from handles to `transforms`.

Importing this package makes the transform dialect known. Its modules load only when a script names
one of their ops.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from transformd.interpreter.ops.spellings import advice_on_name, advice_on_syntax
from transformd.ir.define.dialect import Dialect


@cache
def upstream_ops() -> dict[str, str | None]:
    """The transform ops that MLIR 22 has, each with the module here that builds it, if one does."""
    rows = Path(__file__).with_name("upstream_ops.txt").read_text().splitlines()
    return {name: f"{__name__}.{rest[0]}" if rest else None for name, *rest in map(str.split, rows)}


Dialect(
    "transform",
    list(dict.fromkeys([f"{__name__}.core.sequences", *filter(None, upstream_ops().values())])),
    home=upstream_ops().get,
    upstream_ops=upstream_ops,
    advice=advice_on_name,
    syntax_advice=advice_on_syntax,
).register()
