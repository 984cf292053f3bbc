"""Views of a buffer under another shape."""

from __future__ import annotations

from transformd.ir.core import DYNAMIC, MemRefType, StridedLayoutAttr
from transformd.ir.core.traits import READS
from transformd.ir.define import operand, result_of
from transformd.ir.define.constraints import AnyMemRef, MemRef, SignlessIntegerOrIndex
from transformd.ir.dialects.layouts import is_plain, layout_of, times, with_layout
from transformd.ir.dialects.memref.constraints import Strided
from transformd.ir.dialects.reassociation import (
    Collapsing,
    Expanding,
    Groups,
    Regrouping,
    collapsed_shape,
)
from transformd.ir.dialects.shaped import Hinted

_Extents = MemRef.of(SignlessIntegerOrIndex).where(
    "1D memref of signless integer or index values", lambda type: type.rank == 1
)


class Reshape(Hinted, name="memref.reshape", effects=READS):
    """A view of a contiguous buffer, with the shape that another buffer lists."""

    source = operand(AnyMemRef)
    shape = operand(_Extents)
    result = result_of(AnyMemRef)
    syntax = "source '(' shape ')' attributes ':' functional(operands, results)"

    def verify(self) -> None:
        source, result, (length,) = self.source.type, self.result.type, self.shape.type.shape
        if source.element is not result.element:
            raise self.error(
                "element types of source and destination memref types should be the same"
            )
        for noun, type in (("source", source), ("result", result)):
            if isinstance(type, MemRefType) and not is_plain(type):
                raise self.error(f"{noun} memref type should have identity affine map")
        if isinstance(result, MemRefType) and length == DYNAMIC:
            raise self.error(
                "cannot use shape operand with dynamic length to reshape to statically-ranked "
                "memref type"
            )
        if isinstance(result, MemRefType) and length != result.rank:
            raise self.error("length of shape operand differs from the result's memref rank")


class _Regrouping(Regrouping):
    src = operand(Strided)
    result = result_of(Strided)

    def verify_groups(self, collapsed: MemRefType, expanded: MemRefType) -> None:
        groups, count = self.reassociation, 0
        if len(groups) != collapsed.rank:
            raise self.error(
                f"invalid number of reassociation groups: found {len(groups)}, expected "
                f"{collapsed.rank}"
            )
        for axis, group in enumerate(groups):
            for member in group:
                if member != count:
                    raise self.error("reassociation indices must be contiguous")
                if member >= expanded.rank:
                    raise self.error(f"reassociation index {member} is out of bounds")
                count += 1
            size, (merged,) = collapsed.shape[axis], collapsed_shape(expanded.shape, [group])
            if (size == DYNAMIC) != (merged == DYNAMIC):
                raise self.error(
                    f"collapsed dim ({axis}) must be dynamic if and only if reassociation group "
                    "is dynamic"
                )
            if size != merged:
                raise self.error(
                    f"collapsed dim size ({size}) must equal reassociation group size ({merged})"
                )
        if not groups and any(size != 1 for size in expanded.shape):
            raise self.error("rank 0 memrefs can only be extended/collapsed with/from ones")
        if groups and count != expanded.rank:
            raise self.error(
                f"expanded rank ({expanded.rank}) inconsistent with number of reassociation "
                f"indices ({count})"
            )

    def rank_error(self, complaint: str) -> Exception:
        old, new = self.src.type.rank, self.result.type.rank
        return self.error(f"has source rank {old} and result rank {new}. This is not {complaint}.")


class ExpandShape(Expanding, _Regrouping, name="memref.expand_shape"):
    """A view of a buffer with dimensions split into groups."""

    @staticmethod
    def expanded_type(source: MemRefType, shape: tuple[int, ...], groups: Groups) -> MemRefType:
        if is_plain(source):
            return with_layout(source, shape, None)
        old, strides = layout_of(source), [1] * len(shape)
        for stride, group in zip(old.strides, groups, strict=True):
            running = stride
            for axis in reversed(group):
                strides[axis], running = running, times(running, shape[axis])
        return with_layout(source, shape, StridedLayoutAttr(tuple(strides), old.offset))

    def verify(self) -> None:
        source, result, sizes = self.src.type, self.result.type, self.output_shape
        if source.rank > result.rank:
            raise self.rank_error(f"an expansion ({source.rank} > {result.rank})")
        self.verify_groups(source, result)
        expected = self.expanded_type(source, result.shape, self.reassociation)
        if expected is not result:
            raise self.error(f"expected expanded type to be '{expected}' but found '{result}'")
        if len(sizes) != result.rank:
            raise self.error(
                "expected number of static shape bounds to be equal to the output rank "
                f"({result.rank}) but found {len(sizes)} inputs instead"
            )
        for axis, (size, given) in enumerate(zip(result.shape, sizes, strict=True)):
            if size not in (DYNAMIC, given):
                raise self.error(f"invalid output shape provided at pos {axis}")


class CollapseShape(Collapsing, _Regrouping, name="memref.collapse_shape"):
    """A view of a buffer with groups of neighbouring dimensions merged."""

    @staticmethod
    def collapsed_type(source: MemRefType, groups: Groups) -> MemRefType | None:
        """None if some group is known not to be contiguous."""
        shape = collapsed_shape(source.shape, groups)
        if is_plain(source):
            return with_layout(source, shape, None)
        old, strides = layout_of(source), []
        for group in groups:
            spread = [axis for axis in group[1:] if source.shape[axis] != 1]
            # A `?` may be 1 at run time, and then its stride means nothing.
            is_unknown = spread and source.shape[spread[-1]] == DYNAMIC
            innermost = spread[-1] if spread else group[0]
            running = DYNAMIC if is_unknown else old.strides[innermost]
            strides.append(running)
            for axis in reversed(group[1:]):
                running, outer = times(running, source.shape[axis]), old.strides[axis - 1]
                if (
                    source.shape[axis - 1] != 1
                    and DYNAMIC not in (running, outer)
                    and running != outer
                ):
                    return None
        return with_layout(source, shape, StridedLayoutAttr(tuple(strides), old.offset))

    def verify(self) -> None:
        source, result = self.src.type, self.result.type
        if source.rank < result.rank:
            raise self.rank_error(f"a collapse ({source.rank} < {result.rank})")
        self.verify_groups(result, source)
        if not all(self.reassociation):
            raise self.error("reassociation indices must not be empty")
        expected = self.collapsed_type(source, self.reassociation)
        if expected is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        if expected is not result:
            raise self.error(f"expected collapsed type to be '{expected}' but found '{result}'")
