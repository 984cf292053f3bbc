"""What the two ways of padding a structured op share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.analysis.affine_sums import is_linear
from transformd.interpreter.build.shapes import as_stated, shaped_type, slice_of
from transformd.interpreter.models.shapes.linalg import StructuredShapes
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import AffineExpr, AffineMap, IRMapping, Value
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter


class Padded(NamedTuple):
    """`results` stand for those of the old op."""

    op: linalg.Structured
    results: list[Value]

    @property
    def pads(self) -> list[tensor.Pad]:
        return [pad for value in self.op.operands if (pad := value.defined_by(tensor.Pad))]


class Ramp(NamedTuple):
    """An index that is `start`, plus a positive multiple of each of some loops."""

    start: int
    factors: dict[int, int]

    def size_for(self, extents: Sequence[int]) -> int:
        """How long an axis must be for loops of these extents."""
        return self.start + 1 + sum(by * (extents[loop] - 1) for loop, by in self.factors.items())


def ramp_of(index: AffineExpr, num_loops: int) -> Ramp | None:
    def at(loop: int | None) -> int:
        point = [int(each == loop) for each in range(num_loops)]
        found = AffineMap(num_loops, 0, (index,)).evaluate(point)
        assert found
        return found[0]

    if not is_linear(index) or index.symbols:
        return None
    factors = {loop: at(loop) - at(None) for loop in index.dims}
    return Ramp(at(None), factors) if all(by > 0 for by in factors.values()) else None


def require_paddable(op: linalg.Structured, growing: Sequence[int]) -> None:
    """The further iterations of each growing loop must lie at the far end of each operand."""
    if not op.has_tensor_semantics:
        raise CannotApply("only ops on tensors can be padded: `structured.promote` pads buffers")
    for number, map in enumerate(op.maps):
        for index in map.results:
            if any(loop in growing for loop in index.dims) and not ramp_of(index, map.num_dims):
                raise CannotApply(
                    f"operand #{number} is indexed by `{index}`, which does not rise steadily: "
                    "leave the loops in that expression unpadded"
                )


def compute_on(rewriter: Rewriter, op: linalg.Structured, operands: Sequence[Value]) -> Padded:
    """A copy of `op` on padded operands, whose results are cut back to size."""
    shapes = [
        as_stated(rewriter, sizes, shaped_type(result).shape)
        for result, sizes in zip(op.results, StructuredShapes(op).reify(rewriter), strict=True)
    ]
    types = [value.type for value in operands[op.num_inputs :]]
    padded = rewriter.insert(IRMapping().clone(op, operands, types))
    results = [
        slice_of(rewriter, result, [0] * len(sizes), sizes)
        for result, sizes in zip(padded.results, shapes, strict=True)
    ]
    return Padded(padded, results)
