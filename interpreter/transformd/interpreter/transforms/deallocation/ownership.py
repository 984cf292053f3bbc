"""Ends each block with a `bufferization.dealloc` of the buffers that it owns.

A block owns a buffer if it has to free it. An `i1` says so at run time, and travels with the buffer
through branches and out of regions. A region only borrows what it captures or is given as an init.
A function borrows its arguments, and its caller owns what it returns.
"""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.aliases import exposes_memory, outlives
from transformd.interpreter.analysis.buffer_flow import view_base
from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.legality.buffers import BorrowedResultsMayBeCopied
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.deallocation.building import (
    Entry,
    boolean,
    both,
    branch,
    dealloc,
    differ,
)
from transformd.interpreter.transforms.deallocation.liveness import LiveBuffers
from transformd.ir.core import (
    I1,
    Block,
    FunctionType,
    MemRefType,
    Operation,
    Region,
    Symbols,
    UnknownOp,
    UnrankedMemRefType,
    Value,
)
from transformd.ir.core.attributes import DictionaryAttr
from transformd.ir.core.dominance import reverse_postorder
from transformd.ir.core.traits import ANY_EFFECTS, NoTerminator, QualifiesBody, RecursiveEffects
from transformd.ir.define import Op
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, bufferization, cf, func, memref
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import MemoryEffects, is_buffer, own_effects
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch, exits
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.rewrite import Point, Rewriter

_BUFFERS = MemRefType | UnrankedMemRefType
_MANUAL = "bufferization.manual_deallocation"


def insert_deallocations(rewriter: Rewriter, root: Operation, *, is_dynamic: bool) -> None:
    """With `is_dynamic`, a private function returns whether its caller owns each buffer."""
    ops, symbols = root.walk(), Symbols()
    functions = [
        op
        for op in ops
        if isinstance(op, FunctionLike) and not op.is_declaration
        if isinstance(op, func.Func) or any(map(_has_buffer, op.walk()))  # and so, no script
    ]
    dynamic: set[Operation | None] = set()
    if is_dynamic:
        dynamic = {each for each in functions if each.sym_visibility == "private"}
        dynamic -= {symbols.lookup(op, op.value) for op in ops if isinstance(op, func.Constant)}
    for function in functions:
        results = function.function_type.results
        if function not in dynamic and any(isinstance(each, _BUFFERS) for each in results):
            require(rewriter, BorrowedResultsMayBeCopied(function))
    for function in functions:
        _Function(rewriter, function, symbols, dynamic).run()


class _Function:
    def __init__(
        self, rewriter: Rewriter, op: FunctionLike, symbols: Symbols, dynamic: set[Operation | None]
    ) -> None:
        self.rewriter, self.op, self.symbols, self.dynamic = rewriter, op, symbols, dynamic
        ops = op.walk_preorder()[1:]
        for each in ops:
            _refuse_unclear(each)
        self.live = LiveBuffers(ops)
        self.handed_on: dict[Value, Value] = {}
        """Whether a buffer is owned in the later blocks of the region that defines it."""

    def run(self) -> None:
        function = self.op
        self.visit(function.body)
        if function in self.dynamic:
            type = function.function_type
            added = sum(isinstance(each, _BUFFERS) for each in type.results)
            attributes = function.res_attrs
            self.rewriter.update(
                function,
                function_type=FunctionType(type.inputs, (*type.results, *[I1] * added)),
                res_attrs=attributes and (*attributes, *[DictionaryAttr(())] * added),
            )

    def visit(self, region: Region) -> None:
        blocks = region.blocks
        if len(blocks) > 1:
            blocks = list(dict.fromkeys([*reverse_postorder(region), *blocks]))
        for block in blocks:
            _Owner(self, block).run()


class _Owner:
    """One block, and what it owns."""

    def __init__(self, function: _Function, block: Block) -> None:
        self.function, self.block, self.rewriter = function, block, function.rewriter
        self.owned: dict[Value, Value | None] = {}
        """None where that depends on which of several buffers an op chose."""
        self.candidates: list[Value] = []
        """Between them, they name each allocation that the block may have to free."""

    def run(self) -> None:
        *body, end = self.block
        self.rewriter.point = Point.start(self.block)
        self._receive()
        for op in body:
            self._visit(op)
        self._visit_regions(end)
        self.rewriter.set_before(end)
        if isinstance(end, cf.CondBranch):
            self._fork(end)
        elif isinstance(end, cf.Jump) and len(end.successors) == 1:
            self._jump(end)
        elif end.successors:
            raise end.bare_error(
                "Terminators with more than one successor are not supported!"
                if any(map(is_buffer, end.operands))
                else "only BranchOpInterface operations with exactly one successor are supported "
                "yet",
                "deallocate before lowering scf.index_switch, or branch with cf.cond_br",
            )
        else:
            self._leave(end)

    def _take(self, buffer: Value, condition: Value) -> None:
        self.owned[buffer] = condition
        self.candidates.append(buffer)

    def _constant_at_top(self, truth: bool) -> Value:
        with self.rewriter.at(Point.start(self.block)):
            return boolean(self.rewriter, truth)

    def _receive(self) -> None:
        block, rewriter = self.block, self.rewriter
        region, holder = block.region, block.parent
        assert region and holder
        for buffer in self.function.live.on_entry(block):
            rewriter.location = buffer.location
            if buffer in self.function.handed_on and buffer.block and buffer.block.region is region:
                self._take(buffer, self.function.handed_on[buffer])
            else:
                self.owned[buffer] = boolean(rewriter, False)
        for buffer in _buffers(block.arguments):
            rewriter.location = buffer.location
            if block is not region.entry or RegionBranch.of(holder):
                self._take(buffer, rewriter.add_argument(block, I1))
            elif holder is self.function.op:
                self._take(buffer, boolean(rewriter, False))
            else:
                self.owned[buffer] = boolean(rewriter, False)

    def _visit_regions(self, op: Operation) -> None:
        if op.traits.isdisjoint((NoTerminator, QualifiesBody)) and not isinstance(
            op, UnknownOp | FunctionLike
        ):
            for region in op.regions:
                if not region.is_implied:
                    self.function.visit(region)

    def _visit(self, op: Operation) -> None:
        if op.regions:
            self._visit_regions(op)
            if RegionBranch.of(op) or LoopLike.of(op):
                self._control_flow(op)
                return
        if call := CallLike.of(op):
            self._call(call)
        elif _has_buffer(op):
            self.rewriter.set_before(op)
            self._effects(op)
            for result in op.results:
                if is_buffer(result) and result not in self.owned:
                    self.owned[result] = self._inherited(op)

    def _control_flow(self, op: Operation) -> None:
        self.rewriter.location = op.location
        borrowed = self._constant_at_top(False)
        if inits := _buffers(op.operands):
            assert isinstance(op, Op)
            field = op.schema.operands[-1].name
            self.rewriter.update(op, **{field: [*getattr(op, field), *[borrowed] * len(inits)]})
        self._take_results(op)

    def _take_results(self, op: Operation) -> None:
        for buffer in _buffers(op.results):
            op.results.append(Value(I1, op, len(op.results)))
            self._take(buffer, op.results[-1])
            self.rewriter.modified(op)

    def _call(self, call: CallLike) -> None:
        op, name, function = call.op, call.callee(), self.function
        if isinstance(name, str) and function.symbols.lookup(op, name) in function.dynamic:
            self._take_results(op)
            return
        self.rewriter.set_before(op)
        always = boolean(self.rewriter, True)
        for buffer in _buffers(op.results):
            self._take(buffer, always)

    def _effects(self, op: Operation) -> None:
        if (access := SubsetOp.of(op)) and access.is_insertion and is_buffer(access.part):
            self._escapes(op, access.part, "the buffer that it stores is not used once it is freed")
        for each in _buffers(op.operands) if exposes_memory(op) else ():
            if outlives(op, view_base(each).block):
                self._escapes(op, each, "its result is not used once its buffer is freed")
        if op.effects().isdisjoint(("allocate", "free")):
            return
        for effect in own_effects(op):
            buffer = effect.target
            if isinstance(buffer, Value) and effect.kind == "free":
                self._freed_by_hand(op, buffer)
            elif isinstance(buffer, Value) and effect.kind == "allocate":
                if isinstance(op, memref.Alloca) or _MANUAL in op.attributes:
                    self.owned[buffer] = self._constant_at_top(False)
                else:
                    self._take(buffer, self._constant_at_top(True))

    def _escapes(self, op: Operation, buffer: Value, claim: str) -> None:
        maker, is_owned = view_base(buffer).op, self.owned.get(buffer)
        is_outer = buffer.block is not self.block  # it is borrowed here, whoever owns it
        if maker and is_outer and _MANUAL not in maker.attributes:
            is_owned = None
        if is_owned is None or constant_int(is_owned) != 0:
            condition = Condition(op, claim)
            condition.way_out = f"mark its allocation with `{_MANUAL}`, and free it by hand"
            require(self.rewriter, condition)

    def _freed_by_hand(self, op: Operation, buffer: Value) -> None:
        if _MANUAL not in op.attributes:
            raise op.bare_error(
                "memory free side-effect on MemRef value not supported!",
                f"remove it, or mark it and its allocation with `{_MANUAL}`",
            )
        if is_owned := self.owned.get(buffer):
            is_free = differ(self.rewriter, is_owned, boolean(self.rewriter, True))
            message = "expected that the block does not have ownership"
            self.rewriter.create(cf.Assert, arg=is_free, msg=message)

    def _inherited(self, op: Operation) -> Value | None:
        """A view is owned if what it looks into is. What is loaded from memory is borrowed."""
        sources = _buffers(op.operands)
        homes = [each.block for each in sources if each.block]
        if SubsetOp.of(op) or all(b is not self.block and b.ancestor_of(op) for b in homes):
            return boolean(self.rewriter, False)
        conditions = [self.owned.get(each) for each in sources]
        first = conditions[0]
        return first if all(_agree(first, each) for each in conditions) else None

    # The ends of a block.

    def _entries(self) -> list[Entry]:
        return [(_base(self.rewriter, each), self._condition(each)) for each in self.candidates]

    def _condition(self, buffer: Value) -> Value:
        condition = self.owned[buffer]
        assert condition
        return condition

    def _free_before(
        self, jump: cf.Jump, successor: int, entries: list[Entry]
    ) -> tuple[bufferization.Dealloc, int]:
        """Retains what the successor is given, which is counted, and what it goes on to use."""
        passed = _buffers([jump.operands[at] for at in jump.successor_operands()[successor]])
        needed = self.function.live.on_entry(jump.successors[successor])
        return dealloc(self.rewriter, entries, passed + needed), len(passed)

    def _hand_on(self, conditions: dict[Value, Value]) -> None:
        own = {buffer: when for buffer, when in conditions.items() if buffer.block is self.block}
        self.function.handed_on |= own

    def _jump(self, jump: cf.Jump) -> None:
        op, passed = self._free_before(jump, 0, self._entries())
        jump.pass_also(0, op.results[:passed])
        self.rewriter.modified(jump)
        self._hand_on(dict(zip(op.retained, op.results, strict=True)))

    def _fork(self, jump: cf.CondBranch) -> None:
        rewriter, entries, test = self.rewriter, self._entries(), jump.condition
        sides: list[dict[Value, Value]] = []
        for successor in range(2):
            guarded = []
            for buffer, condition in entries:
                taken = differ(rewriter, boolean(rewriter, True), test) if successor else test
                guarded.append((buffer, both(rewriter, condition, taken)))
            op, passed = self._free_before(jump, successor, guarded)
            sides.append(dict(zip(op.retained, op.results, strict=True)))
            jump.pass_also(successor, [sides[-1][each] for each in op.retained[:passed]])
        rewriter.modified(jump)
        then, otherwise = sides
        common = {
            buffer: select(rewriter, test, then[buffer], condition)
            for buffer, condition in otherwise.items()
            if buffer in then
        }
        self._hand_on(then | otherwise | common)

    def _leave(self, end: Operation) -> None:
        function, rewriter = self.function, self.rewriter
        gives_away = self.block.parent is function.op and function.op not in function.dynamic
        if gives_away:
            values = [self._own(each) if is_buffer(each) else each for each in end.operands]
            if values != end.operands:
                rewriter.set_operands(end, values)
        retained = _buffers(end.operands)
        if self.candidates or retained:
            op = dealloc(rewriter, self._entries(), retained)
            if retained and not gives_away:
                rewriter.set_operands(end, [*end.operands, *op.results])

    def _own(self, buffer: Value) -> Value:
        """The buffer where the block owns it, and else a copy."""
        rewriter = self.rewriter
        condition = self.owned[buffer] or self._chosen_condition(buffer)
        if condition and constant_int(condition):
            return buffer

        def copy() -> Value:
            return rewriter.create(bufferization.Clone, input=buffer, output=buffer.type).output

        if condition:
            mine = branch(rewriter, condition, lambda: buffer, copy, type=buffer.type).results[0]
        else:
            mine = copy()
        self._take(mine, boolean(rewriter, True))
        return mine

    def _chosen_condition(self, buffer: Value) -> Value | None:
        if choice := buffer.defined_by(arith.Select):
            first, second = self.owned.get(choice.true_value), self.owned.get(choice.false_value)
            if first and second:
                return select(self.rewriter, choice.condition, first, second)
        return None


def _buffers(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if is_buffer(value)]


def _has_buffer(op: Operation) -> bool:
    return any(map(is_buffer, op.operands)) or any(map(is_buffer, op.results))


def _agree(first: Value | None, second: Value | None) -> bool:
    if first is None or second is None or first is second:
        return first is second
    known = constant_int(first)
    return known is not None and known == constant_int(second)


def _base(rewriter: Rewriter, buffer: Value) -> Value:
    """The whole allocation that a buffer looks into, since only that may be freed."""
    type = buffer.type
    if isinstance(type, UnrankedMemRefType):
        type = MemRefType((), type.element, None, type.memory_space)
        buffer = rewriter.create(
            memref.ReinterpretCast, source=buffer, offsets=[0], sizes=[], strides=[], result=type
        ).result
    assert isinstance(type, MemRefType)
    if strided_layout(type) is None:  # it has no views that leave out a part
        return buffer
    kind = memref.ExtractStridedMetadata
    return rewriter.insert(kind([buffer], kind.part_types(type))).results[0]


def _may_do_anything(op: Operation) -> bool:
    if op.own_effects != ANY_EFFECTS or RecursiveEffects in op.traits:
        return False
    is_described = op.effects() != ANY_EFFECTS or MemoryEffects.of(op) or CallLike.of(op)
    return not is_described and _has_buffer(op)


def _refuse_unclear(op: Operation) -> None:
    """Refuses an op from which it cannot be told who has to free a buffer."""
    if isinstance(op, bufferization.Dealloc):
        raise op.bare_error("No deallocation operations must be present when running this pass!")
    if isinstance(op, UnknownOp) or _may_do_anything(op):
        raise op.bare_error(
            "ops with unknown memory side effects are not supported",
            f"'{op.name}' might allocate or free a buffer: lower it first",
        )
    if op.regions and not RegionBranch.of(op) and not isinstance(op, FunctionLike):
        ends = [end for region in op.regions for end in exits(region)]
        yields = NoTerminator not in op.traits and any(_buffers(end.operands) for end in ends)
        if yields or (RecursiveEffects in op.traits and _buffers(op.results)):
            raise op.bare_error(
                "All operations with attached regions need to implement the "
                "RegionBranchOpInterface."
            )
