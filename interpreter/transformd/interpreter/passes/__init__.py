"""Whole-IR passes, and pipelines of them."""
