"""Each dialect's value bounds, and what its ops need in order to be defined."""
