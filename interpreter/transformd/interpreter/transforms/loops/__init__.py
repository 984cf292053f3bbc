"""Transforms of scf and affine loops."""
