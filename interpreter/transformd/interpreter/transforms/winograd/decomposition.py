"""Spells each of Winograd's transforms as loops over tiles, with a product on either side."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.interpreter.analysis.winograd import Matrix, matrices, transposed
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import dim, empty_tensor, insert_slice, shaped_type
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.interpreter.transforms.winograd.convolution import number
from transformd.ir.core import (
    DYNAMIC,
    AffineMap,
    Block,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    Operation,
    RankedTensorType,
    Region,
    Value,
)
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, linalg, scf, tensor
from transformd.ir.rewrite import Point, Rewriter


def decompose_winograd(rewriter: Rewriter, op: linalg.Winograd) -> Operation:
    """Returns the outermost loop."""
    is_output = isinstance(op, linalg.WinogradOutputTransform)
    tile = shaped_type(op.operands[0 if is_output else 1]).shape[:2]
    element = shaped_type(op.operands[0]).element
    if not isinstance(element, FloatType):
        raise CannotApply("its elements must be floats, since the transforms take fractions")
    if DYNAMIC in tile:
        raise CannotApply("the size of its tiles must be static")
    stage = _Stage(rewriter, op, element, tile)
    if isinstance(op, linalg.WinogradFilterTransform):
        loop = stage.of_filter()
    else:
        loop = stage.of_output() if is_output else stage.of_input()
    rewriter.replace(op, loop.results)
    return loop


class _Stage:
    """An axis along which a tile has one element is not transformed."""

    def __init__(
        self, rewriter: Rewriter, op: linalg.Winograd, element: FloatType, tile: Sequence[int]
    ) -> None:
        self.rewriter, self.element, self.tile = rewriter, element, tile
        self.source, self.output = op.operands
        m, r = op.m_and_r
        self.matrices = matrices(m, r)
        self.steps = [1 if size == 1 else m for size in tile]
        self.window = [1 if size == 1 else r for size in tile]

    def of_filter(self) -> scf.For:
        def body(point: list[Value], into: Value) -> Value:
            filter, channel = point
            part = self._part(self.source, [filter, zero, zero, channel], 1, self.window)
            part = self._products(part, self.matrices.filter, self._zero())
            return self._put(part, into, [zero, zero, channel, filter], 0)

        zero = index_constant(self.rewriter, 0)
        return self._nest(zero, self.source, (0, 3), body)

    def of_input(self) -> scf.For:
        def body(point: list[Value], into: Value) -> Value:
            part = self._part(self.source, self._corner(point), 1, self.tile)
            part = self._products(part, self.matrices.input, self._zero())
            return self._put(part, into, [0, 0, *point], 0)

        return self._nest(index_constant(self.rewriter, 0), self.output, range(2, 6), body)

    def of_output(self) -> scf.For:
        scale = self.matrices.scale ** sum(size != 1 for size in self.tile)

        def body(point: list[Value], into: Value) -> Value:
            part = self._part(self.source, [0, 0, *point], 0, self.tile)
            zero, corner = self._zero(), self._corner(point)
            old = self._part(into, corner, 1, self.steps)
            part = self._products(part, self.matrices.output, zero, old if scale == 1 else None)
            return self._put(
                part if scale == 1 else self._scaled(part, scale, old), into, corner, 1
            )

        return self._nest(index_constant(self.rewriter, 0), self.source, range(2, 6), body)

    def _nest(
        self,
        zero: Value,
        of: Value,
        axes: Sequence[int],
        body: Callable[[list[Value], Value], Value],
    ) -> scf.For:
        """Loops along some axes of `of`, which carry the output."""
        rewriter, carried, loops = self.rewriter, self.output, list[scf.For]()
        ends = [as_value(rewriter, dim(rewriter, of, axis)) for axis in axes]
        one = index_constant(rewriter, 1)
        with rewriter.at(rewriter.point):
            for end in ends:
                loop = rewriter.insert(scf.For.empty(rewriter.location, zero, end, one, [carried]))
                if loops:
                    rewriter.create(scf.Yield, values=loop.results)
                loops.append(loop)
                rewriter.point, [carried] = Point.end(loop.body.entry), loop.iter_args
            made = body([each.induction_variable for each in loops], carried)
            rewriter.create(scf.Yield, values=[made])
        return loops[0]

    def _corner(self, point: list[Value]) -> list[Value]:
        """Where a tile starts in an image."""
        starts = [
            apply_map(self.rewriter, AffineMap(1, 0, (Dim(0) * step,)), [index])
            for index, step in zip(point, self.steps, strict=False)
        ]
        return [point[2], *starts, point[3]]

    def _part(
        self, whole: Value, offsets: Sequence[OpFoldResult], axis: int, shape: Sequence[int]
    ) -> Value:
        """The matrix that lies along `axis` and the next."""
        return self.rewriter.create(
            tensor.ExtractSlice,
            source=whole,
            offsets=offsets,
            sizes=_spread(shape, axis, len(offsets)),
            strides=[1] * len(offsets),
            result=RankedTensorType(tuple(shape), self.element),
        ).result

    def _put(self, part: Value, whole: Value, offsets: Sequence[OpFoldResult], axis: int) -> Value:
        sizes = _spread(shaped_type(part).shape, axis, len(offsets))
        return insert_slice(self.rewriter, part, whole, offsets, sizes)

    def _zero(self) -> Value:
        return number(self.rewriter, 0, self.element)

    def _products(
        self, part: Value, matrix: Matrix, zero: Value, onto: Value | None = None
    ) -> Value:
        """`matrix @ part @ matrix^T`, added to `onto`."""
        rewriter = self.rewriter
        axes = [axis for axis, size in enumerate(self.tile) if size != 1]
        for axis in axes:
            init = onto if axis == axes[-1] else None
            if init is None:
                shape = list(shaped_type(part).shape)
                shape[axis] = len(matrix)
                empty = empty_tensor(rewriter, shape, self.element)
                init = rewriter.create(linalg.Fill, inputs=[zero], outputs=[empty]).results[0]
            known = self._constant(transposed(matrix) if axis else matrix)
            inputs = [part, known] if axis else [known, part]
            part = rewriter.create(linalg.Matmul, inputs=inputs, outputs=[init]).results[0]
        return part if axes or onto is None else self._scaled(part, 1, onto)

    def _constant(self, matrix: Matrix) -> Value:
        type = RankedTensorType((len(matrix), len(matrix[0])), self.element)
        entries = [FloatAttr.of(float(entry), self.element) for row in matrix for entry in row]
        value = DenseElementsAttr.of(type, entries)
        return self.rewriter.create(arith.Constant, value=value, result=type).result

    def _scaled(self, part: Value, scale: int, onto: Value) -> Value:
        """`scale * part + onto`"""
        location = self.rewriter.location
        body = Block([self.element] * 3, location)
        factor, element, old = body.arguments
        product = body.insert(arith.MulF.build(location, lhs=factor, rhs=element))
        total = body.insert(arith.AddF.build(location, lhs=product.result, rhs=old))
        body.insert(linalg.Yield.build(location, values=total.results))
        inputs = [number(self.rewriter, scale, self.element), part]
        maps = [AffineMap.selecting(2, ()), *[AffineMap.identity(2)] * 2]
        generic = linalg.Generic.of(inputs, [onto], maps, [linalg.PARALLEL] * 2, Region([body]))
        return self.rewriter.insert(generic).results[0]


def _spread(shape: Sequence[int], axis: int, rank: int) -> list[int]:
    return [*[1] * axis, *shape, *[1] * (rank - axis - 2)]
