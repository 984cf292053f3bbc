"""Patterns of scf.while."""

from __future__ import annotations

from transformd.interpreter.build.regions import is_bare, shed_attributes, splice, with_results
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.canonical.scf.branches import truth
from transformd.ir.core import Value
from transformd.ir.dialects import arith, scf
from transformd.ir.rewrite import Point, Rewriter

_OPPOSITES = [{"eq", "ne"}, {"slt", "sge"}, {"sle", "sgt"}, {"ult", "uge"}, {"ule", "ugt"}]


def _passed_on(op: scf.While) -> list[tuple[Value, Value]]:
    """Each value that the first region passes on, with its name in the second."""
    return list(zip(op.condition.args, op.after.entry.arguments, strict=True))


@patterns.on(scf.While)
def assume_loop_condition(op: scf.While, rewriter: Rewriter) -> bool:
    """The condition, passed on to the body, is true there."""
    condition = op.condition.condition
    copies = [inside for sent, inside in _passed_on(op) if sent is condition and inside.uses]
    if not copies:
        return False
    true = truth(rewriter, True)
    for copy in copies:
        rewriter.replace_uses(copy, true)
    return True


@patterns.on(scf.While)
def assume_loop_comparison(op: scf.While, rewriter: Rewriter) -> bool:
    """The comparison that let the body run is true there, and its opposite is false."""
    test = op.condition.condition.defined_by(arith.CmpI)
    if test is None:
        return False
    changed = False
    for sent, inside in _passed_on(op):
        spellings = [[inside, test.rhs]] * (sent is test.lhs)
        spellings += [[test.lhs, inside]] * (sent is test.rhs)
        for user in inside.users:
            if isinstance(user, arith.CmpI) and user.operands in spellings:
                predicates = {test.predicate, user.predicate}
                if len(predicates) == 1 or predicates in _OPPOSITES:
                    rewriter.replace(user, [truth(rewriter, len(predicates) == 1)])
                    changed = True
    return changed


@patterns.on(scf.While)
def align_passed_values(op: scf.While, rewriter: Rewriter) -> bool:
    """A first region that passes on a permutation of its arguments passes them in order."""
    arguments, sent = op.before.entry.arguments, op.condition.args
    if sent == arguments or len(sent) != len(arguments) or set(sent) != set(arguments):
        return False
    by_origin = dict(_passed_on(op))
    rewriter.update(op.condition, args=arguments)
    rewriter.set_arguments(op.after.entry, [by_origin[argument] for argument in arguments])
    shed_attributes(op)
    aligned = with_results(rewriter, op, op.before.entry.argument_types)
    rewriter.replace(op, [aligned.results[value.index] for value in sent])
    return True


@patterns.on(scf.While)
def sink_guarded_code(op: scf.While, rewriter: Rewriter) -> bool:
    """while { if c { a }; condition(c) } do { b } -> while { condition(c) } do { a; b }"""
    test, before, after = op.condition, op.before.entry, op.after.entry
    guard = test.previous
    if not isinstance(guard, scf.If) or guard.condition is not test.condition:
        return False
    if not all(map(is_bare, guard.else_region.blocks)):
        return False
    arm, pairs = guard.then_region.entry, _passed_on(op)
    inside = [inner for each in arm for inner in each.walk()]
    needed = dict.fromkeys(v for inner in inside for v in inner.operands if v.block is before)
    extra = {value: rewriter.add_argument(after, value.type, value.location) for value in needed}
    for inner in inside:
        if any(value in extra for value in inner.operands):
            rewriter.set_operands(inner, [extra.get(value, value) for value in inner.operands])
    taken = splice(rewriter, arm, Point.start(after))
    for sent, argument in pairs:
        if sent.op is guard:
            rewriter.replace_uses(argument, taken[sent.index])
    rewriter.set_operands(test, [*test.operands, *extra])
    skipped = [value for each in guard.else_region.blocks for value in each.terminator.operands]
    rewriter.replace(guard, skipped)
    shed_attributes(op)
    wider = with_results(rewriter, op, after.argument_types)
    rewriter.replace(op, wider.results[: len(op.results)])
    return True
