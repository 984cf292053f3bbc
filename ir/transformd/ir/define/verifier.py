"""Checks that IR is valid: each op, then the structure around it, then dominance."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Final, cast

from transformd.ir.core import (
    Attribute,
    Block,
    Budget,
    InvalidIR,
    Operation,
    Region,
    Symbols,
    UnknownOp,
    Value,
)
from transformd.ir.core.dominance import Dominance, is_graph, refuse_cycles
from transformd.ir.core.memo import Memo
from transformd.ir.core.signature import Signature, region_ends, signature_of
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import Isolated, NoTerminator, SymbolTable, Terminator
from transformd.ir.define import field_checks, registry
from transformd.ir.define.op import Op, signature_checks
from transformd.ir.define.schema import Schema

AttributeCheck = Callable[[Operation, str, Attribute], None]

attribute_checks: dict[str, AttributeCheck] = {}
"""By dialect: checks a discardable attribute whose name has that dialect's prefix.

On an op with no body, it may read only the op's signature."""

argument_attribute_checks: dict[str, AttributeCheck] = {}
"""The same, for an attribute of a function's argument."""


def verify(
    root: Operation,
    budget: Budget | None = None,
    *,
    allow_cycles: bool = True,
    symbol_uses: bool = True,
) -> None:
    """Raises `InvalidIR` for the first fault in `root` or inside it.

    Checking `symbol_uses` reads the tables around `root`, which is slow for each of many functions.
    """
    verifier = _Verifier(root, budget or Budget())
    verifier.run(symbol_uses)
    if not allow_cycles:
        refuse_cycles(verifier.used_early)


class _Checks:
    """What there is to check for one kind of op."""

    def __init__(self, kind: type[Operation]) -> None:
        traits = sorted(kind.traits, key=lambda trait: trait.name)
        self.of_traits = [trait.verify for trait in traits if trait.verify]
        self.is_terminator = Terminator in kind.traits
        self.is_isolated = Isolated in kind.traits
        self.is_symbol_table = SymbolTable in kind.traits
        self.verifies_each = kind.verify is not Op.verify and kind.verify not in signature_checks
        self.verifies_regions = kind.verify_regions is not Op.verify_regions
        self.verifies_ends = kind.verify_regions in signature_checks
        self.schema: Schema | None = None
        self.uses_symbols = False
        if issubclass(kind, Op):
            self.schema = kind.schema
            self.uses_symbols = kind.verify_symbol_uses is not Op.verify_symbol_uses


_checks_for: Final = Memo(_Checks)
_MISREADINGS: Final = (AssertionError, AttributeError, LookupError, TypeError, ValueError)


class _Verifier:
    def __init__(self, root: Operation, budget: Budget) -> None:
        self.root = root
        self.budget = budget
        self.most_depth = budget.limits.nesting
        self.symbols = Symbols()
        self.symbol_users: list[Op] = []
        # Uses of values that are plainly in scope need no dominance query; the others wait here.
        self.visible: set[Value] = set()
        self.doubtful: list[tuple[Operation, Value]] = []
        self.used_early: list[Operation] = []
        self.misreading: Exception | None = None

    def run(self, symbol_uses: bool) -> None:
        self.check_op(self.root, 0)
        if self.misreading:
            raise self.misreading
        if symbol_uses:
            for user in self.symbol_users:
                user.verify_symbol_uses(self.symbols)
        self.check_dominance(0)

    def check_dominance(self, first: int) -> None:
        """Settles the doubtful uses from number `first` on."""
        dominance, doubtful = Dominance(), self.doubtful[first:]
        del self.doubtful[first:]
        for op, value in doubtful:
            _check_isolation(op, value)
            assert op.block
            if dominance.is_reachable(op.block) and not dominance.is_available(value, op):
                raise _not_dominated(op, value)
            home = value.block
            if value.op and home and home.region and is_graph(home.region):
                self.used_early.append(value.op)

    def check_op(self, op: Operation, depth: int) -> None:
        for value in op.operands:
            if value not in self.visible:
                self.doubtful.append((op, value))
        checks = _checks_for[type(op)]
        if checks.schema:
            self.check_declared(op, checks.schema, checks, depth)
        else:
            check_dialect_attributes(op, op.peek_attributes(), attribute_checks)
            if op.regions:
                self.check_regions(op, checks, None, depth)

    def check_declared(self, op: Operation, schema: Schema, checks: _Checks, depth: int) -> None:
        signature = signature_of(op)
        is_new = not signature.is_valid
        if is_new or op.successors or schema.successors:
            field_checks.check_region_and_successor_counts(op, schema)
        if op.regions:
            field_checks.check_region_shapes(op, schema)
        # A deferred region follows from the signature.
        has_body = bool(op.regions) and not op.regions[0].deferred
        if is_new or (has_body and op.peek_attributes()):
            check_dialect_attributes(op, op.peek_attributes(), attribute_checks)
        if is_new:
            try:
                field_checks.check_signature(op, schema)
            except InvalidIR as error:
                error.diagnostic.help = error.diagnostic.help or registry.syntax_advice(op.name)
                raise
        if op.regions:
            field_checks.check_block_counts(op, schema)
        for check in checks.of_traits:
            check(op)
        if op.next is not None and checks.is_terminator:
            raise op.error("must be the last operation in the parent block")
        if is_new or checks.verifies_each:
            op.verify()
        if checks.uses_symbols:
            self.symbol_users.append(cast(Op, op))
        if not op.regions:
            if checks.verifies_regions:
                op.verify_regions()
        elif is_new or has_body:
            self.check_regions(op, checks, signature, depth)
        signature.is_valid = True

    def check_regions(
        self, op: Operation, checks: _Checks, signature: Signature | None, depth: int
    ) -> None:
        if depth > self.most_depth and not op.regions[0].is_implied:
            self.budget.check_nesting(depth, op.location)
        outer, doubts = self.visible, len(self.doubtful)
        if checks.is_isolated:
            self.visible = set()
        for region in op.regions:
            if len(region.blocks) == 1:
                self.visible.difference_update(
                    self.check_block(op, region, region.entry, depth + 1)
                )
            elif region.blocks:
                self.check_blocks(op, region, depth + 1)
        self.visible = outer
        if checks.schema:
            field_checks.check_implicit_terminators(op, checks.schema)
        if checks.is_symbol_table:
            _check_distinct_symbols(op)
        if signature is None or not checks.verifies_ends:
            op.verify_regions()
        elif (ends := region_ends(op)) != signature.valid_ends:
            op.verify_regions()
            signature.valid_ends = ends
        if checks.is_isolated and len(self.doubtful) > doubts:
            self.check_dominance(doubts)

    def add_faults_of_siblings(self, op: Operation, error: InvalidIR, depth: int) -> None:
        """Isolated ops, such as functions, stand alone: each reports its own first fault."""
        sibling = op.next
        while sibling:
            if Isolated in sibling.traits:
                try:
                    self.check_op(sibling, depth)
                except InvalidIR as other:
                    error.diagnostics += other.diagnostics
            sibling = sibling.next

    def check_blocks(self, parent: Operation, region: Region, depth: int) -> None:
        """A block's values stay in sight for as long as the blocks that follow lie under it."""
        is_closed = all(to.region is region for each in region.blocks for to in each.successors)
        dominance = Dominance()
        above: list[tuple[Block, list[Value]]] = []
        for block in region.blocks:
            while above and not (is_closed and dominance.block_dominates(above[-1][0], block)):
                self.visible.difference_update(above.pop()[1])
            above.append((block, self.check_block(parent, region, block, depth)))
        for _, defined in above:
            self.visible.difference_update(defined)

    def check_block(
        self, parent: Operation, region: Region, block: Block, depth: int
    ) -> list[Value]:
        """Returns the values that it defines, which it leaves in sight."""
        last = block.last
        if last is None and not _may_lack_terminator(parent, region):
            raise parent.bare_error("empty block: expect at least a terminator")
        visible, defined = self.visible, list(block.arguments)
        visible.update(defined)
        op = block.first
        while op is not None:
            if op.successors:
                _check_successors(op, region)
            try:
                self.check_op(op, depth)
            except InvalidIR as error:
                if Isolated in op.traits:
                    self.add_faults_of_siblings(op, error, depth)
                raise
            except _MISREADINGS as error:
                # It may have looked at a malformed op further on, which will report itself.
                if not self.doubtful:
                    raise
                self.misreading = self.misreading or error
            for result in op.results:
                visible.add(result)
                defined.append(result)
            op = op.next
        if last is None or Terminator in last.traits or _may_lack_terminator(parent, region):
            return defined
        if isinstance(last, Op):
            raise last.bare_error(f"block with no terminator, has '{last.name}'")
        return defined


def _may_lack_terminator(parent: Operation, region: Region) -> bool:
    return len(region.blocks) == 1 and (
        NoTerminator in parent.traits or isinstance(parent, UnknownOp)
    )


def check_dialect_attributes(
    op: Operation, attributes: Mapping[str, Attribute], checks: Mapping[str, AttributeCheck]
) -> None:
    for key, value in attributes.items():
        if "." in key and (dialect := key.partition(".")[0]) in registry.dialects:
            registry.load(dialect)
            if check := checks.get(dialect):
                check(op, key, value)


def _check_successors(op: Operation, region: Region) -> None:
    if op.next:
        raise op.bare_error("operation with block successors must terminate its parent block")
    for successor in op.successors:
        if successor.region is not region:
            raise op.error("branching to block of a different region")
        if successor is region.blocks[0]:
            assert region.op
            raise region.op.bare_error("entry block of region may not have predecessors")


def _check_distinct_symbols(table: Operation) -> None:
    seen: dict[str, Operation] = {}
    for op in table.regions[0].entry:
        name = symbol_name(op)
        if name is not None and seen.setdefault(name, op) is not op:
            raise op.bare_error(f"redefinition of symbol named '{name}'").note(
                "see existing symbol definition here", seen[name].location
            )


def _check_isolation(op: Operation, value: Value) -> None:
    fence = next((each for each in op.ancestors() if Isolated in each.traits), None)
    if fence and not fence.defines_inside(value):
        raise op.error("using value defined outside the region").note(
            "required by region isolation constraints", fence.location
        )


def _not_dominated(op: Operation, value: Value) -> InvalidIR:
    error = op.bare_error(f"operand #{op.operands.index(value)} does not dominate this use")
    home = value.block
    assert op.block
    if home is op.block:
        where = "in the same block"
    elif home and home.region is op.block.region:
        where = "in the same region"
    elif home and home.region and any(each.ancestor_of(op) for each in home.region.blocks):
        where = "in a parent region"
    elif op.parent and op.parent.defines_inside(value):
        where = "in a child region"
    else:
        where = "neither in a parent nor in a child region"
    if value.op is None and home and home.region:
        number = home.region.blocks.index(home)
        message = f"operand defined as a block argument (block #{number} {where})"
        return error.note(message, home.first.location if home.first else value.location)
    return error.note(f"operand defined here (op {where})", value.location)
