"""Convolutions by the method of Winograd: fewer products, on tiles in another basis."""
