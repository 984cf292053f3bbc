"""Folds and patterns of the tensor dialect."""
