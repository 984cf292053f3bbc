"""The rule tables behind `transform.apply_patterns.{linalg,tensor,memref}.*`."""
