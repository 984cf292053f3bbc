"""Folds and patterns of the scf dialect. Those of one op are tried in the order of import."""

# isort: skip_file
from transformd.interpreter.canonical.scf import branches, loops, parallel, whiles
from transformd.interpreter.canonical.scf import forwarding

__all__ = ["branches", "forwarding", "loops", "parallel", "whiles"]
