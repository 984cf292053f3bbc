"""Warm processes that run jobs under limits on time and memory."""
