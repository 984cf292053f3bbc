"""Has a function write its buffer results into arguments that its callers allocate."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from transformd.interpreter.analysis.aliases import Aliases
from transformd.interpreter.analysis.buffer_flow import Fate, view_base
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.legality.buffers import ResultsMayBeCopied
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.judge import holds, require
from transformd.interpreter.transforms.bufferization.buffer_types import any_layout
from transformd.interpreter.transforms.bufferization.functions import returns_of
from transformd.interpreter.transforms.buffers.stack import needed_alignment
from transformd.ir.core import (
    UNIT,
    DictionaryAttr,
    FunctionType,
    MemRefType,
    Operation,
    Symbols,
    Value,
)
from transformd.ir.dialects import func, memref
from transformd.ir.dialects.layouts import is_plain
from transformd.ir.dialects.slicing import without
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.rewrite import Rewriter

_NO_ATTRIBUTES = DictionaryAttr(())


@dataclass(frozen=True)
class OutParamOptions:
    marks_results: bool
    hoists_static: bool
    hoists_dynamic: bool
    changes_public: bool


def results_to_out_params(rewriter: Rewriter, module: Operation, options: OutParamOptions) -> None:
    """A function that is used as a value stays, since its type is part of other ops."""
    symbols = Symbols()
    calls: dict[Operation | None, list[func.Call]] = {}
    escaping: set[Operation | None] = set()
    for op in module.walk():
        if isinstance(op, func.Call):
            calls.setdefault(symbols.lookup(op, op.callee), []).append(op)
        elif isinstance(op, func.Constant):
            escaping.add(symbols.lookup(op, op.value))
    changes = [
        _Change(rewriter, op, calls.get(op, []), options, symbols)
        for op in module.regions[0].entry
        if isinstance(op, func.Func) and not op.is_declaration and op not in escaping
        if options.changes_public or op.sym_visibility not in (None, "public")
        if any(isinstance(type, MemRefType) for type in op.function_type.results)
    ]
    _find_freed_results(changes)
    aliases = Aliases(Landmarks(rewriter))
    for change in changes:
        change.find_owned(aliases)
    for change in changes:
        change.rewrite_function()
    for change in changes:
        for call in change.calls:
            change.rewrite_call(call)


def _find_freed_results(changes: list[_Change]) -> None:
    """A result that a caller returns in turn is freed if that one is."""
    sources: dict[tuple[Operation | None, int], list[tuple[_Change, int]]] = {}
    pending = []
    for change in changes:
        for call, at in product(change.calls, change.moved):
            fate = Fate(call.results[at], change.symbols)
            if fate.freed_by:
                pending.append((change, at))
            for end in (user for user in fate.users if isinstance(user, func.Return)):
                for position, value in enumerate(end.operands):
                    if value in fate.names:
                        sources.setdefault((end.parent, position), []).append((change, at))
    for change, at in pending:
        change.freed.add(at)
        pending += sources.pop((change.function, at), ())


class _Change:
    """Making one reads the payload. Only its `rewrite_` methods change anything."""

    def __init__(
        self,
        rewriter: Rewriter,
        function: func.Func,
        calls: list[func.Call],
        options: OutParamOptions,
        symbols: Symbols,
    ) -> None:
        self.rewriter, self.function, self.calls = rewriter, function, calls
        self.options, self.symbols = options, symbols
        results = enumerate(function.function_type.results)
        self.moved = {at: type for at, type in results if isinstance(type, MemRefType)}
        self.ends = returns_of(function)
        for type in self.moved.values():
            if not is_plain(type) and type is not any_layout(type, type.memory_space):
                raise function.bare_error(
                    "cannot create out param for result with unsupported layout"
                )
        self.sizes = {at: self._size_arguments(at) for at in self.moved}
        self.freed: set[int] = set()
        """The results that a caller may free."""
        self.owned: set[tuple[Operation, int]] = set()
        """Those of them that the function frees once they are copied, for each `return`."""
        require(rewriter, ResultsMayBeCopied(function, self.ends, calls, list(self.moved)))

    def _size_arguments(self, at: int) -> list[int]:
        """The arguments that give a result's dynamic sizes, for the callers to allocate it."""
        if self.moved[at].is_static or not self.calls:
            return []
        makers = [end.operands[at].defined_by(memref.AllocLike) for end in self.ends]
        choices = {tuple(op.dynamic_sizes) if op else () for op in makers}
        sizes = choices.pop() if len(choices) == 1 else ()
        arguments = self.function.body.entry.arguments
        if self.options.hoists_dynamic and sizes and all(size in arguments for size in sizes):
            return [size.index for size in sizes]
        raise self.calls[0].bare_error(
            "cannot create out param for dynamically shaped result",
            "`hoist-dynamic-allocs` can, where the function allocates it with sizes that are its "
            "arguments",
        )

    def find_owned(self, aliases: Aliases) -> None:
        """A caller may free a result only on some paths, so that alone shows no ownership."""
        for end, at in product(self.ends, sorted(self.freed)):
            value = end.operands[at]
            others = (
                v for v in end.operands if is_buffer(v) and view_base(v) is not view_base(value)
            )
            origins = aliases.origins(value)
            is_alone = all(origins.isdisjoint(aliases.origins(each)) for each in others)
            condition = Condition(end, "each result is a new buffer: run this before deallocating")
            if (is_alone and aliases.is_new(value)) or holds(
                self.rewriter, condition, f"result {at} of @{self.function.sym_name} may leak"
            ):
                self.owned.add((end, at))

    def rewrite_function(self) -> None:
        rewriter, function = self.rewriter, self.function
        self._change_signature()
        entry = function.body.entry
        outs = {
            at: rewriter.add_argument(entry, t, function.location) for at, t in self.moved.items()
        }
        for at, out in outs.items():
            for op in self._hoistable(at):
                rewriter.replace(op, [out])
        for end in self.ends:
            rewriter.set_before(end)
            owned: dict[Value, Value] = {}
            for at, out in outs.items():
                if (value := end.operands[at]) is not out:
                    rewriter.create(memref.Copy, source=value, target=out)
                    if (end, at) in self.owned and view_base(value) not in outs.values():
                        owned[view_base(value)] = value
            for value in owned.values():  # The callers now free the copy in its place.
                rewriter.create(memref.Dealloc, memref=value)
            rewriter.set_operands(end, without(end.operands, self.moved))

    def _change_signature(self) -> None:
        function, type = self.function, self.function.function_type
        of_results = function.res_attrs or [_NO_ATTRIBUTES] * len(type.results)
        mark = {"bufferize.result": UNIT} if self.options.marks_results else {}
        of_arguments = [
            *(function.arg_attrs or [_NO_ATTRIBUTES] * len(type.inputs)),
            *(DictionaryAttr.of({**of_results[at].mapping, **mark}) for at in self.moved),
        ]
        kept = without(of_results, self.moved)
        inputs = (*type.inputs, *self.moved.values())
        self.rewriter.update(
            function,
            function_type=FunctionType(inputs, without(type.results, self.moved)),
            arg_attrs=of_arguments if any(each.entries for each in of_arguments) else None,
            res_attrs=kept if any(each.entries for each in kept) else None,
        )

    def _hoistable(self, at: int) -> list[memref.AllocLike]:
        """The allocations that the out-parameter can stand for: no two may be alive at once."""
        options = self.options
        if not (options.hoists_static if self.moved[at].is_static else options.hoists_dynamic):
            return []
        makers = {end: end.operands[at].defined_by(memref.AllocLike) for end in self.ends}
        is_shared = len(set(makers.values())) == 1
        found = {
            op: None for end, op in makers.items() if op and (is_shared or op.block is end.block)
        }
        return [op for op in found if self._is_plain_result(op)]

    def _is_plain_result(self, op: memref.AllocLike) -> bool:
        fate = Fate(op.memref, self.symbols)
        may_repeat = op.block is not self.function.body.entry and bool(
            op.block and op.block.successors
        )
        is_carried = may_repeat and any(name.op is None for name in fate.names)
        return not (fate.freed_by or fate.is_stored or is_carried or needed_alignment(op))

    def rewrite_call(self, call: func.Call) -> None:
        rewriter = self.rewriter
        rewriter.set_before(call)
        outs = {}
        for at, type in self.moved.items():
            plain = MemRefType(type.shape, type.element, None, type.memory_space)
            sizes = [call.operands[position] for position in self.sizes[at]]
            new = rewriter.create(memref.Alloc, dynamic_sizes=sizes, memref=plain).memref
            outs[at] = cast_if_needed(rewriter, new, type)
        again = rewriter.create(
            func.Call,
            callee=call.callee,
            arguments=[*call.operands, *outs.values()],
            no_inline=call.no_inline,
            outputs=self.function.function_type.results,
        )
        kept = iter(again.results)
        rewriter.replace(call, [outs.get(at) or next(kept) for at in range(len(call.results))])
