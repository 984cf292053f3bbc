"""Models of `Tiling`."""
