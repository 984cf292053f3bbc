"""The limits of one request. Each is charged before the work that it pays for."""

from __future__ import annotations

import sys
from dataclasses import dataclass

from transformd.ir.core.diagnostics import LimitExceeded
from transformd.ir.core.location import Location

MIB = 1 << 20

# Recursive code takes a few dozen frames for each level of nesting that the limits allow.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))


@dataclass(frozen=True)
class Limits:
    input_bytes: int = 64 * MIB
    output_bytes: int = 256 * MIB
    live_ops: int = 1_000_000
    nesting: int = 200
    steps: int = 200_000
    rank: int = 1_000
    constant_bits: int = 8_192


class Budget:
    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.input_bytes = 0
        self.output_bytes = 0
        self.live_ops = 0
        self.steps = 0

    def charge_input(self, size: int, location: Location) -> None:
        self.input_bytes += size
        if self.input_bytes > self.limits.input_bytes:
            raise _past(f"{self.limits.input_bytes / MIB:g} MiB of input", location)

    def charge_output(self, size: int, location: Location) -> None:
        self.reserve_output(size, location)
        self.output_bytes += size

    def reserve_output(self, size: int, location: Location) -> None:
        """Refuses text that would not fit, before it is built."""
        if self.output_bytes + size > self.limits.output_bytes:
            raise _past(f"{self.limits.output_bytes / MIB:g} MiB of output", location)

    def charge_op(self, location: Location) -> None:
        self.live_ops += 1
        if self.live_ops > self.limits.live_ops:
            self.reserve_ops(0, location)

    def reserve_ops(self, count: int, location: Location) -> None:
        """Refuses a rewrite that would create too many ops, before it starts."""
        if self.live_ops + count > self.limits.live_ops:
            raise _past(f"{self.limits.live_ops:,} live operations", location)

    def charge_step(self, location: Location) -> None:
        self.steps += 1
        self.reserve_steps(0, location)

    def reserve_steps(self, count: int, location: Location) -> None:
        """Refuses a run of steps that would not fit, before the first."""
        if self.steps + count > self.limits.steps:
            raise _past(f"{self.limits.steps:,} transform steps", location)

    def check_handle(self, length: int, location: Location) -> None:
        if length > self.limits.live_ops:
            raise _past(f"{self.limits.live_ops:,} entries in a handle", location)

    def check_nesting(self, depth: int, location: Location) -> None:
        if depth > self.limits.nesting:
            raise _past(f"{self.limits.nesting} levels of nesting", location)

    def check_rank(self, rank: int, location: Location) -> None:
        if rank > self.limits.rank:
            raise _past(f"{self.limits.rank:,} dimensions in a shape", location)

    def check_constant_width(self, bits: int, location: Location) -> None:
        if bits > self.limits.constant_bits:
            raise _past(f"{self.limits.constant_bits:,} bits in an integer constant", location)


def _past(limit: str, location: Location) -> LimitExceeded:
    return LimitExceeded(f"exceeded the limit of {limit}", location)
