"""Ops that make masks, and the op that applies one."""

from __future__ import annotations

from typing import Self

from transformd.ir.core import Block, Operation, Region, Value
from transformd.ir.core.traits import (
    ClosedRegions,
    Pure,
    QualifiesBody,
    RecursiveEffects,
    Terminator,
)
from transformd.ir.define import (
    Op,
    attribute,
    operand,
    operands_of,
    optional_operand,
    region,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import AnyType, Bool, Index, Vector
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects.vector.common import Mask1, Maskable, extents_of, refusal
from transformd.ir.text import Draft, Parser, Printer


class ConstantMask(Op, name="vector.constant_mask", traits=(Pure,)):
    """True in the box of the given sizes that starts at the origin."""

    sizes = attribute(I64Array, key="mask_dim_sizes")
    result = result_of(Vector.of(Bool))
    syntax = "sizes attributes ':' type(result)"

    def verify(self) -> None:
        type, sizes = self.result.type, self.sizes
        if not type.rank:
            if len(sizes) != 1:
                raise self.bare_error("array attr must have length 1 for 0-D vectors")
            if sizes[0] not in (0, 1):
                raise self.bare_error("mask dim size must be either 0 or 1 for 0-D vectors")
            return
        if len(sizes) != type.rank:
            raise self.error("must specify array attr of size equal vector result rank")
        for size, extent in zip(sizes, extents_of(type), strict=True):
            if not 0 <= size <= extent.size:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if extent.scalable and size not in (0, extent.size):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(sizes) and not all(sizes):
            raise self.error(
                "expected all mask dim sizes to be zeros, "
                "as a result of conjunction with zero mask dim"
            )


class CreateMask(Op, name="vector.create_mask", traits=(Pure,)):
    """True in the box of the computed sizes that starts at the origin."""

    sizes = operands_of(Index)
    result = result_of(Vector.of(Bool))
    syntax = "sizes attributes ':' type(result)"

    def verify(self) -> None:
        rank = self.result.type.rank
        if not rank and len(self.sizes) != 1:
            raise self.error("must specify exactly one operand for 0-D create_mask")
        if rank and len(self.sizes) != rank:
            raise self.error("must specify an operand for each result vector dimension")


class Yield(Op, name="vector.yield", traits=(Pure, Terminator)):
    """Ends the region of a `vector.mask`."""

    values = operands_of(AnyType)
    syntax = "attributes [values ':' type(values)]"


class Mask(Op, name="vector.mask", traits=(RecursiveEffects, ClosedRegions, QualifiesBody)):
    """Runs one op on the lanes where `mask` is true. The others take `passthru`."""

    mask = operand(Mask1)
    passthru = optional_operand(AnyType)
    outputs = results_of()
    body = region("one")

    @classmethod
    def around(cls, op: Operation, mask: Value, passthru: Value | None = None) -> Self:
        """A detached mask around an op that is detached and unused."""
        body = Region()
        block = body.add(Block())
        block.insert(op)
        block.insert(Yield.build(op.location, values=op.results))
        return cls.build(
            op.location, mask=mask, passthru=passthru, outputs=op.result_types, body=body
        )

    @property
    def masked(self) -> Operation | None:
        """None if the region only yields."""
        block = self.body.entry
        return None if block.first is block.last else block.first

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["mask"] = [p.use()]
        draft.operands["passthru"] = [p.use()] if p.accept(",") else []
        body = p.region(nonempty=True)
        last = body.entry.last
        if not isinstance(last, Yield):
            values = last.results if last and last is body.entry.first else []
            body.entry.insert(Yield.build(draft.location, values=values))
        draft.regions["body"] = [body]
        draft.attributes |= p.optional_dictionary()
        draft.types["mask"] = [p.colon_type()]
        results = draft.types["outputs"] = p.optional_result_types()
        if draft.operands["passthru"]:
            if not results:
                raise refusal(p, draft, cls, "expects a result if passthru operand is provided")
            draft.types["passthru"] = results[:1]

    def print(self, p: Printer) -> str:
        first = self.body.entry.first
        assert first
        inner = p.unlocated(first).strip()
        inner = inner.partition(" = ")[2] if first.results else inner
        return (
            f" {p.values(self.operands)} {{ {inner} }}{p.attributes(self)} : {p(self.mask.type)}"
            f"{p.result_types(self.result_types)}"
        )

    def verify(self) -> None:
        block = self.body.entry
        if block.arguments:
            raise self.error("region should have no arguments")
        if block.first is None:
            raise self.error("expects a terminator within the mask region")
        if block.first.next not in (None, block.last):
            raise self.error("expects only one operation to mask")
        if not isinstance(block.last, Yield):
            raise self.error("expects a terminator within the mask region")
        if len(block.last.operands) != len(self.results):
            raise self.error("expects number of results to match mask region yielded values")
        if block.last.operand_types != self.result_types and not self.masked:
            raise self.error("expects the yielded values to have the types of the results")
        if self.masked and not isinstance(self.masked, Maskable):
            raise self.error("expects a MaskableOpInterface within the mask region")

    def verify_regions(self) -> None:
        masked = self.masked
        if not isinstance(masked, Maskable):
            return
        if len(masked.results) != len(self.results):
            raise self.error(
                "expects number of results to match maskable operation number of results"
            )
        if masked.results != self.body.entry.terminator.operands:
            raise self.error(
                "expects all the results from the MaskableOpInterface to match all the values "
                "returned by the terminator"
            )
        if masked.result_types != self.result_types:
            raise self.error("expects result type to match maskable operation result type")
        if self.mask.type is not masked.mask_type:
            raise self.error(f"expects a '{masked.mask_type}' mask for the maskable operation")
        if self.passthru and not masked.takes_passthru:
            raise self.error("doesn't expect a passthru argument for this maskable operation")
        if self.passthru and [self.passthru.type] != self.result_types:
            raise self.error("expects passthru type to match result type")
