"""Passes, pipelines of them, and the pass manager. `declare.py` says how to add a pass."""
