"""Values, and who uses them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Generic, cast

from transformd.ir.core.attributes import Attribute
from transformd.ir.core.location import UNKNOWN, Location
from transformd.ir.core.types import T_co, Type

if TYPE_CHECKING:
    from transformd.ir.core.blocks import Block
    from transformd.ir.core.operation import Operation, OpT


class Value(Generic[T_co]):
    """A result of `op`, or a block argument if `op` is None. `index` is its place among those."""

    __slots__ = ("_sole_user", "_uses", "index", "op", "type")

    def __init__(self, type: T_co, op: Operation | None, index: int) -> None:
        self.type = type
        self.op = op
        self.index = index
        # Most values have one use, and a dictionary would be twice the size of the value.
        self._sole_user: Operation | None = None
        self._uses: dict[Operation, int] | None = None

    @property
    def block(self) -> Block | None:
        return None if self.op is None else self.op.block

    @property
    def location(self) -> Location:
        return self.op.location if self.op else UNKNOWN

    @property
    def uses(self) -> Mapping[Operation, int]:
        """How many operands of each user hold this, the oldest first. Ask again after a change."""
        if self._uses is not None:
            return self._uses
        return {} if self._sole_user is None else {self._sole_user: 1}

    @property
    def users(self) -> list[Operation]:
        """Each op that uses this, once, and the newest use first as in MLIR."""
        if self._uses is None:
            return [] if self._sole_user is None else [self._sole_user]
        users = list(self._uses)
        users.reverse()
        return users

    @property
    def num_users(self) -> int:
        if self._uses is None:
            return 0 if self._sole_user is None else 1
        return len(self._uses)

    @property
    def has_one_use(self) -> bool:
        if self._uses is None:
            return self._sole_user is not None
        return len(self._uses) == 1 and 1 in self._uses.values()

    def defined_by(self, kind: type[OpT]) -> OpT | None:
        # Compiled, a failing `isinstance` goes on to look up `__class__`, which doubles its time.
        return cast("OpT", self.op) if issubclass(type(self.op), kind) else None

    # For `Operation` alone, as it changes its operands.

    def add_uses(self, user: Operation, count: int) -> None:
        uses = self._uses
        if uses is None:
            if self._sole_user is not None:
                uses = {self._sole_user: 1}
            else:
                if self.op is not None:
                    self.op.used_results += 1
                if count == 1:
                    self._sole_user = user
                    return
                uses = {}
            self._sole_user, self._uses = None, uses
        uses[user] = uses.get(user, 0) + count

    def drop_use(self, user: Operation) -> None:
        if self._uses is not None and self._uses[user] > 1:
            self._uses[user] -= 1
        else:
            self.drop_user(user)

    def drop_user(self, user: Operation) -> int:
        """Returns how many uses it had."""
        uses, count = self._uses, 1
        if uses is not None:
            count = uses.get(user, 0)
            if count:
                del uses[user]
            if uses:
                return count
        elif self._sole_user is not user:
            return 0
        self._sole_user = self._uses = None
        if self.op is not None:
            self.op.used_results -= 1
        return count


def constant_of(value: Value) -> Attribute | None:
    op = value.op
    return op.get_attr("value") if op is not None and op.is_constant_like else None


class BlockArgument(Value):
    __slots__ = ("_location", "owner")

    def __init__(self, type: Type, owner: Block, index: int, location: Location) -> None:
        super().__init__(type, None, index)
        self.owner = owner
        self._location = location

    @property
    def block(self) -> Block:
        return self.owner

    @property
    def location(self) -> Location:
        return self._location

    def relocate(self, location: Location) -> None:
        self._location = location
