"""What a command's exit code says."""

BY_STATUS = {
    "ok": 0,
    "failed": 1,
    "invalid": 3,
    "mismatch": 4,
    "unsupported": 5,
    "limit": 6,
    "unverified": 8,
}
BAD_USAGE = 2
INTERRUPTED = 130
NO_VERDICT = 7
"""A file or the server could not be reached."""
