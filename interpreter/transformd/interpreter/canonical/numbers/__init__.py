"""Exact arithmetic on the bits of constants, shared by the folds of arith, math and index."""
