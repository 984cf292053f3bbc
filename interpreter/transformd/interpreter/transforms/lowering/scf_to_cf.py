"""Replaces structured control flow by blocks and branches, in one sweep that moves each op once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from transformd.interpreter.analysis.bounds import constant_lower_bound, constant_upper_bound
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.regions import replace_by_block, splice
from transformd.interpreter.build.rules import folder
from transformd.interpreter.transforms.loops.parallel import forall_to_parallel
from transformd.interpreter.transforms.loops.parts import literal
from transformd.ir.core import (
    I1,
    I32,
    I64,
    INDEX,
    Attribute,
    Block,
    IntegerType,
    OpaqueAttr,
    Operation,
    Region,
    Value,
)
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.dialects import arith, cf, scf
from transformd.ir.dialects.arith.kinds import IntegerPredicate
from transformd.ir.rewrite import Point, Rewriter

_LOWERED = (
    scf.For,
    scf.If,
    scf.While,
    scf.Parallel,
    scf.Forall,
    scf.IndexSwitch,
    scf.ExecuteRegion,
)
# The ops of a loop are made without `build`, which would take a third of the time.
_PLAIN_SUM = arith.AddI.schema.defaults
_BELOW = [IntegerPredicate.encode(predicate) for predicate in ("slt", "ult")]


def lower_to_branches(rewriter: Rewriter, root: Operation) -> None:
    # The bounds of an index can be read only while the loops around it stand.
    flags = {op: _flag_type(op) for op in root.walk() if isinstance(op, scf.IndexSwitch)}
    _lower_inside(rewriter, root, flags)


def _lower_inside(
    rewriter: Rewriter, op: Operation, flags: Mapping[scf.IndexSwitch, IntegerType]
) -> None:
    for region in op.regions:
        if region.blocks:
            _Layout(rewriter, region, flags).flatten()


class _Layout:
    """Lays out the blocks of one region anew, in the order of the text."""

    def __init__(
        self, rewriter: Rewriter, region: Region, flags: Mapping[scf.IndexSwitch, IntegerType]
    ) -> None:
        self.rewriter = rewriter
        self.flags = flags
        self.region = region
        self.block = region.blocks[0]
        """The block that is being filled."""

    def flatten(self) -> None:
        for block in self._take(self.region):
            self._fill(self._open(block))

    def _open(self, block: Block) -> Block:
        self.block = self.rewriter.add_block(self.region, block)
        return block

    def _take(self, region: Region) -> list[Block]:
        return self.rewriter.take_region(region).blocks

    def _fill(self, source: Block) -> None:
        """Lowers the ops of `source`, which go on from the current block."""
        for op in source:
            self._add(op)

    def _add(self, op: Operation) -> None:
        rewriter = self.rewriter
        if op.block is not self.block:
            rewriter.move(op, Point.end(self.block))
        if not op.regions:
            return
        if not isinstance(op, _LOWERED):
            _lower_inside(rewriter, op, self.flags)
            return
        if isinstance(op, scf.Forall):
            if op.results:
                raise op.bare_error(
                    "failed to legalize operation 'scf.forall' that was explicitly marked illegal",
                    "a loop with shared outputs must be bufferized first",
                )
            if not op.rank:
                inner = op.body.entry.without_terminator()
                replace_by_block(rewriter, op, op.body.entry)
                for each in inner:
                    self._add(each)
                return
            op = forall_to_parallel(rewriter, op)
        if isinstance(op, scf.Parallel):
            op = _sequential(rewriter, op)
        rewriter.set_before(op)
        if isinstance(op, scf.For):
            results = self._for(op)
        elif isinstance(op, scf.If):
            results = self._if(op)
        elif isinstance(op, scf.While):
            results = self._while(op)
        elif isinstance(op, scf.IndexSwitch):
            results = self._switch(op)
        else:
            results = self._execute(op)
        rewriter.replace(op, results)

    def _jump(self, target: Block, values: Sequence[Value], like: Operation) -> Operation:
        return self.rewriter.insert(cf.Branch(values, (), None, (), [target], like.location))

    def _fork(self, test: Value, yes: Block, no: Block, values: Sequence[Value] = ()) -> Operation:
        sizes: dict[str, Attribute] = {
            "operandSegmentSizes": dense_array_of(I32, (1, len(values), 0))
        }
        return self.rewriter.insert(cf.CondBranch([test, *values], (), sizes, (), [yes, no]))

    def _take_exit(self, owner: Operation) -> list[Value]:
        """Removes the terminator of the current block, and builds in its place from now on."""
        end = self.block.terminator
        values = list(end.operands)
        self.rewriter.erase(end)
        self.rewriter.point, self.rewriter.location = Point.end(self.block), owner.location
        return values

    def _inline(self, owner: Operation, blocks: Sequence[Block], then: Block) -> None:
        """Each `scf.yield` of `blocks` goes on to `then`."""
        for block in blocks:
            self._fill(self._open(block))
            if isinstance(self.block.last, scf.Yield):
                self._jump(then, self._take_exit(owner), owner)

    def _for(self, op: scf.For) -> list[Value]:
        rewriter, (lower, upper, step, *inits) = self.rewriter, op.operands
        [head] = self._take(op.body)
        counter, body, after = head.arguments[0], Block(), Block()
        self._jump(head, [lower, *inits], op)
        self._open(head)
        self._open(body)
        self._fill(head)
        carried = self._take_exit(op)
        if _may_wrap(op):
            step = binary(rewriter, arith.MinUI, step, binary(rewriter, arith.SubI, upper, counter))
        following = rewriter.insert(arith.AddI([counter, step], [step.type], _PLAIN_SUM.copy()))
        back = self._jump(head, [following.results[0], *carried], op)
        if op.attributes:
            back.attributes.update(_llvm_attributes(op))
        rewriter.point = Point.end(head)
        below = {"predicate": _BELOW[op.is_unsigned]}
        self._fork(
            rewriter.insert(arith.CmpI([counter, upper], [I1], below)).results[0], body, after
        )
        self._open(after)
        return head.arguments[1:]

    def _if(self, op: scf.If) -> list[Value]:
        while folder.fold(op, self.rewriter) is True:
            pass
        join = Block(op.result_types, op.location)
        yes, no = self._take(op.then_region), self._take(op.else_region)
        self._fork(op.condition, yes[0], no[0] if no else join)
        self._inline(op, yes + no, join)
        self._open(join)
        if op.results:
            self.rewriter.point, after = Point.end(join), Block()
            self._jump(after, (), op)
            self._open(after)
        return join.arguments

    def _execute(self, op: Operation) -> list[Value]:
        blocks, after = self._take(op.regions[0]), Block(op.result_types, op.location)
        self._jump(blocks[0], (), op)
        self._inline(op, blocks, after)
        return self._open(after).arguments

    def _switch(self, op: scf.IndexSwitch) -> list[Value]:
        default, *cases = [self._take(region)[0] for region in op.regions]
        after, type = Block(op.result_types, op.location), self.flags[op]
        self.rewriter.create(
            cf.Switch,
            flag=self.rewriter.insert(arith.IndexCast([op.arg], [type])).results[0],
            case_values=cf.case_values(op.cases, type) if cases else None,
            case_operand_segments=[0] * len(cases),
            default_destination=default,
            case_destinations=cases,
        )
        self._inline(op, [*cases, default], after)
        return self._open(after).arguments

    def _while(self, op: scf.While) -> list[Value]:
        [head], [body], after = self._take(op.before), self._take(op.after), Block()
        is_do_while = body.first is body.last and body.terminator.operands == body.arguments
        self._jump(head, op.operands, op)
        self._fill(self._open(head))
        test, *values = self._take_exit(self.block.terminator)
        back = self._fork(test, head if is_do_while else body, after, values)
        if is_do_while:
            self.rewriter.erase(body.terminator)
        else:
            self._fill(self._open(body))
            end = self.block.terminator
            back = self._jump(head, self._take_exit(end), end)
        back.attributes.update(_llvm_attributes(op))
        self._open(after)
        return values


def _sequential(rewriter: Rewriter, op: scf.Parallel) -> scf.For:
    """Replaces `op` by a nest of loops that carry its reductions. Returns the outermost."""
    rewriter.set_before(op)
    nest: list[scf.For] = []
    carried = op.init_vals
    for bounds in zip(op.lower_bounds, op.upper_bounds, op.steps, strict=True):
        loop = rewriter.insert(scf.For.empty(op.location, *bounds, carried))
        if nest:
            rewriter.create(scf.Yield, values=loop.results)
        nest.append(loop)
        rewriter.point, carried = Point.end(loop.body.entry), loop.iter_args
    end = op.body.entry.terminator
    totals = [
        splice(rewriter, region.entry, Point.before(end), [total, end.operands[number]])[0]
        for number, (region, total) in enumerate(zip(end.regions, carried, strict=True))
    ]
    rewriter.set_operands(end, totals)
    point = [loop.induction_variable for loop in nest]
    rewriter.create(scf.Yield, values=splice(rewriter, op.body.entry, rewriter.point, point))
    nest[-1].attributes.update(_llvm_attributes(op))
    rewriter.replace(op, nest[0].results)
    return nest[0]


def _llvm_attributes(op: Operation) -> dict[str, Attribute]:
    """Such as a loop annotation, which LLVM looks for on the branch back."""
    return {
        key: value
        for key, value in op.attributes.items()
        if isinstance(value, OpaqueAttr) and value.spelling.lstrip("#").startswith("llvm.")
    }


def _may_wrap(op: scf.For) -> bool:
    """Whether the step past the last iteration may overflow, so that the loop would go on."""
    type = op.step.type
    if type is INDEX or (step := literal(op, op.step)) == 1:
        return False
    assert isinstance(type, IntegerType)
    upper, limit = literal(op, op.upper_bound), 1 << type.width - (not op.is_unsigned)
    return upper is None or step is None or upper - 1 + step >= limit


def _flag_type(op: scf.IndexSwitch) -> IntegerType:
    """mlir-opt always takes i32, in which two indices may be equal that are not."""
    ends = [constant_lower_bound(op.arg), constant_upper_bound(op.arg), *op.cases]
    return I32 if all(end is not None and -(1 << 31) <= end < 1 << 31 for end in ends) else I64
