"""Tallies, the three forms of term, and the kernels that fill and score them."""
