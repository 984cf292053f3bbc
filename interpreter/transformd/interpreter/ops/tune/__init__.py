"""Knobs, and the constraints on them."""
