"""The resolve-shaped-type-result-dims pass."""

from __future__ import annotations

from transformd.interpreter.passes.registered.resolve_ranked_shaped_type_result_dims import (
    ResolveRankedShapeTypeResultDimsPass,
)


class ResolveShapedTypeResultDimsPass(
    ResolveRankedShapeTypeResultDimsPass, name="resolve-shaped-type-result-dims"
):
    """The same as resolve-ranked-shaped-type-result-dims, for the ops that are built in."""
