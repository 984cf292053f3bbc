"""What open requests hold between them: places in the queue, and bytes of bodies and answers."""

from __future__ import annotations

from starlette.requests import Request

from transformd.ir.core.budget import MIB
from transformd.service.settings import Settings

SMALL = 64 << 10
"""A body or an answer of this size costs less than the connection that carries it."""

_RESERVE_FOR_SMALL_BODIES = 32 * MIB


class Busy(Exception):
    """The queue or the buffer is full."""


class Capacity:
    def __init__(self, settings: Settings) -> None:
        self.most_places = settings.workers + settings.queue
        self.most_bytes = settings.buffer_mib * MIB
        self.places = 0
        self.body_bytes = 0
        self.answer_bytes = 0

    @property
    def held_bytes(self) -> int:
        return self.body_bytes + self.answer_bytes

    def has_room_for_answer(self, size: int) -> bool:
        """One large answer always has room, or it could never be given."""
        return size <= SMALL or not self.answer_bytes or self.held_bytes + size <= self.most_bytes


class Share:
    """One request's part of the capacity. The gate gives it back when the request ends."""

    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self.body_bytes = 0
        self.received = 0
        self._has_place = False

    @staticmethod
    def of(request: Request) -> Share:
        found: Share = request.scope["share"]
        return found

    def hold(self, size: int) -> None:
        capacity = self.capacity
        self.body_bytes += size
        capacity.body_bytes += size
        reserve = _RESERVE_FOR_SMALL_BODIES if self.body_bytes <= SMALL else 0
        if capacity.held_bytes > max(capacity.most_bytes + reserve, self.body_bytes):
            raise Busy

    def take_place(self) -> None:
        if not self._has_place:
            if self.capacity.places >= self.capacity.most_places:
                raise Busy
            self.capacity.places += 1
            self._has_place = True

    def leave_place(self) -> None:
        self.capacity.places -= self._has_place
        self._has_place = False

    def release(self) -> None:
        self.leave_place()
        self.capacity.body_bytes -= self.body_bytes
