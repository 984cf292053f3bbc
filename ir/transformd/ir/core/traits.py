"""Facts about an op that generic code acts on. Test one with `Pure in op.traits`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, Literal

if TYPE_CHECKING:
    from transformd.ir.core.operation import Operation


class Trait:
    """A named fact, and the check that the verifier runs on each op that claims it."""

    def __init__(self, name: str, verify: Callable[[Operation], None] | None = None) -> None:
        self.name = name
        self.verify = verify


Pure: Final = Trait(
    "touches no memory and may be speculated, unless `is_speculatable` says otherwise"
)
RecursiveEffects: Final = Trait("has the effects of the ops inside it, and no others")
Commutative: Final = Trait("its operands may be reordered")
ConstantLike: Final = Trait("its one result is its `value` attribute")
CastLike: Final = Trait("its result is its operand under another type")
Elementwise: Final = Trait("maps over vectors and tensors, an element at a time")
Terminator: Final = Trait("ends a block")
NoTerminator: Final = Trait("its blocks need no terminator")
ClosedRegions: Final = Trait(
    "its regions hold only their own few ops, so operands are made outside"
)
GraphRegions: Final = Trait("its regions do not require dominance")
Isolated: Final = Trait("its regions use no value from outside")
SymbolTable: Final = Trait("the symbols in its block have distinct names")
AffineScope: Final = Trait("the values at the top of its regions are valid affine symbols")
AllocationScope: Final = Trait("stack allocations inside it end with it")
QualifiesBody: Final = Trait("an op inside it computes something else than the same op outside")
ReadsParent: Final = Trait("its result is a state of the op that holds it")
CopyOnWrite: Final = Trait("its result is a buffer of its own wherever it is not speculatable")

Effects = frozenset[Literal["read", "write", "allocate", "free"]]

NO_EFFECTS: Final[Effects] = frozenset()
READS: Final[Effects] = frozenset({"read"})
WRITES: Final[Effects] = frozenset({"write"})
ALLOCATES: Final[Effects] = frozenset({"allocate"})
FREES: Final[Effects] = frozenset({"free"})
ANY_EFFECTS: Final[Effects] = READS | WRITES | ALLOCATES | FREES
