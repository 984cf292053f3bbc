"""Models of `Vectorization`."""
