"""Folds and canonicalization patterns.

A rule lives in the module or folder named after its root op's dialect, which loads on first use.
"""
