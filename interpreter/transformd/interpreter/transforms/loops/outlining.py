"""Moves an op into a function of its own."""

from __future__ import annotations

from itertools import chain, count

from transformd.interpreter.analysis.aliases import exposes_memory, outlives
from transformd.interpreter.analysis.buffer_flow import Fate
from transformd.interpreter.analysis.stack_frames import is_frame, repeats_in_frame, stack_buffers
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import (
    INDEX,
    Block,
    FunctionType,
    Operation,
    RankedTensorType,
    Region,
    Value,
)
from transformd.ir.core.symbols import Symbols
from transformd.ir.core.traits import Isolated, SymbolTable, Terminator
from transformd.ir.dialects import arith, func, memref, scf
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.rewrite import Point, Rewriter


class StaysInside(Condition):
    """That a stack buffer is done with once the outlined op ends. Asked only where it may leave."""

    way_out = "allocate it in front of the outlined op, or on the heap"
    kind = "undefined_behavior"

    def __init__(self, op: memref.Alloca) -> None:
        super().__init__(op, "the stack buffer is not used after the new function returns")


class Outliner:
    """Names its functions `name`, `name_0`, `name_1` and so on, passing over those in use."""

    def __init__(self, rewriter: Rewriter, name: str) -> None:
        self.rewriter = rewriter
        self._symbols = Symbols()
        self._name = name
        self._suffixes = count()

    def outline(self, op: Operation) -> tuple[func.Func, func.Call]:
        """The call stands in an `scf.execute_region`, where `op` was."""
        rewriter, caller = self.rewriter, op.enclosing(FunctionLike)
        if len(op.regions) != 1 or op.traits & {Isolated, Terminator}:
            raise CannotApply(f"'{op.name}' is not a loop, or another op around one region")
        if not (caller and caller.parent and SymbolTable in caller.parent.traits):
            raise CannotApply("it is not inside a function of a module")
        for buffer in () if is_frame(op) else stack_buffers(op):
            if self._may_leave(buffer, op):
                self._keep_in_caller(buffer, op)
        inside = dict.fromkeys(op.walk())
        used = dict.fromkeys(value for inner in inside for value in inner.operands)
        captured = [value for value in used if not op.defines_inside(value)]
        for value in captured:
            if isinstance(value.type, RankedTensorType):  # a call may get a copy of it
                require_readable(rewriter, value)
        function = self._declare(caller, caller.parent, captured, op)
        body, wrapped = function.body.entry, Block()
        with rewriter.at(Point.before(op), op.location):
            wrapper = rewriter.create(
                scf.ExecuteRegion, outputs=op.result_types, body=Region([wrapped])
            )
            for old, new in zip(op.results, wrapper.results, strict=True):
                rewriter.replace_uses(old, new)
            rewriter.move(op, Point.end(body))
            rewriter.point = Point.end(body)
            rewriter.insert(func.Return(op.results))
            for value, argument in zip(captured, body.arguments, strict=True):
                rewriter.point = Point.start(body)
                constant = value.defined_by(arith.Constant) if value.type is INDEX else None
                local = rewriter.clone(constant).result if constant else argument
                rewriter.replace_uses(value, local, inside.__contains__)
            rewriter.point = Point.end(wrapped)
            call = rewriter.create(
                func.Call, callee=function.sym_name, arguments=captured, outputs=op.result_types
            )
            rewriter.insert(scf.Yield(call.results))
        return function, call

    def _may_leave(self, buffer: memref.Alloca, op: Operation) -> bool:
        fate = Fate(buffer.memref, self._symbols)
        if fate.is_stored or not all(map(op.contains, fate.users)):
            return True
        exposing = filter(exposes_memory, fate.users)
        return any(outlives(user, block) for user in exposing for block in op.regions[0].blocks)

    def _keep_in_caller(self, buffer: memref.Alloca, op: Operation) -> None:
        """It becomes an argument, if one buffer made in front of `op` can stand for it."""
        is_plain = all(map(RegionBranch.of, filter(op.contains, buffer.ancestors())))
        is_single = is_plain and not repeats_in_frame(buffer, within=op)
        # A size may be valid only under the branch that guards it.
        is_unguarded = isinstance(op, scf.ExecuteRegion) and buffer.block is op.body.entry
        has_sizes = is_unguarded and not any(map(op.defines_inside, buffer.operands))
        if is_single and (has_sizes or not buffer.operands):
            self.rewriter.move(buffer, Point.before(op))
        else:
            require(self.rewriter, StaysInside(buffer))

    def _declare(
        self, caller: Operation, module: Operation, captured: list[Value], op: Operation
    ) -> func.Func:
        taken = self._symbols.table(module)
        names = chain([self._name], (f"{self._name}_{suffix}" for suffix in self._suffixes))
        name = next(each for each in names if each not in taken)
        types = tuple(value.type for value in captured)
        with self.rewriter.at(Point.before(caller), op.location):
            taken[name] = function = self.rewriter.create(
                func.Func,
                sym_name=name,
                function_type=FunctionType(types, tuple(op.result_types)),
                body=Region([Block(types, op.location)]),
            )
        return function
