"""Decides whether a step keeps what the payload computes, where the step is made.

A rewrite that is right only under a condition states it with `require`, before it rewrites.
"""
