"""Models of `ResultShapes`."""
