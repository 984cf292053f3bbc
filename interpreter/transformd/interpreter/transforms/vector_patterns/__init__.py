"""The rewrites behind `transform.apply_patterns.vector.*`."""
