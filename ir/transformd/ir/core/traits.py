"""Facts about an op that generic code acts on. Test one with `Pure in op.traits`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from transformd.ir.core.operation import Operation


class Trait:
    """A named fact, and the check that the verifier runs on each op that claims it."""

    def __init__(self, name: str, verify: Callable[[Operation], None] | None = None) -> None:
        self.name = name
        self.verify = verify


Pure = Trait("touches no memory and may be speculated, unless `is_speculatable` says otherwise")
RecursiveEffects = Trait("has the effects of the ops inside it, and no others")
Commutative = Trait("its operands may be reordered")
ConstantLike = Trait("its one result is its `value` attribute")
CastLike = Trait("its result is its operand under another type")
Elementwise = Trait("maps over vectors and tensors, an element at a time")
Terminator = Trait("ends a block")
NoTerminator = Trait("its blocks need no terminator")
GraphRegions = Trait("its regions do not require dominance")
Isolated = Trait("its regions use no value from outside")
SymbolTable = Trait("the symbols in its block have distinct names")
AffineScope = Trait("the values at the top of its regions are valid affine symbols")
AllocationScope = Trait("stack allocations inside it end with it")

Effects = frozenset[Literal["read", "write", "allocate", "free"]]

NO_EFFECTS: Effects = frozenset()
READS: Effects = frozenset({"read"})
WRITES: Effects = frozenset({"write"})
ALLOCATES: Effects = frozenset({"allocate"})
FREES: Effects = frozenset({"free"})
ANY_EFFECTS: Effects = READS | WRITES | ALLOCATES | FREES
