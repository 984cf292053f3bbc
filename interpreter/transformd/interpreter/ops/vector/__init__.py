"""The ops named `transform.apply_patterns.vector.*`."""
