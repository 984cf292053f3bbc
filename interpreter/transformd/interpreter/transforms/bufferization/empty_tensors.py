"""Gives the users of a `tensor.empty` a tensor that exists, so that it needs no allocation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key

from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.legality.accesses import effects_of
from transformd.interpreter.legality.extents import provable
from transformd.interpreter.legality.judge import holds
from transformd.interpreter.legality.questions import precondition
from transformd.interpreter.transforms.bufferization import functions
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.dataflow import Program, Use
from transformd.interpreter.transforms.bufferization.interface import Insertion
from transformd.interpreter.transforms.bufferization.one_shot import analyze, analyze_functions
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.interpreter.transforms.destinations import elements_matter
from transformd.ir.core import DYNAMIC, Operation, RankedTensorType, Value, element_of
from transformd.ir.core.dominance import Dominance
from transformd.ir.core.traits import Terminator
from transformd.ir.dialects import bufferization, builtin, linalg, tensor
from transformd.ir.dialects.shaped import shapes_agree
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.rewrite import Point, Rewriter


def to_alloc_tensor(op: tensor.Empty, rewriter: Rewriter) -> bufferization.AllocTensor:
    kind = bufferization.AllocTensor
    return rewriter.replace_with(op, kind, dynamic_sizes=op.dynamic_sizes, result=op.result.type)


def eliminate_before_insertions(rewriter: Rewriter, root: Operation) -> None:
    """What is computed from a `tensor.empty` and then inserted starts in its place instead."""
    is_module = isinstance(root, builtin.Module)
    program = Program(
        Options(allow_return_allocs_from_loops=True, bufferize_function_boundaries=is_module)
    )
    analyses = (
        analyze_functions(*functions.callees_first(root, program.symbols), program).values()
        if is_module
        else [analyze(root, program)]
    )
    dominance = Dominance()
    for analysis in analyses:
        for op, model in analysis.flow.models.items():
            insertion = model.insertion() if model else None
            source = _use_at(analysis, op, insertion.source) if insertion else None
            if insertion and source and source.is_in_place:
                for use in _uses_of_empties(analysis, source, keeps_type=True):
                    if not _is_buffer_needed(rewriter, analysis, insertion, use):
                        _start_in_place(rewriter, dominance, insertion, use)


def _is_buffer_needed(
    rewriter: Rewriter, analysis: Analysis, insertion: Insertion, first: Use
) -> bool:
    """Whether the destination is a memref that must keep apart from the tensor that `first` starts.

    No analysis protects a memref, so it must be the tensor's alone until the insertion, and no
    longer.
    """
    dest, order = insertion.op.operands[insertion.dest], analysis.order
    if not is_buffer(dest):
        return False
    start, (end, _) = order.spans[first.op][0], order.spans[insertion.op]
    if not _is_sure_to_follow(insertion, first.op) or _is_used_past(analysis, first, end):
        return True
    aliases = Aliases(Landmarks(rewriter))
    return any(
        aliases.overlap(effect.target, dest) != Overlap.NONE
        for op in order.within(start, end - 1, _may_touch_memory)
        for effect in effects_of(aliases, op)
    )


def _may_touch_memory(op: Operation) -> bool:
    return bool(op.effects())


def _is_sure_to_follow(insertion: Insertion, op: Operation) -> bool:
    outer = insertion.op.parent  # a terminator that holds ops runs each of them once
    block = outer.block if outer and Terminator in outer.traits else insertion.op.block
    return block is not None and block.ancestor_of(op) is not None


def _is_used_past(analysis: Analysis, first: Use, position: int) -> bool:
    """Whether an op past that place in the text takes a tensor that may live in `first`."""
    uses, seen = [first], set[Value]()
    for use in uses:
        if analysis.order.spans[use.op][0] > position:
            return True
        for value, _ in use.access.aliases:
            if value not in seen:
                seen.add(value)
                users = (analysis.flow.uses[user] for user in value.uses)
                uses += [each for taken in users for each in taken if each.value is value]
    return False


def _has_room(rewriter: Rewriter, insertion: Insertion, place: Operation) -> bool:
    """Whether the part lies inside its tensor at `place`. A branch may test that only later."""
    if _is_sure_to_follow(insertion, place):
        return True
    fits = provable(place, "the slice is in bounds", lambda r: precondition(r, insertion.op))
    return holds(rewriter, fits)


def _use_at(analysis: Analysis, op: Operation, position: int) -> Use | None:
    return next((use for use in analysis.flow.uses[op] if use.position == position), None)


def _uses_of_empties(analysis: Analysis, start: Use, *, keeps_type: bool) -> list[Use]:
    """For each `tensor.empty` whose very buffer may become `start`, the operand that takes it."""

    def follows(use: Use, made: Value) -> bool:
        if keeps_type and use.value.type is not made.type and not isinstance(use.op, tensor.Cast):
            return False
        return analysis.is_equivalent(use, made)

    found: dict[Value, Use] = {}
    for use in (start, *(use for use, _ in analysis.flow.trace_back(start.value, follows))):
        if isinstance(use.value.op, tensor.Empty):
            found.setdefault(use.value, use)
    return [use for use in found.values() if _sizes_agree(use.value, start.value)]


def _sizes_agree(empty: Value, end: Value) -> bool:
    """A reshape, or a choice between two tensors, may change a `?` and keep the buffer."""
    first, last = shaped_type(empty), shaped_type(end)
    if not shapes_agree(first, last):
        return False
    open_axes = (
        n for n, sizes in enumerate(zip(first.shape, last.shape, strict=True)) if DYNAMIC in sizes
    )
    return all(provably_equal(Size(empty, n), Size(end, n)) for n in open_axes)


def _start_in_place(
    rewriter: Rewriter, dominance: Dominance, insertion: Insertion, use: Use
) -> None:
    empty, needs = use.value, insertion.needs()
    assert empty.op
    places = (
        place
        for place in _places(empty.op, needs)
        if all(dominance.is_available(each, place) for each in needs)
        and _dominates(dominance, place, use.op)
        and _has_room(rewriter, insertion, place)
    )
    place = next(places, None)
    if place is None:
        if not _has_room(rewriter, insertion, use.op):
            return
        if not _move_definitions(rewriter, dominance, needs, use.op):
            return
        place = use.op
    with rewriter.at(Point.before(place), empty.location):
        part = insertion.extract_part(rewriter)
        if part is None or part is empty or element_of(part.type) is not element_of(empty.type):
            return
    if part.type is not empty.type:
        if not shapes_agree(part.type, empty.type):
            return
        with rewriter.at(Point.after_value(part), empty.location):
            part = rewriter.insert(tensor.Cast([part], [empty.type])).results[0]
    rewriter.set_operand(use.op, use.position, part)
    use.value = part


def _move_definitions(
    rewriter: Rewriter, dominance: Dominance, values: list[Value], user: Operation
) -> bool:
    """Moves the pure ops that compute `values` in front of `user`, if that is all it takes."""
    moved: dict[Operation, None] = {}
    pending = values.copy()
    while pending:
        value = pending.pop()
        op = value.op
        if op in moved or dominance.is_available(value, user):
            continue
        if op is None or op is user or op.block is not user.block:
            return False
        if op.effects() or not op.is_speculatable():
            return False
        moved[op] = None
        pending += [v for inner in op.walk() for v in inner.operands if not op.defines_inside(v)]
    for op in sorted(moved, key=cmp_to_key(_compare)):
        rewriter.move(op, Point.before(user))
    return True


def _compare(first: Operation, second: Operation) -> int:
    return -1 if first.is_before(second) else 1


def _places(empty: Operation, needs: list[Value]) -> Iterator[Operation]:
    yield empty
    yield from filter(None, (Point.after_value(value).following for value in needs))


def _dominates(dominance: Dominance, first: Operation, second: Operation) -> bool:
    """Whether what is built in front of `first` may be used by `second`."""
    block = first.block
    assert block
    for op in (second, *second.ancestors()):
        if op.block is block:
            return op is first or first.is_before(op)
        if op.block and op.block.region is block.region:
            return dominance.block_dominates(block, op.block)
    return False


def eliminate_before_linalg_ops(rewriter: Rewriter, root: Operation) -> None:
    """An input that is computed from a `tensor.empty` starts in an unread init instead."""
    analysis, dominance = analyze(root, Program(Options())), Dominance()
    for op, uses in analysis.flow.uses.items():
        # A named op's body cannot be told to read its init in place of an input.
        if not isinstance(op, linalg.Structured) or op.regions[0].is_implied:
            continue
        if any(kind != linalg.PARALLEL for kind in op.iterators):
            continue
        for use in uses:
            if use.position < op.num_inputs and isinstance(use.value.type, RankedTensorType):
                _compute_in_init(rewriter, dominance, analysis, op, use)


def _compute_in_init(
    rewriter: Rewriter, dominance: Dominance, analysis: Analysis, op: linalg.Structured, use: Use
) -> None:
    type, map = use.value.type, op.maps[use.position]
    starts = _uses_of_empties(analysis, use, keeps_type=False)
    empties = [each.value for each in starts if each.value.type is type]
    inits = (
        each
        for each in analysis.flow.uses[op]
        if each.position >= op.num_inputs
        and each.value.type is type
        and op.maps[each.position] is map
        and not elements_matter(op, each.position)
    )
    init = next(inits, None)
    if init is None or not empties:
        return
    if not all(each.op and dominance.is_available(init.value, each.op) for each in empties):
        return
    for empty in empties:
        for user in empty.users:
            for each in analysis.flow.uses[user]:
                if each.value is empty:
                    each.value = init.value
        rewriter.replace_uses(empty, init.value)
    init.value, use.value = use.value, empties[0]
    for each in (init, use):
        rewriter.set_operand(op, each.position, each.value)
    arguments = op.payload.arguments
    rewriter.replace_uses(arguments[use.position], arguments[init.position])
