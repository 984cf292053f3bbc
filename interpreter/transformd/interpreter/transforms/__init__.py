"""Rewrites of payload IR, as plain functions that know nothing of handles."""
