"""What a command's exit code says. 2 is bad usage, as argparse has it."""

BY_STATUS = {"ok": 0, "failed": 1, "invalid": 3, "mismatch": 4, "unsupported": 5, "limit": 6}
NO_VERDICT = 7
"""A file or the server could not be reached."""
