"""Mapping parallel loops to the blocks and threads of a GPU."""
