"""Replaces calls by the bodies of their callees."""
