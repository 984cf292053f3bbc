"""Runs test files in the style of LLVM's lit, with no shell, no files and no LLVM."""
