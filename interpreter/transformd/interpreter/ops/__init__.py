"""The transform ops: thin layers from handles to `transforms`.

Importing this package makes the transform dialect known. Its modules load only when a script names
one of their ops.
"""

from __future__ import annotations

import os
from functools import cache

from transformd.interpreter.ops.spellings import advice_on_name, advice_on_syntax
from transformd.ir.define.dialect import Dialect


@cache
def upstream_ops() -> dict[str, str | None]:
    """The transform ops that MLIR 22 has, each with the module here that builds it, if one does."""
    with open(os.path.join(os.path.dirname(__file__), "upstream_ops.txt")) as file:
        rows = file.readlines()
    return {name: f"{__name__}.{rest[0]}" if rest else None for name, *rest in map(str.split, rows)}


Dialect(
    "transform",
    list(dict.fromkeys([f"{__name__}.core.sequences", *filter(None, upstream_ops().values())])),
    home=upstream_ops().get,
    upstream_ops=upstream_ops,
    advice=advice_on_name,
    syntax_advice=advice_on_syntax,
).register()
