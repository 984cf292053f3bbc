"""Moves tensors into layouts of tiles, and the ops that compute on them."""
