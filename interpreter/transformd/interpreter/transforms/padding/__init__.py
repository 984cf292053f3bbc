"""Pads the operands of structured ops, and hoists pads out of loops."""
