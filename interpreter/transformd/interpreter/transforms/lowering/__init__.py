"""Replaces the ops of one dialect by those of a lower one."""
