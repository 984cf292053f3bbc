"""Fuses linalg ops that work an element at a time, with each other and with reshapes."""
