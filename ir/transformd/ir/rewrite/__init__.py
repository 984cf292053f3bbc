"""Changing IR: the builder and rewriter, rule tables, and the generic clean-ups."""

from transformd.ir.rewrite.builder import Builder, Listener, Point
from transformd.ir.rewrite.greedy import GreedyDriver
from transformd.ir.rewrite.rewriter import Rewriter
from transformd.ir.rewrite.rules import Folded, Folder, RuleTable

__all__ = [
    "Builder",
    "Folded",
    "Folder",
    "GreedyDriver",
    "Listener",
    "Point",
    "Rewriter",
    "RuleTable",
]
