"""Watches for races among the threads of a block, or the blocks of a grid."""

from __future__ import annotations

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, RaceWatch, Storage, differs
from transformd.interpreter.executor.faults import Race
from transformd.interpreter.executor.meter import ARRAY_OP, Meter
from transformd.interpreter.executor.values import Array


class TeamWatch(RaceWatch):
    """Between two barriers each member has one *turn*. Turns are numbered on, and never reused.

    Members often repeat each other's work, so two may write the same value to an element, and a
    member may read back what it so wrote. An element keeps three turns: the first that read it,
    the last that wrote it, and the last that wrote it again (negated if that changed the value).
    """

    def __init__(self, meter: Meter, member: str, remedy: str = "") -> None:
        super().__init__(meter)
        self._member, self._remedy = member, remedy
        self._since = 1
        self._ids: list[tuple[int, ...]] = []
        self._turns: WeakKeyDictionary[Storage, list[Array]] = WeakKeyDictionary()

    def synchronize(self) -> None:
        """All that happened so far comes before all that follows."""
        self._since += len(self._ids)
        self._ids.clear()

    def begin_turn(self, id: tuple[int, ...]) -> None:
        self.iteration = self._since + len(self._ids)
        self._ids.append(id)

    def access(self, buffer: Buffer, index: Any, written: Array | None) -> None:
        me, since, current = self.iteration, self._since, buffer.data[index]
        self.meter.charge(3 * ARRAY_OP + 4 * current.size)
        readers, writers, rewriters = map(buffer.window, self._turns_of(buffer.storage))
        reader, writer = readers[index], writers[index]
        is_read, is_written = reader >= since, writer >= since
        by_other = is_written & (writer != me)
        if written is None:
            self._forbid(by_other, writer, "reads", "writes")
            readers[index] = np.where(is_read | is_written, reader, me)
            return
        rewriter, is_unset = rewriters[index], buffer.undefined[index]
        changes = differs(current, written) & ~is_unset
        self._forbid(by_other & (changes | (rewriter <= -since)), writer, "writes", "writes too")
        self._forbid(changes & (rewriter >= since), rewriter, "writes", "writes too")
        counts = is_written | changes | is_unset  # to store what was always there is as a read
        self._forbid(counts & is_read & (reader != me), reader, "writes", "reads")
        readers[index] = np.where(is_read | counts, reader, me)
        rewriters[index] = np.where(by_other, writer, np.where(is_written & changes, -me, rewriter))
        writers[index] = np.where(counts, me, writer)

    def _turns_of(self, storage: Storage) -> list[Array]:
        if (turns := self._turns.get(storage)) is None:
            shape = storage.data.shape
            with self.meter.once():
                self.meter.allocate((self._member, len(self._turns)), math.prod(shape), 12)
            turns = self._turns[storage] = [np.zeros(shape, np.int32) for _ in range(3)]
        return turns

    def _forbid(self, where: Array, turns: Array, ours: str, theirs: str) -> None:
        if where.any():
            rival = self._ids[int(np.extract(where, turns)[0]) - self._since]
            raise Race(
                f"in {self._member} {self._ids[-1]} {ours} an element that "
                f"{self._member} {rival} {theirs}{self._remedy}"
            )
