"""The two ways in which a transform op fails."""

from __future__ import annotations

from transformd.ir.core import DiagnosticError


class Silenceable(DiagnosticError):
    """The payload is still valid, so an enclosing op may go on. Results bound so far stay."""


class Definite(DiagnosticError):
    """Ends the run."""
