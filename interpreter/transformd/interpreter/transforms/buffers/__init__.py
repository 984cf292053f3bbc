"""Moves, resizes and removes the buffers of a payload that is already on memrefs."""
